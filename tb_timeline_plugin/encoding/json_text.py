"""Builds JSON from columns. A column of JSON texts is an object array of bytes."""

from collections.abc import Sequence

import numpy as np
from msgspec.json import encode

from tb_timeline_plugin.model.columns import Column, group_order, opens_run
from tb_timeline_plugin.model.trace import PS_PER_US

# `bytes.join` takes 80 bytes for each piece, and is much slower once those outgrow the cache.
_JOINED_PIECES = 1 << 10


def encode_each(values: Sequence[object]) -> Column:
    return np.fromiter(map(encode, values), object, len(values))


def encode_numbers(numbers: Column) -> Column:
    """JSON has no NaN or infinity, so those become strings."""
    texts = np.fromiter(encode(numbers.tolist())[1:-1].split(b","), object, len(numbers))
    if numbers.dtype.kind == "f":
        odd = ~np.isfinite(numbers)
        texts[odd] = encode_each([str(number) for number in numbers[odd].tolist()])
    return texts


def as_objects(owner: Column, keys: Column, values: Column, count: int) -> Column:
    """One JSON object for each of `count` owners, from the texts of their members."""
    objects = np.full(count, b"{}", object)
    if len(owner):
        order = group_order(owner)
        opens = opens_run(owner[order])
        # No JSON text here holds a raw newline, so one can part the objects.
        before = as_column([b",", b"}\n{"])[opens.view(np.uint8)]
        text = join_rows(before, keys[order], b":", values[order]) + b"}"
        objects[owner[order][opens]] = as_column(text.split(b"\n")[1:])
    return objects


def encode_microseconds(picoseconds: Column) -> Column:
    """Exact, however many digits that takes."""
    if not (picoseconds % PS_PER_US).any():
        return encode_numbers(picoseconds // PS_PER_US)
    texts = encode_numbers(picoseconds / PS_PER_US)
    # The shortest text of a double is exact up to 15 digits, and has an exponent if tiny.
    size = np.abs(picoseconds)
    rows = np.flatnonzero((size >= 10**15) | ((size < 100) & (size > 0)))
    for row, value in zip(rows.tolist(), picoseconds[rows].tolist(), strict=True):
        texts[row] = b"%b%d.%06d" % (b"-" * (value < 0), *divmod(abs(value), PS_PER_US))
    return texts


def join_rows(*parts: bytes | Column) -> bytes:
    """The parts of each row in turn. Bytes stand for every row; one part must be a column."""
    count = next(len(part) for part in parts if not isinstance(part, bytes))
    pieces = [part if isinstance(part, bytes) else b"" for part in parts] * count
    for position, part in enumerate(parts):
        if not isinstance(part, bytes):
            pieces[position :: len(parts)] = part.tolist()
    firsts = range(0, len(pieces), _JOINED_PIECES)
    return b"".join([b"".join(pieces[first : first + _JOINED_PIECES]) for first in firsts])


def concatenate(*parts: bytes | Column) -> Column:
    """Like `join_rows`, with a text for each row."""
    return as_column(join_rows(*parts, b"\0").split(b"\0")[:-1])


def as_column(texts: Sequence[bytes]) -> Column:
    return np.fromiter(texts, object, len(texts))


def merge_objects(first: bytes, second: bytes) -> bytes:
    """The members of both. The first must have some."""
    members = second[1:].lstrip()
    return first if members == b"}" else b"%b,%b" % (first[:-1], members)
