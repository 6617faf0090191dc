"""All of a file's events as columns, before they are given any meaning."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np

from tb_timeline_plugin.errors import check_limit
from tb_timeline_plugin.formats.chrome import limits, phases
from tb_timeline_plugin.formats.chrome.chunk import Chunk, Place, as_text
from tb_timeline_plugin.formats.chrome.times import Times
from tb_timeline_plugin.model.assembly.draft import TIME_LIMIT_PS
from tb_timeline_plugin.model.assembly.table import Natural, Table
from tb_timeline_plugin.model.columns import Column, Interner, in_blocks, join

_SAMPLES_PER_CHUNK = 1000


class EventTable:
    """Takes the chunks as they come, so that none is held for long. Then call `finish`."""

    def __init__(self, file_size: int) -> None:
        self.metadata: list[tuple[Place, str, dict[str, Any]]] = []
        self.step_names: dict[int, str] = {}
        # The file's own microseconds, for the rows whose start was clipped.
        self.clipped_starts: dict[int, float] = {}
        self._file_size = file_size
        self._places: Interner[Place] = Interner()
        self._names: Interner[object] = Interner()
        self._counter_keys: Interner[str] = Interner()
        self._sampled_us: list[Column] = []
        self._extras: dict[str, list[tuple[Column, ...]]] = defaultdict(list)
        self._rows = Table(
            place=Natural,
            name=Natural,
            start_us=np.int64,
            start_ps=np.int32,
            duration=np.int64,
            has_start=bool,
            has_duration=bool,
            args_start=np.int64,
            args_length=np.int32,
        )

    def add(self, chunk: Chunk) -> None:
        if not len(self._rows):
            self._rows.reserve(2 * len(chunk.place) * self._file_size // max(len(chunk.span), 1))
        first = self._rows.add(
            place=self._places.column(chunk.places)[chunk.place],
            name=self._names.column(chunk.names)[chunk.name],
            start_us=chunk.start.us,
            start_ps=chunk.start.ps,
            duration=chunk.duration,
            has_start=chunk.start.valid,
            has_duration=chunk.has_duration,
            args_start=chunk.args_start,
            args_length=chunk.args_length,
        )
        is_event = np.array([at.phase not in phases.METADATA for at in chunk.places], bool)
        timed = chunk.start.us[chunk.start.valid & is_event[chunk.place]]
        self._sampled_us.append(timed[:: len(timed) // _SAMPLES_PER_CHUNK + 1].copy())
        rows, key, value = chunk.extras["sample"]
        chunk.extras["sample"] = rows, self._counter_keys.column(chunk.counter_keys)[key], value
        for purpose, (rows, *columns) in chunk.extras.items():
            self._extras[purpose].append((rows + first, *columns))
        self.step_names.update({row + first: name for row, name in chunk.step_names.items()})
        self.metadata += chunk.metadata
        check_limit(len(self.metadata), limits.MAX_METADATA_EVENTS, "metadata events")
        label = "combinations of phase, category, pid and tid"
        check_limit(len(self._places), limits.MAX_EVENT_KEYS, label)

    def finish(self) -> int:
        """Returns the microsecond that `start` counts from: a typical one, so that all fit."""
        rows, sample = self._rows, np.sort(join(self._sampled_us))
        zero_us = int(sample[(len(sample) - 1) // 2]) if len(sample) else 0
        self.places, self.counter_keys = list(self._places), list(self._counter_keys)
        # The full name, and the label if that is another.
        self.names = [n if isinstance(n, tuple) else (as_text(n), "") for n in self._names]
        self.place, self.name = rows["place"], rows["name"]
        self.start, self.has_start = rows["start_us"], rows["has_start"]
        self.duration, self.has_duration = rows["duration"], rows["has_duration"]
        self.args_start, self.args_length = rows["args_start"], rows["args_length"]
        self.extras = {
            purpose: tuple(map(np.concatenate, zip(*self._extras.pop(purpose), strict=True)))
            for purpose in list(self._extras)
        }
        start_ps = rows.pop("start_ps")
        for block in in_blocks(len(rows)):
            times = Times(self.start[block], start_ps[block], self.has_start[block])
            start = times.since(zero_us)
            far = np.flatnonzero((np.abs(start) == TIME_LIMIT_PS) & times.valid)
            clipped = zip((far + block.start).tolist(), times.us[far].tolist(), strict=True)
            self.clipped_starts.update(clipped)
            self.start[block] = start
        return zero_us

    def where(self, test: Callable[[Place], bool]) -> Column:
        return np.array([test(place) for place in self.places], bool)[self.place]

    def with_phase(self, wanted: tuple[str, ...]) -> Column:
        """A mask, which leaves out events that have no time."""
        return self.where(lambda place: place.phase in wanted) & self.has_start
