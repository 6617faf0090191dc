"""Which run of which node made each input. In a loop, one name stands for many tensors."""

from itertools import chain
from typing import NamedTuple

import numpy as np

from tb_timeline_plugin.formats.step_stats.labels import Call
from tb_timeline_plugin.formats.step_stats.nodes import OP_END, Nodes, nanoseconds
from tb_timeline_plugin.model.columns import (
    Column,
    Interner,
    expand_ranges,
    join,
    key_of,
    offsets_of,
    opens_run,
    search_ranges,
)

# An input from another device reads `producer/_5`, which does not say which output was sent.
_ANY_SLOT = -1
_MERGES = ("Merge", "RefMerge", "_XlaMerge")


class Uses(NamedTuple):
    """In order of consumer and input."""

    output: Column  # A row of `Nodes.outputs`.
    consumer: Column


class Runs:
    """Rows with keys, in order of key and time."""

    def __init__(self, key: Column, time: Column) -> None:
        self.row = np.lexsort((time, key))
        self._key, self._time = key[self.row], time[self.row]

    def with_key(self, key: Column) -> tuple[Column, Column]:
        """Ranges of positions in `row`."""
        order = np.argsort(key)  # Searching in order is several times as fast.
        low, high = np.empty((2, len(key)), np.int64)
        low[order] = np.searchsorted(self._key, key[order], "left")
        high[order] = np.searchsorted(self._key, key[order], "right")
        return low, high

    def latest(self, low: Column, high: Column, time: Column) -> Column:
        """In each range, the last position that is not after the time, or else the first."""
        return np.maximum(search_ranges(self._time, low, high, time + 1) - 1, low)


def find_uses(nodes: Nodes) -> Uses:
    producer, outputs = nodes.outputs
    consumer, position, name, slot = _inputs(nodes)
    computed = nanoseconds(nodes.fields, OP_END)
    ready = nodes.start_ns + np.where(computed > 0, computed, nodes.duration_ns)

    firsts = np.flatnonzero(opens_run(producer))
    offered = join([np.arange(len(producer)), firsts])
    offered_slot = join([outputs.slot, np.full(len(firsts), _ANY_SLOT)])
    maker = producer[offered]
    runs = Runs(key_of(nodes.step[maker], nodes.name[maker], offered_slot), ready[maker])
    offered, maker = offered[runs.row], maker[runs.row]

    low, high = runs.with_key(key_of(nodes.step[consumer], name, slot))
    consumer, position, low, high = (each[low < high] for each in (consumer, position, low, high))
    needed_at = nodes.start_ns[consumer]
    chosen = runs.latest(low, high, needed_at)

    # Iterations overlap, so a producer may be several ahead. Where it ran as often as its
    # consumer, they go in pairs.
    is_merge = np.array([call.op in _MERGES for call in nodes.calls], bool)[nodes.call[consumer]]
    rows = np.flatnonzero((high - low > 1) & ~is_merge)
    reader = consumer[rows]
    reads = key_of(nodes.step[reader], nodes.name[reader], position[rows])
    turn, turns = turns_of(reads, needed_at[rows])
    is_paired = turns == (high - low)[rows]
    rows, turn = rows[is_paired], turn[is_paired]
    candidate = low[rows] + turn
    producer = maker[candidate]
    in_time = nodes.start_ns[producer] <= needed_at[rows]
    chosen[rows[in_time]] = candidate[in_time]

    # A Merge takes only one input each time: the one that has just arrived.
    rows = np.flatnonzero(is_merge)
    arrived = ready[maker[chosen[rows]]]
    rows = rows[np.lexsort((-arrived, arrived > needed_at[rows], consumer[rows]))]
    unused = rows[~opens_run(consumer[rows])]
    return Uses(np.delete(offered[chosen], unused), np.delete(consumer, unused))


def last_needed(uses: Uses, made_by: Column, read_until: Column) -> Column:
    """For each output, the later of its own time and those of the nodes that use it."""
    last = made_by.copy()
    np.maximum.at(last, uses.output, read_until[uses.consumer])
    return last


def find_launches(nodes: Nodes, hosts: Column, kernels: Column) -> tuple[Column, Column]:
    """Pairs those of `kernels` that bear a node's name with its run among `hosts`."""
    key = key_of(nodes.step, nodes.name)
    runs = Runs(key[hosts], nodes.start_ns[hosts])
    low, high = runs.with_key(key[kernels])
    kernels, low, high = (each[low < high] for each in (kernels, low, high))
    return hosts[runs.row[runs.latest(low, high, nodes.start_ns[kernels])]], kernels


def _inputs(nodes: Nodes) -> tuple[Column, Column, Column, Column]:
    """For each input of each node: the node, the position, and the producer's name and slot."""
    texts: Interner[str] = Interner()
    text = texts.column(chain.from_iterable(map(Call.inputs, nodes.calls)))
    offsets = offsets_of(np.array([len(call.inputs()) for call in nodes.calls], np.int64))
    low, high = offsets[nodes.call], offsets[nodes.call + 1]
    consumer, entry = np.repeat(np.arange(len(nodes)), high - low), expand_ranges(low, high)

    name = np.fromiter((nodes.name_numbers.get(each, -1) for each in texts), np.int64, len(texts))
    slot = np.zeros(len(texts), np.int64)
    listed = list(texts)
    for row in np.flatnonzero(name < 0).tolist():
        node, slot[row] = _without_suffix(listed[row])
        name[row] = nodes.name_numbers.get(node, -1)
    return consumer, entry - low[consumer], name[text[entry]], slot[text[entry]]


def _without_suffix(text: str) -> tuple[str, int]:
    for mark in (":", "/_"):
        node, _, number = text.rpartition(mark)
        if node and number.isdecimal() and len(number) < 10:
            return node, int(number) if mark == ":" else _ANY_SLOT
    return text, 0


def turns_of(key: Column, time: Column) -> tuple[Column, Column]:
    """Each row's rank in time among those with its key, and their number."""
    runs = Runs(key, time)
    low, high = runs.with_key(key)
    return np.argsort(runs.row) - low, high - low
