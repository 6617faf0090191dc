"""Joins flow ends into arrows between slices."""

from collections.abc import Iterator
from concurrent.futures import Executor

import numpy as np

from tb_timeline_plugin.model.assembly.draft import Draft, FlowEnds
from tb_timeline_plugin.model.columns import (
    Column,
    count_by,
    group_order,
    join,
    offsets_of,
    opens_run,
    search_ranges,
)
from tb_timeline_plugin.model.trace import FlowKind, Flows, Kind, Trace

_ENDS_AT_ONCE = 1 << 18
# Ids rise through a file, so keeping runs of them in one share keeps its rows together too.
_RUN_BITS = 8


def link_flows(
    trace: Trace,
    draft: Draft,
    slice_of_row: Column,
    new_track: Column,
    origin: int,
    threads: Executor,
) -> Flows:
    on_device = np.repeat(
        np.array([track.side == "device" for track in trace.tracks], bool),
        np.diff(trace.track_offsets()),
    )

    def arrows(source: Column, target: Column, kind: Column | FlowKind) -> Flows:
        kinds = np.full(len(source), kind, np.uint8)
        kinds[(kinds == FlowKind.LINK) & on_device[target] & ~on_device[source]] = FlowKind.LAUNCH
        differ = source != target
        return Flows(source[differ], target[differ], kinds[differ])

    links = draft.links
    parts = [arrows(slice_of_row[links["source"]], slice_of_row[links["target"]], links["kind"])]
    while draft.flows:
        ends = draft.flows.pop(0)
        pairs = _pairs(trace, ends, slice_of_row, new_track, origin, threads)
        parts += [arrows(source, target, ends.kind) for source, target in pairs]
    return Flows(
        join([each.source for each in parts], np.int32),
        join([each.target for each in parts], np.int32),
        join([each.kind for each in parts], np.uint8),
    )


def _pairs(
    trace: Trace,
    ends: FlowEnds,
    slice_of_row: Column,
    new_track: Column,
    origin: int,
    threads: Executor,
) -> Iterator[tuple[Column, Column]]:
    """Source and target slices. Many ends are matched in shares of their keys, to save memory."""
    events, points = ends.on_events, ends.at_times
    point_time = points["time"] - origin
    point_slice = _slices_at(trace, new_track[points["track"]], point_time, points["on_next"])
    shares = 1 << min(((len(events) + len(points)) // _ENDS_AT_ONCE).bit_length(), 8)

    def match_share(own: Column, bound: Column) -> tuple[Column, Column]:
        bound = bound[point_slice[bound] >= 0]
        key, sends, receives = (
            np.concatenate([events[field][own], points[field][bound]])
            for field in ("key", "sends", "receives")
        )
        on_events = slice_of_row[events["row"][own]]
        slices = join([on_events, point_slice[bound]], np.int32)
        time = join([trace.slices.start[on_events], point_time[bound]])
        source, target = _match(key, time, np.flatnonzero(sends), np.flatnonzero(receives))
        return slices[source], slices[target]

    return threads.map(match_share, *(_share_out(each["key"], shares) for each in (events, points)))


def _share_out(key: Column, shares: int) -> list[Column]:
    """The rows of each share."""
    share = (key.astype(np.uint16) >> _RUN_BITS) & shares - 1
    return np.split(group_order(share), offsets_of(count_by(share, shares))[1:-1])


def _match(key: Column, time: Column, sends: Column, receives: Column) -> tuple[Column, Column]:
    """Pairs each receiving end with the latest sender of its key before it, or else the first."""
    if not len(sends):
        return sends, sends
    sends = sends[np.argsort(time[sends], kind="stable")]
    by_key, receives = np.argsort(key[sends]), receives[np.argsort(key[receives])]
    sent, wanted = key[sends[by_key]], key[receives]
    first = np.searchsorted(sent, wanted)
    found = sent.take(first, mode="clip") == wanted
    first, receives = first[found], receives[found]
    if (opens := opens_run(sent)).all():
        return sends[by_key[first]], receives
    # Several times as quick as a stable sort by key.
    group = np.cumsum(opens)
    sends = sends[np.sort(group << 32 | by_key) & 0xFFFFFFFF]
    after_last = join([np.flatnonzero(opens), [len(sends)]])[group[first]]
    chosen = search_ranges(time[sends], first, after_last, time[receives] + 1) - 1
    chosen -= sends[chosen] == receives  # A step of a chain both receives and sends.
    return sends[np.maximum(chosen, first)], receives


def _slices_at(trace: Trace, track: Column, time: Column, on_next: Column) -> Column:
    """The innermost slice around each point, or with `on_next` the next to start, or -1."""
    slices, offsets = trace.slices, trace.track_offsets()
    bound = np.full(len(track), -1, np.int32)
    order = group_order(track + 1)
    for points in np.split(order, np.flatnonzero(opens_run(track[order]))[1:]):
        if not len(points) or (index := track[points[0]]) < 0:
            continue
        ids = np.arange(offsets[index], offsets[index + 1])
        ids = ids[trace.names.kind[slices.name[ids]] != Kind.MARK]
        # Lanes go from outer to inner, so the last of equal starts is the innermost.
        ids = ids[np.argsort(slices.start[ids], kind="stable")]
        starts, ids = slices.start[ids], join([ids, [-1]])
        ahead, points = points[on_next[points]], points[~on_next[points]]
        bound[ahead] = ids[np.searchsorted(starts, time[ahead])]
        bound[points] = ids[np.searchsorted(starts, time[points], side="right") - 1]
        while len(points):
            around = bound[points]
            has_ended = slices.start[around] + slices.duration[around] < time[points]
            points = points[has_ended & (around >= 0)]
            bound[points] = slices.parent[bound[points]]
    return bound
