"""Which part of a profile to export."""

from typing import NamedTuple

import numpy as np

from tb_timeline_plugin.analysis.steps.table import steps_numbered
from tb_timeline_plugin.errors import UsageError
from tb_timeline_plugin.model.columns import Column, in_blocks
from tb_timeline_plugin.model.steps import step_of
from tb_timeline_plugin.model.trace import Trace

_BLOCK_SLICES = 1 << 19


class Selection(NamedTuple):
    slices: Column  # A mask.
    # The times between which counters are wanted. None for the whole profile.
    span: tuple[int, int] | None


def select(
    trace: Trace, step: int | None, window: tuple[int, int] | None, lifetimes: bool
) -> Selection:
    """Slices are never cut: a window has each one that reaches into it, whole."""
    if step is not None and window is not None:
        raise UsageError("choose a step or a time window, not both")
    if step is not None:
        steps = steps_numbered(trace.steps, step)
        selection = _of_steps(trace, steps) if trace.steps.marked else _everything(trace)
    else:
        selection = _everything(trace) if window is None else _of_window(trace, *window)
    offsets = trace.track_offsets()
    for index, track in enumerate(trace.tracks):
        is_in_the_way = track.role == "bookkeeping" and selection.span is not None
        if is_in_the_way or (track.role == "lifetimes" and not lifetimes):
            selection.slices[offsets[index] : offsets[index + 1]] = False
    return selection


def _everything(trace: Trace) -> Selection:
    return Selection(np.ones(len(trace.slices), bool), None)


def _of_steps(trace: Trace, steps: Column) -> Selection:
    chosen = np.zeros(len(trace.slices), bool)
    end = int(trace.steps.end[steps].max())
    for block in in_blocks(len(chosen), _BLOCK_SLICES):
        ids = np.arange(block.start, block.stop)
        ids = ids[np.isin(step_of(trace, trace.steps, ids), steps)]
        chosen[ids] = True
        end = int(trace.slices.start[ids].max(initial=end))
    markers = trace.steps.marker[steps]
    chosen[markers[markers >= 0]] = True
    return Selection(chosen, (int(trace.steps.start[steps].min()), end))


def _of_window(trace: Trace, begin: int, end: int) -> Selection:
    if end < begin:
        raise UsageError("the time window ends before it starts")
    chosen = np.zeros(len(trace.slices), bool)
    for first in range(0, len(chosen), _BLOCK_SLICES):
        block = slice(first, first + _BLOCK_SLICES)
        start, duration = trace.slices.start[block], trace.slices.duration[block]
        is_instant_inside = (duration == 0) & (start >= begin) & (start <= end)
        chosen[block] = ((start < end) & (start + duration > begin)) | is_instant_inside
    return Selection(chosen, (begin, end))
