"""The ways to group slices into the rows of an op table."""

from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple

import numpy as np

from tb_timeline_plugin.analysis.ops.arguments import Arguments, origin_of, shape_of, text_facts
from tb_timeline_plugin.analysis.ops.names import name_scope, op_type
from tb_timeline_plugin.analysis.steps.categories import is_step_marker
from tb_timeline_plugin.analysis.work import Work
from tb_timeline_plugin.model.columns import Column, Interner, factorize
from tb_timeline_plugin.model.steps import launch_of
from tb_timeline_plugin.model.trace import Trace

Grouping = Literal["name", "type", "scope", "shape", "launcher"]

GROUPINGS: tuple[Grouping, ...] = ("name", "type", "scope", "shape", "launcher")
NO_LAUNCH = "(no launch recorded)"

_MAX_CLIMB = 256


class Groups(NamedTuple):
    labels: list[str]
    of_slice: Column  # int32, and the caller's to change.


def group_work(trace: Trace, arguments: Arguments, work: Work, grouping: Grouping) -> Groups:
    names = trace.names
    if grouping == "name":
        return Groups(names.text, names.op[work.name])
    if grouping == "type":
        return _relabelled(map(op_type, names.text, names.short, strict=True), work.name)
    by: Callable[[Trace, Arguments, Column], Groups]
    by = {"scope": _by_scope, "shape": _by_shape, "launcher": _by_launcher}[grouping]
    return by(trace, arguments, work.ids())


def _relabelled(labels: Iterable[str], index: Column) -> Groups:
    """Merges groups whose labels are equal."""
    numbers = Interner[str]()
    merged = numbers.column(labels)
    return Groups(list(numbers), merged[index])


def _first_known(unknown: str, *sources: tuple[list[str], Column]) -> Groups:
    """Each source is labels and each slice's index among them. An empty label says nothing."""
    labels, index = [unknown], np.zeros(len(sources[0][1]), np.int32)
    for own_labels, own_index in reversed(sources):
        is_known = np.array([*map(bool, own_labels), False])  # The last entry serves index -1.
        index = np.where(is_known[own_index], own_index + len(labels), index)
        labels += own_labels
    return _relabelled(labels, index)


def _launching_op(trace: Trace, ids: Column) -> Column:
    """The op around the runtime call that launched each slice, else that call, else -1."""
    launch = launch_of(trace, ids)
    launched = np.flatnonzero(launch >= 0)
    around = trace.slices.parent[launch[launched]]
    is_op = (around >= 0) & ~is_step_marker(trace)[trace.slices.name[around]]
    launch[launched[is_op]] = around[is_op]
    return launch


def _name_of(trace: Trace, ids: Column) -> Column:
    return np.where(ids >= 0, trace.slices.name[ids], -1)


def _by_launcher(trace: Trace, arguments: Arguments, ids: Column) -> Groups:
    origins, origin = text_facts(trace, arguments, origin_of)
    launcher = _name_of(trace, _launching_op(trace, ids))
    return _first_known(NO_LAUNCH, (origins, origin[ids]), (trace.names.text, launcher))


def _by_shape(trace: Trace, arguments: Arguments, ids: Column) -> Groups:
    """By name and shape. A kernel has the shapes of the op that launched it."""
    shapes, of_slice = text_facts(trace, arguments, shape_of)
    shape, launcher = of_slice[ids], _launching_op(trace, ids)
    shape = np.where((shape == 0) & (launcher >= 0), of_slice[launcher], shape)
    op = trace.names.op[trace.slices.name[ids]].astype(np.int64)
    pairs, index = factorize(op * len(shapes) + shape)
    labels = (
        f"{trace.names.text[pair // len(shapes)]} {shapes[pair % len(shapes)]}".removesuffix(" ")
        for pair in pairs.tolist()
    )
    return _relabelled(labels, index)


def _by_scope(trace: Trace, arguments: Arguments, ids: Column) -> Groups:
    """The path in an op's name or origin, else the annotation or module that it runs in."""
    origins, origin = text_facts(trace, arguments, origin_of)
    return _first_known(
        "(no scope)",
        ([name_scope(text) for text in trace.names.text], trace.slices.name[ids]),
        ([name_scope(text) for text in origins], origin[ids]),
        (trace.names.text, _name_of(trace, _annotation_around(trace, ids))),
    )


def _annotation_around(trace: Trace, ids: Column) -> Column:
    names, slices = trace.names, trace.slices
    is_scope = ~is_step_marker(trace) & np.array(
        [
            category == "user_annotation" or text.startswith("nn.Module: ")
            for text, category in zip(names.text, names.category, strict=True)
        ],
        bool,
    )
    found = np.full(len(ids), -1)
    launch = launch_of(trace, ids)
    at, pending = np.where(launch >= 0, launch, ids), np.arange(len(ids))
    for _ in range(_MAX_CLIMB if is_scope.any() else 0):
        has_arrived = is_scope[slices.name[at]]
        found[pending[has_arrived]] = at[has_arrived]
        at = slices.parent[at]
        goes_on = ~has_arrived & (at >= 0)
        at, pending = at[goes_on], pending[goes_on]
    return found
