"""Puts the traces of several hosts or ranks on one time axis. Nothing joins or crosses them."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from msgspec.structs import replace

from tb_timeline_plugin.model.assembly.draft import TIME_LIMIT_PS
from tb_timeline_plugin.model.columns import Column, Interner, join, offsets_of
from tb_timeline_plugin.model.notices import Notices
from tb_timeline_plugin.model.steps import device_busy, join_members
from tb_timeline_plugin.model.summaries import measure_activity, summarise
from tb_timeline_plugin.model.trace import (
    PS_PER_NS,
    Counters,
    Flows,
    Memory,
    Names,
    Process,
    Slices,
    Steps,
    Strays,
    Trace,
)


class _Member:
    """A trace, and where its rows and times lie in the merged one."""

    def __init__(self, label: str, trace: Trace, shift: int, before: _Member | None) -> None:
        self.label, self.trace, self.shift = label, trace, shift
        self.first_slice: int = before.first_slice + len(before.trace.slices) if before else 0
        self.first_process: int = (
            before.first_process + len(before.trace.processes) if before else 0
        )
        self.first_lane: int = (
            before.first_lane + len(before.trace.lane_offsets) - 1 if before else 0
        )
        self.first_byte: int = before.first_byte + len(before.trace.arguments) if before else 0
        self.name = np.empty(0, np.int32)

    def slices(self, ids: Column) -> Column:
        return np.where(ids < 0, -1, ids + self.first_slice)


def merge(traces: dict[str, Trace], notices: Notices) -> Trace:
    """The result's arguments are those of the traces, one after another."""
    shifts, origin_epoch_ns = _align(list(traces.values()), notices)
    members: list[_Member] = []
    for (label, trace), shift in zip(traces.items(), shifts, strict=True):
        members.append(_Member(label, trace, shift, members[-1] if members else None))
        notices.extend(
            [
                n if n.severity == "info" else replace(n, message=f"{label}: {n.message}")
                for n in trace.notices
            ]
        )
    names = _merge_names(members)
    duration = max(each.shift + each.trace.duration for each in members)
    merged = replace(
        members[0].trace,
        host="",
        rank=None,
        origin_epoch_ns=origin_epoch_ns,
        duration=duration,
        processes=[
            Process(f"{m.label}: {p.name}", p.side) for m in members for p in m.trace.processes
        ],
        tracks=[
            replace(t, process=t.process + m.first_process, first_lane=t.first_lane + m.first_lane)
            for m in members
            for t in m.trace.tracks
        ],
        lane_offsets=_chain([m.trace.lane_offsets for m in members]),
        names=names,
        slices=_merge_slices(members),
        flows=Flows(
            join([m.slices(m.trace.flows.source) for m in members], np.int32),
            join([m.slices(m.trace.flows.target) for m in members], np.int32),
            join([m.trace.flows.kind for m in members], np.uint8),
        ),
        steps=_merge_steps(members, duration),
        counters=_merge_counters(members),
        memory=_merge_memory(members),
        aggregates=[
            replace(a, name=int(m.name[a.name])) for m in members for a in m.trace.aggregates
        ],
        strays=Strays(
            join([m.slices(m.trace.strays.slice) for m in members]),
            join([m.trace.strays.start_us for m in members], float),
            join([m.trace.strays.duration_us for m in members], float),
        ),
        notices=notices.as_list(),
        argument_contexts=[
            replace(each, start=each.start + m.first_byte)
            for m in members
            for each in m.trace.argument_contexts
        ],
        member_starts=[m.first_slice for m in members],
        generated=sum(m.trace.generated for m in members),
    )
    with ThreadPoolExecutor(2) as threads:
        merged.summaries = summarise(merged, threads)
    merged.activity = measure_activity(merged)
    merged.steps.device_busy = device_busy(merged, merged.steps)
    return merged


def _align(traces: list[Trace], notices: Notices) -> tuple[list[int], int | None]:
    """Each trace's origin on the merged axis, and that axis's origin since the epoch."""
    origins = [trace.origin_epoch_ns for trace in traces if trace.origin_epoch_ns is not None]
    if (
        len(origins) == len(traces)
        and (max(origins) - min(origins)) * PS_PER_NS < TIME_LIMIT_PS // 2
    ):
        return [(origin - min(origins)) * PS_PER_NS for origin in origins], min(origins)
    message = "These files record no common clock, so they are lined up at their starts."
    notices.add("no_common_clock", message)
    return [0] * len(traces), None


def _chain(all_offsets: Sequence[Column]) -> Column:
    return offsets_of(join([np.diff(offsets) for offsets in all_offsets]))


def _merge_names(members: list[_Member]) -> Names:
    entries: Interner[tuple[str, str, str, int, bool]] = Interner()
    for member in members:
        own = member.trace.names
        columns = own.text, own.short, own.category, own.kind.tolist(), own.doubled.tolist()
        member.name = entries.column(zip(*columns, strict=True))
    text, short, category, kind, doubled = map(
        list, zip(*entries, strict=True) if entries else [()] * 5
    )
    return Names.of(text, short, category, np.array(kind, np.uint8), np.array(doubled, bool))


def _merge_slices(members: list[_Member]) -> Slices:
    parts = [(member, member.trace.slices) for member in members]
    return Slices(
        start=join([own.start + member.shift for member, own in parts]),
        duration=join([own.duration for _, own in parts]),
        self_time=join([own.self_time for _, own in parts]),
        name=join([member.name[own.name] for member, own in parts], np.int32),
        parent=join([member.slices(own.parent) for member, own in parts], np.int32),
        args_start=join([own.args_start.astype(int) + member.first_byte for member, own in parts]),
        args_length=join([own.args_length for _, own in parts], np.int32),
    )


def _merge_steps(members: list[_Member], duration: int) -> Steps:
    parts = []
    for member in members:
        own, shift = member.trace.steps, member.shift
        moved = replace(
            own, start=own.start + shift, end=own.end + shift, marker=member.slices(own.marker)
        )
        parts.append((member.first_slice, member.first_slice + len(member.trace.slices), moved))
    return join_members(parts, duration)


def _merge_counters(members: list[_Member]) -> Counters:
    parts = [(member, member.trace.counters) for member in members]
    return Counters(
        [replace(s, process=s.process + m.first_process) for m, own in parts for s in own.series],
        _chain([own.offsets for _, own in parts]),
        join([own.time + member.shift for member, own in parts]),
        join([own.value for _, own in parts], float),
    )


def _merge_memory(members: list[_Member]) -> Memory:
    parts = [(member, member.trace.memory) for member in members]
    return Memory(
        allocators=[f"{member.label}: {name}" for member, own in parts for name in own.allocators],
        offsets=_chain([own.offsets for _, own in parts]),
        time=join([own.time + member.shift for member, own in parts]),
        change=join([own.change for _, own in parts]),
        total=join([own.total for _, own in parts]),
        address=join([own.address for _, own in parts], np.uint64),
        slice=join([member.slices(own.slice) for member, own in parts], np.int32),
    )
