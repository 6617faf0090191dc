"""What an allocator holds at one moment, and who allocated it."""

from collections import defaultdict
from typing import Literal, TypedDict

import numpy as np

from tb_timeline_plugin.analysis.memory.peaks import History, history_of
from tb_timeline_plugin.analysis.units import to_us
from tb_timeline_plugin.model.allocations import Allocation, AllocatorState, Describe
from tb_timeline_plugin.model.columns import Column, opens_run
from tb_timeline_plugin.model.trace import Trace

Grouping = Literal["op", "block"]
RowKind = Literal["blocks", "earlier", "unrecorded", "more"]

GROUPINGS: tuple[Grouping, ...] = ("op", "block")


class LiveRow(TypedDict):
    kind: RowKind
    name: str
    within: str
    shape: str
    dtype: str
    count: int | None
    size_bytes: int
    never_freed_bytes: int | None
    # Of the row's largest block.
    allocated_at_us: float | None
    freed_at_us: float | None
    slice: int | None


class Live(TypedDict):
    at_us: float
    total_bytes: int
    paired_by_size: bool
    state: AllocatorState | None
    rows: list[LiveRow]


def live_memory(
    trace: Trace,
    allocator: int,
    describe: Describe,
    at: int | None = None,
    by: Grouping = "op",
    limit: int | None = None,
) -> Live:
    """At the peak by default. The rows come largest first and add up to the total."""
    history = history_of(trace, allocator)
    happened = _events_until(history, at)
    total = int(history.in_use_after(np.array(happened)))
    ended_by = _ends(history)
    change = history.change[:happened]
    blocks = np.flatnonzero((change > 0) & (ended_by[:happened] >= happened))
    blocks = blocks[np.argsort(-change[blocks], kind="stable")]
    rows = _block_rows(history, blocks, ended_by, describe(trace, history.slice[blocks]), by)

    frees_an_earlier_block = history.change < 0
    frees_an_earlier_block[ended_by[(history.change > 0) & (ended_by < len(ended_by))]] = False
    earlier = history.start_bytes + int(change[frees_an_earlier_block[:happened]].sum())
    unrecorded = total - earlier - int(change[blocks].sum())
    if earlier:
        what = "Allocated" if earlier > 0 else "Freed, from"
        rows.append(_remainder("earlier", f"{what} before the profile began", earlier))
    if unrecorded:
        rows.append(_remainder("unrecorded", "Changes with no event in the file", unrecorded))
    rows.sort(key=lambda row: -row["size_bytes"])
    if limit is not None and len(rows) > limit:
        rest = rows[limit:]
        size = sum(row["size_bytes"] for row in rest)
        rows[limit:] = [
            _remainder("more", f"{len(rest):,} smaller row" + "s" * (len(rest) > 1), size)
        ]
    return {
        "at_us": to_us(history.time[happened - 1] if at is None else at),
        "total_bytes": total,
        "paired_by_size": bool((history.address[blocks] == 0).any()),
        "state": describe(trace, history.slice[[happened - 1]])[0].state if happened else None,
        "rows": rows,
    }


def _events_until(history: History, at: int | None) -> int:
    """Where several events share the instant, up to the one with the highest total."""
    if at is None:
        return int(history.total.argmax()) + 1
    slack = abs(at) >> 51  # Hours into a profile, microseconds in a double are no longer exact.
    first, end = np.searchsorted(history.time, [at - slack, at + slack + 1]).tolist()
    return first + int(history.total[first:end].argmax()) + 1 if end > first else end


def _ends(history: History) -> Column:
    """The next event on each event's block, or the number of events if there is none."""
    keys = [history.address]
    if not history.address.all():
        keys += _places_by_size(np.where(history.address == 0, history.change, 0))
    order = np.lexsort(keys)
    follows = np.flatnonzero(~opens_run(*(key[order] for key in keys)))
    ends = np.full(len(order), len(order))
    ends[order[follows - 1]] = order[follows]
    return ends


def _places_by_size(change: Column) -> list[Column]:
    """Stands in for addresses: a free takes the newest live block of its size."""
    size = np.abs(change)
    order = np.argsort(size, kind="stable")
    height = np.empty_like(change)
    height[order] = np.cumsum(np.sign(change[order]))
    return [size, height + (change < 0)]


def _block_rows(
    history: History, blocks: Column, ended_by: Column, origins: list[Allocation], by: Grouping
) -> list[LiveRow]:
    groups: dict[object, list[int]] = defaultdict(list)
    for index, origin in enumerate(origins):
        groups[(origin.op, origin.within) if by == "op" else index].append(index)
    sizes, ends = history.change[blocks].tolist(), ended_by[blocks]
    kept = (ends == len(ended_by)).tolist()
    allocated_at = history.time[blocks].tolist()
    freed_at = history.time.take(ends, mode="clip").tolist()
    return [
        {
            "kind": "blocks",
            "name": origins[group[0]].op or "Outside any op",
            "within": origins[group[0]].within,
            "shape": _first_and_others([origins[each].shape for each in group]),
            "dtype": _first_and_others([origins[each].dtype for each in group]),
            "count": len(group),
            "size_bytes": sum(sizes[each] for each in group),
            "never_freed_bytes": sum(sizes[each] for each in group if kept[each]),
            "allocated_at_us": to_us(allocated_at[group[0]]),
            "freed_at_us": None if kept[group[0]] else to_us(freed_at[group[0]]),
            "slice": origins[group[0]].slice,
        }
        for group in groups.values()
    ]


def _first_and_others(values: list[str]) -> str:
    """Like `[32,128] +2`."""
    others = len(set(values) - {values[0], ""})
    return f"{values[0] or '?'} +{others}" if others else values[0]


def _remainder(kind: RowKind, name: str, size: int) -> LiveRow:
    return {
        "kind": kind,
        "name": name,
        "within": "",
        "shape": "",
        "dtype": "",
        "count": None,
        "size_bytes": size,
        "never_freed_bytes": None,
        "allocated_at_us": None,
        "freed_at_us": None,
        "slice": None,
    }
