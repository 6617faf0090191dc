"""Objects that hold columns, as JSON followed by raw arrays: the cache and wire format."""

import mmap
from typing import Any, BinaryIO

import msgspec
import numpy as np

from tb_timeline_plugin.model.columns import Column

_ALIGNMENT = 8


def pack(value: object, out: BinaryIO) -> None:
    write_pieces(pieces_of(value), out)


def write_pieces(pieces: list[tuple[int, memoryview]], out: BinaryIO) -> None:
    """Empties the list as it goes, so that the file can have each column's pages after it."""
    pieces.reverse()
    while pieces:
        offset, data = pieces.pop()
        out.write(bytes(offset - out.tell()))
        out.write(data)


def pieces_of(value: object) -> list[tuple[int, memoryview]]:
    """Each with its offset. The gaps between them are padding."""
    columns: list[tuple[int, memoryview]] = []
    size = 0

    def refer(column: Column) -> dict[str, Any]:
        nonlocal size
        reference = {"$array": column.dtype.name, "offset": size, "length": len(column)}
        columns.append((size, np.ascontiguousarray(column).view(np.uint8).data))
        size += column.nbytes + -column.nbytes % _ALIGNMENT
        return reference

    header = msgspec.json.encode(value, enc_hook=refer)
    header += b" " * (-len(header) % _ALIGNMENT)
    header = len(header).to_bytes(8, "little") + header
    return [(0, memoryview(header)), *((len(header) + at, data) for at, data in columns)]


def unpack[T](packed: bytes | mmap.mmap, kind: type[T]) -> T:
    """The columns are views of `packed`. Raises `msgspec.DecodeError` if it is damaged."""
    data_start = 8 + int.from_bytes(packed[:8], "little")

    def view(_: type, reference: dict[str, Any]) -> Column:
        dtype = np.dtype(reference.get("$array"))
        offset = data_start + reference.get("offset", -len(packed))
        return np.frombuffer(packed, dtype, reference.get("length", 0), offset)

    return msgspec.json.decode(packed[8:data_start], type=kind, dec_hook=view)
