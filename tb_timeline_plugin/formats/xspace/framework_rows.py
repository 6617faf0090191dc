"""Rows for the framework op and name scope of device events, where the file has them as stats."""

import re
from dataclasses import replace

import numpy as np

from tb_timeline_plugin.formats.xspace.annotations import FRAMEWORK_OP_STATS, EventStats
from tb_timeline_plugin.model.assembly.draft import Draft, Name
from tb_timeline_plugin.model.assembly.table import Table
from tb_timeline_plugin.model.columns import Column, Interner, opens_run, order_within
from tb_timeline_plugin.model.trace import Kind

_STORED_ROWS = ("TensorFlow Ops", "Framework Ops")
_PLACEHOLDERS = ("", "XlaModule:", "XlaModule")
_SCOPE_SEPARATOR = re.compile(r"/(?![^(]*\))")  # JAX writes `transpose(jvp(a/b))/op`.
_MAX_SCOPE_DEPTH = 16
# Neighbours with the same name are one span, unless the device was idle for this long.
_MAX_GAP_PS = 200 * 10**6


class FrameworkRows:
    def __init__(self) -> None:
        self._ops: Interner[str] = Interner()
        self._events = Table(row=np.int32, op=np.int32)

    def note(self, stats: EventStats) -> None:
        for stat in FRAMEWORK_OP_STATS:
            rows, index, texts = stats.texts(stat)
            is_real = np.array([text not in _PLACEHOLDERS for text in texts], bool)[index]
            op = self._ops.column(text.removesuffix(":") for text in texts)[index]
            self._events.add(row=rows[is_real], op=op[is_real])

    def add_to(self, draft: Draft) -> None:
        has_own = {track.process for track in draft.tracks if track.name in _STORED_ROWS}
        wanted = np.array(
            [t.role == "work" and t.process not in has_own for t in draft.tracks], bool
        )
        # Of several stats on one event, the one noted last holds.
        rows, last = np.unique(self._events["row"][::-1], return_index=True)
        op, track = self._events["op"][::-1][last], draft.events["track"][rows]
        chosen = np.flatnonzero(wanted[track] & (draft.events["duration"][rows] >= 0))
        chosen = chosen[order_within(track[chosen], draft.events["start"][rows[chosen]])]
        rows, op, track = rows[chosen], op[chosen], track[chosen]
        if not len(rows):
            return

        start = draft.events["start"][rows]
        end = start + draft.events["duration"][rows]
        breaks = opens_run(track)
        breaks[1:] |= start[1:] - end[:-1] > _MAX_GAP_PS
        paths = [_SCOPE_SEPARATOR.split(text) for text in self._ops]
        depth = min(max(map(len, paths)) - 1, _MAX_SCOPE_DEPTH)
        levels = [("name scope", [_scope(p, level) for p in paths]) for level in range(depth)]
        levels.append(("framework ops", [_op(path) for path in paths]))
        tracks = {title: _add_tracks(draft, track, title) for title in dict(levels)}
        for title, names in levels:
            name = np.array([draft.names[each] if each else -1 for each in names], np.int32)[op]
            first = np.flatnonzero(breaks | opens_run(name))
            duration = np.maximum.reduceat(end, first) - start[first]
            first, duration = first[name[first] >= 0], duration[name[first] >= 0]
            draft.generated += len(first)
            draft.events.add(
                track=tracks[title][track[first]],
                start=start[first],
                duration=duration,
                name=name[first],
                args_start=draft.events["args_start"][rows[first]],
                args_length=0,
            )


def _scope(path: list[str], level: int) -> Name | None:
    is_scope = level < len(path) - 1
    return (
        Name("/".join(path[: level + 1]), path[level], "name scope", Kind.WORK)
        if is_scope
        else None
    )


def _op(path: list[str]) -> Name:
    return Name("/".join(path), path[-1].rpartition(":")[2], "framework op", Kind.WORK)


def _add_tracks(draft: Draft, source: Column, title: str) -> Column:
    """One below each source track, by that track's index."""
    added = np.full(len(draft.tracks), -1)
    for index in np.unique(source).tolist():
        track = draft.tracks[index]
        if track.name == "XLA Ops":  # The only work on its device.
            track = replace(track, name=title.capitalize(), order=track.order + 0.5)
        else:
            track = replace(track, name=f"{track.name} {title}")
        added[index] = draft.add_track(replace(track, role="derived"))
    return added
