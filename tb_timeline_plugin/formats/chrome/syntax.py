"""Finds the array of events, cuts it into chunks, and parses one chunk."""

import re
from itertools import islice, pairwise
from typing import Any, BinaryIO, NamedTuple

import msgspec
from msgspec import Raw, Struct

from tb_timeline_plugin.encoding.framing import Buffer
from tb_timeline_plugin.errors import ProfileError, check_limit
from tb_timeline_plugin.formats.chrome.limits import MAX_VALUES_BETWEEN_EVENTS

CHUNK_BYTES = 4 << 20

Scalar = str | int | float | None

EVENT_START = re.compile(rb'\{\s*"(?:ph|name|cat|pid|tid|ts|dur|args|id|s|bp|tts)"\s*:')
# No valid string holds this, but arguments may. A wrong cut shows when its chunk does not end.
NEXT_EVENT = re.compile(rb"\}\s*,\s*(?=%b)" % EVENT_START.pattern)
_NEXT_OBJECT = re.compile(rb'\}\s*,\s*(?=\{\s*")')
_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*")
_EVENTS_KEY = re.compile(rb'"traceEvents"\s*:\s*\[')
_TRAILER_START = re.compile(rb'\}\s*\]\s*,\s*"')
_MAX_NESTED_KEYS = 16
_SEARCHED_BYTES = 1 << 14


class Event(Struct, gc=False):
    ph: Scalar = ""
    cat: Scalar = ""
    name: Scalar = ""
    pid: Scalar = ""
    tid: Scalar = ""
    ts: Raw = Raw()
    dur: Raw = Raw()
    args: Raw = Raw()
    id: Scalar = None
    id2: Any = None
    scope: Scalar = None
    bp: Scalar = None
    bind_id: Scalar = None
    flow_in: Any = False
    flow_out: Any = False


class _Document(Struct):
    traceEvents: list[Event]


class EventArray(NamedTuple):
    start: int  # After the bracket.
    is_bare: bool


_decode_events = msgspec.json.Decoder(list[Event]).decode
_decode_event = msgspec.json.Decoder(Event).decode
# What msgspec raises for bad input.
PARSE_ERRORS = (msgspec.DecodeError, UnicodeDecodeError)


def find_event_array(data: Buffer) -> EventArray:
    opening = _START.match(data)
    first = opening.end() if opening else 0
    if data[first : first + 1] == b"[":
        return EventArray(first + 1, True)
    if data[first : first + 1] != b"{":
        raise ProfileError("it is not JSON")
    starts = []
    for key in islice(_EVENTS_KEY.finditer(data), _MAX_NESTED_KEYS):
        if _is_top_level(data, first, key.end()):
            return EventArray(key.end(), False)
        starts.append(key.end())
    if not starts:
        raise ProfileError("it is JSON without a traceEvents array, or it is cut short before that")
    return EventArray(starts[0], False)  # Damaged metadata hides which is the document's own.


def _is_top_level(data: Buffer, first: int, array_start: int) -> bool:
    try:
        msgspec.json.decode(data[first:array_start] + b"]}", type=Raw)
    except PARSE_ERRORS:
        return False
    return True


def cut_into_chunks(file: BinaryIO, start: int, stop: int) -> list[range]:
    """It reads, as a mapped file would count as the process's memory wherever it was searched."""
    cuts, position = [start], start + CHUNK_BYTES
    while position < stop:
        file.seek(position)
        window = file.read(min(_SEARCHED_BYTES, stop - position))
        # The second pattern is for events that begin with an unusual key.
        found = b'"ph"' in window and (NEXT_EVENT.search(window) or _NEXT_OBJECT.search(window))
        if found:
            cuts.append(position + found.end())
        position = cuts[-1] + CHUNK_BYTES if found else position + _SEARCHED_BYTES
    return [range(*pair) for pair in pairwise([*cuts, stop])]


def check_value_count(text: bytes, has_trailer: bool) -> None:
    """Reject a chunk whose objects would take far more memory than its bytes, before parsing it."""
    if len(text) <= MAX_VALUES_BETWEEN_EVENTS:
        return
    # The members after the array are skipped without allocation, even if they are truncated.
    trailer = has_trailer and _TRAILER_START.search(text, text.rfind(b'"ph"') + 1)
    end = trailer.start() if trailer else len(text)
    label = "JSON values between the starts of two events"
    check_limit(text.count(b",", 0, end), MAX_VALUES_BETWEEN_EVENTS, label)


def parse_sound_chunk(text: bytes, is_last: bool, is_bare: bool) -> list[Event]:
    """Raises one of `PARSE_ERRORS` unless the chunk is whole, valid events."""
    if not is_last:
        return _decode_events(b"".join((b"[", memoryview(text)[: text.rindex(b",")], b"]")))
    if is_bare:
        return _decode_events(b"[" + text)
    return msgspec.json.decode(b'{"traceEvents":[' + text, type=_Document).traceEvents


def event_or_none(text: bytes) -> Event | None:
    try:
        text.decode()  # msgspec does not check what it skips, such as arguments.
        return _decode_event(text)
    except PARSE_ERRORS:
        return None
