"""Parents, self time and lanes for intervals on one time axis.

A slice's parent is the most deeply nested slice that contains it. Of two equal spans the
earlier in the file is the parent. An instant is never a parent, and is not inside a slice that
ends at its time. Every function here takes slices in `outer_first_order`.
"""

from bisect import bisect_right
from typing import NamedTuple

import numpy as np

from tb_timeline_plugin.model.columns import Column, group_order, join, opens_run


class Nesting(NamedTuple):
    depth: Column
    parent: Column
    self_time: Column
    # Slices that partly overlap one of their own depth, and so need another lane.
    displaced: Column


def outer_first_order(start: Column, end: Column) -> Column | slice:
    """By start, then longest first, then as given. Most files need no sorting."""
    order: Column | slice = slice(None)
    if (start[1:] < start[:-1]).any():
        order = np.argsort(start, kind="stable")
        start, end = start[order], end[order]
    tied = start[1:] == start[:-1]
    if (tied & (end[1:] > end[:-1])).any():
        order = np.arange(len(start))[order]
        rows = np.flatnonzero(join([tied, [False]], bool) | join([[False], tied], bool))
        order[rows] = order[rows][np.lexsort((-end[rows], start[rows]))]
    return order


def nest(start: Column, end: Column) -> Nesting:
    count = len(start)
    depth = _depths(end, start == end)
    # Within one depth nothing contains anything, so starts and ends both rise.
    order = group_order(depth)
    level, start, end = depth[order], start[order], end[order]
    roots = int(np.searchsorted(level, 1))
    rank = level * np.int64(count) + order
    above = np.searchsorted(rank, rank[roots:] - count) - 1

    self_time = end - start
    displaced = _displaced(level, start, end)
    first_child = opens_run(above)
    sibling_end_ps = np.where(first_child, 0, end[roots - 1 : -1])
    uncovered_from = np.maximum(start[roots:], sibling_end_ps)
    families = np.flatnonzero(first_child)
    self_time[above[families]] -= np.add.reduceat(end[roots:] - uncovered_from, families)

    parent = np.full(count, -1, np.int32)
    parent[order[roots:]] = order[above]
    self_time[order] = self_time.copy()
    return Nesting(depth, parent, self_time, np.sort(order[displaced]))


def _depths(end: Column, is_instant: Column) -> Column:
    """Peels off the slices that nothing contains, again and again."""
    depth = np.zeros(len(end), np.int32)
    rows = np.arange(len(end))
    level = 0
    while len(rows):
        reach = np.maximum.accumulate(end[:-1])
        inner = np.flatnonzero(reach >= end[1:] + is_instant[1:]) + 1
        is_deep = level >= 8 and len(inner) > 0.97 * len(rows)
        level += 1
        rows, end, is_instant = rows[inner], end[inner], is_instant[inner]
        if is_deep:
            depth[rows] = level + _depths_in_one_pass(end, is_instant)
            break
        depth[rows] = level
    return depth


def _depths_in_one_pass(end: Column, is_instant: Column) -> Column:
    """Peeling costs a pass for each level, which deep stacks cannot afford."""
    reach: list[int] = []  # Negated, so that it rises with depth.
    depths = []
    for negated_end, instant in zip((-end).tolist(), is_instant.tolist(), strict=True):
        depth = bisect_right(reach, negated_end - instant)
        if not instant:
            reach[depth : depth + 1] = (negated_end,)
        depths.append(depth)
    return np.array(depths, np.int32)


def _displaced(level: Column, start: Column, end: Column) -> Column:
    """Which to move so that the rest of each level fits one lane. The longer of two stays."""

    def clashes(level: Column, start: Column, end: Column) -> Column:
        return np.flatnonzero((start[1:] < end[:-1]) & (level[1:] == level[:-1]))

    first = clashes(level, start, end)
    if not len(first):
        return first
    moves = np.zeros(len(start), bool)
    duration = end - start
    moves[first + (duration[first] >= duration[first + 1])] = True
    stays = np.flatnonzero(~moves)
    moves[stays[clashes(level[stays], start[stays], end[stays]) + 1]] = True
    return np.flatnonzero(moves)


def pack_lanes(start: Column, end: Column) -> Column:
    """Lanes in which no two intervals overlap, as few as can be.

    Each interval takes over the lane that has been free the longest, if there is one.
    """
    index = np.arange(len(start))
    end = np.maximum(end, start + 1)  # An instant needs a lane too.
    by_end = np.argsort(end, kind="stable")
    running = index + 1 - np.searchsorted(end[by_end], start, side="right")
    # Begin again at lane 0 whenever nothing else runs.
    burst_start = np.maximum.accumulate(np.where(running == 1, index, 0))
    lanes = np.maximum.accumulate(running + burst_start) - burst_start
    opens_lane = opens_run(lanes, burst_start)
    first_in_lane = np.where(opens_lane, index, by_end[index - lanes])
    while not opens_lane[first_in_lane].all():
        first_in_lane = first_in_lane[first_in_lane]
    return lanes[first_in_lane] - 1
