"""Window queries against brute force, with and without summaries."""

import random
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tb_timeline_plugin.analysis.timeline.window import window
from tests.support import open_events, span


@cache
def trace_of(count):
    rng = random.Random(count)
    events = [
        span(f"op{rng.randrange(9)}", rng.randrange(10**9) / 1000, duration, tid=rng.randrange(2))
        for duration in rng.choices(
            [0, 0.001, 0.5, 3, 40, 30_000], [50, 50, 300, 300, 50, 1], k=count
        )
    ]
    samples = [
        {
            "ph": "C",
            "name": "load",
            "pid": 1,
            "ts": rng.randrange(10**6),
            "args": {"": rng.random()},
        }
        for _ in range(300)
    ]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("tb_timeline_plugin.model.summaries._BATCH_ROWS", 3000)
        return open_events(events + samples).trace


def expected_rows(trace, lane, start, end, bucket):
    first, stop = trace.lane_offsets[lane : lane + 2]
    starts, durations = trace.slices.start[first:stop], trace.slices.duration[first:stop]
    buckets = {}
    for row in np.flatnonzero((starts < end) & ((starts >= start) | (starts + durations > start))):
        buckets.setdefault(starts[row] // bucket, []).append((int(durations[row]), -first - row))
    return [
        (-max(rows)[1], len(rows), np.ceil(min(sum(d for d, _ in rows) / bucket, 1) * 255))
        for rows in buckets.values()
    ]


def test_the_large_trace_has_summaries():
    assert (len(trace_of(500).summaries), len(trace_of(40_000).summaries) > 0) == (0, True)


@given(
    st.sampled_from([500, 40_000]),
    st.integers(-(10**11), 10**12),
    st.integers(0, 41).map(lambda bits: 2**bits + bits),
    st.sampled_from([1, 7, 300, 2000]),
    st.sampled_from([[0], [1], [1, 0]]),
)
def test_windows_agree_with_brute_force(count, start, length, width, tracks):
    trace = trace_of(count)
    answer = window(trace, start, start + length, width, tracks, [0])
    low, high, bucket = (round(answer[key] * 1e6) for key in ("start_us", "end_us", "bucket_us"))
    assert low <= start <= start + length < high
    assert bucket <= max(length / width, 1) < 2 * bucket
    assert low % bucket == high % bucket == bucket & (bucket - 1) == 0

    lanes, slices = answer["lanes"], answer["slices"]
    rows = list(zip(slices["id"], slices["count"], slices["fill"], strict=True))
    keys = zip(lanes["track"], lanes["lane"], strict=True)
    found = {key: rows[lanes["offsets"][i] : lanes["offsets"][i + 1]] for i, key in enumerate(keys)}
    assert found == {
        (track, lane): expected
        for track in tracks
        for lane in range(trace.tracks[track].lanes)
        if (
            expected := expected_rows(
                trace, trace.tracks[track].first_lane + lane, low, high, bucket
            )
        )
    }
    assert (slices["start_us"] == trace.slices.start[slices["id"]] / 1e6).all()
    labels = [answer["names"]["label"][name] for name in slices["name"]]
    assert labels == [trace.names.text[name] for name in trace.slices.name[slices["id"]]]

    time, value = trace.counters.time, trace.counters.value
    shown = [*value[time < low][-1:], *value[(time >= low) & (time < high)]]
    (counter,) = answer["counters"]
    assert max(counter["max"], default=None) == max(shown, default=None)
    assert list(counter["last"][-1:]) == shown[-1:]
