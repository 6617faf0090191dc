"""Exports of profiles: what they hold, how they reopen, and how they are written."""

import gzip
import json
import os
import shutil
import subprocess
import threading
import zipfile
from collections import defaultdict
from decimal import ROUND_HALF_UP, Decimal

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tb_timeline_plugin import Profile, UsageError, open_profile
from tb_timeline_plugin.catalog.locate import list_profiles
from tb_timeline_plugin.encoding.json_text import encode_microseconds
from tb_timeline_plugin.export import profile_events, threads
from tb_timeline_plugin.export.stream import chrome_trace
from tb_timeline_plugin.store.blocking import open_source
from tests.formats.step_inputs import RECORDED, tracks_of
from tests.formats.test_trace_proto import TRACE
from tests.support import (
    COMMAND,
    DEMO,
    flows_of,
    kernel,
    launch,
    notices_of,
    open_bytes,
    open_events,
    ops_of,
    run,
    slices_of,
    span,
    step,
    write_trace,
)
from tests.tensorboard_server import serve

SESSION = DEMO / "tensorflow/session"
TRAINING = [
    step(1, 0, 100),
    launch(10, 1),
    kernel("late", 120, 30, 1),
    step(2, 100, 100),
    launch(110, 2),
    kernel("early", 105, 3, 2),
    span("PyTorch Profiler (0)", -50, 400, pid="Spans", tid="PyTorch Profiler", cat="Trace"),
    *({"ph": "C", "name": "load", "pid": 1, "ts": ts, "args": {"": ts}} for ts in (5, 50, 160)),
]


def exported(profile, **options):
    return b"".join(chrome_trace(profile.trace, **options))


def reopened(profile, **options):
    return open_bytes(exported(profile, **options))


def everything_about(profile):
    trace = profile.trace
    start, flows, memory = trace.slices.start, trace.flows, trace.memory
    series = zip(trace.counters.series, np.diff(trace.counters.offsets).tolist(), strict=True)
    return {
        "ops": profile.ops(),
        "steps": profile.steps(),
        "tracks": tracks_of(profile),
        "slices": slices_of(profile),
        "kinds": np.bincount(trace.names.kind[trace.slices.name]).tolist(),
        "flows": flows_of(profile),
        "flow times": sorted(
            zip(start[flows.source], start[flows.target], flows.kind, strict=True)
        ),
        "counters": sorted((each.name, each.unit, count) for each, count in series),
        "samples": sorted(zip(trace.counters.time, trace.counters.value, strict=True)),
        "memory": [c.tolist() for c in (memory.time, memory.change, memory.total, memory.address)],
        "origin": (trace.origin_epoch_ns, trace.host, trace.rank),
        "notices": notices_of(profile),
    }


def assert_fits_other_viewers(text):
    """Each thread nests in whole nanoseconds, no time is negative, and flows run forwards."""
    events = json.loads(text, parse_float=Decimal)["traceEvents"]
    by_thread, started = defaultdict(list), {}
    for event in events:
        assert event.get("ts", 0) >= 0
        if event["ph"] == "X":
            times = (Decimal(event[key]) * 1000 for key in ("ts", "dur"))
            start, duration = (time.quantize(1, ROUND_HALF_UP) for time in times)
            by_thread[event["tid"]].append((start, -duration))
        elif event["ph"] == "s":
            started[event["id"]] = event["ts"]
        elif event["ph"] == "f":
            assert started[event["id"]] <= event["ts"]
    for spans in by_thread.values():
        ends = []
        for start, negated in sorted(spans):
            while ends and ends[-1] <= start:
                ends.pop()
            assert not ends or start - negated <= ends[-1]
            ends.append(start - negated)


def assert_reopens_the_same(profile):
    text = exported(profile)
    assert_fits_other_viewers(text)
    assert everything_about(open_bytes(text)) == everything_about(profile)


DEMO_SOURCES = {f"{entry.run} {entry.name}": entry.source for entry in list_profiles(DEMO)[0]}


@pytest.mark.parametrize("name", DEMO_SOURCES)
def test_the_demo_reopens_the_same(name):
    source = DEMO_SOURCES[name]
    assert_reopens_the_same(Profile(source, open_source(source, lambda *_: None)))


def test_step_stats_trace_protos_and_gpu_json_reopen_the_same(monkeypatch):
    monkeypatch.setattr(profile_events, "BATCH_EVENTS", 7)
    monkeypatch.setattr(profile_events, "BATCH_BYTES", 300)
    assert_reopens_the_same(open_profile(RECORDED / "kernels.pb"))
    assert_reopens_the_same(open_bytes(TRACE, "local.trace"))
    assert_reopens_the_same(open_events(TRAINING, baseTimeNanoseconds=17 * 10**17))
    assert_reopens_the_same(open_events([]))


@pytest.mark.parametrize(
    "path",
    [
        "jax-tpu-v6e",
        "jax-rocm-mi300/jax_conv_minimal_08",
        "tf-gpu-windows-2021",
        "legacy-trace-hparams/run-1",
        "runmetadata-gpu-text/dynamic_stitch_gpu_profile.pbtxt",
        "tf1-timeline-cpu-gpu/GPU/timeline_02_step_1.json",
        "torch-h100-vs-mi300/h100",
    ],
)
def test_real_profiles_reopen_the_same(corpus, path):
    assert_reopens_the_same(open_profile(corpus / path))


@settings(max_examples=150)
@given(
    st.lists(st.tuples(st.integers(0, 14), st.integers(0, 9)), min_size=1, max_size=12),
    st.sampled_from([1, 0.0013, 0.0004]),
)
def test_any_overlaps_keep_their_totals_and_fit_other_viewers(spans, unit):
    events = [
        span(f"op{number}", round(start * unit, 6), round(duration * unit, 6))
        for number, (start, duration) in enumerate(spans)
    ]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(threads, "_BLOCK_SLICES", 5)
        assert_reopens_the_same(open_events(events))


@given(st.lists(st.integers(-(2**62), 2**62) | st.integers(-999, 10**16), max_size=5))
def test_times_are_written_exactly(picoseconds):
    texts = encode_microseconds(np.array(picoseconds, np.int64))
    assert [Decimal(text.decode()) * 10**6 for text in texts] == picoseconds


def test_a_step_has_the_device_work_that_it_launched():
    profile = open_events(TRAINING)
    for number, other, samples in ((1, "late", [5, 50]), (2, "early", [50, 160])):
        part = reopened(profile, step=number)
        assert part.ops() == profile.ops(number)
        assert flows_of(part) == [("cudaLaunchKernel", other)]
        assert [row["step"] for row in part.steps()] == [number]
        assert part.trace.counters.value.tolist() == samples


def test_a_window_has_whole_slices_and_only_its_own_flows(tmp_path):
    open_events(TRAINING).export(tmp_path / "out.json", start_us=108, end_us=125)
    part = open_profile(tmp_path / "out.json")
    assert {name: total for name, (_, total, _) in ops_of(part).items()} == {
        "ProfilerStep#2": 100,
        "cudaLaunchKernel": 1,
        "late": 30,
    }
    assert (flows_of(part), part.trace.counters.value.tolist()) == ([], [50])


def test_an_edited_or_cut_export_is_not_taken_at_its_word():
    profile = open_events(TRAINING)
    text = exported(profile)
    events = json.loads(text)["traceEvents"]
    edited = open_events(sorted(events, key=lambda event: -event.get("ts", 0)))
    assert (edited.ops(), notices_of(edited)) == (profile.ops(), {"edited_export": 1})
    assert set(flows_of(edited)) >= set(flows_of(profile))
    assert "truncated" in notices_of(open_bytes(text[: text.index(b'"late"') + 300]))
    events[0]["args"]["tracks"] = "nonsense"
    assert "bad_hints" in notices_of(open_events(events))


def test_odd_names_and_invalid_text_make_valid_json():
    name = 'é "\\\n\0</script>'
    text = json.dumps([span(name, 0, 1, note="BAD")]).encode().replace(b"BAD", b"\xff")
    for pretty in (False, True):
        events = json.loads(exported(open_bytes(text), pretty=pretty))["traceEvents"]
        assert [(e["name"], e["args"]) for e in events if e["ph"] == "X"] == [
            (name, {"note": "\ufffd"})
        ]


def test_no_piece_is_much_larger_than_a_batch(monkeypatch):
    monkeypatch.setattr(profile_events, "BATCH_BYTES", 20_000)
    profile = open_events([span("op", n, 1, text="x" * 1000) for n in range(500)])
    assert max(map(len, chrome_trace(profile.trace))) < 25_000


def test_the_command_writes_a_step_with_and_without_extras(tmp_path):
    plain, full = tmp_path / "plain.json", tmp_path / "full.json.GZ"
    assert "--dataflow adds" in run("convert", SESSION, "-o", plain, "--step", 2).stderr
    run("convert", SESSION, "-o", full, "--step", 2, "--dataflow", "--memory", "--pretty")
    text = gzip.decompress(full.read_bytes())
    assert text.startswith(b'{\n    "')
    categories = [
        {event.get("cat") for event in json.loads(each)["traceEvents"]}
        for each in (plain.read_bytes(), text)
    ]
    assert categories[1] - categories[0] == {"DataFlow", "Tensor"}
    assert open_profile(plain).ops() == open_profile(full).ops() == open_profile(SESSION).ops(2)
    assert "no step 99" in run("convert", SESSION, "-o", plain, "--step", 99, status=2).stderr


def test_the_input_is_never_overwritten(tmp_path):
    source = write_trace(tmp_path / "in.json", TRAINING)
    before, profile = source.read_bytes(), open_profile(tmp_path)
    (tmp_path / "soft.json").symlink_to(source)
    (tmp_path / "hard.json").hardlink_to(source)
    for name in ("in.json", "soft.json", "hard.json"):
        with pytest.raises(UsageError, match="the profile itself"):
            profile.export(tmp_path / name)
    assert source.read_bytes() == before


def test_a_failed_export_leaves_things_as_they_were(tmp_path, monkeypatch):
    def disk_fills(*_, **__):
        yield b"{"
        raise OSError(28, "No space left on device")

    profile, target = open_events(TRAINING), tmp_path / "out.json"
    target.write_text("earlier")
    for path, options, cause in (
        (tmp_path / "missing/out.json", {}, "No such file"),
        (tmp_path, {}, "directory"),
        (target, {"step": 1, "end_us": 5}, "not both"),
        (target, {"start_us": 9, "end_us": 5}, "ends before"),
    ):
        with pytest.raises(UsageError, match=cause):
            profile.export(path, **options)
    monkeypatch.setattr("tb_timeline_plugin.api.profile.chrome_trace", disk_fills)
    with pytest.raises(UsageError, match="No space left"):
        profile.export(target)
    assert (list(tmp_path.iterdir()), target.read_text()) == ([target], "earlier")


def test_export_keeps_permissions_of_replaced_file(tmp_path):
    target = tmp_path / "out.json"
    target.touch(0o600)
    open_events(TRAINING).export(target)
    assert (target.stat().st_mode & 0o777, target.stat().st_size > 0) == (0o600, True)


def test_export_rejects_read_only_file(tmp_path, monkeypatch):
    target, profile = tmp_path / "out.json", open_events(TRAINING)
    target.write_text("earlier")
    target.chmod(0o444)
    if os.access(target, os.W_OK):  # Permissions do not apply to root.
        monkeypatch.setattr(os, "access", lambda *_: False)
    with pytest.raises(UsageError, match="read-only"):
        profile.export(target)
    assert target.read_text() == "earlier"


def test_export_to_redirected_stdout_keeps_other_output(tmp_path):
    source, log = write_trace(tmp_path / "in.json", TRAINING), tmp_path / "log"
    with log.open("wb", buffering=0) as output:
        output.write(b"earlier\n")
        subprocess.run(
            [*COMMAND, "convert", source, "-o", "/dev/stdout"], stdout=output, check=True
        )
        output.write(b"later\n")
    assert log.read_bytes() == b"earlier\n" + exported(open_profile(source)) + b"later\n"


def test_export_rejects_archive_that_contains_profile(tmp_path):
    archive = tmp_path / "logs.zip"
    with zipfile.ZipFile(archive, "w") as file:
        file.write(write_trace(tmp_path / "in.json", TRAINING), "in.json")
    with pytest.raises(UsageError, match="the profile itself"):
        open_profile(f"zip://in.json::{archive}").export(archive)
    assert zipfile.is_zipfile(archive)


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    pipe, received, profile = tmp_path / "pipe", [], open_events(TRAINING)
    os.mkfifo(pipe)
    reader = threading.Thread(target=lambda: received.append(pipe.read_bytes()), daemon=True)
    reader.start()
    profile.export(pipe)
    reader.join(30)
    assert (pipe.is_fifo(), received) == (True, [exported(profile)])


def test_the_route_streams_the_same_bytes(tmp_path, cache):
    shutil.copy(next(SESSION.iterdir()), tmp_path / 'é "x";.tfevents')
    profile = open_profile(tmp_path)
    with serve(tmp_path, cache=cache) as server:
        chosen = server.profile_id()
        server.get("overview", profile=chosen)
        status, headers, body = server.fetch("trace", profile=chosen)
        assert (status, headers["Content-Length"], body) == (200, None, exported(profile))
        _, headers, body = server.fetch("trace", profile=chosen, step=3, memory=0, gzip=1)
        assert gzip.decompress(body) == exported(profile, step=3, memory=False)
        name = "x_.tfevents-step3.trace.json.gz"
        assert headers["Content-Disposition"] == f'attachment; filename="{name}"'
        body = server.fetch("trace", profile=chosen, start_us=5, end_us=90, dataflow=0)[2]
        assert body == exported(profile, window=(5 * 10**6, 90 * 10**6), dataflow=False)
        assert "no step 9" in server.get("trace", 404, profile=chosen, step=9)["error"]
        assert "not both" in server.get("trace", 400, profile=chosen, step=1, end_us=4)["error"]
