"""Tables of steps and ops, flame graphs, and comparisons."""

from typing import Any

from werkzeug import Response

from tb_timeline_plugin.analysis.compare.comparison import Choice, against_baseline, compare_steps
from tb_timeline_plugin.analysis.compare.op_changes import CHANGE_COLUMNS
from tb_timeline_plugin.analysis.ops.flame import flame_graph
from tb_timeline_plugin.analysis.ops.groups import GROUPINGS
from tb_timeline_plugin.analysis.ops.table import OP_COLUMNS, op_table
from tb_timeline_plugin.analysis.steps.breakdown import step_columns, step_summary
from tb_timeline_plugin.analysis.steps.markers import marker_candidates, steps_of
from tb_timeline_plugin.analysis.steps.table import choose_steps
from tb_timeline_plugin.analysis.timeline.details import placed
from tb_timeline_plugin.analysis.work import Part, longest_call
from tb_timeline_plugin.formats import arguments_of
from tb_timeline_plugin.model.trace import SIDES, Trace
from tb_timeline_plugin.server.query import Query
from tb_timeline_plugin.server.responses import Route
from tb_timeline_plugin.spreadsheet import as_csv
from tb_timeline_plugin.store.background import Converting
from tb_timeline_plugin.tables import Table


def steps(query: Query) -> object:
    trace, marker = query.trace(), _optional(query, "marker")
    columns, own = step_columns(trace, marker), steps_of(trace, marker)
    if query.flag("csv"):
        return _download("steps", Table.of_columns(columns), query)
    summary = step_summary(trace, marker, choose_steps(own, "steady"))
    return {"marked": own.marked, "summary": summary, "steps": _for_page(columns)}


def step_markers(query: Query) -> object:
    return {"candidates": marker_candidates(query.trace())}


def ops(query: Query) -> object:
    trace = query.trace()
    on = query.choice("on", SIDES) if "on" in query else None
    grouping = query.choice("by", GROUPINGS)
    table = op_table(trace, arguments_of, _part(query, trace), grouping, on)
    if query.flag("csv"):
        return _download("ops", Table.of_columns(table.columns, OP_COLUMNS), query)
    return {"ops": _for_page(table.columns), "rates_are_sampled": table.rates_are_sampled}


def one_call(query: Query) -> object:
    trace = query.trace()
    names = query.indexes("names", len(trace.names.text))
    found = placed(
        trace, longest_call(trace, query.choice("on", SIDES), _part(query, trace), names)
    )
    return {"slice": found[0] if found else None}


def flame(query: Query) -> object:
    trace = query.trace()
    part = _part(query, trace)
    sides = [query.choice("on", SIDES)] if "on" in query else SIDES
    return {side: flame_graph(trace, part, side) for side in sides}


def compare(query: Query) -> object:
    result = compare_steps(*_choices(query))
    if query.flag("csv"):
        return _download("compare", Table.of_columns(result["ops"], CHANGE_COLUMNS), query)
    return result


def run_summary(query: Query) -> object:
    return against_baseline(*_choices(query))


def _choices(query: Query) -> list[Choice]:
    def choice(side: str) -> Choice:
        trace = query.trace(side)
        steps, marker = (_optional(query, f"{side}_{option}") for option in ("steps", "marker"))
        return Choice(trace, steps, marker, arguments_of if query.flag("by_launcher") else None)

    try:
        one = choice("a")
    except Converting:
        query.trace("b")  # So that both convert at once.
        raise
    return [one, choice("b")]


def _optional(query: Query, name: str) -> str | None:
    return query.text(name, "") or None


def _part(query: Query, trace: Trace) -> Part:
    steps = _optional(query, "steps")
    return Part(
        steps,
        steps and _optional(query, "marker"),
        query.time_range(trace) if "start_us" in query or "end_us" in query else None,
        tuple(query.indexes("tracks", len(trace.tracks))) if "tracks" in query else None,
    )


def _for_page(columns: dict[str, Any]) -> dict[str, Any]:
    """JavaScript has arrays for neither booleans nor plain 64-bit integers."""
    types = {"bool": "uint8", "int64": "float64"}
    return {
        key: own if isinstance(own, list) else own.astype(types.get(own.dtype.name, own.dtype))
        for key, own in columns.items()
    }


def _download(name: str, table: Table, query: Query) -> Response:
    wanted = query.text("filter", "").lower()
    rows = (row for row in table if wanted in row.get("name", wanted).lower())
    headers = {"Content-Disposition": f'attachment; filename="{name}.csv"'}
    return Response(as_csv(table.columns, rows), mimetype="text/csv", headers=headers)


ROUTES: dict[str, Route] = {
    "steps": steps,
    "step_markers": step_markers,
    "ops": ops,
    "longest_call": one_call,
    "flame": flame,
    "compare": compare,
    "run_summary": run_summary,
}
