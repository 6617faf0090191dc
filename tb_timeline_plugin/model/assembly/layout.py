"""Puts a draft's events in order of track, lane and start.

The work is cut into parts that fit the processor's cache: several small tracks, or a stretch of a
large one between two moments at which nothing runs. Only the results are as long as the trace.
"""

from collections.abc import Iterator
from concurrent.futures import Executor
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tb_timeline_plugin.errors import ProfileError
from tb_timeline_plugin.model.columns import (
    Column,
    expand_ranges,
    gather,
    group_order,
    join,
    offsets_of,
    opens_run,
)
from tb_timeline_plugin.model.nesting import nest, outer_first_order, pack_lanes
from tb_timeline_plugin.model.trace import Track

MAX_LANES = 1_000_000

_PART_ROWS = 1 << 16
_MAX_AXIS = 1 << 62


class Layout(NamedTuple):
    row: Column  # The draft's row for each slice.
    parent: Column
    self_time: Column
    lane_offsets: Column
    overlaps: int


class _Part(NamedTuple):
    tracks: range
    rows: slice


class _Runs(NamedTuple):
    """Rows of one part that share a lane."""

    track: Column
    is_extra: Column  # The lane is below the track's stack, or the track has none.
    lane: Column
    size: Column


def lay_out(
    tracks: list[Track], track: Column, start: Column, duration: Column, threads: Executor
) -> Layout:
    """Also gives each of `tracks`, none of which is empty, its lanes."""
    work = _Workspace(tracks, track, start, duration)
    parts = [part for cut in threads.map(work.sort_and_cut, work.batches()) for part in cut]
    found = list(threads.map(work.place, parts))
    runs = _Runs(*(join([each[field] for each in found]) for field in range(len(_Runs._fields))))

    by_lane = np.lexsort((runs.lane, runs.is_extra, runs.track))
    opens_lane = opens_run(runs.track[by_lane], runs.is_extra[by_lane], runs.lane[by_lane])
    if np.count_nonzero(opens_lane) > MAX_LANES:
        raise ProfileError(f"its slices nest or overlap into more than {MAX_LANES:,} lanes")
    first_lanes = np.searchsorted(runs.track[by_lane][opens_lane], np.arange(len(tracks) + 1))
    for each, (first, stop) in zip(tracks, pairwise(first_lanes.tolist()), strict=True):
        each.first_lane, each.lanes = first, stop - first

    was_at, is_at = offsets_of(runs.size), offsets_of(runs.size[by_lane])
    order = expand_ranges(was_at[by_lane], was_at[by_lane + 1], np.int32)
    work.self_time = gather(work.self_time, order, threads)
    work.row = gather(work.row, order, threads)
    work.parent = gather(work.parent, order, threads)
    del order
    # An extra range at the end maps a parent of -1 to itself.
    moved_to = join([is_at[np.argsort(by_lane)], [-1]])
    position = expand_ranges(moved_to, moved_to + join([runs.size, [1]]), np.int32)
    work.parent = gather(position, work.parent, threads)
    nests = np.array([each.nests for each in tracks], bool)
    overlaps = int(runs.size[(runs.is_extra > 0) & nests[runs.track]].sum())
    lane_offsets = is_at[join([opens_lane, [True]], bool)]
    return Layout(work.row, work.parent, work.self_time, lane_offsets, overlaps)


class _Workspace:
    """The rows by track. Each part reorders its own stretch of them."""

    def __init__(self, tracks: list[Track], track: Column, start: Column, duration: Column) -> None:
        self._tracks, self._start, self._duration = tracks, start, duration
        # Files keep each track's events mostly together, so this sorts runs and not rows.
        edges = join([np.flatnonzero(opens_run(track)), [len(track)]])
        runs = group_order(track[edges[:-1]])
        self.row = expand_ranges(edges[runs], edges[runs + 1], np.int32)
        first_runs = np.searchsorted(track[edges[runs]], np.arange(len(tracks) + 1))
        self._offsets = offsets_of(np.diff(edges)[runs])[first_runs]
        self.parent = np.empty(len(track), np.int32)
        self.self_time = np.empty(len(track), np.int64)
        self._earliest = int(start.min(initial=0))
        self._extent = int(start.max(initial=0)) + int(duration.max(initial=0)) - self._earliest + 2

    def batches(self) -> Iterator[_Part]:
        first, offsets = 0, self._offsets.tolist()
        for index in range(1, len(self._tracks) + 1):
            if (
                index == len(self._tracks)
                or self._tracks[index].nests != self._tracks[first].nests
                or offsets[index + 1] - offsets[first] > _PART_ROWS
                or (index + 1 - first) * self._extent > _MAX_AXIS
            ):
                yield _Part(range(first, index), slice(offsets[first], offsets[index]))
                first = index

    def sort_and_cut(self, batch: _Part) -> list[_Part]:
        """Sorts by start only. Equal starts are never cut apart, and `place` orders them."""
        rows = self.row[batch.rows]
        blocks = [rows[first : first + _PART_ROWS] for first in range(0, len(rows), _PART_ROWS)]
        if len(blocks) == 1:
            return [batch]
        overlapping = (rows[at - 1 : at + _PART_ROWS] for at in range(1, len(rows), _PART_ROWS))
        if any((np.diff(self._start[block]) < 0).any() for block in overlapping):
            rows[:] = rows[np.argsort(self._start[rows], kind="stable")]
        cuts, reach = [], self._earliest
        for index, block in enumerate(blocks):
            begin = self._start[block]
            end_ps = begin + np.maximum(self._duration[block], 1)
            reaches = np.maximum.accumulate(join([[reach], end_ps]))
            if (is_quiet := begin >= reaches[:-1]).any():
                cuts.append(batch.rows.start + index * _PART_ROWS + int(is_quiet.argmax()))
            reach = reaches[-1]
        return [_Part(batch.tracks, slice(*pair)) for pair in pairwise([*cuts, batch.rows.stop])]

    def place(self, part: _Part) -> _Runs:
        """Nests the part and orders its rows by lane. Parents are positions in that order."""
        rows = self.row[part.rows]
        offsets = self._offsets[part.tracks.start : part.tracks.stop + 1]
        sizes = np.diff(np.clip(offsets, part.rows.start, part.rows.stop))
        member = np.repeat(np.arange(len(part.tracks)), sizes)
        # Laid end to end on one axis, many small tracks are nested in one go.
        begin = self._start[rows] - self._earliest + member * self._extent
        end = begin + self._duration[rows]
        by_time = outer_first_order(begin, end)
        rows, begin, end = rows[by_time], begin[by_time], end[by_time]

        if self._tracks[part.tracks.start].nests:
            lane, parent, self_time, extra = nest(begin, end)
        else:
            lane, parent = np.full((2, len(rows)), -1)
            self_time, extra = end - begin, np.arange(len(rows))
        stack = int(lane.max()) + 1
        lane[extra] = stack + pack_lanes(begin[extra], end[extra])
        lanes = int(lane.max()) + 1
        key = member * lanes + lane
        by_lane = group_order(key)
        position = np.full(len(rows) + 1, -1, np.int32)  # The last entry serves parent -1.
        position[by_lane] = np.arange(part.rows.start, part.rows.stop, dtype=np.int32)
        self.row[part.rows], self.self_time[part.rows] = rows[by_lane], self_time[by_lane]
        self.parent[part.rows] = position[parent[by_lane]]

        first = np.flatnonzero(opens_run(key[by_lane]))
        first_rows = by_lane[first]
        lane_keys = key[first_rows]
        member, lane = np.divmod(lane_keys, lanes)
        size = np.diff(first, append=len(rows))
        return _Runs(
            part.tracks.start + member, lane >= stack, lane - stack * (lane >= stack), size
        )
