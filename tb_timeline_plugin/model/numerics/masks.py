"""Tells infinities that are meant, such as those of an attention mask, from faults."""

from collections.abc import Callable

import numpy as np

from tb_timeline_plugin.model.columns import Column, count_by, index_in
from tb_timeline_plugin.model.numerics.lineage import inputs_of
from tb_timeline_plugin.model.numerics.tables import Health, Numerics

_CONSTANTS = {"Const", "Fill"}
# Ops that only pick or rearrange elements.
_MOVES = {
    *("BroadcastTo", "ConcatV2", "EnsureShape", "ExpandDims", "GatherNd", "GatherV2", "Identity"),
    *("MatrixBandPart", "Max", "Maximum", "Min", "Minimum", "Neg", "Pack", "PadV2", "Reshape"),
    *("Select", "SelectV2", "Slice", "Split", "SplitV", "Squeeze", "StopGradient", "StridedSlice"),
    *("TensorScatterUpdate", "Tile", "TopKV2", "Transpose", "Unpack"),
}
# Ops that keep each infinity in its place, and so keep their share of the elements.
_SUMS = {"Add", "AddV2", "BiasAdd", "Cast", "LogSoftmax", "Sub"}
_PRODUCTS = {"Mul", "RealDiv"}
# Ops that turn -Inf into 0, which is what a mask is for.
_ABSORBERS = {"Exp", "Softmax"}
_MAX_CHAIN = 64


def mark_infinities_by_design(numerics: Numerics) -> None:
    """Changes the health of some faults. A tensor that is known to hold a NaN stays one."""
    tensors = numerics.tensors
    ids = np.flatnonzero((tensors.health == Health.FAULT) & (tensors.nan <= 0))
    if len(ids):
        meant = _is_of_type(numerics, ids, _CONSTANTS) | _absorbed(numerics, ids)
        tensors.health[ids[_carried(numerics, ids, meant)]] = Health.BY_DESIGN


def _is_of_type(numerics: Numerics, ids: Column | slice, op_types: set[str]) -> Column:
    matches = np.array([site.op_type in op_types for site in numerics.sites], bool)
    return matches[numerics.tensors.site[ids]]


def _grow(chosen: Column, further: Callable[[Column], Column]) -> Column:
    for _ in range(_MAX_CHAIN):
        if not (new := further(chosen) & ~chosen).any():
            break
        chosen = chosen | new
    return chosen


def _absorbed(numerics: Numerics, ids: Column) -> Column:
    """Those whose infinities all end in a finite softmax or exponential, wherever they began."""
    tensors = numerics.tensors
    is_finite = tensors.health == Health.FINITE
    absorbs = is_finite & _is_of_type(numerics, slice(None), _ABSORBERS)
    if not absorbs.any():
        return np.zeros(len(ids), bool)
    readers = np.flatnonzero(absorbs | (tensors.health == Health.FAULT))
    consumer, producer = inputs_of(numerics, readers)
    source = index_in(ids, producer)
    reader, source = readers[consumer[source >= 0]], source[source >= 0]
    carrier = index_in(ids, reader)
    carries = (carrier >= 0) & _is_of_type(numerics, reader, _MOVES | _SUMS | _PRODUCTS)
    is_read = count_by(source, len(ids)) > 0

    def further(absorbed: Column) -> Column:
        leaks = ~(absorbs[reader] | carries & absorbed[carrier])
        return is_read & (count_by(source[leaks], len(ids)) == 0)

    absorbed = _grow(np.zeros(len(ids), bool), further)
    # A mask stays one in the step where it covers a whole row, and the softmax is the fault.
    is_mask_site = count_by(tensors.site[ids[absorbed]], len(numerics.sites)) > 0
    return absorbed | is_mask_site[tensors.site[ids]] & (tensors.pos_inf[ids] == 0)


def _carried(numerics: Numerics, ids: Column, meant: Column) -> Column:
    """Adds those that have no infinities but what they got from tensors that are meant to."""
    tensors = numerics.tensors
    if not meant.any():
        return meant
    consumer, producer = inputs_of(numerics, ids)
    is_bad = (producer >= 0) & (tensors.health[np.maximum(producer, 0)] == Health.FAULT)
    consumer, producer = consumer[is_bad], producer[is_bad]
    source = index_in(ids, producer)

    def share(of: Column) -> Column:
        infinite = tensors.neg_inf[of].astype(float) + tensors.pos_inf[of]
        return infinite / np.maximum(tensors.size[of], 1)

    is_counted = tensors.nan[ids] == 0
    has_no_more = share(ids) <= np.bincount(consumer, share(producer), len(ids)) * (1 + 1e-9)
    may_carry = (count_by(consumer, len(ids)) > 0) & (
        _is_of_type(numerics, ids, _MOVES)
        | _is_of_type(numerics, ids, _SUMS) & (has_no_more | ~is_counted)
        # Without counts, the NaN of 0 * Inf would pass for an infinity.
        | _is_of_type(numerics, ids, _PRODUCTS) & has_no_more & is_counted
    )

    def further(meant: Column) -> Column:
        is_fault = (source < 0) | ~meant[source]
        return may_carry & (count_by(consumer[is_fault], len(ids)) == 0)

    return _grow(meant, further)
