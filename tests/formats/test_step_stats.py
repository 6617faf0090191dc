"""StepStats and RunMetadata files as profiles."""

import contextlib
import gzip
import json
import random
from collections import Counter

import pytest
from google.protobuf import text_format
from tensorboard.compat.proto.config_pb2 import RunMetadata
from tensorboard.compat.proto.graph_pb2 import GraphDef

from tb_timeline_plugin import ProfileError, open_profile
from tb_timeline_plugin.catalog.locate import list_profiles
from tb_timeline_plugin.export.stream import chrome_trace
from tb_timeline_plugin.formats import FORMATS
from tb_timeline_plugin.model.trace import FlowKind
from tests.formats.step_inputs import (
    CPU,
    CPU_1,
    EPOCH_US,
    GPU,
    RECORDED,
    VERSION,
    allocating,
    gpu_node,
    node,
    open_step,
    step_stats,
    tagged,
    trace_proto,
    tracks_of,
)
from tests.support import DEMO, arguments_of, flows_of, notices_of, open_bytes, ops_of, slices_of

ENCODED = (RECORDED / "loop.pb").read_bytes()
METADATA = RunMetadata.FromString(ENCODED)
METADATA.partition_graphs.add().node.add(name="x", op="Placeholder")
TEXT = text_format.MessageToString(METADATA)
FILES = {
    "run.pb": METADATA.SerializeToString(),
    "STATS.PB": METADATA.step_stats.SerializeToString(),
    "run.pb.gz": gzip.compress(ENCODED),
    "run_meta": ENCODED,
    "anything": ENCODED,
    "run.pbtxt": TEXT.encode(),
    "stats.txt": text_format.MessageToString(METADATA.step_stats, as_one_line=True).encode(),
    "windows.pbtxt": f"# Saved by hand\n{TEXT}".replace("\n", "\r\n").encode("utf-8-sig"),
}


def timed_slices(profile, category):
    trace = profile.trace
    texts = zip(trace.names.text, trace.names.category, strict=True)
    names = {text for text, each in texts if each == category}
    return [row for row in slices_of(profile) if row[0] in names]


@pytest.mark.parametrize("name", FILES)
def test_every_container_gives_the_totals_that_protobuf_reads(name):
    counts, totals = Counter(), Counter()
    for stats in (each for device in METADATA.step_stats.dev_stats for each in device.node_stats):
        counts[stats.node_name] += 1
        totals[stats.node_name] += stats.all_end_rel_nanos
    profile = open_bytes(FILES[name], name)
    assert ops_of(profile) == {op: (counts[op], ns / 1000, ns / 1000) for op, ns in totals.items()}
    assert (profile.trace.format, len(profile.steps())) == ("step_stats", 1)
    assert all(notice.severity == "info" for notice in profile.trace.notices)


def test_only_step_stats_are_listed(tmp_path):
    graph = GraphDef(node=[{"name": "x", "op": "Const", "device": "/job:a/cpu:0"}])
    others = {"graph.pb": graph.SerializeToString(), "graph.pbtxt": str(graph).encode()}
    for name, data in (FILES | others | {"step_stats.py": b"import os"}).items():
        (tmp_path / name).write_bytes(data)
    listed = {entry.name for entry in list_profiles(tmp_path)[0]}
    assert listed == set(FILES) - {"anything", "stats.txt"}


def test_each_beginning_is_claimed_first_by_its_own_format():
    heads = {
        "step_stats": ENCODED,
        "tfevents": VERSION + tagged(1, ENCODED),
        "trace_proto": trace_proto({0: ("/host:CPU", {})}, []),
        "xspace": next(DEMO.rglob("*.xplane.pb")).read_bytes(),
        "chrome": b'{"traceEvents": []}',
    }
    for name, head in heads.items():
        assert next(each for each in FORMATS if FORMATS[each].may_begin_with(head[:4096])) == name


def test_the_gpu_run_has_the_ops_of_its_timeline(corpus):
    base = corpus / "runmetadata-gpu-text/dynamic_stitch_gpu_profile"
    ours, theirs = (open_profile(base.with_suffix(each)).ops() for each in (".pbtxt", ".json"))
    assert ours == theirs
    assert sum(row["count"] for row in ours if row["on"] == "device") == 20
    raw = open_profile(corpus / "runmetadata-raw-tfprof/run_meta")
    assert sum(row["count"] for row in raw.ops()) == 9


def test_ops_run_side_by_side_and_show_their_type():
    inner = node("b", 2, 3, "Relu", ["a"], scheduled_micros=EPOCH_US + 1, op_end_rel_micros=2)
    profile = open_step([node("a", 0, 10, "MatMul", slots=()), inner])
    assert ops_of(profile) == {"a": (1, 10, 10), "b": (1, 3, 3)}
    names = profile.trace.names
    assert names.label(names.text.index("a")) == "MatMul"
    op, tensor = arguments_of(profile, "b")
    assert op == {
        "name": "b",
        "op": "Relu",
        "input0": "a",
        "output0": "float32[25]",
        "queued_us": 1,
        "compute_us": 2,
    }
    assert (tensor["tensor"], tensor["requested_bytes"]) == ("float32[25]", 100)


def test_each_kernel_counts_once_and_has_its_launch():
    kernels = [gpu_node("mm:MatMul", 5, 10, "sgemm"), gpu_node("void a::b", 20, 2)]
    streams = {f"/device:GPU:0/stream:{each}": kernels for each in ("all", 7)}
    profile = open_step({GPU: [node("mm", 0, 2, slots=())], **streams})
    assert [(row["name"], row["on"], row["total_us"]) for row in profile.ops()] == [
        ("mm", "device", 10),
        ("mm", "host", 2),
        ("void a::b", "device", 2),
    ]
    assert tracks_of(profile)[:2] == [
        ("/device:GPU:0", "stream:7", "device", "work"),
        ("/device:GPU:0", "stream:all", "device", "derived"),
    ]
    assert profile.steps()[0]["device_busy_us"] == 12
    assert profile.trace.flows.kind.tolist() == [FlowKind.LAUNCH]
    assert arguments_of(profile, "mm")[0]["details"] == "sgemm"


def test_the_host_tracers_threads_repeat_the_ops():
    stats = step_stats({CPU: [node("a", 0, 5)], "/host:CPU": [gpu_node("a:Op", 0, thread_id=9)]})
    stats.dev_stats[1].thread_names[9] = "tf_Compute"
    profile = open_bytes(stats.SerializeToString(), "step.pb")
    assert ("/host:CPU", "tf_Compute 9", "host", "derived") in tracks_of(profile)
    assert list(ops_of(profile)) == ["a"]


def test_dataflow_and_lifetimes():
    made, used = node("a", 0, 2, slots=[0, 1]), node("b", 10, 5, inputs=["a:1", "a:1"], slots=())
    profile = open_step({CPU: [made], CPU_1: [used]})
    assert (flows_of(profile), profile.trace.flows.kind.tolist()) == ([("a", "b")], [FlowKind.DATA])
    assert ("a:1", 0, 15) in slices_of(profile)
    assert (CPU, "Tensors", "host", "lifetimes") in tracks_of(profile)
    assert ops_of(profile) == {"a": (1, 2, 2), "b": (1, 5, 5)}


def test_memory_follows_the_allocation_records():
    first = allocating(node("a", 0, 4), (1, 100), (2, 30), (3, -30), (12, -100), in_use=1100)
    second = allocating(node("b", 10, 10), (11, 50))
    profile = open_step([first, second])
    memory = profile.trace.memory
    history = zip((memory.time // 10**6).tolist(), memory.total.tolist(), strict=True)
    assert list(history) == [(1, 100), (2, 130), (3, 100), (11, 150), (12, 50), (20, 0)]
    assert memory.address[0] == memory.address[4] != memory.address[3]
    marks = arguments_of(profile, "MemoryAllocation")
    assert [(each["tf_op"], each["shape"]) for each in marks] == [
        ("a", "float32[25]"),
        ("a", ""),
        ("b", ""),
    ]
    assert notices_of(profile)["unfreed_memory"] == 1
    assert profile.trace.counters.value[0] == 1100


def test_without_records_a_forwarded_buffer_counts_once():
    nodes = [node("a", 0, 2), node("b", 5, 2, inputs=["a"]), node("c", 20, 2)]
    for each in nodes:
        each.output[0].tensor_description.allocation_description.ptr = 4096
    profile = open_step(nodes)
    assert profile.trace.memory.total.tolist() == [100, 0, 100, 0]
    assert notices_of(profile)["estimated_memory"] == 2


@pytest.mark.parametrize(("gpu_zero", "first_kernel"), [(0, 20), (5 * 10**10, 0)])
def test_a_gpu_on_its_own_clock_is_shown_with_the_cpu(gpu_zero, first_kernel):
    kernels = [gpu_node("k:Op", start, 5, zero=gpu_zero) for start in (20, 30, 40)]
    profile = open_step({CPU: [node("a", 0, 100)], "/gpu:0/stream:1": kernels})
    assert [row[1] - first_kernel for row in timed_slices(profile, "Kernel op")] == [0, 10, 20]
    assert profile.info()["duration_us"] == 100
    assert profile.trace.origin_epoch_ns == EPOCH_US * 1000
    (notice,) = (each for each in profile.trace.notices if each.kind == "mixed_clocks")
    assert (notice.count, "approximate" in notice.message) == (3, True)


def test_a_node_without_a_time_does_not_stretch_the_step():
    profile = open_step([node("a", 0, 5), node("b", 5, 5), node("lost", 0, zero=0)])
    assert profile.steps()[0]["duration_us"] == profile.info()["duration_us"] == 10
    assert notices_of(profile)["stray_events"] == 1


@pytest.mark.parametrize("name", ["run.pb", "STATS.PB", "run.pbtxt"])
def test_a_cut_file_shows_its_whole_nodes(name):
    whole, cut = (
        open_bytes(FILES[name], name),
        open_bytes(FILES[name][: len(FILES[name]) * 6 // 10], name),
    )
    kept, all_ops = (sum(row["count"] for row in each.ops()) for each in (cut, whole))
    assert 0.4 < kept / all_ops < 0.8
    assert set(ops_of(cut)) <= set(ops_of(whole))
    assert notices_of(cut)["truncated"] == 1


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (RunMetadata(partition_graphs=[{"version": 1}]).SerializeToString(), "FULL_TRACE"),
        (b"step_stats { dev_stats { ! } }", "damaged at line 1"),
        (ENCODED.decode(errors="replace").encode(), "rewritten as UTF-8"),
        (random.Random(0).randbytes(500), "not a StepStats"),
    ],
    ids=["untraced", "text", "rewritten", "random"],
)
def test_errors_name_the_cause(data, cause):
    with pytest.raises(ProfileError, match=cause):
        open_bytes(data, "run_metadata.pb")


@pytest.mark.filterwarnings("error")
def test_random_damage_gives_a_profile_that_exports_or_a_clear_error():
    generator, opened = random.Random(1), 0
    for _ in range(60):
        data = bytearray(ENCODED)
        for _ in range(generator.choice([1, 5, 50])):
            data[generator.randrange(len(data))] = generator.randrange(256)
        with contextlib.suppress(ProfileError):
            profile = open_bytes(data, "run_metadata.pb")
            opened += bool(json.loads(b"".join(chrome_trace(profile.trace)))["traceEvents"])
    assert opened > 40
