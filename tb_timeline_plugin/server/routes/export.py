"""A profile as Chrome trace JSON."""

import re

from werkzeug import Response

from tb_timeline_plugin.export.stream import chrome_trace, gzipped
from tb_timeline_plugin.server.query import Query
from tb_timeline_plugin.server.responses import Route

_SUFFIXES = re.compile(r"(\.(xplane|pb|pbtxt|pt|trace|json|gz))+$", re.IGNORECASE)
_MAX_NAME_LENGTH = 100


def export_trace(query: Query) -> Response:
    trace, is_gzipped = query.trace(), query.flag("gzip")
    step = query.integer("step") if "step" in query else None
    has_window = "start_us" in query or "end_us" in query
    pieces = chrome_trace(
        trace,
        step=step,
        window=query.time_range(trace) if has_window else None,
        dataflow="dataflow" not in query or query.flag("dataflow"),
        memory="memory" not in query or query.flag("memory"),
        pretty=query.flag("pretty"),
    )
    stem = _SUFFIXES.sub("", query.source().files[0].name)
    stem = re.sub(r"[^A-Za-z0-9.-]+", "_", stem)[:_MAX_NAME_LENGTH].strip("._") or "profile"
    part = "-window" * has_window if step is None else f"-step{step}"
    name = f"{stem}{part}.trace.json" + ".gz" * is_gzipped
    return Response(
        gzipped(pieces) if is_gzipped else pieces,
        mimetype="application/gzip" if is_gzipped else "application/json",
        headers={"Content-Disposition": f'attachment; filename="{name}"'},
    )


ROUTES: dict[str, Route] = {"trace": export_trace}
