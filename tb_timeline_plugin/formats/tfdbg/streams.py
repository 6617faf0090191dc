"""The two large files of a set, as columns: graph traces, and eager executions."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tb_timeline_plugin.encoding.framing import FIXED64, LENGTH, VARINT, tag
from tb_timeline_plugin.encoding.records import RecordFile
from tb_timeline_plugin.encoding.wire import Fields, Messages
from tb_timeline_plugin.formats.interface import Job, append_to
from tb_timeline_plugin.formats.tfdbg.sets import FileSet, note_invalid
from tb_timeline_plugin.formats.tfdbg.tensors import describe
from tb_timeline_plugin.model.columns import Column, Interner, count_by, join, no_rows, offsets_of
from tb_timeline_plugin.model.notices import Notice, Notices

TRACES, EXECUTIONS = "graph_execution_traces", "execution"
PART_BYTES = 4 << 20

_WALL_TIME = tag(1, FIXED64)
_MAX_UNLISTED_OUTPUTS = 64


class Chunk(NamedTuple):
    """A column that is named in `words` holds indexes into that list."""

    columns: dict[str, Column]
    words: dict[str, list[Any]]
    values: list[bytes]


@dataclass
class Stream:
    """Traces have one row each. Executions have rows for calls, for inputs and for outputs."""

    columns: dict[str, Column] = field(default_factory=lambda: defaultdict(no_rows))
    words: dict[str, Interner[Any]] = field(default_factory=lambda: defaultdict(Interner))


class _Task(NamedTuple):
    kind: str
    name: str
    path: Path
    start: int
    stop: int
    starts_at_record: bool


class _Part(NamedTuple):
    chunks: list[Chunk]
    start: int
    end: int
    records: int
    notices: list[Notice]


def read_streams(job: Job, sets: Sequence[FileSet], notices: Notices) -> list[dict[str, Stream]]:
    """For each set, a stream of each kind."""
    tasks = {
        (host, kind): list(_tasks(files, kind))
        for host, files in enumerate(sets)
        for kind in (TRACES, EXECUTIONS)
    }
    parts = job.map(_read_part, [task for each in tasks.values() for task in each])
    streams: list[dict[str, Stream]] = [{} for _ in sets]
    for (host, kind), own in tasks.items():
        losses = Notices()
        streams[host][kind] = _join(_chain(own, parts), job.arguments, losses)
        if losses.as_list():
            sets[host].incomplete.add(kind)
        notices.extend(losses.as_list())
    return streams


def _tasks(files: FileSet, kind: str) -> Iterator[_Task]:
    size = files.paths[kind].stat().st_size if kind in files.paths else 0
    for start in range(0, size, PART_BYTES):
        stop = min(start + PART_BYTES, size)
        yield _Task(kind, files.name_of(kind), files.paths[kind], start, stop, start == 0)


def _chain(tasks: Sequence[_Task], parts: Iterator[_Part]) -> Iterator[_Part]:
    """A task looks for its first record. If the one before ends elsewhere, that one is right."""
    end = 0
    for task, part in zip(tasks, parts, strict=False):
        if part.start != end:
            part = _read_part(task._replace(start=end, starts_at_record=True))
        end = part.end
        yield part


def _join(parts: Iterator[_Part], values: Path, notices: Notices) -> Stream:
    stream, pieces, records = Stream(), defaultdict(list), 0
    for part in parts:
        notices.extend(part.notices)
        for columns, words, data in part.chunks:
            columns["index"] = columns["index"] + records
            for name, local in words.items():
                columns[name] = join([stream.words[name].column(local), [-1]])[columns[name]]
            if data:
                first, *_ = [append_to(values, each) for each in data]
                start = columns["values_start"].astype(np.int64)
                columns["values_start"] = np.where(start < 0, -1, start + first)
            for name, column in columns.items():
                pieces[name].append(_narrowed(column))
        records += part.records
    for name in list(pieces):
        stream.columns[name] = np.concatenate(pieces.pop(name))
    return stream


def _narrowed(column: Column) -> Column:
    """Most counts are small, and most modes leave most columns unknown."""
    if column.dtype == np.int64:
        reach = max(int(column.max(initial=0)), -int(column.min(initial=0)))
        return column.astype(np.int8 if reach < 1 << 7 else np.int32 if reach < 1 << 31 else int)
    return column


def _read_part(task: _Task) -> _Part:
    notices, chunks = Notices(), []
    number, translate = _TRANSLATORS[task.kind]
    with task.path.open("rb") as file:
        records = RecordFile(file, task.name, notices)
        start = task.start if task.starts_at_record else records.next_header(task.start, task.stop)
        batches = list(records.batches(PART_BYTES, start, task.stop))
    if batches:
        events = Fields(Messages.of([each for batch in batches for each in batch.payloads]))
        bodies = events.message(tag(number, LENGTH))
        rows = np.flatnonzero(~events.damaged & (bodies.end > 0))
        fields = Fields(bodies.take(rows))
        if fields.damaged.any():
            rows = rows[~fields.damaged]
            fields = Fields(bodies.take(rows))
        note_invalid(notices, task.name, events.count - len(rows))
        columns, words, values = translate(fields)
        columns["time"] = events.integer(_WALL_TIME).view(np.float64)[rows]
        columns["index"] = np.array([each for batch in batches for each in batch.numbers])[rows]
        narrow = {name: _narrowed(column) for name, column in columns.items()}
        chunks.append(Chunk(narrow | {"index": columns["index"]}, words, values))
    return _Part(chunks, start, records.position, records.count, notices.as_list())


def _with_words(tensors: Messages, mode: Column, **texts: Messages) -> Chunk:
    columns, shapes, values = describe(tensors, mode)
    words: dict[str, list[Any]] = {"shape": list(shapes)}
    for name, messages in texts.items():
        words[name], columns[name] = messages.factorize()
    return Chunk(columns, words, values)


def _traces(fields: Fields) -> Chunk:
    mode = fields.integer(tag(4, VARINT))
    graph, name, tensors, device = (fields.message(tag(n, LENGTH)) for n in (1, 2, 5, 6))
    is_recorded = tensors.end > tensors.start
    chunk = _with_words(tensors, mode * is_recorded, graph=graph, name=name, device=device)
    chunk.columns.update(mode=mode, slot=fields.integer(tag(3, VARINT)).astype(np.int32))
    return chunk


def _executions(fields: Fields) -> Chunk:
    input_owner, input_id = fields.integers(4)
    output_owner, output_id = fields.integers(5)
    device_owner, device_id = fields.integers(9)
    tensor_owner, tensors = fields.repeated(tag(7, LENGTH))
    by_call = np.argsort(tensor_owner, kind="stable")
    tensor_owner, tensors = tensor_owner[by_call], tensors.take(by_call)
    recorded = count_by(tensor_owner, fields.count)
    declared = np.clip(fields.integer(tag(2, VARINT)), 0, _MAX_UNLISTED_OUTPUTS)
    outputs = np.maximum.reduce([count_by(output_owner, fields.count), recorded, declared])
    first_output = offsets_of(outputs)

    def per_output(owner: Column, values: Column, default: int) -> Column:
        slot = np.arange(len(owner)) - offsets_of(count_by(owner, fields.count))[owner]
        column, fits = np.full(first_output[-1], default, np.int64), slot < outputs[owner]
        column[(first_output[owner] + slot)[fits]] = values[fits]
        return column

    mode = fields.integer(tag(6, VARINT))
    start, end = (per_output(tensor_owner, each, 0) for each in tensors[1:])
    op_type, graph, location = (fields.message(tag(n, LENGTH)) for n in (1, 3, 8))
    chunk = _with_words(
        Messages(fields.data, start, end),
        per_output(tensor_owner, mode[tensor_owner], 0),
        op_type=op_type,
        graph=graph,
        location=location,
    )
    chunk.columns.update(
        mode=mode,
        outputs=outputs,
        recorded=recorded,
        inputs=count_by(input_owner, fields.count),
        input_id=input_id,
        output_id=per_output(output_owner, output_id, -1),
        device_id=per_output(device_owner, device_id, -1),
    )
    return chunk


# The field of a DebugEvent that each file uses.
_TRANSLATORS: dict[str, tuple[int, Callable[[Fields], Chunk]]] = {
    TRACES: (10, _traces),
    EXECUTIONS: (9, _executions),
}
