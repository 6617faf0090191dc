"""Gives readers plain local files, whatever is gzipped or remote."""

import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from tb_timeline_plugin.catalog.compressed import is_gzip
from tb_timeline_plugin.catalog.files import is_url, open_file
from tb_timeline_plugin.errors import ProfileError
from tb_timeline_plugin.formats.interface import File
from tb_timeline_plugin.model.notices import Notices

MAX_BYTES = 64 << 30
# Real traces unpack to about 40 times their size at most.
MAX_RATIO = 250
ANY_RATIO_BYTES = 32 << 20

_TOO_LARGE = f"it is larger than the limit of {MAX_BYTES >> 30} GiB"
_READ_BYTES = 16 << 20
_INFLATE_BYTES = 1 << 16


def plain_copy(file: File, copy: Path, notices: Notices, progress: Callable[[float], None]) -> Path:
    """The file itself where that will do, or else `copy`."""
    if file.size > MAX_BYTES:
        raise ProfileError(_TOO_LARGE)
    with open_file(file.location) as content:
        packed = is_gzip(content.read(2))
        if not packed and not is_url(file.location):
            return Path(file.location)
        content.seek(0)
        blocks = _Blocks(content, file.size, progress)
        with copy.open("wb") as out:
            for block in _inflate(iter(blocks), notices) if packed else blocks:
                out.write(block)
                if out.tell() > MAX_BYTES:
                    raise ProfileError(_TOO_LARGE)
                if out.tell() > max(ANY_RATIO_BYTES, MAX_RATIO * blocks.given):
                    raise ProfileError(
                        f"it decompresses to more than the limit of {MAX_RATIO} times its size; "
                        "if it is a real profile, decompress it first"
                    )
    return copy


@dataclass
class _Blocks:
    """Large reads, which suit a bucket, in small blocks, which unpack to a bounded size."""

    content: BinaryIO
    size: int
    progress: Callable[[float], None]
    given: int = 0

    def __iter__(self) -> Iterator[bytes]:
        while read := self.content.read(_READ_BYTES):
            for start in range(0, len(read), _INFLATE_BYTES):
                block = read[start : start + _INFLATE_BYTES]
                self.given += len(block)
                self.progress(self.given / max(self.size, self.given))
                yield block


def _inflate(blocks: Iterator[bytes], notices: Notices) -> Iterator[bytes]:
    """Unlike the gzip module, this keeps what came before a cut or a fault."""
    inflater = zlib.decompressobj(zlib.MAX_WBITS | 16)
    size = 0
    for block in blocks:
        while block := block.lstrip(b"\0") if inflater.eof else block:
            if inflater.eof:
                inflater = zlib.decompressobj(zlib.MAX_WBITS | 16)
            before = inflater.copy()
            try:
                data = inflater.decompress(block)
            except zlib.error:
                yield from _inflate_to_fault(before, block)
                message = "The gzip data is damaged. What is shown may be wrong or incomplete."
                notices.add("damaged_gzip", message, severity="error")
                return
            size += len(data)
            yield data
            block = inflater.unused_data
    if not inflater.eof:
        notices.add("truncated_gzip", f"The gzip data is cut short, {size:,} unpacked bytes in.")


def _inflate_to_fault(inflater: zlib._Decompress, block: bytes) -> Iterator[bytes]:
    try:
        for position in range(len(block)):
            yield inflater.decompress(block[position : position + 1])
    except zlib.error:
        return
