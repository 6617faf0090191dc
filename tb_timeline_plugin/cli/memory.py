"""The `memory` command."""

__lazy_modules__ = [
    "tb_timeline_plugin.analysis.memory.live",
    "tb_timeline_plugin.analysis.memory.peaks",
    "tb_timeline_plugin.analysis.units",
    "tb_timeline_plugin.formats.allocations",
    "tb_timeline_plugin.model.trace",
]

import math
from typing import Annotated

import typer

from tb_timeline_plugin.analysis.memory.live import live_memory
from tb_timeline_plugin.analysis.memory.peaks import (
    allocators_by_peak,
    memory_row,
    step_memory_rows,
)
from tb_timeline_plugin.analysis.units import to_ps
from tb_timeline_plugin.cli.options import AsCsv, AsJson, ProfilePath
from tb_timeline_plugin.cli.output import format_cell, open_with_progress, print_rows, warn
from tb_timeline_plugin.errors import UsageError
from tb_timeline_plugin.formats.allocations import describe_allocations
from tb_timeline_plugin.model.trace import Trace

_PEAK_COLUMNS = (
    *("allocator", "peak_bytes", "peak_at_us", "peak_step"),
    *("start_bytes", "end_bytes", "growth_per_step_bytes"),
)
_STEP_COLUMNS = ("step", "peak_bytes", "peak_at_us", "allocated_bytes", "end_bytes", "growth_bytes")
_LIVE_COLUMNS = ("name", "within", "shape", "dtype", "count", "size_bytes", "never_freed_bytes")
_NO_MEMORY = (
    "note: the profile has no memory events. PyTorch records them with profile_memory=True, and "
    "TensorFlow on a CPU with TF_CPU_ALLOCATOR_USE_BFC=true. JAX records them only on accelerators."
)


def memory(
    path: ProfilePath,
    live: Annotated[bool, typer.Option("--live", help="What is live at the peak, by op.")] = False,
    blocks: Annotated[bool, typer.Option("--blocks", help="As --live, block by block.")] = False,
    at_us: Annotated[float | None, typer.Option(help="As --live, at this time.")] = None,
    steps: Annotated[bool, typer.Option("--steps", help="Peak and growth of each step.")] = False,
    allocator: Annotated[
        str | None, typer.Option(help="For --live and --steps, the highest peak's by default.")
    ] = None,
    json: AsJson = False,
    csv: AsCsv = False,
) -> None:
    """Show each allocator's peak, what is live at it, or the growth from step to step."""
    live = live or blocks or at_us is not None
    if live and steps:
        raise UsageError("choose one of --live and --steps")
    if at_us is not None and not math.isfinite(at_us):
        raise UsageError("--at-us must be a finite number")
    trace = open_with_progress(path).trace
    chosen = _allocators_named(trace, allocator)
    if not chosen:
        warn(_NO_MEMORY)
    for notice in trace.notices:
        if notice.kind == "memory_from_zero":
            warn(f"note: {notice.message}")

    if steps:
        step_rows = step_memory_rows(trace, chosen[0]) if chosen else []
        print_rows(_STEP_COLUMNS, step_rows, json, csv)
    elif live and chosen:
        at = None if at_us is None else to_ps(at_us)
        held = live_memory(trace, chosen[0], describe_allocations, at, "block" if blocks else "op")
        total, time = format_cell("_bytes", held["total_bytes"]), format_cell("_us", held["at_us"])
        warn(f"{trace.memory.allocators[chosen[0]]} holds {total} at {time}")
        if held["paired_by_size"]:
            warn("note: the file has no addresses, so frees are matched to blocks by their size.")
        print_rows(_LIVE_COLUMNS, held["rows"], json, csv)
    else:
        rows = [memory_row(trace, each) for each in chosen]
        print_rows(_LIVE_COLUMNS if live else _PEAK_COLUMNS, rows, json, csv)


def _allocators_named(trace: Trace, name: str | None) -> list[int]:
    names = trace.memory.allocators
    chosen = [each for each in allocators_by_peak(trace) if name in (None, names[each])]
    if names and not chosen:
        raise UsageError(f"the profile has no allocator {name}; it has {', '.join(names)}")
    return chosen
