"""Whether an event file holds a traced step.

Most hold only scalars, in millions of records, and grow for days. So the bytes are searched for
signs of run metadata, records are read only up to such a sign, and no byte is searched twice.
"""

import os
import re
from typing import BinaryIO, NamedTuple, cast

from tb_timeline_plugin.encoding.records import FOOTER_BYTES, HEADER_BYTES, RecordFile
from tb_timeline_plugin.formats.interface import Verdict
from tb_timeline_plugin.formats.tfevents.runs import PLUGIN_PREFIX, RunFinder
from tb_timeline_plugin.model.notices import Notices

BLOCK_BYTES = 1 << 22

# No sign is longer, with what must come before it.
_SIGN_BYTES = 64
# The start of Event.tagged_run_metadata, which only a record's header, a time and a step precede.
_TAGGED = re.compile(rb"\x42[\x80-\xff]{0,4}[\x00-\x7f][\n\x12]")
_BEFORE_TAGGED = re.compile(
    rb"\0{4}.{4}(?:\t.{8})?(?:\x10[\x80-\xff]{0,9}[\x00-\x7f])?\Z", re.DOTALL
)


class _Bookmark(NamedTuple):
    searched_to: int = 0
    # The bytes before that place. A file that has been replaced no longer has them.
    tail: bytes = b""
    # Where the first record that has not been read begins.
    read_to: int = 0
    is_found: bool = False


def search_for_steps(file: BinaryIO, bookmark: object) -> Verdict:
    searched_to, tail, read_to, is_found = _resume(file, bookmark)
    finder = RunFinder()
    while not is_found and (block := file.read(BLOCK_BYTES)):
        text = tail + block
        sign = _last_sign(text)
        if sign >= 0 and (sign_at := searched_to - len(tail) + sign) >= read_to:
            is_found, read_to = _read_records(file, finder, read_to, sign_at)
            if not is_found and read_to <= sign_at:
                break  # The record is still being written, so this block is searched again.
        searched_to, tail = searched_to + len(block), text[-_SIGN_BYTES:]
        file.seek(searched_to)
    return Verdict(is_found, _Bookmark(searched_to, tail, read_to, is_found))


def _resume(file: BinaryIO, bookmark: object) -> _Bookmark:
    if isinstance(bookmark, _Bookmark):
        file.seek(bookmark.searched_to - len(bookmark.tail))
        if file.read(len(bookmark.tail)) == bookmark.tail:
            return bookmark
    file.seek(0)
    return _Bookmark()


def _last_sign(text: bytes) -> int:
    places = [
        at
        for at in map(re.Match.start, _TAGGED.finditer(text))
        if _BEFORE_TAGGED.search(text, max(at - _SIGN_BYTES // 2, 0), at)
    ]
    return max([text.rfind(PLUGIN_PREFIX), *places])


def _read_records(file: BinaryIO, finder: RunFinder, start: int, until: int) -> tuple[bool, int]:
    """Whether those that begin from `start` to `until` hold a step, and where they end."""
    records = RecordFile(cast(BinaryIO, _Rest(file, start)), "", Notices())
    end = start
    for span in records.spans():
        if (begins := start + span.start - HEADER_BYTES) > until:
            return False, begins
        end = start + span.start + span.length + FOOTER_BYTES
        if finder.runs_in(records.payload(span) or b""):
            return True, end
    return False, end


class _Rest(NamedTuple):
    """A file from some place on."""

    file: BinaryIO
    start: int

    def read(self, size: int) -> bytes:
        return self.file.read(size)

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        return self.file.seek(offset + self.start * (whence == os.SEEK_SET), whence) - self.start
