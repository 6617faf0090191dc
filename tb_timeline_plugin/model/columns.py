"""Column operations that NumPy lacks."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence, Sized
from itertools import count
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from numpy.typing import DTypeLike, NDArray

    Column = NDArray[Any]
else:
    Column = np.ndarray  # msgspec needs a plain class.

_DENSE_TABLE_SIZE = 1 << 20
_BLOCK_ROWS = 1 << 16


def no_rows(dtype: DTypeLike = np.int64) -> Column:
    return np.empty(0, dtype)


def join(parts: Sequence[Column | list[int]], dtype: DTypeLike = np.int64) -> Column:
    """Like `np.concatenate`, with a set type, also of no parts."""
    return np.concatenate([no_rows(dtype), *parts], dtype=dtype, casting="unsafe")


def in_blocks(count: int, size: int = _BLOCK_ROWS) -> Iterator[slice]:
    """By default they fit the processor's cache, and so do the temporaries made from them."""
    return (slice(first, min(first + size, count)) for first in range(0, count, size))


def offsets_of(lengths: Column) -> Column:
    """Where each of consecutive runs begins, followed by the total."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def lengths_of(items: Sequence[Sized]) -> Column:
    return np.fromiter(map(len, items), np.int64, len(items))


def expand_ranges(low: Column, high: Column, dtype: DTypeLike = np.int64) -> Column:
    """Every index of every half-open range, in turn."""
    low, high = low[low < high], high[low < high]
    offsets = offsets_of(high - low)
    steps = np.ones(offsets[-1], dtype)
    steps[offsets[:-1]] = low - join([[0], high[:-1] - 1])
    return np.cumsum(steps, out=steps, dtype=dtype)


def opens_run(*columns: Column) -> Column:
    """Whether each row differs from the one before in any column."""
    opens = np.ones(len(columns[0]), bool)
    np.not_equal(columns[0][1:], columns[0][:-1], out=opens[1:])
    for column in columns[1:]:
        opens[1:] |= column[1:] != column[:-1]
    return opens


def search_ranges(values: Column, low: Column, high: Column, target: Column | int) -> Column:
    """In each sorted range of `values`, the first index whose value is at least `target`."""
    low, size = low.astype(np.int64), high - low
    for _ in range(int(size.max(initial=0)).bit_length()):
        half = size >> 1
        beyond = (values.take(low + half, mode="clip") < target) & (size > 0)
        low += np.where(beyond, half + 1, 0)
        size = np.where(beyond, size - half - 1, half)
    return low


def group_order(groups: Column) -> Column:
    """The stable order of non-negative group numbers."""
    if groups.max(initial=0) < 1 << 16:
        groups = groups.astype(np.uint16, copy=False)  # NumPy radix-sorts only small types.
    return np.argsort(groups, kind="stable")


def order_within(groups: Column, values: Column) -> Column:
    """The stable order by group and then value."""
    by_value = np.argsort(values, kind="stable")
    return by_value[group_order(groups[by_value])]


def gather(column: Column, rows: Column, threads: Executor) -> Column:
    """`column[rows]` on several cores. A row of -1 is the last."""
    gathered = np.empty(len(rows), column.dtype)
    blocks = in_blocks(len(rows), 4 * _BLOCK_ROWS)
    list(threads.map(lambda at: column.take(rows[at], out=gathered[at], mode="wrap"), blocks))
    return gathered


def count_by(groups: Column, size: int) -> Column:
    """In blocks, since `np.bincount` copies its input to int64."""
    counts = np.zeros(size, np.int64)
    for block in in_blocks(len(groups), max(_BLOCK_ROWS, size)):
        counts += np.bincount(groups[block], minlength=size)
    return counts


def sum_by(groups: Column, values: Column, size: int) -> Column:
    """Exact integer sums; `np.bincount` would add them as doubles."""
    sums = np.zeros(size, np.int64)
    np.add.at(sums, groups, values.astype(np.int64, copy=False))
    return sums


def union_by(groups: Column, start: Column, end: Column, size: int) -> Column:
    """For each group, the length of the union of its intervals."""
    # Pairing the k-th start with the k-th end leaves a union as it is.
    by_start = order_within(groups, start)
    end, groups, start = end[order_within(groups, end)], groups[by_start], start[by_start]
    follows = np.flatnonzero(~opens_run(groups))
    start[follows] = np.maximum(start[follows], end[follows - 1])
    return sum_by(groups, end - start, size)


def factorize(values: Column) -> tuple[Column, Column]:
    """The sorted distinct integers, and each row's index among them."""
    if len(values) and values.min() >= 0 and values.max() < _DENSE_TABLE_SIZE + len(values):
        present = np.zeros(int(values.max()) + 1, bool)
        present[values] = True
        return np.flatnonzero(present), (np.cumsum(present, dtype=np.int32) - 1)[values]
    return np.unique(values, return_inverse=True)


def key_of(*parts: Column | int) -> Column:
    """One 64-bit hash of several columns, such as an id and what scopes it."""
    key = np.zeros(1, np.uint64)
    for part in parts:
        key = (key ^ key >> np.uint64(29)) * np.uint64(0x9E3779B97F4A7C15)
        key = key + np.asarray(part).astype(np.uint64)
    return key


def group_rows(*columns: Column) -> tuple[Column, Column]:
    """The first row with each combination of values, and each row's index among those."""
    keys, index = np.unique(key_of(*columns), return_inverse=True)
    first = np.empty(len(keys), np.int64)
    first[index[::-1]] = np.arange(len(index))[::-1]
    return first, index


def distinct_rows(*columns: Column) -> tuple[list[tuple[int, ...]], Column]:
    """Like `group_rows`, with the combinations themselves."""
    first, index = group_rows(*columns)
    return list(zip(*(column[first].tolist() for column in columns), strict=True)), index


def index_in(keys: Column, values: Column) -> Column:
    """Each value's last index in `keys`, or -1."""
    if not len(keys) or not len(values):
        return np.full(len(values), -1, np.int32)
    size = int(keys.max()) + 2
    if min(keys.min(), values.min()) >= 0 and size < 4096 + 4 * (len(keys) + len(values)):
        table = np.full(size, -1, np.int32)
        table[keys] = np.arange(len(keys))
        return table.take(values, mode="clip")
    order = np.argsort(keys, kind="stable")
    nearest = order[np.searchsorted(keys[order], values, side="right") - 1]
    return np.where(keys[nearest] == values, nearest, -1)


class Interner[Key: Hashable](defaultdict[Key, int]):
    """Numbers keys in order of first use. Iterating gives the keys in that order."""

    def __init__(self) -> None:
        super().__init__(count().__next__)

    def column(self, keys: Iterable[Key]) -> Column:
        return np.fromiter(map(self.__getitem__, keys), np.int32)
