"""Writes Chrome trace JSON from columns, a batch of events at a time."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain

import numpy as np
from msgspec.json import encode
from msgspec.json import format as format_json

from tb_timeline_plugin.encoding.json_text import concatenate, encode_numbers, join_rows
from tb_timeline_plugin.model.columns import Column

# Text or a number for every event, or a column of numbers or of JSON texts.
Value = str | int | Column
# The parts of one event for each row.
Events = list[bytes | Column]

_SEPARATOR = b",\n"
_INDENT = 4
_OPEN, _CLOSE = b'{"traceEvents":[', b"]}"
_PRETTY_OPEN, _PRETTY_CLOSE = b'{\n    "traceEvents": [', b"\n    ]\n}"


def events(*prepared: Column, **members: Value) -> Events:
    """`prepared` are members from `prepare`."""
    parts: Events = [_SEPARATOR + b"{", *prepared, *_members(members)]
    return [*parts[:-1], b"}"]


def prepare(**members: Value) -> Column:
    """One text for each row. Members that many events share are faster to write this way."""
    return concatenate(*_members(members))


def _members(members: Mapping[str, Value]) -> Iterator[bytes | Column]:
    for key, value in members.items():
        yield encode(key) + b":"
        if isinstance(value, np.ndarray):
            yield value if value.dtype == object else encode_numbers(value)
        else:
            yield encode(value)
        yield b","


def batch(*kinds: Events) -> bytes:
    """Row by row, one event of each kind."""
    parts: Events = []
    for part in chain.from_iterable(kinds):
        if parts and isinstance(part, bytes) and isinstance(parts[-1], bytes):
            parts[-1] += part
        else:
            parts.append(part)
    return join_rows(*parts)


def metadata(name: str, args: object, **place: int) -> bytes:
    """A batch of one event."""
    return _SEPARATOR + encode({"name": name, "ph": "M", **place, "args": args})


def document(
    batches: Iterable[bytes], pretty: bool, header: Mapping[str, object] | None = None
) -> Iterator[bytes]:
    """The pieces of a JSON object: the members of `header`, and then the events."""
    empty = encode({**(header or {}), "traceEvents": []})
    opening = format_json(empty, indent=_INDENT) if pretty else empty
    yield opening[: opening.rindex(b"[") + 1]
    is_first = True
    for text in filter(None, batches):
        if not text.isascii():
            text = text.decode(errors="replace").encode()  # Arguments are as the file had them.
        if pretty:
            text = format_json(b"".join((_OPEN, memoryview(text)[1:], _CLOSE)), indent=_INDENT)
            text = text[len(_PRETTY_OPEN) : -len(_PRETTY_CLOSE)]
            if not is_first:
                yield b","
        yield text[1:] if is_first and not pretty else text
        is_first = False
    yield (_PRETTY_CLOSE if pretty else b"\n" + _CLOSE) + b"\n"
