"""Thin routes over the catalog and the analyses. docs/http.md describes them."""

from tb_timeline_plugin.server.responses import Route
from tb_timeline_plugin.server.routes import (
    comparing,
    export,
    memory,
    numerics,
    page,
    ranks,
    timeline,
)

ROUTES: dict[str, Route] = {
    name: route
    for each in (page, timeline, comparing, memory, ranks, numerics, export)
    for name, route in each.ROUTES.items()
}
