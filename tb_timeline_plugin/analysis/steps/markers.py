"""Steps from a slice that the user picks, and the slices worth picking."""

from typing import TypedDict

import numpy as np

from tb_timeline_plugin.analysis.ops.names import stable_name, stable_names
from tb_timeline_plugin.analysis.remembered import remembered
from tb_timeline_plugin.analysis.units import to_us
from tb_timeline_plugin.errors import NotFoundError, UsageError
from tb_timeline_plugin.model.columns import Column, count_by, sum_by
from tb_timeline_plugin.model.steps import steps_from_markers
from tb_timeline_plugin.model.trace import Steps, Trace

MAX_MARKERS = 200_000

_EXAMINED = 40
_OFFERED = 8


class Candidate(TypedDict):
    name: str
    count: int
    median_us: float
    coverage: float


def steps_of(trace: Trace, marker: str | None) -> Steps:
    """The profile's own steps, or one for each run of the slice named `marker`."""
    return _steps_marked_by(trace, marker) if marker else trace.steps


@remembered
def _steps_marked_by(trace: Trace, marker: str) -> Steps:
    stable, wanted = stable_names(trace), stable_name(marker)
    is_marker = np.array([text == wanted for text in stable.text], bool)[stable.of_name]
    if not is_marker.any():
        is_marker = np.array([short == marker for short in trace.names.short], bool)
    markers = _timed_slices(trace, is_marker)
    if not len(markers):
        likely = ", ".join(repr(each["name"][:80]) for each in marker_candidates(trace)[:3])
        hint = f"; slices that repeat are {likely}" if likely else ""
        raise NotFoundError(f"no slice that takes time is named {marker!r}{hint}")
    if len(markers) > MAX_MARKERS:
        raise UsageError(
            f"{marker!r} runs {len(markers):,} times; a step marker may run {MAX_MARKERS:,}"
        )
    # Each process counts its own runs, and the model merges those that have the same number.
    markers = markers[np.argsort(trace.slices.start[markers], kind="stable")]
    process = np.array([track.process for track in trace.tracks])[trace.track_of(markers)]
    numbers = np.zeros(len(markers), np.int64)
    for each in np.unique(process):
        numbers[process == each] = np.cumsum(_runs(trace, markers[process == each])[0])
    steps = steps_from_markers(trace, markers, numbers)
    steps.number = np.arange(len(steps))
    return steps


def _timed_slices(trace: Trace, is_wanted_name: Column) -> Column:
    ids = np.flatnonzero(is_wanted_name[trace.slices.name])
    is_usable = np.array([track.role in ("work", "derived") for track in trace.tracks], bool)
    return ids[is_usable[trace.track_of(ids)] & (trace.slices.duration[ids] > 0)]


@remembered
def marker_candidates(trace: Trace) -> list[Candidate]:
    """Likeliest first: a step covers much of the profile, and is about as long every time."""
    slices, stable = trace.slices, stable_names(trace)
    size = len(stable.of_name)
    count = sum_by(stable.of_name, count_by(slices.name, size), len(stable.text))
    total = np.bincount(stable.of_name, np.bincount(slices.name, slices.duration, size))
    repeating = np.flatnonzero((count > 1) & (count <= MAX_MARKERS) & (total > 0))
    examined = repeating[np.argsort(-total[repeating], kind="stable")[:_EXAMINED]]
    ids = _timed_slices(trace, np.isin(stable.of_name, examined))
    ids = ids[np.argsort(slices.start[ids], kind="stable")]
    name = stable.of_name[slices.name[ids]]

    scored: list[tuple[float, Candidate]] = []
    for each in examined.tolist():
        _, durations = _runs(trace, ids[name == each])
        if len(durations) < 2:
            continue
        median = float(np.median(durations))
        coverage = min(int(durations.sum()) / max(trace.duration, 1), 1)
        # The mean deviation, so that many short calls and a few long ones look uneven.
        unevenness = float(np.abs(durations - median).mean() / durations.mean())
        score = coverage * (1.05 - unevenness) * (1 - 1 / len(durations))
        candidate: Candidate = {
            "name": stable.text[each],
            "count": len(durations),
            "median_us": to_us(round(median)),
            "coverage": coverage,
        }
        scored.append((score, candidate))
    return [candidate for _, candidate in sorted(scored, key=lambda pair: -pair[0])[:_OFFERED]]


def _runs(trace: Trace, by_start: Column) -> tuple[Column, Column]:
    """Slices that nest or overlap are one run. Whether each opens one, and the runs' durations."""
    start = trace.slices.start[by_start]
    reach = np.maximum.accumulate(start + trace.slices.duration[by_start])
    opens = np.ones(len(start), bool)
    opens[1:] = start[1:] >= reach[:-1]
    return opens, reach[np.roll(opens, -1)] - start[opens]
