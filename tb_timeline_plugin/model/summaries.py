"""Thinned copies of the slices, so that drawing costs by the pixel and not by the slice."""

from concurrent.futures import Executor
from itertools import pairwise

import numpy as np

from tb_timeline_plugin.model.columns import (
    Column,
    count_by,
    join,
    no_rows,
    offsets_of,
    opens_run,
    sum_by,
)
from tb_timeline_plugin.model.trace import Side, Slices, Summary, Trace

_ACTIVITY_PARTS = 512
_MIN_SLICES = 20_000
_COARSEST_BUCKET_BITS = 11
# The finest summary has about one bucket for this many slices, which bounds a finer query.
_SLICES_PER_BUCKET = 128
_BATCH_ROWS = 1 << 16


def unsummarised(slices: Slices, ids: Column, lane_offsets: Column) -> Summary:
    """The given slices, each in a bucket of its own."""
    duration = slices.duration[ids]
    count = np.ones(len(ids), np.int32)
    return Summary(0, lane_offsets, ids, slices.start[ids], duration, count, duration)


def coarsen(fine: Summary, shift: int) -> Summary:
    if not len(fine.start):
        return fine
    opens = opens_run(fine.start >> shift)
    opens[fine.lane_offsets[fine.lane_offsets < len(opens)]] = True
    first = np.flatnonzero(opens)
    duration = np.maximum.reduceat(fine.duration, first)
    longest = np.flatnonzero(
        fine.duration == np.repeat(duration, np.diff(first, append=len(opens)))
    )
    if len(longest) > len(first):
        longest = longest[np.searchsorted(longest, first)]
    return Summary(
        shift,
        np.searchsorted(first, fine.lane_offsets),
        fine.longest[longest],
        fine.start[longest],
        duration,
        np.add.reduceat(fine.count, first, dtype=np.int32),
        np.add.reduceat(fine.total, first),
    )


def summarise(trace: Trace, threads: Executor) -> list[Summary]:
    count, lane_offsets = len(trace.slices), trace.lane_offsets
    if count < _MIN_SLICES:
        return []
    bucket_bits = max((count // _SLICES_PER_BUCKET).bit_length(), _COARSEST_BUCKET_BITS + 2)
    shifts = [
        max(0, trace.duration.bit_length() - bits)
        for bits in reversed(range(_COARSEST_BUCKET_BITS, bucket_bits + 1, 2))
    ]

    def summarise_rows(rows: tuple[int, int]) -> tuple[int, list[Summary]]:
        first, stop = np.searchsorted(lane_offsets, [rows[0] + 1, rows[1]]).tolist()
        offsets = np.clip(lane_offsets[first - 1 : stop + 1], *rows) - rows[0]
        levels = [unsummarised(trace.slices, np.arange(*rows), offsets)]
        for shift in shifts:
            levels.append(coarsen(levels[-1], shift))
        return first - 1, levels[1:]

    cuts = sorted({_next_bucket(trace, row, shifts[-1]) for row in range(1, count, _BATCH_ROWS)})
    batches = threads.map(summarise_rows, pairwise(dict.fromkeys([0, *cuts, count])))
    first_lanes, levels = zip(*batches, strict=True)
    summaries = []
    finer_rows = count
    for parts in zip(*levels, strict=True):
        rows = sum(len(part.start) for part in parts)
        if rows <= finer_rows // 2:
            summaries.append(_join_parts(parts, first_lanes, len(lane_offsets) - 1))
            finer_rows = rows
    return summaries


def _next_bucket(trace: Trace, row: int, shift: int) -> int:
    """The first row after this one that is in another bucket or lane."""
    later = trace.slices.start[row : trace.lane_offsets[trace.lane_of(np.array(row)) + 1]]
    return row + int(np.searchsorted(later, (later[0] >> shift) + 1 << shift))


def _join_parts(parts: tuple[Summary, ...], first_lanes: tuple[int, ...], lanes: int) -> Summary:
    sizes = np.zeros(lanes, np.int64)
    for part, first in zip(parts, first_lanes, strict=True):
        sizes[first : first + len(part.lane_offsets) - 1] += np.diff(part.lane_offsets)
    dtypes = (np.int32, np.int64, np.int64, np.int32, np.int64)
    columns = zip(*(part.columns for part in parts), strict=True)
    return Summary(parts[0].shift, offsets_of(sizes), *map(join, columns, dtypes, strict=True))


def measure_activity(trace: Trace) -> dict[Side, Column]:
    """From 0 to 1, for equal parts of the profile. It needs the trace's summaries."""
    edges = np.linspace(0, max(trace.duration, _ACTIVITY_PARTS), _ACTIVITY_PARTS + 1).astype(int)
    # A debug dump has no work, but what it has is still worth finding.
    role = "work" if trace.has_work("host") else "derived"
    counted = np.array([t.side == "host" and t.role == role for t in trace.tracks], bool)
    return {
        "host": _crowding(trace, counted, edges).round(4) if counted.any() else no_rows(float),
        "device": _busy_share(trace, edges).round(4)
        if trace.has_work("device")
        else no_rows(float),
    }


def _busy_share(trace: Trace, edges: Column) -> Column:
    """The mean share of each part that the device's top lanes are busy."""
    lanes = [t.first_lane for t in trace.tracks if t.side == "device" and t.role == "work"]
    busy_before = np.zeros(len(edges))
    for lane in lanes:
        span = slice(trace.lane_offsets[lane], trace.lane_offsets[lane + 1])
        start, duration = trace.slices.start[span], trace.slices.duration[span]
        started = np.searchsorted(start, edges)
        overhang = np.maximum(start[started - 1] + duration[started - 1] - edges, 0)
        busy_before += offsets_of(duration)[started] - overhang * (started > 0)
    return np.diff(busy_before) / np.diff(edges) / len(lanes)


def _crowding(trace: Trace, is_counted: Column, edges: Column) -> Column:
    """How many slices of the counted tracks start in each part, as a root share of the most.

    A thread's top lane is busy even while it waits, but then few slices start. Any that run
    on from earlier parts count as one.
    """
    # With few buckets to a part, parts would differ by how many buckets they happen to get.
    fine = [each for each in trace.summaries if trace.duration >> each.shift >= 8 * _ACTIVITY_PARTS]
    if summaries := fine or trace.summaries[:1]:
        rows = summaries[-1]
    else:
        rows = unsummarised(trace.slices, np.arange(len(trace.slices)), trace.lane_offsets)
    kept = is_counted[trace.track_of(rows.longest)]
    start, size = rows.start[kept], len(edges)
    first = np.searchsorted(edges[1:-1], start, side="right")
    last = np.maximum(np.searchsorted(edges[1:-1], start + rows.duration[kept]), first)
    carried = np.cumsum(count_by(first + 1, size) - count_by(last + 1, size))
    running = (sum_by(first, rows.count[kept], size) + (carried > 0))[:-1]
    return np.sqrt(running / max(running.max(), 1))
