"""What a given number of pixels can show of a time range."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tb_timeline_plugin.analysis.subsets import rank_in
from tb_timeline_plugin.analysis.units import to_us
from tb_timeline_plugin.errors import UsageError
from tb_timeline_plugin.model.columns import (
    Column,
    expand_ranges,
    factorize,
    join,
    offsets_of,
    opens_run,
    search_ranges,
)
from tb_timeline_plugin.model.summaries import coarsen, unsummarised
from tb_timeline_plugin.model.trace import PS_PER_US, Counters, Kind, Summary, Trace

MAX_ROWS = 5_000_000

_LABEL_LENGTH = 160
_KIND_NAMES = [kind.name.lower() for kind in Kind]


def window(
    trace: Trace,
    start: int,
    end: int,
    width: int,
    tracks: Sequence[int],
    counters: Sequence[int],
    subset: Column | None = None,
) -> dict[str, Any]:
    """With a `subset` of slice ids, as if the trace had no other slices."""
    shift = min(max(((end - start) // width).bit_length() - 1, 0), 59)
    start, end = start >> shift << shift, (end >> shift) + 1 << shift
    first_lane = np.array([trace.tracks[index].first_lane for index in tracks], np.int64)
    lane_count = np.array([trace.tracks[index].lanes for index in tracks], np.int64)
    lanes = expand_ranges(first_lane, first_lane + lane_count)
    rows = visible_rows(trace, lanes, start, end, shift, subset)

    filled = np.flatnonzero(np.diff(rows.lane_offsets))
    names, name = factorize(trace.slices.name[rows.longest])
    return {
        "start_us": to_us(start),
        "end_us": to_us(end),
        "bucket_us": to_us(1 << shift),
        "lanes": {
            "track": np.repeat(np.array(tracks, np.int32), lane_count)[filled],
            "lane": (lanes - np.repeat(first_lane, lane_count))[filled].astype(np.int32),
            "offsets": join([rows.lane_offsets[filled], [len(name)]], np.int32),
        },
        "slices": {
            "id": rows.longest.astype(np.int32),
            "start_us": rows.start / PS_PER_US,
            "duration_us": rows.duration / PS_PER_US,
            "name": name.astype(np.int32),
            "count": rows.count,
            "fill": np.ceil(np.minimum(rows.total / (1 << shift), 1) * 255).astype(np.uint8),
        },
        "names": {
            "id": trace.names.op[names],
            "label": [short_label(trace, each) for each in names.tolist()],
            "kind": [_KIND_NAMES[kind] for kind in trace.names.kind[names].tolist()],
        },
        "counters": [_samples(trace.counters, index, start, end, shift) for index in counters],
    }


def short_label(trace: Trace, name: int) -> str:
    label = trace.names.label(name)
    return label if len(label) <= _LABEL_LENGTH else label[: _LABEL_LENGTH - 1] + "…"


def visible_rows(
    trace: Trace, lanes: Column, start: int, end: int, shift: int, subset: Column | None = None
) -> Summary:
    """For `start` and `end` on the grid of `shift`."""
    slices = trace.slices
    lane_first, lane_end = trace.lane_offsets[lanes], trace.lane_offsets[lanes + 1]
    low = search_ranges(slices.start, lane_first, lane_end, start)
    summaries = trace.summaries if subset is None else []
    summary = next((each for each in reversed(summaries) if each.shift <= shift), None)
    if summary is None:
        first, last = low, search_ranges(slices.start, low, lane_end, end)
    else:
        bounds = summary.start, summary.lane_offsets[lanes], summary.lane_offsets[lanes + 1]
        first, last = search_ranges(*bounds, start), search_ranges(*bounds, end)
    if subset is not None:
        first, last = rank_in(subset, first), rank_in(subset, last)
    if np.minimum(last - first, (end - start) >> shift).sum() > MAX_ROWS:
        raise UsageError(f"The answer would have over {MAX_ROWS:,} rows. Ask for fewer tracks.")

    ids, offsets = expand_ranges(first, last), offsets_of(last - first)
    ids = ids if subset is None else subset[ids]
    rows = coarsen(
        unsummarised(slices, ids, offsets) if summary is None else summary.take(ids, offsets), shift
    )
    # Only the last slice before the window can reach into it.
    reaches_in = (low > lane_first) & (slices.start[low - 1] + slices.duration[low - 1] > start)
    if subset is not None:
        reaches_in &= rank_in(subset, low - 1) < first
    earlier = unsummarised(slices, low[reaches_in] - 1, offsets)
    at = rows.lane_offsets[:-1][reaches_in]
    return Summary(
        shift,
        rows.lane_offsets + offsets_of(reaches_in),
        *(np.insert(old, at, new) for old, new in zip(rows.columns, earlier.columns, strict=True)),
    )


def _samples(counters: Counters, index: int, start: int, end: int, shift: int) -> dict[str, Any]:
    span = slice(counters.offsets[index], counters.offsets[index + 1])
    time, value = counters.time[span], counters.value[span]
    low, high = np.searchsorted(time, [start, end])
    time, value = time[max(low - 1, 0) : high], value[max(low - 1, 0) : high]
    first = np.flatnonzero(opens_run(time >> shift))
    return {
        "id": index,
        "time_us": time[first] / PS_PER_US,
        "min": np.minimum.reduceat(value, first),
        "max": np.maximum.reduceat(value, first),
        "last": value[join([first[1:], np.array([len(value)])])[: len(first)] - 1],
    }
