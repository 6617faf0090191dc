"""Charges every instant of every step to exactly one op, or to idle.

A running device op is charged if there is one, else a host op. Among several, it is the one that
started last. The time is worked through in blocks that fit the processor's cache.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tb_timeline_plugin.analysis.ops.names import matched_names
from tb_timeline_plugin.analysis.remembered import remembered
from tb_timeline_plugin.analysis.steps.categories import Category, is_step_marker, slice_categories
from tb_timeline_plugin.analysis.steps.markers import steps_of
from tb_timeline_plugin.analysis.steps.ownership import covered_before, owned_stretches
from tb_timeline_plugin.analysis.work import is_op, slices_near, work_lanes
from tb_timeline_plugin.errors import UsageError
from tb_timeline_plugin.model.columns import (
    Column,
    expand_ranges,
    join,
    no_rows,
    offsets_of,
    sum_by,
)
from tb_timeline_plugin.model.nesting import outer_first_order
from tb_timeline_plugin.model.trace import SIDES, Side, Steps, Trace

IDLE = 0  # The owner of time in which nothing runs.

_BLOCK_ROWS = 1 << 16
_SAMPLES_PER_BLOCK = 256
_MAX_SHARED_ROWS = 20_000_000
_NEVER = np.iinfo(np.int64).max


class Blame(NamedTuple):
    """Rows `offsets[i]` to `offsets[i + 1]` of `owner` and `time` add up to step i."""

    offsets: Column
    owner: Column  # See `owners`.
    time: Column
    by_category: Column  # A row for each step.


class _Cells(NamedTuple):
    """Time by period and owner. A period lies between two neighbouring step edges."""

    key: Column  # period * owner_count + owner
    time: Column


def owner_count(trace: Trace) -> int:
    return 1 + len(SIDES) * len(matched_names(trace).text)


@remembered
def owners(trace: Trace, side: Side) -> Column:
    """For each name, who is charged for it on a side: 1 + 2 * its matched name + the side."""
    stable = matched_names(trace).of_name.astype(np.int64)
    if (is_marker := is_step_marker(trace)).any():
        stable[np.isin(stable, stable[is_marker])] = stable[is_marker].min()
    return 1 + len(SIDES) * stable + SIDES.index(side)


@remembered
def blame(trace: Trace, marker: str | None) -> Blame:
    steps, size = steps_of(trace, marker), owner_count(trace)
    edges = np.unique([steps.start, steps.end])
    charger = _Charger(trace, edges)
    finished: list[_Cells] = []
    unfinished = _Cells(no_rows(), no_rows())
    for begin, finish in pairwise(charger.block_cuts()):
        cells = _summed([unfinished, *charger.charge(begin, finish)])
        done = np.searchsorted(cells.key, (np.searchsorted(edges, finish, side="right") - 1) * size)
        finished.append(_Cells(cells.key[:done], cells.time[:done]))
        unfinished = _Cells(cells.key[done:], cells.time[done:])
    cells = _Cells(join([each.key for each in finished]), join([each.time for each in finished]))
    return _by_step(steps, edges, cells, charger.by_category, size)


class _Charger:
    def __init__(self, trace: Trace, edges: Column) -> None:
        self._trace = trace
        self._edges = edges
        self._lanes = {side: work_lanes(trace, side) for side in SIDES}
        self._owners = {side: owners(trace, side) for side in SIDES}
        self._size = owner_count(trace)
        self._is_op = is_op(trace)
        self._category = slice_categories(trace)
        self.by_category = np.zeros(len(edges) * len(Category), np.int64)

    def block_cuts(self) -> list[int]:
        """A block costs passes over its lanes, so many lanes call for larger blocks."""
        lanes = len(self._trace.lane_offsets)
        rows = max(_BLOCK_ROWS, 8 * lanes, min(64 * lanes, 16 * _BLOCK_ROWS))
        stride = max(rows // _SAMPLES_PER_BLOCK, 1)
        cuts = np.sort(self._trace.slices.start[::stride])[:: rows // stride]
        first, last = self._edges[[0, -1]]
        return np.unique(np.clip([first, *cuts, last], first, last)).tolist()

    def charge(self, begin: int, finish: int) -> Iterator[_Cells]:
        first_period = int(np.searchsorted(self._edges, begin, side="right")) - 1
        edges = self._edges[first_period + 1 : np.searchsorted(self._edges, finish)]
        busy = None
        for side in ("device", "host"):
            if side == "device" and not len(self._lanes[side]):
                continue
            start, end, owner, category, is_edge = self._intervals(side, begin, finish, edges)
            period = np.cumsum(is_edge) + first_period
            stop = finish
            if busy:
                # The host is charged on a clock that stands still while a device works.
                start, end = start - covered_before(*busy, start), end - covered_before(*busy, end)
                stop -= int(covered_before(*busy, np.array([finish]))[0])
            elif side == "device" and len(start) > 1:
                busy = start[1:], end[1:]
            owner_base, category_base = period * self._size, period * len(Category)
            for stretch, row, time in owned_stretches(start, end, stop):
                if side == "device":
                    time *= owner[row] != IDLE
                np.add.at(self.by_category, category_base[stretch] + category[row], time)
                yield _Cells(owner_base[stretch] + owner[row], time)

    def _intervals(self, side: Side, begin: int, finish: int, edges: Column) -> tuple[Column, ...]:
        """Idle, which lies under everything, then the side's ops and an instant at each edge."""
        slices = self._trace.slices
        ids = slices_near(self._trace, self._lanes[side], begin, finish)
        ids = ids[np.flatnonzero(slices.duration[ids] > 0)]
        start, name = slices.start[ids], slices.name[ids]
        end = start + slices.duration[ids]
        if not (counts := (end > begin) & self._is_op[name]).all():
            kept = np.flatnonzero(counts)
            ids, name, start, end = ids[kept], name[kept], start[kept], end[kept]

        def framed(first: int, ops: Column, at_edges: Column | int) -> Column:
            return join([np.array([first]), ops, np.broadcast_to(at_edges, len(edges))], ops.dtype)

        start, end = framed(-_NEVER, start, edges), framed(_NEVER, end, edges)
        order = outer_first_order(start, end)
        return (
            np.maximum(start[order], begin),
            end[order],
            framed(IDLE, self._owners[side][name], IDLE)[order],
            framed(Category.IDLE, self._category[ids], Category.IDLE)[order],
            framed(False, np.zeros(len(ids), bool), True)[order],
        )


def _summed(parts: list[_Cells]) -> _Cells:
    """In order of key, each key once."""
    parts = [part for part in parts if len(part.key)]
    if not parts:
        return _Cells(no_rows(), no_rows())
    key, time = join([part.key for part in parts]), join([part.time for part in parts])
    low, high = int(key.min()), int(key.max())
    if high - low < 8 * len(key):
        keys, time = None, sum_by(key - low, time, high - low + 1)
    else:
        keys, index = np.unique(key, return_inverse=True)
        time = sum_by(index, time, len(keys))
    used = np.flatnonzero(time != 0)
    return _Cells(used + low if keys is None else keys[used], time[used])


def _by_step(steps: Steps, edges: Column, cells: _Cells, by_category: Column, size: int) -> Blame:
    first, stop = np.searchsorted(edges, steps.start), np.searchsorted(edges, steps.end)
    by_category = by_category.reshape(-1, len(Category))
    before = np.cumsum(by_category, axis=0) - by_category
    low, high = np.searchsorted(cells.key, first * size), np.searchsorted(cells.key, stop * size)
    if (high - low).sum() > len(cells.key) + _MAX_SHARED_ROWS:
        raise UsageError("too many steps overlap one another; pick another step marker")
    rows, offsets = expand_ranges(low, high), offsets_of(high - low)
    key, time = cells.key[rows], cells.time[rows]
    if (stop - first > 1).any():  # Steps overlap, so an owner may have several rows in one.
        step = np.repeat(np.arange(len(steps)), high - low)
        key, time = _summed([_Cells(step * size + key % size, time)])
        offsets = np.searchsorted(key, np.arange(len(steps) + 1) * size)
    return Blame(offsets, (key % size).astype(np.int32), time, before[stop] - before[first])
