"""Captures of several hosts or ranks, and the straggler among them."""

from collections import Counter

import numpy as np
import pytest

from tb_timeline_plugin import ProfileError, open_profile
from tb_timeline_plugin.api.ranks import rank_report
from tb_timeline_plugin.catalog.captures import find_captures
from tb_timeline_plugin.catalog.locate import list_profiles
from tests.formats.spaces import Space
from tests.support import (
    DEMO,
    arguments_of,
    kernel,
    launch,
    notices_of,
    ops_of,
    run,
    run_json,
    slices_of,
    span,
    step,
    write_trace,
)
from tests.tensorboard_server import serve

STEP_US = 1000


def write_rank(folder, rank, arrival, name=None, steps=range(5), base_ns=10**18):
    """Each step computes until `arrival(step)`, and then all-reduces until 900 µs."""
    events = []
    for number in steps:
        at, joins = number * STEP_US, arrival(number)
        events += [
            step(number, at, STEP_US),
            launch(at + 1, 2 * number),
            launch(at + 3, 2 * number + 1),
        ]
        events.append(kernel("gemm", at + 10, joins + 90, 2 * number))
        events.append(
            kernel("ncclKernel_AllReduce", at + joins, 900 - joins, 2 * number + 1, stream=9)
        )
    path = folder / (name or f"host_{rank}.pt.trace.json")
    return write_trace(path, events, distributedInfo={"rank": rank}, baseTimeNanoseconds=base_ns)


def captures_in(folder):
    entries, scanner = list_profiles(folder)
    groups = find_captures(entries, scanner)
    return [(each.entry.name, [member.name for member in each.members]) for each in groups]


def test_files_are_one_capture_only_when_they_are_different_ranks_or_hosts(tmp_path):
    for stamp, rank in (
        (1700000000001, 0),
        (1700000000002, 1),
        (1700000090000, 1),
        (1700000090001, 0),
    ):
        write_rank(tmp_path / "repeated", rank, abs, f"w{rank}.{stamp}.pt.trace.json")
    for name in ("timeline_1", "timeline_2"):
        write_trace(tmp_path / "steps" / f"{name}.json", [span("a", 0, 1)])
    for name in ("rank-10", "rank-2"):
        write_trace(tmp_path / "named" / f"{name}.json", [span("a", 0, 1)])
    for host in ("a", "b"):
        write_trace(tmp_path / f"tpu/plugins/profile/now/{host}.trace.json", [span("a", 0, 1)])
    assert captures_in(tmp_path) == [
        ("all 2 ranks", ["rank-2", "rank-10"]),
        ("all 2 ranks, capture 1", ["w0.1700000000001", "w1.1700000000002"]),
        ("all 2 ranks, capture 2", ["w0.1700000090001", "w1.1700000090000"]),
        ("now all 2 hosts", ["now a", "now b"]),
    ]


def test_the_straggler_is_the_rank_with_the_shortest_collective(tmp_path):
    for rank, arrival in enumerate((200, 220, 600, 240)):
        write_rank(
            tmp_path, rank, lambda _, arrival=arrival: arrival, base_ns=10**18 + rank * 10**9
        )
    table = rank_report(tmp_path)
    assert (table["straggler"], table["typical"], table["steps"]) == (
        "rank 2",
        "rank 1",
        [*range(5)],
    )
    first, late = table["ranks"][0], table["ranks"][2]
    keys = ("step_us", "communication_us", "exposed_us", "waiting_us", "last_in")
    assert [first[key] for key in keys] == [1000, 700, 600, 400, 0]
    assert [late[key] for key in keys] == [1000, 300, 200, 0, 5]


@pytest.mark.parametrize(
    "arrival",
    [lambda rank, _: 200 + 10 * rank, lambda rank, number: 600 if number % 3 == rank else 200],
    ids=["all about equal", "a different one each step"],
)
def test_no_straggler_is_named_without_one(tmp_path, arrival):
    for rank in range(3):
        write_rank(tmp_path, rank, lambda number, rank=rank: arrival(rank, number))
    assert rank_report(tmp_path)["straggler"] is None


def test_only_shared_steps_count_and_a_broken_rank_loses_only_its_row(tmp_path):
    write_rank(tmp_path, 0, lambda _: 200, steps=range(4))
    write_rank(tmp_path, 1, lambda _: 500, steps=range(1, 9))
    (tmp_path / "rank2.pt.trace.json").write_text("<html>")
    table = rank_report(tmp_path)
    assert (table["steps"], table["straggler"]) == ([1, 2, 3], "rank 1")
    assert [(each["rank"], "HTML" in each["error"]) for each in table["failed"]] == [
        ("rank 2", True)
    ]


def test_ranks_share_one_axis_by_their_clocks_and_nothing_else(tmp_path):
    for rank in range(2):
        write_rank(tmp_path, rank, lambda _: 200, steps=[0], base_ns=10**18 + rank * 10**9)
    profile = open_profile(tmp_path)
    trace = profile.trace
    assert [row[1] for row in slices_of(profile) if row[0] == "gemm"] == [10, 1_000_010]
    assert (len(trace.tracks), len({each.name for each in trace.processes})) == (6, 4)
    rank_of = np.array([trace.processes[each.process].name[:6] for each in trace.tracks])
    sources, targets = (
        rank_of[trace.track_of(e)] for e in (trace.flows.source, trace.flows.target)
    )
    assert sources.tolist() == targets.tolist() == ["rank 0"] * 2 + ["rank 1"] * 2
    assert ops_of(profile)["gemm"] == (2, 580, 580)
    assert arguments_of(profile, "gemm") == [{"correlation": 0}] * 2


def test_each_ranks_work_goes_by_its_own_steps(tmp_path):
    for rank in range(2):
        write_rank(tmp_path, rank, lambda n: 200 + n, base_ns=10**18 + rank * 1_500_000)
    profile = open_profile(tmp_path)
    assert [row["step"] for row in profile.steps()] == [*range(5)]
    assert ops_of(profile, step=2)["gemm"] == (2, 584, 584)
    assert profile.steps()[2]["device_busy_us"] == 2 * 890
    assert ops_of(profile, step=2)["cudaLaunchKernel"][0] == 4
    assert len(profile.steps(step_marker="cudaLaunchKernel")) == 10


def test_a_steps_ops_in_a_real_capture_are_the_sum_of_its_ranks():
    job = DEMO / "pytorch/straggler"
    merged, ranks = open_profile(job), [open_profile(path) for path in job.iterdir()]
    for number in (row["step"] for row in merged.steps()):
        counts = [Counter({r["name"]: r["count"] for r in p.ops(number)}) for p in (merged, *ranks)]
        assert counts[0] == counts[1] + counts[2]


def test_a_killed_ranks_empty_file_does_not_stop_its_folder_from_opening(tmp_path):
    write_rank(tmp_path, 0, lambda _: 200)
    (tmp_path / "host_1.pt.trace.json").touch()
    assert notices_of(open_profile(tmp_path)) == {"unreadable_member": 1}


def test_merged_hosts_keep_their_arguments_and_a_broken_one_is_named(tmp_path):
    folder = tmp_path / "plugins/profile/now"
    folder.mkdir(parents=True)
    for host in ("a", "b"):
        space = Space()
        plane = space.plane()
        plane.event(plane.line(), "op", 0, 1, **{f"on_{host}": 1})
        (folder / f"{host}.xplane.pb").write_bytes(space.encode())
    (folder / "c.xplane.pb").touch()
    profile = open_profile(tmp_path)
    assert arguments_of(profile, "op") == [{"on_a": 1}, {"on_b": 1}]
    assert notices_of(profile) == {"no_common_clock": 1, "unreadable_member": 1}


def test_an_export_of_a_capture_keeps_each_ranks_counters_and_memory(tmp_path):
    for rank in range(2):
        at = {"pid": 1, "tid": 1, "ts": 1}
        events = [
            span("op", 0, 5, cat="cpu_op"),
            {"ph": "C", "name": "load", "args": {"": rank}, **at},
        ]
        events.append({"ph": "i", "name": "[memory]", "args": {"Total Allocated": 8 + rank}, **at})
        write_trace(tmp_path / f"job/rank{rank}.json", events)
    run("convert", tmp_path / "job", "-o", tmp_path / "all.json")
    merged, reopened = (open_profile(tmp_path / each).trace for each in ("job", "all.json"))
    assert reopened.memory.allocators == merged.memory.allocators == ["rank 0: CPU", "rank 1: CPU"]
    assert sorted(reopened.counters.value) == sorted(merged.counters.value) == [0, 1, 8, 9]


def test_one_profile_has_no_ranks():
    with pytest.raises(ProfileError, match="one profile"):
        rank_report(DEMO / "jax/baseline")


def test_the_delayed_rank_of_a_real_job_is_named():
    job = DEMO / "pytorch/straggler"
    assert run_json("ranks", job)["straggler"] == "rank 1"
    assert run("ranks", job).stdout.startswith("The others wait for rank 1.")
    assert run("ranks", job, "--csv").stdout.count("\n") == 3


def test_the_route_takes_a_capture_or_any_member(tmp_path, cache):
    for rank in range(6):
        write_rank(tmp_path / "job", rank, lambda _, rank=rank: 600 if rank == 4 else 200)
    write_trace(tmp_path / "alone.json", [span("a", 0, 1)])
    with serve(tmp_path, cache=cache) as server:
        late = server.profile_id("host_4")
        (capture,) = server.get("profiles")["captures"]
        table = server.get("ranks", profile=capture["id"])
        assert table == server.get("ranks", profile=late)
        assert [row["profile"] for row in table["ranks"]] == capture["members"]
        assert (table["straggler"], table["ranks"][4]["profile"]) == ("rank 4", late)
        server.get("ranks", expect=404, profile=server.profile_id("alone"))
