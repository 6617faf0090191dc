"""Peaks, live blocks and growth, against plain replays of the events."""

import gzip
import json
import os
from collections import defaultdict
from itertools import accumulate
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tensorboard.compat.proto.config_pb2 import RunMetadata

from tb_timeline_plugin import open_profile
from tb_timeline_plugin.analysis.memory.live import live_memory
from tb_timeline_plugin.analysis.memory.peaks import (
    allocators_by_peak,
    memory_rows,
    step_memory_rows,
)
from tb_timeline_plugin.encoding.protos import message_class
from tb_timeline_plugin.formats.allocations import describe_allocations
from tests.analysis.memory_events import leaking_steps, memory_event
from tests.formats.spaces import US, Space
from tests.support import DEMO, notices_of, open_events, run, run_json, span, step, write_trace
from tests.tensorboard_server import serve

CORPUS = Path(os.environ.get("TB_TIMELINE_CORPUS") or DEMO)
RECORDED = [
    *sorted(DEMO.glob("tensorflow/**/*.xplane.pb")),
    *sorted(DEMO.glob("pytorch/*/*.json.gz")),
    *sorted(CORPUS.glob("tf-gpu-[bv]*/**/*.xplane.pb")),
    *sorted(CORPUS.glob("jax-[rt]*/**/*.xplane.pb")),
    *sorted(CORPUS.glob("torch-h100-vs-mi300/*/*.json.gz")),
    *sorted(CORPUS.glob("torch-kineto-2021-06/*_0/*.json.gz")),
]


def live(profile, allocator=0, **options):
    return live_memory(profile.trace, allocator, describe_allocations, **options)


def sizes(profile, **options):
    return {row["name"]: row["size_bytes"] for row in live(profile, **options)["rows"]}


def totals_in_xspace(path):
    totals = defaultdict(list)
    for plane in message_class("XSpace").FromString(path.read_bytes()).planes:
        for event in (event for line in plane.lines for event in line.events):
            name = plane.event_metadata[event.metadata_id].name
            if name in ("MemoryAllocation", "MemoryDeallocation"):
                stats = {
                    plane.stat_metadata[stat.metadata_id].name: stat.ListFields()[-1][1]
                    for stat in event.stats
                }
                allocator = stats.get("allocator_name", stats.get("index_on_host"))
                totals[allocator].append(stats["bytes_allocated"])
    return totals.values()


def totals_in_json(path):
    events = json.loads(gzip.decompress(path.read_bytes()))["traceEvents"]
    devices = defaultdict(list)
    for event in sorted((e for e in events if e["name"] == "[memory]"), key=lambda e: e["ts"]):
        devices[event["args"]["Device Type"], event["args"]["Device Id"]].append(event["args"])
    return [
        [each["Total Allocated"] for each in found]
        if "Total Allocated" in found[0]
        else list(accumulate(each["Bytes"] for each in found))
        for found in devices.values()
    ]


@pytest.mark.parametrize("path", RECORDED, ids=lambda path: "/".join(path.parts[-2:]))
def test_peaks_are_the_running_totals_and_every_byte_at_them_has_a_row(path):
    profile = open_profile(path)
    totals = totals_in_xspace(path) if path.suffix == ".pb" else totals_in_json(path)
    peaks = [row["peak_bytes"] for row in memory_rows(profile.trace)]
    assert peaks == sorted(map(max, totals), reverse=True)
    for allocator, peak in zip(allocators_by_peak(profile.trace), peaks, strict=True):
        rows = live(profile, allocator)["rows"]
        assert sum(row["size_bytes"] for row in rows) == peak
        assert {row["kind"] for row in rows} <= {"blocks", "earlier"}


def test_tpu_peaks_and_their_blocks(corpus):
    path = corpus / "jax-tpu-v6e" / "tpu_inference_2.xplane.pb"
    expected = json.loads(path.with_name("expected.json").read_text())[path.name]
    peaks = {row["allocator"]: row["peak_bytes"] for row in run_json("memory", path)}
    assert peaks == {f"Device {n}": peak for n, peak in expected["max_bytes_allocated"].items()}
    blocks = {row["name"]: row for row in run_json("memory", path, "--blocks")[:3]}
    block = blocks["PjitFunction(broadcast_in_dim)"]
    assert (block["dtype"], block["shape"]) == ("f32", "[5,1024,1024,256]")
    assert block["size_bytes"] == 4 * 5 * 1024 * 1024 * 256


def test_an_xspace_gives_op_shape_type_and_what_came_before():
    space = Space()
    host = space.plane()
    line = host.line()

    def event(name, at, total, address, **stats):
        stats |= {"allocator_name": "bfc", "bytes_allocated": total, "addr": address}
        host.event(line, f"Memory{name}", at, 0, **stats)

    tensor = {"tf_op": "dense/MatMul", "shape": "[8,8]", "data_type": 1}
    event("Allocation", 0, 1256, 16, allocation_bytes=256, **tensor)
    event("Deallocation", 1, 1156, 99)
    event("Allocation", 2, 1668, 32, allocation_bytes=512, peak_bytes_in_use=5000)
    event("Deallocation", 3, 1412, 16)
    profile = space.open()

    assert profile.trace.memory.change.tolist() == [256, -100, 512, -256]
    assert [series.name for series in profile.trace.counters.series] == ["bfc memory"]
    held = live(profile)
    assert (held["at_us"], held["total_bytes"]) == (2, 1668)
    assert held["state"].highest_ever_bytes == 5000
    keys = ("name", "shape", "dtype", "size_bytes", "freed_at_us", "never_freed_bytes")
    assert [tuple(row[key] for key in keys) for row in held["rows"]] == [
        ("Allocated before the profile began", "", "", 900, None, None),
        ("Outside any op", "", "", 512, None, 512),
        ("dense/MatMul", "[8,8]", "float32", 256, 3, 0),
    ]
    assert sizes(profile, at=-1) == {"Allocated before the profile began": 1000}


def test_pytorch_blocks_go_to_the_op_that_was_called_and_its_module():
    calls = ["nn.Module: Conv2d_0", "conv.py(1): forward", "aten::conv2d", "aten::empty"]
    events = [span(name, depth, 20 - 2 * depth) for depth, name in enumerate(calls)]
    profile = open_events([*events, memory_event(5, 64, 1, 64), memory_event(6, 32, 2, 96)])
    (row,) = live(profile)["rows"]
    assert (row["name"], row["within"], row["count"]) == ("aten::conv2d", "Conv2d_0", 2)
    assert profile.trace.names.text[profile.trace.slices.name[row["slice"]]] == "aten::conv2d"
    assert [row["size_bytes"] for row in live(profile, by="block")["rows"]] == [64, 32]
    assert sizes(profile, by="block", limit=1) == {"aten::conv2d": 64, "1 smaller row": 32}


def test_step_stats_give_the_peak_of_their_allocation_records(tmp_path):
    metadata, epoch = RunMetadata(), 1_700_000_000_000_000
    device = metadata.step_stats.dev_stats.add(device="/job:localhost/replica:0/task:0/cpu:0")
    for name, start, size, freed in [("a", 0, 100, 25), ("b", 10, 40, 15), ("c", 20, 70, 28)]:
        node = device.node_stats.add(
            node_name=name, all_start_micros=epoch + start, all_end_rel_micros=9
        )
        records = node.memory.add(allocator_name="cpu").allocation_records
        records.add(alloc_micros=epoch + start + 1, alloc_bytes=size)
        records.add(alloc_micros=epoch + freed, alloc_bytes=-size)
    path = tmp_path / "run_metadata.pb"
    path.write_bytes(metadata.SerializeToString())
    profile = open_profile(path)
    (row,) = memory_rows(profile.trace)
    assert (row["allocator"], row["peak_bytes"], row["peak_at_us"]) == ("cpu", 170, 21)
    assert sizes(profile) == {"a": 100, "c": 70}


def test_totals_that_the_events_do_not_explain_get_their_own_row():
    profile = open_events([memory_event(0, 10, 1, 10), memory_event(1, 20, 2, 100)])
    assert sizes(profile) == {"Changes with no event in the file": 70, "Outside any op": 30}


def test_a_missing_total_continues_from_the_last_known_one():
    events = [memory_event(0, 5), memory_event(1, 10, total=1000), memory_event(2, 30)]
    profile = open_events(events)
    assert profile.trace.memory.total.tolist() == [990, 1000, 1030]
    assert notices_of(profile) == {}


def test_a_file_without_totals_says_that_it_counts_from_zero():
    profile = open_events([memory_event(0, -8), memory_event(1, 20)])
    assert notices_of(profile) == {"memory_from_zero": 1}
    assert sizes(profile) == {"Outside any op": 20, "Freed, from before the profile began": -8}


@settings(max_examples=40)
@given(
    st.lists(st.tuples(st.integers(1, 3), st.booleans()), min_size=1, max_size=25),
    st.booleans(),
)
def test_live_blocks_match_a_replay_at_every_moment(actions, has_addresses):
    events, stacks, expected, total = [], defaultdict(list), [], 1000
    for at, (size, allocates) in enumerate(actions):
        stack = stacks[size]
        if allocates:
            stack.append(at)
        # Addresses are reused, and a free with no block takes one from before the profile.
        address = 100 * size + len(stack) if stack else 1000 + at
        if not allocates and stack:
            stack.pop()
        change = size if allocates else -size
        total += change
        events.append(memory_event(at, change, address * has_addresses, total))
        expected.append((total, sorted(at for each in stacks.values() for at in each)))
    profile = open_events(events)
    for at, (total, allocated_at) in enumerate(expected):
        rows = live(profile, at=at * US, by="block")["rows"]
        assert sorted(row["allocated_at_us"] for row in rows if row["count"]) == allocated_at
        assert sum(row["size_bytes"] for row in rows) == total
        assert "unrecorded" not in [row["kind"] for row in rows]


@pytest.mark.parametrize("leak", [0, 64])
def test_growth_leaves_out_the_first_step_and_names_a_leak(leak):
    trace = open_events(leaking_steps(leak)).trace
    rows = step_memory_rows(trace, 0)
    assert [row["growth_bytes"] for row in rows] == [4096 + leak, *[leak] * 5]
    assert [row["peak_bytes"] for row in rows] == [6144 + 1000 + leak * n for n in range(1, 7)]
    (row,) = memory_rows(trace)
    assert (row["growth_per_step_bytes"], row["keeps_growing"]) == (leak, leak > 0)
    assert (row["start_bytes"], row["peak_step"]) == (1000, 6 if leak else 1)


def test_growth_between_steps_counts_and_a_quiet_step_holds_its_level():
    events = [step(1, 0, 10), step(2, 20, 10), memory_event(5, 1, 1, 1), memory_event(15, 7, 2, 8)]
    second = step_memory_rows(open_events(events).trace, 0)[1]
    assert (second["peak_bytes"], second["peak_at_us"], second["growth_bytes"]) == (8, 20, 7)


def test_the_command(tmp_path):
    path = write_trace(tmp_path / "a.trace.json", leaking_steps(64))
    (row,) = run_json("memory", path)
    assert (row["allocator"], row["peak_bytes"], row["peak_at_us"]) == ("GPU 0", 7528, 550)
    assert "7.35 KiB" in run("memory", path).stdout
    assert len(run("memory", path, "--steps", "--csv").stdout.splitlines()) == 7
    held = run_json("memory", path, "--at-us", 600)
    assert {row["name"]: row["count"] for row in held}["aten::clone"] == 6
    assert "it has GPU 0" in run("memory", path, "--allocator", "TPU", status=2).stderr

    result = run("memory", write_trace(path, [span("work", 0, 1)]), "--json")
    assert (result.stdout, "profile_memory=True" in result.stderr) == ("[]\n", True)


def test_the_routes(tmp_path, cache):
    write_trace(tmp_path / "a.trace.json", leaking_steps(64))
    with serve(tmp_path, cache=cache) as server:
        profile = {"profile": server.profile_id()}
        (row,) = server.get("memory", **profile)["allocators"]
        counter = server.get("overview", **profile)["counters"][row["counter"]]
        assert (counter["name"], counter["max"]) == ("GPU 0 memory", row["peak_bytes"])
        chosen = profile | {"allocator": row["id"]}
        assert len(server.get("memory_steps", **chosen)["steps"]) == 6
        assert server.get("memory_live", **chosen)["total_bytes"] == row["peak_bytes"]
        assert server.get("memory_live", **chosen, at_us=-1e300)["total_bytes"] == 1000
        server.get("memory_live", 400, **chosen, at_us="nan")
        server.get("memory_live", 400, **chosen, by="size")
        server.get("memory_steps", 404, **profile, allocator=1)
