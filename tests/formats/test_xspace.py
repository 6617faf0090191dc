import gc
import gzip
import random

import pytest

from tb_timeline_plugin import ProfileError
from tb_timeline_plugin.formats.xspace import lines, reader
from tb_timeline_plugin.formats.xspace.plane import Plane
from tests.encoding.fields import group_field, number_field, sized_field
from tests.formats.spaces import US, Space
from tests.support import arguments_of, flows_of, notices_of, open_bytes, ops_of, slices_of


@pytest.fixture
def space():
    return Space()


@pytest.fixture
def small_pieces(monkeypatch):
    for module in (lines, reader):
        monkeypatch.setattr(module, "PIECE_BYTES", 3000)


def open_space(data):
    return open_bytes(data, "host.xplane.pb")


def tracks_of(profile):
    return [(track.name, track.side, track.role) for track in profile.trace.tracks]


def test_lines_are_rows_by_display_id_or_else_id(space):
    host = space.plane()
    for name, fields in (
        ("a", {"id": 1, "timestamp_ns": 2000}),
        ("b", {"id": 1, "timestamp_ns": 12_000}),
        ("c", {"id": 2, "display_id": 9, "display_name": "shared", "timestamp_ns": 2000}),
        ("d", {"id": 3, "display_id": 9, "timestamp_ns": 4000, "duration_ps": 5 * US}),
    ):
        host.event(host.line(f"line {name}", **fields), name, 1, 1)
    host.line("empty")
    profile = space.open()
    assert [name for name, _, _ in tracks_of(profile)] == ["line a", "shared"]
    assert slices_of(profile) == [("a", 0, 1), ("c", 0, 1), ("d", 2, 1), ("b", 10, 1)]


def test_epoch_timestamps_stay_exact(space):
    host = space.plane()
    epoch_ns = 1_712_345_678_901_234_567
    host.event(host.line(timestamp_ns=epoch_ns), "a", 0, 0.000_001)
    host.event(host.line(timestamp_ns=epoch_ns + 1), "b", 0.000_001, 1)
    trace = space.open().trace
    assert (trace.slices.start.tolist(), trace.origin_epoch_ns) == ([0, 1001], epoch_ns)


def test_every_stat_type_and_stats_on_metadata(space):
    host = space.plane()
    host.add_stats(host.metadata("op"), flops=12, shape="shared")
    host.event(
        host.line(),
        "op",
        0,
        1,
        shape="own",
        signed=-5,
        unsigned={"uint64_value": 2**64 - 1},
        ratio=0.25,
        undefined=float("nan"),
        blob=b"\xff\x00",
        target={"ref_value": host.stat_id('say "é"\n')},
        packed={"compressed_str_value": gzip.compress(b"long text")},
    )
    assert arguments_of(space.open(), "op") == [
        {"flops": 12, "shape": "own", "signed": -5, "unsigned": 2**64 - 1, "ratio": 0.25}
        | {"undefined": "nan", "blob": "(2 bytes)", "target": 'say "é"\n', "packed": "long text"}
    ]


def test_ops_go_by_name_and_are_labelled_by_display_name(space):
    host = space.plane()
    line = host.line()
    for start, name in enumerate(("a/MatMul:MatMul", "b/MatMul:MatMul")):
        host.metadata(name).display_name = "MatMul"
        host.event(line, name, start, 1)
    profile = space.open()
    assert set(ops_of(profile)) == {"a/MatMul:MatMul", "b/MatMul:MatMul"}
    assert {profile.trace.names.label(name) for name in profile.trace.slices.name} == {"MatMul"}


def test_aggregates_count_but_are_not_drawn(space):
    host = space.plane()
    line = host.line()
    host.event(line, "op", 100, 2)
    host.event(line, "op", 0, 30).num_occurrences = 7
    profile = space.open()
    assert (slices_of(profile), ops_of(profile)) == ([("op", 0, 2)], {"op": (8, 32, 32)})
    assert notices_of(profile) == {"aggregates": 1}


def test_errors_are_shown_and_an_empty_gpu_is_not_called_idle(space):
    space.message.errors.append("Failed to load libcupti")
    space.message.warnings.append("Buffer was full")
    space.plane("/device:GPU:0")
    host = space.plane()
    host.event(host.line(), "op", 0, 1)
    profile = space.open()
    messages = " ".join(notice.message for notice in profile.trace.notices)
    assert all(part in messages for part in ("libcupti", "Buffer was full", "No GPU data"))
    assert profile.steps()[0]["device_busy_us"] is None


def test_derived_lines_are_drawn_but_not_counted_and_the_hosts_steps_win(space):
    host, gpu = space.plane(), space.plane("/device:GPU:0")
    thread = host.line()
    host.event(thread, "train", 0, 10, step_num=7)
    host.event(thread, "FunctionRun", 1, 5, _r=1)
    host.event(thread, "launch", 2, 1, correlation_id=3)
    gpu.event(gpu.line("Stream #1(Compute)"), "gemm", 12, 5, correlation_id=3)
    for line in ("TensorFlow Ops", "XLA Ops", "Steps"):
        gpu.event(gpu.line(line), "0", 12, 5)
    profile = space.open()
    assert profile.steps() == [{"step": 7, "start_us": 0, "duration_us": 10, "device_busy_us": 5}]
    assert set(ops_of(profile, step=7)) == {"train", "FunctionRun", "launch", "gemm"}
    assert len(slices_of(profile)) == 7


def test_device_steps_serve_when_the_host_has_none(space):
    for index in range(2):
        tpu = space.plane(f"/device:TPU:{index}")
        tpu.event(tpu.line("Steps"), "0", 10 * index, 8, step_name="train 41")
        tpu.event(tpu.line("XLA Ops"), "fusion", 10 * index + 1, 2)
    assert space.open().steps() == [
        {"step": 41, "start_us": 0, "duration_us": 18, "device_busy_us": 4}
    ]


def test_tpu_ops_belong_to_the_step_that_launched_their_module(space):
    host, tpu = space.plane(), space.plane("/device:TPU:0")
    thread = host.line()
    host.event(thread, "Profiled batch 1", 0, 10)
    host.event(thread, "Profiled batch 2", 10, 10)
    host.event(thread, "enqueue", 2, 1, _pt=12, _p=-3)
    tpu.event(tpu.line("XLA Modules"), "jit_f", 11, 8, _ct=12, _c={"uint64_value": 2**64 - 3})
    tpu.event(tpu.line("XLA Ops"), "fusion", 12, 6)
    assert [row["device_busy_us"] for row in space.open().steps()] == [6, 0]


def test_kernels_get_rows_for_their_framework_op_and_name_scope(space):
    gpu = space.plane("/device:GPU:0")
    stream = gpu.line("Stream #1")
    gpu.add_stats(gpu.metadata("relu"), tf_op="model/dense/Relu:Relu")
    gpu.event(stream, "gemm", 0, 2, tf_op="model/dense/MatMul:MatMul")
    gpu.event(stream, "reduce", 3, 1, tf_op="model/dense/MatMul:MatMul")
    gpu.event(stream, "relu", 5, 1)
    gpu.event(stream, "fusion", 7, 1, tf_op="XlaModule:", name={"str_value": "model/jvp(a/b)/add"})
    gpu.event(stream, "relu", 5000, 1)
    profile = space.open()
    assert [name for name, _, role in tracks_of(profile) if role == "derived"] == [
        "Stream #1 framework ops",
        "Stream #1 name scope",
    ]
    assert [row for row in slices_of(profile) if row[0].startswith("model") and row[1] < 9] == [
        ("model", 0, 8),
        ("model/dense", 0, 6),
        ("model/dense/MatMul:MatMul", 0, 4),
        ("model/dense/Relu:Relu", 5, 1),
        ("model/jvp(a/b)", 7, 1),
        ("model/jvp(a/b)/add", 7, 1),
    ]
    assert set(ops_of(profile)) == {"gemm", "reduce", "relu", "fusion"}
    assert profile.info()["slices"] == 5


def test_flows_match_on_type_and_id(space):
    host = space.plane()
    line = host.line()
    host.event(line, "producer", 0, 1, _pt=0, _p=5)
    host.event(line, "other type", 1, 1, _pt=2, _p=5)
    host.event(line, "first", 2, 1, _ct=0, _c=5)
    host.event(line, "second", 3, 1, _ct=0, _c=5)
    host.event(line, "orphan", 4, 1, _ct=0, _c=6)
    for start, (name, direction) in enumerate((("out", 2), ("both", 3), ("in", 1)), 10):
        host.event(line, name, start, 1, flow={"uint64_value": 77 << 2 | direction})
    assert flows_of(space.open()) == [
        ("both", "in"),
        ("out", "both"),
        ("producer", "first"),
        ("producer", "second"),
    ]


def test_memory_events_and_counter_lines(space):
    host = space.plane()
    first, second = host.line(), host.line()
    by_reference = {"ref_value": host.stat_id("bfc")}
    sizes = {"allocation_bytes": 256, "addr": 4096}
    host.event(second, "MemoryAllocation", 1, 0, allocator_name="bfc", bytes_allocated=300, **sizes)
    host.event(
        first, "MemoryDeallocation", 2, 0, allocator_name=by_reference, bytes_allocated=44, **sizes
    )
    host.event(host.line("_counters_"), "power", 1.5, 0, unit="W", reading=71.5)
    trace = space.open().trace
    assert trace.memory.allocators == ["bfc"]
    assert (trace.memory.change.tolist(), trace.memory.total.tolist()) == ([256, -256], [300, 44])
    assert [series.name for series in trace.counters.series] == ["power", "bfc memory"]
    assert trace.counters.value.tolist() == [71.5, 300, 44]


def test_odd_ids_unknown_fields_and_any_field_order():
    unknown = number_field(99, 1) + group_field(98, number_field(1, 5)) + sized_field(97, b"?")
    event = number_field(3, 4 * US) + unknown + number_field(2, US, 10) + number_field(1, 2**40)
    line = sized_field(4, event) + unknown + sized_field(2, b"caf\xe9") + number_field(1, -7)
    entry = sized_field(2, sized_field(2, b"op")) + number_field(1, 2**40)
    plane = sized_field(4, entry) + sized_field(3, line) + unknown + sized_field(2, b"/future:0")
    profile = open_space(unknown + sized_field(1, plane))
    assert (slices_of(profile), notices_of(profile)) == ([("op", 0, 4)], {})
    assert tracks_of(profile) == [("caf\ufffd", "host", "work")]


@pytest.mark.parametrize("damage", [b"\x3b\x44", b"\xb8" + b"\x80" * 5 + b"\x00\x01"])
def test_mismatched_groups_and_overlong_tags_in_a_plane_are_damage(space, damage):
    host = space.plane()
    host.event(host.line(), "op", 0, 1)
    profile = open_space(sized_field(1, host.message.SerializeToString() + damage))
    assert (slices_of(profile), notices_of(profile)) == ([("op", 0, 1)], {"damaged_bytes": 1})


def long_space(misleading=False):
    space, rng = Space(), random.Random(0)
    for name in ("/device:GPU:0", "/host:CPU"):
        plane = space.plane(name)
        line = plane.line()
        for index in range(2000):
            stats = {f"stat{k}": 0x22 for k in range(rng.randint(0, 3))}
            if misleading and index % 100 == 0:
                stats["looks like events"] = sized_field(4, b"\x08\x01\x10\x01") * 1000
            plane.event(line, f"{name} op{index % 7}", index * 2, 1, **stats)
    return space


@pytest.mark.parametrize("misleading", [False, True])
def test_cutting_lines_into_pieces_changes_nothing(misleading, request):
    space = long_space(misleading)
    whole = space.open()
    request.getfixturevalue("small_pieces")
    pieces = space.open()
    assert len(slices_of(pieces)) == sum(len(p.lines[0].events) for p in space.message.planes)
    assert (slices_of(pieces), notices_of(pieces)) == (slices_of(whole), {})
    assert arguments_of(pieces, "/host:CPU op3") == arguments_of(whole, "/host:CPU op3")


def test_a_cut_file_shows_every_whole_event():
    data = long_space().encode()
    profile = open_space(data[: len(data) * 6 // 10])
    named = [name for name, _, _ in slices_of(profile) if name.startswith("/device")]
    assert len(named) == 2000
    assert 300 < notices_of(profile)["missing_names"] < 500
    assert notices_of(profile).keys() == {"truncated", "missing_names"}


def test_damage_in_a_line_loses_only_the_events_near_it():
    data = bytearray(long_space().encode())
    data[5000:5040] = b"\xff" * 40
    profile = open_space(bytes(data))
    assert 3990 < len(slices_of(profile)) < 4000
    assert "damaged_bytes" in notices_of(profile)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda _: b"", "is empty"),
        (lambda data: bytes(len(data)), "only zero bytes"),
        (lambda _: random.Random(1).randbytes(5000), "no XSpace planes"),
        (
            lambda _: b"version https://git-lfs.github.com/spec/v1\noid sha256:0\n",
            "Git LFS pointer",
        ),
        (lambda _: str(long_space().message).encode(), "text format"),
        (lambda data: data.decode(errors="replace").encode(), "rewritten as UTF-8 text"),
    ],
)
def test_what_is_no_xspace_is_refused_with_its_cause(spoil, cause):
    with pytest.raises(ProfileError, match=rf"host\.xplane\.pb: .*{cause}"):
        open_space(spoil(long_space().encode()))


def test_a_conversion_leaves_no_plane_for_the_cycle_collector(request):
    gc.collect()
    gc.disable()
    request.addfinalizer(gc.enable)
    before = sum(isinstance(each, Plane) for each in gc.get_objects())
    long_space().open()
    assert sum(isinstance(each, Plane) for each in gc.get_objects()) == before
