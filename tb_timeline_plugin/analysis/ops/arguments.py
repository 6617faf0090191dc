"""What slices' arguments say about shapes, origin and the amount of work."""

import re
from collections.abc import Callable, Iterator
from typing import Any

import msgspec
import numpy as np
from msgspec import Struct, field

from tb_timeline_plugin.analysis.remembered import remembered
from tb_timeline_plugin.analysis.work import Part, work_in
from tb_timeline_plugin.model.columns import Column, Interner
from tb_timeline_plugin.model.trace import Side, Trace

# Each slice's arguments as a JSON object, which only the trace's format can give.
Arguments = Callable[[Trace, Column], list[bytes]]

_BATCH = 1 << 15
_COPY_SIZE = re.compile(r"\b(?:size|num_bytes):(\d{1,18})")


class Facts(Struct, gc=False):
    input_dims: Any = field(name="Input Dims", default=None)
    input_dims_2021: Any = field(name="Input dims", default=None)
    shape: Any = None
    shapes: Any = None
    shape_with_layout: Any = None
    tf_op: Any = None
    level_0: Any = field(name="level 0", default=None)
    name: Any = None
    hlo_op: Any = None
    hlo_category: Any = None
    flops: Any = None
    bytes_accessed: Any = None
    bytes: Any = None
    memcpy_details: Any = None


_decode = msgspec.json.Decoder(Facts).decode


def shape_of(facts: Facts) -> str:
    dims = facts.input_dims or facts.input_dims_2021
    return str(dims or facts.shape or facts.shapes or facts.shape_with_layout or "")


def origin_of(facts: Facts) -> str:
    """The framework's op that a kernel or an XLA instruction was made for."""
    tf_op = None if facts.tf_op == "XlaModule:" else facts.tf_op
    return str(tf_op or facts.level_0 or (facts.hlo_op and facts.name) or "").removesuffix(":")


def flops_of(facts: Facts) -> float:
    return 0 if _is_asynchronous(facts) else _amount(facts.flops)


def bytes_of(facts: Facts) -> float:
    if _is_asynchronous(facts):
        return 0
    copied = facts.memcpy_details and _COPY_SIZE.search(str(facts.memcpy_details))
    return _amount(copied[1] if copied else facts.bytes_accessed or facts.bytes)


def _is_asynchronous(facts: Facts) -> bool:
    """The work goes on between two instructions, so neither one's time gives a rate."""
    return isinstance(facts.hlo_category, str) and facts.hlo_category.endswith(("-start", "-done"))


def _amount(value: Any) -> float:
    try:
        number = float(value or 0)
    except TypeError, ValueError, OverflowError:
        return 0
    return number if 0 < number < 1e30 else 0


def facts_of(trace: Trace, arguments: Arguments, ids: Column) -> Iterator[Facts]:
    for first in range(0, len(ids), _BATCH):
        for text in arguments(trace, ids[first : first + _BATCH]):
            try:
                yield _decode(text)
            except msgspec.DecodeError, UnicodeError, RecursionError:
                yield Facts()


@remembered
def _examples(trace: Trace, arguments: Arguments, side: Side) -> tuple[Column, list[Facts]]:
    """Names, and the arguments of one slice of each."""
    work = work_in(trace, side, Part())
    position = np.full(len(trace.names.text), -1, np.int32)
    position[work.name] = np.arange(len(work.name), dtype=np.int32)
    names = np.flatnonzero(position >= 0)
    return names, list(facts_of(trace, arguments, work.ids(position[names])))


@remembered
def names_with(
    trace: Trace, arguments: Arguments, side: Side, read: Callable[[Facts], object]
) -> Column:
    """For each name, whether its slices have this fact. The others are never decoded."""
    names, examples = _examples(trace, arguments, side)
    has_fact = np.zeros(len(trace.names.text), bool)
    has_fact[names] = [bool(read(facts)) for facts in examples]
    return has_fact


@remembered
def text_facts(
    trace: Trace, arguments: Arguments, read: Callable[[Facts], str]
) -> tuple[list[str], Column]:
    """The distinct texts, of which the first is empty, and each slice's index among them."""
    texts = Interner[str]()
    index = np.full(len(trace.slices), texts[""], np.int32)
    for side in ("host", "device"):
        work = work_in(trace, side, Part())
        ids = work.ids(np.flatnonzero(names_with(trace, arguments, side, read)[work.name]))
        index[ids] = texts.column(map(read, facts_of(trace, arguments, ids)))
    return list(texts), index
