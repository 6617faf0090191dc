"""The table of a capture's ranks."""

from tb_timeline_plugin.analysis.ranks import rank_table
from tb_timeline_plugin.server.query import Query
from tb_timeline_plugin.server.responses import Route


def ranks(query: Query) -> object:
    capture, ids = query.catalog.capture_of(query.text("profile"))
    outcomes = query.store.get_digests(capture, query.flag("retry"))
    table = rank_table(dict(zip(capture.labels, outcomes, strict=True)))
    id_of = dict(zip(capture.labels, ids, strict=True))
    return table | {"ranks": [row | {"profile": id_of[row["rank"]]} for row in table["ranks"]]}


ROUTES: dict[str, Route] = {"ranks": ranks}
