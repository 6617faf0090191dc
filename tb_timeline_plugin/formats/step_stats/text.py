"""Turns the text format into the binary one."""

import re

from google.protobuf import text_format
from tensorboard.compat.proto.config_pb2 import RunMetadata

from tb_timeline_plugin.errors import ProfileError
from tb_timeline_plugin.model.notices import Notices

# Graphs are most of a RunMetadata, and the text parser is slow.
_GRAPHS = re.compile(
    r"^(?:partition_graphs|cost_graph|function_graphs) \{\r?$.*?(?:^\}|\Z)", re.M | re.S
)
_BARE_DEVICES = re.compile(r"(?:\s|#[^\n]*\n)*dev_stats\b")


def from_text(data: bytes, notices: Notices) -> bytes:
    """An encoded StepStats with the whole nodes before any fault."""
    text = data.decode("utf-8-sig", errors="replace")
    text = _GRAPHS.sub(lambda graph: "\n" * graph[0].count("\n"), text)  # Keeps line numbers.
    metadata = RunMetadata()
    target = metadata.step_stats if _BARE_DEVICES.match(text) else metadata
    try:
        text_format.Merge(text, target, allow_unknown_field=True)
    except (text_format.ParseError, RecursionError) as error:
        line = error.GetLine() if isinstance(error, text_format.ParseError) else None
        fault = "is cut short or damaged" + (f" at line {line:,}" if line else "")
        devices = metadata.step_stats.dev_stats
        for device in devices[-1:]:
            del device.node_stats[-1:]
        if not any(device.node_stats for device in devices):
            raise ProfileError(f"its text {fault}") from None
        notices.add("truncated", f"The text {fault}. What came after is missing.")
    return metadata.step_stats.SerializeToString()
