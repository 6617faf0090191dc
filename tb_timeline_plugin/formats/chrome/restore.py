"""Gives an export back the flows, steps and memory of the profile that it came from."""

import numpy as np

from tb_timeline_plugin.formats.chrome import phases
from tb_timeline_plugin.formats.chrome.hints import FLOW_CATEGORIES, Hints
from tb_timeline_plugin.formats.chrome.table import EventTable
from tb_timeline_plugin.model.assembly.draft import Draft, Name
from tb_timeline_plugin.model.columns import Column
from tb_timeline_plugin.model.trace import Aggregate, Process


def restore_totals(hints: Hints, draft: Draft) -> None:
    """What refers to no slice."""
    draft.has_long_gaps = True  # Its strays have been set aside already.
    draft.notices.extend(hints.notices)
    draft.aggregates += [
        Aggregate(draft.names[Name(name)], side, calls, total)
        for name, side, calls, total in hints.aggregates
    ]


def restore_links(hints: Hints, table: EventTable, draft: Draft) -> bool:
    """Does nothing, and returns False, if slices have been added, removed or moved."""
    count, start = len(draft.events), draft.events["start"]
    events, ids, _ = table.extras["id"]
    is_start = table.with_phase(phases.FLOW_START)[events]
    events, ids = events[is_start], ids[is_start]
    markers = np.array(hints.markers, np.int64).reshape(-1, 2)
    allocations = [np.array(each.rows, np.int64).reshape(-1, 4) for each in hints.allocations]
    named = np.concatenate([each[:, 0] for each in (markers, *allocations)])
    if count != hints.slices or (ids >= count**2).any() or ((named < 0) | (named >= count)).any():
        return False
    source, target = np.divmod(ids.astype(np.int64), max(count, 1))
    if (np.minimum(start[source], start[target]) != table.start[events]).any():
        return False

    categories = np.array([place.category for place in table.places], object)
    for kind, category in FLOW_CATEGORIES.items():
        chosen: Column = (categories == category)[table.place[events]]
        draft.link_rows(kind, source[chosen], target[chosen])
    draft.markers.add(row=markers[:, 0], number=markers[:, 1])
    processes = {pid: Process(name, side) for pid, name, side in hints.processes}
    for (pid, name, _), rows in zip(hints.allocations, allocations, strict=True):
        if len(rows) and pid in processes:
            row, change, total, address = rows.T
            allocator = draft.allocators[processes[pid], name]
            draft.allocations.add(
                allocator=allocator, row=row, change=change, total=total, address=address
            )
    return True
