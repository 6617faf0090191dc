"""From slice to slice: origins, launched work, neighbours and dataflow."""

import json
from functools import cache

import numpy as np
import pytest

from tb_timeline_plugin import open_profile
from tb_timeline_plugin.analysis.timeline.arrows import MAX_ARROWS, data_arrows
from tb_timeline_plugin.analysis.timeline.neighbours import nearest, neighbour
from tb_timeline_plugin.analysis.timeline.origin import launched, origin
from tb_timeline_plugin.formats import FORMATS
from tests.browser import traces
from tests.formats.spaces import Space
from tests.support import open_events, span


def id_of(trace, name):
    return [trace.names.text[each] for each in trace.slices.name].index(name)


def name_of(trace, slice_id):
    return None if slice_id is None else trace.names.text[trace.slices.name[slice_id]]


def origin_of(trace, slice_id):
    found = origin(trace, slice_id, FORMATS[trace.format].reader().arguments)
    return {key: link and link["label"] for key, link in found.items()}


@cache
def gpu():
    return open_events(traces.gpu()).trace


def test_a_kernel_leads_to_the_users_own_line():
    assert origin_of(gpu(), id_of(gpu(), "sgemm")) == {
        "launch": "cudaLaunchKernel",
        "operator": "aten::addmm",
        "shapes": "[[32, 64], [64, 10]]",
        "python": "model.py(12): forward",
    }


def test_a_backward_kernel_leads_to_the_line_of_its_forward_op():
    found = origin_of(gpu(), id_of(gpu(), "sgemm_grad"))
    assert (found["operator"], found["python"]) == ("AddmmBackward0", "model.py(12): forward")


def test_a_tensorflow_kernel_leads_to_the_op_that_it_names():
    space, op = Space(), "dense/MatMul:MatMul"
    host, device = space.plane(), space.plane("/device:GPU:0")
    thread = host.line()
    host.event(thread, "ExecutorState::Process", 0, 4)
    host.event(thread, "sgemm", 1, 1, correlation_id=1)
    device.event(device.line("Stream #7"), "sgemm", 5, 3, correlation_id=1, tf_op=op)
    device.event(device.line("TensorFlow Ops"), op, 5, 3)
    trace = space.open().trace
    found = origin(
        trace, trace.work_ranges("device")[0].start, FORMATS["xspace"].reader().arguments
    )
    assert trace.tracks[found["launch"]["track"]].side == "host"
    assert name_of(trace, found["operator"]["id"]) == op


def test_launched_work_is_that_of_the_slices_inside():
    def kernels(name):
        return [each["label"] for each in launched(gpu(), id_of(gpu(), name))["slices"]]

    assert kernels("model.py(12): forward") == ["sgemm", "relu_kernel"]
    assert kernels("aten::addmm") == ["sgemm"]
    assert kernels("sgemm") == []


def test_real_kernels_lead_to_the_operator_that_kineto_names(corpus):
    trace = open_profile(corpus / "torch-h100-vs-mi300/h100").trace
    read = FORMATS[trace.format].reader().arguments
    kernels = [
        i for i, name in enumerate(trace.slices.name) if trace.names.category[name] == "kernel"
    ]
    assert len(kernels) > 50
    for kernel in kernels:
        operator = origin(trace, kernel, read)["operator"]["id"]
        own, theirs = (json.loads(text) for text in read(trace, np.array([kernel, operator])))
        assert own["External id"] == theirs["External id"]
        assert kernel in [each["id"] for each in launched(trace, operator)["slices"]]


@pytest.mark.parametrize(
    ("start", "direction", "expected"),
    [
        ("a", "right", "b"),
        ("b", "left", "a"),
        ("a", "left", None),
        ("b", "right", None),
        ("a", "down", "a1"),
        ("a2", "up", "a"),
        ("b", "down", None),
        ("a", "up", None),
    ],
)
def test_neighbours(start, direction, expected):
    events = [span("a", 0, 10), span("a1", 2, 1), span("a2", 5, 1), span("b", 20, 10)]
    trace = open_events([*events, span("other", 22, 1, tid=2)]).trace
    assert name_of(trace, neighbour(trace, id_of(trace, start), direction)) == expected


def test_the_nearest_slice_goes_by_its_edges():
    trace = open_events([span("a", 0, 10), span("b", 20, 100)]).trace
    found = [name_of(trace, nearest(trace, 0, us * 10**6)) for us in (-5, 5, 14, 16, 500)]
    assert found == ["a", "a", "a", "b", "b"]


def test_arrows_that_cross_the_window_are_counted_and_thinned():
    trace = open_events(traces.dataflow(3000)).trace
    some = data_arrows(trace, 260 * 10**6, 270 * 10**6)
    assert [name_of(trace, some[end]["id"][0]) for end in ("source", "target")] == ["op 2", "op 3"]
    assert some["count"] == 1
    everything = data_arrows(trace, 0, trace.duration)
    assert (everything["count"], len(set(everything["source"]["id"]))) == (2999, MAX_ARROWS)


def test_host_activity_tells_work_from_waiting_under_one_long_slice():
    busy = [span("op", index / 10, 0.05) for index in range(5000)]
    activity = open_events([span("main", 0, 1000), *busy]).trace.activity["host"]
    assert activity[10:250].min() > 0.9
    assert 0 < activity[260:].min() <= activity[260:].max() < 0.25
