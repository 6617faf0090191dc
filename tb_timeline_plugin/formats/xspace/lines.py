"""A line's header, and its events cut into pieces that parse on their own."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from typing import NamedTuple

from google.protobuf.message import DecodeError

from tb_timeline_plugin.encoding.framing import LENGTH, Buffer, check_field_density, tag, walk
from tb_timeline_plugin.encoding.protos import message_class
from tb_timeline_plugin.formats.xspace.outline import note_damage
from tb_timeline_plugin.formats.xspace.plane import Plane
from tb_timeline_plugin.model.notices import Notices

PIECE_BYTES = 1 << 20

_EVENT = tag(4, LENGTH)
# An event's tag and length, its metadata id and the tag of its offset. No stat begins like this.
_EVENT_OPENING = re.compile(rb"\x22[\x80-\xff]{0,3}[\0-\x7f](?:\x08[\x80-\xff]{0,9}[\0-\x7f])?\x10")
_EVENTS_TO_CONFIRM = 8


class Piece(NamedTuple):
    line: Line
    span: range
    events: int


class Line:
    """Its name may follow its events, so it is read through before any event is decoded."""

    def __init__(
        self, plane: Plane, data: Buffer, span: range, notices: Notices, is_cut: bool
    ) -> None:
        self.plane = plane
        if not self._read(data, _guessed_cuts(data, span)):
            sound = list(_exact_cuts(data, span))
            for before, after in pairwise(sound):
                if after.start > before.stop and not (is_cut and after.start == len(data)):
                    note_damage(notices, before.stop, after.start)
            if not self._read(data, sound):
                note_damage(notices, span.start, span.stop)
        self.name: str = (self.header.display_name or self.header.name).decode(errors="replace")

    def _read(self, data: Buffer, spans: Iterable[range]) -> bool:
        """Whether they all parse."""
        kind, parses = message_class("XLine", shallow=True), True
        self.header = kind()
        self.event_counts: dict[range, int] = {}  # Of each piece that has events.
        for span in spans:
            try:
                part = kind.FromString(data[span.start : span.stop])
            except DecodeError:
                parses = False
                continue
            check_field_density(len(part.events), len(span))
            if part.events:
                self.event_counts[span] = len(part.events)
            part.ClearField("events")
            self.header.MergeFrom(part)
        return parses


def _guessed_cuts(data: Buffer, line: range) -> list[range]:
    """Where events seem to start. A wrong guess shows when the piece before it fails."""
    cuts = [line.start]
    while cuts[-1] < line.stop:
        cuts.append(_next_event(data, cuts[-1] + PIECE_BYTES, line.stop))
    return [range(start, stop) for start, stop in pairwise(cuts)]


def _exact_cuts(data: Buffer, line: range) -> Iterator[range]:
    """Walks every field, and leaves out those that are damaged."""
    start = position = line.start
    while position < line.stop:
        for kind, first, _, end in walk(data, position, line.stop):
            if not kind or end > line.stop:
                yield range(start, first)
                start = position = _next_event(data, first + 1, line.stop)
                break
            if first - start >= PIECE_BYTES:
                yield range(start, first)
                start = first
            position = end
    yield range(start, line.stop)


def _next_event(data: Buffer, start: int, stop: int) -> int:
    """Where a run of events seems to begin, or `stop`."""
    while found := _EVENT_OPENING.search(data, start, stop):
        run = islice(walk(data, found.start(), stop), _EVENTS_TO_CONFIRM)
        if all(each.tag == _EVENT for each in run):
            return found.start()
        start = found.start() + 1
    return stop
