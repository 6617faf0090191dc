"""What there is to know about a trace before looking at any slice."""

from typing import Any

import msgspec
import numpy as np

from tb_timeline_plugin.analysis.steps.table import is_outlier, step_rows, warm_up_count
from tb_timeline_plugin.analysis.units import to_us
from tb_timeline_plugin.model.trace import Trace


def info(trace: Trace) -> dict[str, Any]:
    return {
        "format": trace.format,
        "producer": trace.producer,
        "slices": len(trace.slices) - trace.generated,
        "duration_us": to_us(trace.duration),
        "notices": msgspec.to_builtins(trace.notices),
    }


def overview(trace: Trace) -> dict[str, Any]:
    sizes = np.diff(trace.track_offsets()).tolist()
    return info(trace) | {
        "processes": trace.processes,
        "tracks": [
            {
                "id": index,
                "process": track.process,
                "name": track.name,
                "side": track.side,
                "role": track.role,
                "lanes": track.lanes,
                "slices": sizes[index],
            }
            for index, track in enumerate(trace.tracks)
        ],
        "counters": _counters(trace),
        "steps": _steps(trace),
        "has_step_markers": trace.steps.marked,
        "activity": {side: shares.tolist() for side, shares in trace.activity.items()},
    }


def _steps(trace: Trace) -> list[dict[str, Any]]:
    steps = trace.steps
    warm_up, outlier = warm_up_count(steps), is_outlier(steps).tolist()
    return [
        {**row, "warm_up": index < warm_up, "outlier": outlier[index]}
        for index, row in enumerate(step_rows(trace, steps))
    ]


def _counters(trace: Trace) -> list[dict[str, Any]]:
    counters = trace.counters
    values = np.split(counters.value, counters.offsets[1:-1])
    return [
        {"id": index, **msgspec.structs.asdict(series)}
        | {"min": float(values[index].min()), "max": float(values[index].max())}
        for index, series in enumerate(counters.series)
    ]
