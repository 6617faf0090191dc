"""Invalid JSON as profilers really write it, and files that end too soon."""

import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tb_timeline_plugin import ProfileError
from tb_timeline_plugin.formats.chrome import syntax
from tests.support import arguments_of, notices_of, open_bytes, slices_of, span

GOOD = [
    json.dumps(span(f"good{index}", 10 * index, 5, note="x" * 40)).encode() for index in range(40)
]


def document(events):
    return b'{"traceEvents": [\n' + b",\n".join(events) + b'\n], "traceName": "t"}'


def bad_event(name=b"bad", args=b"{}"):
    fields = b'"ph": "X",\n "cat": "cpu_op", "name": "%b",\n "pid": 1, "tid": 1, "ts": 6, "dur": 1'
    return b"{\n " + fields % name + b',\n "args": %b\n}' % args


@pytest.fixture(params=[300, 1 << 22], ids=["many chunks", "one chunk"])
def chunked(request, monkeypatch):
    monkeypatch.setattr(syntax, "CHUNK_BYTES", request.param)


@pytest.mark.usefixtures("chunked")
@pytest.mark.parametrize("position", [0, 20, 40])
@pytest.mark.parametrize(
    ("bad", "name", "arguments"),
    [
        (bad_event(b'say "hi"'), 'say "hi"', {}),
        (bad_event(b'5" disk'), '5" disk', {}),
        (bad_event(b'a"}b'), 'a"}b', {}),
        (bad_event(b"""cfg={'a': "b"}"""), """cfg={'a': "b"}""", {}),
        (bad_event(b"two\nlines"), "two\nlines", {}),
        (bad_event(b"bell\x07"), "bell\x07", {}),
        (bad_event(b"caf\xe9"), "caf\ufffd", {}),
        (bad_event(rb"C:\new\dir"), r"C:\new\dir", {}),
        (bad_event(b"C:\\"), "C:\\", {}),
        (bad_event(rb"half \ud83d"), "half ?", {}),
        (bad_event(args=b'{"a": , "b": 1}'), "bad", {"a": None, "b": 1}),
        (bad_event(args=b'{"a": N/A, "b": "q\\""}'), "bad", {"a": "N/A", "b": 'q"'}),
        (bad_event(args=b'{"a": [1, NaN], "b": inf}'), "bad", {"a": [1, "NaN"], "b": "inf"}),
        (bad_event(args=b'{"a": 1,\n}'), "bad", {"a": 1}),
        (bad_event(args=b'{"a": [1 2]}'), "bad", {"unparsed": '{"a": [1 2]}'}),
        (bad_event().replace(b'"tid"', b'tid"'), "bad", {}),
    ],
)
def test_an_invalid_event_is_repaired_and_counted(position, bad, name, arguments):
    profile = open_bytes(document([*GOOD[:position], bad, *GOOD[position:]]))
    assert len(slices_of(profile)) == 41
    assert arguments_of(profile, name) == [arguments]
    assert arguments_of(profile, "good21") == [{"note": "x" * 40}]
    assert notices_of(profile) == {"repaired_events": 1}


@pytest.mark.usefixtures("chunked")
@pytest.mark.parametrize(
    "bad", [b'{"ph": "X", "ts" 4 \x00 }', b"a log line ] {", b"17", b'{"pid": [], "ts": 1}']
)
def test_an_event_beyond_repair_is_skipped_and_counted(bad):
    profile = open_bytes(document([*GOOD[:20], bad, *GOOD[20:]]))
    assert (len(slices_of(profile)), notices_of(profile)) == (40, {"damaged_events": 1})


@given(st.integers(30, 2000), st.integers(1, 60))
def test_arguments_that_look_like_events_do_not_mislead_the_cuts(chunk_bytes, count):
    inner = [span("inner", 0, 1)] * count
    tricky = json.dumps(span("tricky", 6, 1, events=inner, text='},{"ph":"X"}')).encode()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(syntax, "CHUNK_BYTES", chunk_bytes)
        profile = open_bytes(document([*GOOD[:3], tricky, *GOOD[3:6]]))
    assert (len(slices_of(profile)), notices_of(profile)) == (7, {})
    assert arguments_of(profile, "tricky")[0]["events"] == inner


@pytest.mark.usefixtures("chunked")
def test_a_cut_file_shows_every_whole_event_and_says_where_it_ends():
    data = document(GOOD)
    data = data[: len(data) * 6 // 10]
    profile = open_bytes(data)
    assert len(slices_of(profile)) == sum(each in data for each in GOOD)
    assert notices_of(profile) == {"truncated": 1}
    assert f"byte {len(data):,}" in profile.trace.notices[0].message


def test_a_cut_gzip_shows_what_came_before():
    packed = gzip.compress(document(GOOD), compresslevel=0)
    profile = open_bytes(packed[: len(packed) * 6 // 10])
    assert 20 < len(slices_of(profile)) < 26
    assert "truncated_gzip" in notices_of(profile)


def test_a_wrong_gzip_checksum_is_an_error_notice():
    packed = bytearray(gzip.compress(document(GOOD)))
    packed[-6] ^= 1
    profile = open_bytes(bytes(packed))
    assert (len(slices_of(profile)), notices_of(profile)) == (40, {"damaged_gzip": 1})


@pytest.mark.usefixtures("chunked")
def test_a_second_document_is_not_dropped_in_silence():
    profile = open_bytes(document(GOOD[:10]) + document(GOOD[10:]))
    assert (len(slices_of(profile)), notices_of(profile)) == (10, {"trailing_events": 1})


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (b"hello", "not JSON"),
        (b'{"lr": 0.1}', "without a traceEvents array"),
        (document(GOOD).decode().encode("utf-16"), "UTF-16"),
        (b"<html>403</html>", "HTML"),
        (b"\x1f\x8b" + bytes(range(50)), "gzip data is damaged"),
        (document(GOOD)[:40], "cut short"),
        (document([bad_event(args=b"[" * 500_000 + b"]" * 500_000)]), "nested too deeply"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_trace_is_refused_with_its_cause(data, cause):
    with pytest.raises(ProfileError, match=cause):
        open_bytes(data)
