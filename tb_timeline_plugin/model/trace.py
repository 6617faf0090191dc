"""The tables of a converted profile. Times are int64 picoseconds from its origin."""

from enum import IntEnum
from typing import Literal

import numpy as np
from msgspec import Struct

from tb_timeline_plugin.model.columns import Column, Interner, join
from tb_timeline_plugin.model.notices import Notice
from tb_timeline_plugin.model.numerics.tables import Numerics

PS_PER_NS = 1_000
PS_PER_US = 1_000_000

Side = Literal["host", "device"]
# Only work counts in op totals and busy time. Derived tracks repeat other tracks' time, lifetimes
# are those of tensors, and bookkeeping also stays out of the profile's time range.
Role = Literal["work", "derived", "lifetimes", "bookkeeping"]

SIDES: tuple[Side, Side] = ("host", "device")


class Kind(IntEnum):
    WORK = 0
    COPY = 1
    COLLECTIVE = 2
    INPUT = 3
    MARK = 4  # A point of interest that is not an op.
    FAULT = 5  # A tensor with an Inf or NaN.


class FlowKind(IntEnum):
    LINK = 0
    LAUNCH = 1  # From the host to the device work that it started.
    DATA = 2


class Process(Struct, frozen=True):
    name: str
    side: Side


class Track(Struct):
    process: int
    name: str
    side: Side
    role: Role
    # Whether a slice inside another is its child, rather than work that runs beside it.
    nests: bool
    first_lane: int = 0
    lanes: int = 0


class Names(Struct):
    """What slices are called. Entries with the same text are one op, numbered as the first."""

    text: list[str]
    short: list[str]  # Empty where the text is also the label.
    category: list[str]
    kind: Column
    op: Column
    # The producer records each call twice, one inside the other.
    doubled: Column

    @classmethod
    def of(
        cls, text: list[str], short: list[str], category: list[str], kind: Column, doubled: Column
    ) -> Names:
        number = Interner[str]().column(text)
        first_with_text = np.unique(number, return_index=True)[1].astype(np.int32)
        return cls(text, short, category, kind, first_with_text[number], doubled)

    def label(self, name: int) -> str:
        return self.short[name] or self.text[name]


class Slices(Struct):
    """In order of track, lane and start. A slice's id is its row."""

    start: Column
    duration: Column
    self_time: Column
    name: Column
    parent: Column  # -1 for none
    # Where the raw arguments lie in `Trace.arguments`. Their types are as narrow as can be.
    args_start: Column
    args_length: Column

    def __len__(self) -> int:
        return len(self.start)


class Summary(Struct):
    """One row for each lane and bucket of 2**shift picoseconds in which slices start."""

    shift: int
    lane_offsets: Column
    longest: Column
    start: Column  # of the longest
    duration: Column  # of the longest
    count: Column
    total: Column

    @property
    def columns(self) -> tuple[Column, ...]:
        return self.longest, self.start, self.duration, self.count, self.total

    def take(self, rows: Column, lane_offsets: Column) -> Summary:
        return Summary(self.shift, lane_offsets, *(column[rows] for column in self.columns))


class Flows(Struct):
    source: Column
    target: Column
    kind: Column


class Steps(Struct):
    """In order of start. Without markers, the whole profile is one step."""

    number: Column
    start: Column
    end: Column
    marker: Column  # A slice, or -1.
    device_busy: Column
    # The markers time the device, so device work goes by when it ran.
    on_device: bool = False
    marked: bool = True
    # In a merged trace, each rank's slices go by its own markers.
    members: list[MemberSteps] = []

    def __len__(self) -> int:
        return len(self.number)


class MemberSteps(Struct):
    first_slice: int
    stop_slice: int
    steps: Steps
    index: Column  # Of each of these steps among the merged ones.


class Counter(Struct):
    process: int
    name: str
    unit: str


class Counters(Struct):
    """Samples in order of series and time."""

    series: list[Counter]
    offsets: Column
    time: Column
    value: Column


class Memory(Struct):
    """Allocations and frees in order of allocator and time."""

    allocators: list[str]
    offsets: Column
    time: Column
    change: Column  # Signed bytes.
    total: Column
    address: Column
    slice: Column


class Aggregate(Struct):
    """Calls that the file gives only as a total."""

    name: int
    side: Side
    count: int
    total: int


class Strays(Struct):
    """Slices whose recorded times cannot be right, and those times in the file's microseconds."""

    slice: Column
    start_us: Column
    duration_us: Column


class ArgumentContext(Struct):
    """What the format needs to decode the raw arguments from `start` up to the next context."""

    start: int
    data: Column


class Trace(Struct):
    format: str
    producer: str
    host: str
    rank: int | None
    origin_epoch_ns: int | None
    duration: int
    processes: list[Process]
    tracks: list[Track]
    lane_offsets: Column
    names: Names
    slices: Slices
    summaries: list[Summary]  # Finest first.
    activity: dict[Side, Column]
    flows: Flows
    steps: Steps
    counters: Counters
    memory: Memory
    aggregates: list[Aggregate]
    strays: Strays
    notices: list[Notice]
    # Bytes that only the format can decode, and what it needs to do so.
    arguments: Column
    argument_contexts: list[ArgumentContext]
    generated: int  # Slices that are not events of the file, but made from their arguments.
    member_starts: list[int] = []  # In a merged trace, the first slice of each host or rank.
    numerics: Numerics | None = None  # Only debug dumps have it.

    def track_offsets(self) -> Column:
        """The first slice of each track, followed by the number of slices."""
        first_lanes = [track.first_lane for track in self.tracks]
        return self.lane_offsets[[*first_lanes, len(self.lane_offsets) - 1]]

    def track_of(self, slices: Column) -> Column:
        return np.searchsorted(self.track_offsets(), slices, side="right") - 1

    def lane_of(self, slices: Column) -> Column:
        """Counted over all tracks."""
        return np.searchsorted(self.lane_offsets, slices, side="right") - 1

    def work_ranges(self, side: Side) -> list[slice]:
        """The slices that count as work on one side."""
        offsets = self.track_offsets().tolist()
        ranges: list[slice] = []
        for index, track in enumerate(self.tracks):
            if track.side == side and track.role == "work":
                adjoins = ranges and ranges[-1].stop == offsets[index]
                first = ranges.pop().start if adjoins else offsets[index]
                ranges.append(slice(first, offsets[index + 1]))
        return ranges

    def work_slices(self, side: Side) -> Column:
        return join([np.arange(span.start, span.stop) for span in self.work_ranges(side)])

    def has_work(self, side: Side) -> bool:
        return any(track.side == side and track.role == "work" for track in self.tracks)
