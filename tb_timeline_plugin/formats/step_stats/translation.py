"""Places the nodes of traced steps on tracks and in time."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from msgspec.json import encode

from tb_timeline_plugin.encoding.json_text import concatenate, encode_each, encode_numbers
from tb_timeline_plugin.encoding.wire import Messages
from tb_timeline_plugin.formats import meanings
from tb_timeline_plugin.formats.interface import append_to
from tb_timeline_plugin.formats.step_stats import clocks
from tb_timeline_plugin.formats.step_stats.arguments import KERNEL, OP, TENSOR, types_and_shapes
from tb_timeline_plugin.formats.step_stats.blocks import (
    AllocatorUse,
    Blocks,
    blocks_of_tensors,
    recorded_blocks,
)
from tb_timeline_plugin.formats.step_stats.dataflow import find_launches, find_uses, last_needed
from tb_timeline_plugin.formats.step_stats.labels import UNKNOWN_OP, Call
from tb_timeline_plugin.formats.step_stats.nodes import Nodes
from tb_timeline_plugin.formats.step_stats.outline import Device
from tb_timeline_plugin.model.assembly.draft import TIME_LIMIT_PS, Draft, DraftTrack, Name
from tb_timeline_plugin.model.assembly.table import Table
from tb_timeline_plugin.model.columns import Column, Interner, group_rows, index_in, join, key_of
from tb_timeline_plugin.model.trace import PS_PER_NS, FlowKind, Kind, Process, Role

_SESSION = Process("Session", "host")
_THREADS_DEVICE = "/host:CPU"
_REMOTE_TASK = re.compile(r"/job:(?!localhost/).*?/task:\d+")
_LIMIT_NS = TIME_LIMIT_PS // PS_PER_NS


class Translator:
    """Call `add` with a few steps at a time, and then `finish`."""

    def __init__(self, draft: Draft, arguments: Path) -> None:
        draft.producer = "TensorFlow"
        self._draft, self._arguments = draft, arguments
        self._zero_ns: int | None = None
        self._tracks: dict[tuple[object, ...], int] = {}
        self._spans = Table(start=np.int64, end=np.int64)
        self._event_steps: list[Column] = []
        self._sample_steps: list[Column] = []
        self._block_count = 0

    def add(self, steps: Sequence[Sequence[Device]]) -> None:
        draft, nodes = self._draft, Nodes(steps)
        draft.notices.add("damaged_events", "Damaged ops are left out.", nodes.damaged_count)
        clocks.align_clocks(nodes, draft.notices)
        spans = clocks.step_spans(nodes, len(steps))
        if self._zero_ns is None:
            draft.zero_us = int(np.sort(spans.start)[len(steps) // 2]) // 1000
            self._zero_ns = draft.zero_us * 1000
            draft.zero_epoch_ns = self._zero_ns if self._zero_ns >= meanings.YEAR_2000_NS else None

        stored_at = append_to(self._arguments, nodes.encoded.data)
        first_row = self._add_ops(nodes, steps, stored_at)
        producer, uses = nodes.outputs[0], find_uses(nodes)
        draft.link_rows(FlowKind.DATA, first_row + producer[uses.output], first_row + uses.consumer)
        end_ns = nodes.start_ns + nodes.duration_ns
        needed_until = last_needed(uses, end_ns[producer], end_ns * spans.is_believable)
        self._add_tensors(nodes, spans.is_believable[producer], needed_until, stored_at)
        self._add_memory(nodes, spans, needed_until)

        # A step holds only what starts before its end, and its last op may take no time.
        end = self._time(spans.end)
        end[nodes.step[nodes.start_ns == spans.end[nodes.step]]] += 1
        self._spans.add(start=self._time(spans.start), end=end)

    def finish(self, numbers: Sequence[int], details: Sequence[Mapping[str, object]]) -> None:
        """Takes each step's number, and the arguments for its slice."""
        draft, start, end = self._draft, self._spans["start"], self._spans["end"]
        if not len(draft.events):
            return
        shift = clocks.shifts_apart(start, end)
        for times, steps in (
            (draft.events["start"], self._event_steps),
            (draft.samples["time"], self._sample_steps),
        ):
            times += shift[join(steps)] * (np.abs(times) < TIME_LIMIT_PS)
        message = (
            "Steps that overlap in time are drawn one after another, so that each keeps its ops."
        )
        draft.notices.add("overlapping_steps", message, np.count_nonzero(shift))

        pairs = zip(numbers, details, strict=True)
        texts = [encode({"step_num": number, **more}) for number, more in pairs]
        first = draft.events.add(
            track=self._track(_SESSION, meanings.STEPS_LINE, "derived", nests=True, order=-1),
            start=start + shift,
            duration=end - start,
            name=draft.names.column(Name(f"Step {number}", "", "Step") for number in numbers),
            **self._store(texts),
        )
        draft.markers.add(row=first + np.arange(len(start)), number=np.array(numbers, np.int64))

    def _time(self, nanoseconds: Column) -> Column:
        return np.clip(nanoseconds - (self._zero_ns or 0), -_LIMIT_NS, _LIMIT_NS) * PS_PER_NS

    def _track(
        self, process: Process, name: str, role: Role, nests: bool = False, order: int = 0
    ) -> int:
        key = (process, name, role, nests, order)
        if key not in self._tracks:
            self._tracks[key] = self._draft.add_track(DraftTrack(*key))
        return self._tracks[key]

    def _store(self, texts: Sequence[bytes]) -> dict[str, Column]:
        stored = Messages.of(texts)
        return _stored(stored, append_to(self._arguments, stored.data))

    def _add_events(
        self, step: Column, start_ns: Column, duration_ns: Column, **columns: Column | int
    ) -> int:
        start = self._time(start_ns)
        duration = np.clip(duration_ns, -_LIMIT_NS, _LIMIT_NS) * PS_PER_NS
        first = self._draft.events.add(start=start, duration=duration, **columns)
        self._event_steps.append(len(self._spans) + step)
        far = np.flatnonzero(np.abs(start) == TIME_LIMIT_PS)
        recorded = zip((first + far).tolist(), (start_ns[far] / 1000).tolist(), strict=True)
        self._draft.clipped_starts.update(recorded)
        return first

    def _add_ops(self, nodes: Nodes, steps: Sequence[Sequence[Device]], stored_at: int) -> int:
        by_thread = nodes.on_devices([device.name == _THREADS_DEVICE for device in nodes.devices])
        thread = nodes.thread * by_thread
        examples, place = group_rows(nodes.device, thread)
        device_names = [[device.name for device in step if device.nodes] for step in steps]
        stream_gpus = [meanings.find_stream_gpus(names) for names in device_names]
        has_executors = [any(name.startswith("/job:") for name in names) for names in device_names]
        tracks = [
            self._op_track(
                nodes.devices[nodes.device[row]],
                int(thread[row]),
                stream_gpus[nodes.step[row]],
                has_executors[nodes.step[row]],
            )
            for row in examples.tolist()
        ]
        is_kernel = np.zeros(len(nodes.calls), bool)
        is_kernel[nodes.call] = nodes.is_kernel
        names = self._draft.names.column(
            map(_op_name, nodes.calls, is_kernel.tolist(), strict=True)
        )
        track = np.array(tracks, np.int32)[place]
        first = self._add_events(
            nodes.step,
            nodes.start_ns,
            nodes.duration_ns,
            track=track,
            name=names[nodes.call],
            **_stored(nodes.encoded, stored_at),
        )
        is_work = np.array([each.role == "work" for each in self._draft.tracks], bool)[track]
        hosts, kernels = find_launches(
            nodes,
            np.flatnonzero(is_work & ~nodes.is_kernel),
            np.flatnonzero(is_work & nodes.is_kernel),
        )
        self._draft.link_rows(FlowKind.LAUNCH, first + hosts, first + kernels)
        return first

    def _op_track(
        self, device: Device, thread: int, stream_gpus: set[str], has_executors: bool
    ) -> int:
        if meanings.is_stream_device(device.name):
            gpu, _, stream = device.name.rpartition("/")
            role = meanings.stream_device_role(device.name, stream_gpus)
            process = Process(gpu or device.name, "device")
            return self._track(process, stream, role, order=role != "work")
        if device.name == _THREADS_DEVICE:
            # The host tracer sees again, thread by thread, the ops that the executors list.
            role = "derived" if has_executors else "work"
            name = f"{device.thread_names.get(thread, 'Thread')} {thread}"
            return self._track(_host(device), name, role, nests=True)
        return self._track(_host(device), "Ops", "work")

    def _add_tensors(self, nodes: Nodes, wanted: Column, until_ns: Column, stored_at: int) -> None:
        producer, outputs = nodes.outputs
        rows = np.flatnonzero(wanted)
        node = producer[rows]
        tracks = [self._track(_host(d), "Tensors", "lifetimes", order=1) for d in nodes.devices]
        texts: Interner[str] = Interner()
        text = texts.column(nodes.tensor_names())
        names = self._draft.names.column(Name(each, "", TENSOR, Kind.WORK) for each in texts)
        self._add_events(
            nodes.step[node],
            nodes.start_ns[node],
            until_ns[rows] - nodes.start_ns[node],
            track=np.array(tracks, np.int32)[nodes.device[node]],
            name=names[text[rows]],
            **_stored(outputs.encoded.take(rows), stored_at),
        )

    def _add_memory(self, nodes: Nodes, spans: clocks.Spans, needed_until: Column) -> None:
        draft, use = self._draft, AllocatorUse(nodes)
        recorded, never_freed = recorded_blocks(nodes, spans, use)
        producer = nodes.outputs[0]
        lacks_records = ~np.isin(nodes.step[producer], nodes.step[recorded.node])
        wanted = lacks_records & spans.is_believable[producer]
        estimated = blocks_of_tensors(nodes, wanted, needed_until)
        message = "Memory that outlives its traced step is counted until that step ends."
        draft.notices.add("unfreed_memory", message, never_freed, "info")
        message = "Where a step has no allocation records, memory is estimated from its tensors."
        draft.notices.add("estimated_memory", message, len(estimated.node), "info")
        for blocks in (recorded, estimated):
            self._add_blocks(nodes, blocks)

        # The blocks are the step's own. This level also holds variables and all else.
        rows = np.flatnonzero((use.bytes_in_use > 0) & spans.is_believable[use.node])
        node = use.node[rows]
        names, name = _allocator_names(nodes, node, use.allocators, use.allocator[rows])
        draft.samples.add(
            counter=draft.counters.column((_SESSION, f"{n} bytes in use") for n in names)[name],
            time=self._time(nodes.start_ns[node] + nodes.duration_ns[node]),
            value=use.bytes_in_use[rows],
        )
        self._sample_steps.append(len(self._spans) + nodes.step[node])

    def _add_blocks(self, nodes: Nodes, blocks: Blocks) -> None:
        """Each is two marks, named and described as TensorFlow's profiler does it."""
        draft, count = self._draft, len(blocks.node)
        if not count:
            return
        names, allocator = _allocator_names(nodes, blocks.node, blocks.allocators, blocks.allocator)
        # A block that is as large as an output of its node is taken to be that output.
        producer, outputs = nodes.outputs
        sizes = (outputs.buffers.requested, outputs.buffers.allocated)
        held = join([key_of(producer, size) for size in sizes])
        output = index_in(held, key_of(blocks.node, blocks.size).view(np.int64))
        shapes = join([*[types_and_shapes(outputs)] * len(sizes), encode_each([""])], object)
        texts = concatenate(
            *(b'{"allocator_name":', encode_each(names)[allocator]),
            *(b',"allocation_bytes":', encode_numbers(blocks.size)),
            *(b',"tf_op":', encode_each(list(nodes.name_numbers))[nodes.name[blocks.node]]),
            *(b',"shape":', shapes[output]),
            b"}",
        )
        stored = self._store(texts.tolist())
        time = join([blocks.allocated_ns, blocks.freed_ns])
        # At one time: frees, then allocations, then the frees of those.
        turn = join([np.ones(count), 2 * (blocks.freed_ns == blocks.allocated_ns)])
        order = np.lexsort((turn, time, np.tile(nodes.step[blocks.node], 2)))
        is_free, block = np.divmod(order, count)
        marks = ("MemoryAllocation", "MemoryDeallocation")
        first = self._add_events(
            nodes.step[blocks.node[block]],
            time[order],
            np.zeros(2 * count, np.int64),
            track=self._track(_SESSION, "Allocations", "derived", nests=True),
            name=draft.names.column(Name(each, "", "Memory", Kind.MARK) for each in marks)[is_free],
            **{key: column[block] for key, column in stored.items()},
        )
        draft.allocations.add(
            allocator=draft.allocators.column((_SESSION, name) for name in names)[allocator[block]],
            row=first + np.arange(2 * count),
            change=blocks.size[block] * (1 - 2 * is_free),
            total=-1,
            address=self._block_count + 1 + block,  # Records have none; this pairs the two marks.
        )
        self._block_count += count


def _op_name(call: Call, is_kernel: bool) -> Name:
    label = "" if call.op in (UNKNOWN_OP, call.name) else call.op
    return Name(call.name or "(unnamed)", label, KERNEL if is_kernel else OP)


def _host(device: Device) -> Process:
    return Process(device.name or "(unnamed device)", "host")


def _stored(messages: Messages, stored_at: int) -> dict[str, Column]:
    return {"args_start": stored_at + messages.start, "args_length": messages.end - messages.start}


def _allocator_names(
    nodes: Nodes, node: Column, allocators: list[str], allocator: Column
) -> tuple[list[str], Column]:
    """The devices of one task share their allocators, and those of two tasks do not."""
    tasks: Interner[str] = Interner()
    found = (_REMOTE_TASK.match(device.name) for device in nodes.devices)
    task = tasks.column(each[0] if each else "" for each in found)[nodes.device[node]]
    pairs, index = np.unique(allocator * np.int64(len(tasks)) + task, return_inverse=True)
    listed = list(tasks)
    parts = (divmod(pair, len(tasks)) for pair in pairs.tolist())
    return [f"{allocators[a] or 'Memory'} {listed[t]}".strip() for a, t in parts], index
