"""One process's two streams, merged into the order in which things happened."""

import re
from dataclasses import dataclass

import numpy as np

from tb_timeline_plugin.formats.tfdbg.graphs import Graphs
from tb_timeline_plugin.formats.tfdbg.sites import FUNCTION, Sites, texts
from tb_timeline_plugin.formats.tfdbg.streams import EXECUTIONS, TRACES, Stream
from tb_timeline_plugin.formats.tfdbg.tensors import COLUMNS, HEALTH_MODES, Shape
from tb_timeline_plugin.model.assembly.draft import TIME_LIMIT_PS
from tb_timeline_plugin.model.columns import Column, Interner, factorize, index_in, join, offsets_of
from tb_timeline_plugin.model.numerics.tables import Health
from tb_timeline_plugin.model.trace import PS_PER_NS, PS_PER_US

_LAST_US = TIME_LIMIT_PS // PS_PER_US - 10**9
# Ops that return resources and variants, which no mode records.
_MAKES_HANDLE = re.compile(
    r"Handle|Dataset|Anonymous|Iterator(V\d)?$|AsOptional|Optional(None|FromValue)"
    r"|TensorList(?!Stack|GetItem|Gather|Concat)|EmptyTensor|Table(V\d)?$|Writer|Queue(V\d)?$|Mutex"
)


@dataclass
class Tables:
    """What the hosts of a run share."""

    zero_us: int
    graphs: Graphs
    sites: Sites
    devices: Interner[tuple[int, str]]
    shapes: Interner[Shape]


class Host:
    """`tensors` are the traces, followed by the outputs of the `calls`."""

    def __init__(self, number: int, streams: dict[str, Stream], tables: Tables) -> None:
        traces, executions = streams[TRACES], streams[EXECUTIONS]
        self.number, self._tables = number, tables
        self.op_types = texts(executions, "op_type")
        self.trace_count = len(traces.columns["time"])
        self.first_call_time = float(executions.columns["time"][:1].sum())
        self.modes = {m for s in streams.values() for m in factorize(s.columns["mode"])[0].tolist()}
        # Each record's time and that of the record before it: traces, followed by calls.
        self.start, self.end = _gaps(traces, executions, tables.zero_us)
        self.calls = self._calls(executions)
        self.steps = np.flatnonzero(self.calls["is_function"])  # As calls.
        step = np.searchsorted(self.end[self.trace_count + self.steps], self.end)
        self._step = np.where(step < len(self.steps), step, -1).astype(np.int32)
        self.step_start = self._step_starts()
        parts = self._traces(traces), self._outputs(executions)
        self.tensors = {
            name: _joined([part.pop(name) for part in parts]) for name in list(parts[0])
        }

    def _calls(self, executions: Stream) -> dict[str, Column]:
        columns, sites = executions.columns, self._tables.sites
        is_function = np.array([bool(FUNCTION.fullmatch(each)) for each in self.op_types], bool)
        calls = {name: columns[name] for name in ("op_type", "outputs", "recorded", "inputs")}
        graph, stack = sites.graphs_of(executions), sites.stacks_of(executions)
        is_function = is_function[calls["op_type"]] | (graph >= 0)
        return calls | {"graph": graph, "stack": stack, "is_function": is_function}

    def _step_starts(self) -> Column:
        """A call begins with the gap before its first trace, but not before the last call ends."""
        start = self.start[self.trace_count + self.steps]
        numbers = np.arange(len(start))
        traced = self._step[: self.trace_count]
        traced = traced[traced >= 0]
        first = np.searchsorted(traced, numbers)
        has_traces = join([traced, [-1]])[first] == numbers
        start[has_traces] = self.start[first[has_traces]]
        return start

    def _described(self, stream: Stream) -> dict[str, Column]:
        columns = {name: stream.columns.pop(name, np.zeros(0, np.int8)) for name in COLUMNS}
        shapes = self._tables.shapes.column(stream.words["shape"])
        columns["shape"] = join([shapes, [-1]], np.int32)[columns["shape"]]
        return columns | {"health": stream.columns["health"].astype(np.uint8)}

    def _traces(self, traces: Stream) -> dict[str, Column]:
        devices = self._tables.devices.column((self.number, d) for d in texts(traces, "device"))
        step = self._step[: self.trace_count]
        return self._described(traces) | {
            "site": self._tables.sites.of_traces(self.number, traces),
            "call": join([self.steps, [-1]], np.int32)[step],
            "step": step,
            "index": traces.columns["index"],
            "device": devices[traces.columns["device"]],
            "record": np.arange(self.trace_count, dtype=np.int32),
        }

    def _outputs(self, executions: Stream) -> dict[str, Column]:
        columns, calls = executions.columns, self.calls
        call = np.repeat(np.arange(len(calls["outputs"]), dtype=np.int32), calls["outputs"])
        slot = np.arange(len(call)) - offsets_of(calls["outputs"])[call]
        op_type, recorded, outputs = (calls[k][call] for k in ("op_type", "recorded", "outputs"))
        described = self._described(executions)
        makes_handle = np.array([bool(_MAKES_HANDLE.search(t)) for t in self.op_types], bool)
        described["health"][(slot >= recorded) & makes_handle[op_type]] = Health.NOT_FLOAT

        # Where some outputs are left out, there is no telling which of them the others are.
        is_shifted = (recorded > 0) & (recorded < outputs)
        self.shifted = int(np.count_nonzero(is_shifted & (slot < recorded)))
        output = index_in(np.where(is_shifted, -1, columns["output_id"]), columns["input_id"])
        self.input_tensors = np.where(output < 0, -1, output + self.trace_count)
        is_unrecorded = (described["health"] == Health.UNKNOWN) & ~calls["is_function"][call]
        has_health = np.isin(columns["mode"][call], list(HEALTH_MODES))
        self.unrecorded_outputs = int(np.count_nonzero(is_unrecorded & has_health))

        known = self._tables.graphs.devices[self.number]
        device_ids, device = factorize(columns["device_id"])
        names = ((self.number, known.get(each, "")) for each in device_ids.tolist())
        record = call + np.int32(self.trace_count)
        step = self._step[record]
        is_within = self.end[record] > join([self.step_start, [0]])[step]
        key = op_type, calls["graph"][call], calls["stack"][call], slot, outputs * ~is_shifted
        return described | {
            "site": self._tables.sites.of_outputs(self.number, self.op_types, *key),
            "call": call,
            "step": np.where(is_within, step, np.int32(-1)),
            "index": columns["index"][call],
            "device": self._tables.devices.column(names)[device],
            "record": record,
        }


def _joined(parts: list[Column]) -> Column:
    """An empty part has no say in the type."""
    return np.concatenate([part for part in parts if len(part)] or parts)


def _gaps(traces: Stream, executions: Stream, zero_us: int) -> tuple[Column, Column]:
    """Records keep the order of their files, and lie at least 1 ns apart, so that they nest."""
    seconds = [np.nan_to_num(each.columns["time"]).clip(0, 1e11) for each in (traces, executions)]
    times = [(each * 1e6).round().astype(np.int64) - zero_us for each in seconds]
    time = np.concatenate([np.maximum.accumulate(each.clip(0, _LAST_US)) for each in times])
    order = np.argsort(time, kind="stable")
    spacing = np.arange(len(time)) * PS_PER_NS
    in_order = np.maximum.accumulate(time[order] * PS_PER_US - spacing) + spacing + PS_PER_NS
    start, end = np.empty((2, len(time)), np.int64)
    start[order] = join([in_order[:1] - PS_PER_NS, in_order[:-1]])
    end[order] = in_order
    return start, end
