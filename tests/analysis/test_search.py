"""Search against brute force, on each format's way of storing arguments."""

import json
import random
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tb_timeline_plugin import open_profile
from tb_timeline_plugin.analysis.timeline.search import PAGE_HITS, Search, hits_around
from tb_timeline_plugin.analysis.timeline.window import window
from tb_timeline_plugin.errors import UsageError
from tb_timeline_plugin.formats import FORMATS
from tests.formats.spaces import Space
from tests.support import DEMO, open_bytes, open_events, span


def start_search(trace, text, in_arguments=False):
    return Search(trace, text, in_arguments, FORMATS[trace.format].reader().arguments)


def hits_of(trace, text, in_arguments=False):
    search = start_search(trace, text, in_arguments)
    assert search.advance(60) == 1
    return search.hits


def names_found(trace, text, in_arguments=False):
    ids = hits_of(trace, text, in_arguments)
    return sorted(trace.names.text[name] for name in trace.slices.name[ids])


@cache
def examples():
    return open_events(
        [
            span("aten::add", 0, 1, id=12, dims=[[64, 128]]),
            span("aten::add_", 2, 1, id=123, note='say "hi"\nC:\\new'),
            span("Größe", 4, 1, id=12.5, note="日本 É 😀"),
            span("(a+)+$", 6, 1, tf_op="dense/add:AddV2"),
        ]
    ).trace


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ADD", ["aten::add", "aten::add_"]),
        ('"aten::add"', ["aten::add"]),
        ('"add"', []),
        ("GRÖSSE", ["Größe"]),
        ("(a+)+$", ["(a+)+$"]),
        (".*", []),
        ("id=12", ["aten::add"]),
        ("id = 12.5", ["Größe"]),
        ("[64,128]", ["aten::add"]),
        ("dims=[[64, 1", []),
        ("日本 é 😀", ["Größe"]),
        ('say "hi"', ["aten::add_"]),
        ("C:\\new", ["aten::add_"]),
        ("add:addv2", ["(a+)+$"]),
        ("u65e5", []),
        ("\\", []),
        ("\0", []),
    ],
)
def test_text_is_plain_and_arguments_serve_where_no_name_does(text, expected):
    assert names_found(examples(), text) == expected


def test_arguments_can_be_searched_beside_names():
    assert names_found(examples(), "add", True) == ["(a+)+$", "aten::add", "aten::add_"]


def test_the_layout_of_the_json_does_not_matter():
    events = [span("a", 0, 1, dims=[1, 2], note="é/x"), span("b", 2, 1)]
    text = json.dumps(events, indent=2, ensure_ascii=False).replace("/", "\\/")
    trace = open_bytes(text.encode()).trace
    assert names_found(trace, "dims=[1, 2]") == names_found(trace, "É/x") == ["a"]


def test_xspace_numbers_references_and_shared_stats_are_found():
    space = Space()
    plane = space.plane()
    line = plane.line()
    plane.event(line, "one", 0, 1, bytes=4096, ratio=0.25)
    plane.event(line, "two", 2, 1, op={"ref_value": plane.stat_id("dense/MatMul")})
    plane.event(line, "three", 4, 1)
    plane.add_stats(plane.metadata("three"), flops=777)
    trace = space.open().trace
    wanted = {"bytes=4096": "one", "0.25": "one", "matmul": "two", "flops=777": "three"}
    for text, name in wanted.items():
        assert names_found(trace, text) == [name]


@pytest.mark.parametrize("run", ["pytorch/baseline", "tensorflow/baseline", "jax/baseline"])
def test_recorded_arguments_are_found_as_a_parser_finds_them(run):
    trace = open_profile(DEMO / run).trace
    texts = FORMATS[trace.format].reader().arguments(trace, np.arange(len(trace.slices)))
    parsed = [json.loads(text) for text in texts]
    pairs = sorted({(k, v) for each in parsed for k, v in each.items() if type(v) is int})
    for key, value in random.Random(1).sample(pairs, 8):
        expected = [
            row
            for row, each in enumerate(parsed)
            if any(
                k.lower().endswith(key.lower()) and v in (value, str(value))
                for k, v in each.items()
            )
        ]
        assert hits_of(trace, f"{key}={value}").tolist() == expected


@pytest.mark.parametrize("text", ["", "  ", "x" * 1001])
def test_empty_and_endless_texts_are_refused(text):
    with pytest.raises(UsageError, match="1 to 1,000 characters"):
        start_search(examples(), text)


@cache
def crowded():
    """Many equal starts, on several tracks and lanes."""
    rng = random.Random(3)
    return open_events(
        [
            span(
                rng.choice(["hit", *"ab" * 9]),
                rng.randrange(3000),
                rng.choice([0, 0.5, 4]),
                tid=n % 5,
                n=n,
            )
            for n in range(20_000)
        ]
    ).trace


def test_a_scan_of_arguments_goes_on_where_it_stopped():
    search = start_search(crowded(), "n=19999")
    shares = [search.advance(0) for _ in range(3)]
    assert 0 < shares[0] < shares[1] < shares[2] == 1
    assert len(search.hits) == 1


@given(st.integers(0, 19_999), st.sampled_from(["slice", "hit", "time"]))
def test_pages_are_cut_from_the_hits_in_order_of_time(number, by):
    trace = crowded()
    hits, start = hits_of(trace, "hit"), trace.slices.start
    ordered = sorted(hits.tolist(), key=lambda each: (start[each], each))
    anchor = {"slice": number, "hit": ordered[-number % len(ordered)], "time": None}[by]
    time = number * 160_000 if anchor is None else int(start[anchor])
    before = sum((start[each], each) < (time, anchor or 0) for each in ordered)

    page = hits_around(trace, hits, time, anchor)
    first = min(before, len(ordered) - 1) // PAGE_HITS * PAGE_HITS
    assert [each["id"] for each in page["hits"]] == ordered[first : first + PAGE_HITS]
    assert (page["count"], page["first"]) == (len(ordered), first)
    assert page["index"] == (before if anchor in ordered else None)
    assert page["previous"] == ordered[before - 1]
    assert page["next"] == ordered[(before + (anchor in ordered)) % len(ordered)]
    assert page["earlier"] == (ordered[first - 1] if first else None)
    assert page["later"] == next(iter(ordered[first + PAGE_HITS :]), None)


@given(st.integers(0, 3000), st.integers(1, 3000), st.integers(1, 300))
def test_a_window_of_hits_holds_every_hit_and_nothing_else(start_us, length_us, width):
    trace = crowded()
    hits, tracks = hits_of(trace, "hit"), range(len(trace.tracks))
    answer = window(
        trace, start_us * 10**6, (start_us + length_us) * 10**6, width, tracks, [], hits
    )
    start = trace.slices.start[hits] / 1e6
    end = start + trace.slices.duration[hits] / 1e6
    inside = (start < answer["end_us"]) & (
        (start >= answer["start_us"]) | (end > answer["start_us"])
    )
    assert answer["slices"]["count"].sum() == inside.sum()
    assert set(answer["slices"]["id"]) <= set(hits[inside])
