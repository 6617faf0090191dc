"""Puts the nodes of each step on one clock."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tb_timeline_plugin.formats.meanings import YEAR_2000_NS
from tb_timeline_plugin.formats.step_stats.nodes import Nodes
from tb_timeline_plugin.model.columns import Column, opens_run
from tb_timeline_plugin.model.notices import Notices

_DAY_NS = 86_400 * 10**9


class Spans(NamedTuple):
    # For each node: whether its times fit the rest of its step.
    is_believable: Column
    # For each step, over its believable nodes.
    start: Column
    end: Column


def align_clocks(nodes: Nodes, notices: Notices) -> None:
    """Moves devices that count from their own start to the start of their step."""
    typical = _medians(nodes.start_ns, nodes.device, len(nodes.devices))[nodes.device]
    on_epoch = typical >= YEAR_2000_NS
    is_near = np.abs(nodes.start_ns - typical) < _DAY_NS
    for step in np.intersect1d(nodes.step[on_epoch], nodes.step[~on_epoch]):
        rows = slice(*np.searchsorted(nodes.step, [step, step + 1]))
        start, relative = nodes.start_ns[rows], ~on_epoch[rows]
        fixed = ~relative & is_near[rows]
        first, last = start[fixed].min(), (start + nodes.duration_ns[rows])[fixed].max()
        earliest = start[relative & is_near[rows]].min()
        # A count that began long before the step says nothing of when in it the work ran.
        start[relative] += first if 0 <= earliest <= last - first else first - earliest
        notices.add(
            "mixed_clocks",
            "Some devices count time from their own start, and others from the epoch. Their ops "
            "are shown together from the step's start, so the alignment is approximate.",
            np.count_nonzero(relative),
        )


def step_spans(nodes: Nodes, step_count: int) -> Spans:
    start, duration = nodes.start_ns, nodes.duration_ns
    typical = _medians(start, nodes.step, step_count)
    believable = (np.abs(start - typical[nodes.step]) < _DAY_NS) & (duration >= 0)
    believable &= duration < _DAY_NS
    spans = Spans(believable, typical.copy(), typical.copy())
    np.minimum.at(spans.start, nodes.step[believable], start[believable])
    np.maximum.at(spans.end, nodes.step[believable], (start + duration)[believable])
    return spans


def shifts_apart(start: Column, end: Column) -> Column:
    """How far to move each step so that it overlaps no earlier one."""
    shift = np.zeros(len(start), np.int64)
    free_from = int(start.min(initial=0))
    for step in np.argsort(start, kind="stable").tolist():
        shift[step] = max(0, free_from - int(start[step]))
        free_from = int(end[step] + shift[step])
    return shift


def _medians(values: Column, sorted_groups: Column, size: int) -> Column:
    medians = np.zeros(size, np.int64)
    for low, high in pairwise([*np.flatnonzero(opens_run(sorted_groups)), len(values)]):
        middle = (high - low) // 2
        medians[sorted_groups[low]] = np.partition(values[low:high], middle)[middle]
    return medians
