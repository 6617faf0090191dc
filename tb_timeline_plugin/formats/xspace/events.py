"""Decodes the events in pieces of lines. Tasks share nothing, so they run in any process."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from tb_timeline_plugin.encoding.framing import LENGTH, VARINT, tag
from tb_timeline_plugin.encoding.protos import message_class
from tb_timeline_plugin.encoding.wire import Fields, Messages
from tb_timeline_plugin.formats.interface import read_at, write_at
from tb_timeline_plugin.formats.xspace.stats import Stats, decode_stats, with_inherited
from tb_timeline_plugin.model.columns import Column
from tb_timeline_plugin.model.packing import pack, unpack

_METADATA_ID, _OFFSET, _DURATION, _OCCURRENCES = (tag(number, VARINT) for number in (1, 2, 3, 5))
_STATS = tag(4, LENGTH)


class Task(NamedTuple):
    source: Path
    arguments: Path
    pieces: list[range]  # Of one plane, in file order.
    stat_keys: Column
    shared_stats: Stats


class Events(NamedTuple):
    metadata_id: Column
    offset: Column
    duration: Column
    size: Column  # The events lie side by side in the arguments file, from the first piece on.
    stats: Stats
    damaged: Column  # Rows.
    aggregates: Column  # Rows, whose offset is a number of occurrences.


def decode_events(task: Task) -> Path:
    """For `take_events`. A file carries a megabyte several times as fast as the pool's pipe."""
    first = task.pieces[0].start
    data = memoryview(read_at(task.source, first, task.pieces[-1].stop))
    line = message_class("XLine", shallow=True)()
    for piece in task.pieces:
        line.MergeFromString(data[piece.start - first : piece.stop - first])
    messages = Messages.of(line.events[:])
    write_at(task.arguments, first, memoryview(messages.data)[: messages.end[-1]])
    fields = Fields(messages)
    metadata_id, stats = ids_and_stats(fields, task.shared_stats, task.stat_keys)
    position = fields.one_of(_OFFSET, _OCCURRENCES)
    events = Events(
        _narrow(metadata_id),
        position.value,
        fields.integer(_DURATION),
        _narrow(messages.end - messages.start),
        stats._replace(key=_narrow(stats.key)),
        np.flatnonzero(fields.damaged),
        np.flatnonzero((position.tag == _OCCURRENCES) & ~fields.damaged),
    )
    decoded = task.arguments.with_name(f"events-{first}")
    with decoded.open("wb") as file:
        pack(events, file)
    return decoded


def take_events(decoded: Path) -> Events:
    events = unpack(decoded.read_bytes(), Events)
    decoded.unlink()
    return events


def ids_and_stats(events: Fields, shared: Stats, keys: Column | None) -> tuple[Column, Stats]:
    metadata_id = events.integer(_METADATA_ID)
    own = decode_stats(*events.repeated(_STATS), keys)
    return metadata_id, with_inherited(own, shared, metadata_id)


def _narrow(column: Column) -> Column:
    """Less to write and read back."""
    fits = column.min(initial=0) >= 0 and column.max(initial=0) < 1 << 15
    return column.astype(np.int16) if fits else column
