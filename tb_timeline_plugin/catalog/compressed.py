"""Reads the start of a file that may be gzipped, and truncated or corrupt."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO, cast

from tb_timeline_plugin.catalog.files import open_file

INVALID_GZIP = "its gzip data is damaged or cut short"

_GZIP_MAGIC = b"\x1f\x8b"
_GZIP_ERRORS = (EOFError, zlib.error, gzip.BadGzipFile)
# A read that fails loses its data, so each is small.
_READ_BYTES = 1 << 12


def is_gzip(head: bytes) -> bool:
    return head.startswith(_GZIP_MAGIC)


@contextmanager
def open_unpacked(location: str) -> Iterator[BinaryIO]:
    """Open `location` for reading. Invalid gzip data ends the stream; see `has_invalid_gzip`."""
    with open_file(location) as file:
        is_compressed = is_gzip(file.read(2))
        file.seek(0)
        yield cast(BinaryIO, _PartialGzipFile(fileobj=file)) if is_compressed else file


def has_invalid_gzip(content: BinaryIO) -> bool:
    """Return whether a read from `content` reached truncated or corrupt gzip data."""
    return isinstance(content, _PartialGzipFile) and content.is_invalid


class _PartialGzipFile(gzip.GzipFile):
    is_invalid = False

    def read(self, size: int | None = -1) -> bytes:
        data = bytearray()
        try:
            while len(data) != size:
                remaining = _READ_BYTES if size is None or size < 0 else size - len(data)
                if not (block := self.read1(min(remaining, _READ_BYTES))):
                    break
                data += block
        except _GZIP_ERRORS:
            self.is_invalid = True
        return bytes(data)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        try:
            return super().seek(offset, whence)
        except _GZIP_ERRORS:
            self.is_invalid = True
            return super().seek(0, io.SEEK_CUR)
