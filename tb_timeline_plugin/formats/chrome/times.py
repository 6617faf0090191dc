"""Exact times from JSON's decimal microseconds, which a double would round."""

from collections.abc import Sequence
from decimal import Decimal, InvalidOperation
from typing import Any, NamedTuple

import numpy as np

from tb_timeline_plugin.model.assembly.draft import TIME_LIMIT_PS
from tb_timeline_plugin.model.columns import Column, lengths_of
from tb_timeline_plugin.model.trace import PS_PER_US

_MAX_US = 2**61
_MARGIN = b"," * 16
_U = np.uint64
_LAST_BYTES = np.array([~((1 << 8 * (8 - kept)) - 1) % 2**64 for kept in range(9)], _U)


class Times(NamedTuple):
    us: Column
    ps: Column  # To add to `us`.
    valid: Column

    def since(self, zero_us: int) -> Column:
        """In picoseconds, clipped to the model's limit."""
        limit_us = TIME_LIMIT_PS // PS_PER_US
        picoseconds = np.clip(self.us - zero_us, -limit_us - 1, limit_us) * PS_PER_US + self.ps
        return np.clip(picoseconds, -TIME_LIMIT_PS, TIME_LIMIT_PS)


def parse_times(texts: Sequence[Any]) -> Times:
    """Takes the bytes of JSON values. Plain decimals are read eight digits at a time."""
    lengths = lengths_of(texts)
    data = b",".join([_MARGIN, *texts, _MARGIN])
    end = np.cumsum(lengths + 1) + len(_MARGIN)
    start = end - lengths
    characters = np.frombuffer(data, np.uint8)
    words = np.ndarray((len(data) - 7,), "<u8", data, strides=(1,))

    point = end.copy()
    points = np.flatnonzero(characters == ord("."))
    point[np.searchsorted(end, points)] = points
    whole_digits = point - start
    fraction_digits = np.maximum(end - point - 1, 0)
    us = _eight_digits(_last_bytes(words[point - 8], whole_digits))
    us += _eight_digits(_last_bytes(words[point - 16], whole_digits - 8)) * 10**8
    fraction = words[point + 1] & ~_last_bytes(~_U(0), 8 - fraction_digits)
    times = Times(us, ((_eight_digits(fraction) + 50) // 100).astype(np.int32), lengths > 0)

    is_other = (characters - np.uint8(ord("0")) > 9) & (characters | 2 != ord("."))  # or ","
    unusual = whole_digits > 16
    unusual[np.searchsorted(end, np.flatnonzero(is_other))] = True
    for row in np.flatnonzero(unusual).tolist():
        times.us[row], times.ps[row], times.valid[row] = _parse_any(data[start[row] : end[row]])
    return times


def _last_bytes(words: Any, count: Column) -> Column:
    """Zeroes all but the last `count` bytes of each word."""
    return words & _LAST_BYTES.take(count, mode="clip")


def _eight_digits(words: Column) -> Column:
    value = words & _U(0x0F0F0F0F0F0F0F0F)
    value = (value * _U(10) + (value >> _U(8))) & _U(0x00FF00FF00FF00FF)
    value = (value * _U(100) + (value >> _U(16))) & _U(0x0000FFFF0000FFFF)
    return ((value * _U(10_000) + (value >> _U(32))) & _U(0xFFFFFFFF)).view(np.int64)


def _parse_any(text: bytes) -> tuple[int, int, bool]:
    """Signs, exponents and numbers in quotes."""
    try:
        number = Decimal(text.strip(b'"').decode(errors="replace"))
    except InvalidOperation:
        return 0, 0, False
    if not number.is_finite():
        return 0, 0, False
    clipped = max(min(number, Decimal(_MAX_US)), Decimal(-_MAX_US))
    return *divmod(round(clipped * PS_PER_US), PS_PER_US), True
