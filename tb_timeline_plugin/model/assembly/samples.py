"""Counter samples and memory events, in order."""

import numpy as np

from tb_timeline_plugin.model.assembly.draft import Draft
from tb_timeline_plugin.model.columns import Column, Interner, join, offsets_of, order_within
from tb_timeline_plugin.model.trace import Counter, Counters, Memory, Process, Slices


def order_memory(draft: Draft, slices: Slices, slice_of_row: Column) -> Memory:
    table = draft.allocations
    event = slice_of_row[table["row"]]
    order = order_within(table["allocator"], slices.start[event])
    event, change, total = event[order], table["change"][order], table["total"][order]
    offsets = offsets_of(np.bincount(table["allocator"], minlength=len(draft.allocators)))
    names = [name for _, name in draft.allocators]
    for name, first, end in zip(names, offsets[:-1], offsets[1:], strict=True):
        if end > first and (total[first:end] < 0).all():
            message = f"The file gives no totals for {name}, so its memory is counted from zero."
            draft.notices.add("memory_from_zero", message, severity="info")
        _complete(change[first:end], total[first:end])
    return Memory(
        names, offsets, slices.start[event], change, total, table["address"][order], event
    )


def _complete(change: Column, total: Column) -> None:
    """Fills in one allocator's missing totals from its sizes, and missing sizes from its totals."""
    running, known = np.cumsum(change), np.flatnonzero(total >= 0)
    if len(known):
        latest = np.searchsorted(known, np.arange(len(total)), side="right") - 1
        running += (total - running)[known[np.maximum(latest, 0)]]
    total[:] = running
    # A TPU's frees carry no size.
    np.copyto(change[1:], np.diff(total), where=change[1:] == 0)


def _counter_name(allocator: str) -> str:
    return allocator if "memory" in allocator.lower() else f"{allocator} memory"


def order_counters(
    draft: Draft, memory: Memory, processes: Interner[Process], origin: int
) -> Counters:
    """Each allocator's total is a counter too. Only those have the unit `bytes`."""
    table = draft.samples
    order = order_within(table["counter"], table["time"])
    series = [Counter(processes[process], name, "") for process, name in draft.counters]
    series += [
        Counter(processes[process], _counter_name(name), "bytes")
        for process, name in draft.allocators
    ]
    sizes = np.bincount(table["counter"], minlength=len(draft.counters))
    return Counters(
        series,
        offsets_of(join([sizes, np.diff(memory.offsets)])),
        join([table["time"][order] - origin, memory.time]),
        join([table["value"][order], memory.total], np.float64),
    )
