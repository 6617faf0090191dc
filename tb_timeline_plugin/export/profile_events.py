"""A converted profile as events, with the hints that let it reopen as it was."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from msgspec.json import encode

from tb_timeline_plugin.encoding.json_text import (
    as_column,
    concatenate,
    encode_each,
    encode_microseconds,
    encode_numbers,
    merge_objects,
)
from tb_timeline_plugin.export.selection import Selection
from tb_timeline_plugin.export.threads import spread
from tb_timeline_plugin.export.writer import batch, events, metadata, prepare
from tb_timeline_plugin.formats import arguments_of
from tb_timeline_plugin.formats.chrome import hints
from tb_timeline_plugin.model.columns import (
    Column,
    factorize,
    in_blocks,
    join,
    lengths_of,
    opens_run,
)
from tb_timeline_plugin.model.trace import PS_PER_US, FlowKind, Kind, Trace

BATCH_EVENTS = 1 << 14
BATCH_BYTES = 1 << 22

# The reader finds these again by itself.
_LAYOUT_NOTICES = ("partial_overlap", "no_step_markers", "no_events")


class ProfileEvents:
    """A pid is a process's index plus 1. Tids follow the pids, so that none is used twice."""

    def __init__(self, trace: Trace, selection: Selection, dataflow: bool) -> None:
        self._trace, self._span, self._dataflow = trace, selection.span, dataflow
        self._tracks: list[hints.TrackHint] = []
        self._tid = np.zeros(len(trace.slices), np.int32)
        pid_of_tid = [0] * (len(trace.processes) + 1)
        parts = []
        for track in trace.tracks:
            slices, thread, count = spread(trace, track, selection.slices)
            if count:
                pid, first = track.process + 1, len(pid_of_tid)
                tids = list(range(first, first + count))
                self._tracks.append(hints.TrackHint(pid, tids, track.name, track.role, track.nests))
                self._tid[slices] = first + thread
                pid_of_tid += [pid] * count
                parts.append(slices)
        self._order = join(parts, np.int32)
        self._position = np.full(len(trace.slices) + 1, -1, np.int32)  # The last serves slice -1.
        self._position[self._order] = np.arange(len(self._order), dtype=np.int32)
        self._places = prepare(pid=np.array(pid_of_tid), tid=np.arange(len(pid_of_tid)))

        # Perfetto drops what comes before time 0, as the profiler's own records may.
        earliest = min(each.min(initial=0) for each in (trace.slices.start, trace.counters.time))
        self._shift = -(int(earliest) // PS_PER_US) * PS_PER_US

    def header(self) -> dict[str, object]:
        """With the keys that PyTorch uses for the same things."""
        trace = self._trace
        header: dict[str, object] = {"displayTimeUnit": "ms"}
        if trace.origin_epoch_ns is not None:
            header["baseTimeNanoseconds"] = trace.origin_epoch_ns - self._shift // 1000
        if trace.host:
            header["host_name"] = trace.host
        if trace.rank is not None:
            header["distributedInfo"] = {"rank": trace.rank}
        return header

    def batches(self) -> Iterator[bytes]:
        yield metadata(hints.EVENT_NAME, self._hints(), pid=1)
        yield b"".join(self._names_of_threads())
        yield from self._slices()
        yield from self._flows()
        yield from self._counters()
        yield from self._allocations()

    def _hints(self) -> hints.Hints:
        trace, names = self._trace, self._trace.names
        markers = zip(self._position[trace.steps.marker], trace.steps.number, strict=True)
        return hints.Hints(
            slices=len(self._order),
            processes=[
                hints.ProcessHint(pid, each.name, each.side)
                for pid, each in enumerate(trace.processes, 1)
            ],
            tracks=self._tracks,
            kinds=[
                (names.text[name], names.category[name], Kind(names.kind[name]))
                for name in np.flatnonzero(self._has_own_kind()).tolist()
            ],
            markers=[(int(position), int(step)) for position, step in markers if position >= 0],
            aggregates=[
                hints.AggregateHint(names.text[each.name], each.side, each.count, each.total)
                for each in (trace.aggregates if self._span is None else ())
            ],
            notices=[each for each in trace.notices if each.kind not in _LAYOUT_NOTICES],
        )

    def _has_own_kind(self) -> Column:
        """For each name. An instant needs no hint to be a mark, and a span may share its text."""
        names, slices = self._trace.names, self._trace.slices
        is_span = lengths_of(names.short) > 0
        is_span[slices.name[slices.duration > 0]] = True
        return (names.kind != Kind.WORK) & ((names.kind != Kind.MARK) | is_span)

    def _names_of_threads(self) -> Iterator[bytes]:
        for pid, process in enumerate(self._trace.processes, 1):
            yield metadata("process_name", {"name": process.name}, pid=pid)
            yield metadata("process_sort_index", {"sort_index": pid}, pid=pid)
        for track in self._tracks:
            for number, tid in enumerate(track.tids, 1):
                name = track.name if number == 1 else f"{track.name} ({number})"
                yield metadata("thread_name", {"name": name}, pid=track.pid, tid=tid)
                yield metadata("thread_sort_index", {"sort_index": tid}, pid=track.pid, tid=tid)

    def _place(self, ids: Column) -> Column:
        return self._places[self._tid[ids]]

    def _start(self, ids: Column) -> Column:
        return encode_microseconds(self._trace.slices.start[ids] + self._shift)

    def _slices(self) -> Iterator[bytes]:
        slices, name_size = self._trace.slices, lengths_of(self._trace.names.text)
        for block in _blocks(self._order):
            size = np.cumsum(slices.args_length[block] + name_size[slices.name[block]])
            cuts = np.flatnonzero(opens_run(size // BATCH_BYTES))
            for low, high in pairwise([*cuts, len(block)]):
                yield self._slice_batch(block[low:high])

    def _slice_batch(self, ids: Column) -> bytes:
        trace, names = self._trace, self._trace.names
        distinct, name = factorize(trace.slices.name[ids])
        used, duration = distinct.tolist(), trace.slices.duration[ids]
        arguments = as_column(arguments_of(trace, ids))

        # As in TensorFlow's own JSON, the event has the label and `long_name` the full name.
        is_shortened = np.array([bool(names.short[each]) for each in used], bool)[name]
        long_names = encode_each([{"long_name": names.text[each]} for each in used])
        rows = np.flatnonzero(is_shortened)
        is_bare = arguments[rows] == as_column([b"{}"])
        bare, rows = rows[is_bare], rows[~is_bare]
        arguments[bare] = long_names[name[bare]]
        pairs = zip(long_names[name[rows]].tolist(), arguments[rows].tolist(), strict=True)
        arguments[rows] = as_column(
            [text if b'"long_name"' in text else merge_objects(full, text) for full, text in pairs]
        )

        is_instant = (names.kind[distinct] == Kind.MARK)[name] & (duration == 0) & ~is_shortened
        heads = prepare(
            ph=np.repeat(encode_each(["X", "i"]), len(used)),
            cat=np.tile(encode_each([names.category[each] for each in used]), 2),
            name=np.tile(encode_each([names.label(each) for each in used]), 2),
        )
        head, dur = heads[name + is_instant * len(used)], encode_microseconds(duration)
        return batch(events(head, self._place(ids), ts=self._start(ids), dur=dur, args=arguments))

    def _flows(self) -> Iterator[bytes]:
        flows, start = self._trace.flows, self._trace.slices.start
        categories = encode_each([hints.FLOW_CATEGORIES[kind] for kind in FlowKind])
        starts = prepare(ph="s", cat=categories, name=categories)
        ends = prepare(ph="f", cat=categories, name=categories, bp="e")
        for source, target, kind in zip(
            *map(_blocks, (flows.source, flows.target, flows.kind)), strict=True
        ):
            wanted = (self._position[source] >= 0) & (self._position[target] >= 0)
            wanted &= (kind != FlowKind.DATA) | self._dataflow
            source, target, kind = source[wanted], target[wanted], kind[wanted]
            pair = self._position[source] * np.int64(len(self._order)) + self._position[target]
            ids = encode_numbers(pair)
            # A flow cannot end before it starts, as one to a kernel on a skewed clock would.
            forward = start[source] <= start[target]
            first, second = np.where(forward, (source, target), (target, source))
            yield batch(
                events(starts[kind], self._place(first), ts=self._start(first), id=ids),
                events(ends[kind], self._place(second), ts=self._start(second), id=ids),
            )

    def _counters(self) -> Iterator[bytes]:
        counters = self._trace.counters
        for index, series in enumerate(counters.series):
            rows = slice(*counters.offsets[index : index + 2])
            time, value = counters.time[rows], counters.value[rows]
            if self._span is not None:
                # The last sample before the span still holds at its start.
                begin, end = self._span
                low, high = np.searchsorted(time, begin), np.searchsorted(time, end, "right")
                rows = slice(max(low - 1, 0), high)
                time, value = np.maximum(time[rows], begin), value[rows]
            for times, values in zip(_blocks(time), _blocks(value), strict=True):
                samples = events(
                    ph="C",
                    cat=hints.ALLOCATOR_CATEGORY if series.unit == "bytes" else "Counter",
                    name=series.name,
                    pid=series.process + 1,
                    ts=encode_microseconds(times + self._shift),
                    args=concatenate(b"{%b:" % encode(series.unit), encode_numbers(values), b"}"),
                )
                yield batch(samples)

    def _allocations(self) -> Iterator[bytes]:
        memory = self._trace.memory
        pids = [each.process + 1 for each in self._trace.counters.series if each.unit == "bytes"]
        for index, (name, pid) in enumerate(zip(memory.allocators, pids, strict=True)):
            for rows in _blocks(np.arange(*memory.offsets[index : index + 2])):
                columns = (memory.change, memory.total, memory.address.view(np.int64))
                table = np.stack([self._position[memory.slice[rows]], *(c[rows] for c in columns)])
                if kept := table.T[table[0] >= 0].tolist():
                    hint = hints.Hints(allocations=[hints.AllocationsHint(pid, name, kept)])
                    yield metadata(hints.EVENT_NAME, hint, pid=1)


def _blocks(column: Column) -> Iterator[Column]:
    return (column[block] for block in in_blocks(len(column), BATCH_EVENTS))
