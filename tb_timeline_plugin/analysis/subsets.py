"""Chosen slices of a trace, such as its faults or a search's hits, as ids in rising order."""

import numpy as np

from tb_timeline_plugin.model.columns import Column, in_blocks, join, no_rows
from tb_timeline_plugin.model.trace import PS_PER_US, Kind, Trace

_PARTS = 1024
_MAX_SAMPLED = 200_000


def slices_named(trace: Trace, is_wanted: Column) -> Column:
    """`is_wanted` has a flag for each name."""
    if not is_wanted.any():
        return no_rows(np.int32)
    name = trace.slices.name
    # In blocks, since `take` copies its indexes to int64.
    blocks = in_blocks(len(name))
    return join([np.flatnonzero(is_wanted.take(name[at])) + at.start for at in blocks], np.int32)


def fault_slices(trace: Trace) -> Column:
    return slices_named(trace, trace.names.kind == Kind.FAULT)


def rank_in(subset: Column, ids: Column) -> Column:
    """How many of the subset come before each id."""
    return np.searchsorted(subset, ids.astype(subset.dtype))  # Or NumPy would widen the subset.


def whereabouts(trace: Trace, subset: Column) -> list[float]:
    """A few starts, in microseconds, that show where in the profile the slices lie."""
    start = trace.slices.start[subset[:: len(subset) // _MAX_SAMPLED + 1]]
    part = np.clip(start // (trace.duration // _PARTS + 1), 0, _PARTS - 1)
    sample = np.zeros(_PARTS, np.int64)
    sample[part] = start
    times: list[float] = (sample[np.bincount(part, minlength=_PARTS) > 0] / PS_PER_US).tolist()
    return times
