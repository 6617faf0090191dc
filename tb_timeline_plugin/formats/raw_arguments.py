"""The bytes that readers stored for each slice."""

import numpy as np

from tb_timeline_plugin.encoding.wire import Messages
from tb_timeline_plugin.model.columns import Column
from tb_timeline_plugin.model.trace import Trace

# One copy of this many bytes costs about as much as picking out one slice's.
_BYTES_PER_PICK = 512


def raw_messages(trace: Trace, slices: Column) -> Messages:
    found = _stretch_or_picks(trace, slices)
    return found if isinstance(found, Messages) else Messages.of(found)


def raw_arguments(trace: Trace, slices: Column) -> list[bytes]:
    found = _stretch_or_picks(trace, slices)
    return found.as_bytes() if isinstance(found, Messages) else found


def _stretch_or_picks(trace: Trace, slices: Column) -> Messages | list[bytes]:
    start = trace.slices.args_start[slices].astype(np.int64)
    end = start + trace.slices.args_length[slices]
    high = int(end.max(initial=0))
    low, data = int(start.min(initial=high)), trace.arguments.data
    if high - low <= _BYTES_PER_PICK * len(slices):
        return Messages(Messages.of([data[low:high]]).data, start - low, end - low)
    ranges = zip(start.tolist(), end.tolist(), strict=True)
    return [data[begin:stop].tobytes() for begin, stop in ranges]
