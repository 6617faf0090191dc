"""Each limit in docs/troubleshooting.md: input at it opens, and input past it is rejected."""

import gzip
import json
import os
import resource
from functools import reduce

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tb_timeline_plugin import ProfileError, UsageError, open_profile
from tb_timeline_plugin.analysis.timeline.details import as_text
from tb_timeline_plugin.analysis.timeline.search import Search
from tb_timeline_plugin.analysis.timeline.window import window
from tb_timeline_plugin.formats import arguments_of
from tb_timeline_plugin.formats.chrome import chunk, reader, syntax, tracks
from tests.encoding.fields import number_field, sized_field
from tests.formats.spaces import Space
from tests.support import (
    limit_resource,
    notices_of,
    open_bytes,
    open_events,
    run,
    span,
    write_trace,
)

EVENT = b'{"ph":"X","name":"op","ts":1,"dur":1,"args":%b}'
PLAIN_EVENT = EVENT % b"{}"


def make_document(*events, before=b"", after=b""):
    return b'{%b"traceEvents":[%b]%b}' % (before, b",".join(events), after)


def make_nested_array(depth):
    return b"[" * depth + b"]" * depth


def make_plane(fields):
    return sized_field(1, sized_field(2, b"/host:CPU") + fields)


# Each takes the number of containers around the innermost value, counted from the document.
NESTED_DOCUMENTS = {
    "arguments": lambda depth: make_document(
        EVENT % (b'{"a":%b}' % make_nested_array(depth - 4)), PLAIN_EVENT
    ),
    "arguments beside a corrupt event": lambda depth: make_document(
        EVENT % (b'{"a":%b}' % make_nested_array(depth - 4)), EVENT % b'{"a": }', PLAIN_EVENT
    ),
    "before the events": lambda depth: make_document(
        PLAIN_EVENT, before=b'"a":%b,' % make_nested_array(depth - 1)
    ),
    "after the events": lambda depth: make_document(
        PLAIN_EVENT, after=b',"a":%b,"b":"ph"' % make_nested_array(depth - 1)
    ),
}


@pytest.mark.parametrize("location", NESTED_DOCUMENTS)
def test_json_depth_limit_is_900(location, tmp_path):
    profile = open_bytes(NESTED_DOCUMENTS[location](900))
    shown = [as_text(text) for text in arguments_of(profile.trace, np.array([0]))]
    assert "unparsed" not in dict(shown[0])
    assert profile.ops(by="shape", detail=True)
    profile.export(tmp_path / "export.json", pretty=True)
    assert open_profile(tmp_path / "export.json").info()["slices"] == profile.info()["slices"]
    for depth in (901, 500_000):
        with pytest.raises(ProfileError, match="nested too deeply"):
            open_bytes(NESTED_DOCUMENTS[location](depth))


@given(st.lists(st.text('[]{}"\\a', max_size=6), min_size=1, max_size=4), st.integers(899, 902))
def test_json_depth_ignores_brackets_in_strings(texts, depth):
    def wrap(inner, level):
        return f"[{json.dumps(texts[level % len(texts)])},{inner}]"

    data = make_document(EVENT % reduce(wrap, range(depth - 3), "0").encode(), PLAIN_EVENT)
    if depth <= 900:
        assert open_bytes(data).info()["slices"] == 2
    else:
        with pytest.raises(ProfileError, match="limit is 900 levels"):
            open_bytes(data)


OVERSIZED_INPUTS = {
    "10 GB of gzip": (
        "t.trace.json",
        lambda: gzip.compress(b"[") + gzip.compress(b" " * (1 << 24)) * 600,
        "the limit of 250 times its size",
    ),
    "deep arguments": (
        "t.trace.json",
        lambda: make_document(b'{"args":%b}' % make_nested_array(500_000)),
        "nested too deeply",
    ),
    "deep arrays": ("t.trace.json", lambda: b"[" * 500_000, "nested too deeply"),
    "deep objects": (
        "t.trace.json",
        lambda: b'{"a":' * 500_000 + b'{"traceEvents":[',
        "nested too deeply",
    ),
    "gzip of empty objects": (
        "t.trace.json",
        lambda: gzip.compress(b"[") + gzip.compress(b"{}," * 1_000_000) * 36,
        "the limit of 250 times its size",
    ),
    "gzip of empty planes": (
        "t.xplane.pb",
        lambda: gzip.compress(b"\n\0" * 10_500_000),
        "planes; the limit is 10,000",
    ),
    "empty objects": (
        "t.trace.json",
        lambda: make_document(b"{}," * 36_000_000 + b"{}"),
        "two events; the limit is 5,000,000",
    ),
    "huge arguments": (
        "t.trace.json",
        lambda: make_document(EVENT % (b'{"name":[%b{}]}' % (b"{}," * 5_000_001))),
        "two events; the limit is 5,000,000",
    ),
    "objects without a phase": (
        "t.trace.json",
        lambda: make_document(*[b"{}"] * 100_001),
        "elements per 4 MiB; the limit is 100,000",
    ),
    "arrays among events": (
        "t.trace.json",
        lambda: make_document(*[b"[]"] * 100_001, PLAIN_EVENT),
        "elements per 4 MiB; the limit is 100,000",
    ),
    "metadata": (
        "t.trace.json",
        lambda: make_document(*[b'{"ph":"M"}'] * 1_000_001),
        "metadata events; the limit is 1,000,000",
    ),
    "tracks": (
        "t.trace.json",
        lambda: make_document(*(b'{"ph":"i","ts":1,"tid":%d}' % tid for tid in range(100_001))),
        "tracks; the limit is 100,000",
    ),
    "lines": (
        "t.xplane.pb",
        lambda: make_plane(sized_field(3, number_field(1, 1)) * 200_001),
        "lines; the limit is 200,000",
    ),
    "empty plane stats": (
        "t.xplane.pb",
        lambda: make_plane(sized_field(6, b"") * 15_000_000),
        "protobuf message; the limit is 100,000",
    ),
    "empty events": (
        "t.xplane.pb",
        lambda: make_plane(sized_field(3, sized_field(4, b"") * 15_000_000)),
        "protobuf message; the limit is 100,000",
    ),
    "empty nodes": (
        "step_stats.pb",
        lambda: sized_field(1, sized_field(1, b"/cpu:0") + sized_field(2, b"") * 15_000_000),
        "protobuf message; the limit is 100,000",
    ),
    "devices": (
        "step_stats.pb",
        lambda: sized_field(1, sized_field(1, b"/cpu:0")) * 10_001,
        "devices in one step; the limit is 10,000",
    ),
}


@pytest.mark.parametrize("case", OVERSIZED_INPUTS)
def test_input_past_limit_is_rejected_within_2_gb(case, tmp_path):
    name, make_data, message = OVERSIZED_INPUTS[case]
    (tmp_path / name).write_bytes(make_data())
    result = run("info", tmp_path / name, status=2, **limit_resource(resource.RLIMIT_AS, 2 << 30))
    (tmp_path / name).unlink()
    assert message in result.stderr


def test_event_key_limit_is_enforced(monkeypatch):
    monkeypatch.setattr("tb_timeline_plugin.formats.chrome.limits.MAX_EVENT_KEYS", 10)
    events = [span("op", 0, 1, cat=f"category {index}") for index in range(11)]
    assert open_events(events[:10]).info()["slices"] == 10
    with pytest.raises(ProfileError, match="pid and tid; the limit is 10"):
        open_events(events)


def test_file_size_limit_is_64_gib(tmp_path):
    path = write_trace(tmp_path / "t.trace.json", [])
    os.truncate(path, (64 << 30) + 1)
    with pytest.raises(ProfileError, match="limit of 64 GiB"):
        open_profile(path)
    path.unlink()


def test_lane_limit_is_one_million():
    space, depth = Space(), 1_000_001
    plane = space.plane()
    line = plane.line()
    plane.metadata("op")
    for level in range(depth):
        line.events.add(metadata_id=1, offset_ps=level, duration_ps=2 * (depth - level))
    with pytest.raises(ProfileError, match="more than 1,000,000 lanes"):
        space.open()


def test_protobuf_event_field_limit_is_20000():
    events = [number_field(1, 1) * count for count in (20_000, 20_001)]
    line = b"".join(sized_field(4, event) for event in events)
    profile = open_bytes(make_plane(sized_field(3, line)), "t.xplane.pb")
    assert (profile.info()["slices"], notices_of(profile)["damaged_events"]) == (1, 1)


def test_time_limit_is_40_days():
    day_us = 86_400 * 10**6
    starts = [0] * 9 + [39 * day_us] * 4 + [41 * day_us] * 4
    profile = open_events([span("op", start, 1) for start in starts])
    assert notices_of(profile)["stray_events"] == 4
    assert profile.info()["duration_us"] == 39 * day_us + 1


def test_search_text_limit_is_1000():
    trace = open_events([span("x" * 1001, 0, 1)]).trace
    assert len(Search(trace, "x" * 1000, False, arguments_of).hits) == 1
    with pytest.raises(UsageError, match="1 to 1,000 characters"):
        Search(trace, "x" * 1001, False, arguments_of)


def test_window_row_limit_is_enforced(monkeypatch):
    trace = open_events([span("op", 10 * index, 1) for index in range(100)]).trace
    monkeypatch.setattr("tb_timeline_plugin.analysis.timeline.window.MAX_ROWS", 100)
    assert len(window(trace, 0, trace.duration, 1000, [0], [], None)["slices"]["id"]) == 100
    monkeypatch.setattr("tb_timeline_plugin.analysis.timeline.window.MAX_ROWS", 99)
    with pytest.raises(UsageError, match="over 99 rows"):
        window(trace, 0, trace.duration, 1000, [0], [], None)


def test_json_depth_of_bare_array_counts_from_the_array():
    def open_bare_array(depth):
        return open_bytes(b"[%b]" % (EVENT % make_nested_array(depth - 2)))

    assert open_bare_array(900).info()["slices"] == 1
    with pytest.raises(ProfileError, match="limit is 900 levels"):
        open_bare_array(901)


@pytest.mark.parametrize("end", [None, -5], ids=["complete", "truncated"])
def test_values_after_events_do_not_count_toward_limit(end):
    data = make_document(PLAIN_EVENT, after=b',"samples":[%b0]' % (b"0," * 5_000_009))
    assert open_bytes(data[:end]).info()["slices"] == 1


@pytest.fixture
def decoded_sizes(monkeypatch):
    """The size of each chunk that is decoded, with chunks of about 1,000 bytes."""
    sizes = []
    monkeypatch.setattr(syntax, "CHUNK_BYTES", 1000)
    monkeypatch.setattr(
        reader,
        "decode_chunk",
        lambda task: sizes.append(len(task.span)) or chunk.decode_chunk(task),
    )
    return sizes


def test_events_with_unusual_first_key_are_chunked(decoded_sizes):
    profile = open_events([{"tdur": 1} | span("op", index, 1) for index in range(500)])
    assert (profile.info()["slices"], notices_of(profile)) == (500, {})
    assert max(decoded_sizes) < 2000


def test_event_larger_than_many_chunks_is_decoded_in_linear_time(decoded_sizes):
    events = [span("first", 0, 1, children=[span("child", 0, 1)] * 2000), span("last", 2, 1)]
    profile = open_events(events)
    assert (profile.info()["slices"], notices_of(profile)) == (2, {})
    assert sum(decoded_sizes) < 5 * len(json.dumps(events))


def test_process_comparisons_grow_linearly(monkeypatch):
    comparisons = []

    class CountingProcess(tracks.Process):
        __hash__ = tracks.Process.__hash__

        def __eq__(self, other):
            comparisons.append(other)
            return super().__eq__(other)

    monkeypatch.setattr(tracks, "Process", CountingProcess)
    profile = open_events([span("op", 0, 1, pid=pid) for pid in range(500)])
    assert len(profile.trace.processes) == 500
    assert len(comparisons) < 10 * 500
