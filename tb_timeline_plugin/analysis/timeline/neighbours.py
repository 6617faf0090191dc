"""Moves from slice to slice, for those who use the keyboard."""

from typing import Literal

import numpy as np

from tb_timeline_plugin.model.trace import Trace

Direction = Literal["left", "right", "up", "down"]
DIRECTIONS: tuple[Direction, ...] = ("left", "right", "up", "down")


def neighbour(trace: Trace, slice_id: int, direction: Direction) -> int | None:
    """Along the lane, or in the nearest lane above or below that has a slice at this one's time."""
    ids = np.array([slice_id])
    lane, track = int(trace.lane_of(ids)[0]), trace.tracks[trace.track_of(ids)[0]]
    if direction in ("left", "right"):
        beside = slice_id + (1 if direction == "right" else -1)
        return beside if trace.lane_offsets[lane] <= beside < trace.lane_offsets[lane + 1] else None
    if direction == "up" and trace.slices.parent[slice_id] >= 0:
        return int(trace.slices.parent[slice_id])

    start = int(trace.slices.start[slice_id])
    end = start + max(int(trace.slices.duration[slice_id]), 1)
    above = range(lane - 1, track.first_lane - 1, -1)
    for other in above if direction == "up" else range(lane + 1, track.first_lane + track.lanes):
        found = first_after(trace, other, start)
        if found < trace.lane_offsets[other + 1] and trace.slices.start[found] < end:
            return found
    return None


def nearest(trace: Trace, track: int, time: int) -> int | None:
    """The slice in the track's top lane that is closest to the time."""
    lane, slices = trace.tracks[track].first_lane, trace.slices
    after = first_after(trace, lane, time)
    in_lane = range(trace.lane_offsets[lane], trace.lane_offsets[lane + 1])

    def distance(each: int) -> int:
        start = int(slices.start[each])
        return max(start - time, time - start - int(slices.duration[each]), 0)

    return min((each for each in (after, after - 1) if each in in_lane), key=distance, default=None)


def first_after(trace: Trace, lane: int, time: int) -> int:
    """The lane's first slice that is running at the time or starts later, or the lane's end."""
    slices, first = trace.slices, int(trace.lane_offsets[lane])
    found = first + int(np.searchsorted(slices.start[first : trace.lane_offsets[lane + 1]], time))
    is_running = found > first and slices.start[found - 1] + slices.duration[found - 1] > time
    return found - bool(is_running)
