"""Everything about one slice."""

import json
from typing import Any

import numpy as np

from tb_timeline_plugin.analysis.timeline.window import short_label
from tb_timeline_plugin.analysis.units import to_us
from tb_timeline_plugin.model.columns import Column, join
from tb_timeline_plugin.model.steps import step_of
from tb_timeline_plugin.model.trace import FlowKind, Kind, Trace

_MAX_FLOWS = 200
_MAX_ARGUMENT_LENGTH = 20_000


def details(trace: Trace, slice_id: int, arguments: bytes) -> dict[str, Any]:
    """`arguments` is the slice's JSON object, which only its format can give."""
    slices, names = trace.slices, trace.names
    ids = np.array([slice_id])
    name, parent = int(slices.name[slice_id]), int(slices.parent[slice_id])
    step = step_of(trace, trace.steps, ids)[0] if trace.steps.marked else -1
    flows, flow_count = _flows(trace, slice_id)
    return placed(trace, ids)[0] | {
        "name": names.text[name],
        "name_id": int(names.op[name]),
        "category": names.category[name],
        "kind": Kind(names.kind[name]).name.lower(),
        "self_us": to_us(slices.self_time[slice_id]),
        "step": int(trace.steps.number[step]) if step >= 0 else None,
        "parent": placed(trace, np.array([parent]))[0] if parent >= 0 else None,
        "args": _recorded_times(trace, slice_id) + as_text(arguments),
        "flows": flows,
        "flow_count": flow_count,
    }


def placed(trace: Trace, ids: Column) -> list[dict[str, Any]]:
    """Enough about each slice to list it and go to it."""
    rows = zip(ids.tolist(), trace.track_of(ids).tolist(), trace.lane_of(ids).tolist(), strict=True)
    return [
        {
            "id": each,
            "label": short_label(trace, trace.slices.name[each]),
            "track": track,
            "lane": lane - trace.tracks[track].first_lane,
            "start_us": to_us(trace.slices.start[each]),
            "duration_us": to_us(trace.slices.duration[each]),
        }
        for each, track, lane in rows
    ]


def _flows(trace: Trace, slice_id: int) -> tuple[list[dict[str, Any]], int]:
    flows = trace.flows
    incoming, outgoing = (np.flatnonzero(end == slice_id) for end in (flows.target, flows.source))
    outgoing = outgoing[np.argsort(trace.slices.start[flows.target[outgoing]], kind="stable")]
    others = join([flows.source[incoming], flows.target[outgoing]])[:_MAX_FLOWS]
    kinds = flows.kind[join([incoming, outgoing])]
    rows = [
        row
        | {
            "direction": "in" if index < len(incoming) else "out",
            "kind": FlowKind(kinds[index]).name.lower(),
        }
        for index, row in enumerate(placed(trace, others))
    ]
    return rows, len(kinds)


def _recorded_times(trace: Trace, slice_id: int) -> list[tuple[str, str]]:
    strays = trace.strays
    return [
        (f"recorded {what} (µs)", f"{column[row]:.3f}")
        for row in np.flatnonzero(strays.slice == slice_id)
        for what, column in (("start", strays.start_us), ("duration", strays.duration_us))
    ]


def as_text(arguments: bytes) -> list[tuple[str, str]]:
    """Text, because JavaScript would round large integers. Internal `_` keys come last."""

    def clean(value: object) -> str:
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        text = text[:_MAX_ARGUMENT_LENGTH] + "…" * (len(text) > _MAX_ARGUMENT_LENGTH)
        return text.encode(errors="replace").decode()

    text = arguments.decode(errors="replace")
    try:
        pairs = [(clean(key), clean(value)) for key, value in json.loads(text).items()]
    except ValueError, RecursionError:
        return [("unparsed", clean(text))]
    return sorted(pairs, key=lambda pair: pair[0].startswith("_"))
