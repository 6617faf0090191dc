"""What a reader fills in: events in any order, on the file's own clock."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from tb_timeline_plugin.errors import check_limit
from tb_timeline_plugin.model.assembly.table import Natural, Table
from tb_timeline_plugin.model.columns import Column, Interner, opens_run
from tb_timeline_plugin.model.notices import Notices
from tb_timeline_plugin.model.numerics.tables import Numerics
from tb_timeline_plugin.model.trace import Aggregate, ArgumentContext, FlowKind, Kind, Process, Role

# 40 days. Readers clip starts and durations to this, so that no sum of two overflows.
TIME_LIMIT_PS = 40 * 86_400 * 10**12
MAX_TRACKS = 100_000


class Name(NamedTuple):
    text: str
    short: str = ""
    category: str = ""
    # None leaves it to what the text says.
    kind: Kind | None = None


@dataclass
class DraftTrack:
    process: Process
    name: str
    role: Role = "work"
    nests: bool = True
    # Display order among the tracks of the process, and among the processes of the side.
    order: float = 0
    process_order: float = 0


class FlowEnds:
    """Ends that meet by key. An end is on an event, or else at a time on a track."""

    def __init__(self, kind: FlowKind = FlowKind.LINK) -> None:
        self.kind = kind
        self.on_events = Table(key=np.uint64, row=np.int32, sends=bool, receives=bool)
        self.at_times = Table(
            key=np.uint64, track=np.int32, time=np.int64, sends=bool, receives=bool, on_next=bool
        )


@dataclass
class Draft:
    """Other tables refer to an event by its row in `events`."""

    producer: str = ""
    host: str = ""
    rank: int | None = None
    # Time 0 of the draft: as the file counts, and since the epoch if that is known.
    zero_us: int = 0
    zero_epoch_ns: int | None = None
    # Hours between events are normal, not a sign of a wrong timestamp.
    has_long_gaps: bool = False
    # How many events the reader made up from other events' arguments.
    generated: int = 0
    tracks: list[DraftTrack] = field(default_factory=list)
    names: Interner[Name] = field(default_factory=Interner)
    flows: list[FlowEnds] = field(default_factory=list)
    counters: Interner[tuple[Process, str]] = field(default_factory=Interner)
    allocators: Interner[tuple[Process, str]] = field(default_factory=Interner)
    aggregates: list[Aggregate] = field(default_factory=list)
    # The file's start, in microseconds, of rows whose start was clipped.
    clipped_starts: dict[int, float] = field(default_factory=dict)
    argument_contexts: list[ArgumentContext] = field(default_factory=list)
    notices: Notices = field(default_factory=Notices)
    numerics: Numerics | None = None

    def __post_init__(self) -> None:
        self.events = Table(
            track=Natural,
            start=np.int64,
            duration=np.int64,
            name=Natural,
            args_start=Natural,
            args_length=Natural,
        )
        self.links = Table(source=np.int32, target=np.int32, kind=np.uint8)
        self.markers = Table(row=np.int32, number=np.int64)
        self.samples = Table(counter=np.int32, time=np.int64, value=np.float64)
        # A total of -1 is unknown, and is then summed from the changes.
        self.allocations = Table(
            allocator=np.int32, row=np.int32, change=np.int64, total=np.int64, address=np.uint64
        )

    def add_track(self, track: DraftTrack) -> int:
        self.tracks.append(track)
        check_limit(len(self.tracks), MAX_TRACKS, "tracks")
        return len(self.tracks) - 1

    def link_rows(self, kind: FlowKind, source: Column, target: Column) -> None:
        """For flows whose two ends the reader knows: one arrow for each distinct pair."""
        pairs = np.sort(source.astype(np.int64) << 32 | target)
        pairs = pairs[opens_run(pairs)]
        self.links.add(source=pairs >> 32, target=pairs & 0xFFFFFFFF, kind=kind)

    def add_flows(self, kind: FlowKind = FlowKind.LINK) -> FlowEnds:
        self.flows.append(FlowEnds(kind))
        return self.flows[-1]
