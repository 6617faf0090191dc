"""Why one set of steps takes longer than another."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np

from tb_timeline_plugin.analysis.compare import verdict_text
from tb_timeline_plugin.analysis.compare.by_launcher import named_by_launcher
from tb_timeline_plugin.analysis.compare.compared_steps import (
    ComparedSteps,
    compared_steps,
    devices_disagree,
    judge_steps,
)
from tb_timeline_plugin.analysis.compare.op_changes import op_changes, op_costs
from tb_timeline_plugin.analysis.compare.uncertainty import judge
from tb_timeline_plugin.analysis.ops.arguments import Arguments
from tb_timeline_plugin.analysis.steps.categories import CATEGORIES
from tb_timeline_plugin.model.trace import PS_PER_US, Trace


class Choice(NamedTuple):
    trace: Trace
    steps: str | None = None  # As `choose_steps` reads it.
    marker: str | None = None
    # Given the trace's arguments, device work counts as the op that launched it.
    by_launcher: Arguments | None = None


def compare_steps(first: Choice, second: Choice) -> dict[str, Any]:
    """`ops` and `members` hold columns; docs/compare.md describes every key."""
    name_ids = {}

    def prepare(label: str, choice: Choice) -> ComparedSteps:
        trace = choice.trace
        name_ids[label.lower()] = trace.names.op
        if choice.by_launcher:
            trace, former = named_by_launcher(trace, choice.by_launcher)
            name_ids[label.lower()] = choice.trace.names.op[former]
        side = compared_steps(label, trace, choice.steps, choice.marker)
        op_costs(side)
        return side

    with ThreadPoolExecutor(2) as threads:
        a, b = threads.map(prepare, "AB", (first, second))
    if a.choice == "typical" and np.array_equal(a.steps.start, b.steps.start):
        # A step is judged against the others, and not against itself.
        others = np.setdiff1d(a.chosen, b.chosen)
        a.chosen = others if len(others) else a.chosen

    summaries = a.summary(), b.summary()
    ops, members = op_changes(a, b)
    for side, own in members.items():
        own["name_id"] = name_ids[side][own["name_id"]].astype(np.int32)
    result = _verdict(a, b)
    result["categories"] = [
        {"name": name, "a_us": before, "b_us": after, "delta_us": after - before}
        for name in CATEGORIES
        for before, after in [[summary[f"{name}_us"] for summary in summaries]]
    ]
    advice = a.advice() + b.advice() if result["verdict"] == "unclear" else []
    return result | {
        "headline": verdict_text.headline(
            result, a.steps.marked or b.steps.marked, _device_times(a, b)
        ),
        "cause": verdict_text.cause(result, ops),
        "confidence": verdict_text.confidence(result),
        "notes": a.notes() + b.notes() + _mismatches(a, b) + advice,
        "a": summaries[0],
        "b": summaries[1],
        "memory": _memory_changes(a, b),
        "ops": ops,
        "members": members,
    }


def against_baseline(baseline: Choice, run: Choice) -> dict[str, Any]:
    """One row of a table of many runs."""
    a = compared_steps("the baseline", baseline.trace, baseline.steps, baseline.marker)
    b = compared_steps("this run", run.trace, run.steps, run.marker)
    summary = b.summary()
    del summary["shown"]
    return _verdict(a, b) | summary | {"notes": [note[0].upper() + note[1:] for note in b.notes()]}


def _verdict(a: ComparedSteps, b: ComparedSteps) -> dict[str, Any]:
    verdict, interval = judge_steps(a, b)
    before, after = (sum(side.durations.tolist()) / len(side.chosen) / PS_PER_US for side in (a, b))
    interval_us = interval and [end / PS_PER_US for end in interval]
    return {
        "verdict": verdict,
        "a_step_us": before,
        "b_step_us": after,
        "delta_us": after - before,
        "delta_percent": 100 * (after - before) / before if before else None,
        "interval_us": interval_us,
        "interval_percent": [100 * us / before for us in interval_us]
        if interval_us and before
        else None,
    }


def _device_times(a: ComparedSteps, b: ComparedSteps) -> list[float]:
    """Each side's busy time per step, where that changed and the steps do not show it."""
    if not devices_disagree(a, b, judge(a.durations, b.durations)):
        return []
    return [float(side.steps.device_busy[side.chosen].mean()) / PS_PER_US for side in (a, b)]


def _mismatches(a: ComparedSteps, b: ComparedSteps) -> list[str]:
    """Differences in how the two were recorded, which look like differences in the program."""
    notes = []
    for one, other in ((a, b), (b, a)):
        if one.trace.has_work("device") and not other.trace.has_work("device"):
            notes.append(f"Only {one.label} has device work, so the categories differ in meaning.")
        if _traces_python(one.trace) and not _traces_python(other.trace):
            notes.append(f"Only {one.label} traces Python calls, which itself takes time.")
    if a.steps.on_device != b.steps.on_device and a.steps.marked and b.steps.marked:
        notes.append("One side's steps are timed on the host, and the other's on the device.")
    return notes


def _traces_python(trace: Trace) -> bool:
    names = trace.names
    return "python_function" in names.category or any(t.startswith("$") for t in names.text)


def _memory_changes(a: ComparedSteps, b: ComparedSteps) -> list[dict[str, Any]]:
    before, after = a.memory_peaks(), b.memory_peaks()
    return [
        {
            "allocator": name,
            "a_peak_bytes": before.get(name),
            "b_peak_bytes": after.get(name),
            "delta_bytes": after[name] - before[name] if name in before and name in after else None,
        }
        for name in before | after
    ]
