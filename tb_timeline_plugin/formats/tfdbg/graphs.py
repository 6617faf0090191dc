"""Graphs, their ops, and the devices."""

from collections import defaultdict
from collections.abc import Container, Sequence
from typing import Any, NamedTuple

from tb_timeline_plugin.formats.tfdbg.sets import FileSet
from tb_timeline_plugin.formats.tfdbg.stacks import Stacks
from tb_timeline_plugin.model.notices import Notices
from tb_timeline_plugin.model.numerics.tables import Graph

Output = tuple[str, int]  # An op's name and slot.


class Op(NamedTuple):
    op_type: str
    inputs: list[str]
    stack: int


class Graphs:
    """Of all hosts, since a worker runs graphs that only the chief describes."""

    def __init__(self, sets: Sequence[FileSet], stacks: Stacks, notices: Notices) -> None:
        self.graphs: list[Graph] = []
        self.ops: dict[int, dict[str, Op]] = defaultdict(dict)  # In order of creation.
        self.devices: list[dict[int, str]] = [{} for _ in sets]
        self._numbers: dict[str, int] = {}
        self._described = {-1}
        for host, files in enumerate(sets):
            for _, event in files.events("graphs", notices):
                self._add(host, event, stacks)

    def number_of(self, graph_id: str) -> int:
        if graph_id and graph_id not in self._numbers:
            self._numbers[graph_id] = len(self.graphs)
            self.graphs.append(Graph("unknown graph", -1))
        return self._numbers.get(graph_id, -1)

    def note_losses(self, notices: Notices) -> None:
        notices.add(
            "missing_graph",
            "The dump lacks the record of some graphs, so their nesting is unknown.",
            len(self.graphs) + 1 - len(self._described),
        )

    def arguments(self, graph: int) -> list[str]:
        """A function's graph begins with a placeholder for each argument."""
        names = []
        for name, op in self.ops[graph].items():
            if op.op_type != "Placeholder":
                break
            names.append(name)
        return names

    def results(self, graph: int, count: int) -> list[str]:
        """A function's graph ends with an Identity for each result."""
        names: list[str] = []
        for name, op in reversed(self.ops[graph].items()):
            if op.op_type not in ("Identity", "NoOp") or len(names) == count:
                break
            names += [name] * (op.op_type == "Identity")
        return names[::-1] if len(names) == count else []

    def origin(self, graph: int, tensor: str, traced: Container[Output]) -> Output:
        """Looks through Identity ops, which are never traced."""
        ops = self.ops[graph]
        for _ in range(len(ops) + 1):
            name, _, slot = tensor.partition(":")
            output = name, int(slot) if slot.isdecimal() else 0
            op = ops.get(name)
            if output in traced or not op or op.op_type != "Identity" or not op.inputs:
                break
            tensor = op.inputs[0]
        return output

    def _add(self, host: int, event: Any, stacks: Stacks) -> None:
        what = event.WhichOneof("what")
        if what == "graph_op_creation":
            op = event.graph_op_creation
            number = self.number_of(op.graph_id)
            stack = stacks.stack_of(op.code_location.stack_frame_ids)
            self.ops[number][op.op_name] = Op(op.op_type, list(op.input_names), stack)
            if number not in self._described and op.graph_name:
                self.graphs[number].name = op.graph_name
        elif what == "debugged_graph" and event.debugged_graph.graph_id:
            graph = event.debugged_graph
            number = self.number_of(graph.graph_id)
            self.graphs[number] = Graph(graph.graph_name, self.number_of(graph.outer_context_id))
            self._described.add(number)
        elif what == "debugged_device":
            self.devices[host][event.debugged_device.device_id] = event.debugged_device.device_name
