"""Gives a table of events its meaning."""

import numpy as np

from tb_timeline_plugin.formats import meanings
from tb_timeline_plugin.formats.chrome import phases
from tb_timeline_plugin.formats.chrome.hints import ALLOCATOR_CATEGORY
from tb_timeline_plugin.formats.chrome.restore import restore_links, restore_totals
from tb_timeline_plugin.formats.chrome.table import EventTable
from tb_timeline_plugin.formats.chrome.tracks import Tracks
from tb_timeline_plugin.model.assembly.draft import TIME_LIMIT_PS, Draft, Name
from tb_timeline_plugin.model.columns import (
    Column,
    Interner,
    count_by,
    factorize,
    group_rows,
    in_blocks,
    key_of,
)
from tb_timeline_plugin.model.trace import FlowKind, Kind

_LAUNCH_FLOWS = ("ac2g", "async", "async_gpu")
_KINETO_DEVICES = {0: "CPU", 1: "GPU", 6: "GPU", 12: "XPU", 13: "MPS"}


def translate(table: EventTable, tracks: Tracks, draft: Draft) -> None:
    _note_losses(table, draft)
    row, track = _add_slices(table, tracks, draft)
    _add_steps(table, tracks, draft, row)
    if hints := tracks.hints:
        restore_totals(hints, draft)
    if not (hints and restore_links(hints, table, draft)):
        message = "This export was cut or edited, so its flows and steps are worked out anew."
        draft.notices.add("edited_export", message, hints is not None, "info")
        _add_flows(table, tracks, draft, row, track)
        _add_memory(table, tracks, draft, row)
    _add_counters(table, tracks, draft)


def _note_losses(table: EventTable, draft: Draft) -> None:
    untimed = table.where(lambda at: at.phase not in ("", *phases.METADATA)) & ~table.has_start
    message = "Events without a valid time are left out."
    draft.notices.add("no_time", message, np.count_nonzero(untimed))
    unsized = table.with_phase(phases.COMPLETE) & ~table.has_duration
    message = "Complete events without a valid duration are drawn as instants."
    draft.notices.add("no_duration", message, np.count_nonzero(unsized))
    counts = count_by(table.place[table.has_start], len(table.places))
    for place, count in zip(table.places, counts.tolist(), strict=True):
        if place.phase not in phases.KNOWN:
            message = f"Events of phase {place.phase[:20]!r} are not supported and are left out."
            draft.notices.add("unsupported_phase", message, count)


def _add_slices(table: EventTable, tracks: Tracks, draft: Draft) -> tuple[Column, Column]:
    """Returns each event's row in the draft and each place's track, or -1."""
    places = table.places
    track = np.array(
        [tracks.track_of(at) if at.phase in phases.DRAWN else -1 for at in places], int
    )
    is_drawn = table.with_phase(phases.DRAWN)

    is_mark = np.array([at.phase in phases.INSTANT + phases.ASYNC_INSTANT for at in places], bool)
    styles: Interner[tuple[str, Kind | None]] = Interner()
    style = styles.column(
        (at.category, Kind.MARK if mark else None) for at, mark in zip(places, is_mark, strict=True)
    )
    pair = table.name[is_drawn].astype(np.int64) * len(styles) + style[table.place[is_drawn]]
    pairs, pair = factorize(pair)
    style_list = list(styles)
    names = (
        (*table.names[name], *style_list[index])
        for name, index in (divmod(each, len(styles)) for each in pairs.tolist())
    )
    if tracks.hints:
        kinds = {(text, category): kind for text, category, kind in tracks.hints.kinds}
        names = (
            (text, short, category, mark or kinds.get((text, category), Kind.WORK))
            for text, short, category, mark in names
        )
    name = draft.names.column(
        Name(text or "(unnamed)", short * (short != text), category, kind)
        for text, short, category, kind in names
    )
    row = np.full(len(is_drawn), -1, np.int32)
    draft.events.reserve(len(pair))
    for block in in_blocks(len(is_drawn)):
        events, first = np.flatnonzero(is_drawn[block]) + block.start, len(draft.events)
        place, row[events] = table.place[events], np.arange(first, first + len(events))
        draft.events.add(
            track=track[place],
            start=table.start[events],
            duration=np.minimum(table.duration[events], TIME_LIMIT_PS) * ~is_mark[place],
            name=name[pair[first : first + len(events)]],
            args_start=table.args_start[events],
            args_length=table.args_length[events],
        )
    draft.clipped_starts = {int(row[event]): us for event, us in table.clipped_starts.items()}
    return row, track


def _drawn(table: EventTable, purpose: str, row: Column) -> list[Column]:
    columns = table.extras[purpose]
    is_drawn = row[columns[0]] >= 0
    return [column[is_drawn] for column in columns]


def _add_steps(table: EventTable, tracks: Tracks, draft: Draft, row: Column) -> None:
    events, numbers = _drawn(table, "step", row)
    draft.markers.add(row=row[events], number=numbers)
    on_steps_line = table.where(
        lambda at: (
            at.phase in phases.SPAN
            and tracks.thread_name(at) == meanings.STEPS_LINE
            and tracks.process_of(at).side == "device"
        )
    )
    events = np.flatnonzero(on_steps_line & (row >= 0))
    device_numbers = [
        meanings.device_step_number(table.step_names.get(event, ""), table.names[name][0], position)
        for position, (event, name) in enumerate(
            zip(events.tolist(), table.name[events], strict=True)
        )
    ]
    draft.markers.add(row=row[events], number=np.array(device_numbers, np.int64))


def _add_flows(table: EventTable, tracks: Tracks, draft: Draft, row: Column, track: Column) -> None:
    events, ids, sends, receives = _drawn(table, "binding", row)
    draft.add_flows().on_events.add(key=ids, row=row[events], sends=sends, receives=receives)

    events, correlation = _drawn(table, "correlation", row)
    is_device = np.array([each.process.side == "device" for each in draft.tracks], bool)
    on_device = is_device[track[table.place[events]]]
    draft.add_flows().on_events.add(
        key=correlation, row=row[events], sends=~on_device, receives=on_device
    )

    events, ids, encloses = table.extras["id"]
    # Kineto also writes each correlation as a flow, which binds less surely, by time.
    is_repeat = table.where(lambda at: at.category in _LAUNCH_FLOWS)[events]
    is_repeat[is_repeat] = np.isin(ids[is_repeat].view(np.int64), correlation)
    wanted = table.with_phase(phases.FLOW)[events] & ~is_repeat
    events, ids, encloses = events[wanted], ids[wanted], encloses[wanted]

    work_track = {
        (at.pid, at.tid): index
        for at, index in zip(table.places, track.tolist(), strict=True)
        if at.phase in phases.SPAN
    }
    work_track |= {
        (at.pid, at.tid): index
        for at, index in zip(table.places, track.tolist(), strict=True)
        if at.phase in phases.SPAN and draft.tracks[index].role == "work"
    }
    point_track = np.array([work_track.get((at.pid, at.tid), -1) for at in table.places], int)
    category = Interner[str]().column(at.category for at in table.places)
    is_data = table.where(lambda at: at.category == "DataFlow")[events]
    is_start = table.with_phase(phases.FLOW_START)[events]
    is_end = table.with_phase(phases.FLOW_END)[events]
    place = table.place[events]
    for kind, chosen in ((FlowKind.LINK, ~is_data), (FlowKind.DATA, is_data)):
        chosen &= point_track[place] >= 0
        draft.add_flows(kind).at_times.add(
            key=key_of(category[place], ids)[chosen],
            track=point_track[place][chosen],
            time=table.start[events][chosen],
            sends=~is_end[chosen],
            receives=~is_start[chosen],
            on_next=(is_end & ~encloses)[chosen],
        )


def _add_counters(table: EventTable, tracks: Tracks, draft: Draft) -> None:
    events, key, value = table.extras["sample"]
    usable = np.isfinite(value) & (np.abs(table.start[events]) < TIME_LIMIT_PS)
    message = "Counter samples without a finite value or a believable time are left out."
    draft.notices.add("bad_samples", message, np.count_nonzero(~usable & table.has_start[events]))
    usable &= table.has_start[events]
    if tracks.hints and len(draft.allocations):
        # The allocations give these counters.
        usable &= ~table.where(lambda at: at.category == ALLOCATOR_CATEGORY)[events]
    events, key, value = events[usable], key[usable], value[usable]
    examples, series = group_rows(table.place[events], table.name[events], key)
    counters = []
    for event, index in zip(events[examples].tolist(), key[examples].tolist(), strict=True):
        name, part = table.names[table.name[event]][0], table.counter_keys[index]
        process = tracks.process_of(table.places[table.place[event]])
        counters.append((process, f"{name} {part}".strip() if part != name else name))
    draft.samples.add(
        counter=draft.counters.column(counters)[series], time=table.start[events], value=value
    )


def _add_memory(table: EventTable, tracks: Tracks, draft: Draft, row: Column) -> None:
    events, change, total, address, device_type, device_id = _drawn(table, "memory", row)
    examples, device = group_rows(device_type, device_id)
    allocators = []
    for example in examples.tolist():
        kind = _KINETO_DEVICES.get(device_type[example], f"Device type {device_type[example]}")
        name = kind if device_id[example] < 0 else f"{kind} {device_id[example]}"
        key_index = table.place[events[example]]
        allocators.append((tracks.process_of(table.places[key_index]), name))
    draft.allocations.add(
        allocator=draft.allocators.column(allocators)[device],
        row=row[events],
        change=change,
        total=total,
        address=address,
    )
