"""The page itself, and its list of profiles."""

from functools import lru_cache
from importlib.resources import files

from werkzeug import Response

from tb_timeline_plugin.catalog.files import printable
from tb_timeline_plugin.catalog.scan import Entry
from tb_timeline_plugin.server.query import Query
from tb_timeline_plugin.server.responses import Route

_KEPT_DESCRIPTIONS = 1 << 16


def bundle(_: Query) -> Response:
    script = files("tb_timeline_plugin").joinpath("static", "index.js").read_bytes()
    return Response(script, mimetype="text/javascript")


def profiles(query: Query) -> object:
    catalog = query.catalog
    catalog.refresh(force=query.flag("refresh"))
    catalog.wait_for_scan()
    scanning = catalog.scanning  # Before the entries, which are complete once it is false.
    return {
        "profiles": [_describe(entry) for entry in sorted(catalog.entries(), key=_by_run)],
        "captures": [
            _describe(entry) | {"members": [member.id for member in members]}
            for entry, members in catalog.captures()
        ],
        "scanning": scanning,
        "logdirs": [printable(logdir.location) for logdir in catalog.logdirs],
        "problems": catalog.problems,
    }


def _by_run(entry: Entry) -> tuple[str, str]:
    return entry.run, entry.name


@lru_cache(_KEPT_DESCRIPTIONS)  # Each poll during a scan takes its time from that scan.
def _describe(entry: Entry) -> dict[str, object]:
    return {
        "id": entry.id,
        "run": entry.run,
        "name": entry.name,
        "format": entry.source.format,
        "modified": max(file.modified_ns for file in entry.source.files) / 1e9,
        "bytes": sum(file.size for file in entry.source.files),
        "version": entry.source.version,
    }


ROUTES: dict[str, Route] = {"index.js": bundle, "profiles": profiles}
