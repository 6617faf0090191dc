"""Turns a reader's draft into a trace."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from tb_timeline_plugin.errors import ProfileError
from tb_timeline_plugin.model.assembly.draft import TIME_LIMIT_PS, Draft, DraftTrack
from tb_timeline_plugin.model.assembly.flows import link_flows
from tb_timeline_plugin.model.assembly.layout import lay_out
from tb_timeline_plugin.model.assembly.samples import order_counters, order_memory
from tb_timeline_plugin.model.assembly.strays import set_strays_aside
from tb_timeline_plugin.model.columns import Column, Interner, count_by, gather, in_blocks, no_rows
from tb_timeline_plugin.model.natural_order import natural_key
from tb_timeline_plugin.model.steps import steps_from_markers, whole_profile
from tb_timeline_plugin.model.summaries import measure_activity, summarise
from tb_timeline_plugin.model.trace import PS_PER_NS, Flows, Names, Process, Slices, Trace, Track

_MAX_THREADS = 4


def assemble(
    draft: Draft, format_name: str, names: Names, progress: Callable[[float], None]
) -> Trace:
    """Uses up the draft, so that no column is held twice."""
    events = draft.events
    strays = set_strays_aside(draft)
    processes, tracks, new_track = _order_tracks(draft)
    origin, duration = _time_range(draft, new_track >= 0)
    np.subtract(events["start"], origin, out=events["start"])
    progress(0.15)

    with ThreadPoolExecutor(min(os.process_cpu_count() or 1, _MAX_THREADS)) as threads:
        track = gather(new_track.astype(events["track"].dtype), events.pop("track"), threads)
        layout = lay_out(tracks, track, events["start"], events["duration"], threads)
        del track
        progress(0.6)
        # One column at a time, since each is held twice for a moment.
        fields = ("start", "duration", "args_start", "args_length", "name")
        columns = {field: gather(events.pop(field), layout.row, threads) for field in fields}
        columns["name"] = columns["name"].astype(np.int32)
        slices = Slices(self_time=layout.self_time, parent=layout.parent, **columns)
        slice_of_row = np.empty(len(events), np.int32)
        for block in in_blocks(len(events)):
            slice_of_row[layout.row[block]] = np.arange(block.start, block.stop, dtype=np.int32)
        lane_offsets, overlaps = layout.lane_offsets, layout.overlaps
        del layout
        progress(0.75)

        strays.slice = slice_of_row[strays.slice]
        if draft.numerics:
            draft.numerics.tensors.slice = slice_of_row[draft.numerics.tensors.slice]
        memory = order_memory(draft, slices, slice_of_row)
        counters = order_counters(draft, memory, processes, origin)
        epoch_ns = draft.zero_epoch_ns
        trace = Trace(
            format=format_name,
            producer=draft.producer,
            host=draft.host,
            rank=draft.rank,
            origin_epoch_ns=None if epoch_ns is None else epoch_ns + origin // PS_PER_NS,
            duration=duration,
            processes=list(processes),
            tracks=tracks,
            lane_offsets=lane_offsets,
            names=names,
            slices=slices,
            summaries=[],
            activity={},
            flows=Flows(no_rows(), no_rows(), no_rows()),
            steps=whole_profile(duration),
            counters=counters,
            memory=memory,
            aggregates=draft.aggregates,
            strays=strays,
            notices=[],
            arguments=no_rows(np.uint8),
            argument_contexts=draft.argument_contexts,
            generated=draft.generated,
            numerics=draft.numerics,
        )
        trace.summaries = summarise(trace, threads)
        trace.flows = link_flows(trace, draft, slice_of_row, new_track, origin, threads)
    trace.activity = measure_activity(trace)
    markers = slice_of_row[draft.markers["row"]]
    trace.steps = steps_from_markers(trace, markers, draft.markers["number"])

    draft.notices.add(
        "partial_overlap",
        "Slices that partly overlap another on their track are drawn in extra lanes below it.",
        overlaps,
        "info",
    )
    draft.notices.add(
        "no_step_markers",
        "This profile marks no steps, so all of it counts as one step.",
        not trace.steps.marked,
        "info",
    )
    trace.notices = draft.notices.as_list()
    return trace


def _order_tracks(draft: Draft) -> tuple[Interner[Process], list[Track], Column]:
    """Drops empty tracks and puts devices first. Also gives each draft track's new index."""
    used = np.flatnonzero(count_by(draft.events["track"], len(draft.tracks))).tolist()
    with_work = {draft.tracks[i].process for i in used if draft.tracks[i].role == "work"}
    marker_rows = draft.markers["row"]
    with_steps = set(np.unique(draft.events["track"][marker_rows]).tolist())

    def display_order(index: int) -> tuple[object, ...]:
        track: DraftTrack = draft.tracks[index]
        process = track.process
        return (
            process not in with_work,
            process.side == "host",
            track.process_order,
            natural_key(process.name),
            index not in with_steps or track.role != "work",
            track.order,
            natural_key(track.name),
            track.role != "work",
        )

    used.sort(key=display_order)
    processes: Interner[Process] = Interner()
    tracks = [
        Track(processes[each.process], each.name, each.process.side, each.role, each.nests)
        for each in map(draft.tracks.__getitem__, used)
    ]
    new_track = np.full(len(draft.tracks), -1, np.int32)
    new_track[used] = np.arange(len(used))
    return processes, tracks, new_track


def _time_range(draft: Draft, is_used: Column) -> tuple[int, int]:
    """The origin on the draft's clock, and the duration."""
    events, firsts, lasts = draft.events, [], []
    counts = np.array([each.role != "bookkeeping" for each in draft.tracks], bool)
    counts |= not counts[is_used].any()
    for block in in_blocks(len(events)):
        start, duration = events["start"][block], events["duration"][block]
        if not counts.all():
            counted = counts.take(events["track"][block])
            start, duration = start[counted], duration[counted]
        if len(start):
            firsts.append(int(start.min()))
            lasts.append(int((start + duration).max()))
    samples = draft.samples["time"]
    if not firsts and not len(samples):
        return 0, 0
    first, last = min(firsts or [int(samples.min())]), max(lasts or [int(samples.max())])
    if last - first > 2 * TIME_LIMIT_PS:
        raise ProfileError("its events span more than 80 days")
    # Counters widen the range, but not by so much that the slices vanish.
    margin = max(last - first, 10**12)
    near = samples[(samples >= max(first - margin, -TIME_LIMIT_PS)) & (samples - margin <= last)]
    first, last = int(near.min(initial=first)), int(near.max(initial=last))
    return first, last - first
