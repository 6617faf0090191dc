"""Steps from their markers, and which step each slice belongs to."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from tb_timeline_plugin.model.columns import Column, Interner, index_in, join, no_rows, union_by
from tb_timeline_plugin.model.trace import FlowKind, MemberSteps, Steps, Trace


def steps_from_markers(trace: Trace, markers: Column, numbers: Column) -> Steps:
    parts = []
    for first, stop in pairwise([*(trace.member_starts or [0]), len(trace.slices)]):
        own = (markers >= first) & (markers < stop)
        parts.append((first, stop, _own_steps(trace, markers[own], numbers[own])))
    steps = join_members(parts, trace.duration) if trace.member_starts else parts[0][2]
    steps.device_busy = device_busy(trace, steps)
    return steps


def _own_steps(trace: Trace, markers: Column, numbers: Column) -> Steps:
    """The host's markers win over the device's. With neither, the profile is one step."""
    tracks = [trace.tracks[index] for index in trace.track_of(markers).tolist()]
    usable = np.array([track.role != "bookkeeping" for track in tracks], bool)
    on_host = usable & np.array([track.side == "host" for track in tracks], bool)
    chosen = on_host if on_host.any() else usable
    if not chosen.any():
        return whole_profile(trace.duration)
    steps = _merge_repeats(trace, markers[chosen], numbers[chosen])
    steps.on_device = not on_host.any()
    return steps


def step_keys(numbers: Sequence[int]) -> list[tuple[int, int]]:
    """What makes a step the same one on every rank: its number, and how often that came before."""
    seen: Counter[int] = Counter()
    keys = []
    for number in numbers:
        keys.append((number, seen[number]))
        seen[number] += 1
    return keys


def join_members(parts: list[tuple[int, int, Steps]], duration: int) -> Steps:
    """From each rank's range of slices and steps. A step spans its runs on all ranks."""
    parts = [part for part in parts if part[2].marked]
    if not parts:
        return whole_profile(duration)
    keys: Interner[tuple[int, int]] = Interner()
    indexes = [keys.column(step_keys(own.number.tolist())) for _, _, own in parts]
    start, end, marker = np.full((3, len(keys)), [[duration], [0], [-1]])
    for index, (_, _, own) in zip(indexes[::-1], parts[::-1], strict=True):
        start[index] = np.minimum(start[index], own.start)
        end[index], marker[index] = np.maximum(end[index], own.end), own.marker
    order = np.argsort(start, kind="stable")
    position = np.argsort(order)
    number = np.array([number for number, _ in keys], np.int64)
    steps = Steps(number[order], start[order], end[order], marker[order], no_rows())
    steps.on_device = all(own.on_device for _, _, own in parts)
    steps.members = [
        MemberSteps(*part, position[i]) for part, i in zip(parts, indexes, strict=True)
    ]
    return steps


def whole_profile(duration: int) -> Steps:
    zero = np.zeros(1, np.int64)
    return Steps(zero, zero, zero + duration, zero - 1, zero, marked=False)


def _merge_repeats(trace: Trace, markers: Column, numbers: Column) -> Steps:
    """One step may be marked on several threads at once, or on several devices."""
    start = trace.slices.start[markers]
    end = start + trace.slices.duration[markers]
    rows = np.stack([numbers, start, end, markers, trace.track_of(markers)], axis=1).tolist()
    merged: list[list[int]] = []
    seen_on: set[int] = set()
    for number, begin, finish, marker, track in sorted(rows):
        on_another_device = trace.tracks[track].side == "device" and track not in seen_on
        last = merged[-1] if merged else None
        if last and last[0] == number and (begin < max(last[2], last[1] + 1) or on_another_device):
            last[2] = max(last[2], finish)
        else:
            merged.append([number, begin, finish, marker])
            seen_on.clear()
        seen_on.add(track)
    table = np.array(sorted(merged, key=lambda step: step[1]), np.int64).T.copy()
    return Steps(table[0], table[1], table[2], table[3], no_rows())


def step_at(steps: Steps, times: Column) -> Column:
    """The index of the step that began last among those around each time, or -1."""
    if not steps.marked:
        return np.zeros(len(times), np.int64)
    end = np.maximum(steps.end, steps.start + 1)
    index = np.searchsorted(steps.start, times, side="right") - 1
    if (end[:-1] > end[1:]).any():
        # After a step inside another has ended, the outer one goes on.
        reach = np.maximum.accumulate(end)
        outer = np.maximum.accumulate(np.where(end == reach, np.arange(len(end)), 0))
        index = np.where((index >= 0) & (times >= end[index]), outer[index], index)
    return np.where(times < end[index], index, -1)


def step_of(trace: Trace, steps: Steps, slices: Column) -> Column:
    """Step indexes, or -1. Device work belongs to the step that launched it."""
    times = trace.slices.start[slices]
    if not steps.on_device:
        launch = launch_of(trace, slices)
        times = np.where(launch >= 0, trace.slices.start[launch], times)
    if not steps.members:
        return step_at(steps, times)
    step = np.full(len(slices), -1)
    order = np.argsort(slices, kind="stable")
    bounds = [(member.first_slice, member.stop_slice) for member in steps.members]
    for member, (low, high) in zip(
        steps.members, np.searchsorted(slices[order], bounds), strict=True
    ):
        own = order[low:high]
        step[own] = join([member.index, [-1]])[step_at(member.steps, times[own])]
    return step


def launch_of(trace: Trace, slices: Column) -> Column:
    """The host slice that launched each device slice, or -1."""
    is_launch = trace.flows.kind == FlowKind.LAUNCH
    launched, launcher = trace.flows.target[is_launch], trace.flows.source[is_launch]
    launch = join([launcher, [-1]])[index_in(launched, slices)]
    if not len(launched):
        return launch

    # A TPU launches a whole module, and its ops lie under it on another track.
    process = np.array([t.process if t.side == "device" else -1 for t in trace.tracks])
    is_derived = np.array([track.role == "derived" for track in trace.tracks])
    launched_track = trace.track_of(launched)
    modules = np.flatnonzero(is_derived[launched_track])
    if len(modules):
        start, duration = trace.slices.start, trace.slices.duration
        modules = modules[np.argsort(start[launched[modules]], kind="stable")]
        module_process = process[launched_track[modules]]
        slice_process = process[trace.track_of(slices)]
        for device in np.unique(module_process):
            own = modules[module_process == device]
            orphans = np.flatnonzero((launch < 0) & (slice_process == device))
            times = start[slices[orphans]]
            latest = np.searchsorted(start[launched[own]], times, side="right") - 1
            module = launched[own[latest]]
            inside = (latest >= 0) & (times < start[module] + duration[module])
            launch[orphans[inside]] = launcher[own[latest[inside]]]
    return launch


def device_busy(trace: Trace, steps: Steps) -> Column:
    slices = trace.work_slices("device")
    step = step_of(trace, steps, slices)
    slices, step = slices[step >= 0], step[step >= 0]
    start = trace.slices.start[slices]
    return union_by(step, start, start + trace.slices.duration[slices], len(steps))
