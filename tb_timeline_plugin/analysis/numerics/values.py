"""The elements of a tensor that was recorded in full."""

from typing import Any

import numpy as np

from tb_timeline_plugin.analysis.numerics.tensors import numerics_of
from tb_timeline_plugin.model.columns import Column
from tb_timeline_plugin.model.numerics.dtypes import DTYPES, decode
from tb_timeline_plugin.model.trace import Trace

BINS = 40

_PAGE_ROWS = 16
_ROW_LENGTH = 8


def elements(trace: Trace, tensor: int) -> Column | None:
    """Flattened."""
    tensors = numerics_of(trace).tensors
    start, length = int(tensors.values_start[tensor]), int(tensors.values_length[tensor])
    if start < 0:
        return None
    return decode(DTYPES[int(tensors.dtype[tensor])], trace.arguments[start : start + length])


def position_of(trace: Trace, tensor: int, offset: int) -> list[int]:
    numerics = numerics_of(trace)
    shape, position = numerics.shapes[numerics.tensors.shape[tensor]], []
    for length in reversed(shape):
        offset, within = divmod(offset, length)
        position.append(within)
    return position[::-1]


def values(trace: Trace, tensor: int, offset: int | None = None) -> dict[str, Any] | None:
    """A page of values as text, by default that of the first Inf or NaN, and a summary of all."""
    flat = elements(trace, tensor)
    if flat is None or not len(flat):
        return None
    is_finite = np.isfinite(flat)
    first_bad = None if is_finite.all() else int(is_finite.argmin())
    numerics = numerics_of(trace)
    row_length = min((1, *numerics.shapes[numerics.tensors.shape[tensor]])[-1], _ROW_LENGTH)
    page = row_length * _PAGE_ROWS
    start = min((first_bad or 0) if offset is None else offset, len(flat) - 1) // page * page
    rows = [
        {
            "position": position_of(trace, tensor, first),
            "values": [str(each) for each in flat[first : first + row_length]],
        }
        for first in range(start, min(start + page, len(flat)), row_length)
    ]
    return {
        "offset": start,
        "page_size": page,
        "size": len(flat),
        "rows": rows,
        "first_bad": None if first_bad is None else position_of(trace, tensor, first_bad),
        "finite": _summary(flat[is_finite]),
    }


def _summary(finite: Column) -> dict[str, Any] | None:
    """Complex numbers go by their magnitude."""
    if not len(finite):
        return None
    with np.errstate(over="ignore"):
        real = np.abs(finite.astype(complex)) if finite.dtype.kind == "c" else finite
    real = np.nan_to_num(real.astype(float))
    low, high = float(real.min()), float(real.max())
    scale = max(abs(low), abs(high)) or 1.0  # Sums of values about to overflow would do so.
    real /= scale
    extent = high / scale - low / scale
    bins = ((real - low / scale) / (extent or 1) * BINS).astype(np.int64).clip(0, BINS - 1)
    return {
        "min": low,
        "max": high,
        "mean": float(real.mean()) * scale,
        "std": float(real.std()) * scale,
        "histogram": np.bincount(bins, minlength=BINS if extent else 1).tolist(),
    }
