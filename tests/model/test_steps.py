"""What steps and op totals mean."""

import pytest

from tb_timeline_plugin import UsageError
from tb_timeline_plugin.analysis.timeline.overview import overview
from tests.support import kernel, launch, notices_of, open_events, ops_of, slices_of, span, step


def steps_of(profile):
    return [tuple(row.values()) for row in profile.steps()]


def test_a_kernel_belongs_to_the_step_that_launched_it():
    profile = open_events(
        [
            step(1, 0, 10_000),
            step(2, 10_000, 10_000),
            launch(7000, 5),
            kernel("k", 12_000, 13_000, 5),
        ]
    )
    assert steps_of(profile) == [(1, 0, 10_000, 13_000), (2, 10_000, 10_000, 0)]
    assert "k" in ops_of(profile, step=1)
    assert "k" not in ops_of(profile, step=2)
    assert {row["name"]: row["on"] for row in profile.ops()}["k"] == "device"


def test_partly_overlapping_kernels_are_both_whole_and_busy_time_is_their_union():
    profile = open_events([kernel("a", 0, 10, 1), kernel("b", 5, 10, 2)])
    assert ops_of(profile) == {"a": (1, 10, 10), "b": (1, 10, 10)}
    assert steps_of(profile) == [(0, 0, 15, 15)]
    assert (profile.trace.tracks[0].lanes, notices_of(profile)) == (2, {"partial_overlap": 1})


@pytest.mark.parametrize(
    ("operator", "runtime", "device"),
    [("Operator", "Runtime", "Kernel"), ("user_annotation", "cuda_runtime", "kernel")],
)
def test_old_and_new_categories_mean_the_same_and_a_repeated_step_counts_once(
    operator, runtime, device
):
    profile = open_events(
        [
            span("ProfilerStep#4", 0, 100, cat=operator),
            span("cudaLaunchKernel", 10, 5, tid="1", cat=runtime, correlation=9),
            span("gemm", 20, 30, pid=0, tid=7, cat=device, correlation=9),
            span("ProfilerStep#4", 20, 30, pid=0, tid=7, cat="gpu_user_annotation"),
        ]
    )
    assert steps_of(profile) == [(4, 0, 100, 30)]
    assert [tuple(row.values()) for row in profile.ops()] == [
        ("ProfilerStep#4", "host", 1, 100, 95),
        ("gemm", "device", 1, 30, 30),
        ("cudaLaunchKernel", "host", 1, 5, 5),
    ]


def test_without_markers_the_profile_is_one_step_and_says_so():
    profile = open_events([span("a", 5, 10), span("b", 20, 10)])
    assert steps_of(profile) == [(0, 0, 25, None)]
    assert [notice["kind"] for notice in profile.info()["notices"]] == ["no_step_markers"]
    assert profile.ops(step=0) == profile.ops()


def test_a_step_marked_on_two_threads_is_one_and_a_number_used_again_is_another():
    marks = [span("train", ts, 10, tid=tid, step_num="3") for ts, tid in ((0, 1), (2, 2), (50, 1))]
    assert steps_of(open_events(marks)) == [(3, 0, 12, None), (3, 50, 10, None)]


def test_an_unknown_step_is_refused_with_the_known_range():
    with pytest.raises(UsageError, match="no step 9; its steps run from 1 to 2"):
        open_events([step(1, 0, 5), step(2, 5, 5)]).ops(step=9)


def test_a_call_that_jax_records_twice_counts_once():
    profile = open_events([span("PjitFunction(f)", 0, 10), span("PjitFunction(f)", 1, 8)])
    assert ops_of(profile) == {"PjitFunction(f)": (1, 10, 10)}


def test_strays_are_counted_and_kept_but_do_not_stretch_the_view():
    epoch = 1_712_345_678_000_000
    bulk = [step(1, epoch, 100), span("a", epoch + 10, 20), span("b", epoch + 40, 20)]
    strays = [span("zero", 0, 5), span("late", epoch * 6, 5), span("negative", epoch + 50, -7)]
    profile = open_events(strays + bulk)
    assert profile.info()["duration_us"] == 100
    assert notices_of(profile) == {"stray_events": 3}
    assert set(ops_of(profile)) == {"ProfilerStep#1", "a", "b"}
    assert len(slices_of(profile)) == 6
    assert profile.trace.strays.start_us.tolist() == [0, epoch * 6, epoch + 50]


def test_a_long_pause_is_not_mistaken_for_strays():
    hours = 5 * 3600 * 10**6
    profile = open_events([span("a", ts + hours * (ts > 90), 1) for ts in range(100)])
    assert (notices_of(profile), ops_of(profile)) == ({}, {"a": (100, 100, 100)})


def test_the_overview_marks_the_same_steps_as_the_table():
    durations = [900, 100, 100, 300, 100, 100]
    profile = open_events([step(n, 1000 * n, each) for n, each in enumerate(durations)])
    expected = [(n == 0, n == 3) for n in range(6)]
    for rows in (overview(profile.trace)["steps"], profile.steps(detail=True)):
        assert [(row["warm_up"], row["outlier"]) for row in rows] == expected
