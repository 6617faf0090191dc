"""How the frameworks say who allocated a block, and for what."""

import math
import re
from typing import Any

import msgspec
import numpy as np

from tb_timeline_plugin.formats import arguments_of
from tb_timeline_plugin.model.allocations import Allocation, AllocatorState
from tb_timeline_plugin.model.columns import Column, factorize, index_in
from tb_timeline_plugin.model.numerics.dtypes import DTYPES
from tb_timeline_plugin.model.trace import Trace

# What users call, as opposed to the runtime's own functions below it.
_CALL = re.compile(r"aten::|PjitFunction\(")
_CALLER = re.compile(r"nn\.Module: |\w+Backward\d*$")
_NOT_AN_ALLOCATOR = re.compile(r"(?!.*[Aa]llocat)")
_XLA_SHAPE = re.compile(r"(\w+)(\[[^\]]*\])")
_NO_OP = ("", "dummy")
# Flows may form a loop.
_MAX_LEVELS = 256


class _Arguments(msgspec.Struct, gc=False):
    tf_op: Any = None
    shape: Any = None
    data_type: Any = None
    bytes_reserved: Any = None
    bytes_available: Any = None
    peak_bytes_in_use: Any = None
    fragmentation: Any = None
    total_reserved: Any = msgspec.field(default=None, name="Total Reserved")


_decode = msgspec.json.Decoder(_Arguments).decode


def describe_allocations(trace: Trace, events: Column) -> list[Allocation]:
    """`events` are the slices of memory events."""
    ops = _allocating_ops(trace, events)
    callers = _nearest(trace, _parents(trace, ops), _CALLER)
    rows = zip(
        map(_parse, arguments_of(trace, events)),
        _names(trace, ops),
        _names(trace, callers),
        np.where(ops >= 0, ops, events).tolist(),
        strict=True,
    )
    return [
        Allocation(
            op if _text(found.tf_op) in _NO_OP else found.tf_op,
            caller.removeprefix("nn.Module: "),
            *_shape_and_type(found),
            slice_id,
            _state(found),
        )
        for found, op, caller, slice_id in rows
    ]


def _allocating_ops(trace: Trace, events: Column) -> Column:
    """`aten::conv2d`, not the `aten::empty` four calls below it."""
    parents = _parents(trace, events)
    calls = _nearest(trace, parents, _CALL, across_threads=True)
    climbing = np.flatnonzero(calls >= 0)
    while len(climbing):
        above = _parents(trace, calls[climbing])
        is_call = _matches(trace, above, _CALL)
        climbing = climbing[is_call]
        calls[climbing] = above[is_call]
    return np.where(calls >= 0, calls, _nearest(trace, parents, _NOT_AN_ALLOCATOR))


def _nearest(
    trace: Trace, slices: Column, pattern: re.Pattern[str], across_threads: bool = False
) -> Column:
    """Each slice itself or the first one above it whose name fits, or -1."""
    at, index = np.unique(slices, return_inverse=True)
    found = np.full(len(at), -1)
    rows = np.arange(len(at))
    for _ in range(_MAX_LEVELS):
        fits = _matches(trace, at, pattern)
        found[rows[fits]] = at[fits]
        goes_on = ~fits & (at >= 0)
        rows, at = rows[goes_on], at[goes_on]
        if not len(at):
            break
        above = _parents(trace, at)
        if across_threads and len(trace.flows.source):
            flow = index_in(trace.flows.target, at)
            above = np.where((above < 0) & (flow >= 0), trace.flows.source[flow], above)
        at = above
    return found[index]


def _parents(trace: Trace, slices: Column) -> Column:
    return np.where(slices >= 0, trace.slices.parent[slices], -1)


def _matches(trace: Trace, slices: Column, pattern: re.Pattern[str]) -> Column:
    names, index = factorize(trace.slices.name[slices])
    fits = [bool(pattern.match(trace.names.text[name])) for name in names.tolist()]
    return np.array(fits, bool)[index] & (slices >= 0)


def _names(trace: Trace, slices: Column) -> list[str]:
    names = np.where(slices >= 0, trace.slices.name[slices], -1)
    return [trace.names.text[name] if name >= 0 else "" for name in names.tolist()]


def _parse(arguments: bytes) -> _Arguments:
    try:
        return _decode(arguments)
    except ValueError, RecursionError:  # The slice's details show such arguments as text.
        return _Arguments()


def _shape_and_type(found: _Arguments) -> tuple[str, str]:
    if xla := _XLA_SHAPE.match(_text(found.shape)):
        return xla[2], xla[1]
    dtype = DTYPES.get(found.data_type) if isinstance(found.data_type, int) else None
    return _text(found.shape), dtype.name if dtype else ""


def _state(found: _Arguments) -> AllocatorState:
    """Allocators that do not keep a figure write 0."""
    return AllocatorState(
        _positive(found.total_reserved) or _positive(found.bytes_reserved),
        _positive(found.bytes_available),
        _positive(found.peak_bytes_in_use),
        _positive(found.fragmentation),
    )


def _positive(value: object) -> Any:
    return value if isinstance(value, int | float) and 0 < value < math.inf else None


def _text(value: object) -> str:
    return value if isinstance(value, str) else ""
