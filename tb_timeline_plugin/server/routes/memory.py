"""The Memory view."""

from tb_timeline_plugin.analysis.memory.live import GROUPINGS, live_memory
from tb_timeline_plugin.analysis.memory.peaks import (
    allocators_by_peak,
    memory_row,
    step_memory_rows,
)
from tb_timeline_plugin.errors import NotFoundError
from tb_timeline_plugin.formats.allocations import describe_allocations
from tb_timeline_plugin.model.trace import Trace
from tb_timeline_plugin.server.query import Query
from tb_timeline_plugin.server.responses import Route

MAX_LIVE_ROWS = 5_000


def allocators(query: Query) -> object:
    trace = query.trace()
    counters = [index for index, each in enumerate(trace.counters.series) if each.unit == "bytes"]
    return {
        "allocators": [
            {"id": allocator, "counter": counters[allocator], **memory_row(trace, allocator)}
            for allocator in allocators_by_peak(trace)
        ]
    }


def steps(query: Query) -> object:
    trace = query.trace()
    return {"steps": step_memory_rows(trace, _allocator(query, trace))}


def live(query: Query) -> object:
    by, trace = query.choice("by", GROUPINGS), query.trace()
    at = query.time("at_us", 0) if query.text("at_us", "") else None
    return live_memory(trace, _allocator(query, trace), describe_allocations, at, by, MAX_LIVE_ROWS)


def _allocator(query: Query, trace: Trace) -> int:
    if (allocator := query.integer("allocator")) not in allocators_by_peak(trace):
        raise NotFoundError("The profile has no allocator with this id.")
    return allocator


ROUTES: dict[str, Route] = {"memory": allocators, "memory_steps": steps, "memory_live": live}
