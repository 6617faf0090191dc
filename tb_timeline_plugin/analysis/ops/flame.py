"""Slices merged by call stack. Device work hangs under the host stack that launched it."""

from typing import Any, NamedTuple

import numpy as np

from tb_timeline_plugin.analysis.ops.names import stable_names
from tb_timeline_plugin.analysis.remembered import remembered
from tb_timeline_plugin.analysis.work import Part, is_op, repeated_calls, work_in
from tb_timeline_plugin.model.columns import Column, count_by, factorize, join, sum_by
from tb_timeline_plugin.model.steps import launch_of
from tb_timeline_plugin.model.trace import PS_PER_US, SIDES, Kind, Side, Trace

MAX_DEPTH = 200
MAX_NODES = 20_000


class _Stacks(NamedTuple):
    """Nodes in order of depth. Node 0 is the root, above every stack."""

    parent: Column
    name: Column
    level_offsets: list[int]
    of_slice: Column


@remembered
def _stacks(trace: Trace) -> _Stacks:
    slices, stable = trace.slices, stable_names(trace)
    above = slices.parent.copy()
    on_device = work_in(trace, "device", Part()).ids()
    roots = on_device[above[on_device] < 0]
    above[roots] = launch_of(trace, roots)
    is_frame = is_op(trace)[slices.name]
    for side in SIDES:
        work = work_in(trace, side, Part())
        is_frame[work.ids(repeated_calls(trace, work))] = False

    node = np.full(len(slices) + 1, -1, np.int32)
    node[-1] = 0  # Serves parent -1.
    parents, names, offsets = [np.array([-1])], [np.array([0])], [0, 1]
    pending = np.arange(len(slices), dtype=np.int32)
    while len(pending) and len(parents) <= MAX_DEPTH:
        is_ready = node[above[pending]] >= 0
        ready, pending = pending[is_ready], pending[~is_ready]
        node[ready] = node[above[ready]]
        ready = ready[is_frame[ready]]
        name = slices.name[ready]
        pairs, index = factorize(node[ready] * np.int64(len(stable.text)) + stable.of_name[name])
        node[ready] = offsets[-1] + index
        parents.append(pairs // max(len(stable.text), 1))
        names.append(np.zeros(len(pairs), np.int32))
        names[-1][index] = name
        offsets.append(offsets[-1] + len(pairs))
    # What lies deeper counts as time of its deepest ancestor that is drawn.
    for _ in range(len(pending).bit_length() + 1):
        node[pending] = node[above[pending]]
        pending = pending[node[pending] < 0]
        above[pending] = above[above[pending]]
    return _Stacks(join(parents), join(names), offsets, np.maximum(node[:-1], 0))


@remembered
def flame_graph(trace: Trace, part: Part, side: Side) -> dict[str, Any]:
    """Parents come before their children, and longer siblings first."""
    stacks, work = _stacks(trace), work_in(trace, side, part)
    size = len(stacks.parent)
    node = np.where(is_op(trace)[work.name], stacks.of_slice[work.rows], size)
    self_time = sum_by(node, work.self_time, size + 1)[:size]
    node[repeated_calls(trace, work)] = size
    count = count_by(node, size + 1)
    example = np.full(size + 1, -1, np.int32)
    example[node] = work.ids()

    total = self_time.copy()
    for first, stop in zip(stacks.level_offsets[-2:0:-1], stacks.level_offsets[:1:-1], strict=True):
        np.add.at(total, stacks.parent[first:stop], total[first:stop].copy())
    timed = np.flatnonzero(total[1:] > 0) + 1
    # No child is longer than its parent, so the longest nodes form a tree.
    kept = timed[np.argsort(-total[timed], kind="stable")[:MAX_NODES]]
    row = np.full(size, -1, np.int32)
    row[kept] = np.arange(len(kept))
    stable, name = stable_names(trace), stacks.name[kept]
    kinds = {kind.value: kind.name.lower() for kind in Kind}
    return {
        "total_us": int(total[0]) / PS_PER_US,
        "omitted": len(timed) - len(kept),
        "nodes": {
            "name": [stable.text[each] for each in stable.of_name[name].tolist()],
            "kind": [kinds[each] for each in trace.names.kind[name].tolist()],
            "parent": row[stacks.parent[kept]],
            "count": count[kept].astype(np.int32),
            "total_us": total[kept] / PS_PER_US,
            "self_us": self_time[kept] / PS_PER_US,
            "slice": example[kept],
        },
    }
