"""TFRecord framing, as in event files and debug dumps. Importing this loads no NumPy.

A record is its length (8 bytes), that length's checksum (4), the payload and its checksum (4).
"""

import os
import re
import struct
from collections.abc import Iterator
from functools import lru_cache
from typing import BinaryIO, NamedTuple

from google_crc32c import value as crc32c

from tb_timeline_plugin.model.notices import Notices

HEADER_BYTES = 12
FOOTER_BYTES = 4
BATCH_BYTES = 1 << 22

_SEARCH_BYTES = 1 << 16
_HEADER = struct.Struct("<QI")
_FOOTER = struct.Struct("<I")
# A length below 4 GB, followed by a checksum that is not zero.
_HEADER_CANDIDATE = re.compile(rb"(?=....\0{4}(?!\0{4})....)", re.DOTALL)


class Span(NamedTuple):
    """Where a record's payload lies in the file."""

    number: int  # From 0. A bad record keeps its number, and a damaged stretch takes one.
    start: int
    length: int


class Batch(NamedTuple):
    """Consecutive good records, with the `number` and `start` of each one's span."""

    payloads: list[bytes]
    numbers: list[int]
    starts: list[int]


def checksum(data: bytes) -> int:
    crc = crc32c(data)
    return ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF


def begins_with_record(head: bytes) -> bool:
    return _length_in(head[:HEADER_BYTES]) >= 0


@lru_cache(1 << 12)
def _length_in(header: bytes) -> int:
    """The payload's length, or -1 if this is no header."""
    if len(header) < HEADER_BYTES:
        return -1
    length, expected = _HEADER.unpack(header)
    return length if checksum(header[:8]) == expected else -1


class RecordFile:
    """Reads a seekable file as far as it went when opened. Whatever is lost becomes a notice."""

    def __init__(self, file: BinaryIO, name: str, notices: Notices) -> None:
        self._file, self._name, self._notices = file, name, notices
        self.size = file.seek(0, os.SEEK_END)
        self.lost = 0  # Bad records and damaged stretches, so far.
        self.is_cut = False
        # Where `batches` stopped, and how many numbers it gave out.
        self.position = self.count = 0

    def spans(self) -> Iterator[Span]:
        """Every whole record, from the headers alone. `payload` may be called in between."""
        span = self._span_from(0, 0)
        while span:
            yield span
            span = self._span_from(span.start + span.length + FOOTER_BYTES, span.number + 1)

    def peek(self, span: Span, size: int) -> bytes:
        """The payload's first bytes, unverified."""
        return self._read(span.start, min(size, span.length))

    def payload(self, span: Span) -> bytes | None:
        """None if the checksum is wrong."""
        payload = self._read(span.start, span.length)
        if self._file.read(FOOTER_BYTES) == _FOOTER.pack(checksum(payload)):
            return payload
        self._note_bad_checksum()
        return None

    def batches(
        self, size: int = BATCH_BYTES, start: int = 0, stop: int | None = None
    ) -> Iterator[Batch]:
        """Every good record, about `size` bytes at a time. A larger record comes alone.

        `start` and `stop` choose the records that begin between them, which count from 0.
        """
        stop = self.size if stop is None else stop
        self.position, self.count = start, 0
        while self.position < stop:
            if not (span := self._span_from(self.position, self.count)):
                self.position = self.size
                return
            if span.length + FOOTER_BYTES > size:
                payload = self.payload(span)
                batch = Batch([], [], [])
                if payload is not None:
                    batch = Batch([payload], [span.number], [span.start])
                end, number = span.start + span.length + FOOTER_BYTES, span.number + 1
            else:
                room = max(stop - span.start, span.length + FOOTER_BYTES)
                batch, end, number = self._batch_from(span, min(size, room))
            self.position, self.count = end, number
            if batch.payloads:
                yield batch

    def _batch_from(self, span: Span, size: int) -> tuple[Batch, int, int]:
        """The records that lie whole in one block, where they end, and the next one's number."""
        number, offset, length = span
        block = self._read(offset, min(size, self.size - offset))
        payloads, numbers, starts = batch = Batch([], [], [])
        footer_at, last_stop = _FOOTER.unpack_from, len(block) - FOOTER_BYTES
        start = end = 0
        while start <= (stop := start + length) <= last_stop:
            payload = block[start:stop]
            if checksum(payload) == footer_at(block, stop)[0]:
                payloads.append(payload)
                numbers.append(number)
                starts.append(offset + start)
            else:
                self._note_bad_checksum()
            number += 1
            end = stop + FOOTER_BYTES
            start = end + HEADER_BYTES
            length = _length_in(block[end:start])
        # Nothing fits only if the file has shrunk since it was opened.
        return batch, offset + end if end else self.size, number

    def _span_from(self, position: int, number: int) -> Span | None:
        if position >= self.size:
            return None
        length = _length_in(self._read(position, HEADER_BYTES))
        if length < 0 and position + HEADER_BYTES <= self.size:
            found = self.next_header(position + 1, self.size)
            self.lost += 1
            self._notices.add(
                "damaged_record",
                f"{self._name} is damaged from byte {position:,} to {found:,}."
                " The records there are skipped.",
            )
            return self._span_from(found, number + 1)
        if length < 0 or position + HEADER_BYTES + length + FOOTER_BYTES > self.size:
            self.is_cut = True
            self._notices.add(
                "truncated",
                f"{self._name} ends at byte {self.size:,}, inside a record: it was cut or is still"
                " being written. The whole records before that are shown.",
            )
            return None
        return Span(number, position + HEADER_BYTES, length)

    def next_header(self, position: int, stop: int) -> int:
        """Where the first record from here on begins, or `stop` if that comes first."""
        for start in range(position, stop, _SEARCH_BYTES):
            block = self._read(start, min(_SEARCH_BYTES, stop - start) + HEADER_BYTES - 1)
            for match in _HEADER_CANDIDATE.finditer(block):
                if begins_with_record(block[match.start() : match.start() + HEADER_BYTES]):
                    return start + match.start()
        return stop

    def _note_bad_checksum(self) -> None:
        self.lost += 1
        self._notices.add(
            "bad_checksum", f"{self._name} has records with a wrong checksum, which are skipped."
        )

    def _read(self, start: int, size: int) -> bytes:
        self._file.seek(start)
        return self._file.read(size)
