"""The few numbers for each step that a table of many ranks needs, kept apart from the trace."""

import re

import numpy as np
from msgspec import Struct

from tb_timeline_plugin.model.columns import Column, union_by
from tb_timeline_plugin.model.steps import step_of
from tb_timeline_plugin.model.trace import Kind, Side, Trace

_WAITS = re.compile(r"wait|synchroniz|block_until|run_backward|barrier", re.IGNORECASE)


class Digest(Struct):
    host: str
    number: Column
    duration: Column
    collectives: Column
    communication: Column  # The time during which a collective ran.
    exposed: Column  # The part of that time with no compute beside it.


def digest_of(trace: Trace) -> Digest:
    steps = trace.steps
    count, communication, exposed = np.zeros((3, len(steps)), np.int64)
    is_collective = trace.names.kind == Kind.COLLECTIVE
    # Where a device communicates, the host's collectives are only launches.
    sides: tuple[Side, ...] = ("device", "host") if is_collective.any() else ()
    for side in sides:
        ids = trace.work_slices(side)
        collectives = ids[is_collective[trace.slices.name[ids]]]
        if len(collectives):
            count, communication, exposed = _measure(trace, collectives, _compute(trace))
            break
    return Digest(trace.host, steps.number, steps.end - steps.start, count, communication, exposed)


def _compute(trace: Trace) -> Column:
    """On the devices if there are any. Innermost work only, as what is around it may be waiting."""
    slices, markers = trace.slices, trace.steps.marker
    works = trace.names.kind == Kind.WORK
    works[slices.name[markers[markers >= 0]]] = False
    if not trace.has_work("device"):
        works &= np.array([not _WAITS.search(text) for text in trace.names.text], bool)
    ids = trace.work_slices("device" if trace.has_work("device") else "host")
    return ids[works[slices.name[ids]] & (slices.self_time[ids] == slices.duration[ids])]


def _measure(trace: Trace, collectives: Column, compute: Column) -> tuple[Column, Column, Column]:
    step = step_of(trace, trace.steps, collectives)
    collectives, step = collectives[step >= 0], step[step >= 0]
    start = trace.slices.start[collectives]
    end = start + trace.slices.duration[collectives]
    size = len(trace.steps)
    # On a clock that runs only while compute does, a collective's length is its hidden time.
    clock = _compute_clock(trace, compute, np.stack([start, end]))
    hidden = union_by(step, clock[0], clock[1], size)
    communication = union_by(step, start, end, size)
    return np.bincount(step, minlength=size), communication, communication - hidden


def _compute_clock(trace: Trace, compute: Column, times: Column) -> Column:
    """For how long any of `compute` had run by each time."""
    if not len(compute):
        return np.zeros_like(times)
    start = np.sort(trace.slices.start[compute])
    end = np.sort(trace.slices.start[compute] + trace.slices.duration[compute])
    start[1:] = np.maximum(start[1:], end[:-1])
    latest = np.searchsorted(start, times, side="right") - 1
    so_far = np.cumsum(end - start)[latest] - np.maximum(end[latest] - times, 0)
    return np.where(latest < 0, 0, so_far)
