"""Prints results as a table, JSON or CSV."""

__lazy_modules__ = ["rich.console", "rich.progress", "tb_timeline_plugin.api.profile"]

import json
import shlex
import shutil
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from rich.console import Console
from rich.progress import Progress

from tb_timeline_plugin.api.profile import Profile, open_profile
from tb_timeline_plugin.errors import UsageError
from tb_timeline_plugin.spreadsheet import as_csv, without_controls

Row = Mapping[str, Any]

_MIN_NAME_WIDTH = 24
_PIPED_NAME_WIDTH = 120


def print_json(value: object) -> None:
    print(json.dumps(value))


def check_one_form(json_: bool, csv: bool) -> None:
    if json_ and csv:
        raise UsageError("choose one of --json and --csv")


def print_rows(columns: Sequence[str], rows: Sequence[Row], json_: bool, csv: bool) -> None:
    check_one_form(json_, csv)
    if json_:
        print_json(rows)
    elif csv:
        sys.stdout.write(as_csv(columns, rows))
    else:
        print_table(columns, rows)


def print_table(columns: Sequence[str], rows: Sequence[Row], right: Sequence[str] = ()) -> None:
    """Laid out here because rich takes a minute over 100,000 rows. Long names are shortened.

    `right` names the columns of text that are aligned like numbers.
    """
    cells = [[_heading(key), *(format_cell(key, row[key]) for row in rows)] for key in columns]
    widths = [max(map(len, column)) for column in cells]
    if "name" in columns:
        name = columns.index("name")
        room = shutil.get_terminal_size().columns - sum(widths) + widths[name] - 2 * len(widths)
        limit = max(room, _MIN_NAME_WIDTH) if sys.stdout.isatty() else _PIPED_NAME_WIDTH
        widths[name] = min(widths[name], limit)
        cells[name] = [_fitted(cell, widths[name]) for cell in cells[name]]
    for key, column, width in zip(columns, cells, widths, strict=True):
        is_text = not rows or (isinstance(rows[0][key], str) and key not in right)
        align = str.ljust if is_text else str.rjust
        column[:] = [align(cell, width) for cell in column]
    print("\n".join("  ".join(line).rstrip() for line in zip(*cells, strict=True)))


def _fitted(name: str, width: int) -> str:
    """Names in one table tend to share their beginning, so the cut is in the middle."""
    tail = width // 3
    return name if len(name) <= width else f"{name[: width - tail - 1]}…{name[-tail:]}"


def format_cell(key: str, value: Any) -> str:
    """The key's ending gives the unit."""
    if value is None:
        return "-"
    if key.endswith("_us"):
        return format_duration(value)
    if key.endswith("_bytes"):
        return _scaled(value, (("GiB", 1 << 30), ("MiB", 1 << 20), ("KiB", 1 << 10)), "B")
    if key.endswith("_per_s"):
        unit = "FLOP/s" if key.startswith("flops") else "B/s"
        prefixes = (("P", 1e15), ("T", 1e12), ("G", 1e9), ("M", 1e6), ("k", 1e3))
        return _scaled(value, [(prefix + unit, size) for prefix, size in prefixes], unit)
    if key in ("share", "coverage"):
        return f"{value:.1%}"
    return f"{value:,}" if key in ("count", "slices") else without_controls(str(value))


def format_duration(microseconds: float) -> str:
    return _scaled(microseconds * 1000, (("s", 1e9), ("ms", 1e6), ("µs", 1e3)), "ns")


def _scaled(value: float, units: Sequence[tuple[str, float]], smallest: str) -> str:
    for unit, size in units:
        if abs(value) >= size:
            return f"{value / size:,.2f} {unit}"
    return f"{value:.0f} {smallest}"


def _heading(key: str) -> str:
    return key.removesuffix("_us").removesuffix("_bytes").replace("_per_s", "/s").replace("_", " ")


def warn(text: str) -> None:
    print(without_controls(text), file=sys.stderr)


@contextmanager
def progress_bar() -> Iterator[Callable[[float, str], None]]:
    if not sys.stderr.isatty():
        yield lambda *_: None
        return

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=1, visible=False)
        yield lambda done, stage: bar.update(task, completed=done, description=stage, visible=True)


def open_with_progress(path: str, warn_of_notices: bool = True) -> Profile:
    """Notices that bear on the numbers go to standard error."""
    with progress_bar() as report:
        profile = open_profile(path, report)
    for notice in profile.trace.notices if warn_of_notices else ():
        if notice.severity != "info" or notice.kind == "no_step_markers":
            warn(f"note: {notice.message}" + f" ({notice.count:,})" * (notice.count > 1))
    return profile


def suggest_markers(profile: Profile) -> None:
    for row in [] if profile.trace.steps.marked else profile.step_markers()[:3]:
        runs = f"{row['count']:,} runs of about {format_duration(row['median_us'])}"
        warn(f"note: try --step-marker {shlex.quote(row['name'])} ({runs})")
