"""The blocks of memory that nodes allocated."""

from typing import NamedTuple

import numpy as np

from tb_timeline_plugin.encoding.framing import LENGTH, VARINT, tag
from tb_timeline_plugin.encoding.wire import Fields
from tb_timeline_plugin.formats.step_stats.clocks import Spans
from tb_timeline_plugin.formats.step_stats.dataflow import turns_of
from tb_timeline_plugin.formats.step_stats.nodes import (
    MEMORY,
    Nodes,
    from_microseconds,
    in_file_order,
)
from tb_timeline_plugin.model.columns import Column, index_in, join, key_of


class Blocks(NamedTuple):
    allocators: list[str]
    allocator: Column
    node: Column
    size: Column
    allocated_ns: Column
    freed_ns: Column


class AllocatorUse:
    """AllocatorMemoryUsed messages: one for each node and allocator that it used."""

    def __init__(self, nodes: Nodes) -> None:
        self.node, messages = in_file_order(nodes.fields, MEMORY)
        self.fields = Fields(messages)
        self.allocators, self.allocator = self.fields.message(tag(1, LENGTH)).distinct_texts()
        self.total_bytes, self.peak_bytes, self.bytes_in_use = (
            self.fields.integer(tag(number, VARINT)) for number in (2, 3, 5)
        )


def recorded_blocks(nodes: Nodes, spans: Spans, use: AllocatorUse) -> tuple[Blocks, int]:
    """Also how many were never freed. Those last until their step ends."""
    owner, records = in_file_order(use.fields, tag(6, LENGTH))
    fields = Fields(records)
    time, change = from_microseconds(fields.integer(tag(1, VARINT))), fields.integer(tag(2, VARINT))
    believable = spans.is_believable[use.node[owner]]
    taken, freed = (np.flatnonzero(believable & sign) for sign in (change > 0, change < 0))

    # A record names no block, so those of one node and size are taken to be freed in turn.
    def identity(rows: Column) -> Column:
        key = key_of(owner[rows], np.abs(change[rows]))
        return key_of(key, turns_of(key, time[rows])[0]).view(np.int64)

    free = index_in(identity(freed), identity(taken))
    node = use.node[owner[taken]]
    start, step_end = nodes.start_ns[node], spans.end[nodes.step[node]]
    # Records have whole microseconds, which can lie just outside their node.
    allocated_ns = np.clip(time[taken], start, start + nodes.duration_ns[node])
    freed_ns = np.where(free < 0, step_end, join([time[freed], [0]])[free])
    freed_ns = np.clip(freed_ns, allocated_ns, step_end)
    allocator = use.allocator[owner[taken]]
    blocks = Blocks(use.allocators, allocator, node, change[taken], allocated_ns, freed_ns)
    return blocks, int(np.count_nonzero(free < 0))


def blocks_of_tensors(nodes: Nodes, wanted: Column, last_needed_ns: Column) -> Blocks:
    """From the `wanted` outputs. A tensor in the place of one that still lives shares its block."""
    producer, outputs = nodes.outputs
    buffers = outputs.buffers
    size = np.where(buffers.allocated > 0, buffers.allocated, buffers.requested)
    is_named = np.array([bool(name) for name in buffers.allocators], bool)[buffers.allocator]
    rows = np.flatnonzero(wanted & is_named & (size > 0))
    place = np.where(buffers.address[rows] != 0, buffers.address[rows], -1 - rows)
    key = key_of(nodes.step[producer[rows]], buffers.allocator[rows], buffers.id[rows], place)
    made = nodes.start_ns[producer[rows]]
    order = np.lexsort((made, key))
    rows, key, made = rows[order], key[order], made[order]

    # Ranks keep each key's times above those of the key before, so one running maximum serves.
    times, rank = np.unique(join([made, last_needed_ns[rows]]), return_inverse=True)
    floor = np.unique(key, return_inverse=True)[1] * len(times)
    begins, reach = rank[: len(rows)] + floor, np.maximum.accumulate(rank[len(rows) :] + floor)
    firsts = np.flatnonzero(begins > join([[-1], reach[:-1]])[: len(rows)])
    lasts = join([firsts[1:], [len(rows)]])[: len(firsts)] - 1
    rows, freed_ns = rows[firsts], times[(reach - floor)[lasts]]
    allocator = buffers.allocator[rows]
    return Blocks(buffers.allocators, allocator, producer[rows], size[rows], made[firsts], freed_ns)
