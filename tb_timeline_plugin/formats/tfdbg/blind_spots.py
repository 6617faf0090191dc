"""Why an Inf or NaN may have gone unrecorded. A dump does not say how it was set up."""

from collections.abc import Iterator, Sequence

import numpy as np

from tb_timeline_plugin.formats.tfdbg.graphs import Graphs
from tb_timeline_plugin.formats.tfdbg.hosts import Host
from tb_timeline_plugin.formats.tfdbg.sets import FileSet
from tb_timeline_plugin.formats.tfdbg.sites import Sites
from tb_timeline_plugin.formats.tfdbg.stacks import Stacks
from tb_timeline_plugin.formats.tfdbg.streams import EXECUTIONS, TRACES
from tb_timeline_plugin.formats.tfdbg.tensors import HEALTH_MODES, Mode
from tb_timeline_plugin.model.columns import count_by
from tb_timeline_plugin.model.numerics.tables import Health

_DEFAULT_BUFFER_SIZE = 1000
_KEEP_ALL = "Record with circular_buffer_size=-1 to keep all."
# Ops that give floats and nothing else, so that every mode traces them.
_FLOAT_OPS = {
    *("BiasAdd", "Conv2D", "Cos", "Elu", "Erf", "Exp", "FusedBatchNormV3", "Log", "Log1p"),
    *("LogSoftmax", "RandomStandardNormal", "RandomUniform", "RealDiv", "Rsqrt", "Sigmoid", "Sin"),
    *("Softmax", "Softplus", "Sqrt", "Tanh", "SparseSoftmaxCrossEntropyWithLogits"),
}
# Ops that can give integers, but seldom do.
_MOSTLY_FLOAT_OPS = {"BatchMatMulV2", "MatMul", "Mean", "Relu"}


def mode_name(mode: int) -> str:
    return Mode(mode).name if mode in tuple(Mode) else f"number {mode}"


def untraced_float_ops(hosts: Sequence[Host], graphs: Graphs, sites: Sites) -> int:
    """In graphs that ran."""
    traced = {(site.graph, site.name) for site in sites.sites if not site.is_eager}
    ran = {graph for graph, _ in traced}
    ran.update(graph for host in hosts for graph in np.unique(host.calls["graph"]).tolist())
    return sum(
        op.op_type in _FLOAT_OPS | _MOSTLY_FLOAT_OPS and (graph, name) not in traced
        for graph in ran - {-1}
        for name, op in graphs.ops[graph].items()
    )


def of_run(hosts: Sequence[Host], untraced_ops: int) -> Iterator[str]:
    for mode in sorted({mode for host in hosts for mode in host.modes} - HEALTH_MODES):
        yield (
            f"The debug mode {mode_name(mode)} records no health. "
            'Record with tensor_debug_mode="FULL_HEALTH".'
        )
    if left_out := untraced_ops + sum(host.unrecorded_outputs for host in hosts):
        yield (
            f"The health of some ops is not recorded ({left_out:,}): op_regex or tensor_dtypes "
            "left them out, or the circular buffer dropped them."
        )


def of_host(host: Host, files: FileSet, graphs: Graphs, sites: Sites, stacks: Stacks) -> list[str]:
    lost = [kind for kind in (EXECUTIONS, TRACES) if kind in files.incomplete]
    spots = [f"{files.name_of(kind)} is missing, cut, damaged or still growing." for kind in lost]
    is_unknown = host.tensors["health"][: host.trace_count] == Health.UNKNOWN
    if host.modes <= HEALTH_MODES and is_unknown.any():
        spots.append(f"Some records hold no readable health ({np.count_nonzero(is_unknown):,}).")
    if lost:
        return spots
    if not len(host.end):
        return [
            f"{files.host} has recorded no execution: the job is still running, or was killed "
            f"before it flushed its circular buffer. {_KEEP_ALL}"
        ]
    dropped_calls, unflushed_calls = _unused_frames(host, graphs, stacks)
    if "graphs" in files.incomplete:  # Then the frames of lost ops look unused.
        dropped_calls = unflushed_calls = False
    if dropped_calls or _lacks_traces(host, sites):
        spots.append(
            f"The circular buffer of {files.host} dropped records, or they are not yet written. "
            f"The first bad tensor here may not be the first of the run. {_KEEP_ALL}"
        )
    if unflushed_calls or _ends_inside_call(host, sites):
        spots.append(
            f"The end of the run on {files.host} is not recorded: the job is still running, or "
            "stopped without a flush."
        )
    return spots


def _unused_frames(host: Host, graphs: Graphs, stacks: Stacks) -> tuple[bool, bool]:
    """A frame is written when it is first needed, so one that nothing used betrays a lost record.

    Returns whether there is one from before the first execution, and whether from after it.
    """
    lists = list(stacks.stacks)

    def frames_of(numbers: set[int]) -> set[int]:
        return {frame for stack in numbers - {-1} for frame in lists[stack]}

    of_ops = frames_of({op.stack for ops in graphs.ops.values() for op in ops.values()})
    call_stacks = host.calls["stack"]
    if (call_stacks < 0).any():
        return False, False
    of_first = of_ops | frames_of(set(call_stacks[:1].tolist()))
    of_any = of_ops | frames_of(set(np.unique(call_stacks).tolist()))
    own = [(f, time) for f, (owner, time) in enumerate(stacks.first_seen) if owner == host.number]
    return (
        any(time < host.first_call_time and frame not in of_first for frame, time in own),
        any(time >= host.first_call_time and frame not in of_any for frame, time in own),
    )


def _lacks_traces(host: Host, sites: Sites) -> bool:
    """Each call of a function traces each of its own ops."""
    traces = count_by(host.tensors["site"][: host.trace_count], len(sites.sites))
    graphs, calls = np.unique(host.calls["graph"][host.steps], return_counts=True)
    steps = host.tensors["step"][: host.trace_count]
    fills_buffer = len(steps) == _DEFAULT_BUFFER_SIZE and steps[0] == steps[-1]
    return fills_buffer or any(
        (traces[list(sites.traced[host.number, graph].values())] < count).any()
        for graph, count in zip(graphs.tolist(), calls.tolist(), strict=True)
    )


def _ends_inside_call(host: Host, sites: Sites) -> bool:
    """Other graphs, such as those of tf.data, may well run on after the last call."""
    late = host.tensors["site"][: host.trace_count][host.tensors["step"][: host.trace_count] < 0]
    called = set(host.calls["graph"][host.steps].tolist())
    return any(sites.sites[site].graph in called for site in np.unique(late).tolist())
