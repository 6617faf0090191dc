"""Sets aside events whose times cannot be right, so that the view fits the rest."""

import numpy as np

from tb_timeline_plugin.model.assembly.draft import TIME_LIMIT_PS, Draft, DraftTrack
from tb_timeline_plugin.model.columns import Column
from tb_timeline_plugin.model.trace import PS_PER_US, Process, Strays

PROFILER_PROCESS = Process("Profiler", "host")

_HOUR_PS = 3_600 * 10**12
_SAMPLE_SIZE = 10_000


def set_strays_aside(draft: Draft) -> Strays:
    """Makes them instants on a track of their own. The result's slices are draft rows."""
    events = draft.events
    start, duration, track = events["start"], events["duration"], events["track"]
    middle, reach = _bulk(start, draft.has_long_gaps)
    too_far = (start < middle - reach) | (start > middle + reach)
    if np.count_nonzero(too_far) > max(3, len(start) // 100):
        too_far[:] = False  # So many are a part of the profile.
    too_far |= (start <= -TIME_LIMIT_PS) | (start >= TIME_LIMIT_PS)
    rows = np.flatnonzero(too_far | (duration < 0) | (duration >= TIME_LIMIT_PS))
    is_bookkeeping = np.array([each.role == "bookkeeping" for each in draft.tracks], bool)
    expected = is_bookkeeping[track[rows]]
    misplaced = rows[too_far[rows]]

    recorded = zip(rows.tolist(), (start[rows] / PS_PER_US + draft.zero_us).tolist(), strict=True)
    start_us = np.array([draft.clipped_starts.get(row, us) for row, us in recorded], float)
    strays = Strays(rows, start_us, duration[rows] / PS_PER_US)
    start[misplaced], duration[rows] = middle, 0
    if not expected.all():
        stray_track = DraftTrack(PROFILER_PROCESS, "Stray events", "bookkeeping", nests=True)
        events.widen("track", len(draft.tracks))
        events["track"][rows[~expected]] = draft.add_track(stray_track)
        draft.notices.add(
            "stray_events",
            "Events with a negative or absurd duration, or a time far from all others, are on the "
            "track 'Stray events' and left out of totals.",
            np.count_nonzero(~expected),
        )
    return strays


def _bulk(start: Column, has_long_gaps: bool) -> tuple[int, int]:
    """The median start, and how far from it a start is believable."""
    if not len(start):
        return 0, 0
    sample = np.sort(start[:: len(start) // _SAMPLE_SIZE + 1])
    middle = int(sample[(len(sample) - 1) // 2])
    spread = int(np.sort(np.abs(sample - middle))[len(sample) // 2])
    reach = TIME_LIMIT_PS if has_long_gaps else max(_HOUR_PS, 1000 * spread)
    return middle, min(reach, TIME_LIMIT_PS)
