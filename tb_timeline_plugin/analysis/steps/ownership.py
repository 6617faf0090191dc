"""Who owns each instant among overlapping intervals: the one that started last."""

from collections.abc import Iterator

import numpy as np

from tb_timeline_plugin.model.columns import Column, join, offsets_of

# Bounds how far a row may have to walk back through intervals that have ended.
_SHORTCUT_EVERY = 32

Rows = slice | Column


def owned_stretches(start: Column, end: Column, stop: int) -> Iterator[tuple[Rows, Rows, Column]]:
    """Cuts the time up to `stop` at every start, and yields (stretch, owner, time) in batches.

    Stretch i runs from start i to the next. Intervals come by start, outer first, and the first
    must outlast all the others and `stop`.
    """
    until = join([start[1:], [stop]])
    yield slice(None), slice(None), np.minimum(end, until) - start

    # Only an interval that outlasts the next one can get time back.
    resumes = join([end[:-1] > end[1:], [False]], bool)
    resumes[::_SHORTCUT_EVERY] = True
    stack = np.flatnonzero(resumes)
    stack_end = end[stack]
    below = _previous_greater(stack_end)

    stretch = np.flatnonzero(end < until)
    place = np.cumsum(resumes)[stretch] - 1
    since, until = end[stretch], until[stretch]
    while len(stretch):
        reach = np.maximum(stack_end[place], since)
        yield stretch, stack[place], np.minimum(reach, until) - since
        more = np.flatnonzero(reach < until)
        stretch, place, since, until = stretch[more], below[place[more]], reach[more], until[more]


def _previous_greater(values: Column) -> Column:
    """By pointer jumping. The first value must be the greatest."""
    before = np.arange(-1, len(values) - 1)
    pending = np.flatnonzero(values[:-1] <= values[1:]) + 1
    while len(pending):
        jumped = before[pending] = before[before[pending]]
        pending = pending[values[jumped] <= values[pending]]
    return before


def covered_before(start: Column, end: Column, times: Column) -> Column:
    """How much time before each of `times` lies in an interval. They come by start."""
    reach = np.maximum.accumulate(end)
    later_start_ps = np.maximum(start[1:], reach[:-1])
    begin = join([start[:1], later_start_ps])
    length = reach - begin
    piece = np.maximum(np.searchsorted(begin, times, side="right") - 1, 0)
    return offsets_of(length)[piece] + np.clip(times - begin[piece], 0, length[piece])
