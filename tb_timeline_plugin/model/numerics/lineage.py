"""Which recorded tensors each tensor was computed from."""

from typing import NamedTuple

import numpy as np

from tb_timeline_plugin.model.columns import (
    Column,
    expand_ranges,
    group_order,
    join,
    lengths_of,
    offsets_of,
)
from tb_timeline_plugin.model.numerics.tables import Numerics

NOT_RECORDED = -1
NOT_FLOAT = -2


class Edges(NamedTuple):
    """Each consumer's inputs are side by side and in order."""

    consumer: Column  # An index into the tensors that were asked about.
    producer: Column  # A tensor, NOT_RECORDED or NOT_FLOAT.


def inputs_of(numerics: Numerics, ids: Column) -> Edges:
    goes_by_call = np.array([s.is_eager and s.inputs is None for s in numerics.sites], bool)
    by_call = goes_by_call[numerics.tensors.site[ids]]
    eager, static = np.flatnonzero(by_call), np.flatnonzero(~by_call)
    of_calls, of_sites = _inputs_of_calls(numerics, ids[eager]), _in_graph(numerics, ids[static])
    consumer = join([eager[of_calls.consumer], static[of_sites.consumer]])
    order = np.argsort(consumer, kind="stable")
    return Edges(consumer[order], join([of_calls.producer, of_sites.producer])[order])


def _members(offsets: Column, groups: Column) -> tuple[Column, Column]:
    """Every member of each group, after the position of its group."""
    low, high = offsets[groups], offsets[groups + 1]
    return np.repeat(np.arange(len(groups)), high - low), expand_ranges(low, high)


def _inputs_of_calls(numerics: Numerics, ids: Column) -> Edges:
    consumer, member = _members(numerics.calls.input_offsets, numerics.tensors.call[ids])
    return Edges(consumer, numerics.calls.inputs[member])


def _in_graph(numerics: Numerics, ids: Column) -> Edges:
    tensors, calls = numerics.tensors, numerics.calls
    lists = [site.inputs or [] for site in numerics.sites]
    flat = [(each.site, each.argument, each.is_not_float) for inputs in lists for each in inputs]
    consumer, member = _members(offsets_of(lengths_of(lists)), tensors.site[ids])
    site, argument, is_not_float = np.array(flat, np.int64).reshape(-1, 3)[member].T
    reader = ids[consumer]
    producer = _latest_before(numerics, site, reader)
    producer[is_not_float > 0] = NOT_FLOAT

    passed = np.flatnonzero((argument >= 0) & (producer < 0) & (tensors.call[reader] >= 0))
    call = tensors.call[reader[passed]]
    position = calls.input_offsets[call] + argument[passed]
    graph = np.array([each.graph for each in numerics.sites])[tensors.site[reader[passed]]]
    # The arguments of a function that another function calls are not recorded.
    known = (calls.graph[call] == graph) & (position < calls.input_offsets[call + 1])
    producer[passed[known]] = calls.inputs[position[known]]
    return Edges(consumer, producer)


def _latest_before(numerics: Numerics, site: Column, reader: Column) -> Column:
    """For each reader, the site's last tensor before it in the same call."""
    tensors = numerics.tensors
    is_wanted = np.zeros(len(numerics.sites), bool)
    is_wanted[site[site >= 0]] = True
    ids = np.flatnonzero(is_wanted[tensors.site])
    if not len(ids):
        return np.full(len(site), NOT_RECORDED)
    ids = ids[group_order(tensors.site[ids])]
    keys = tensors.site[ids].astype(np.int64) * len(tensors) + ids
    latest = ids[np.searchsorted(keys, site * len(tensors) + reader) - 1]
    fits = (tensors.site[latest] == site) & (tensors.call[latest] == tensors.call[reader])
    return np.where(fits & (latest < reader), latest, NOT_RECORDED)
