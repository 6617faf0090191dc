"""The steps of a profile: their times, which stand out, and which a user means."""

import re
from typing import TypedDict

import numpy as np

from tb_timeline_plugin.errors import NotFoundError, UsageError
from tb_timeline_plugin.model.columns import Column, join
from tb_timeline_plugin.model.trace import PS_PER_US, Steps, Trace

_WARM_UP_RATIO = 1.5
_OUTLIER_RATIO = 1.15
_STUB_RATIO = 0.1
_DEVIATIONS = 5
_LISTED = 6
_STEP_RANGE = re.compile(r"(?P<by_position>@)?(?P<low>-?\d{1,18})(?: *- *(?P<high>-?\d{1,18}))?")


class StepRow(TypedDict):
    step: int
    start_us: float
    duration_us: float
    device_busy_us: float | None


def step_rows(trace: Trace, steps: Steps) -> list[StepRow]:
    has_device = trace.has_work("device")
    times = np.stack([steps.start, steps.end - steps.start, steps.device_busy], axis=1) / PS_PER_US
    return [
        {
            "step": number,
            "start_us": start,
            "duration_us": duration,
            "device_busy_us": busy if has_device else None,
        }
        for number, (start, duration, busy) in zip(
            steps.number.tolist(), times.tolist(), strict=True
        )
    ]


def steps_numbered(steps: Steps, number: int) -> Column:
    """Their indexes. Numbers that restart with each epoch can repeat."""
    found = np.flatnonzero(steps.number == number) if abs(number) < 2**63 else ()
    if not len(found):
        raise _no_such_step(steps, number)
    return np.asarray(found)


def warm_up_count(steps: Steps) -> int:
    """How many leading steps, at most half, are far longer than those of the second half."""
    duration = steps.end - steps.start
    half = len(duration) // 2
    is_long = duration[:half] > _limit(duration[half:], _WARM_UP_RATIO)
    return int(np.argmin(join([is_long, [False]], bool)))


def ends_in_stub(steps: Steps) -> bool:
    """Stopping a profiler just after a step begins leaves a last one with next to nothing in it."""
    duration = steps.end - steps.start
    return len(duration) > 2 and bool(duration[-1] < _STUB_RATIO * duration[:-1].min())


def is_outlier(steps: Steps) -> Column:
    """Whether each step is past the warm-up, and yet stands out as slow."""
    duration, warm_up = steps.end - steps.start, warm_up_count(steps)
    return (duration > _limit(duration[warm_up:], _OUTLIER_RATIO)) & (
        np.arange(len(steps)) >= warm_up
    )


def _limit(durations: Column, ratio: float) -> float:
    """Above this, a step stands out both from the median and from the scatter around it."""
    median = np.median(durations)
    return float(max(median * ratio, median + _DEVIATIONS * np.median(abs(durations - median))))


def choose_steps(steps: Steps, choice: str) -> Column:
    """Sorted indexes for `all`, `steady`, `typical`, or a list such as `3,5-9,@0`."""
    index = np.arange(len(steps))
    choice = choice.strip()
    if choice == "all":
        return index
    if choice in ("steady", "typical"):
        steady = index[warm_up_count(steps) : len(steps) - ends_in_stub(steps)]
        return steady[~is_outlier(steps)[steady]] if choice == "typical" else steady
    chosen = np.zeros(len(steps), bool)
    for item in choice.split(","):
        if not (found := _STEP_RANGE.fullmatch(item.strip())):
            raise UsageError(
                f"{choice!r} names no steps; write 3, 5-9, 1,4-6, all, steady or typical"
            )
        low, high = int(found["low"]), int(found["high"] or found["low"])
        values = index if found["by_position"] else steps.number
        in_range = (values >= low) & (values <= high)
        if not in_range.any():
            raise _no_such_step(steps, item.strip())
        chosen |= in_range
    return index[chosen]


def describe_steps(numbers: Column) -> str:
    """Such as `3, 5-9`."""
    runs = np.split(numbers, np.flatnonzero(np.diff(numbers) != 1) + 1)
    listed = [f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs[:_LISTED]]
    return ", ".join(listed + ["…"] * (len(runs) > _LISTED))


def _no_such_step(steps: Steps, wanted: object) -> NotFoundError:
    low, high = steps.number.min(), steps.number.max()
    known = f"its steps run from {low} to {high}" if low < high else f"its only step is {low}"
    return NotFoundError(f"the profile has no step {wanted}; {known}")
