import gzip
import json
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tb_timeline_plugin.formats.chrome.times import parse_times
from tests.support import (
    arguments_of,
    flows_of,
    kernel,
    launch,
    notices_of,
    open_bytes,
    open_events,
    ops_of,
    slices_of,
    span,
)

NUMBERS = st.from_regex(
    r"-?(0|[1-9][0-9]{0,17})(\.[0-9]{1,6})?|[1-9](\.[0-9]{1,3})?[eE][-+]?[0-3]", fullmatch=True
)


def event(phase, name, ts, **fields):
    return {"ph": phase, "name": name, "ts": ts, "pid": 1, "tid": 1} | fields


def metadata(kind, pid, tid=0, **args):
    return {"ph": "M", "name": kind, "pid": pid, "tid": tid, "args": args}


def tracks_of(profile):
    trace = profile.trace
    return [(trace.processes[t.process].name, t.name, t.side, t.role) for t in trace.tracks]


@given(st.lists(NUMBERS | NUMBERS.map('"{}"'.format)))
def test_times_are_exact(texts):
    times = parse_times([text.encode() for text in texts])
    found = [int(us) * 10**6 + int(ps) for us, ps in zip(times.us, times.ps, strict=True)]
    assert found == [Decimal(text.strip('"')) * 10**6 for text in texts]
    assert times.valid.all()


def test_float_noise_rounds_to_the_picosecond_and_other_values_are_no_times():
    times = parse_times(
        [b"0.30000000000000004", b"12.299999999999999", b"", b"null", b"[1,2.5]", b'"NaN"']
    )
    assert times.since(0)[:2].tolist() == [300_000, 12_300_000]
    assert times.valid.tolist() == [True, True, False, False, False, False]


def test_epoch_times_with_decimals_make_siblings():
    profile = open_bytes(
        b'[{"ph":"X","name":"a","ts":1712345678901234.001,"dur":0.099},'
        b'{"ph":"X","name":"b","ts":1712345678901234.100,"dur":0.05}]'
    )
    assert slices_of(profile) == [("a", 0, 0.099), ("b", 0.099, 0.05)]
    assert (profile.trace.tracks[0].lanes, notices_of(profile)) == (1, {})
    assert profile.trace.origin_epoch_ns == 1712345678901234001


CLEAN = json.dumps(
    {"traceEvents": [span("é", 1, 5), span("b", 2, 1.5)]}, ensure_ascii=False
).encode()
ARRAY = CLEAN[CLEAN.index(b"[") : -1]


@pytest.mark.parametrize(
    "data",
    [
        gzip.compress(CLEAN),
        gzip.compress(CLEAN[:30]) + gzip.compress(CLEAN[30:]) + bytes(9),
        b"\xef\xbb\xbf" + CLEAN,
        json.dumps(json.loads(CLEAN), indent=2, sort_keys=True).replace("\n", "\r\n").encode(),
        ARRAY,
        ARRAY[:-1],
        ARRAY[:-1] + b",\n",
        ARRAY[:-1] + b",]",
        CLEAN.replace(b"}]", b"},{}]"),
        CLEAN.replace(b'"pid": 1', b'"pid": "1"', 1).replace(b'"ts": 2', b'"ts": "2"'),
        CLEAN.replace(b'"dur": 1.5', b'"dur": 15e-1'),
        b'{"meta": {"traceEvents": [1]}, ' + CLEAN[1:-1] + b', "samples": [{"ts": 1}, {"ts": 2}]}',
        b'{"note": not json, ' + CLEAN[1:-1] + b', "log": also "not"}',
    ],
)
def test_other_spellings_give_the_same_result(data):
    profile = open_bytes(data)
    assert ops_of(profile) == {"é": (1, 5, 3.5), "b": (1, 1.5, 1.5)}
    assert notices_of(profile) == {}


def test_only_real_losses_raise_notices():
    events = [span("a", 0, 1), span("b", None, 1), event("X", "c", 3), event("P", "sample", 1)]
    profile = open_events(events)
    assert slices_of(profile) == [("a", 0, 1), ("c", 3, 0)]
    assert notices_of(profile) == {"no_time": 1, "no_duration": 1, "unsupported_phase": 1}


def test_begin_and_end_pair_up_in_any_order_and_share_arguments():
    profile = open_events(
        [
            event("E", "", 9, args={"result": 2}),
            event("B", "inner", 2),
            event("E", "", 4),
            event("B", "outer", 0, args={"input": 1}),
            event("B", "other thread", 1, tid=2),
            event("E", "other thread", 3, tid=2),
        ]
    )
    assert slices_of(profile) == [("outer", 0, 9), ("other thread", 1, 2), ("inner", 2, 2)]
    assert arguments_of(profile, "outer") == [{"input": 1, "result": 2}]


def test_unbalanced_pairs_are_counted():
    profile = open_events(
        [
            event("E", "never began", 0),
            event("B", "a", 1),
            event("E", "misnamed", 2),
            event("B", "never ends", 3),
            span("last", 4, 6),
        ]
    )
    assert slices_of(profile) == [("a", 0, 1), ("never ends", 2, 7), ("last", 3, 6)]
    assert notices_of(profile) == {"unmatched_end": 1, "mismatched_end": 1, "unfinished": 1}


@given(st.lists(st.tuples(st.booleans(), st.integers(1, 2)), min_size=1, max_size=25))
def test_pairs_agree_with_a_stack(moves):
    events, stacks, expected = [span("first", 0, 30, tid=3)], {1: [], 2: []}, [("first", 0, 30)]
    for ts, (opens, tid) in enumerate(moves):
        events.append(event("B", f"s{ts}", ts, tid=tid) if opens else event("E", "", ts, tid=tid))
        if opens:
            stacks[tid].append(ts)
        elif stacks[tid]:
            start = stacks[tid].pop()
            expected.append((f"s{start}", start, ts - start))
    expected += [(f"s{start}", start, 30 - start) for start in stacks[1] + stacks[2]]
    assert sorted(slices_of(open_events(events))) == sorted(expected)


def test_async_spans_pair_by_id_across_threads_and_are_not_nested():
    profile = open_events(
        [
            event("b", "read", 0, cat="io", id="0x1"),
            event("b", "read", 1, cat="io", id="0x2"),
            event("e", "read", 3, cat="io", id="0x2", tid=5),
            event("e", "read", 8, cat="io", id="0x1", tid=6),
        ]
    )
    assert slices_of(profile) == [("read", 0, 8), ("read", 1, 2)]
    assert ops_of(profile) == {"read": (2, 10, 10)}


def test_instants_are_drawn_but_are_not_ops_and_counters_are_series():
    profile = open_events(
        [
            span("a", 0, 10),
            event("i", "tick", 5),
            event("C", "queue", 4, args={"depth": "3", "bytes": 10}),
            event("C", "queue", 2, args={"depth": 1}),
        ]
    )
    assert (len(slices_of(profile)), set(ops_of(profile))) == (2, {"a"})
    counters = profile.trace.counters
    series = {
        each.name: counters.value[counters.offsets[index] : counters.offsets[index + 1]].tolist()
        for index, each in enumerate(counters.series)
    }
    assert series == {"queue depth": [1, 3], "queue bytes": [10]}


def test_flows_bind_to_the_innermost_slice_and_follow_chains():
    flow = {"cat": "c", "id": 1}
    profile = open_events(
        [
            span("outer", 0, 10),
            span("ended", 1, 1),
            span("middle", 10, 5, tid=2),
            span("next", 30, 5, tid=3),
            event("f", "", 25, tid=3, **flow),
            event("t", "", 11, tid=2, **flow),
            event("s", "", 5, **flow),
            event("f", "", 11, tid=2, cat="other", id=1, bp="e"),
            span("sender", 40, 1) | {"bind_id": "0x9", "flow_out": True},
            span("receiver", 42, 1) | {"bind_id": "0x9", "flow_in": True},
        ]
    )
    assert flows_of(profile) == [("middle", "next"), ("outer", "middle"), ("sender", "receiver")]


def test_launches_link_by_id_in_any_order_and_one_to_many():
    graph = [kernel("node", 20 + index, 1, 7) for index in range(50)]
    orphan = event("f", "ac2g", 20, pid=0, tid=7, cat="ac2g", id=99, bp="e")
    profile = open_events([*graph, kernel("early", 1, 1, 8), launch(10, 7), launch(5, 8), orphan])
    assert (
        flows_of(profile) == [("cudaLaunchKernel", "early")] + [("cudaLaunchKernel", "node")] * 50
    )


def test_kineto_processes_bookkeeping_and_memory():
    def memory(ts, change):
        return event("i", "[memory]", ts, args={"Bytes": change, "Device Type": 1, "Device Id": 0})

    profile = open_events(
        [
            span(
                "PyTorch Profiler (0)", -50, 500, pid="Spans", tid="PyTorch Profiler", cat="Trace"
            ),
            event("i", "Record Window End", 9e15, pid="", tid=""),
            span("aten::mm", 0, 10, cat="cpu_op"),
            span("thread.py(1): run", 0, 10, pid=0, tid=0, cat="python_function"),
            kernel("gemm", 5, 10, 1),
            memory(3, -20),
            memory(2, 50),
            *(metadata("process_name", pid, name="python") for pid in (0, 1)),
            metadata("process_labels", 0, labels="GPU 0"),
        ],
        baseTimeNanoseconds=10**18,
        distributedInfo={"backend": "nccl", "rank": 3},
    )
    assert tracks_of(profile) == [
        ("GPU 0", "stream 7", "device", "work"),
        ("python 0", "Thread 0", "host", "work"),
        ("python 1", "Thread 1", "host", "work"),
        ("Profiler", "PyTorch Profiler", "host", "bookkeeping"),
    ]
    trace = profile.trace
    assert (profile.info()["duration_us"], notices_of(profile)) == (15, {"memory_from_zero": 1})
    assert (trace.producer, trace.rank, trace.origin_epoch_ns) == ("PyTorch", 3, 10**18)
    assert (trace.memory.allocators, trace.memory.total.tolist()) == (["GPU 0"], [50, 30])


def test_tensorflow_json_counts_each_kernel_once_under_its_full_name():
    profile = open_events(
        [
            metadata("process_name", 1, name="/device:GPU:0"),
            metadata("thread_name", 1, 1, name="Stream #1(Compute)"),
            metadata("thread_name", 1, 2, name="TensorFlow Ops"),
            metadata("process_name", 2, name="/host:CPU"),
            span("sgemm", 5, 2),
            span("MatMul", 5, 2, tid=2, long_name="dense/MatMul:MatMul"),
            span("MatMul", 0, 3, pid=2, long_name="dense/MatMul:MatMul"),
        ]
    )
    assert [(row["name"], row["on"]) for row in profile.ops()] == [
        ("dense/MatMul:MatMul", "host"),
        ("sgemm", "device"),
    ]


def test_a_tensorflow_1_timeline_counts_streams_and_not_their_sum():
    devices = ("/job:localhost/replica:0/task:0/gpu:0", "/gpu:0/stream:all", "/gpu:0/stream:12")
    events = [metadata("process_name", pid, name=f"{d} Compute") for pid, d in enumerate(devices)]
    op = {"args": {"name": "layer/MatMul", "op": "MatMul"}}
    events += [span("MatMul", 5 * (pid > 0), 4, pid=pid, cat="Op") | op for pid in range(3)]
    assert sorted((row["on"], row["name"], row["count"]) for row in open_events(events).ops()) == [
        ("device", "layer/MatMul", 1),
        ("host", "layer/MatMul", 1),
    ]


def test_a_declared_gpu_without_events_is_no_gpu_data():
    events = [metadata("process_name", 2, name="/device:GPU:0"), span("op", 0, 1)]
    assert notices_of(open_events(events)) == {"no_device_data": 1}
