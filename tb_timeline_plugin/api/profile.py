"""One profile and its tables."""

import math
import os
from collections.abc import Callable, Iterable
from typing import Any

from tb_timeline_plugin.analysis.memory.peaks import MemoryRow, memory_rows
from tb_timeline_plugin.analysis.numerics.difference import difference
from tb_timeline_plugin.analysis.numerics.report import report
from tb_timeline_plugin.analysis.ops.groups import GROUPINGS, Grouping
from tb_timeline_plugin.analysis.ops.table import OP_COLUMNS, OP_TOTALS, op_table
from tb_timeline_plugin.analysis.steps.breakdown import step_columns
from tb_timeline_plugin.analysis.steps.markers import marker_candidates, steps_of
from tb_timeline_plugin.analysis.steps.table import StepRow, step_rows
from tb_timeline_plugin.analysis.timeline.overview import info
from tb_timeline_plugin.analysis.units import to_ps
from tb_timeline_plugin.analysis.work import Part
from tb_timeline_plugin.catalog.locate import errors_naming, locate
from tb_timeline_plugin.catalog.scan import Source
from tb_timeline_plugin.errors import UsageError
from tb_timeline_plugin.export.files import save
from tb_timeline_plugin.export.stream import chrome_trace
from tb_timeline_plugin.formats import arguments_of
from tb_timeline_plugin.model.trace import SIDES, Side, Trace
from tb_timeline_plugin.store.blocking import open_source
from tb_timeline_plugin.tables import Table

# A number, several, or text such as "5-9", "all", "steady" or "typical".
StepChoice = int | str | Iterable[int] | None


class Profile:
    """A converted profile. Its methods return what the commands print with `--json`.

    With `step_marker`, each run of the slice of that name is a step.
    """

    def __init__(self, source: Source, trace: Trace) -> None:
        self.source = source
        self.trace = trace

    def __repr__(self) -> str:
        return f"<Profile {self.source.files[0].location!r}: {len(self.trace.slices):,} slices>"

    def info(self) -> dict[str, Any]:
        return info(self.trace)

    def steps(self, *, step_marker: str | None = None, detail: bool = False) -> Table:
        """`detail` adds each step's time by category, and whether it is warm-up or an outlier."""
        if detail:
            return Table.of_columns(step_columns(self.trace, step_marker))
        rows = step_rows(self.trace, steps_of(self.trace, step_marker))
        return Table(tuple(StepRow.__annotations__), map(dict, rows))

    def step_markers(self) -> Table:
        """Slices that repeat like steps, likeliest first."""
        rows = marker_candidates(self.trace)
        return Table(("name", "count", "median_us", "coverage"), map(dict, rows))

    def ops(
        self,
        step: StepChoice = None,
        *,
        by: Grouping = "name",
        on: Side | None = None,
        step_marker: str | None = None,
        detail: bool = False,
    ) -> Table:
        """`detail` adds the spread of the calls' times, each op's share, FLOP/s and bytes/s."""
        if by not in GROUPINGS:
            raise UsageError(f"ops are grouped by one of {', '.join(GROUPINGS)}, not {by!r}")
        if on not in (None, *SIDES):
            raise UsageError(f"ops run on host or device, not {on!r}")
        if step_marker and step is None:
            step = "all"
        part = Part(step_text(step), step_marker)
        table = op_table(self.trace, arguments_of, part, by, on)
        return Table.of_columns(table.columns, OP_COLUMNS if detail else OP_TOTALS)

    def memory(self) -> Table:
        """Each allocator's peak and growth, highest peak first."""
        return Table(tuple(MemoryRow.__annotations__), map(dict, memory_rows(self.trace)))

    def numerics(self, against: Profile | None = None, tolerance: float = 0) -> dict[str, Any]:
        """The Infs and NaNs of a debug dump. Raises `UsageError` for any other profile.

        With `against`, the key `difference` names the first tensor that differs. Full tensors may
        be apart by the relative `tolerance`.
        """
        if not 0 <= tolerance < math.inf:
            raise UsageError("the tolerance must be a finite number, 0 or more")
        result = report(self.trace)
        if against is not None:
            result["difference"] = difference(self.trace, against.trace, tolerance)
        return result

    def export(
        self,
        path: str | os.PathLike[str],
        *,
        step: int | None = None,
        start_us: float | None = None,
        end_us: float | None = None,
        dataflow: bool = False,
        memory: bool = False,
        pretty: bool = False,
    ) -> None:
        """Writes the profile, one step or a time window as Chrome trace JSON.

        A path that ends in `.gz` is gzipped. `dataflow` and `memory` add the dataflow arrows and
        the tensor lifetimes, where the profile has them. Raises `UsageError` if the path cannot be
        written or is the profile's own file, and then leaves what was there as it was.
        """
        window = None
        if start_us is not None or end_us is not None:
            edges = (0 if start_us is None else start_us, math.inf if end_us is None else end_us)
            if any(map(math.isnan, edges)):
                raise UsageError("the edges of the time window must be numbers")
            window = (to_ps(edges[0]), to_ps(edges[1]))
        pieces = chrome_trace(
            self.trace, step=step, window=window, dataflow=dataflow, memory=memory, pretty=pretty
        )
        save(pieces, os.fspath(path), [file.location for file in self.source.files])


def open_profile(
    path: str | os.PathLike[str], progress: Callable[[float, str], None] = lambda *_: None
) -> Profile:
    """Opens a profile file, or a folder that holds one capture.

    `progress` gets the fraction done and the stage, if the profile is not yet in the cache.
    Raises `ProfileError` with the path and the cause.
    """
    with errors_naming(path):
        source = locate(path)
        return Profile(source, open_source(source, progress))


def step_text(steps: StepChoice) -> str | None:
    if steps is None or isinstance(steps, str):
        return steps
    if not (text := ",".join(map(str, steps)) if isinstance(steps, Iterable) else str(steps)):
        raise UsageError("the list of steps is empty")
    return text
