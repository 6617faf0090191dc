"""Spreads a track's slices over threads.

Other viewers keep one stack for each thread, in whole nanoseconds, and drop what does not fit it.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tb_timeline_plugin.model.columns import Column, factorize, join
from tb_timeline_plugin.model.nesting import outer_first_order, pack_lanes
from tb_timeline_plugin.model.trace import PS_PER_NS, Trace, Track

_BLOCK_SLICES = 1 << 18


class Threads(NamedTuple):
    slices: Column  # In the order to write them: no child comes before its parent.
    thread: Column  # For each of them, from 0.
    size: int


def spread(trace: Trace, track: Track, chosen: Column) -> Threads:
    """`chosen` is a mask over all slices."""
    lanes = trace.lane_offsets[track.first_lane : track.first_lane + track.lanes + 1]
    first, stop = int(lanes[0]), int(lanes[-1])
    rows = np.flatnonzero(chosen[first:stop]).astype(np.int32)
    slices = trace.slices
    if not len(rows):
        return Threads(rows, rows, 0)
    moved, has_extra_lanes = _misfits(trace, lanes, track.nests)
    if track.nests and not len(moved):
        return Threads(rows + first, np.zeros(len(rows), np.int32), 1)

    thread = np.zeros(stop - first, np.int32)
    if not track.nests:
        thread += np.repeat(np.arange(track.lanes, dtype=np.int32), np.diff(lanes))
    moved = moved[np.argsort(slices.start[moved], kind="stable")]
    # With a nanosecond to spare, however they are rounded.
    ends = slices.start[moved] + slices.duration[moved] + 2 * PS_PER_NS
    thread[moved - first] = track.lanes + pack_lanes(slices.start[moved], ends)
    if track.nests:
        thread = thread[_leaders(slices.parent[first:stop], first, moved)]
    if has_extra_lanes:
        # Of two equal spans, the one with no time of its own is the parent.
        rows = rows[np.argsort(slices.self_time[rows + first] > 0, kind="stable")]
        start = slices.start[rows + first]
        rows = rows[outer_first_order(start, start + slices.duration[rows + first])]
    used, thread = factorize(thread[rows])
    return Threads(rows + first, thread.astype(np.int32), len(used))


def _misfits(trace: Trace, lanes: Column, nests: bool) -> tuple[Column, bool]:
    """The slices that need a thread of their own, and whether any partly overlaps another."""
    slices, first, stop = trace.slices, int(lanes[0]), int(lanes[-1])
    found = []
    extra_from = stop
    for low, high in pairwise([*range(first, stop, _BLOCK_SLICES), stop]):
        ids, parent = np.arange(low, high), slices.parent[low:high]
        if nests and extra_from == stop:
            # Only in the extra lanes, which come last, is a slice not right below its parent.
            lane, above = (np.searchsorted(lanes, each, "right") for each in (ids, parent))
            if (is_apart := lane > above + 1).any():
                extra_from = int(lanes[lane[is_apart.argmax()] - 1])
        near = slice(max(low - 1, first), high)
        if (slices.start[near] % PS_PER_NS).any() or (slices.duration[near] % PS_PER_NS).any():
            start, end = _rounded(trace, ids)
            follows = ~np.isin(ids, lanes)
            clashes = follows & (start < _rounded(trace, ids - 1)[1])
            found.append(ids[clashes | ((parent >= 0) & (end > _rounded(trace, parent)[1]))])
    rounded = join(found)
    return join([rounded[rounded < extra_from], np.arange(extra_from, stop)]), extra_from < stop


def _rounded(trace: Trace, ids: Column) -> tuple[Column, Column]:
    """Starts and ends as Perfetto has them, which rounds `ts` and `dur` each on its own."""
    start, duration = (
        (column[ids] + PS_PER_NS // 2) // PS_PER_NS
        for column in (trace.slices.start, trace.slices.duration)
    )
    return start, start + duration


def _leaders(parent: Column, first: int, moved: Column) -> Column:
    """For each slice of a track, the nearest moved slice around it, or else the outermost."""
    leader = np.where(parent < 0, np.arange(len(parent), dtype=np.int32), parent - first)
    leader[moved - first] = moved - first
    while ((further := leader[leader]) != leader).any():
        leader = further
    return leader
