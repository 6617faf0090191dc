"""One step's events, by the conventions of TensorFlow's timelines."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Literal

import numpy as np
from msgspec.json import encode
from tensorboard.compat.proto.tensor_description_pb2 import TensorDescription

from tb_timeline_plugin.encoding.json_text import (
    as_column,
    concatenate,
    encode_each,
    encode_numbers,
)
from tb_timeline_plugin.export.writer import Value, batch, events, metadata
from tb_timeline_plugin.formats.step_stats.dataflow import (
    Uses,
    find_launches,
    find_uses,
    last_needed,
)
from tb_timeline_plugin.formats.step_stats.nodes import END, START, Nodes
from tb_timeline_plugin.model.columns import Column, Interner, join, opens_run

OpTime = Literal["schedule", "gpu", "all"]

_ALLOCATORS_PID = 0
# Beyond these, NumPy finds a free lane faster than a loop does.
_SCANNED_LANES = 32


class StepEvents:
    """Times are whole microseconds, as recorded."""

    def __init__(self, nodes: Nodes, op_time: OpTime) -> None:
        self._nodes = nodes
        self._start = nodes.fields.integer(START[0])
        self._end = self._start + nodes.fields.integer(END[0])
        self._is_as_recorded = op_time == "schedule"
        if not self._is_as_recorded:
            self._cover_kernels(from_first=op_time == "gpu")
        self._pid = 2 * nodes.device + 1
        self._lane = np.zeros(len(nodes), np.int64)
        for low, high in pairwise([*np.flatnonzero(opens_run(nodes.device)), len(nodes)]):
            self._lane[low:high] = _first_free_lanes(self._start[low:high], self._end[low:high])

    def batches(self, dataflow: bool, memory: bool) -> Iterator[bytes]:
        yield metadata("process_name", {"name": "Allocators"}, pid=_ALLOCATORS_PID)
        for index, device in enumerate(self._nodes.devices):
            yield metadata("process_name", {"name": f"{device.name} Compute"}, pid=2 * index + 1)
            yield metadata("process_name", {"name": f"{device.name} Tensors"}, pid=2 * index + 2)
        yield self._ops()
        if dataflow or memory:
            uses, names = find_uses(self._nodes), encode_each(self._nodes.tensor_names())
            if dataflow:
                yield self._arrows(uses, names)
            if memory:
                yield from self._tensors(uses, names)

    def _cover_kernels(self, from_first: bool) -> None:
        nodes = self._nodes
        lists_all = nodes.on_devices(["/stream:all" in device.name for device in nodes.devices])
        runs_ops = nodes.on_devices(["/job" in device.name for device in nodes.devices])
        op, kernel = find_launches(
            nodes, np.flatnonzero(runs_ops & ~lists_all), np.flatnonzero(lists_all)
        )
        np.maximum.at(self._end, op, self._end[kernel])
        if from_first:
            self._start[op] = self._start[kernel]
            np.minimum.at(self._start, op, self._start[kernel])

    def _ops(self) -> bytes:
        calls, call = self._nodes.calls, self._nodes.call
        ops = events(
            ph="X",
            cat="Op",
            name=encode_each([each.op for each in calls])[call],
            pid=self._pid,
            tid=self._lane,
            ts=self._start,
            dur=self._end - self._start,
            args=as_column([each.as_json() for each in calls])[call],
        )
        return batch(ops)

    def _arrows(self, uses: Uses, names: Column) -> bytes:
        pid, lane = self._pid, self._lane
        source, target = self._nodes.outputs[0][uses.output], uses.consumer
        crosses = (pid[source] != pid[target]) | (lane[source] != lane[target])
        source, target = source[crosses], target[crosses]
        leaves, arrives = self._end[source], self._start[target]
        if self._is_as_recorded:
            # A consumer may start while its producer is still tidying up.
            max_flow_start = np.maximum(arrives, self._start[source])
            leaves = np.minimum(leaves, max_flow_start)
        shared: dict[str, Value] = {"cat": "DataFlow", "name": names[uses.output[crosses]]}
        ids = np.arange(len(source))
        return batch(
            events(ph="s", **shared, pid=pid[source], tid=lane[source], ts=leaves, id=ids),
            events(ph="t", **shared, pid=pid[target], tid=lane[target], ts=arrives, id=ids),
        )

    def _tensors(self, uses: Uses, names: Column) -> Iterator[bytes]:
        node, outputs = self._nodes.outputs
        created, lane = self._start[node], self._lane[node]
        deleted = last_needed(uses, self._end[node], self._end - 1)
        descriptions: Interner[bytes] = Interner()
        description = descriptions.column(outputs.descriptions.as_bytes())
        texts = [str(TensorDescription.FromString(each)).replace('"', "") for each in descriptions]
        snapshots = concatenate(b'{"snapshot":{"tensor_description":', encode_each(texts), b"}}")
        shared: dict[str, Value] = {"cat": "Tensor", "name": names, "pid": self._pid[node] + 1}
        ids, seen = np.arange(len(node)), np.maximum(self._end[node] - 1, created)
        yield batch(
            events(ph="N", **shared, tid=lane, ts=created, id=ids),
            events(ph="O", **shared, tid=lane, ts=seen, id=ids, args=snapshots[description]),
        )
        yield batch(events(ph="D", **shared, tid=0, ts=deleted, id=ids))

        buffers = outputs.buffers
        for index, allocator in enumerate(buffers.allocators):
            if allocator:
                own = buffers.allocator == index
                yield _counter(allocator, created[own], deleted[own], buffers.requested[own])


def _counter(allocator: str, created: Column, deleted: Column, size: Column) -> bytes:
    time, change = join([created, deleted]), join([size, -size])
    order = np.lexsort((change, time))
    # Frees come first in each microsecond, even that of a tensor made in it.
    level = np.maximum(np.cumsum(change[order]), 0)
    args = concatenate(b"{%b:" % encode(allocator), encode_numbers(level), b"}")
    place: dict[str, Value] = {"pid": _ALLOCATORS_PID, "tid": 0}
    return batch(events(ph="C", cat="Memory", name=allocator, **place, ts=time[order], args=args))


def _first_free_lanes(start: Column, end: Column) -> list[int]:
    """In the file's order, each op takes the first lane that ended before its start."""
    lanes = []
    near = [0]  # Where the first lanes end.
    far, far_count = np.full(len(start) + 1, np.iinfo(np.int64).min), 0
    for begins, ends in zip(start.tolist(), end.tolist(), strict=True):
        for lane, busy_until in enumerate(near):
            if begins > busy_until:
                near[lane] = ends
                break
        else:
            lane = len(near)
            if lane < _SCANNED_LANES:
                near.append(ends)
            else:
                beyond = int((far[: far_count + 1] < begins).argmax())
                far[beyond], far_count = ends, max(far_count, beyond + 1)
                lane += beyond
        lanes.append(lane)
    return lanes
