"""Parents, self time and lanes against brute force."""

import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tb_timeline_plugin.model import nesting
from tb_timeline_plugin.model.assembly.layout import lay_out
from tb_timeline_plugin.model.columns import union_by
from tb_timeline_plugin.model.trace import Track

INTERVALS = st.lists(
    st.tuples(st.integers(0, 30), st.integers(0, 4) | st.integers(0, 30)), min_size=1, max_size=30
)


def brute_force(intervals):
    """For each (start, duration): its depth, parent and self time."""
    order = sorted(range(len(intervals)), key=lambda i: (intervals[i][0], -intervals[i][1], i))
    depth, parent = {}, {}
    for rank, inner in enumerate(order):
        start, duration = intervals[inner]
        around = [i for i in order[:rank] if sum(intervals[i]) >= start + max(duration, 1)]
        parent[inner] = max(reversed(around), key=depth.get, default=-1)
        depth[inner] = depth.get(parent[inner], -1) + 1
    self_time = {}
    for outer, (_, duration) in enumerate(intervals):
        children = [intervals[i] for i in order if parent[i] == outer]
        self_time[outer] = duration - len({t for s, d in children for t in range(s, s + d)})
    return depth, parent, self_time


def check(by_track, nests=True):
    tracks = [Track(0, "", "host", "work", nests) for _ in by_track]
    track = np.repeat(np.arange(len(by_track)), [len(each) for each in by_track])
    start, duration = np.array([pair for each in by_track for pair in each]).T.copy()
    with ThreadPoolExecutor(2) as threads:
        layout = lay_out(tracks, track, start, duration, threads)

    assert sorted(layout.row) == list(range(len(start)))
    for lane in np.split(layout.row, layout.lane_offsets[1:-1]):
        assert len(set(track[lane])) == 1
        assert (start[lane][1:] >= (start + duration)[lane][:-1]).all()
    slice_of = np.argsort(layout.row)
    lane_of = np.searchsorted(layout.lane_offsets, slice_of, side="right") - 1
    for index, intervals in enumerate(by_track):
        first = np.searchsorted(track, index)
        depth, parent, self_time = brute_force(intervals)
        for local, (_, length) in enumerate(intervals):
            row, lane = first + local, lane_of[first + local] - tracks[index].first_lane
            above = layout.parent[slice_of[row]]
            found = (
                layout.row[above] - first if above >= 0 else -1,
                layout.self_time[slice_of[row]],
            )
            assert found == ((parent[local], self_time[local]) if nests else (-1, length))
            assert 0 <= lane < tracks[index].lanes
            assert not nests or lane == depth[local] or lane > max(depth.values())
    return layout


@settings(max_examples=300)
@given(st.lists(INTERVALS, min_size=1, max_size=3), st.booleans(), st.sampled_from([2, 7, 1 << 15]))
def test_layout_agrees_with_brute_force(by_track, nests, part_rows):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("tb_timeline_plugin.model.assembly.layout._PART_ROWS", part_rows)
        check(by_track, nests)


@pytest.mark.parametrize("seed", range(3))
def test_deep_stacks_with_overlaps_agree_with_brute_force(seed):
    rng = random.Random(seed)
    stack = [(level, 600 - 2 * level) for level in range(250)]
    noise = [(rng.randrange(600), rng.choice([0, 1, 5, 90])) for _ in range(60)]
    check([stack + noise])


def test_properly_nested_slices_need_no_extra_lane():
    assert check([[(0, 10), (0, 4), (4, 6), (4, 0), (10, 0), (10, 3)]]).overlaps == 0


def test_the_shorter_of_two_overlapping_slices_moves():
    layout = check([[(0, 3), (2, 20), (21, 3)]])
    assert (layout.row.tolist(), layout.lane_offsets.tolist()) == ([1, 0, 2], [0, 1, 3])


@given(INTERVALS)
def test_packing_uses_as_few_lanes_as_can_be(intervals):
    start, duration = np.array(sorted(intervals)).T
    busiest = max(sum(s <= t < s + max(d, 1) for s, d in intervals) for t in range(31))
    assert nesting.pack_lanes(start, start + duration).max() + 1 == busiest


@given(st.lists(INTERVALS, min_size=1, max_size=3))
def test_unions_agree_with_brute_force(groups):
    rows = [(index, s, s + d) for index, each in enumerate(groups) for s, d in each]
    expected = [len({t for s, d in each for t in range(s, s + d)}) for each in groups]
    assert union_by(*np.array(rows).T, len(groups)).tolist() == expected
