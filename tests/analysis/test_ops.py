from collections import defaultdict

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tb_timeline_plugin import UsageError, open_profile
from tb_timeline_plugin.analysis.ops import flame
from tb_timeline_plugin.analysis.ops import table as ops
from tb_timeline_plugin.analysis.ops.flame import flame_graph
from tb_timeline_plugin.analysis.work import Part
from tb_timeline_plugin.formats import FORMATS
from tests.analysis.runs import steps_lasting
from tests.support import DEMO, kernel, launch, open_events, run, run_json, span, step

MODEL = [
    step(0, 0, 100),
    span("encoder", 1, 40, cat="user_annotation"),
    span("aten::mm", 2, 8, **{"Input Dims": [[2, 3], [3, 4]], "flops": 4000}),
    launch(3, 1),
    span("aten::mm", 12, 8, **{"Input Dims": [[9, 3], [3, 4]], "flops": 12000}),
    launch(13, 2),
    span("aten::relu", 50, 8),
    launch(51, 3),
    kernel("void blas::gemm<4>(int)", 10, 10, 1),
    kernel("void blas::gemm<8>(int)", 20, 30, 2),
    kernel("relu", 60, 5, 3),
]


def totals(profile, **options):
    return {row["name"]: row["total_us"] for row in profile.ops(**options)}


def stacks(graph):
    """{path: (total, self)}"""
    nodes, paths = graph["nodes"], []
    for name, parent in zip(nodes["name"], nodes["parent"], strict=True):
        paths.append(name if parent < 0 else f"{paths[parent]};{name}")
    return dict(zip(paths, zip(nodes["total_us"], nodes["self_us"], strict=True), strict=True))


@settings(max_examples=40)
@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 99)), min_size=1))
def test_statistics_agree_with_numpy(calls):
    events = [span(f"op{op}", 0, us, tid=index) for index, (op, us) in enumerate(calls)]
    expected = defaultdict(list)
    for op, us in calls:
        expected[f"op{op}"].append(us)
    profile = open_events(events)
    rows = {row["name"]: row for row in profile.ops(detail=True)}
    for name, times in expected.items():
        found = [rows[name][key] for key in ("count", "mean_us", "median_us", "p95_us", "max_us")]
        assert found == pytest.approx(
            [len(times), np.mean(times), *np.percentile(times, [50, 95, 100])]
        )
    assert sum(row["share"] for row in rows.values()) == pytest.approx(
        any(us for _, us in calls) * 1
    )


def test_values_too_large_to_pack_are_still_sorted():
    group, values = np.array([1, 0, 1, 0, 1]), np.array([2**62, 5, 2**61, 2**60, 3])
    offsets, ordered = ops._sorted_by_group(group, values, 1000)
    assert (offsets[:3].tolist(), ordered.tolist()) == ([0, 2, 5], [5, 2**60, 3, 2**61, 2**62])


@pytest.mark.parametrize(
    ("by", "expected"),
    [
        ("type", {"blas::gemm": 40, "relu": 5}),
        ("launcher", {"aten::mm": 40, "aten::relu": 5}),
        ("scope", {"encoder": 40, "(no scope)": 5}),
        (
            "shape",
            {
                "void blas::gemm<4>(int) [[2, 3], [3, 4]]": 10,
                "void blas::gemm<8>(int) [[9, 3], [3, 4]]": 30,
                "relu": 5,
            },
        ),
    ],
)
def test_groupings_of_kernels(by, expected):
    assert totals(open_events(MODEL), by=by, on="device") == expected


def test_graph_ops_group_by_what_their_names_say():
    names = ["a/b/x:MatMul", "a/b/y:Relu", "a/c/x:MatMul"]
    profile = open_events([span(name, 10 * i, i + 1) for i, name in enumerate(names)])
    assert totals(profile, by="type") == {"MatMul": 4, "Relu": 2}
    assert totals(profile, by="scope") == {"a/b": 3, "a/c": 3}
    with pytest.raises(UsageError, match="grouped by one of"):
        profile.ops(by="colour")


@pytest.mark.parametrize("run_name", ["tensorflow", "jax", "pytorch"])
def test_every_grouping_keeps_all_the_time(run_name):
    profile = open_profile(DEMO / run_name / "baseline")
    sums = [
        sum(row["self_us"] for row in profile.ops(by=by))
        for by in ("name", "type", "scope", "shape")
    ]
    sums.append(flame_graph(profile.trace, Part(), "host")["total_us"])
    assert sums == pytest.approx([sums[0]] * 5)


def test_rates(monkeypatch):
    copy = span("Memcpy HtoD", 70, 4, pid=0, tid=7, cat="gpu_memcpy", bytes=8000)
    for limit in (100, 1):
        monkeypatch.setattr(ops, "_MAX_RATE_CALLS", limit)
        rows = {row["name"]: row for row in open_events([*MODEL, copy]).ops(detail=True)}
        assert (rows["aten::mm"]["flops_per_s"], rows["Memcpy HtoD"]["bytes_per_s"]) == (1e9, 2e9)
        assert rows["relu"]["flops_per_s"] is None


def test_real_device_ops_have_origins_and_rates(corpus):
    keras = open_profile(corpus / "tf-gpu-batch-pair/batch32")
    assert "sequential/conv2d/Relu:_FusedConv2D" in totals(keras, by="launcher")
    assert "sequential/conv2d" in totals(keras, by="scope", on="device")
    rates = [row["bytes_per_s"] for row in open_profile(corpus / "jax-tpu-v6e").ops(detail=True)]
    assert 1e12 < max(filter(None, rates)) < 1.7e12  # Its memory's peak is 1.64 TB/s.


def test_a_selection_cuts_slices_at_its_edges():
    events = [span("outer", 0, 100), span("a", 10, 30), span("a", 50, 5), span("b", 70, 20)]
    trace = open_events([*events, span("elsewhere", 0, 100, tid=2)]).trace
    part = Part(time_range=(30 * 10**6, 80 * 10**6), tracks=(0,))
    table = ops.op_table(trace, FORMATS["chrome"].reader().arguments, part, "name", None).columns
    assert table["name"] == ["outer", "a", "b"]
    assert [table[key].tolist() for key in ("total_us", "self_us")] == [[50, 15, 10], [25, 15, 10]]
    assert trace.slices.duration[table["slice"][1]] == 30 * 10**6
    expected = {"outer": (50, 25), "outer;a": (15, 15), "outer;b": (10, 10)}
    assert stacks(flame_graph(trace, part, "host")) == expected


def test_kernels_hang_under_the_stack_that_launched_them():
    found = stacks(flame_graph(open_events(MODEL).trace, Part(), "device"))
    assert found["ProfilerStep#*"] == (45, 0)
    assert found["ProfilerStep#*;encoder;aten::mm"] == (40, 0)
    assert found["ProfilerStep#*;aten::relu;cudaLaunchKernel;relu"] == (5, 5)


def test_very_deep_stacks_keep_their_time():
    trace = open_events([span("f", i, 4000 - 2 * i) for i in range(1000)]).trace
    graph = flame_graph(trace, Part(), "host")
    assert (graph["total_us"], len(graph["nodes"]["name"])) == (4000, flame.MAX_DEPTH)


def test_warm_up_and_slow_steps_are_marked():
    rows = open_events(steps_lasting(9000, 300, 100, 101, 99, 180, 100, 100)).steps(detail=True)
    assert [row["step"] for row in rows if row["warm_up"]] == [0, 1]
    assert [row["step"] for row in rows if row["outlier"]] == [5]


def test_steps_are_chosen_by_number_or_position():
    events = [step(n, 10 * i, 10) for i, n in enumerate([1, 2, 1, 2])]
    profile = open_events(events + [span("op", 10 * i + 1, 2**i) for i in range(4)])
    chosen = {1: 5, "@2": 4, "@0-1, @3": 11, "1-9": 15}
    assert {choice: totals(profile, step=choice)["op"] for choice in chosen} == chosen


def test_a_repeating_slice_can_mark_the_steps():
    events = [span("main", 0, 500)]
    for index in range(4):
        now = 100 * index
        events += [span("PjitFunction(f)", now + inset, 90 - 2 * inset) for inset in (1, 2)]
        events += [span("op", now + 10, 5 + index), span("op", now + 30, 40)]
    profile = open_events(events)
    assert [(row["name"], row["count"]) for row in profile.step_markers()] == [
        ("PjitFunction(f)", 4),
        ("op", 8),
    ]
    rows = profile.steps(step_marker="PjitFunction(f)")
    assert [(row["step"], row["duration_us"]) for row in rows] == [(n, 88) for n in range(4)]
    assert totals(profile, step=2, step_marker="PjitFunction(f)")["op"] == 47


def test_one_module_on_four_cores_is_one_step(corpus):
    path = corpus / "jax-tpu-v6e"
    assert "--step-marker 'PjitFunction(f)'" in run("steps", path).stderr
    profile = open_profile(path)
    module = next(t for t in profile.trace.names.text if t.startswith("jit_f("))
    assert len(run_json("steps", path, "--step-marker", module)) == 100


def test_the_commands_give_every_column_on_request():
    path = DEMO / "pytorch/baseline"
    profile = open_profile(path)
    assert run_json("steps", path, "--detail") == profile.steps(detail=True)
    expected = profile.ops("steady", by="shape", detail=True)
    assert run_json("ops", path, "--detail", "--by", "shape", "--step", "steady") == expected
