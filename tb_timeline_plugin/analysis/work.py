"""The slices that count as work, within a part of the profile."""

from typing import NamedTuple

import numpy as np

from tb_timeline_plugin.analysis.remembered import remembered
from tb_timeline_plugin.analysis.steps.markers import steps_of
from tb_timeline_plugin.analysis.steps.table import choose_steps
from tb_timeline_plugin.model.columns import Column, expand_ranges, join, search_ranges, union_by
from tb_timeline_plugin.model.steps import step_at, step_of
from tb_timeline_plugin.model.trace import Kind, Side, Trace

# A range where that serves, because it indexes a column without copying it.
Rows = slice | Column

_LONG_LANE = 4096


class Part(NamedTuple):
    """Of a profile. None leaves a field open."""

    steps: str | None = None  # As `choose_steps` reads it.
    marker: str | None = None
    time_range: tuple[int, int] | None = None
    tracks: tuple[int, ...] | None = None


class Work(NamedTuple):
    """Its times are cut to the part's range. Marks are still among it: see `is_op`."""

    rows: Rows
    name: Column
    duration: Column
    self_time: Column

    def ids(self, positions: Column | None = None) -> Column:
        """Of all its slices, or of those at some positions."""
        if not isinstance(self.rows, slice):
            return self.rows if positions is None else self.rows[positions]
        return (np.arange(len(self.name)) if positions is None else positions) + self.rows.start


def is_op(trace: Trace) -> Column:
    """For each name."""
    return trace.names.kind != Kind.MARK


def work_lanes(trace: Trace, side: Side, tracks: tuple[int, ...] | None = None) -> Column:
    chosen = trace.tracks if tracks is None else [trace.tracks[i] for i in sorted(set(tracks))]
    chosen = [track for track in chosen if track.side == side and track.role == "work"]
    first = np.array([track.first_lane for track in chosen], np.int64)
    return expand_ranges(first, first + np.array([track.lanes for track in chosen], np.int64))


def slices_near(trace: Trace, lanes: Column, start: int, end: int) -> Column:
    """Those that start in the range, and in each lane the one before, which may reach into it."""
    low, high = trace.lane_offsets[lanes], trace.lane_offsets[lanes + 1]
    times = np.repeat([start, end], len(lanes))
    found = search_ranges(trace.slices.start, np.tile(low, 2), np.tile(high, 2), times)
    first, stop = np.split(found, 2)
    return expand_ranges(np.maximum(first - 1, low), stop)


def work_in(trace: Trace, side: Side, part: Part) -> Work:
    slices, lanes = trace.slices, work_lanes(trace, side, part.tracks)
    low, high = trace.lane_offsets[lanes], trace.lane_offsets[lanes + 1]
    rows: Rows
    if part.time_range:
        rows = slices_near(trace, lanes, *part.time_range)
        start, begin = slices.start[rows], part.time_range[0]
        rows = rows[(start >= begin) | (start + slices.duration[rows] > begin)]
    elif len(lanes) and np.array_equal(low[1:], high[:-1]):
        rows = slice(int(low[0]), int(high[-1]))
    else:
        rows = expand_ranges(low, high)
    if part.steps is not None:
        steps = steps_of(trace, part.marker)
        is_chosen = np.zeros(len(steps) + 1, bool)  # The last entry serves step -1.
        is_chosen[choose_steps(steps, part.steps)] = True
        kept = np.flatnonzero(is_chosen[step_column(trace, part.marker)[rows]])
        rows = kept + rows.start if isinstance(rows, slice) else rows[kept]
    work = Work(rows, slices.name[rows], slices.duration[rows], slices.self_time[rows])
    return _cut(trace, work, *part.time_range) if part.time_range else work


def _cut(trace: Trace, work: Work, begin: int, finish: int) -> Work:
    ids = work.ids()
    start = trace.slices.start[ids]
    start, end = np.maximum(start, begin), np.minimum(start + work.duration, finish)
    cut = np.flatnonzero(end - start < work.duration)
    parent = trace.slices.parent[ids]
    children = np.flatnonzero(np.isin(parent, ids[cut]))
    family = np.searchsorted(ids[cut], parent[children])
    work.self_time[cut] = (end - start)[cut] - union_by(
        family, start[children], end[children], len(cut)
    )
    return work._replace(duration=end - start)


def longest_call(trace: Trace, side: Side, part: Part, ops: list[int]) -> Column:
    """Among slices with these name ids: one id, or none."""
    work = work_in(trace, side, part)
    calls = np.flatnonzero(np.isin(trace.names.op, ops)[work.name])
    return work.ids(calls[np.argsort(work.duration[calls], kind="stable")[-1:]])


def repeated_calls(trace: Trace, work: Work) -> Column:
    """Positions of the inner records of calls that the producer records twice."""
    names, slices = trace.names, trace.slices
    if not names.doubled.any():
        return np.empty(0, np.int64)
    positions = np.flatnonzero(names.doubled[work.name])
    parent = slices.parent[work.ids(positions)]
    return positions[
        (parent >= 0) & (names.op[slices.name[parent]] == names.op[work.name[positions]])
    ]


@remembered
def step_column(trace: Trace, marker: str | None) -> Column:
    """`step_of` for every slice that is work."""
    steps, start = steps_of(trace, marker), trace.slices.start
    step = np.full(len(start), -1, np.int32)
    lanes = work_lanes(trace, "host")
    low, high = trace.lane_offsets[lanes], trace.lane_offsets[lanes + 1]

    # A long lane is sorted, so it is quicker to find the steps in it than each slice's step.
    edges = np.unique([steps.start, steps.start + 1, steps.end])
    step_after = step_at(steps, join([edges[:1] - 1, edges])).astype(np.int32)
    is_long = (high - low > max(_LONG_LANE, len(edges))) & (not steps.members)
    for first, stop in zip(low[is_long].tolist(), high[is_long].tolist(), strict=True):
        cuts = np.searchsorted(start[first:stop], edges)
        step[first:stop] = np.repeat(step_after, np.diff(cuts, prepend=0, append=stop - first))
    rest = expand_ranges(low[~is_long], high[~is_long])
    step[rest] = step_of(trace, steps, rest)

    on_device = work_in(trace, "device", Part()).ids()
    step[on_device] = step_of(trace, steps, on_device)
    return step
