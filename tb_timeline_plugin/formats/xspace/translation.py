"""Places decoded events on tracks and in time."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from tb_timeline_plugin.encoding.wire import Fields, Messages
from tb_timeline_plugin.formats import meanings
from tb_timeline_plugin.formats.interface import read_at
from tb_timeline_plugin.formats.xspace.annotations import Annotator, EventStats
from tb_timeline_plugin.formats.xspace.events import Events, ids_and_stats
from tb_timeline_plugin.formats.xspace.framework_rows import FrameworkRows
from tb_timeline_plugin.formats.xspace.lines import Line, Piece
from tb_timeline_plugin.formats.xspace.plane import Plane
from tb_timeline_plugin.model.assembly.draft import TIME_LIMIT_PS, Draft, Name
from tb_timeline_plugin.model.columns import Column, factorize, index_in, join, offsets_of
from tb_timeline_plugin.model.trace import PS_PER_NS, Aggregate, Process

_COUNTER_LINE = "_counters_"
_MEMORY_SIGNS = {"MemoryAllocation": 1, "MemoryDeallocation": -1}
_NOT_TIMELINES = ("/host:__ScopeRangeCallStack__", "/host:tfstreamz", "/host:metadata")


class Translator:
    """Call `add` with each batch, and then `finish`."""

    def __init__(self, draft: Draft, planes: list[Plane], lines: list[Line], args: Path) -> None:
        self._draft, self._planes, self._arguments = draft, planes, args
        self._annotator = Annotator(draft, planes)
        self._track = _add_tracks(draft, lines)
        self._line_start = _set_clock(draft, planes, lines)
        self._plane: Plane | None = None
        self._framework_rows = FrameworkRows()
        draft.events.reserve(sum(sum(line.event_counts.values()) for line in lines) * 5 // 4)

    def finish(self) -> None:
        draft = self._draft
        self._framework_rows.add_to(draft)
        meanings.note_missing_device_data(draft, [plane.name for plane in self._planes])
        if not draft.producer:
            draft.producer = meanings.producer_of(name.text for name in draft.names)

    def add(self, batch: list[Piece], events: Events) -> None:
        draft, lines = self._draft, [piece.line for piece in batch]
        plane = lines[0].plane
        process = Process(plane.name, meanings.plane_side(plane.name))

        def per_event(values: list[Any]) -> Column:
            return np.repeat(values, [piece.events for piece in batch])

        track = per_event([self._track[line] for line in lines])
        start = np.clip(events.offset, -2 * TIME_LIMIT_PS, TIME_LIMIT_PS)
        start += per_event([self._line_start[line] for line in lines])
        np.clip(start, -TIME_LIMIT_PS, TIME_LIMIT_PS, out=start)
        entry = self._entries(plane, events.metadata_id)
        name = self._name[entry]
        args_start = batch[0].span.start + offsets_of(events.size)
        columns = {
            "track": track,
            "start": start,
            "duration": np.clip(events.duration, -TIME_LIMIT_PS, TIME_LIMIT_PS),
            "name": name,
            "args_start": args_start[:-1],
            "args_length": events.size,
        }

        is_slice = np.ones(len(track), bool)
        is_slice[events.damaged] = is_slice[events.aggregates] = False
        draft.notices.add("damaged_events", "Damaged events are left out.", len(events.damaged))
        self._add_aggregates(events, track, name)
        if any(line.name == _COUNTER_LINE for line in lines):
            is_sample = per_event([line.name == _COUNTER_LINE for line in lines]) & is_slice
            is_slice[self._add_samples(process, is_sample, args_start, start, entry)] = False
        if not is_slice.all():
            columns = {key: column[is_slice] for key, column in columns.items()}
        row = draft.events.add(**columns) + np.cumsum(is_slice, dtype=np.int32) - 1
        row[~is_slice] = -1

        stats = EventStats(events.stats, plane, row)
        self._annotator.add_steps(stats)
        self._annotator.add_flows(stats, plane)
        if self._memory_sign.any():
            sign = self._memory_sign[entry] * is_slice
            self._annotator.add_memory(stats, process, row[sign != 0], sign[sign != 0])
        if process.side == "device":
            self._framework_rows.note(stats)
            marks = per_event([line.name == meanings.STEPS_LINE for line in lines]) & is_slice
            texts = [self._texts[each] for each in entry[marks].tolist()]
            self._annotator.add_device_steps(stats, row[marks], texts)

    def _entries(self, plane: Plane, metadata_id: Column) -> Column:
        """Each event's index in the plane's tables, which grow for ids that have no metadata."""
        if plane is not self._plane:
            self._plane, self._ids = plane, plane.event_ids
            self._names = [
                Name(name or short or "(unnamed)", short if name and short != name else "")
                for name, short in plane.event_names()
            ]
            self._known = len(self._names)
            self._index_names()
        entry = index_in(self._ids, metadata_id)
        if len(missing := np.unique(metadata_id[entry < 0])):
            self._ids = join([self._ids, missing])
            self._names += [Name(f"(unnamed {each})") for each in missing.tolist()]
            self._index_names()
            entry = index_in(self._ids, metadata_id)
        message = "The file lacks the names of some events, so they are shown by number."
        self._draft.notices.add("missing_names", message, np.count_nonzero(entry >= self._known))
        return entry

    def _index_names(self) -> None:
        self._name = self._draft.names.column(self._names)
        self._texts = [name.text for name in self._names]
        self._memory_sign = np.array([_MEMORY_SIGNS.get(t, 0) for t in self._texts], np.int8)

    def _add_aggregates(self, events: Events, track: Column, name: Column) -> None:
        for row in events.aggregates.tolist():
            on = self._draft.tracks[track[row]]
            count, total = int(events.offset[row]), int(events.duration[row])
            if on.role == "work" and count >= 0 and 0 <= total < TIME_LIMIT_PS:
                self._draft.aggregates.append(
                    Aggregate(int(name[row]), on.process.side, count, total)
                )
        message = "Some events are totals with no position. They count as ops but are not drawn."
        self._draft.notices.add("aggregates", message, len(events.aggregates), "info")

    def _add_samples(
        self, process: Process, wanted: Column, args_start: Column, start: Column, entry: Column
    ) -> Column:
        """Returns the events that had a value. It can be in any stat, so all are decoded."""
        assert self._plane is not None
        data = read_at(self._arguments, args_start[0], args_start[-1])
        offsets = args_start - args_start[0]
        encoded = Messages(Messages.of([data]).data, offsets[:-1], offsets[1:])
        events = np.flatnonzero(wanted)
        _, stats = ids_and_stats(Fields(encoded.take(events)), self._plane.shared_stats(), None)
        events, values = EventStats(stats, self._plane, events).first_numbers()
        entries, index = factorize(entry[events])
        series = self._draft.counters.column((process, self._texts[each]) for each in entries)
        self._draft.samples.add(counter=series[index], time=start[events], value=values)
        return events


def _add_tracks(draft: Draft, lines: list[Line]) -> dict[Line, int]:
    line_names: dict[Plane, set[str]] = defaultdict(set)
    for line in lines:
        line_names[line.plane].add(line.name)
    rows: dict[tuple[Plane, int, str], int] = {}
    tracks = {}
    for line in lines:
        plane, row_id = line.plane, line.header.display_id or line.header.id
        role = meanings.line_role(line.name, line_names[plane])
        if plane.name in _NOT_TIMELINES:
            role = "bookkeeping"
        if (plane, row_id, role) not in rows:
            process = Process(plane.name, meanings.plane_side(plane.name))
            track = meanings.line_track(process, line.name or f"Thread {row_id}", role)
            rows[plane, row_id, role] = draft.add_track(track)
        tracks[line] = rows[plane, row_id, role]
    return tracks


def _set_clock(draft: Draft, planes: list[Plane], lines: list[Line]) -> dict[Line, int]:
    """Each line's start in picoseconds. Real files count from the profile's start, or the epoch."""
    stamps = sorted(line.header.timestamp_ns for line in lines) or [0]
    limit_ns = TIME_LIMIT_PS // PS_PER_NS // 2
    middle = stamps[len(stamps) // 2]
    zero = min(stamp for stamp in stamps if abs(stamp - middle) < limit_ns // 2)
    recorded = next(
        (s for p in planes if (s := p.stats.get("profile_start_time", "")).isdecimal()), 0
    )
    draft.zero_us = zero // 1000
    if zero > meanings.YEAR_2000_NS or recorded:
        draft.zero_epoch_ns = zero if zero > meanings.YEAR_2000_NS else int(recorded) + zero

    starts = {}
    for line in lines:
        since_zero = line.header.timestamp_ns - zero
        if abs(since_zero) >= limit_ns:
            since_zero = 0
            message = (
                "Lines on another clock begin at the profile's start; the match is approximate."
            )
            draft.notices.add("mixed_clocks", message)
        starts[line] = since_zero * PS_PER_NS
    return starts
