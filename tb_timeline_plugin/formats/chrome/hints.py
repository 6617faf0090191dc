"""What an export says of itself that Chrome's format has no place for.

Hints are the arguments of metadata events, which other viewers ignore. They refer to a slice by its
position among the file's slices. So does the id of a flow: source * slices + target.
"""

from collections.abc import Iterable
from typing import Annotated, Any, NamedTuple

import msgspec
from msgspec import Meta, Struct

from tb_timeline_plugin.model.assembly.draft import TIME_LIMIT_PS
from tb_timeline_plugin.model.notices import Notice, Notices
from tb_timeline_plugin.model.trace import FlowKind, Kind, Role, Side

EVENT_NAME = "tb_timeline"
FLOW_CATEGORIES = {FlowKind.LINK: "Link", FlowKind.LAUNCH: "Launch", FlowKind.DATA: "DataFlow"}
ALLOCATOR_CATEGORY = "Memory"

Int64 = Annotated[int, Meta(ge=-(2**63), le=2**63 - 1)]


class ProcessHint(NamedTuple):
    pid: Int64
    name: str
    side: Side


class TrackHint(NamedTuple):
    pid: int
    tids: list[int]
    name: str
    role: Role
    nests: bool


class AggregateHint(NamedTuple):
    name: str
    side: Side
    calls: Annotated[int, Meta(ge=0, le=2**62)]
    total_ps: Annotated[int, Meta(ge=0, le=TIME_LIMIT_PS)]


class AllocationsHint(NamedTuple):
    pid: int
    allocator: str
    # A slice, the change, the total and the address.
    rows: list[tuple[Int64, Int64, Int64, Int64]]


class Hints(Struct, omit_defaults=True):
    """The first event has all but the allocations, which follow a batch at a time."""

    slices: Int64 | None = None
    processes: list[ProcessHint] = []
    tracks: list[TrackHint] = []
    # The text, category and kind of each name that is not plain work.
    kinds: list[tuple[str, str, Kind]] = []
    # A slice, and the number of the step that it marks.
    markers: list[tuple[Int64, Int64]] = []
    aggregates: list[AggregateHint] = []
    allocations: list[AllocationsHint] = []
    notices: list[Notice] = []


def read_hints(arguments: Iterable[dict[str, Any]], notices: Notices) -> Hints | None:
    """None unless the file is an export."""
    try:
        first, *others = msgspec.convert(list(arguments), list[Hints]) or [Hints()]
    except msgspec.ValidationError:
        notices.add("bad_hints", "The export's own description is damaged, so it is ignored.")
        return None
    for other in others:
        first.allocations += other.allocations
    # Joined exports use each other's pids and positions.
    is_single = all(other.slices is None for other in others)
    return first if first.slices is not None and is_single else None
