"""A replacement for TensorFlow's `Timeline.generate_chrome_trace_format`."""

from typing import Protocol, get_args

from google.protobuf.message import DecodeError

from tb_timeline_plugin.errors import ProfileError, UsageError
from tb_timeline_plugin.export.step_events import OpTime, StepEvents
from tb_timeline_plugin.export.writer import document
from tb_timeline_plugin.formats.step_stats.nodes import Nodes
from tb_timeline_plugin.formats.step_stats.outline import outline

_MESSAGES = ("StepStats", "RunMetadata")
_INVALID = "step_stats is not a valid StepStats or RunMetadata message"


class Message(Protocol):
    """TensorFlow and TensorBoard each have their own class for it."""

    def SerializeToString(self) -> bytes: ...


def generate_chrome_trace(
    step_stats: Message | bytes,
    show_dataflow: bool = False,
    show_memory: bool = False,
    pretty_json: bool = False,
    op_time: OpTime = "schedule",
) -> str:
    """Chrome trace JSON of a StepStats or RunMetadata message, or its bytes.

    `show_dataflow` adds arrows from producers to consumers, and `show_memory` adds tensor
    lifetimes and a counter for each allocator. With `op_time="all"` an op lasts until its last GPU
    kernel ends; with `"gpu"` it also starts with its first.
    Raises `ProfileError` for bytes that are neither message.
    """
    if op_time not in get_args(OpTime):
        raise UsageError(f"op_time must be one of {', '.join(get_args(OpTime))}, not {op_time!r}")
    if isinstance(step_stats, bytes | bytearray | memoryview):
        encoded = bytes(step_stats)
    elif (kind := type(step_stats).__name__) in _MESSAGES:
        encoded = step_stats.SerializeToString()
    else:
        raise TypeError(f"step_stats must be a StepStats, a RunMetadata or bytes, not {kind}")

    devices, is_damaged = outline(encoded)
    nodes = Nodes([devices])
    if is_damaged or nodes.damaged_count:
        raise ProfileError(_INVALID)
    batches = StepEvents(nodes, op_time).batches(show_dataflow, show_memory)
    try:
        return b"".join(document(batches, pretty_json)).decode()
    except DecodeError:
        raise ProfileError(_INVALID) from None
