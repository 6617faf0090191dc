"""Commands that list profiles and print one profile's tables."""

__lazy_modules__ = [
    "tb_timeline_plugin.analysis.ops.groups",
    "tb_timeline_plugin.catalog.locate",
    "tb_timeline_plugin.model.trace",
]

from typing import Annotated, cast

import typer

from tb_timeline_plugin.analysis.ops.groups import Grouping
from tb_timeline_plugin.catalog.locate import errors_naming, list_profiles
from tb_timeline_plugin.cli.options import AsCsv, AsJson, ProfilePath, StepMarker
from tb_timeline_plugin.cli.output import (
    format_cell,
    open_with_progress,
    print_json,
    print_rows,
    print_table,
    suggest_markers,
    warn,
)
from tb_timeline_plugin.model.trace import Side

Detail = Annotated[bool, typer.Option("--detail", help="With --json, give every column.")]


def list_logdir(
    logdir: Annotated[str, typer.Argument(metavar="LOGDIR", help="A folder or URL.")],
    json: AsJson = False,
    csv: AsCsv = False,
) -> None:
    """List the profiles under a logdir."""
    with errors_naming(logdir):
        entries, scanner = list_profiles(logdir)
    for problem in scanner.problems:
        warn(f"note: {problem}")
    rows = [
        {"id": e.id, "run": e.run, "name": e.name, "format": e.source.format, "path": e.path}
        for e in entries
    ]
    print_rows(("id", "run", "name", "format", "path"), rows, json, csv)


def info(path: ProfilePath, json: AsJson = False) -> None:
    """Show a profile's format, size and notices."""
    summary = open_with_progress(path, warn_of_notices=False).info()
    if json:
        print_json(summary)
        return
    for key in ("format", "producer", "slices", "duration_us"):
        print(f"{key.removesuffix('_us'):9} {format_cell(key, summary[key]) or 'unknown'}")
    for notice in summary["notices"]:
        message = format_cell("message", notice["message"])
        print(f"{notice['severity']:9} {message} ({notice['count']:,})")


def steps(
    path: ProfilePath,
    step_marker: StepMarker = None,
    detail: Detail = False,
    json: AsJson = False,
    csv: AsCsv = False,
) -> None:
    """Show each step's duration, and what it was spent on."""
    profile = open_with_progress(path)
    rows = profile.steps(step_marker=step_marker, detail=detail or not json)
    if not step_marker:
        suggest_markers(profile)
    if json or csv:
        print_rows(rows.columns, rows, json, csv)
        return
    for row in rows:
        row["note"] = "warm-up" if row["warm_up"] else "slow" if row["outlier"] else ""
    print_table([*(key for key in rows.columns if key not in ("warm_up", "outlier")), "note"], rows)


def ops(
    path: ProfilePath,
    step: Annotated[
        str | None, typer.Option(metavar="STEPS", help="Only these steps: 3, 5-9 or steady.")
    ] = None,
    by: Annotated[
        str, typer.Option(metavar="GROUP", help="name, type, scope, shape or launcher.")
    ] = "name",
    on: Annotated[str | None, typer.Option(metavar="SIDE", help="Only host or device.")] = None,
    step_marker: StepMarker = None,
    detail: Detail = False,
    json: AsJson = False,
    csv: AsCsv = False,
) -> None:
    """Show each op's calls, total time and self time."""
    profile = open_with_progress(path)
    rows = profile.ops(
        step,
        by=cast(Grouping, by),
        on=cast(Side, on),
        step_marker=step_marker,
        detail=detail or not json,
    )
    if json or csv:
        print_rows(rows.columns, rows, json, csv)
        return
    rates = [key for key in ("flops_per_s", "bytes_per_s") if any(row[key] for row in rows)]
    times = ("total_us", "self_us", "median_us", "p95_us")
    print_table(("name", "on", "count", *times, "share", *rates), rows)
