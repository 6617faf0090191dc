"""Blame, against a rule applied to each microsecond in turn."""

from collections import Counter
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tb_timeline_plugin import compare, open_profile
from tb_timeline_plugin.analysis import work
from tb_timeline_plugin.analysis.ops.names import matched_names
from tb_timeline_plugin.analysis.steps import blame as blame_module
from tb_timeline_plugin.analysis.steps.blame import IDLE, blame
from tb_timeline_plugin.analysis.steps.categories import CATEGORIES
from tb_timeline_plugin.analysis.steps.ownership import owned_stretches
from tb_timeline_plugin.model.steps import step_of
from tb_timeline_plugin.model.trace import SIDES
from tests.support import DEMO, kernel, launch, open_events, span, step

NAMES = st.sampled_from(["aten::mm", "DataLoader", "nccl:all_reduce", "Memcpy", "other"])
HOST = st.builds(span, NAMES, st.integers(0, 60), st.integers(0, 40), tid=st.integers(1, 3))
DEVICE = st.builds(
    kernel, NAMES, st.integers(0, 80), st.integers(0, 12), st.just(1), st.integers(7, 8)
)
# Steps may leave gaps, overlap and nest.
STEPS = st.lists(st.tuples(st.integers(0, 60), st.integers(1, 40)), max_size=4)


@st.composite
def traces(draw):
    steps = [step(number, *times) for number, times in enumerate(draw(STEPS))]
    work = draw(st.lists(HOST, max_size=25)) + draw(st.lists(DEVICE, max_size=8))
    return [span("main", 0, 70, tid=9), *steps, *work]


def charged_one_by_one(trace, index):
    """{(side, name): microseconds} for one step."""
    slices, steps = trace.slices, trace.steps
    sides = [trace.tracks[each].side for each in trace.track_of(np.arange(len(slices)))]
    start, end = slices.start // 10**6, (slices.start + slices.duration) // 10**6
    charged = Counter()
    for now in range(steps.start[index] // 10**6, steps.end[index] // 10**6):
        running = np.flatnonzero((start <= now) & (now < end))
        owner = max(running, key=lambda i: (sides[i] == "device", start[i], -end[i], i), default=-1)
        name = trace.names.text[slices.name[owner]].split("#")[0]
        charged[None if owner < 0 else (sides[owner], name)] += 1
    return charged


def charged_by_blame(trace, index):
    result, names = blame(trace, None), matched_names(trace).text
    rows = slice(*result.offsets[index : index + 2])
    assert len(set(result.owner[rows])) == len(result.owner[rows])
    return {
        None
        if owner == IDLE
        else (SIDES[(owner - 1) % 2], names[(owner - 1) // 2].split("#")[0]): ps / 1e6
        for owner, ps in zip(result.owner[rows], result.time[rows], strict=True)
    }


@settings(max_examples=80)
@given(traces(), st.booleans())
def test_each_instant_is_charged_once_and_by_the_rule(events, in_small_blocks):
    profile = open_events(events)
    trace = profile.trace
    cuts = blame_module._Charger.block_cuts

    def many_cuts(charger):
        first, *_, last = cuts(charger)
        return [*range(first, last, 7 * 10**6), last]

    with patch.object(blame_module._Charger, "block_cuts", many_cuts if in_small_blocks else cuts):
        rows = profile.steps(detail=True)
    for index, row in enumerate(rows):
        assert charged_by_blame(trace, index) == charged_one_by_one(trace, index)
        assert sum(row[f"{name}_us"] for name in CATEGORIES) == row["duration_us"]


@settings(max_examples=40)
@given(traces(), traces())
def test_changes_add_up_and_flip_with_the_sides(first, second):
    a, b = open_events(first), open_events(second)
    forth, back = compare(a, b), compare(b, a)
    for table in (forth.ops, forth.categories):
        for key, total in (("a_us", "a_step_us"), ("b_us", "b_step_us"), ("delta_us", "delta_us")):
            assert sum(row[key] for row in table) == pytest.approx(forth[total], abs=1e-9)
    sizes = [abs(row["delta_us"]) for row in forth.ops]
    assert sizes == sorted(sizes, reverse=True)

    assert {(r["name"], r["on"]): (r["delta_us"], r["within_noise"]) for r in forth.ops} == {
        (r["name"], r["on"]): (-r["delta_us"], r["within_noise"]) for r in back.ops
    }
    assert back.verdict == {"slower": "faster", "faster": "slower"}.get(
        forth.verdict, forth.verdict
    )


@settings(max_examples=30)
@given(traces())
def test_a_profile_against_itself_is_all_zeros(events):
    result = compare(open_events(events), open_events(events))
    assert result.verdict == "same"
    assert {row["delta_us"] for row in [result, *result.ops, *result.categories]} == {0}
    assert {row["change"] for row in result.ops} == {"same"}


@settings(max_examples=30)
@given(traces())
def test_the_quick_search_for_steps_agrees_with_the_model(events):
    trace = open_events([*events, launch(5, 1)]).trace
    with patch.object(work, "_LONG_LANE", 0):
        found = work.step_column(trace, None)
    assert found.tolist() == step_of(trace, trace.steps, np.arange(len(found))).tolist()


def test_long_runs_of_intervals_go_to_the_latest_that_runs():
    random = np.random.default_rng(0)
    start = np.r_[0, np.sort(random.choice(9000, 3000, replace=False)) + 1]
    end = start + np.r_[10**6, random.pareto(0.8, 3000).clip(0, 5000).astype(int)]
    expected = np.zeros(10_000, int)
    for index in range(len(start)):
        expected[start[index] : end[index]] = index
    charged = np.zeros(len(start), int)
    for _, owner, time in owned_stretches(start, end, 10_000):
        np.add.at(charged, owner, time)
    assert charged.tolist() == np.bincount(expected, minlength=len(start)).tolist()


def test_a_step_is_split_into_the_six_categories():
    (row,) = open_events(
        [
            step(0, 0, 100),
            span("enumerate(DataLoader)", 0, 20),
            span("aten::stack", 5, 10),
            span("aten::mm", 20, 30),
            launch(21, 1),
            kernel("gemm", 25, 30, 1),
            kernel("ncclAllReduce", 50, 15, 1, stream=8),
            kernel("Memcpy DtoH", 70, 4, 1),
        ]
    ).steps(detail=True)
    assert [row[f"{name}_us"] for name in CATEGORIES] == [25, 15, 4, 20, 5, 31]


@pytest.mark.parametrize("framework", ["tensorflow", "jax", "pytorch"])
def test_real_steps_add_up_and_mostly_compute(framework):
    rows = open_profile(DEMO / framework / "baseline").steps(detail=True)
    for row in rows:
        assert sum(row[f"{name}_us"] for name in CATEGORIES) == pytest.approx(row["duration_us"])
    assert sum(row["compute_us"] for row in rows) > 0.5 * sum(row["duration_us"] for row in rows)
