"""The column decoder against protobuf's own parser."""

import struct

import numpy as np
import pytest
from google.protobuf import descriptor_pool
from google.protobuf.message import DecodeError
from hypothesis import given
from hypothesis import strategies as st

from tb_timeline_plugin.encoding.framing import FIXED64, LENGTH, VARINT, tag, walk
from tb_timeline_plugin.encoding.protos import message_class
from tb_timeline_plugin.encoding.wire import Fields, Messages
from tests.encoding.fields import MESSAGES, fields

XEvent, XStat = (message_class(name, shallow=True) for name in ("XEvent", "XStat"))


def parses(encoded):
    try:
        XEvent.FromString(encoded)
    except DecodeError:
        return False
    return True


@given(st.lists(MESSAGES, max_size=6))
def test_events_decode_as_protobuf_decodes_them(encoded):
    decoded = Fields(Messages.of(encoded))
    position = decoded.one_of(tag(2, VARINT), tag(5, VARINT))
    owner, stats = decoded.repeated(tag(4, LENGTH))
    assert not decoded.damaged.any()
    for row, event in enumerate(map(XEvent.FromString, encoded)):
        assert decoded.integer(tag(1, VARINT))[row] == event.metadata_id
        assert decoded.integer(tag(3, VARINT))[row] == event.duration_ps
        assert position.tag[row] >> 3 == {None: 0, "offset_ps": 2}.get(event.WhichOneof("data"), 5)
        assert position.value[row] == event.offset_ps + event.num_occurrences
        assert stats.take(np.flatnonzero(owner == row)).as_bytes() == list(event.stats)


@given(st.lists(MESSAGES, max_size=6))
def test_the_last_member_of_a_oneof_wins(encoded):
    known = XStat.DESCRIPTOR.oneofs_by_name["value"].fields
    wire_types = {2: FIXED64, 3: VARINT, 4: VARINT, 7: VARINT}
    decoded = Fields(Messages.of(encoded))
    choice = decoded.one_of(*(tag(f.number, wire_types.get(f.number, LENGTH)) for f in known))
    for stat, kind, value, end in zip(map(XStat.FromString, encoded), *choice, strict=True):
        name = stat.WhichOneof("value")
        assert kind >> 3 == (XStat.DESCRIPTOR.fields_by_name[name].number if name else 0)
        expected = getattr(stat, name) if name else 0
        if isinstance(expected, bytes):
            assert decoded.data[end - value : end] == expected
        elif isinstance(expected, float):
            np.testing.assert_equal(struct.unpack("<d", struct.pack("<q", value))[0], expected)
        else:
            assert int(value) % 2**64 == expected % 2**64


@given(MESSAGES, st.data())
def test_a_cut_message_is_damaged_exactly_when_protobuf_refuses_it(encoded, data):
    cut = encoded[: data.draw(st.integers(0, len(encoded)))]
    decoded = Fields(Messages.of([b"\x08\x01", cut, b"\x08\x02"]))
    assert decoded.damaged.tolist() == [False, not parses(cut), False]
    assert decoded.integer(tag(1, VARINT))[[0, 2]].tolist() == [1, 2]


@given(st.lists(st.binary(max_size=30) | st.sampled_from([b"\xff" * 30, b"\x0a" + b"\xff" * 9])))
def test_noise_is_never_read_past_its_end(encoded):
    messages = Messages.of(encoded)
    decoded = Fields(messages)
    for number in range(1, 16):
        owner, inner = decoded.repeated(tag(number, LENGTH))
        assert ((messages.start[owner] < inner.start) & (inner.end <= messages.end[owner])).all()
    assert not any(decoded.damaged[row] for row, each in enumerate(encoded) if parses(each))


@given(st.lists(fields(), max_size=8))
def test_the_walker_finds_every_field(parts):
    data = b"".join(parts)
    assert [data[each.start : each.end] for each in walk(data, 0, len(data))] == parts


def test_the_default_pool_stays_free_for_tensorflow_and_xprof():
    for name in ("tb_timeline.XSpace", "tensorflow.profiler.XSpace", "tensorflow.DebugEvent"):
        with pytest.raises(KeyError):
            descriptor_pool.Default().FindMessageTypeByName(name)
    assert message_class("XSpace").DESCRIPTOR.full_name == "tb_timeline.XSpace"
