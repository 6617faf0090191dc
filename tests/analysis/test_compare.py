import csv
import io

import numpy as np
import pytest

from tb_timeline_plugin import UsageError, compare, compare_runs, open_profile
from tb_timeline_plugin.analysis.compare.uncertainty import judge, t_quantile
from tests.analysis.runs import OPS, noisy_steps, run_of, steps_lasting
from tests.support import DEMO, kernel, launch, open_events, run, run_json, span, step, write_trace

BASELINE, SLOW = DEMO / "pytorch/baseline", DEMO / "pytorch/slow-loader"


def compare_events(a, b, *steps, **options):
    return compare(open_events(a), open_events(b), *steps, **options)


def by_name(result):
    return {row["name"]: row for row in result.ops}


def test_simulated_runs_raise_few_alarms_and_miss_few_slowdowns():
    random = np.random.default_rng(5)
    step_times = [sum(us for _, us in ops) for ops in noisy_steps(random, count=4000)]
    assert np.std(step_times) / np.mean(step_times) == pytest.approx(0.05, abs=0.002)

    def opened(slow_op=None):
        return open_events(run_of(noisy_steps(random, slow_op, drift=random.normal(0, 0.007))))

    pairs, alarms, found = 100, 0, 0
    for pair in range(pairs):
        baseline, slow_op = opened(), list(OPS)[pair % len(OPS)]
        alarms += compare(baseline, opened()).verdict in ("slower", "faster")
        result = compare(baseline, opened(slow_op))
        found += (result.verdict, result.ops[0]["name"]) == ("slower", slow_op)
    assert alarms <= 0.05 * pairs
    assert found >= 0.95 * pairs


def test_the_interval_holds_the_true_change_95_times_in_100():
    random = np.random.default_rng(1)
    intervals = [
        judge(random.normal(100, 2, 4), random.normal(110, 8, 9)).interval for _ in range(2000)
    ]
    assert np.mean([low < 10 < high for low, high in intervals]) == pytest.approx(0.95, abs=0.015)


def test_t_quantiles_agree_with_the_tables():
    found = t_quantile(0.975, np.array([2, 3, 5, 30]))
    assert found == pytest.approx([4.303, 3.182, 2.571, 2.042], rel=0.01)


@pytest.mark.parametrize(
    ("a", "b", "verdict"),
    [
        ([1000] * 50, [1015] * 50, "same"),
        ([1000] * 5, [1030] * 5, "slower"),
        ([1000] * 5, [400] * 5, "faster"),
        ([1000, 1001], [2000, 2001], "unclear"),
        ([1000, 1010, 990, 1000], [1300], "slower"),
        ([1000, 500, 1500, 700, 1300], [1100, 1600, 600, 1400, 800], "unclear"),
        # One long slow spell is one observation, and not a hundred.
        ([1000] * 1000, [1000] * 900 + [1400] * 100, "unclear"),
    ],
)
def test_verdicts(a, b, verdict):
    assert compare_events(steps_lasting(*a), steps_lasting(*b)).verdict == verdict


def test_the_verdict_reads_as_a_sentence():
    a = run_of([[("aten::mm", 140_000)]] * 4)
    result = compare_events(a, run_of([[("aten::mm", 140_000), ("DataLoader", 35_000)]] * 4))
    assert result.headline == "B is 25% slower, 140 ms to 175 ms a step."
    assert result.cause == "35 ms of that is DataLoader."
    assert result.interval_percent == [25, 25]


def test_warm_up_and_a_last_stub_are_left_out_visibly():
    a, b = steps_lasting(10_000, 100, 100, 100), steps_lasting(100, 100, 100, 2)
    result = compare_events(a, b)
    assert (result.verdict, result.a_step_us, result.b_step_us) == ("same", 100, 100)
    assert result.notes == [
        "In A, step 0 is left out as warm-up.",
        "In B, step 3 is left out as cut short.",
    ]
    assert compare_events(a, b, "all", [0, 3]).delta_us == 51 - 2575


def test_a_step_is_judged_against_the_typical_others():
    usual = [("aten::mm", 100), ("gc", 1)]
    profile = open_events(run_of([usual] * 3 + [[("aten::mm", 100), ("gc", 80)]] * 2 + [usual] * 3))
    result = compare(profile, profile, "typical", 3)
    assert (result.verdict, result.a["numbers"], result.ops[0]["name"]) == (
        "slower",
        "0-2, 5-7",
        "gc",
    )
    assert compare(profile, profile, "typical", 1).a["numbers"] == "0, 2, 5-7"


def test_each_change_has_its_reason():
    a = [("gone", 50), ("often", 10), ("slow", 10), ("rare", 9), ("rare", 9), ("same", 5)]
    b = [("new", 60), ("often", 10), ("often", 10), ("slow", 30), ("rare", 9), ("same", 5)]
    runs = (
        run_of([[*ops, ("shaky", us + shift)] for us in (20, 40, 25, 35)])
        for ops, shift in ((a, 0), (b, 3))
    )
    rows = by_name(compare_events(*runs))
    assert {name: rows[name]["change"] for name, _ in a + b} == {
        "gone": "gone",
        "new": "new",
        "often": "more_calls",
        "rare": "fewer_calls",
        "slow": "slower",
        "same": "same",
    }
    assert (rows["often"]["a_calls"], rows["often"]["b_calls"]) == (1, 2)
    assert (rows["slow"]["a_per_call_us"], rows["slow"]["b_per_call_us"]) == (10, 30)
    assert (rows["slow"]["within_noise"], rows["shaky"]["within_noise"]) == (False, True)


def test_work_that_comes_out_from_behind_the_device_is_not_called_slower():
    def events(kernel_us):
        return [step(0, 0, 100), span("python", 1, 99), kernel("k", 0, kernel_us, 1)]

    assert by_name(compare_events(events(90), events(40)))["python"]["change"] == "less_overlap"


@pytest.mark.parametrize(
    ("a", "b", "shown"),
    [
        ("__inference_f_1927", "__inference_f_2044", "__inference_f_*"),
        ("<bmm of object at 0x7f12ab>", "<bmm of object at 0x7e99cd>", "<bmm of object at 0x*>"),
        ("Iterator::Repeat[2]::Map", "Iterator::Repeat[7]::Map", "Iterator::Repeat[*]::Map"),
        ("jit_f(123)", "jit_f(456)", "jit_f(*)"),
        ("model.py(10): forward", "model.py(14): forward", "model.py(14): forward"),
        ("fusion.3", "fusion.5", "fusion.5"),
        ("cuLaunchKernel", "hipExtModuleLaunchKernel", "(kernel launches)"),
        ("cudaMemcpyAsync", "hipMemcpyAsync", "hipMemcpyAsync"),
    ],
)
def test_names_match_across_runs(a, b, shown):
    result = compare_events(steps_lasting(10, 10, name=a), steps_lasting(15, 15, name=b))
    assert [(row["name"], row["delta_us"]) for row in result.ops if row["delta_us"]] == [(shown, 5)]


def test_different_ops_with_like_names_stay_apart():
    a = run_of([[("dense_1/MatMul:MatMul", 5), ("fusion.1", 1), ("fusion.2", 2)]])
    b = run_of([[("dense_2/MatMul:MatMul", 5), ("fusion.2", 7), ("fusion.1", 1)]])
    changes = {row["name"]: row["delta_us"] for row in compare_events(a, b).ops if row["delta_us"]}
    assert changes == {"dense_1/MatMul:MatMul": -5, "dense_2/MatMul:MatMul": 5, "fusion.2": 5}


def test_step_markers_match_across_formats():
    result = compare(BASELINE, DEMO / "jax/baseline")
    (marker,) = (row for row in result.ops if row["category"] == "idle")
    assert (marker["a_name"], marker["a_calls"], marker["b_calls"]) == ("ProfilerStep#*", 1, 1)


def test_kernels_can_count_as_the_op_that_launched_them():
    def events(name, us):
        return [step(0, 0, 100), span("aten::mm", 1, 5), launch(2, 1), kernel(name, 10, us, 1)]

    a, b = events("cutlass", 20), events("Cijk", 50)
    assert by_name(compare_events(a, b))["Cijk"]["change"] == "new"
    rows = compare_events(a, b, by_launcher=True).ops
    assert [(r["name"], r["delta_us"]) for r in rows if r["on"] == "device"] == [("aten::mm", 30)]


def test_memory_peaks_are_those_of_the_compared_steps():
    def events(*totals):
        args = ({"Total Allocated": n, "Bytes": 1, "Device Type": 0, "Addr": n} for n in totals)
        mark = {"ph": "i", "name": "[memory]", "pid": 1, "tid": 1}
        marks = [mark | {"ts": 5 + 10 * index, "args": each} for index, each in enumerate(args)]
        return steps_lasting(10, 10, 10) + marks

    (row,) = compare_events(events(900, 100, 200), events(300, 700, 50), 2, 2).memory
    assert (row["a_peak_bytes"], row["b_peak_bytes"], row["delta_bytes"]) == (200, 700, 500)


def test_a_profile_without_timed_work_is_refused():
    with pytest.raises(UsageError, match="B holds no timed work"):
        compare_events(steps_lasting(5), [span("op", 0, 0), span("op", 9, 0)])
    with pytest.raises(UsageError, match="A holds no timed work"):
        compare(DEMO / "nan-hunt/broken", BASELINE)


def test_steps_that_only_launch_work_get_a_note():
    events = [step(0, 0, 10), launch(1, 1), kernel("k", 8, 50, 1)]
    assert "the device works longer" in compare_events(events, events).notes[0]


@pytest.mark.parametrize(
    ("framework", "slow", "culprit"),
    [
        ("tensorflow", "slow-matmul", "MatMul"),
        ("jax", "slow-eval", "sort"),
        ("pytorch", "slow-loader", "DataLoader"),
    ],
)
def test_the_demo_regressions_rank_first(framework, slow, culprit):
    result = compare(DEMO / framework / "baseline", DEMO / framework / slow)
    assert result.verdict == "slower"
    assert culprit in result.ops[0]["name"]


def test_a_real_loader_regression(corpus):
    runs = corpus / "torch-kineto-2021-06"
    result = compare(runs / "resnet50_num_workers_4", runs / "resnet50_num_workers_0")
    assert result.headline == "B is 25% slower, 140 ms to 175 ms a step."
    assert "DataLoader" in result.ops[0]["name"]
    assert round(result.ops[0]["delta_us"], -3) == 38_000


def test_a_larger_batch_costs_compute_and_copies(corpus):
    result = compare(corpus / "tf-gpu-batch-pair/batch32", corpus / "tf-gpu-batch-pair/batch256")
    assert result.verdict == "slower"
    assert [row["name"] for row in result.categories if row["delta_us"] > 0] == ["compute", "copy"]


def test_two_vendors_match_op_by_op(corpus):
    runs = corpus / "torch-h100-vs-mi300"
    result = compare(runs / "h100", runs / "mi300", by_launcher=True)
    first = next(row for row in result.ops if row["on"] == "device")
    assert (result.verdict, first["change"]) == ("unclear", "slower")
    assert first["name"] == "aten::_flash_attention_forward"


def test_tables_come_as_frames():
    result = compare(BASELINE, SLOW)
    assert result.ops.to_pandas()["delta_us"].sum() == pytest.approx(result.delta_us)
    assert list(result.memory.to_pandas())[:2] == ["allocator", "a_peak_bytes"]
    assert len(open_profile(SLOW).steps().to_pandas()) == result.b["of_steps"]


def test_many_runs_stand_against_the_first():
    rows = compare_runs(BASELINE, SLOW, DEMO / "jax/baseline")
    assert [row["verdict"] for row in rows] == ["same", "slower", "faster"]
    assert rows[1]["input_us"] > 2 * rows[0]["input_us"]
    assert run_json("runs", BASELINE, SLOW) == rows[:2]
    assert run("runs", BASELINE, SLOW).stdout.splitlines()[2].split()[1] == "slower"


def test_the_command_prints_what_python_returns():
    result = compare(BASELINE, SLOW, "4-8", "all")
    arguments = ("compare", BASELINE, SLOW, "--a-steps", "4-8", "--b-steps", "all")
    assert run_json(*arguments) == result
    rows = list(csv.DictReader(io.StringIO(run(*arguments, "--csv").stdout)))
    assert [float(row["delta_us"]) for row in rows] == [row["delta_us"] for row in result.ops]
    assert run(*arguments).stdout.splitlines()[:2] == [result.headline, result.cause]


def test_the_gate_fails_only_beyond_the_limit_and_beyond_noise(tmp_path):
    a = write_trace(tmp_path / "a.json", steps_lasting(100, 100, 100))
    b = write_trace(tmp_path / "b.json", steps_lasting(110, 110, 110, name="\x1b[2J"))
    noisy = write_trace(tmp_path / "c.json", steps_lasting(90, 200, 60, 150))
    failed = run("compare", a, b, "--fail-over", 5, status=1)
    assert "B is 10% slower" in failed.stderr
    assert "\x1b" not in failed.stdout
    run("compare", a, b, "--fail-over", 10)
    assert "unclear" in run("compare", a, noisy, "--fail-over", 5).stderr


@pytest.mark.parametrize(
    ("option", "value", "message"),
    [
        ("--b-steps", "999", "B: the profile has no step 999"),
        ("--a-steps", "3..5", "names no steps"),
        ("--step-marker", "nothing", "slices that repeat are"),
        ("--fail-over", "nan", "percentage"),
    ],
)
def test_bad_options_get_one_line(option, value, message):
    (line,) = run("compare", BASELINE, SLOW, option, value, status=2).stderr.splitlines()
    assert message in line


def test_steps_that_only_launch_are_not_called_the_same_when_the_device_slows():
    def run_with(kernel_us):
        steps = [[step(n, 100 * n, 100), launch(100 * n + 5, n)] for n in range(8)]
        kernels = [kernel("k", 10 + kernel_us * n, kernel_us, n) for n in range(8)]
        return open_events([event for each in steps for event in each] + kernels)

    result = compare(run_with(110), run_with(220))
    assert result.verdict == "unclear"
    assert result.headline.endswith("the device from 110 µs to 220 µs.")
    assert compare(run_with(110), run_with(110)).verdict == "same"
