"""The command that finds a dump's first Inf or NaN."""

__lazy_modules__ = [
    "tb_timeline_plugin.analysis.numerics.tensors",
    "tb_timeline_plugin.api.profile",
]

from collections.abc import Iterator
from typing import Annotated, Any

import typer

from tb_timeline_plugin.analysis.numerics.tensors import numerics_of
from tb_timeline_plugin.api.profile import Profile
from tb_timeline_plugin.cli.options import AsJson, ProfilePath
from tb_timeline_plugin.cli.output import Row, open_with_progress, print_json, warn
from tb_timeline_plugin.errors import UsageError
from tb_timeline_plugin.spreadsheet import without_controls

Line = tuple[str, str]

_LISTED_OPS = 6
_VERDICTS = {
    "fault": "an Inf or NaN was found",
    "unknown": "unknown: no fault is recorded, but the dump cannot rule one out",
    "by_design": "no fault: the only infinities are by design",
    "healthy": "healthy: no recorded tensor holds an Inf or NaN",
}
_ORIGINS = {
    "made": "made by this op",
    "inherited": "inherited from an input",
    "unknown": "unknown: not all of its inputs are recorded",
}


def numerics(
    path: ProfilePath,
    against: Annotated[
        str | None, typer.Option(metavar="OTHER", help="Find the first difference from this dump.")
    ] = None,
    tolerance: Annotated[
        float, typer.Option(help="The relative difference that full tensors may have.")
    ] = 0,
    fail_on_bad: Annotated[
        bool,
        typer.Option("--fail-on-bad", help="Exit with 1 on a fault, or if health is unknown."),
    ] = False,
    json: AsJson = False,
) -> None:
    """Find the first Inf or NaN in a TensorFlow debug dump, and its source line."""
    profile = _open_dump(path)
    result = profile.numerics(None if against is None else _open_dump(against), tolerance)
    if json:
        print_json(result)
    else:
        for label, text in _lines(result):
            print(f"{label:12}{without_controls(text)}")
    if fail_on_bad and result["verdict"] in ("fault", "unknown"):
        warn(f"failed: {_VERDICTS[result['verdict']]}")
        raise typer.Exit(1)


def _open_dump(path: str) -> Profile:
    profile = open_with_progress(path)
    try:
        numerics_of(profile.trace)
    except UsageError as error:
        raise UsageError(f"{path}: {error}") from None
    return profile


def _lines(result: dict[str, Any]) -> Iterator[Line]:
    yield "verdict", _VERDICTS[result["verdict"]]
    counts = [result[f"{key}tensors"] for key in ("", "checked_", "bad_")]
    yield "tensors", "{:,} recorded, {:,} checked, {:,} with an Inf or NaN".format(*counts)
    if result["by_design"]:
        yield "by design", _listed(result["by_design"], len(result["by_design"]))
    if fault := result["first_fault"]:
        yield "first fault", _placed(fault)
        yield "holds", _contents(fault)
        yield "origin", _ORIGINS[fault["origin"]]
        for each in fault["inputs"]:
            yield "input", f"{each['name']}, {_contents(each['tensor'] or each)}"
        yield "source", f"{fault['file']}:{fault['line']}" if fault["file"] else "not recorded"
        if fault["code"]:
            yield "", fault["code"]
        if fault["spread"]["count"]:
            yield "spread to", _listed(fault["spread"]["ops"], fault["spread"]["count"])
    if "difference" in result:
        yield from _difference_lines(result["difference"])


def _difference_lines(difference: dict[str, Any]) -> Iterator[Line]:
    compared = ", ".join(difference["compared"]) or "nothing"
    yield (
        "against",
        f"{difference['verdict']}; compared {compared} in {difference['pairs']:,} pairs",
    )
    if difference["only_a"] or difference["only_b"]:
        yield "unpaired", "{only_a:,} here, {only_b:,} in the other".format(**difference)
    if first := difference["first"]:
        yield "differs in", f"{first['what']}, first at {_placed(first['a'])}"
        yield "here", _contents(first["a"])
        yield "other", _contents(first["b"])
        if first["values"] and first["values"]["count"]:
            yield "values", "{count:,} differ; at {position}, {a} and {b}".format(**first["values"])


def _listed(rows: list[Row], count: int) -> str:
    names = [row["op_name"] or row["op_type"] or "unknown op" for row in rows[:_LISTED_OPS]]
    return ", ".join(names) + f" and {count - len(names):,} more" * (count > len(names))


def _placed(row: Row) -> str:
    op_type = row["op_type"] or "unknown type"
    name = f"{row['op_name']}:{row['slot']} ({op_type})" if row["op_name"] else f"{op_type} (eager)"
    return name + f", step {row['step']}" * (row["step"] is not None) + f", index {row['index']}"


def _contents(row: Row) -> str:
    labels = {"nan": "NaN", "pos_inf": "+Inf", "neg_inf": "-Inf"}
    labels |= {name: name for name in ("negative", "zero", "positive")}
    counts = ", ".join(f"{row[key]:,} {label}" for key, label in labels.items() if row.get(key))
    health = "Inf or NaN" if row["health"] == "fault" else row["health"].replace("_", " ")
    shape = row.get("shape")
    form = [row.get("dtype"), None if shape is None or None in shape else str(shape)]
    contents = f"{counts} of {row['size']:,}" if counts and row["size"] else health
    return ": ".join(filter(None, [" ".join(filter(None, form)), contents]))
