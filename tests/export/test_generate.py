"""`generate_chrome_trace`, beside what TensorFlow's Timeline made of the same steps."""

import gzip
import json
import random
from collections import Counter

import pytest
from google.protobuf import text_format
from hypothesis import given
from hypothesis import strategies as st
from tensorboard.compat.proto.config_pb2 import RunMetadata

from tb_timeline_plugin import ProfileError, UsageError, generate_chrome_trace
from tests.formats.step_inputs import (
    CPU,
    CPU_1,
    EPOCH_US,
    GPU,
    RECORDED,
    gpu_node,
    node,
    step_stats,
)

FLAGS = [(False, False), (True, False), (False, True), (True, True)]


def generate(stats, *flags, **options):
    return json.loads(generate_chrome_trace(stats, *flags, **options))["traceEvents"]


def recorded(name, dataflow, memory, op_time="schedule"):
    """Our events and TensorFlow's."""
    timelines = json.loads(gzip.decompress((RECORDED / f"{name}.timelines.gz").read_bytes()))
    ours = generate((RECORDED / f"{name}.pb").read_bytes(), dataflow, memory, op_time=op_time)
    return ours, timelines[f"dataflow={dataflow} memory={memory} {op_time}"]["traceEvents"]


def of_phase(events, phases):
    return [event for event in events if event["ph"] in phases]


def with_our_repairs(events, op_time):
    """The documented differences that show outside loops."""
    events = [event for event in events if event["ph"] != "C" or event["name"]]
    created = {event["id"]: event["ts"] for event in of_phase(events, "N")}
    arrives = {event["id"]: event["ts"] for event in of_phase(events, "t")}
    for event in events:
        if event["ph"] == "O":
            event["ts"] = max(event["ts"], created[event["id"]])
        elif event["ph"] == "s" and op_time == "schedule":
            event["ts"] = min(event["ts"], arrives[event["id"]])
        elif event["ph"] == "C":
            event["args"] = {key: max(value, 0) for key, value in event["args"].items()}
    return events


def counted(events):
    return Counter(json.dumps(event, sort_keys=True) for event in events)


def arrows(devices):
    """(tensor, when it leaves, when it arrives). Consumers belong on another device."""
    events = generate(step_stats(devices), True)
    pairs = zip(of_phase(events, "s"), of_phase(events, "t"), strict=True)
    return [(s["name"], s["ts"] - EPOCH_US, t["ts"] - EPOCH_US) for s, t in pairs]


@pytest.mark.parametrize(("dataflow", "memory"), FLAGS)
@pytest.mark.parametrize(
    ("name", "op_time"),
    [("branches", "schedule"), ("kernels", "schedule"), ("kernels", "gpu"), ("kernels", "all")],
)
def test_matches_tensorflow(name, op_time, dataflow, memory):
    ours, theirs = recorded(name, dataflow, memory, op_time)
    assert counted(ours) == counted(with_our_repairs(theirs, op_time))
    assert set("st" * dataflow + "NODC" * memory + "MX") == {event["ph"] for event in ours}


@pytest.mark.parametrize(("dataflow", "memory"), FLAGS)
def test_a_recorded_loop_has_tensorflows_ops_and_sound_arrows_and_tensors(dataflow, memory):
    ours, theirs = recorded("loop", dataflow, memory)
    assert of_phase(ours, "MX") == of_phase(theirs, "MX")

    def backwards(events):
        pairs = zip(of_phase(events, "s"), of_phase(events, "t"), strict=True)
        return sum(start["ts"] > end["ts"] for start, end in pairs)

    assert (backwards(ours), backwards(theirs) > 0) == (0, dataflow)
    ids = list(range(len(of_phase(theirs, "N"))))
    assert [[event["id"] for event in of_phase(ours, phase)] for phase in "NOD"] == [ids] * 3


def test_matches_the_timeline_beside_a_gpu_run(corpus):
    base = corpus / "runmetadata-gpu-text/dynamic_stitch_gpu_profile"
    metadata = text_format.Parse(base.with_suffix(".pbtxt").read_text(), RunMetadata())
    theirs = json.loads(base.with_suffix(".json").read_text())["traceEvents"]
    assert generate(metadata.step_stats) == theirs


def test_takes_messages_and_bytes_and_changes_none():
    metadata = RunMetadata.FromString((RECORDED / "kernels.pb").read_bytes())
    before, stats = metadata.SerializeToString(), metadata.step_stats
    inputs = (stats, stats, metadata, before, bytearray(stats.SerializeToString()))
    assert len({generate_chrome_trace(each, True, True, op_time="gpu") for each in inputs}) == 1
    assert metadata.SerializeToString() == before


def test_pretty_json_is_the_same_json_indented_by_four():
    data = (RECORDED / "branches.pb").read_bytes()
    compact = json.loads(generate_chrome_trace(data, True, True))
    assert generate_chrome_trace(data, True, True, True) == json.dumps(compact, indent=4) + "\n"


@pytest.mark.parametrize("devices", [{}, {CPU: []}])
def test_an_empty_step_has_only_its_processes(devices):
    events = generate(step_stats(devices), True, True, op_time="all")
    assert [event["ph"] for event in events] == ["M"] * (1 + 2 * len(devices))


def test_bad_input_is_refused():
    with pytest.raises(ProfileError, match="not a valid StepStats"):
        generate_chrome_trace((RECORDED / "loop.pb").read_bytes()[:999])
    with pytest.raises(TypeError, match="not str"):
        generate_chrome_trace("step.pb")
    with pytest.raises(UsageError, match="schedule, gpu, all"):
        generate_chrome_trace(b"", op_time="cpu")


def test_a_producer_that_runs_ahead_is_paired_by_iteration():
    made = [node("a", start) for start in (0, 10, 20)]
    used = [node("b", start, inputs=["a"]) for start in (30, 40, 50)]
    assert arrows({CPU: made, CPU_1: used}) == [("a", 1, 30), ("a", 11, 40), ("a", 21, 50)]


def test_an_inner_loop_reads_the_latest_value_of_the_outer():
    made = [node("a", start) for start in (0, 100)]
    used = [node("b", start, inputs=["a"]) for start in (10, 20, 110, 120)]
    assert [leaves for _, leaves, _ in arrows({CPU: made, CPU_1: used})] == [1, 1, 101, 101]


def test_a_merge_takes_one_input_each_time():
    made = [node("enter", 0), node("next", 20), node("next", 40)]
    used = [node("merge", start, op="Merge", inputs=["enter", "next"]) for start in (10, 30, 50)]
    assert arrows({CPU: made, CPU_1: used}) == [
        ("enter", 1, 10),
        ("next", 21, 30),
        ("next", 41, 50),
    ]


def test_outputs_go_by_slot():
    made = [node("switch", 0, slots=[1]), node("switch", 20, slots=[0])]
    used = [node("body", 10, inputs=["switch:1", "^switch"]), node("exit", 30, inputs=["switch"])]
    assert arrows({CPU: made, CPU_1: used}) == [("switch:1", 1, 10), ("switch", 21, 30)]


def test_a_real_name_wins_over_a_sent_tensor():
    made = [node("a", 0), node("a/_1", 5)]
    used = [node("b", 10, inputs=["a/_1", "a/_2", "a/_private", "gone"])]
    assert arrows({CPU: made, CPU_1: used}) == [("a/_1", 6, 10), ("a", 1, 10)]


def test_op_time_gives_each_iteration_its_own_kernels():
    stats = step_stats(
        {
            GPU: [node("mm", 0), node("mm", 100)],
            "/device:GPU:0/stream:all": [gpu_node("mm:MatMul", start, 10) for start in (5, 130)],
        }
    )
    for op_time, spans in (("all", [(0, 15), (100, 40)]), ("gpu", [(5, 10), (130, 10)])):
        ops = of_phase(generate(stats, op_time=op_time), "X")[:2]
        assert [(op["ts"] - EPOCH_US, op["dur"]) for op in ops] == spans


def test_names_of_kernels_and_receives():
    kernels = [gpu_node(name, 1) for name in ("conv:Conv2D", "bare", "void ns::f<a::b>")]
    others = [node("RecvTensor", 1, timeline_label="[1kB] x from a to b"), gpu_node("odd", 1)]
    ops = of_phase(generate(step_stats({"/gpu:0/stream:7": kernels, CPU: others})), "X")
    assert [(op["name"], op["args"]["name"]) for op in ops] == [
        ("Conv2D", "conv"),
        ("unknown", "bare"),
        ("unknown", "void ns::f<a::b>"),
        ("RecvTensor", "RecvTensor"),
        ("unknown", "odd"),
    ]


def test_lanes_are_first_fit_however_many():
    generator = random.Random(0)
    spans = [(generator.randrange(1000), generator.randrange(400)) for _ in range(600)]
    ends, expected = [], []
    for start, duration in spans:
        lane = next((lane for lane, end in enumerate(ends) if end < start), len(ends))
        ends[lane : lane + 1] = [start + duration]
        expected.append(lane)
    ops = of_phase(generate(step_stats([node("a", *span) for span in spans])), "X")
    assert [op["tid"] for op in ops] == expected
    assert max(expected) > 100


ODD_TEXT = st.text('a:/_()=, @#"\\\n\0é²1^', max_size=12)


@given(st.lists(st.tuples(ODD_TEXT, ODD_TEXT), max_size=5))
def test_no_name_or_label_makes_it_throw(pairs):
    nodes = [node(name, 1, timeline_label=f"{name} = Op({label})") for name, label in pairs]
    kernels = [gpu_node(name, 1, label=label) for name, label in pairs]
    stats = step_stats({CPU: nodes, "/gpu:0/stream:all": kernels})
    ops = of_phase(generate(stats, True, True, True, op_time="gpu"), "X")
    assert len(ops) == 2 * len(pairs)
    assert [op["args"]["name"] for op in ops[: len(pairs)]] == [name for name, _ in pairs]
