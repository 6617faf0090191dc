"""Gives begin events the durations that their end events imply."""

from pathlib import Path

import numpy as np

from tb_timeline_plugin.formats.chrome import phases
from tb_timeline_plugin.formats.chrome.table import EventTable
from tb_timeline_plugin.formats.interface import append_to
from tb_timeline_plugin.model.assembly.draft import TIME_LIMIT_PS
from tb_timeline_plugin.model.columns import (
    Column,
    Interner,
    group_order,
    index_in,
    join,
    key_of,
    lengths_of,
    offsets_of,
    opens_run,
    order_within,
)
from tb_timeline_plugin.model.notices import Notices


def close_spans(table: EventTable, arguments: Path, notices: Notices) -> None:
    is_begin = table.with_phase(phases.BEGIN + phases.ASYNC_BEGIN)
    rows = np.flatnonzero(is_begin | table.with_phase(phases.END + phases.ASYNC_END))
    if not len(rows):
        return
    stack = _stacks(table, rows)
    name, time, opens = table.name[rows], table.start[rows], is_begin[rows]
    is_unnamed = np.array([not text for text, _ in table.names], bool)[name]
    # Names decide where every end has one, as they do for spans that partly overlap.
    goes_by_order = np.isin(stack, stack[is_unnamed & ~opens])
    by_name = key_of(stack, np.where(goes_by_order, -1, name.astype(int)))

    begins, ends = [], []
    left = np.arange(len(rows))
    for group, begins_first in ((by_name, False), (by_name, True), (stack, False)):
        left = left[np.argsort(~opens[left], kind="stable")] if begins_first else np.sort(left)
        begin, end = _match(group[left], time[left], opens[left])
        begins.append(rows[left[begin]])
        ends.append(rows[left[end]])
        left = np.delete(left, join([begin, end]))
    begin, end = join(begins), join(ends)
    table.duration[begin] = table.start[end] - table.start[begin]

    unfinished = rows[left[opens[left]]]
    believable = table.has_start & (np.abs(table.start) < TIME_LIMIT_PS)
    believable &= ~table.with_phase(phases.METADATA)
    last = (table.start + np.maximum(table.duration, 0))[believable].max(initial=-TIME_LIMIT_PS)
    table.duration[unfinished] = last - table.start[unfinished]
    notices.add("mismatched_end", "End events closed a slice of another name.", len(begins[-1]))
    notices.add(
        "unfinished", "Slices that never end are drawn to the profile's end.", len(unfinished)
    )
    notices.add(
        "unmatched_end", "End events that close nothing are left out.", len(left) - len(unfinished)
    )

    snapshots = np.flatnonzero(table.with_phase(phases.SNAPSHOT))
    owner = index_in(stack[opens].view(np.int64), _stacks(table, snapshots).view(np.int64))
    _merge_arguments(table, arguments, rows[opens][owner[owner >= 0]], snapshots[owner >= 0])
    _merge_arguments(table, arguments, begin, end)


def _stacks(table: EventTable, rows: Column) -> Column:
    """A key for each thread, and for each async id in its process and category."""
    owners = Interner[tuple[str, ...]]().column(
        (at.pid, at.category, "async") if at.phase in phases.ASYNC else (at.pid, at.tid)
        for at in table.places
    )
    id_rows, ids, _ = table.extras["id"]
    return key_of(owners[table.place[rows]], join([ids, [0]], np.uint64)[index_in(id_rows, rows)])


def _match(key: Column, time: Column, opens: Column) -> tuple[Column, Column]:
    """Bracket matching within each key. Ties in time keep the given order."""
    group = np.unique(key, return_inverse=True)[1]
    order = order_within(group, time)
    group, opens = group[order], opens[order]
    # A begin and its end are neighbours among the events of their group at their level.
    level = np.cumsum(np.where(opens, 1, -1)) + ~opens
    by_level = group_order(level - level.min(initial=0))
    order, group, opens, level = (each[by_level] for each in (order, group, opens, level))
    first = np.flatnonzero(opens[:-1] & ~opens[1:] & ~opens_run(group, level)[1:])
    return order[first], order[first + 1]


def _merge_arguments(table: EventTable, arguments: Path, into: Column, extra: Column) -> None:
    into, extra = (rows[table.args_length[extra] > len(b"{}")] for rows in (into, extra))
    if not len(into):
        return
    data = np.memmap(arguments, mode="r").data

    def members(rows: Column) -> list[bytes]:
        spans = zip(table.args_start[rows].tolist(), table.args_length[rows].tolist(), strict=True)
        texts = (data[start : start + length].tobytes() for start, length in spans)
        return [text[1:-1].strip() if text.startswith(b"{") else b"" for text in texts]

    both = zip(members(into), members(extra), strict=True)
    merged = [b"{%b}" % b",".join(filter(None, pair)) for pair in both]
    lengths = lengths_of(merged)
    table.args_start[into] = append_to(arguments, b"".join(merged)) + offsets_of(lengths)[:-1]
    table.args_length[into] = lengths
