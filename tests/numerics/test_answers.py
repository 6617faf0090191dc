import numpy as np
import pytest

from tb_timeline_plugin import open_profile
from tb_timeline_plugin.analysis.numerics.history import MAX_POINTS, history
from tb_timeline_plugin.analysis.numerics.report import explain
from tb_timeline_plugin.analysis.numerics.tensors import matching
from tb_timeline_plugin.analysis.numerics.values import values
from tests.numerics.dumps import (
    TRACES,
    events_of,
    file_of,
    full,
    report_of,
    write_events,
    write_traces,
)
from tests.support import DEMO, run, run_json, span, write_trace


def explained(path, text):
    """The first fault whose op matches."""
    trace = open_profile(path).trace
    return explain(trace, int(matching(trace.numerics, text, "fault")[0]))


@pytest.mark.parametrize("style", ["graph", "eager"])
def test_the_op_that_made_the_fault_and_those_that_inherited_it(dumps, style):
    path = dumps[f"{style}-FULL_HEALTH"]
    fault = report_of(path)["first_fault"]
    assert (fault["op_type"], fault["origin"]) == ("Log", "made")
    assert [(each["health"], each["tensor"]["zero"]) for each in fault["inputs"]] == [("finite", 1)]
    assert fault["code"].startswith("return tf.math.log(")
    reached = [each["op_type"] for each in fault["spread"]["ops"]]
    assert reached[:2] == ["Mul", "Sum"]
    assert {"ReadVariableOp", "MatMul"} <= set(reached) or style == "eager"
    assert "Abs" not in reached
    assert explained(path, "sum")["origin"] == "inherited"


def test_links_that_the_dump_lacks_are_not_claimed(dumps):
    path = dumps["graph-FULL_HEALTH"]
    assert not any(each["linked"] for each in report_of(path)["first_fault"]["spread"]["ops"])
    assert explained(path, "readvariable")["origin"] == "unknown"
    loss = explained(path, "loss")
    assert [each["health"] for each in loss["inputs"]] == ["fault", "not_float"]
    assert loss["spread"]["ops"][0]["linked"]
    assert explained(path, "__inference")["inputs"][0]["tensor"]["id"] == loss["id"]


def test_loops_and_arguments(dumps):
    fault = report_of(dumps["control-flow"])["first_fault"]
    assert (fault["op_name"], fault["origin"]) == ("while/square", "made")
    assert "Sqrt" not in [each["op_type"] for each in fault["spread"]["ops"] if each["linked"]]
    passed_on = explained(dumps["control-flow"], "passed_on")
    assert (passed_on["origin"], passed_on["inputs"][0]["tensor"]["op_type"]) == (
        "inherited",
        "Sqrt",
    )


@pytest.mark.parametrize("name", ["mask", "mask-curt", "mask-computed", "mask-eager"])
def test_a_mask_is_shown_and_is_no_fault(dumps, name):
    report = report_of(dumps[name])
    assert (report["verdict"], report["first_fault"]) == ("by_design", None)
    assert report["bad_tensors"] == report["by_design_tensors"] == len(dumps.expected[name]["bad"])
    assert report["first_bad"]["id"] == report["by_design"][0]["id"]


@pytest.mark.parametrize(
    ("name", "op", "step"),
    [
        ("mask-then-nan", "weights", 2),
        ("mask-computed-then-nan", "weights", 2),
        ("mask-overflow", "overflow", 0),
    ],
)
def test_a_mask_does_not_hide_a_fault(dumps, name, op, step):
    report = report_of(dumps[name])
    fault = report["first_fault"]
    assert report["first_bad"]["health"] == "by_design"
    assert (fault["op_name"], fault["step"], fault["origin"]) == (op, step, "made")


@pytest.mark.parametrize("name", ["healthy", "healthy-eager"])
def test_a_whole_dump_without_faults_is_healthy(dumps, name):
    assert report_of(dumps[name])["verdict"] == "healthy"


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("graph-NO_TENSOR", "NO_TENSOR records no health"),
        ("eager-SHAPE", "SHAPE records no health"),
        ("buffered", "circular buffer of host0 dropped records"),
        ("buffered-eager", "circular buffer of host0 dropped records"),
        ("killed", "killed before it flushed"),
    ],
)
def test_says_what_is_unknown_and_why(dumps, name, reason):
    report = report_of(dumps[name])
    assert report["verdict"] == "unknown"
    assert [reason in spot for spot in report["blind_spots"]] == [True]


@pytest.mark.parametrize("name", ["filtered", "filtered-eager"])
def test_a_filter_leaves_the_origin_unknown(dumps, name):
    report = report_of(dumps[name])
    assert "op_regex" in report["blind_spots"][0]
    assert report["first_fault"]["origin"] == "unknown"


@pytest.mark.parametrize("kind", [TRACES, "execution"])
@pytest.mark.parametrize("kept", [slice(0), slice(-1), slice(1, None)])
def test_whole_records_lost_at_either_end(dumps, tmp_path, kind, kept):
    path = file_of(dumps.copy("healthy", tmp_path), kind)
    write_events(path, events_of(path)[kept])
    assert report_of(tmp_path)["verdict"] == "unknown"


@pytest.mark.parametrize(
    ("a", "b", "what", "op", "step"),
    [
        ("healthy", "graph-CURT_HEALTH", "health", "bad_log", 2),
        ("healthy", "graph-FULL_HEALTH", "signs", "bad_log", 1),
        ("graph-FULL_TENSOR", "wider", "shape", "MatMul/a", 0),
        ("graph-FULL_TENSOR", "nudged", "values", "MatMul/ReadVariableOp", 0),
        ("healthy-eager", "eager-CONCISE_HEALTH", "health", None, None),
    ],
)
def test_the_first_difference(dumps, a, b, what, op, step):
    difference = report_of(dumps[a], dumps[b])["difference"]
    first = difference["first"]
    assert (difference["verdict"], first["what"]) == ("different", what)
    assert [(first[side]["op_name"], first[side]["step"]) for side in "ab"] == [(op, step)] * 2


def test_values_may_differ_by_a_tolerance(dumps):
    pair = dumps["graph-FULL_TENSOR"], dumps["nudged"]
    apart = report_of(*pair)["difference"]["first"]["values"]
    assert apart == {"count": 4, "position": [0, 0], "a": "0.5", "b": "0.500001"}
    assert report_of(*pair, tolerance=1e-4)["difference"]["verdict"] == "same"


@pytest.mark.parametrize("other", ["graph-NO_TENSOR", "healthy-eager", "killed", "buffered"])
def test_dumps_that_cannot_be_compared_in_full_are_not_the_same(dumps, other):
    assert report_of(dumps["healthy"], dumps[other])["difference"]["verdict"] == "unclear"


def test_history_goes_by_step_or_by_occurrence(dumps):
    for style, by in (("graph", "step"), ("eager", "occurrence")):
        path = dumps[f"{style}-FULL_HEALTH"]
        result = history(open_profile(path).trace.numerics, report_of(path)["first_fault"]["id"])
        assert (result["by"], result["current"]) == (by, 2)
        assert [(p["first"], p["neg_inf"]) for p in result["points"]] == list(
            enumerate([0, 0, 1, 0])
        )


def test_a_long_history_keeps_its_one_fault(tmp_path):
    write_traces(
        tmp_path, [full(1, [], float_val=[np.nan if n == 777 else 1]) for n in range(1000)]
    )
    events = events_of(file_of(tmp_path, TRACES))
    for event in events:
        event.graph_execution_trace.op_name = "op"
    write_events(file_of(tmp_path, TRACES), events)
    points = history(open_profile(tmp_path).trace.numerics, 0)["points"]
    assert len(points) <= MAX_POINTS
    assert sum(point["size"] for point in points) == 1000
    assert [point["tensor"] for point in points if point["health"] == "fault"] == [777]


def test_values_open_at_the_first_bad_one(tmp_path):
    array = np.random.default_rng(0).normal(size=(50, 3, 4))
    array[40, 1, 2] = np.inf
    huge = full(2, [2], double_val=[-1.7e308, 1.7e308])
    write_traces(tmp_path, [full(2, array.shape, tensor_content=array.tobytes()), huge])
    trace, finite = open_profile(tmp_path).trace, array[np.isfinite(array)]
    page = values(trace, 0)
    assert page["first_bad"] == [40, 1, 2]
    assert {"position": [40, 1, 0], "values": list(map(str, array[40, 1]))} in page["rows"]
    assert page["finite"]["histogram"] == np.histogram(finite, 40)[0].tolist()
    assert page["finite"]["std"] == pytest.approx(finite.std())
    assert values(trace, 1)["finite"]["std"] == 1.7e308


def test_the_command_on_the_demo():
    broken, fixed = DEMO / "nan-hunt" / "broken", DEMO / "nan-hunt" / "fixed"
    result = run_json("numerics", broken, "--against", fixed, "--tolerance", 0.001)
    assert result == report_of(broken, fixed, tolerance=0.001)
    assert (result["first_bad"]["op_type"], result["first_fault"]["op_type"]) == ("Const", "Log")
    text = run("numerics", broken, "--against", fixed, "--fail-on-bad", status=1).stdout
    assert "/project/tf_nan_hunt.py:26" in text
    assert "log_probabilities = tf.math.log(probabilities" in text
    assert "by design" in run("numerics", fixed, "--fail-on-bad").stdout


def test_the_gate_fails_when_health_is_unknown(dumps):
    assert "healthy" in run("numerics", dumps["healthy"], "--fail-on-bad").stdout
    result = run("numerics", dumps["graph-SHAPE"], "--fail-on-bad", status=1)
    assert "healthy" not in result.stdout
    assert "SHAPE records no health" in result.stderr


def test_the_command_refuses_other_profiles(tmp_path):
    path = write_trace(tmp_path / "a.trace.json", [span("op", 0, 1)])
    assert f"{path}: A profile of the format chrome" in run("numerics", path, status=2).stderr


def test_names_stay_text(dumps, tmp_path):
    path = file_of(dumps.copy("graph-FULL_HEALTH", tmp_path), TRACES)
    events = events_of(path)
    for event in events:
        event.graph_execution_trace.op_name += "\x1b[2J[red]"
    write_events(path, events)
    text = run("numerics", tmp_path).stdout
    assert "\x1b" not in text
    assert "[red]" in text
