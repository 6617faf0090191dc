"""What the viewer draws, and how it finds its way."""

from functools import lru_cache

import numpy as np

from tb_timeline_plugin.analysis.subsets import fault_slices, whereabouts
from tb_timeline_plugin.analysis.timeline.arrows import count_data_flows, data_arrows
from tb_timeline_plugin.analysis.timeline.details import details, placed
from tb_timeline_plugin.analysis.timeline.neighbours import DIRECTIONS, nearest, neighbour
from tb_timeline_plugin.analysis.timeline.origin import launched, origin
from tb_timeline_plugin.analysis.timeline.overview import overview
from tb_timeline_plugin.analysis.timeline.search import Search, hits_around
from tb_timeline_plugin.analysis.timeline.window import window
from tb_timeline_plugin.catalog.scan import Source
from tb_timeline_plugin.errors import NotFoundError
from tb_timeline_plugin.formats import arguments_of
from tb_timeline_plugin.model.trace import Trace
from tb_timeline_plugin.server.query import Query
from tb_timeline_plugin.server.responses import Route
from tb_timeline_plugin.store.background import BackgroundStore, Converting
from tb_timeline_plugin.store.messages import Status

MAX_WIDTH = 32_768

# Arguments are scanned only while a request waits, so a search that nobody wants any more stops.
_SCAN_S = 0.2
_KEPT_SEARCHES = 8


def profile_overview(query: Query) -> object:
    source = query.source()
    trace = query.store.open(source, query.flag("retry"))
    return overview(trace) | {
        "version": source.version,
        "fault_times_us": whereabouts(trace, fault_slices(trace)),
        "data_flows": count_data_flows(trace),
    }


def slices(query: Query) -> object:
    width = query.integer("width", range(1, MAX_WIDTH + 1), default=1000)
    trace = query.trace()
    tracks = query.indexes("tracks", len(trace.tracks))
    counters = query.indexes("counters", len(trace.counters.series))
    subset = None
    if "q" in query:
        subset = _finished_search(query).hits
    elif query.flag("faults"):
        subset = fault_slices(trace)
    return window(trace, *query.time_range(trace), width, tracks, counters, subset)


def one_slice(query: Query) -> object:
    trace = query.trace()
    slice_id = _slice_id(query, trace)
    return details(trace, slice_id, arguments_of(trace, np.array([slice_id]))[0]) | {
        "origin": origin(trace, slice_id, arguments_of),
        "launched": launched(trace, slice_id),
    }


def dataflow(query: Query) -> object:
    trace = query.trace()
    return data_arrows(trace, *query.time_range(trace))


def search(query: Query) -> object:
    trace = query.trace()
    anchor = _slice_id(query, trace) if "id" in query else None
    start = query.time_range(trace)[0] if anchor is None else int(trace.slices.start[anchor])
    found = _finished_search(query)
    return hits_around(trace, found.hits, start, anchor) | {"in_arguments": found.in_arguments}


def slice_beside(query: Query) -> object:
    trace = query.trace()
    direction = query.choice("direction", DIRECTIONS)
    return _one_place(trace, neighbour(trace, _slice_id(query, trace), direction))


def slice_near(query: Query) -> object:
    trace = query.trace()
    track = query.integer("track", range(len(trace.tracks)))
    return _one_place(trace, nearest(trace, track, sum(query.time_range(trace)) // 2))


def _one_place(trace: Trace, slice_id: int | None) -> object:
    return {"slice": None if slice_id is None else placed(trace, np.array([slice_id]))[0]}


def _slice_id(query: Query, trace: Trace) -> int:
    if not 0 <= (slice_id := query.integer("id")) < len(trace.slices):
        raise NotFoundError("The profile has no slice with this id.")
    return slice_id


@lru_cache(_KEPT_SEARCHES)
def _search_in(store: BackgroundStore, source: Source, text: str, in_arguments: bool) -> Search:
    trace = store.open(source)
    return Search(trace, text, in_arguments, arguments_of)


def _finished_search(query: Query) -> Search:
    found = _search_in(query.store, query.source(), query.text("q"), query.flag("arguments"))
    if (progress := found.advance(_SCAN_S)) < 1:
        raise Converting(Status(progress=progress, stage="Searching arguments"))
    return found


ROUTES: dict[str, Route] = {
    "overview": profile_overview,
    "slices": slices,
    "slice": one_slice,
    "dataflow": dataflow,
    "search": search,
    "neighbour": slice_beside,
    "nearest": slice_near,
}
