"""Finds the fields of a protobuf message that is too large, or too damaged, to parse whole."""

import mmap
from collections.abc import Iterator
from typing import NamedTuple

from tb_timeline_plugin.errors import check_limit

VARINT, FIXED64, LENGTH, GROUP_START, GROUP_END, FIXED32 = range(6)

Buffer = bytes | mmap.mmap

MAX_EMPTY_FIELDS = 100_000

_MAX_HEADER_BITS = 35
_MAX_GROUP_DEPTH = 64


def tag(number: int, wire_type: int) -> int:
    return number << 3 | wire_type


class Field(NamedTuple):
    tag: int
    start: int  # of the tag
    payload: int
    # As the field declares it. In a cut message it lies past the message's end.
    end: int


def walk(data: Buffer, start: int, stop: int) -> Iterator[Field]:
    """The fields in order. A last one with tag 0 covers whatever is not a field."""
    empty_count = 0
    while start < stop:
        try:
            field = _field_at(data, start, stop)
        except ValueError:
            field = Field(0, start, start, stop)
        if field.payload == field.end:
            empty_count += 1
            check_empty_field_count(empty_count)
        yield field
        start = field.end


def check_empty_field_count(count: int) -> None:
    """An empty field takes two bytes in a file, and up to a hundred times as much memory."""
    check_limit(count, MAX_EMPTY_FIELDS, "empty fields in one protobuf message")


def check_field_density(field_count: int, size_bytes: int) -> None:
    """Enforce `MAX_EMPTY_FIELDS` without a walk: a field that is not empty takes three bytes."""
    check_empty_field_count(3 * field_count - size_bytes)


def _field_at(data: Buffer, start: int, stop: int) -> Field:
    """As strict as protobuf's parser, so that it accepts any run of these fields."""
    groups: list[int] = []
    position = start
    while True:
        key, payload = _varint(data, position, stop, _MAX_HEADER_BITS)
        wire_type = key & 7
        if not 8 <= key < 1 << 32 or wire_type > FIXED32:
            raise ValueError("not a tag")
        position = payload
        if wire_type == LENGTH:
            size, payload = _varint(data, payload, stop, _MAX_HEADER_BITS)
            position = payload + size
        elif wire_type == VARINT:
            position = _varint(data, payload, stop, 70)[1]
        elif wire_type in (FIXED64, FIXED32):
            position += 8 if wire_type == FIXED64 else 4
        elif wire_type == GROUP_START and len(groups) < _MAX_GROUP_DEPTH:
            groups.append(key)
        elif not groups or groups.pop() + 1 != key:
            raise ValueError("groups do not match")
        if not groups:
            return Field(key, start, payload, position)


def _varint(data: Buffer, position: int, stop: int, max_bits: int) -> tuple[int, int]:
    value = 0
    for shift in range(0, max_bits, 7):
        if position >= stop:
            break
        byte = data[position]
        position += 1
        value |= (byte & 0x7F) << shift
        if byte < 0x80:
            return value, position
    raise ValueError("unfinished varint")
