"""Totals for each op, or for each group of ops."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from tb_timeline_plugin.analysis.ops.arguments import (
    Arguments,
    Facts,
    bytes_of,
    facts_of,
    flops_of,
    names_with,
)
from tb_timeline_plugin.analysis.ops.groups import Grouping, Groups, group_work
from tb_timeline_plugin.analysis.remembered import remembered
from tb_timeline_plugin.analysis.steps.markers import steps_of
from tb_timeline_plugin.analysis.work import Part, Work, is_op, repeated_calls, work_in
from tb_timeline_plugin.model.columns import Column, Interner, group_order, join, offsets_of, sum_by
from tb_timeline_plugin.model.trace import PS_PER_US, SIDES, Side, Trace

OP_TOTALS = ("name", "on", "count", "total_us", "self_us")
OP_COLUMNS = (
    *OP_TOTALS,
    *("mean_us", "median_us", "p95_us", "max_us", "share", "flops_per_s", "bytes_per_s"),
)

_PS_PER_S = 1e12
_MAX_RATE_CALLS = 30_000


class OpTable(NamedTuple):
    # `OP_COLUMNS`, and `slice`: the longest call, or -1. NaN stands for what is not known.
    columns: dict[str, Any]
    # Some rates come from evenly spaced calls, and not from all.
    rates_are_sampled: bool


@remembered
def op_table(
    trace: Trace, arguments: Arguments, part: Part, grouping: Grouping, on: Side | None
) -> OpTable:
    """Largest self time first. Only device work has a launcher."""
    sides = [side for side in SIDES if on in (None, side)]
    tables = [_table_on(trace, arguments, part, grouping, side) for side in sides]
    joined = {key: np.concatenate([t.columns[key] for t in tables]) for key in tables[0].columns}
    order = np.argsort(joined["name"], kind="stable")
    order = order[np.lexsort((-joined["total_us"][order], -joined["self_us"][order]))]
    columns = {
        key: column[order].tolist() if column.dtype == object else column[order]
        for key, column in joined.items()
    }
    return OpTable(columns, any(table.rates_are_sampled for table in tables))


def _table_on(
    trace: Trace, arguments: Arguments, part: Part, grouping: Grouping, side: Side
) -> OpTable:
    is_empty = grouping == "launcher" and side == "host"
    work = work_in(trace, side, part._replace(tracks=()) if is_empty else part)
    groups = group_work(trace, arguments, work, grouping)
    groups, untimed = _with_aggregates(trace, groups, part, grouping, side)
    # What does not count goes to one more group, which is dropped at the end.
    group, size = groups.of_slice, len(groups.labels)
    if not is_op(trace).all():
        group[~is_op(trace)[work.name]] = size
    self_time = sum_by(group, work.self_time, size + 1)[:size]
    group[repeated_calls(trace, work)] = size

    offsets, ordered = _sorted_by_group(group, work.duration, size + 1)
    first, timed = offsets[:size], np.diff(offsets)[:size]
    total = np.add.reduceat(join([ordered, [0]]), offsets[:-1])[:size] * (timed > 0)
    count = timed.copy()
    for row, calls, time in untimed:
        count[row] += calls
        total[row] += time
        self_time[row] += time
    used = np.flatnonzero(count | total)

    def quantile_us(share: float) -> Column:
        result, rows = np.full(size, np.nan), np.flatnonzero(timed)
        place = (timed[rows] - 1) * share
        low, high = (ordered[first[rows] + f(place).astype(int)] for f in (np.floor, np.ceil))
        result[rows] = (low + (high - low) * (place % 1)) / PS_PER_US
        return result[used]

    longest, rows = np.full(size + 1, -1), np.flatnonzero(timed)
    longest[rows] = ordered[first[rows] + timed[rows] - 1]
    candidates = np.flatnonzero(work.duration == longest[group])[::-1]
    longest[group[candidates]] = work.ids(candidates)
    (flops, some_flops), (moved, some_bytes) = (
        _rate(trace, arguments, side, work, group, size, read) for read in (flops_of, bytes_of)
    )
    columns = {
        "name": np.array(groups.labels, object)[used],
        "on": np.full(len(used), side, object),
        "count": count[used],
        "total_us": total[used] / PS_PER_US,
        "self_us": self_time[used] / PS_PER_US,
        "mean_us": total[used] / np.maximum(count[used], 1) / PS_PER_US,
        "median_us": quantile_us(0.5),
        "p95_us": quantile_us(0.95),
        "max_us": quantile_us(1),
        "share": self_time[used] / max(self_time.sum(dtype=float), 1),
        "flops_per_s": flops[used],
        "bytes_per_s": moved[used],
        "slice": longest[used].astype(np.int32),
    }
    return OpTable(columns, some_flops or some_bytes)


def _with_aggregates(
    trace: Trace, groups: Groups, part: Part, grouping: Grouping, side: Side
) -> tuple[Groups, list[tuple[int, int, int]]]:
    """Calls known only as a total have no place in time, so only the whole profile has them."""
    own = [each for each in trace.aggregates if each.side == side]
    is_narrowed = part.steps is not None and steps_of(trace, part.marker).marked
    if not own or is_narrowed or part.time_range or part.tracks is not None:
        return groups, []
    labels = Interner[str]()
    of_slice = labels.column(groups.labels)[groups.of_slice]
    name_of = trace.names.label if grouping == "type" else trace.names.text.__getitem__
    rows = [(labels[name_of(each.name)], each.count, each.total) for each in own]
    return Groups(list(labels), of_slice), rows


def _sorted_by_group(group: Column, values: Column, size: int) -> tuple[Column, Column]:
    """Where each group begins, and the values in order of group and size.

    Sorting both in one integer is ten times as quick as ordering by two keys. The few values that
    do not fit it are capped, and then put back.
    """
    bits = 63 - size.bit_length()
    cap = (1 << bits) - 1
    has_large = values.max(initial=0) >= cap
    packed = group.astype(np.int64)
    packed <<= bits
    packed |= np.minimum(values, cap) if has_large else values
    packed.sort()
    offsets = np.searchsorted(packed, np.arange(size + 1) << bits)
    packed &= cap
    if has_large:
        large = np.flatnonzero(values >= cap)
        packed[packed == cap] = values[large][np.lexsort((values[large], group[large]))]
    return offsets, packed


def _rate(
    trace: Trace,
    arguments: Arguments,
    side: Side,
    work: Work,
    group: Column,
    size: int,
    read: Callable[[Facts], float],
) -> tuple[Column, bool]:
    """Per second of the calls that state an amount, and whether they were sampled."""
    rate, has_amount = np.full(size + 1, np.nan), names_with(trace, arguments, side, read)
    if not has_amount.any():
        return rate, False
    calls = np.flatnonzero(has_amount[work.name])
    if is_sampled := len(calls) > _MAX_RATE_CALLS:
        calls = calls[group_order(group[calls])]
        count = np.bincount(group[calls], minlength=size + 1)
        taken = np.minimum(count, 1 + _MAX_RATE_CALLS // np.count_nonzero(count))
        own = np.repeat(np.arange(size + 1), taken)
        nth = np.arange(len(own)) - offsets_of(taken)[own]
        calls = calls[offsets_of(count)[own] + nth * count[own] // taken[own]]
    ids = work.ids(calls)
    amount = np.fromiter(map(read, facts_of(trace, arguments, ids)), float, len(ids))
    amounts = np.bincount(group[calls], amount, size + 1)
    time = np.bincount(group[calls], trace.slices.duration[ids] * (amount > 0), size + 1)
    np.divide(amounts * _PS_PER_S, time, out=rate, where=time > 0)
    return rate, is_sampled
