"""`*.trace` files."""

import json
from collections import Counter

import pytest

from tb_timeline_plugin import ProfileError, open_profile
from tb_timeline_plugin.catalog.locate import list_profiles
from tb_timeline_plugin.formats.trace_proto import reader
from tests.formats.step_inputs import trace_proto, tracks_of
from tests.support import arguments_of, flows_of, notices_of, open_bytes, ops_of

DEVICES = {
    0: ("/host:CPU", {0: ("python", 2), 2**32 - 1: ("worker", 1), 5: ("worker", 3)}),
    2**40: ("/device:TPU:0", {2: ("XLA Ops", 0), 1: ("Steps", 0), 3: ("TensorFlow Ops", 0)}),
}
EVENTS = [
    (0, 0, "train", 0, 100, {"label": "epoch=1,step_num=7"}),
    (0, 0, "MatMul", 10, 20, {"long name": "dense/mm:MatMul", "correlation_id": "4"}),
    (0, 2**32 - 1, "MatMul", 10, 5, {"long name": "head/mm:MatMul"}),
    (0, 5, "tick", 50, 0, {}),
    (2**40, 1, "7", 90, 40, {}),
    (2**40, 2, "fusion", 110, 15, {"correlation_id": "4"}),
    (2**40, 3, "dense", 110, 15, {}),
]
TRACE = trace_proto(DEVICES, EVENTS)


def test_real_traces_agree_with_their_expected_counts(corpus):
    checked = 0
    for listing in corpus.glob("*/expected.json"):
        for name, expected in json.loads(listing.read_text()).items():
            if not name.endswith(".trace"):
                continue
            trace = open_profile(listing.parent / name).trace
            labels = [trace.names.label(each) for each in trace.slices.name]
            counts, totals = Counter(labels), Counter()
            for label, duration in zip(labels, trace.slices.duration.tolist(), strict=True):
                totals[label] += duration
            assert sorted(process.name for process in trace.processes) == expected["devices"]
            assert (len(labels), len(counts), totals.total()) == tuple(
                expected[key] for key in ("event_count", "distinct_names", "total_duration_ps")
            )
            for row in expected["top"]:
                assert counts[row["name"]] == row["count"]
                assert totals[row["name"]] == row["total_duration_ps"]
            checked += 1
    assert checked == len(list(corpus.rglob("*.trace"))) > 0


def test_devices_resources_events_and_arguments(monkeypatch):
    monkeypatch.setattr(reader, "BATCH_EVENTS", 3)
    profile = open_bytes(TRACE, "local.trace")
    assert tracks_of(profile) == [
        ("/device:TPU:0", "Steps", "device", "derived"),
        ("/device:TPU:0", "XLA Ops", "device", "work"),
        ("/device:TPU:0", "TensorFlow Ops", "device", "derived"),
        *(("/host:CPU", name, "host", "work") for name in ("python", "worker", "worker")),
    ]
    assert ops_of(profile) == {
        "train": (1, 100, 80),
        "dense/mm:MatMul": (1, 20, 20),
        "head/mm:MatMul": (1, 5, 5),
        "tick": (1, 0, 0),
        "fusion": (1, 15, 15),
    }
    assert profile.steps() == [{"step": 7, "start_us": 0, "duration_us": 100, "device_busy_us": 15}]
    assert flows_of(profile) == [("dense/mm:MatMul", "fusion")]
    assert arguments_of(profile, "dense/mm:MatMul") == [EVENTS[1][-1]]
    assert notices_of(profile) == {}


def test_resources_go_by_sort_index_or_else_by_id():
    devices = {0: ("/host:CPU", {1: ("c", 9), 2: ("b", 0), 3: ("a", 5)})}
    data = trace_proto(devices, [(0, each, "op", 0, 1, {}) for each in (1, 2, 3, 4)])
    profile = open_bytes(data, "trace")
    assert [track.name for track in profile.trace.tracks] == ["b", "Thread 4", "a", "c"]
    assert notices_of(profile) == {"missing_names": 1}


def test_a_cut_file_shows_its_whole_events():
    profile = open_bytes(TRACE[:-3], "local.trace")
    assert (len(profile.trace.slices), notices_of(profile)) == (6, {"truncated": 1})


def test_which_files_are_listed(tmp_path):
    contents = {"10.0.0.1.trace": TRACE, "trace": TRACE, "bad.TRACE": b"\x07" * 99}
    for name, data in (contents | {"json.trace": b'{"traceEvents": []}'}).items():
        (tmp_path / name).write_bytes(data)
    assert [entry.name for entry in list_profiles(tmp_path)[0]] == ["10.0.0.1", "bad", "trace"]
    assert open_profile(tmp_path / "json.trace").trace.format == "chrome"
    with pytest.raises(ProfileError, match="not a Trace proto"):
        open_profile(tmp_path / "bad.TRACE")
