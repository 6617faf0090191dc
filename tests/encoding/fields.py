"""Protobuf's wire format by hand, including encodings that no serializer would choose."""

import struct

from hypothesis import strategies as st


def varint(value, padded_to=0):
    value %= 1 << 64
    groups = [value >> shift & 0x7F for shift in range(0, max(value.bit_length(), 1), 7)]
    groups += [0] * (padded_to - len(groups))
    return bytes([*(group | 0x80 for group in groups[:-1]), groups[-1]])


def number_field(number, value, padded_to=0):
    return varint(number << 3) + varint(value, padded_to)


def sized_field(number, payload, padded_to=0):
    return varint(number << 3 | 2) + varint(len(payload), padded_to) + payload


def double_field(number, value):
    return varint(number << 3 | 1) + struct.pack("<d", value)


def fixed32_field(number, value):
    return varint(number << 3 | 5) + struct.pack("<I", value)


def group_field(number, payload):
    return varint(number << 3 | 3) + payload + varint(number << 3 | 4)


INTEGERS = st.integers(0, 64).flatmap(lambda bits: st.integers(-(2**bits) // 2, 2**bits - 1))
_NUMBERS = st.integers(1, 8) | st.sampled_from([15, 16, 2047, 2048, 2**29 - 1])


def fields(sized=st.binary(max_size=200)):  # noqa: B008
    """Any field, so known numbers also come with the wrong wire type."""
    plain = st.one_of(
        st.builds(number_field, _NUMBERS, INTEGERS, st.integers(0, 10)),
        st.builds(sized_field, _NUMBERS, sized, st.integers(0, 5)),
        st.builds(double_field, _NUMBERS, st.floats()),
        st.builds(fixed32_field, _NUMBERS, st.integers(0, 2**32 - 1)),
    )
    groups = st.builds(group_field, _NUMBERS, st.lists(plain, max_size=3).map(b"".join))
    return st.one_of(plain, plain, plain, groups, st.builds(group_field, _NUMBERS, groups))


MESSAGES = st.lists(fields(), max_size=8).map(b"".join)
