"""TensorFlow's element types, by their numbers, and their values as NumPy arrays."""

from functools import cache
from typing import NamedTuple

import numpy as np

from tb_timeline_plugin.model.columns import Column


class DType(NamedTuple):
    name: str
    storage: str = ""  # As NumPy spells it. Empty where the elements are not numbers.

    @property
    def is_float(self) -> bool:
        return "float" in self.name or "complex" in self.name


DTYPES = {
    1: DType("float32", "<f4"),
    2: DType("float64", "<f8"),
    3: DType("int32", "<i4"),
    4: DType("uint8", "u1"),
    5: DType("int16", "<i2"),
    6: DType("int8", "i1"),
    7: DType("string"),
    8: DType("complex64", "<c8"),
    9: DType("int64", "<i8"),
    10: DType("bool", "u1"),
    11: DType("qint8", "i1"),
    12: DType("quint8", "u1"),
    13: DType("qint32", "<i4"),
    14: DType("bfloat16", "<u2"),
    15: DType("qint16", "<i2"),
    16: DType("quint16", "<u2"),
    17: DType("uint16", "<u2"),
    18: DType("complex128", "<c16"),
    19: DType("float16", "<f2"),
    20: DType("resource"),
    21: DType("variant"),
    22: DType("uint32", "<u4"),
    23: DType("uint64", "<u8"),
    24: DType("float8_e5m2", "u1"),
    25: DType("float8_e4m3fn", "u1"),
    26: DType("float8_e4m3fnuz", "u1"),
    27: DType("float8_e4m3b11fnuz", "u1"),
    28: DType("float8_e5m2fnuz", "u1"),
    29: DType("int4"),
    30: DType("uint4"),
    31: DType("int2"),
    32: DType("uint2"),
    33: DType("float4_e2m1fn", "u1"),
}

# Bits of the exponent and of the mantissa, the bias, and the codes that mean NaN.
_SMALL_FLOATS = {
    "float8_e4m3fn": (4, 3, 7, [0x7F, 0xFF]),
    "float8_e4m3fnuz": (4, 3, 8, [0x80]),
    "float8_e4m3b11fnuz": (4, 3, 11, [0x80]),
    "float8_e5m2fnuz": (5, 2, 16, [0x80]),
    "float4_e2m1fn": (2, 1, 1, []),
}


def decode(dtype: DType, data: bytes | Column) -> Column:
    """Floats that NumPy lacks are widened, exactly."""
    stored = np.frombuffer(data, dtype.storage)
    if dtype.name == "bfloat16":
        return (stored.astype(np.uint32) << 16).view(np.float32)
    if dtype.name == "float8_e5m2":
        return (stored.astype(np.uint16) << 8).view(np.float16)
    return _value_of_code(dtype.name)[stored] if dtype.name in _SMALL_FLOATS else stored


@cache
def _value_of_code(name: str) -> Column:
    exponent_bits, mantissa_bits, bias, nan_codes = _SMALL_FLOATS[name]
    code = np.arange(256)
    exponent = code >> mantissa_bits & (1 << exponent_bits) - 1
    mantissa = (code & (1 << mantissa_bits) - 1) / (1 << mantissa_bits) + (exponent > 0)
    sign = 1 - 2 * (code >> exponent_bits + mantissa_bits & 1)
    values = (sign * mantissa * 2.0 ** (np.maximum(exponent, 1) - bias)).astype(np.float32)
    values[nan_codes] = np.nan
    return values
