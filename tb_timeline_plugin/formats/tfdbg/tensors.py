"""Health, type and shape from what each debug mode records of a tensor."""

import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from google.protobuf.message import DecodeError
from google_crc32c import value as crc32c

from tb_timeline_plugin.encoding.framing import LENGTH, VARINT, tag
from tb_timeline_plugin.encoding.protos import message_class
from tb_timeline_plugin.encoding.wire import Fields, Messages
from tb_timeline_plugin.model.columns import (
    Column,
    Interner,
    distinct_rows,
    lengths_of,
    offsets_of,
)
from tb_timeline_plugin.model.numerics.dtypes import DTYPES, DType, decode
from tb_timeline_plugin.model.numerics.tables import COUNTS, SIGNS, Health


class Mode(IntEnum):
    UNSPECIFIED = 0
    NO_TENSOR = 1
    CURT_HEALTH = 2
    CONCISE_HEALTH = 3
    FULL_HEALTH = 4
    SHAPE = 5
    FULL_NUMERICS = 6
    FULL_TENSOR = 7
    REDUCE_INF_NAN_THREE_SLOTS = 8


# What each place in a summary holds.
SUMMARIES = {
    Mode.CURT_HEALTH: ("id", "any"),
    Mode.CONCISE_HEALTH: ("id", "size", *COUNTS),
    Mode.FULL_HEALTH: ("id", "device", "dtype", "rank", "size", *COUNTS, *SIGNS),
    Mode.SHAPE: ("id", "dtype", "rank", "size", *["dimension"] * 6),
    Mode.REDUCE_INF_NAN_THREE_SLOTS: ("any",) * 3,
}
HEALTH_MODES = {*SUMMARIES, Mode.FULL_TENSOR} - {Mode.SHAPE}
COLUMNS = ("dtype", "shape", "size", *COUNTS, *SIGNS, "values_start", "values_length", "digest")

_DTYPE, _SHAPE, _CONTENT = tag(1, VARINT), tag(2, LENGTH), tag(4, LENGTH)
_MAX_RANK = 254
_MAX_FILLED_SIZE = 1 << 20
_COUNTED_AT_ONCE = 1 << 22
_LISTS = {
    "float32": ("float_val", "<f4"),
    "float64": ("double_val", "<f8"),
    "complex64": ("scomplex_val", "<f4"),
    "complex128": ("dcomplex_val", "<f8"),
    "float16": ("half_val", "<u2"),
    "bfloat16": ("half_val", "<u2"),
    "int64": ("int64_val", "<i8"),
    "uint32": ("uint32_val", "<u4"),
    "uint64": ("uint64_val", "<u8"),
    "bool": ("bool_val", "u1"),
}

Shape = tuple[int, ...]


class Described(NamedTuple):
    columns: dict[str, Column]
    shapes: Interner[Shape]
    values: list[bytes]  # `values_start` counts from the first of these.


def describe(tensors: Messages, mode: Column) -> Described:
    """A mode of 0 stands for a tensor that was not recorded."""
    columns = {name: np.full(len(mode), -1, np.int64) for name in COLUMNS}
    columns["health"] = np.full(len(mode), Health.UNKNOWN, np.uint8)
    result = Described(columns, Interner(), [])
    # Eager ops leave an empty message for an output of a type that the mode leaves out.
    is_empty = tensors.start == tensors.end
    columns["health"][is_empty & np.isin(mode, list(SUMMARIES))] = Health.NOT_FLOAT
    for each in (*SUMMARIES, Mode.FULL_TENSOR):
        if len(rows := np.flatnonzero((mode == each) & ~is_empty)):
            if each == Mode.FULL_TENSOR:
                _describe_full(result, rows, tensors.take(rows))
            else:
                _describe_summaries(result, rows, tensors.take(rows), SUMMARIES[each])
    others = [number for number, dtype in DTYPES.items() if not dtype.is_float]
    columns["health"][np.isin(columns["dtype"], others)] = Health.NOT_FLOAT
    return result


def _describe_summaries(
    result: Described, rows: Column, tensors: Messages, places: tuple[str, ...]
) -> None:
    columns = result.columns
    table, is_valid = _vectors(tensors, len(places))
    rows, table = rows[is_valid], table[is_valid]
    if signs_of_fault := [i for i, name in enumerate(places) if name in ("any", *COUNTS)]:
        is_bad = (table[:, signs_of_fault] != 0).any(axis=1)
        columns["health"][rows] = np.where(is_bad, Health.FAULT, Health.FINITE)
    with np.errstate(invalid="ignore"):
        numbers = np.maximum(table.astype(np.int64), -1)
    for place, name in enumerate(places):
        if name in COLUMNS:
            columns[name][rows] = numbers[:, place]
    if "rank" not in places:
        return
    rank = np.clip(numbers[:, places.index("rank")], 0, _MAX_RANK)
    if "dimension" in places:
        distinct, code = distinct_rows(rank, *numbers[:, -6:].T)
    else:
        distinct, code = distinct_rows(rank)
    shapes = [(-1,) * (rank - len(last)) + tuple(last[:rank]) for rank, *last in distinct]
    columns["shape"][rows] = result.shapes.column(shapes)[code]


def _vectors(tensors: Messages, width: int) -> tuple[Column, Column]:
    """A row of doubles for each tensor, and whether it is a vector of this width."""
    fields = Fields(tensors)
    content = fields.message(_CONTENT)
    is_valid = (fields.integer(_DTYPE) == 2) & (content.end - content.start == 8 * width)
    table = np.zeros((len(is_valid), width))
    if is_valid.any():
        shape = len(content.data) - 8 * width + 1, width
        windows = np.ndarray(shape, "<f8", content.data, strides=(1, 8))
        table = windows[content.start * is_valid]
    # The summary op can also give float32, and a writer may list the values one by one.
    for row in np.flatnonzero(~is_valid).tolist():
        dtype, data = _parse_values(tensors.data[tensors.start[row] : tensors.end[row]], width)
        if dtype.name in ("float32", "float64") and len(data) == width * _item_size(dtype):
            table[row], is_valid[row] = decode(dtype, data), True
    return table, is_valid


def _describe_full(result: Described, rows: Column, tensors: Messages) -> None:
    columns, fields = result.columns, Fields(tensors)
    encoded, code = fields.message(_SHAPE).factorize()
    shapes = [_parse_shape(each) for each in encoded]
    size = np.array([min(math.prod(s), 1 << 56) if min(s, default=0) >= 0 else -1 for s in shapes])
    size, number = size[code], fields.integer(_DTYPE)
    columns["shape"][rows] = result.shapes.column(shapes)[code]
    columns["size"][rows], columns["dtype"][rows] = size, number

    contents = fields.message(_CONTENT).as_bytes()
    for row in [row for row, content in enumerate(contents) if not content]:
        message = tensors.data[tensors.start[row] : tensors.end[row]]
        contents[row] = _parse_values(message, int(size[row]))[1]
    length = lengths_of(contents)
    columns["digest"][rows] = np.fromiter(map(crc32c, contents), np.int64, len(contents))
    stored = 0
    for each in np.unique(number).tolist():
        if not (dtype := DTYPES.get(each)) or not dtype.storage:
            continue
        whole = np.flatnonzero((number == each) & (length == size * _item_size(dtype)))
        data = b"".join([contents[row] for row in whole.tolist()])
        columns["values_start"][rows[whole]] = stored + offsets_of(length[whole])[:-1]
        columns["values_length"][rows[whole]] = length[whole]
        result.values.append(data)
        stored += len(data)
        if dtype.is_float:
            counts = _count(decode(dtype, data), offsets_of(size[whole]))
            for name, count in counts.items():
                columns[name][rows[whole]] = count
            is_bad = sum(counts[name] for name in COUNTS) > 0
            columns["health"][rows[whole]] = np.where(is_bad, Health.FAULT, Health.FINITE)


def _count(values: Column, offsets: Column) -> dict[str, Column]:
    """For each run of values. A complex number counts by its gravest part, and has no sign."""
    is_complex = values.dtype.kind == "c"
    names = COUNTS if is_complex else (*COUNTS, *SIGNS)
    totals = {name: np.zeros(len(offsets), np.int64) for name in names}
    for first in range(0, len(values), _COUNTED_AT_ONCE):
        part = values[first : first + _COUNTED_AT_ONCE]
        nan = np.isnan(part)
        infinite = np.isinf(part) & ~nan
        with np.errstate(invalid="ignore"):
            below = np.isneginf(part.real) | np.isneginf(part.imag) if is_complex else part < 0
            marks = [infinite & below, infinite & ~below, nan]
            if not is_complex:
                marks += [below & ~infinite, part == 0, (part > 0) & ~infinite]
        for name, mark in zip(names, marks, strict=True):
            totals[name] += np.searchsorted(np.flatnonzero(mark), offsets - first)
    return {name: np.diff(total) for name, total in totals.items()}


def _item_size(dtype: DType) -> int:
    return np.dtype(dtype.storage).itemsize


def _parse_shape(data: bytes) -> Shape:
    try:
        shape = message_class("DumpedTensor.Shape").FromString(data)
    except DecodeError:
        return (-1,)
    return tuple(dimension.size for dimension in shape.dim[:_MAX_RANK])


def _parse_values(message: bytes, size: int) -> tuple[DType, bytes]:
    """The values as `tensor_content` would hold them. In a short list, the last one repeats."""
    try:
        tensor = message_class("DumpedTensor").FromString(message)
    except DecodeError:
        return DType(""), b""
    dtype = DTYPES.get(tensor.dtype, DType(""))
    if tensor.tensor_content or not dtype.storage:
        return dtype, tensor.tensor_content or b"\0".join(tensor.string_val)
    name, storage = _LISTS.get(dtype.name, ("int_val", dtype.storage))
    data = tensor.float8_val or np.array(list(getattr(tensor, name))).astype(storage).tobytes()
    item_size = _item_size(dtype)
    if size <= _MAX_FILLED_SIZE:
        data += (data[-item_size:] or bytes(item_size)) * (size - len(data) // item_size)
    return dtype, data
