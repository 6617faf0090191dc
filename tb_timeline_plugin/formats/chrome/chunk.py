"""Turns one chunk of events into columns. Tasks share nothing, so they run in any process."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from hashlib import blake2b
from itertools import compress
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np
from msgspec import Struct

from tb_timeline_plugin.formats.chrome import limits, phases
from tb_timeline_plugin.formats.chrome.salvage import Salvage, salvage_chunk
from tb_timeline_plugin.formats.chrome.syntax import (
    PARSE_ERRORS,
    Event,
    check_value_count,
    parse_sound_chunk,
)
from tb_timeline_plugin.formats.chrome.times import Times, parse_times
from tb_timeline_plugin.formats.interface import append_to, read_at
from tb_timeline_plugin.model.columns import (
    Column,
    Interner,
    key_of,
    lengths_of,
    no_rows,
    offsets_of,
)

# Most of a PyTorch trace, and their arguments say nothing that a reader needs.
_PLAIN_CATEGORIES = ("cpu_op", "python_function", "Operator")
_INT64 = range(-(2**63), 2**63)
_ABSENT = _INT64.start


class Task(NamedTuple):
    source: Path
    arguments: Path
    span: range
    is_last: bool
    is_bare: bool


class Place(NamedTuple):
    """All as text: one file may spell a thread both 5555 and "5555"."""

    phase: str
    category: str
    pid: str
    tid: str


class _SpanArguments(Struct, gc=False):
    step_num: Any = _ABSENT
    step_name: Any = None
    correlation: Any = _ABSENT
    correlation_id: Any = _ABSENT
    long_name: Any = None
    name: Any = None
    op: Any = None


class _MemoryArguments(Struct, gc=False):
    change: Any = msgspec.field(default=0, name="Bytes")
    total: Any = msgspec.field(default=-1, name="Total Allocated")
    address: Any = msgspec.field(default=0, name="Addr")
    device_type: Any = msgspec.field(default=0, name="Device Type")
    device_id: Any = msgspec.field(default=-1, name="Device Id")


@dataclass
class Chunk:
    span: range
    salvage: Salvage  # Without its events.
    places: list[Place]
    names: list[Any]  # As in the file, or a pair of the full name and the label.
    place: Column
    name: Column
    start: Times
    duration: Column
    has_duration: Column
    args_start: Column
    args_length: Column
    # Columns for some rows, by purpose. The first of each is the rows.
    extras: dict[str, tuple[Column, ...]] = field(default_factory=dict)
    step_names: dict[int, str] = field(default_factory=dict)
    counter_keys: list[str] = field(default_factory=list)
    metadata: list[tuple[Place, str, dict[str, Any]]] = field(default_factory=list)


def decode_chunk(task: Task) -> Chunk:
    text = read_at(task.source, task.span.start, task.span.stop)
    check_value_count(text, has_trailer=task.is_last and not task.is_bare)
    try:
        salvage = Salvage(parse_sound_chunk(text, task.is_last, task.is_bare))
        if task.is_last:
            salvage = salvage._replace(closed_at=0)
    except PARSE_ERRORS:
        salvage = salvage_chunk(text)
    events = salvage.events

    places: Interner[tuple[Any, ...]] = Interner()
    names: Interner[Any] = Interner()
    place = places.column(map(attrgetter("ph", "cat", "pid", "tid"), events))
    has_no_phase = np.array([not phase for phase, *_ in places], bool)
    limits.check_non_event_count(int(has_no_phase[place].sum()))
    name = names.column([event.name for event in events])
    raw_args = [event.args for event in events]
    args_length = lengths_of(raw_args)
    long_rows = np.flatnonzero(args_length > limits.MIN_TOO_DEEP_BYTES).tolist()
    long_arguments = b"".join([raw_args[row] for row in long_rows])
    limits.check_depth(long_arguments, limits.get_array_depth(task.is_bare) + 1)
    duration = parse_times([event.dur for event in events])
    chunk = Chunk(
        span=task.span,
        salvage=salvage._replace(events=[]),
        places=[Place(*map(as_text, each)) for each in places],
        names=list(names),
        place=place,
        name=name,
        start=parse_times([event.ts for event in events]),
        duration=duration.since(0),
        has_duration=duration.valid,
        args_start=append_to(task.arguments, b"".join(raw_args)) + offsets_of(args_length)[:-1],
        args_length=args_length.astype(np.int32),
    )
    for extract in (_span_arguments, _ids, _bindings, _counters, _memory, _metadata):
        extract(chunk, events)
    return chunk


def as_text(value: object) -> str:
    return "" if value is None else str(value)


def _rows_at(chunk: Chunk, test: Callable[[Place], bool]) -> Column:
    return np.flatnonzero(np.array([test(place) for place in chunk.places], bool)[chunk.place])


def _arguments_of[T](events: list[Event], rows: Column, kind: type[T]) -> list[T]:
    decode = msgspec.json.Decoder(list[kind], float_hook=float).decode  # type: ignore[valid-type]
    texts = [events[row].args or b"{}" for row in rows.tolist()]
    try:
        return decode(b"[%b]" % b",".join(texts))
    except PARSE_ERRORS:  # Some are not objects, or not valid UTF-8.
        objects = (text if text.startswith(b"{") else b"{}" for text in map(bytes, texts))
        return decode(f"[{b','.join(objects).decode(errors='replace')}]")


def _as_integer(value: object) -> int | None:
    """JAX and TensorFlow write every argument as a string."""
    try:
        number = int(value)  # type: ignore[call-overload]
    except TypeError, ValueError, OverflowError:
        return None
    return number if number in _INT64 else None


def _integers(found: Sequence[object], key: str, default: int) -> Column:
    try:
        return np.fromiter(map(attrgetter(key), found), np.int64, len(found))
    except TypeError, ValueError, OverflowError:
        numbers = map(_as_integer, map(attrgetter(key), found))
        return np.array([default if number is None else number for number in numbers], np.int64)


def _span_arguments(chunk: Chunk, events: list[Event]) -> None:
    rows = _rows_at(
        chunk, lambda at: at.phase in phases.SPAN and at.category not in _PLAIN_CATEGORIES
    )
    found = _arguments_of(events, rows, _SpanArguments)
    step, correlation, other_correlation = (
        _integers(found, key, _ABSENT) for key in ("step_num", "correlation", "correlation_id")
    )
    correlation = np.where(correlation == _ABSENT, other_correlation, correlation)
    for purpose, numbers in (("step", step), ("correlation", correlation)):
        chunk.extras[purpose] = rows[numbers != _ABSENT], numbers[numbers != _ABSENT]

    has_text = [each.step_name or each.long_name or each.op for each in found]
    pairs = list(compress(zip(rows.tolist(), found, strict=True), has_text))
    chunk.step_names = {row: str(each.step_name) for row, each in pairs if each.step_name}
    # TensorFlow 2 shows a short name and keeps `long_name`. TensorFlow 1 shows the op's type.
    renamed = {
        row: (full_name, as_text(events[row].name))
        for row, each in pairs
        if (full_name := each.long_name or (each.op and events[row].cat == "Op" and each.name))
        and isinstance(full_name, str)
    }
    full_names: Interner[tuple[str, str]] = Interner()
    chunk.name[list(renamed)] = len(chunk.names) + full_names.column(renamed.values())
    chunk.names += full_names


def _hashed(values: Sequence[Any]) -> Column:
    """Equal in every process for equal ids. Small whole numbers stand for themselves."""

    def number(value: Any) -> int:
        if type(value) is str and value.isdecimal() and len(value) < 19:
            return int(value)
        return int.from_bytes(blake2b(repr(value).encode(), digest_size=7).digest(), "little")

    return np.array([v if type(v) is int and v in _INT64 else number(v) for v in values], np.int64)


def _ids(chunk: Chunk, events: list[Event]) -> None:
    rows = _rows_at(chunk, lambda at: at.phase in phases.FLOW + phases.ASYNC)
    chosen = [events[row] for row in rows.tolist()]
    ids = _hashed([event.id if event.id2 is None else event.id2 for event in chosen])
    scopes = _hashed([event.scope or 0 for event in chosen])
    encloses = np.array([event.bp == "e" for event in chosen], bool)
    chunk.extras["id"] = rows, key_of(scopes, ids), encloses


def _bindings(chunk: Chunk, events: list[Event]) -> None:
    """Flows that are written on the slices themselves."""
    bound = [event.bind_id is not None for event in events]
    rows = np.flatnonzero(bound) if any(bound) else no_rows()
    chosen = [events[row] for row in rows.tolist()]
    chunk.extras["binding"] = (
        rows,
        _hashed([event.bind_id for event in chosen]),
        np.array([bool(event.flow_out) for event in chosen], bool),
        np.array([bool(event.flow_in) for event in chosen], bool),
    )


def _as_number(value: Any) -> float:
    try:
        return float(value)
    except TypeError, ValueError, OverflowError:
        return np.nan


def _counters(chunk: Chunk, events: list[Event]) -> None:
    rows = _rows_at(chunk, lambda at: at.phase in phases.COUNTER)
    found = _arguments_of(events, rows, dict[str, Any])
    keys: Interner[str] = Interner()
    key = keys.column(
        key if (series_id := events[row].id) is None else f"[{series_id}] {key}"
        for row, values in zip(rows.tolist(), found, strict=True)
        for key in values
    )
    value = np.array([_as_number(each) for values in found for each in values.values()], float)
    chunk.extras["sample"] = np.repeat(rows, lengths_of(found)), key, value
    chunk.counter_keys = list(keys)


def _memory(chunk: Chunk, events: list[Event]) -> None:
    memory = chunk.names.index("[memory]") if "[memory]" in chunk.names else -1
    rows = np.flatnonzero(chunk.name == memory)
    found = _arguments_of(events, rows, _MemoryArguments)
    fields = msgspec.structs.fields(_MemoryArguments)
    columns = (_integers(found, each.name, each.default) for each in fields)
    chunk.extras["memory"] = rows, *columns


def _metadata(chunk: Chunk, events: list[Event]) -> None:
    rows = _rows_at(chunk, lambda at: at.phase in phases.METADATA)
    chunk.metadata = [
        (chunk.places[chunk.place[row]], as_text(events[row].name), values)
        for row, values in zip(rows, _arguments_of(events, rows, dict[str, Any]), strict=True)
    ]
