"""The arguments of ops and tensors as JSON, decoded only when someone asks."""

import numpy as np
from msgspec.json import encode

from tb_timeline_plugin.encoding.framing import LENGTH, VARINT, tag
from tb_timeline_plugin.encoding.json_text import (
    as_column,
    as_objects,
    concatenate,
    encode_each,
    encode_microseconds,
    encode_numbers,
    merge_objects,
)
from tb_timeline_plugin.encoding.wire import Fields, Messages
from tb_timeline_plugin.formats.raw_arguments import raw_arguments
from tb_timeline_plugin.formats.step_stats import nodes
from tb_timeline_plugin.formats.step_stats.labels import UNKNOWN_OP
from tb_timeline_plugin.model.columns import Column, Interner, factorize, join
from tb_timeline_plugin.model.numerics.dtypes import DTYPES
from tb_timeline_plugin.model.trace import PS_PER_NS, Trace

# A slice's category says what was stored for it: a NodeExecStats, a NodeOutput, or else JSON.
OP, KERNEL, TENSOR = "Op", "Kernel op", "Tensor"

_TYPE_NAMES = {number: dtype.name for number, dtype in DTYPES.items()}


def arguments(trace: Trace, slices: Column) -> list[bytes]:
    stored = as_column(raw_arguments(trace, slices))
    names, name = factorize(trace.slices.name[slices])
    category = np.array([trace.names.category[each] for each in names.tolist()], object)[name]
    ops, tensors = (category == OP) | (category == KERNEL), category == TENSOR
    stored[ops] = _of_ops(Fields(Messages.of(stored[ops].tolist())), category[ops] == KERNEL)
    stored[tensors] = _of_tensors(nodes.Outputs(Messages.of(stored[tensors].tolist())))
    return stored.tolist()


def _of_ops(fields: Fields, is_kernel: Column) -> Column:
    calls, call = nodes.decode_calls(fields, is_kernel)
    owners, keys, values = [], [], []

    def add(rows: Column, key: str | Column, texts: Column) -> None:
        owners.append(rows)
        keys.append(np.full(len(rows), encode(key), object) if isinstance(key, str) else key)
        values.append(texts)

    node, messages = nodes.in_file_order(fields, nodes.OUTPUT)
    outputs = nodes.Outputs(messages)
    slots = concatenate(b'"output', encode_numbers(outputs.slot), b'"')
    add(node, slots, types_and_shapes(outputs))

    scheduled = nodes.nanoseconds(fields, nodes.SCHEDULED)
    waited = nodes.nanoseconds(fields, nodes.START) - scheduled
    computed = nodes.nanoseconds(fields, nodes.OP_END) - nodes.nanoseconds(fields, nodes.OP_START)
    for key, time, known in (("queued_us", waited, scheduled > 0), ("compute_us", computed, True)):
        rows = np.flatnonzero(known & (time > 0) & (time < 10**15) & ~is_kernel)
        add(rows, key, encode_microseconds(time[rows] * PS_PER_NS))

    labels = fields.message(nodes.LABEL)
    is_plain = np.array([each.op == UNKNOWN_OP for each in calls], bool)[call]
    rows = np.flatnonzero((is_kernel | is_plain) & (labels.end > labels.start))
    add(rows, "details", encode_each(labels.take(rows).as_text()))

    more = as_objects(join(owners), np.concatenate(keys), np.concatenate(values), fields.count)
    heads = as_column([each.as_json() for each in calls])[call]
    return as_column([merge_objects(*pair) for pair in zip(heads, more, strict=True)])


def _of_tensors(outputs: nodes.Outputs) -> Column:
    buffers = outputs.buffers
    return concatenate(
        *(b'{"tensor":', types_and_shapes(outputs)),
        *(b',"allocator_name":', encode_each(buffers.allocators)[buffers.allocator]),
        *(b',"requested_bytes":', encode_numbers(buffers.requested)),
        *(b',"addr":', encode_numbers(buffers.address.view(np.uint64))),
        b"}",
    )


def types_and_shapes(outputs: nodes.Outputs) -> Column:
    """Like `float32[128,64]`."""
    description = Fields(outputs.descriptions)
    dtypes, shapes = description.integer(tag(1, VARINT)), description.message(tag(2, LENGTH))
    distinct: Interner[tuple[int, bytes]] = Interner()
    index = distinct.column(zip(dtypes.tolist(), shapes.as_bytes(), strict=True))
    encoded = Messages.of([shape for _, shape in distinct])
    owner, dims = nodes.in_file_order(Fields(encoded), tag(2, LENGTH))
    sizes = Fields(dims).integer(tag(1, VARINT))
    per_shape = np.split(sizes, np.searchsorted(owner, np.arange(1, len(distinct))))
    texts = [
        f"{_TYPE_NAMES.get(dtype, f'type {dtype}')}[{','.join(map(str, shape.tolist()))}]"
        for (dtype, _), shape in zip(distinct, per_shape, strict=False)
    ]
    return encode_each(texts)[index]
