"""Comparisons of steps and runs."""

import os
from typing import Any

from tb_timeline_plugin.analysis.compare.comparison import Choice, against_baseline, compare_steps
from tb_timeline_plugin.analysis.compare.op_changes import CHANGE_COLUMNS
from tb_timeline_plugin.analysis.steps.categories import CATEGORIES
from tb_timeline_plugin.api.profile import (
    Profile,
    StepChoice,
    open_profile,
    step_text,
)
from tb_timeline_plugin.catalog.files import printable
from tb_timeline_plugin.errors import UsageError
from tb_timeline_plugin.formats import arguments_of
from tb_timeline_plugin.tables import Table

RUN_COLUMNS = (
    *("name", "verdict", "delta_percent", "steps", "mean_us", "median_us", "p95_us"),
    *(f"{category}_us" for category in CATEGORIES),
)


class Comparison(dict[str, Any]):
    """What `tb-timeline compare --json` prints. Its keys are also attributes."""

    def __getattr__(self, key: str) -> Any:
        try:
            return self[key]
        except KeyError:
            raise AttributeError(key) from None

    def __str__(self) -> str:
        return " ".join(filter(None, (self.headline, self.cause, self.confidence, *self.notes)))

    def __repr__(self) -> str:
        return f"<Comparison: {self.headline}>"

    def fails_over(self, percent: float) -> bool:
        """Whether B is slower beyond noise, and by more than this."""
        return self.verdict == "slower" and self.delta_us > self.a_step_us * percent / 100


def compare(
    a: Profile | str | os.PathLike[str],
    b: Profile | str | os.PathLike[str],
    a_steps: StepChoice = None,
    b_steps: StepChoice = None,
    *,
    step_marker: str | tuple[str | None, str | None] | None = None,
    by_launcher: bool = False,
) -> Comparison:
    """Says whether B's steps take longer than A's, and why.

    Each side is by default all its steps but the leading warm-up. `step_marker` is one name for
    both sides, or a pair. With `by_launcher`, kernels count as the op that launched them.
    """
    markers = step_marker if isinstance(step_marker, tuple) else (step_marker, step_marker)
    traces = _opened(a).trace, _opened(b).trace
    first, second = (
        Choice(trace, step_text(steps), marker, arguments_of if by_launcher else None)
        for trace, steps, marker in zip(traces, (a_steps, b_steps), markers, strict=True)
    )
    result = compare_steps(first, second)
    del result["members"]
    return Comparison(
        result,
        ops=Table.of_columns(result["ops"], CHANGE_COLUMNS),
        categories=Table(("name", "a_us", "b_us", "delta_us"), result["categories"]),
        memory=Table(
            ("allocator", "a_peak_bytes", "b_peak_bytes", "delta_bytes"), result["memory"]
        ),
    )


def compare_runs(
    baseline: Profile | str | os.PathLike[str],
    *others: Profile | str | os.PathLike[str],
    step_marker: str | None = None,
) -> Table:
    """A row for the baseline and for each other run: its step time, breakdown and verdict."""
    rows, first = [], None
    for run in (baseline, *others):
        name = run.source.files[0].location if isinstance(run, Profile) else os.fspath(run)
        choice = Choice(_opened(run).trace, marker=step_marker)
        first = first or choice
        try:
            rows.append({"name": printable(name)} | against_baseline(first, choice))
        except UsageError as error:
            raise type(error)(f"{printable(name)}: {error}") from None
    return Table(RUN_COLUMNS, rows)


def _opened(profile: Profile | str | os.PathLike[str]) -> Profile:
    return profile if isinstance(profile, Profile) else open_profile(profile)
