"""Each allocator's peak, and how its use changes from step to step."""

from typing import NamedTuple, TypedDict

import numpy as np

from tb_timeline_plugin.analysis.units import to_us
from tb_timeline_plugin.model.columns import Column, offsets_of
from tb_timeline_plugin.model.steps import step_at
from tb_timeline_plugin.model.trace import Trace

_MIN_GROWING_STEPS = 3


class MemoryRow(TypedDict):
    allocator: str
    peak_bytes: int
    peak_at_us: float
    peak_step: int | None
    start_bytes: int
    end_bytes: int
    allocations: int
    growth_per_step_bytes: int | None
    keeps_growing: bool


class StepMemoryRow(TypedDict):
    step: int
    peak_bytes: int
    peak_at_us: float
    allocated_bytes: int
    end_bytes: int
    growth_bytes: int


class History(NamedTuple):
    """One allocator's events, in order."""

    time: Column
    change: Column
    total: Column
    address: Column
    slice: Column

    @property
    def start_bytes(self) -> int:
        return int(self.total[0] - self.change[0])

    def in_use_after(self, counts: Column) -> Column:
        """The total once this many events have happened."""
        return np.where(counts > 0, self.total[counts - 1], self.start_bytes)


def history_of(trace: Trace, allocator: int) -> History:
    memory = trace.memory
    span = slice(*memory.offsets[allocator : allocator + 2])
    return History(*(getattr(memory, column)[span] for column in History._fields))


def memory_rows(trace: Trace) -> list[MemoryRow]:
    """One row for each allocator, highest peak first."""
    return [memory_row(trace, allocator) for allocator in allocators_by_peak(trace)]


def allocators_by_peak(trace: Trace) -> list[int]:
    used = np.flatnonzero(np.diff(trace.memory.offsets)).tolist()
    names = trace.memory.allocators
    return sorted(used, key=lambda each: (-history_of(trace, each).total.max(), names[each]))


def memory_row(trace: Trace, allocator: int) -> MemoryRow:
    history, steps = history_of(trace, allocator), trace.steps
    peak = int(history.total.argmax())
    step = step_at(steps, history.time[peak : peak + 1])[0] if steps.marked else -1
    # The first step's growth is left out: it also makes what all later steps reuse.
    growth = np.diff(history.in_use_after(np.searchsorted(history.time, steps.end)))
    return {
        "allocator": trace.memory.allocators[allocator],
        "peak_bytes": int(history.total[peak]),
        "peak_at_us": to_us(history.time[peak]),
        "peak_step": int(steps.number[step]) if step >= 0 else None,
        "start_bytes": history.start_bytes,
        "end_bytes": int(history.total[-1]),
        "allocations": int((history.change > 0).sum()),
        "growth_per_step_bytes": round(growth.mean()) if len(growth) else None,
        "keeps_growing": _keeps_growing(growth),
    }


def _keeps_growing(growth: Column) -> bool:
    grew, shrank = int((growth > 0).sum()), int((growth < 0).sum())
    return bool(grew >= max(_MIN_GROWING_STEPS, len(growth) / 2, 3 * shrank) and growth.sum() > 0)


def step_memory_rows(trace: Trace, allocator: int) -> list[StepMemoryRow]:
    """Growth counts from the end of the step before, so what happens between steps is in it."""
    history, steps = history_of(trace, allocator), trace.steps
    first, end = np.searchsorted(history.time, [steps.start, steps.end + (not steps.marked)])
    at_start, at_end = history.in_use_after(first), history.in_use_after(end)
    growth = np.diff(at_end, prepend=at_start[0])
    allocated = offsets_of(np.maximum(history.change, 0))
    rows: list[StepMemoryRow] = []
    for step in range(len(steps)):
        peak, peak_at = at_start[step], steps.start[step]
        if end[step] > first[step]:
            highest = first[step] + history.total[first[step] : end[step]].argmax()
            # What was in use before the first event is inferred, and so is no recorded peak.
            if history.total[highest] > peak or first[step] == 0:
                peak, peak_at = history.total[highest], history.time[highest]
        rows.append(
            {
                "step": int(steps.number[step]),
                "peak_bytes": int(peak),
                "peak_at_us": to_us(peak_at),
                "allocated_bytes": int(allocated[end[step]] - allocated[first[step]]),
                "end_bytes": int(at_end[step]),
                "growth_bytes": int(growth[step]),
            }
        )
    return rows
