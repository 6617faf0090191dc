"""Draws each record as the gap since the record before it."""

import re

import numpy as np

from tb_timeline_plugin.formats.tfdbg.hosts import Host
from tb_timeline_plugin.formats.tfdbg.sites import FUNCTION
from tb_timeline_plugin.model.assembly.draft import Draft, DraftTrack, Name
from tb_timeline_plugin.model.columns import (
    Column,
    distinct_rows,
    factorize,
    group_order,
    join,
    offsets_of,
    opens_run,
)
from tb_timeline_plugin.model.numerics.tables import Health, Numerics
from tb_timeline_plugin.model.trace import Kind, Process

_ACCELERATOR = re.compile(r"(GPU|TPU)", re.IGNORECASE)
# A mask in every step would drown the fault if it were marked as one.
_MARKS = {Health.FAULT: ("Inf or NaN", Kind.FAULT), Health.BY_DESIGN: ("Inf by design", Kind.MARK)}
_TRACKS = ("Function calls", "Graph ops", "Eager ops")


class Drawing:
    """A slice's `args_start` is one more than its tensor, or 0."""

    def __init__(self, draft: Draft, numerics: Numerics, host: Host, ids: Column) -> None:
        """`ids` gives each of the host's tensors its place in `numerics`."""
        self._draft, self._numerics, self._host, self._ids = draft, numerics, host, ids
        self._tracks: dict[tuple[int, str], int] = {}

    def draw(self) -> None:
        host, tensors = self._host, self._numerics.tensors
        traces, outputs = self._ids[: host.trace_count], self._ids[host.trace_count :]
        self._draw_graphs(traces)
        tensors.slice[traces] = self._draw_traces(traces) + np.arange(len(traces))
        tensors.slice[outputs] = self._draw_calls(outputs)

    def _track(self, device: int, name: str) -> int:
        if (device, name) not in self._tracks:
            hosts, host = self._numerics.hosts, self._host.number
            label = self._numerics.devices[device] if device >= 0 else ""
            title = " ".join(filter(None, (hosts[host] * (len(hosts) > 1 or not label), label)))
            process = Process(title, "device" if _ACCELERATOR.search(label) else "host")
            track = DraftTrack(process, name, "derived", True, _TRACKS.index(name), device >= 0)
            self._tracks[device, name] = self._draft.add_track(track)
        return self._tracks[device, name]

    def _tracks_of(self, devices: Column, name: str) -> Column:
        distinct, code = factorize(devices)
        return np.array([self._track(each, name) for each in distinct.tolist()], np.int32)[code]

    def _name(self, text: str, short: str, category: str, health: int) -> int:
        if Health(health) in _MARKS:
            # Slices with the same text share a colour.
            meaning, kind = _MARKS[Health(health)]
            return self._draft.names[Name(f"{text} ({meaning})", short or text, category, kind)]
        return self._draft.names[Name(text, short, category, Kind.WORK)]

    def _add(self, track: Column, start: Column, end: Column, name: Column, ids: Column) -> int:
        columns = {"track": track, "start": start, "duration": end - start, "name": name}
        return self._draft.events.add(**columns, args_start=ids + 1, args_length=0)

    def _draw_graphs(self, traces: Column) -> None:
        """One slice for each run of a device's traces that stays in one graph and step."""
        host, numerics = self._host, self._numerics
        graph = np.array([site.graph for site in numerics.sites], np.int32)
        device, step, site = (host.tensors[k][: len(traces)] for k in ("device", "step", "site"))
        order = group_order(device)
        runs = np.flatnonzero(opens_run(device[order], step[order], graph[site[order]]))
        first, last = order[runs], order[join([runs[1:], [len(order)]])[: len(runs)] - 1]
        graphs, code = factorize(graph[site[first]])
        paths = [numerics.graph_path(each) for each in graphs.tolist()]
        for depth in range(max(map(len, paths), default=0)):
            around = np.array([path[depth] if depth < len(path) else -1 for path in paths])[code]
            opens = opens_run(device[first], step[first], around)
            is_drawn = around[opens] >= 0
            begin, finish = first[opens][is_drawn], last[np.roll(opens, -1)][is_drawn]
            drawn, name = factorize(around[opens][is_drawn])
            names = [self._name(numerics.graphs[g].name, "", "graph", 0) for g in drawn.tolist()]
            track = self._tracks_of(device[begin], "Graph ops")
            start, end = host.start[begin], host.end[finish]
            self._add(track, start, end, np.array(names)[name], np.full(len(begin), -1))

    def _draw_traces(self, traces: Column) -> int:
        host, tensors, count = self._host, self._numerics.tensors, len(traces)
        keys, code = distinct_rows(tensors.site[traces], tensors.health[traces])
        sites = [(self._numerics.sites[site], health) for site, health in keys]
        names = [self._name(site.name, "", site.op_type, health) for site, health in sites]
        track = self._tracks_of(tensors.device[traces], "Graph ops")
        name = np.array(names, np.int32)[code]
        return self._add(track, host.start[:count], host.end[:count], name, traces)

    def _draw_calls(self, outputs: Column) -> Column:
        """Returns each output's row. A call stands for its gravest output."""
        host, tensors = self._host, self._numerics.tensors
        call = host.tensors["call"][host.trace_count :]
        has_outputs = host.calls["outputs"] > 0
        by_gravity = np.lexsort((-tensors.health[outputs].astype(int), call))
        shown = np.full(len(has_outputs), -1)
        first_output = offsets_of(host.calls["outputs"])[:-1][has_outputs]
        most_severe_output = by_gravity[first_output]
        shown[has_outputs] = outputs[most_severe_output]
        health, device = np.zeros(len(shown), np.uint8), np.full(len(shown), -1)
        health[has_outputs] = tensors.health[shown[has_outputs]]
        device[has_outputs] = tensors.device[shown[has_outputs]]

        keys, code = distinct_rows(host.calls["op_type"], health)
        names = []
        for op_type, worst in keys:
            function = FUNCTION.fullmatch(text := host.op_types[op_type])
            short, category = (function[1], "function") if function else ("", "eager")
            names.append(self._name(text, short, category, worst))
        track = self._tracks_of(device, "Eager ops")
        track[host.steps] = self._track(-1, "Function calls")
        start, end = host.start[host.trace_count :].copy(), host.end[host.trace_count :]
        start[host.steps] = host.step_start
        first = self._add(track, start, end, np.array(names, np.int32)[code], shown)
        self._draft.markers.add(row=first + host.steps, number=np.arange(len(host.steps)))
        return first + call
