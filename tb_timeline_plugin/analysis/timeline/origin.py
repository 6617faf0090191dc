"""Where a slice's work came from, and the device work that it led to."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from tb_timeline_plugin.analysis.ops.arguments import Arguments, facts_of, origin_of, shape_of
from tb_timeline_plugin.analysis.timeline.details import as_text, placed
from tb_timeline_plugin.analysis.timeline.neighbours import first_after
from tb_timeline_plugin.analysis.units import to_us
from tb_timeline_plugin.model.columns import Column
from tb_timeline_plugin.model.trace import FlowKind, Kind, Trace

_MAX_LAUNCHED = 200
_MAX_THREADS = 4
_MAX_DEPTH = 1000
_MAX_OPERATORS = 4
_MAX_TEXT = 2000

_DRIVER_CALL = re.compile(r"_*(cu|cuda|hip)[A-Z]")
_PYTHON_LINE = re.compile(r"(\.py|<ipython-input-[\w-]+>|<stdin>|<string>)[(:]\d")
_PYTHON_OTHER = re.compile(r"\$|<built-in |nn\.Module: ")
_LIBRARY = re.compile(r"-packages/|/lib/python|(^|/)(torch|tensorflow|jax|keras|flax|triton)/")
_STACK_KEYS = ("Call stack", "source_stack", "source")


def origin(trace: Trace, slice_id: int, read: Arguments) -> dict[str, Any]:
    """The launch, operator, input shapes and Python line, each None where it is not recorded."""
    launch = _source_of(trace, [slice_id], FlowKind.LAUNCH)
    callers = list(_callers(trace, slice_id if launch is None else launch))
    names = {each: trace.names.text[trace.slices.name[each]] for each in (slice_id, *callers)}
    # TensorFlow names a launch after its kernel.
    outer = callers[1:] if launch is not None and names[launch] == names[slice_id] else callers
    operators = [each for each in outer if _is_operator(trace, each, names[each])]
    from_below = launch is not None or _DRIVER_CALL.match(names[slice_id])
    operator = operators[0] if operators and from_below else None

    holders = [slice_id, *(operators[:_MAX_OPERATORS] if from_below else [])]
    facts = list(facts_of(trace, read, np.array(holders)))
    shaped = zip(holders, map(shape_of, facts), strict=True)
    shapes = [(each, text) for each, text in shaped if text]
    if op_name := origin_of(facts[0]):
        named = [each for each in operators if names[each].rstrip(":") == op_name]
        operator = named[0] if named else _derived_slice(trace, slice_id, op_name)
    lines = [(each, names[each]) for each in callers if each != slice_id] + [
        (each, line.strip())
        for each, arguments in zip(holders, read(trace, np.array(holders)), strict=True)
        for key, stack in as_text(arguments)
        if key in _STACK_KEYS
        for line in re.split(r"[;\n]", stack)
    ]
    lines = [(each, line.lstrip("$")) for each, line in lines if _PYTHON_LINE.search(line)]
    own_lines = [(each, line) for each, line in lines if not _LIBRARY.search(line)]

    def link(each: int | None, text: str | None = None) -> dict[str, Any] | None:
        if each is None:
            return None
        row = placed(trace, np.array([each]))[0]
        return row | {"label": text[:_MAX_TEXT] if text else row["label"]}

    return {
        "launch": link(launch),
        "operator": link(operator, op_name),
        "shapes": link(*shapes[0]) if shapes else None,
        "python": link(*(own_lines or lines)[0]) if lines else None,
    }


def launched(trace: Trace, slice_id: int) -> dict[str, Any]:
    """The device work that the slice, or any slice inside it, launched."""
    slices, flows = trace.slices, trace.flows
    track_end = trace.track_offsets()[trace.track_of(np.array([slice_id]))[0] + 1]
    # Descendants lie in later lanes of the same track.
    rows = np.flatnonzero(flows.kind == FlowKind.LAUNCH)
    rows = rows[(flows.source[rows] >= slice_id) & (flows.source[rows] < track_end)]
    since = slices.start[flows.source[rows]] - slices.start[slice_id]
    rows = rows[(since >= 0) & (since <= slices.duration[slice_id])]
    above: Column = flows.source[rows]
    while len(deeper := np.flatnonzero(above > slice_id)):
        above[deeper] = slices.parent[above[deeper]]
    work = np.unique(flows.target[rows[above == slice_id]])
    work = work[np.argsort(slices.start[work], kind="stable")]
    return {
        "count": len(work),
        "total_us": to_us(slices.duration[work].sum()),
        "slices": placed(trace, work[:_MAX_LAUNCHED]),
    }


def _callers(trace: Trace, first: int) -> Iterator[int]:
    """The slice and those around it, then the same for whatever handed them their work."""
    seen: set[int] = set()
    current: int | None = first
    for _ in range(_MAX_THREADS):
        stack: list[int] = []
        while current is not None and current >= 0 and len(stack) < _MAX_DEPTH:
            stack.append(current)
            current = int(trace.slices.parent[current])
        if not (stack := [each for each in stack if each not in seen]):
            return
        seen.update(stack)
        yield from stack
        current = _source_of(trace, stack, FlowKind.LINK)


def _derived_slice(trace: Trace, slice_id: int, op_name: str) -> int:
    """The slice for this framework op on a row beside the kernel, or else the kernel itself."""
    process = trace.tracks[trace.track_of(np.array([slice_id]))[0]].process
    start = int(trace.slices.start[slice_id])
    for track in trace.tracks:
        is_beside = track.process == process and track.role == "derived"
        for lane in range(track.first_lane, track.first_lane + track.lanes * is_beside):
            found = first_after(trace, lane, start)
            is_around = found < trace.lane_offsets[lane + 1] and trace.slices.start[found] <= start
            if is_around and trace.names.text[trace.slices.name[found]].rstrip(":") == op_name:
                return found
    return slice_id


def _source_of(trace: Trace, targets: list[int], kind: FlowKind) -> int | None:
    """Of the flows into the slices, where the one into the innermost comes from."""
    flows = trace.flows
    rows = np.flatnonzero(np.isin(flows.target, targets))
    rows = rows[flows.kind[rows] == kind]
    return int(flows.source[rows[np.argmax(flows.target[rows])]]) if len(rows) else None


def _is_operator(trace: Trace, slice_id: int, name: str) -> bool:
    is_python = _PYTHON_LINE.search(name) or _PYTHON_OTHER.match(name)
    is_mark = trace.names.kind[trace.slices.name[slice_id]] == Kind.MARK
    return not (is_python or is_mark or _DRIVER_CALL.match(name))
