"""Reads a chunk event by event, after it has failed to parse as a whole."""

import json
import re
from typing import NamedTuple

from tb_timeline_plugin.formats.chrome.limits import check_non_event_count
from tb_timeline_plugin.formats.chrome.repair import repair_event
from tb_timeline_plugin.formats.chrome.syntax import EVENT_START, NEXT_EVENT, Event, event_or_none

_SEPARATORS = re.compile(rb"[\s,]*")
_CLOSE = rb'\]\s*(?:\Z|\}|,\s*(?:"|\Z))'
_ARRAY_CLOSE = re.compile(_CLOSE)
_LAST_EVENT_END = re.compile(rb"\}(?=\s*,?\s*%b|\s*,\s*\Z)" % _CLOSE)
_AFTER_ELEMENT = re.compile(rb"\s*(?:[,\]{]|\Z)")
_FIRST_WINDOW = 2048
_LONGEST_LITERAL = 12

_scan = json.JSONDecoder(strict=False, parse_int=str).raw_decode


class Salvage(NamedTuple):
    events: list[Event]
    repaired: int = 0
    skipped: tuple[int, ...] = ()  # Offsets in the chunk, as are the next two.
    # Where the array closes, if it does.
    closed_at: int | None = None
    # Where an event begins that the chunk ends in the middle of.
    unfinished_at: int | None = None


class _Unfinished(Exception):
    pass


def salvage_chunk(text: bytes) -> Salvage:
    events: list[Event] = []
    skipped: list[int] = []
    repaired = position = non_event_count = 0
    closed_at = unfinished_at = None
    while (position := _after_separators(text, position)) < len(text):
        if _ARRAY_CLOSE.match(text, position):
            closed_at = position
            break
        try:
            end = _end_of_element(text, position)
        except _Unfinished:
            unfinished_at = position
            break
        event = event_or_none(text[position:end])
        if event is None and (event := repair_event(text[position:end])):
            repaired += 1
        if event is None:
            skipped.append(position)
        else:
            events.append(event)
        if event is None or not event.ph:
            non_event_count += 1
            check_non_event_count(non_event_count)
        position = end
    return Salvage(events, repaired, tuple(skipped), closed_at, unfinished_at)


def _after_separators(text: bytes, position: int) -> int:
    found = _SEPARATORS.match(text, position)
    return found.end() if found else position


def _end_of_element(text: bytes, start: int) -> int:
    """Valid JSON says where it ends. Damaged JSON ends where the next event seems to start."""
    if text[start] not in b"{[":
        found = EVENT_START.search(text, start) or _ARRAY_CLOSE.search(text, start + 1)
        return found.start() if found else len(text)
    size = _FIRST_WINDOW
    while True:
        window = text[start : start + size].decode("latin-1")  # One character for each byte.
        try:
            end = start + _scan(window)[1]
            if _AFTER_ELEMENT.match(text, end):
                return end
            failed_at, ran_out = end, False  # A bare quote and a brace in a name closed it.
        except json.JSONDecodeError as error:
            failed_at = start + error.pos
            ran_out = error.pos > len(window) - _LONGEST_LITERAL or "Unterminated" in error.msg
        if not ran_out or len(window) < size:
            break
        size *= 4
    found = NEXT_EVENT.search(text, start) or _LAST_EVENT_END.search(text, start)
    if found is None or (ran_out and found.start() < failed_at):
        raise _Unfinished
    return found.start() + 1
