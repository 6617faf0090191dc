"""Commands that compare profiles."""

__lazy_modules__ = [
    "tb_timeline_plugin.analysis.ops.names",
    "tb_timeline_plugin.api",
    "tb_timeline_plugin.api.comparing",
]

import math
from typing import Annotated, Any

import typer

from tb_timeline_plugin.analysis.ops.names import short_name
from tb_timeline_plugin.api import comparing as api
from tb_timeline_plugin.api.comparing import Comparison
from tb_timeline_plugin.cli.options import AsCsv, AsJson, StepMarker
from tb_timeline_plugin.cli.output import (
    check_one_form,
    format_cell,
    open_with_progress,
    print_json,
    print_rows,
    print_table,
    suggest_markers,
    warn,
)
from tb_timeline_plugin.errors import UsageError
from tb_timeline_plugin.spreadsheet import without_controls

Steps = Annotated[
    str | None,
    typer.Option(
        metavar="STEPS", help="3, 5-9, 1,4-6, all or typical. [default: all but the warm-up]"
    ),
]

_NAME_WIDTH = 64
_COLOURS = {"slower": "red", "faster": "green", "unclear": "yellow"}
_WHY = {"slower": "slower per call", "faster": "faster per call"}


def compare(
    a: Annotated[str, typer.Argument(metavar="A", help="The baseline: a file or a folder.")],
    b: Annotated[str, typer.Argument(metavar="B", help="The profile to judge. It may be A.")],
    a_steps: Steps = None,
    b_steps: Steps = None,
    step_marker: StepMarker = None,
    by_launcher: Annotated[
        bool, typer.Option("--by-launcher", help="Count kernels as the op that launched them.")
    ] = False,
    fail_over: Annotated[
        float | None,
        typer.Option(
            metavar="PERCENT", help="Exit with 1 if B is slower beyond noise, by more than this."
        ),
    ] = None,
    top: Annotated[int, typer.Option(min=0, help="How many ops the report lists.")] = 12,
    json: AsJson = False,
    csv: AsCsv = False,
) -> None:
    """Say whether B's steps take longer than A's, and which ops are to blame."""
    check_one_form(json, csv)
    if fail_over is not None and not 0 <= fail_over < math.inf:
        raise UsageError("--fail-over takes a percentage of 0 or more")
    first, second = (open_with_progress(path, warn_of_notices=False) for path in (a, b))
    result = api.compare(
        first, second, a_steps, b_steps, step_marker=step_marker, by_launcher=by_launcher
    )
    if json:
        print_json(result)
    elif csv:
        print_rows(result.ops.columns, result.ops, json, csv)
    else:
        _report(result, a, b, top)
    for note in result.notes if json or csv else ():
        warn(f"note: {note}")
    if not step_marker:
        suggest_markers(second if first.trace.steps.marked else first)
    if fail_over is not None and result.fails_over(fail_over):
        warn(f"failed: the limit is {fail_over:g}%. {result.headline}")
        raise typer.Exit(1)
    if fail_over is not None and result.verdict == "unclear":
        warn("note: the gate passes because the verdict is unclear")


def _report(result: Comparison, a: str, b: str, top: int) -> None:
    typer.secho(result.headline, fg=_COLOURS.get(result.verdict), bold=True)
    for line in filter(None, (result.cause, result.confidence, *result.notes)):
        print(without_controls(line))
    print()
    for label, path, side in (("A", a, result.a), ("B", b, result.b)):
        steps = f"{side['steps']:,} of {side['of_steps']:,} steps: {side['numbers']}"
        print(f"{label}  {without_controls(path)}  ({steps if side['marked'] else 'all of it'})")

    print()
    rows = [row | {"category": row["name"]} for row in result.categories]
    rows = [row for row in rows if row["a_us"] or row["b_us"]]
    total = {"category": "step", "a_us": result.a_step_us, "b_us": result.b_step_us}
    _print_changes(("category",), [*rows, total | {"delta_us": result.delta_us}], ())

    listed = [
        row | {"name": _name(row), "calls": _calls(row), "why": _why(row)}
        for row in result.ops[:top]
        if row["delta_us"]
    ]
    if listed and (rest := result.ops[len(listed) :]):
        sums = {key: sum(row[key] for row in rest) for key in ("a_us", "b_us", "delta_us")}
        listed.append({"name": f"({len(rest):,} more)", "on": "", "calls": "", "why": ""} | sums)
    if listed:
        print()
        _print_changes(("name", "on"), listed, ("calls", "why"))
    if result.memory:
        print()
        rows = [row | {"change": _signed("delta_bytes", row)} for row in result.memory]
        print_table(("allocator", "a_peak_bytes", "b_peak_bytes", "change"), rows, ("change",))


def _print_changes(
    before: tuple[str, ...], rows: list[dict[str, Any]], after: tuple[str, ...]
) -> None:
    rows = [row | {"change": _signed("delta_us", row)} for row in rows]
    print_table((*before, "a_us", "b_us", "change", *after), rows, ("change", "calls"))


def _signed(key: str, row: dict[str, Any]) -> str:
    return "+" * ((row[key] or 0) > 0) + format_cell(key, row[key])


def _name(row: dict[str, Any]) -> str:
    name = short_name(row["name"], _NAME_WIDTH)
    return f"{short_name(row['a_name'], _NAME_WIDTH)} -> {name}" if row["a_name"] else name


def _calls(row: dict[str, Any]) -> str:
    before, after = (f"{round(row[key], 1):,g}" for key in ("a_calls", "b_calls"))
    return before if before == after else f"{before} -> {after}"


def _why(row: dict[str, Any]) -> str:
    change = row["change"]
    if row["within_noise"] and change not in ("new", "gone"):
        return "within noise"
    if row["category"] == "idle":
        return "idle or untraced"
    return _WHY.get(change, change.replace("_", " "))


def runs(
    paths: Annotated[
        list[str], typer.Argument(metavar="BASELINE RUN...", help="Files or folders.")
    ],
    step_marker: StepMarker = None,
    json: AsJson = False,
    csv: AsCsv = False,
) -> None:
    """Show many runs' step times and breakdowns side by side, against the first."""
    for path in paths:
        open_with_progress(path, warn_of_notices=False)
    rows = api.compare_runs(*paths, step_marker=step_marker)
    for row in rows:
        for note in row["notes"]:
            warn(f"note: {row['name']}: {note}")
    if json or csv:
        print_rows(rows.columns, rows, json, csv)
        return
    for row in rows:
        row["change"] = "-" if row["delta_percent"] is None else f"{row['delta_percent']:+.1f}%"
    rows[0].update(verdict="baseline", change="")
    columns = ["change" if key == "delta_percent" else key for key in rows.columns]
    print_table(columns, rows, ("change",))
