"""Each step's time by category, and what is usual for the run."""

from typing import Any

import numpy as np

from tb_timeline_plugin.analysis.steps.blame import blame
from tb_timeline_plugin.analysis.steps.categories import CATEGORIES
from tb_timeline_plugin.analysis.steps.markers import steps_of
from tb_timeline_plugin.analysis.steps.table import is_outlier, warm_up_count
from tb_timeline_plugin.model.columns import Column
from tb_timeline_plugin.model.trace import PS_PER_US, Trace


def step_columns(trace: Trace, marker: str | None) -> dict[str, Column]:
    """The categories add up to the duration. `device_busy_us` is NaN without a device.

    So are the categories of a profile that times no work, such as a debug dump.
    """
    steps = steps_of(trace, marker)
    is_timed = trace.has_work("host") or trace.has_work("device")
    by_category = blame(trace, marker).by_category.T / (PS_PER_US if is_timed else np.nan)
    return {
        "step": steps.number,
        "start_us": steps.start / PS_PER_US,
        "duration_us": (steps.end - steps.start) / PS_PER_US,
        "device_busy_us": steps.device_busy / (PS_PER_US if trace.has_work("device") else np.nan),
        **{f"{name}_us": times for name, times in zip(CATEGORIES, by_category, strict=True)},
        "warm_up": np.arange(len(steps)) < warm_up_count(steps),
        "outlier": is_outlier(steps),
    }


def step_summary(trace: Trace, marker: str | None, chosen: Column) -> dict[str, Any]:
    steps = steps_of(trace, marker)
    duration = (steps.end - steps.start)[chosen] / PS_PER_US
    by_category = blame(trace, marker).by_category[chosen].mean(axis=0) / PS_PER_US
    return {
        "steps": len(chosen),
        "mean_us": float(duration.mean()),
        "median_us": float(np.median(duration)),
        "p95_us": float(np.percentile(duration, 95)),
        "max_us": float(duration.max()),
        **{f"{name}_us": us for name, us in zip(CATEGORIES, by_category.tolist(), strict=True)},
    }
