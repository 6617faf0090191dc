"""The dataflow arrows that cross a time range."""

from typing import Any

import numpy as np

from tb_timeline_plugin.model.columns import Column
from tb_timeline_plugin.model.trace import PS_PER_US, FlowKind, Trace

MAX_ARROWS = 2000


def count_data_flows(trace: Trace) -> int:
    return int(np.count_nonzero(trace.flows.kind == FlowKind.DATA))


def data_arrows(trace: Trace, start: int, end: int) -> dict[str, Any]:
    """All of them, or an even sample of `MAX_ARROWS`."""
    slices, rows = trace.slices, np.flatnonzero(trace.flows.kind == FlowKind.DATA)
    source, target = trace.flows.source[rows], trace.flows.target[rows]
    leaves, arrives = slices.start[source], slices.start[target]
    last = np.maximum(leaves + slices.duration[source], arrives)
    crossing = np.flatnonzero((np.minimum(leaves, arrives) <= end) & (last >= start))
    shown = min(len(crossing), MAX_ARROWS)
    kept = crossing[np.arange(shown) * len(crossing) // max(shown, 1)]
    return {
        "count": len(crossing),
        "source": _places(trace, source[kept]),
        "target": _places(trace, target[kept]),
    }


def _places(trace: Trace, ids: Column) -> dict[str, Column]:
    track = trace.track_of(ids)
    first_lane = np.array([each.first_lane for each in trace.tracks], np.int64)
    return {
        "id": ids,
        "track": track.astype(np.int32),
        "lane": (trace.lane_of(ids) - first_lane[track]).astype(np.int32),
        "start_us": trace.slices.start[ids] / PS_PER_US,
        "duration_us": trace.slices.duration[ids] / PS_PER_US,
    }
