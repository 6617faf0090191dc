"""Stacks and source text, from the dump's own copy and never from disk."""

from typing import Any

from tb_timeline_plugin.analysis.numerics.tensors import known, numerics_of
from tb_timeline_plugin.model.trace import Trace

_CONTEXT_LINES = 60
_MAX_LINE_LENGTH = 500


def stack(trace: Trace, tensor: int) -> list[dict[str, Any]]:
    """Outermost first. For an op in a graph it is where the op was built."""
    numerics = numerics_of(trace)
    number = numerics.sites[numerics.tensors.site[tensor]].stack
    frames = [numerics.frames[each] for each in (numerics.stacks[number] if number >= 0 else ())]
    return [
        {
            "file_id": known(frame.file),
            "file": numerics.files[frame.file].path if frame.file >= 0 else None,
            "line": frame.line,
            "function": frame.function,
            "is_user": frame.file >= 0 and numerics.files[frame.file].is_user,
        }
        for frame in frames
    ]


def excerpt(trace: Trace, file_id: int, line: int, context: int = _CONTEXT_LINES) -> dict[str, Any]:
    """No lines if the dump has no text for this one."""
    file = numerics_of(trace).files[file_id]
    text = trace.arguments[file.start : file.start + file.length].tobytes().decode()
    lines = text.split("\n") if text else []
    first = max(line - context, 1)
    shown = lines[first - 1 : line + context] if 0 < line <= len(lines) else []
    return {"first_line": first, "lines": [each[:_MAX_LINE_LENGTH] for each in shown]}


def user_code(trace: Trace, tensor: int) -> str | None:
    numerics = numerics_of(trace)
    frame = numerics.user_frame(numerics.sites[numerics.tensors.site[tensor]].stack)
    lines = excerpt(trace, frame.file, frame.line, context=0)["lines"] if frame else []
    return lines[0].strip() if lines else None
