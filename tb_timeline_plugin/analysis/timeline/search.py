"""Finds slices by plain text, so that no query can take more than linear time."""

import json
import re
import threading
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from tb_timeline_plugin.analysis.ops.arguments import Arguments
from tb_timeline_plugin.analysis.subsets import rank_in, slices_named, whereabouts
from tb_timeline_plugin.analysis.timeline.details import placed
from tb_timeline_plugin.errors import UsageError
from tb_timeline_plugin.model.columns import Column, expand_ranges, join, search_ranges
from tb_timeline_plugin.model.trace import Trace

MAX_TEXT_LENGTH = 1000
PAGE_HITS = 100

# Small enough that no single call keeps the GIL for more than a few milliseconds.
_BATCH_SLICES = 8192
_BATCH_BYTES = 1 << 20

_SEPARATOR = b"\0"
_IGNORED = b' \t\r\n"\\'
_FOLD = bytes.maketrans(b"ABCDEFGHIJKLMNOPQRSTUVWXYZ:", b"abcdefghijklmnopqrstuvwxyz=")
_CODE_POINTS = re.compile(r"(?:\\u[0-9a-fA-F]{4})+")


class Search:
    """One query. Names are matched at once, and arguments a little at each call of `advance`."""

    def __init__(self, trace: Trace, text: str, in_arguments: bool, read: Arguments) -> None:
        if not text.strip() or len(text) > MAX_TEXT_LENGTH:
            raise UsageError(f"The text to find must have 1 to {MAX_TEXT_LENGTH:,} characters.")
        text = text.strip()
        is_exact = len(text) > 2 and text[0] == text[-1] == '"'
        self.hits = slices_named(trace, _matching_names(trace, text, is_exact))
        self._pattern = _argument_pattern(text)
        wanted = (in_arguments or not len(self.hits)) and not is_exact
        self.in_arguments = wanted and bool(self._pattern.pattern)
        self._trace, self._read = trace, read
        self._scanned = 0 if self.in_arguments else len(trace.slices)
        self._found: list[Column] = []
        self._lock = threading.Lock()

    def advance(self, seconds: float) -> float:
        """Returns the share that is done. At 1, `hits` is complete."""
        deadline, total = time.monotonic() + seconds, len(self._trace.slices)
        with self._lock:
            while self._scanned < total:
                self._scan_batch()
                if self._scanned < total and time.monotonic() >= deadline:
                    return self._scanned / total
            if self._found:
                is_hit = join(self._found, bool)
                is_hit[self.hits] = True
                self.hits, self._found = np.flatnonzero(is_hit).astype(np.int32), []
        return 1

    def _scan_batch(self) -> None:
        sizes = self._trace.slices.args_length[self._scanned : self._scanned + _BATCH_SLICES]
        count = max(1, int(np.searchsorted(np.cumsum(sizes), _BATCH_BYTES)))
        ids = np.arange(self._scanned, self._scanned + count)
        text = _folded_arguments(self._read(self._trace, ids))
        is_hit = np.zeros(count, bool)
        if self._pattern.search(text):
            is_hit[:] = list(map(bool, map(self._pattern.search, text.split(_SEPARATOR))))
        self._found.append(is_hit)
        self._scanned += count


def _matching_names(trace: Trace, text: str, is_exact: bool) -> Column:
    wanted = text.casefold()
    matches: Callable[[str], bool] = (
        text[1:-1].__eq__ if is_exact else lambda name: wanted in name.casefold()
    )
    full, short = (
        np.fromiter(map(matches, texts), bool, len(texts))
        for texts in (trace.names.text, trace.names.short)
    )
    return full | short


def _fold(text: str) -> bytes:
    """Without case, spaces and quotes, and with `=` for `:`, JSON reads as `key=value,…`."""
    return text.casefold().encode(errors="replace").translate(_FOLD, _IGNORED)


def _argument_pattern(text: str) -> re.Pattern[bytes]:
    folded = _fold(text).replace(_SEPARATOR, b"")
    ends_number = "=" in text and folded[-1:].isdigit()  # id=12 is not id=123.
    return re.compile(re.escape(folded) + rb"(?![0-9]|\.[0-9]*[1-9])" * ends_number)


def _folded_arguments(objects: list[bytes]) -> bytes:
    """One part for each object, with `_SEPARATOR` between them."""
    joined = _SEPARATOR.join(objects)
    if joined.count(_SEPARATOR) >= len(objects):
        joined = _SEPARATOR.join(each.replace(_SEPARATOR, b"") for each in objects)
    if b"\\" in joined:
        for escape in (rb"\\", rb"\n", rb"\t", rb"\r"):
            joined = joined.replace(escape, b"")
    if joined.isascii() and b"\\" not in joined:
        return joined.translate(_FOLD, _IGNORED)
    text = joined.decode(errors="replace")
    if "\\" in text:
        text = _CODE_POINTS.sub(lambda run: json.loads(f'"{run[0]}"').replace("\0", ""), text)
    return _fold(text)


def hits_around(trace: Trace, hits: Column, start: int, anchor: int | None) -> dict[str, Any]:
    """The page of hits at the slice `anchor`, or else at the time `start`.

    Hits are numbered by start and then id. Each lane is in that order already, so a page takes
    only a few hits from each lane, and millions are never sorted.
    """
    low, high = trace.lane_offsets[:-1], trace.lane_offsets[1:]
    cut = search_ranges(trace.slices.start, low, high, start)
    if anchor is not None:
        cut = np.clip(anchor, cut, search_ranges(trace.slices.start, cut, high, start + 1))
    low, cut, high = (rank_in(hits, each) for each in (low, cut, high))

    def in_order(first: Column, stop: Column) -> Column:
        ids = hits[expand_ranges(np.maximum(first, low), np.minimum(stop, high))]
        return ids[np.argsort(trace.slices.start[ids], kind="stable")]

    reach = PAGE_HITS + 1
    before, after = in_order(cut - reach, cut)[-reach:], in_order(cut, cut + reach)[:reach]
    index = int((cut - low).sum())
    near, near_first = join([before, after]), index - len(before)
    first = max(min(index, len(hits) - 1), 0) // PAGE_HITS * PAGE_HITS

    def hit_numbered(number: int) -> int | None:
        is_near = 0 <= number - near_first < len(near)
        return int(near[number - near_first]) if is_near else None

    def wrapping(number: int) -> int | None:
        if not len(hits) or 0 <= number < len(hits):
            return hit_numbered(number)
        return int(in_order(high - 1, high)[-1] if number < 0 else in_order(low, low + 1)[0])

    is_on_hit = anchor is not None and hit_numbered(index) == anchor
    return {
        "count": len(hits),
        "index": index if is_on_hit else None,
        "previous": wrapping(index - 1),
        "next": wrapping(index + is_on_hit),
        "first": first,
        "hits": placed(trace, near[first - near_first :][:PAGE_HITS]),
        "earlier": hit_numbered(first - 1),
        "later": hit_numbered(first + PAGE_HITS),
        "times_us": whereabouts(trace, hits),
    }
