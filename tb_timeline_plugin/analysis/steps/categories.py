"""The six things that a step's time is spent on."""

from enum import IntEnum

import numpy as np

from tb_timeline_plugin.analysis.ops.names import is_tensor_op
from tb_timeline_plugin.analysis.remembered import remembered
from tb_timeline_plugin.model.columns import Column
from tb_timeline_plugin.model.trace import Kind, Side, Trace


class Category(IntEnum):
    COMPUTE = 0
    COMMUNICATION = 1
    COPY = 2
    INPUT = 3
    HOST = 4
    IDLE = 5


CATEGORIES = [category.name.lower() for category in Category]

_BY_KIND = {
    Kind.COLLECTIVE: Category.COMMUNICATION,
    Kind.COPY: Category.COPY,
    Kind.INPUT: Category.INPUT,
}


def is_step_marker(trace: Trace) -> Column:
    """For each name, whether the framework marks its steps with it."""
    markers = trace.steps.marker[trace.steps.marker >= 0]
    return np.isin(trace.names.op, trace.names.op[trace.slices.name[markers]])


@remembered
def name_categories(trace: Trace, side: Side) -> Column:
    names = trace.names
    category = np.full(len(names.text), Category.COMPUTE, np.uint8)
    if side == "host":
        category[~_computes_on_host(trace)] = Category.HOST
    for kind, own in _BY_KIND.items():
        category[names.kind == kind] = own
    # A marker is charged only while nothing else that was recorded runs.
    category[is_step_marker(trace)] = Category.IDLE
    return category


def _computes_on_host(trace: Trace) -> Column:
    """Beside a device, the host's ops only launch work."""
    texts = trace.names.text
    if trace.has_work("device"):
        return np.zeros(len(texts), bool)
    # XLA follows each op that it runs on a CPU with an event named after it.
    xla_ops = {text.removeprefix("end: ") for text in texts if text.startswith("end: ")}
    computes = np.array([text in xla_ops or is_tensor_op(text) for text in texts], bool)
    computes |= np.array([category == "Op" for category in trace.names.category], bool)
    return computes if computes.any() else ~computes


def slice_categories(trace: Trace) -> Column:
    """What runs inside input, a copy or a collective is part of it."""
    slices, offsets = trace.slices, trace.track_offsets()
    category = np.zeros(len(slices), np.uint8)
    for side in ("host", "device"):
        for span in trace.work_ranges(side):
            category[span] = name_categories(trace, side)[slices.name[span]]

    def passes_on(categories: Column) -> Column:
        return (categories >= Category.COMMUNICATION.value) & (categories <= Category.INPUT.value)

    special = np.flatnonzero(passes_on(category))
    parents = special[slices.self_time[special] < slices.duration[special]]
    for index in np.unique(trace.track_of(parents)).tolist():
        track = trace.tracks[index]
        for lane in range(track.first_lane + 1, track.first_lane + track.lanes):
            span = slice(*trace.lane_offsets[lane : lane + 2])
            parent = slices.parent[span]
            above = category[parent]
            inherits = passes_on(above) & (parent >= offsets[index]) & ~passes_on(category[span])
            np.copyto(category[span], above, where=inherits)
    return category
