"""Limits on a JSON trace. docs/troubleshooting.md states them."""

import numpy as np

from tb_timeline_plugin.errors import ProfileError, check_limit

MAX_DEPTH = 900
MAX_VALUES_BETWEEN_EVENTS = 5_000_000
MAX_NON_EVENTS_PER_CHUNK = 100_000
MAX_METADATA_EVENTS = 1_000_000
MAX_EVENT_KEYS = 1_000_000

# Shorter arguments cannot exceed `MAX_DEPTH`, with the document, array and event around them.
MIN_TOO_DEEP_BYTES = 2 * (MAX_DEPTH - 3)
TOO_DEEP = f"its JSON is nested too deeply; the limit is {MAX_DEPTH} levels"

_NON_STRUCTURAL_BYTES = bytes(set(range(256)) - set(b'[]{}"'))
_DEPTH_CHANGE = np.array([(byte in b"[{") - (byte in b"]}") for byte in range(256)], np.int8)


def get_array_depth(is_bare: bool) -> int:
    """Return the number of containers around an event."""
    return 1 if is_bare else 2


def check_depth(text: bytes, initial_depth: int) -> None:
    """Enforce `MAX_DEPTH` on `text`, which starts outside a string, at `initial_depth`.

    The parsers' own limits depend on the Python version and on the size of the thread's stack.
    """
    if b"\\" in text:
        text = text.replace(b"\\\\", b"").replace(b'\\"', b"")
    structure = np.frombuffer(text.translate(None, _NON_STRUCTURAL_BYTES), np.uint8)
    is_in_string = np.logical_xor.accumulate(structure == ord('"'))
    depths = np.cumsum(_DEPTH_CHANGE[structure] * ~is_in_string, dtype=np.int32)
    if initial_depth + int(depths.max(initial=0)) > MAX_DEPTH:
        raise ProfileError(TOO_DEEP)


def check_non_event_count(count: int) -> None:
    check_limit(count, MAX_NON_EVENTS_PER_CHUNK, "non-event array elements per 4 MiB")
