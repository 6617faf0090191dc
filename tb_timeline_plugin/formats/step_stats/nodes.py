"""NodeExecStats messages as columns."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

from tb_timeline_plugin.encoding.framing import LENGTH, VARINT, tag
from tb_timeline_plugin.encoding.wire import Fields, Messages
from tb_timeline_plugin.formats.meanings import is_stream_device
from tb_timeline_plugin.formats.step_stats.labels import Call, parse_kernel, parse_node
from tb_timeline_plugin.formats.step_stats.outline import Device
from tb_timeline_plugin.model.columns import Column, Interner, group_order, lengths_of

NAME, MEMORY, OUTPUT, LABEL = (tag(number, LENGTH) for number in (1, 6, 7, 8))
# Each time in microseconds, and its twin in nanoseconds.
START, OP_START, OP_END, END, SCHEDULED = (
    (tag(micros, VARINT), tag(nanos, VARINT))
    for micros, nanos in ((2, 13), (3, 14), (4, 15), (5, 16), (9, 17))
)

_THREAD_ID = tag(10, VARINT)
# So that the sum of two times in nanoseconds cannot overflow. It is in the year 2116.
_MAX_US = 2**62 // 1000 - 1


def nanoseconds(fields: Fields, time: tuple[int, int]) -> Column:
    """Old versions of TensorFlow, and the GPU tracer, write only microseconds."""
    micros, nanos = map(fields.integer, time)
    nanos = np.clip(nanos, -_MAX_US * 1000, _MAX_US * 1000)
    return np.where(nanos != 0, nanos, from_microseconds(micros))


def from_microseconds(micros: Column) -> Column:
    return np.clip(micros, -_MAX_US, _MAX_US) * 1000


def in_file_order(fields: Fields, field: int) -> tuple[Column, Messages]:
    """The messages of a repeated field, and their owners."""
    owner, messages = fields.repeated(field)
    order = group_order(owner)
    return owner[order], messages.take(order)


def decode_calls(fields: Fields, is_kernel: Column) -> tuple[list[Call], Column]:
    """The distinct calls, and each node's index among them."""
    keys: Interner[tuple[bool, bytes, bytes]] = Interner()
    names, labels = (fields.message(field).as_bytes() for field in (NAME, LABEL))
    index = keys.column(zip(is_kernel.tolist(), names, labels, strict=True))
    calls = [
        (parse_kernel if on_gpu else parse_node)(
            name.decode(errors="replace"), label.decode(errors="replace")
        )
        for on_gpu, name, label in keys
    ]
    return calls, index


class Buffers(NamedTuple):
    """The memory behind tensors."""

    allocators: list[str]
    allocator: Column
    requested: Column
    allocated: Column
    id: Column
    address: Column


class Outputs:
    """NodeOutput messages."""

    def __init__(self, messages: Messages) -> None:
        self.encoded = messages
        fields = Fields(messages)
        self.slot = fields.integer(tag(1, VARINT))
        self.descriptions = fields.message(tag(3, LENGTH))

    @cached_property
    def buffers(self) -> Buffers:
        fields = Fields(Fields(self.descriptions).message(tag(4, LENGTH)))
        sizes_and_ids = (fields.integer(tag(number, VARINT)) for number in (1, 2, 4, 6))
        return Buffers(*fields.message(tag(3, LENGTH)).distinct_texts(), *sizes_and_ids)


class Nodes:
    """The sound nodes of some steps, in order of step and device, and then as in the file."""

    def __init__(self, steps: Sequence[Sequence[Device]]) -> None:
        self.devices = list(chain.from_iterable(steps))
        self.device_step = np.repeat(np.arange(len(steps)), lengths_of(steps))
        per_device = [device.nodes for device in self.devices]
        self.device = np.repeat(np.arange(len(per_device)), lengths_of(per_device))
        self.encoded = Messages.of(list(chain.from_iterable(per_device)))
        self.fields = Fields(self.encoded)
        self.damaged_count = np.count_nonzero(self.fields.damaged)
        if self.damaged_count:
            sound = np.flatnonzero(~self.fields.damaged)
            self.device, self.encoded = self.device[sound], self.encoded.take(sound)
            self.fields = Fields(self.encoded)

        self.step = self.device_step[self.device]
        self.is_kernel = self.on_devices([is_stream_device(d.name) for d in self.devices])
        self.calls, self.call = decode_calls(self.fields, self.is_kernel)
        self.thread = self.fields.integer(_THREAD_ID)
        self.start_ns = nanoseconds(self.fields, START)
        self.duration_ns = nanoseconds(self.fields, END)

    def __len__(self) -> int:
        return len(self.device)

    def on_devices(self, chosen: Sequence[bool]) -> Column:
        return np.array(chosen, bool)[self.device]

    @cached_property
    def name_numbers(self) -> dict[str, int]:
        names = dict.fromkeys([call.name for call in self.calls])
        return {name: number for number, name in enumerate(names)}

    @cached_property
    def name(self) -> Column:
        numbers = self.name_numbers
        return np.array([numbers[call.name] for call in self.calls], np.int32)[self.call]

    @cached_property
    def outputs(self) -> tuple[Column, Outputs]:
        """The node of each output, and the outputs."""
        node, messages = in_file_order(self.fields, OUTPUT)
        return node, Outputs(messages)

    def tensor_names(self) -> list[str]:
        """For each output."""
        node, outputs = self.outputs
        names = list(self.name_numbers)
        pairs = zip(self.name[node].tolist(), outputs.slot.tolist(), strict=True)
        return [f"{names[name]}:{slot}" if slot else names[name] for name, slot in pairs]
