"""Joins the records to the ops that they come from."""

import re
from collections import defaultdict
from functools import cache

import numpy as np
from google.protobuf.message import DecodeError

from tb_timeline_plugin.encoding.protos import message_class
from tb_timeline_plugin.formats.tfdbg.graphs import Graphs, Output
from tb_timeline_plugin.formats.tfdbg.stacks import Stacks
from tb_timeline_plugin.formats.tfdbg.streams import Stream
from tb_timeline_plugin.model.columns import Column, distinct_rows
from tb_timeline_plugin.model.numerics.tables import Input, Site

FUNCTION = re.compile(r"__(?:inference|forward|backward)_(.*?)(?:_\d+)?")

# Ops whose outputs go untraced whatever their type.
_NEVER_TRACED = re.compile(
    r"Placeholder.*|.*(If|While|Case|Call)|Enter|Exit|Merge|Switch|NextIteration|TPU.*|__.*"
)


def texts(stream: Stream, name: str) -> list[str]:
    return [word.decode(errors="replace") for word in stream.words[name]]


class Sites:
    def __init__(self, graphs: Graphs, stacks: Stacks) -> None:
        self.sites: list[Site] = []
        # For each host and graph, the site of each output that is traced.
        self.traced: dict[tuple[int, int], dict[Output, int]] = defaultdict(dict)
        self._graphs, self._stacks = graphs, stacks
        self._result_counts: dict[int, int] = {}

    def of_traces(self, host: int, traces: Stream) -> Column:
        graphs = [self._graphs.number_of(each) for each in texts(traces, "graph")]
        names, first = texts(traces, "name"), len(self.sites)
        keys, code = distinct_rows(*(traces.columns[name] for name in ("graph", "name", "slot")))
        for graph_word, name_word, slot in keys:
            graph, name = graphs[graph_word], names[name_word]
            op = self._graphs.ops[graph].get(name)
            op_type, stack = (op.op_type, op.stack) if op else ("", -1)
            self.traced[host, graph][name, slot] = len(self.sites)
            self.sites.append(Site(host, name, op_type, slot, graph, stack, is_eager=False))
        return (code + first).astype(np.int32)

    def stacks_of(self, executions: Stream) -> Column:
        stacks = [self._parse_stack(each) for each in executions.words["location"]]
        return np.array(stacks, np.int32)[executions.columns["location"]]

    def graphs_of(self, executions: Stream) -> Column:
        graphs = [self._graphs.number_of(each) for each in texts(executions, "graph")]
        return np.array(graphs, np.int32)[executions.columns["graph"]]

    def of_outputs(self, host: int, op_types: list[str], *columns: Column) -> Column:
        """The columns are each output's op type, graph, stack, slot and number of siblings."""
        first = len(self.sites)
        keys, code = distinct_rows(*columns)
        for op_type, graph, stack, slot, count in keys:
            if FUNCTION.fullmatch(op_types[op_type]):
                self._result_counts[len(self.sites)] = count
            name = op_types[op_type]
            self.sites.append(Site(host, name, name, slot, graph, stack, is_eager=True))
        return (code + first).astype(np.int32)

    def link_inputs(self, traces_every_float: bool) -> None:
        arguments = cache(self._graphs.arguments)
        for number, site in enumerate(self.sites):
            ops, traced = self._graphs.ops[site.graph], self.traced[site.host, site.graph]
            if number in self._result_counts:
                results = self._graphs.results(site.graph, self._result_counts[number])
                names = results[site.slot : site.slot + 1] or ["the function's result"]
            elif site.is_eager or site.name not in ops:
                continue
            else:
                names = ops[site.name].inputs
            site.inputs = []
            for name in names:
                op_name, slot = output = self._graphs.origin(site.graph, name, traced)
                each = Input(f"{op_name}:{slot}" if slot else op_name, traced.get(output, -1))
                if op_name in arguments(site.graph):
                    each.argument = arguments(site.graph).index(op_name)
                elif each.site < 0 and op_name in ops and traces_every_float:
                    each.is_not_float = not _NEVER_TRACED.fullmatch(ops[op_name].op_type)
                site.inputs.append(each)

    def _parse_stack(self, location: bytes) -> int:
        try:
            frame_ids = message_class("CodeLocation").FromString(location).stack_frame_ids
        except DecodeError:
            return -1
        return self._stacks.stack_of(frame_ids)
