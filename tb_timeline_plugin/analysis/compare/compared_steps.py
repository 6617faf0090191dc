"""One side of a comparison: some steps of a profile."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from msgspec.structs import replace

from tb_timeline_plugin.analysis.compare.uncertainty import Judgement, judge
from tb_timeline_plugin.analysis.steps.blame import IDLE, blame
from tb_timeline_plugin.analysis.steps.breakdown import step_summary
from tb_timeline_plugin.analysis.steps.markers import steps_of
from tb_timeline_plugin.analysis.steps.table import (
    choose_steps,
    describe_steps,
    ends_in_stub,
    is_outlier,
    warm_up_count,
)
from tb_timeline_plugin.analysis.units import to_us
from tb_timeline_plugin.errors import UsageError
from tb_timeline_plugin.model.columns import Column, join
from tb_timeline_plugin.model.steps import step_at
from tb_timeline_plugin.model.trace import Steps, Trace


@dataclass
class ComparedSteps:
    label: str
    trace: Trace
    marker: str | None
    choice: str
    steps: Steps
    chosen: Column

    @property
    def durations(self) -> Column:
        return (self.steps.end - self.steps.start)[self.chosen]

    def summary(self) -> dict[str, Any]:
        """`shown` is the step nearest to the mean, which stands for the side in a timeline."""
        steps, durations = self.steps, self.durations
        shown = self.chosen[np.abs(durations - durations.mean()).argmin()]
        return step_summary(self.trace, self.marker, self.chosen) | {
            "numbers": describe_steps(steps.number[self.chosen]),
            "of_steps": len(steps),
            "marked": steps.marked,
            "warm_up_left_out": self._warm_up_left_out(),
            "shown": {
                "step": int(steps.number[shown]),
                "start_us": to_us(steps.start[shown]),
                "duration_us": to_us(steps.end[shown] - steps.start[shown]),
            },
        }

    def notes(self) -> list[str]:
        """What a reader must know before trusting this side's numbers."""
        label, steps = self.label, self.steps
        notes = [f"{label}: {n.message}" for n in self.trace.notices if n.severity != "info"]
        if not steps.marked:
            notes.append(
                f"{label} marks no steps, so all of it counts as one. "
                "Pick a repeating slice as the step marker."
            )
        if count := self._warm_up_left_out():
            numbers = describe_steps(steps.number[:count])
            which = f"steps {numbers} are" if count > 1 else f"step {numbers} is"
            notes.append(f"In {label}, {which} left out as warm-up.")
        if self.choice in ("steady", "typical") and ends_in_stub(steps):
            notes.append(f"In {label}, step {steps.number[-1]} is left out as cut short.")
        if self.is_outlasted:
            notes.append(
                f"In {label}, the device works longer than the steps that launch its work, so "
                "step times miss some of it. Wait for the device before each step ends."
            )
        return notes

    @property
    def is_outlasted(self) -> bool:
        """The device works for longer than the steps that launch its work."""
        return bool(self.steps.device_busy[self.chosen].mean() > self.durations.mean())

    def advice(self) -> list[str]:
        """For a verdict that is unclear."""
        slow = self.chosen[is_outlier(self.steps)[self.chosen]]
        if self.choice != "steady" or not len(slow):
            return []
        numbers = describe_steps(self.steps.number[slow])
        return [
            f"Slow steps in {self.label} ({numbers}) add noise; 'typical' steps leave them out."
        ]

    def memory_peaks(self) -> dict[str, int]:
        """For each allocator, the most that it held during these steps."""
        memory, steps, chosen = self.trace.memory, self.steps, self.chosen
        own = replace(steps, start=steps.start[chosen], end=steps.end[chosen])
        peaks: dict[str, int] = {}
        for index, allocator in enumerate(memory.allocators):
            span = slice(*memory.offsets[index : index + 2])
            time, total = memory.time[span], memory.total[span]
            carried_in = np.searchsorted(time, own.start) - 1
            during = total[step_at(own, time) >= 0] if steps.marked else total
            if len(levels := join([during, total[carried_in[carried_in >= 0]]])):
                peaks[allocator] = max(int(levels.max()), peaks.get(allocator, 0))
        return peaks

    def _warm_up_left_out(self) -> int:
        return warm_up_count(self.steps) if self.choice in ("steady", "typical") else 0


def compared_steps(
    label: str, trace: Trace, choice: str | None = None, marker: str | None = None
) -> ComparedSteps:
    """By default, all but the warm-up. Errors name the side."""
    choice = (choice or "").strip() or "steady"
    try:
        steps = steps_of(trace, marker)
        chosen = choose_steps(steps, choice)
    except UsageError as error:
        raise type(error)(f"{label}: {error}") from None
    if (blame(trace, marker).owner == IDLE).all():
        raise UsageError(
            f"{label} holds no timed work, so it cannot be compared"
            + "; a debug dump records values but no durations" * bool(trace.numerics)
        )
    return ComparedSteps(label, trace, marker, choice, steps, chosen)


def judge_steps(a: ComparedSteps, b: ComparedSteps) -> Judgement:
    """Steps compared with themselves have no noise between them."""
    start_alike = np.array_equal(a.steps.start[a.chosen], b.steps.start[b.chosen])
    is_itself = start_alike and np.array_equal(a.durations, b.durations)
    judgement = Judgement("same", (0, 0)) if is_itself else judge(a.durations, b.durations)
    return judgement._replace(verdict="unclear") if devices_disagree(a, b, judgement) else judgement


def devices_disagree(a: ComparedSteps, b: ComparedSteps, judgement: Judgement) -> bool:
    """Steps that do not wait for the device can hide a change in its time."""
    if not (a.is_outlasted or b.is_outlasted) or not all(
        s.trace.has_work("device") for s in (a, b)
    ):
        return False
    on_device = judge(*(side.steps.device_busy[side.chosen] for side in (a, b))).verdict
    return on_device in ("slower", "faster") and on_device != judgement.verdict
