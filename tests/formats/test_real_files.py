"""Real profiles against an independent read, by protobuf's parser and the json module."""

import gzip
import json
import os
import re
from collections import defaultdict
from decimal import Decimal
from pathlib import Path

import pytest

from tb_timeline_plugin import ProfileError, open_profile
from tb_timeline_plugin.encoding.protos import message_class
from tests.support import DEMO

CORPUS = Path(os.environ.get("TB_TIMELINE_CORPUS") or DEMO)
FILES = sorted(
    path
    for root in {DEMO, CORPUS}
    for pattern in ("*.xplane.pb", "*.json", "*.json.gz")
    for path in root.rglob(pattern)
    if path.name != "expected.json" and not re.search("edge-cases|damaged", str(path))
)
REPEATED_LINES = {"Steps", "TensorFlow Ops", "TensorFlow Name Scope"}
REPEATED_LINES |= {"XLA Modules", "Async XLA Ops", "XLA TraceMe"}
DEVICE_PROCESS = re.compile(r"^/device:|/stream:|^MTIA \d|^Ascend Hardware$")
KNOWN_FAILURES = {
    "ascend-npu": "NPU tasks count as host work, and summary rows as ops",
    "torch-mtia": "waits on the device count as work",
}


def read_xspace(path):
    """(name, side, duration, step number) of each piece of work."""
    for plane in message_class("XSpace").FromString(path.read_bytes()).planes:
        side = "device" if plane.name.startswith("/device:") else "host"
        stat_names = {key: each.name for key, each in plane.stat_metadata.items()}
        for line in plane.lines:
            for event in line.events if line.name not in REPEATED_LINES else ():
                steps = [
                    s.int64_value for s in event.stats if stat_names[s.metadata_id] == "step_num"
                ]
                name = plane.event_metadata[event.metadata_id].name
                yield name, side, event.duration_ps, next(iter(steps), None)


def read_json(path):
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    document = json.loads(data, parse_float=Decimal)
    events = document if isinstance(document, list) else document["traceEvents"]
    names = {
        (e["pid"], e["tid"] if e["name"] == "thread_name" else None): e["args"]["name"]
        for e in events
        if e.get("ph") == "M" and e["name"] in ("process_name", "thread_name")
    }
    for event in (each for each in events if each.get("ph") == "X"):
        process, category = names.get((event["pid"], None), ""), event.get("cat", "").lower()
        if (
            category in ("trace", "gpu_user_annotation", "cuda_sync")
            or names.get((event["pid"], event["tid"])) in REPEATED_LINES
            or re.search("stream:all|memcpy|^Overlap Analysis$", process)
            or (process.startswith("MTIA") and event["name"] in ("synchronize", "event_wait"))
        ):
            continue
        on_device = DEVICE_PROCESS.search(process) or re.search("kernel|mem", category)
        args = event.get("args", {})
        name = args["name"] if category == "op" else args.get("long_name", event["name"])
        marker = re.fullmatch(r"ProfilerStep#(\d+)", name)
        number = marker[1] if marker else args.get("step_num")
        duration = round(event["dur"] * 10**6)
        yield name, "device" if on_device else "host", duration, number and int(number)


def make_case(path):
    reasons = [reason for name, reason in KNOWN_FAILURES.items() if name in path.parts]
    marks = [pytest.mark.xfail(reason=text, raises=AssertionError, strict=True) for text in reasons]
    return pytest.param(path, marks=marks, id="/".join(path.parts[-5:]))


@pytest.mark.parametrize("path", [make_case(path) for path in FILES])
def test_ops_and_steps_agree_with_an_independent_read(path):
    expected, markers = defaultdict(lambda: [0, 0]), []
    for name, side, duration, step in (read_xspace if path.suffix == ".pb" else read_json)(path):
        expected[name, side][0] += 1
        expected[name, side][1] += duration
        markers += [] if step is None else [(step, duration)]

    profile = open_profile(path)
    found = {(r["name"], r["on"]): [r["count"], round(r["total_us"] * 1e6)] for r in profile.ops()}
    assert found.keys() == expected.keys()
    for key, (count, total) in expected.items():
        if key[0].startswith("PjitFunction("):
            assert found[key][0] <= count
        else:
            assert found[key] == [count, total], key
    assert all(0 <= row["self_us"] <= row["total_us"] for row in profile.ops())
    if markers:
        steps = [(row["step"], round(row["duration_us"] * 1e6)) for row in profile.steps()]
        assert sorted(steps) == sorted(markers)
    doubts = {each.kind for each in profile.trace.notices if each.severity != "info"}
    assert doubts <= {"profiler_error", "no_device_data"}


def test_xspaces_agree_with_tensorflows_own_reader(corpus):
    checked = 0
    for answers in corpus.glob("*/expected.json"):
        for name, expected in json.loads(answers.read_text()).items():
            if expected.get("format") == "xspace":
                profile = open_profile(answers.parent / name)
                slices = profile.trace.slices
                assert profile.info()["slices"] == expected["event_count"]
                is_event = slices.args_length > 0
                assert slices.duration[is_event].sum() == expected["total_duration_ps"]
                checked += 1
    assert checked >= 10


def test_a_step_marked_only_on_the_device(corpus):
    (step,) = open_profile(corpus / "tf-gpu-windows-2021").steps()
    assert (step["step"], step["duration_us"]) == (0, 992_212.659)


def test_a_file_destroyed_by_a_text_conversion_is_refused(corpus):
    with pytest.raises(ProfileError, match="rewritten as UTF-8"):
        open_profile(corpus / "damaged-by-utf8-rewrite")


def test_edge_cases_lose_no_slice(corpus):
    for path in (corpus / "chrome-edge-cases").iterdir():
        begun = len(re.findall(r'"ph":\s*"[BX]"', path.read_text()))
        assert open_profile(path).info()["slices"] == begun, path.name
