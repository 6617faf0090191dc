"""Decodes many protobuf messages at once, into columns.

Each NumPy pass reads the next field of every message, so the cost in Python is the number of
fields in the longest message and not the number of messages. Any valid encoding is accepted.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tb_timeline_plugin.encoding.framing import (
    FIXED32,
    FIXED64,
    GROUP_END,
    GROUP_START,
    LENGTH,
    VARINT,
)
from tb_timeline_plugin.model.columns import (
    Column,
    Interner,
    expand_ranges,
    group_rows,
    join,
    lengths_of,
    offsets_of,
)

MAX_FIELDS = 20_000

_U = np.uint64
_MAX_HASHED_WORDS = 16
_WORD_WEIGHTS = np.full(_MAX_HASHED_WORDS, 0x9E3779B97F4A7C15, _U).cumprod()
_HALVES = [
    (_U(gap), _U(lower))
    for gap, lower in ((1, 0x00FF00FF00FF00FF), (2, 0x0000FFFF0000FFFF), (4, 0x00000000FFFFFFFF))
]
# Reads may run this far past the end of a string or a damaged message.
_PADDING = bytes(8 * _MAX_HASHED_WORDS)


class Messages(NamedTuple):
    """Byte ranges of one padded buffer. They may also be strings."""

    data: bytes
    start: Column
    end: Column

    @classmethod
    def of(cls, items: Sequence[bytes | memoryview]) -> Messages:
        offsets = offsets_of(lengths_of(items))
        return cls(b"".join([*items, _PADDING]), offsets[:-1], offsets[1:])

    def take(self, rows: Column) -> Messages:
        return Messages(self.data, self.start[rows], self.end[rows])

    def as_bytes(self) -> list[bytes]:
        data = self.data
        return [data[a:b] for a, b in zip(self.start.tolist(), self.end.tolist(), strict=True)]

    def factorize(self) -> tuple[list[bytes], Column]:
        """The distinct strings in order of first use, and each one's index among them."""
        length = self.end - self.start
        width = int(length.max(initial=0)) // 8 + 1
        if width <= _MAX_HASHED_WORDS:
            windows = np.ndarray(
                (len(self.data) - 8 * width + 1, width), "<u8", self.data, 0, (1, 8)
            )
            masks = (np.tri(8 * width, k=-1, dtype=np.uint8) * np.uint8(0xFF)).view("<u8")
            words = windows[self.start] & masks[length]
            hashes = (words ^ words >> _U(32)) @ _WORD_WEIGHTS[:width] + length.astype(_U)
            example, code = group_rows(hashes)
            if (words == words[example][code]).all() and (length == length[example][code]).all():
                order = np.argsort(example)
                return self.take(example[order]).as_bytes(), np.argsort(order)[code]
        distinct: Interner[bytes] = Interner()
        code = distinct.column(self.as_bytes())
        return list(distinct), code

    def distinct_texts(self) -> tuple[list[str], Column]:
        texts, index = self.factorize()
        return [text.decode(errors="replace") for text in texts], index

    def as_text(self) -> list[str]:
        return [item.decode(errors="replace") for item in self.as_bytes()]


class _Pass(NamedTuple):
    owner: Column
    tag: Column
    value: Column  # As int64. The length, for a length-delimited field.
    end: Column


class Choice(NamedTuple):
    """For each message, the last of some fields. The tag is 0 where there is none."""

    tag: Column
    value: Column
    end: Column


class Fields:
    """Fields go by their tags, so one with an unexpected wire type is unknown, as in protobuf."""

    def __init__(self, messages: Messages) -> None:
        self.data = messages.data
        self.count = len(messages.start)
        # Invalid messages. Their fields up to the fault are kept.
        self.damaged = np.zeros(self.count, bool)
        self._passes: list[_Pass] = []
        self._bytes = np.frombuffer(self.data, np.uint8)
        self._words = np.ndarray((len(self.data) - 7,), "<u8", self.data, strides=(1,))
        self._decode(messages)

    def integer(self, tag: int) -> Column:
        """The field's bits as int64, or 0. View them as another type where it is one."""
        values = np.zeros(self.count, np.int64)
        for found in self._occurrences(tag):
            values[self._rows(found)] = found.value
        return values

    def one_of(self, *tags: int) -> Choice:
        choice = Choice(*np.zeros((3, self.count), np.int64))
        for found in self._occurrences(*tags):
            rows = self._rows(found)
            choice.tag[rows], choice.value[rows], choice.end[rows] = found[1:]
        return choice

    def message(self, tag: int) -> Messages:
        """A string or inner message, empty where it is missing."""
        _, length, end = self.one_of(tag)
        return Messages(self.data, end - length, end)

    def repeated(self, tag: int) -> tuple[Column, Messages]:
        """Every inner message and its owner. Each owner's are in order, but not side by side."""
        found = self._occurrences(tag)
        end = join([each.end for each in found])
        start = end - join([each.value for each in found])
        return join([each.owner for each in found]), Messages(self.data, start, end)

    def integers(self, number: int) -> tuple[Column, Column]:
        """Every varint of a repeated field, packed or not, and its owner, in order."""
        owner, packs = self.repeated(number << 3 | LENGTH)
        position = expand_ranges(packs.start, packs.end)
        # The byte before a pack ends its length, so it ends a varint too.
        begins = self._bytes[position - 1] < 0x80
        value, end = self._varints(position[begins])
        found = [_Pass(np.repeat(owner, packs.end - packs.start)[begins], value, value, end)]
        found += self._occurrences(number << 3 | VARINT)
        owner, _, value, end = (join(columns) for columns in zip(*found, strict=True))
        order = np.lexsort((end, owner))
        return owner[order], value[order]

    def _rows(self, found: _Pass) -> Column | slice:
        return slice(None) if len(found.owner) == self.count else found.owner

    def _occurrences(self, *tags: int) -> list[_Pass]:
        found = []
        for each in self._passes:
            matches = each.tag == tags[0]
            for tag in tags[1:]:
                matches |= each.tag == tag
            if matches.all():
                found.append(each)
            elif len(rows := np.flatnonzero(matches)):
                found.append(_Pass(*(column[rows] for column in each)))
        return found

    def _decode(self, messages: Messages) -> None:
        owner = np.flatnonzero(messages.start < messages.end)
        position, stop = messages.start[owner], messages.end[owner]
        open_groups = None
        while len(owner) and len(self._passes) < MAX_FIELDS:
            tag, payload = self._varints(position)
            value, end = self._varints(payload)
            value = value.astype(np.int64, copy=False)
            wire_type = tag & 7
            wrong = (tag < 8) | (tag > 0xFFFFFFFF)
            if wire_type.any():
                is_sized = wire_type == LENGTH
                wrong |= is_sized & (value.view(_U) > _U(len(self.data)))
                end += value * is_sized
                rare = np.flatnonzero(~is_sized & (wire_type != VARINT))
                if len(rare):
                    kind = wire_type[rare]
                    size = 8 * (kind == FIXED64) + 4 * (kind == FIXED32)
                    bits = self._words[payload[rare]].view(np.int64)
                    value[rare] = np.where(kind == FIXED32, bits & 0xFFFFFFFF, bits)
                    end[rare] = payload[rare] + size
                    wrong[rare] |= kind > FIXED32
                    nesting = (kind == GROUP_START).astype(int) - (kind == GROUP_END)
                    if nesting.any():
                        if open_groups is None:
                            open_groups = np.zeros(self.count, np.int64)
                        open_groups[owner[rare]] += nesting
            wrong |= end > stop
            if open_groups is not None:
                wrong |= open_groups[owner] < 0
                tag[open_groups[owner] > 0] = 0  # What is inside a group is unknown.
            if wrong.any():
                self.damaged[owner[wrong]] = True
                tag[wrong], end[wrong] = 0, stop[wrong]
            self._passes.append(_Pass(owner, tag, value, end))
            position = end
            if not (goes_on := end < stop).all():
                rows = np.flatnonzero(goes_on)
                owner, position, stop = owner[rows], end[rows], stop[rows]
        self.damaged[owner] = True
        if open_groups is not None:
            self.damaged |= open_groups != 0

    def _varints(self, position: Column) -> tuple[Column, Column]:
        """The values, as bytes if all are that short, and where they end.

        An overlong one ends beyond the buffer's messages.
        """
        first = self._bytes.take(position, mode="clip")
        is_longer = first > 0x7F
        longer_count = np.count_nonzero(is_longer)
        if longer_count > len(position) // 2:
            return self._long_varints(position)
        if not longer_count:
            return first, position + 1
        value, end, longer = first.astype(np.int64), position + 1, np.flatnonzero(is_longer)
        value[longer], end[longer] = self._long_varints(position[longer])
        return value, end

    def _long_varints(self, position: Column) -> tuple[Column, Column]:
        word = self._words[position]
        last_bytes = ~word & _U(0x8080808080808080)
        mask = last_bytes ^ (last_bytes - _U(1))
        # Closes the gaps between the groups of 7 bits: in pairs, then fours, then all.
        value = word & mask
        value &= _U(0x7F7F7F7F7F7F7F7F)
        for gap, lower in _HALVES:
            low = value & lower
            value ^= low
            value >>= gap
            value |= low
        ones = _U(0x0101010101010101)
        end = position + ((mask & ones) * ones >> _U(56)).view(np.int64)
        if len(rows := np.flatnonzero(last_bytes == 0)):
            ninth, tenth = (self._bytes[position[rows] + k].astype(_U) for k in (8, 9))
            has_tenth = ninth >> _U(7)
            value[rows] |= (ninth & _U(0x7F)) << _U(56) | (tenth & has_tenth) << _U(63)
            end[rows] += 1 + has_tenth.view(np.int64)
            end[rows[(has_tenth & tenth >> _U(7)) > 0]] = len(self.data) - len(_PADDING) + 1
        return value.view(np.int64), end
