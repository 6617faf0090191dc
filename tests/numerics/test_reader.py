import gzip
import json
import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tb_timeline_plugin import open_profile
from tb_timeline_plugin.analysis.numerics.tensors import matching, tensor_row
from tb_timeline_plugin.analysis.numerics.values import elements
from tb_timeline_plugin.catalog.locate import list_profiles
from tb_timeline_plugin.encoding.protos import message_class
from tb_timeline_plugin.encoding.wire import Fields, Messages
from tb_timeline_plugin.errors import ProfileError
from tb_timeline_plugin.formats.tfdbg import KINDS, streams
from tb_timeline_plugin.model.trace import Kind
from tb_timeline_plugin.store.blocking import open_source
from tests.numerics.dumps import (
    TRACES,
    events_of,
    file_of,
    full,
    payloads_of,
    report_of,
    write_events,
    write_traces,
)
from tests.support import arguments_of, notices_of

MODES = ("NO_TENSOR", "CURT_HEALTH", "CONCISE_HEALTH", "FULL_HEALTH", "SHAPE", "FULL_TENSOR")
RECORDED = [f"{style}-{mode}" for style in ("graph", "eager") for mode in MODES]
INF, NAN = float("inf"), float("nan")


def rows_of(path, **filters):
    numerics = open_profile(path).trace.numerics
    return [tensor_row(numerics, each) for each in matching(numerics, **filters)]


@pytest.mark.parametrize("name", [*RECORDED, "control-flow", "mask-then-nan", "buffered", "killed"])
def test_agrees_with_tensorflows_reader(dumps, name):
    expected, report = dumps.expected[name], report_of(dumps[name])
    for key in ("executions", "graph_traces", "tensors"):
        assert report[key] == expected[key]
    bad = rows_of(dumps[name], only="bad")
    assert len(bad) == report["bad_tensors"] == len(expected["bad"])
    for ours, theirs in zip([report["first_bad"], *bad[1:]], expected["bad"], strict=False):
        assert {key: ours[key] for key in theirs} == theirs


def test_modes_give_what_they_record(dumps):
    def squash(mode):
        row = rows_of(dumps[f"graph-{mode}"], text="squash")[0]
        return [row[key] for key in ("health", "dtype", "shape", "size", "nan", "positive")]

    assert squash("NO_TENSOR") == ["unknown", None, None, None, None, None]
    assert squash("CURT_HEALTH") == ["finite", None, None, None, None, None]
    assert squash("CONCISE_HEALTH") == ["finite", None, None, 2, 0, None]
    assert squash("FULL_HEALTH") == ["finite", "float32", [None, None], 2, 0, 2]
    assert squash("SHAPE") == ["unknown", "float32", [1, 2], 2, None, None]
    assert squash("FULL_TENSOR") == ["finite", "float32", [1, 2], 2, 0, 2]


def test_health_of_every_float_type(dumps):
    counted = ("neg_inf", "pos_inf", "nan", "negative", "zero", "positive")
    found = {
        (row["dtype"], row["size"]): tuple(row[key] for key in counted)
        for row in rows_of(dumps["every-float"], only="bad")
    }
    expected = {("float8_e4m3fn", 6): (0, 0, 3, 1, 1, 1), ("float8_e4m3fn", 1): (0, 0, 1, 0, 0, 0)}
    for dtype in ("float16", "bfloat16", "float64", "float8_e5m2"):
        expected |= {(dtype, 6): (1,) * 6, (dtype, 1): (0, 0, 1, 0, 0, 0)}
    for dtype in ("complex64", "complex128"):
        expected |= {(dtype, 6): (1, 1, 1, *[None] * 3), (dtype, 1): (0, 0, 1, *[None] * 3)}
    assert found == expected
    trace = open_profile(dumps["every-float"]).trace
    for row in rows_of(dumps["every-float"], only="bad"):
        assert row["size"] == 1 or elements(trace, row["id"])[1:4].tolist() == [-1.5, 0, 0.25]
    others = {row["dtype"]: row["health"] for row in rows_of(dumps["every-float"])}
    assert others["string"] == others["bool"] == others["int32"] == "not_float"


@settings(max_examples=25)
@given(st.lists(st.lists(st.floats(width=32), max_size=9), min_size=1, max_size=5), st.booleans())
def test_counts_equal_numpys(tmp_path_factory, lists, as_content):
    arrays = [np.array(each, np.float32) for each in lists]
    tensors = [
        full(1, a.shape, **({"tensor_content": a.tobytes()} if as_content else {"float_val": a}))
        for a in arrays
    ]
    rows = rows_of(write_traces(tmp_path_factory.mktemp("set"), tensors))
    for row, a in zip(rows, arrays, strict=True):
        finite = a[np.isfinite(a)]
        marks = np.isneginf(a), np.isposinf(a), np.isnan(a), finite < 0, finite == 0, finite > 0
        keys = "neg_inf", "pos_inf", "nan", "negative", "zero", "positive"
        assert [row[key] for key in keys] == [mark.sum() for mark in marks]


def test_unusual_tensors(tmp_path):
    tensors = [
        full(1, [2, 3], float_val=[1, NAN]),
        full(1, [4], tensor_content=bytes(6)),
        full(1, [1 << 40], float_val=[1]),
        full(999, [1], tensor_content=b"x"),
    ]
    rows = rows_of(write_traces(tmp_path, tensors))
    assert [(row["health"], row["nan"]) for row in rows] == [("fault", 5), *[("unknown", None)] * 3]


def test_summaries_that_only_the_op_itself_writes(tmp_path):
    slots = [full(1, [3], float_val=each) for each in ([0, 0, 0], [0, 0, NAN], [-INF, 0, 0], [0])]
    slots[-1]["tensor_content"] = bytes(4)
    rows = rows_of(write_traces(tmp_path, slots, mode=8))
    assert [row["health"] for row in rows] == ["finite", "fault", "fault", "unknown"]


def test_a_shape_above_rank_six_keeps_its_last_dimensions(tmp_path):
    summary = full(2, [10], double_val=[0, 1, 7, 5040, 2, 3, 4, 5, 6, 7])
    assert rows_of(write_traces(tmp_path, [summary], 5))[0]["shape"] == [None, 2, 3, 4, 5, 6, 7]


@given(st.lists(st.lists(st.lists(st.integers(-(2**63), 2**63 - 1), max_size=3), max_size=3)))
def test_repeated_integers_packed_or_not(messages):
    def encode(run):
        packed = message_class("Execution")(input_tensor_ids=run).SerializeToString()
        return b"\x20" + packed[2:] if len(run) == 1 else packed

    encoded = [b"".join(map(encode, runs)) for runs in messages]
    owner, value = Fields(Messages.of(encoded)).integers(4)
    parsed = [message_class("Execution").FromString(each).input_tensor_ids for each in encoded]
    expected = [(index, each) for index, values in enumerate(parsed) for each in values]
    assert list(zip(owner.tolist(), value.tolist(), strict=True)) == expected


@given(st.lists(st.binary(max_size=20) | st.sampled_from([b"", b"\0", b"x" * 127, b"x" * 128])))
def test_distinct_strings(items):
    distinct, code = Messages.of(items).factorize()
    assert sorted(distinct) == sorted(set(items))
    assert [distinct[each] for each in code] == items


def test_timeline_nests_by_graph_and_claims_no_op_time(dumps):
    profile = open_profile(dumps["graph-FULL_HEALTH"])
    trace, fault = profile.trace, report_of(dumps["graph-FULL_HEALTH"])["first_fault"]
    path, row = [], fault["slice"]
    while row >= 0:
        path.append(trace.names.text[trace.slices.name[row]])
        row = trace.slices.parent[row]
    assert path == ["bad_log (Inf or NaN)", "penalty", "step"]
    assert np.count_nonzero(trace.names.kind[trace.slices.name] == Kind.FAULT) == 11
    assert [step["step"] for step in profile.steps()] == [0, 1, 2, 3]
    assert trace.steps.start[2] <= trace.slices.start[fault["slice"]] < trace.steps.end[2]
    assert profile.ops() == []
    assert notices_of(profile) == {"widths_are_gaps": 1}
    (shown,) = arguments_of(profile, path[0])
    assert (shown["health"], shown["-Inf"], shown["tensor"]) == ("fault", 1, fault["id"])
    assert shown["source"] == f"{fault['file']}:{fault['line']}"
    assert arguments_of(profile, "penalty") == [{"width": shown["width"]}] * 4
    assert "gap" in shown["width"]


def test_masks_are_not_drawn_as_faults(dumps):
    trace = open_profile(dumps["mask-then-nan"]).trace
    kinds = trace.names.kind[trace.slices.name].tolist()
    assert (kinds.count(Kind.FAULT), kinds.count(Kind.MARK)) == (2, 12)


@pytest.mark.parametrize("size", [90, 1000])
def test_parts_of_any_size_give_the_same_result(dumps, tmp_path, monkeypatch, size):
    expected = rows_of(dumps["graph-FULL_TENSOR"])
    monkeypatch.setattr(streams, "PART_BYTES", size)
    assert rows_of(dumps.copy("graph-FULL_TENSOR", tmp_path)) == expected
    assert report_of(tmp_path, dumps["graph-FULL_TENSOR"])["difference"]["verdict"] == "same"


def test_records_inside_a_tensor_are_not_taken_for_records(dumps, tmp_path, monkeypatch):
    inner = file_of(dumps["graph-FULL_HEALTH"], TRACES).read_bytes()
    monkeypatch.setattr(streams, "PART_BYTES", 500)
    write_traces(tmp_path, [full(7, [], string_val=[inner]), full(1, [], float_val=[NAN])])
    assert [(row["index"], row["dtype"]) for row in rows_of(tmp_path)] == [
        (0, "string"),
        (1, "float32"),
    ]


def test_gzipped_and_upper_case_files(dumps, tmp_path):
    for path in dumps["graph-FULL_HEALTH"].iterdir():
        name = f"{path.stem}{path.suffix.upper()}.gz"
        (tmp_path / name).write_bytes(gzip.compress(path.read_bytes()))
    assert report_of(tmp_path) == report_of(dumps["graph-FULL_HEALTH"])


def test_a_wrong_checksum_loses_one_record(dumps, tmp_path):
    path = file_of(dumps.copy("graph-FULL_HEALTH", tmp_path), TRACES)
    data = bytearray(path.read_bytes())
    data[40] ^= 1
    path.write_bytes(data)
    report, clean = report_of(tmp_path), report_of(dumps["graph-FULL_HEALTH"])
    assert notices_of(open_profile(tmp_path))["bad_checksum"] == 1
    assert report["tensors"] == clean["tensors"] - 1
    assert report["first_bad"]["index"] == clean["first_bad"]["index"]


@pytest.mark.parametrize("kind", KINDS)
def test_a_missing_file(dumps, tmp_path, kind):
    file_of(dumps.copy("graph-FULL_HEALTH", tmp_path), kind).unlink()
    first = report_of(tmp_path)["first_bad"]
    assert notices_of(open_profile(tmp_path))["missing_file"] == 1
    assert first["op_name"] == (None if kind == TRACES else "bad_log")
    assert (first["file"] is None) == (kind in ("source_files", "stack_frames", "graphs"))
    assert (first["step"] is None) == (kind == "execution")


def test_missing_graph_records(dumps, tmp_path):
    path = file_of(dumps.copy("graph-FULL_HEALTH", tmp_path), "graphs")
    lost = ("penalty", "bad_log")
    kept = [
        event
        for event in events_of(path)
        if event.debugged_graph.graph_name not in lost
        and event.graph_op_creation.op_name not in lost
    ]
    write_events(path, kept)
    notices, first = notices_of(open_profile(tmp_path)), report_of(tmp_path)["first_bad"]
    assert (notices["missing_graph"], notices["missing_op"]) == (1, 1)
    assert (first["op_name"], first["op_type"], first["origin"]) == ("bad_log", None, "unknown")


def test_a_lost_source_record_does_not_shift_the_others(dumps, tmp_path):
    path = file_of(dumps.copy("graph-FULL_HEALTH", tmp_path), "source_files")
    first, _, *rest = payloads_of(path)
    write_events(path, [first, b"\xff", *rest])
    numerics = open_profile(tmp_path).trace.numerics
    clean = open_profile(dumps["graph-FULL_HEALTH"]).trace.numerics
    for frame, original in zip(numerics.frames, clean.frames, strict=True):
        assert frame.file < 0 or numerics.files[frame.file].path == clean.files[original.file].path
    assert notices_of(open_profile(tmp_path))["missing_source"] > 0


def test_a_growing_set_is_read_again(dumps, tmp_path):
    dumps.copy("graph-FULL_HEALTH", tmp_path)
    for kind in (TRACES, "execution"):
        data = file_of(tmp_path, kind).read_bytes()
        file_of(tmp_path, kind).write_bytes(data[: len(data) * 4 // 10])
    early = report_of(tmp_path)
    assert (early["verdict"], early["first_bad"]) == ("unknown", None)
    assert early["tensors"] > 20
    assert notices_of(open_profile(tmp_path))["truncated"] == 2
    assert report_of(dumps.copy("graph-FULL_HEALTH", tmp_path))["verdict"] == "fault"


def test_runs_in_one_folder_and_in_subfolders(dumps, tmp_path):
    for name, folder in (("healthy", "."), ("control-flow", "."), ("mask", "a/b")):
        for path in dumps[name].iterdir():
            (tmp_path / folder).mkdir(parents=True, exist_ok=True)
            copy = tmp_path / folder / f"tfdbg_events.{len(name)}.10.0.0.1{path.suffix}"
            copy.write_bytes(path.read_bytes())
    entries, _ = list_profiles(tmp_path)
    sizes = [(e.run, len(open_source(e.source, print).numerics.tensors)) for e in entries]
    tensors = {name: each["tensors"] for name, each in dumps.expected.items()}
    assert sorted(sizes) == sorted(
        [(".", tensors["healthy"]), (".", tensors["control-flow"]), ("a/b", tensors["mask"])]
    )
    assert all(entry.name.endswith(" 10.0.0.1") for entry in entries)


def test_a_worker_is_resolved_through_the_chief(dumps, tmp_path):
    dumps.copy("graph-FULL_HEALTH", tmp_path)
    traces = events_of(file_of(tmp_path, TRACES))
    metadata = payloads_of(file_of(tmp_path, "metadata"))
    for event in traces:
        event.wall_time -= 1
    for kind in KINDS:
        events = {TRACES: traces, "metadata": metadata}.get(kind, [])
        write_events(tmp_path / f"tfdbg_events.1.worker.{kind}", events)
    report, alone = report_of(tmp_path), report_of(dumps["graph-FULL_HEALTH"])
    assert report["graph_traces"] == 2 * alone["graph_traces"]
    assert report["first_bad"]["host"] == "worker"
    for key in ("op_type", "index", "line", "origin"):
        assert report["first_bad"][key] == alone["first_bad"][key]
    names = {process.name for process in open_profile(tmp_path).trace.processes}
    assert names == {"host0", "host0 /device:CPU:0", "worker /device:CPU:0"}


def test_files_that_hold_no_debug_events(tmp_path):
    (tmp_path / "tfdbg_events.1.host.metadata").write_bytes(random.Random(0).randbytes(500))
    with pytest.raises(ProfileError, match="none of its files holds a debug event"):
        open_profile(tmp_path)


@pytest.mark.parametrize("name", ["graph-FULL_TENSOR", "eager-FULL_HEALTH", "graph-SHAPE"])
def test_any_valid_framing_of_nonsense_gives_a_report(dumps, tmp_path, name):
    for seed in range(12):
        chance, folder = random.Random(seed), dumps.copy(name, tmp_path / str(seed))
        for path in sorted(folder.iterdir()):
            payloads = [bytearray(each) for each in payloads_of(path)]
            for payload in chance.sample(payloads, len(payloads) // 3):
                payload[chance.randrange(len(payload))] = chance.randrange(256)
            write_events(path, map(bytes, payloads))
        assert json.dumps(report_of(folder, dumps[name]), allow_nan=False)


def test_any_file_of_a_run_opens_the_whole_run(dumps, tmp_path):
    for name in ("healthy", "control-flow"):
        for path in dumps[name].iterdir():
            (tmp_path / f"tfdbg_events.1.{name}{path.suffix}").write_bytes(path.read_bytes())
    for name, kind in (("healthy", "metadata"), ("control-flow", TRACES)):
        report = report_of(tmp_path / f"tfdbg_events.1.{name}.{kind}")
        assert report["tensors"] == dumps.expected[name]["tensors"]
