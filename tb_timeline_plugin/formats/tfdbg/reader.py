"""Reads the file sets of one run."""

from collections.abc import Sequence

import numpy as np

from tb_timeline_plugin.errors import ProfileError
from tb_timeline_plugin.formats.interface import Job
from tb_timeline_plugin.formats.tfdbg import blind_spots
from tb_timeline_plugin.formats.tfdbg.arguments import arguments
from tb_timeline_plugin.formats.tfdbg.graphs import Graphs
from tb_timeline_plugin.formats.tfdbg.hosts import Host, Tables
from tb_timeline_plugin.formats.tfdbg.sets import file_sets
from tb_timeline_plugin.formats.tfdbg.sites import Sites
from tb_timeline_plugin.formats.tfdbg.stacks import Stacks
from tb_timeline_plugin.formats.tfdbg.streams import Stream, read_streams
from tb_timeline_plugin.formats.tfdbg.timeline import Drawing
from tb_timeline_plugin.model.assembly.draft import Draft
from tb_timeline_plugin.model.columns import Column, Interner, join, offsets_of
from tb_timeline_plugin.model.notices import Notices
from tb_timeline_plugin.model.numerics.masks import mark_infinities_by_design
from tb_timeline_plugin.model.numerics.tables import Calls, Numerics, Tensors

__all__ = ["arguments", "read"]


def read(job: Job, draft: Draft) -> None:
    notices = draft.notices
    sets = file_sets(job, notices)
    metadata = [event for each in sets for _, event in each.events("metadata", notices)]
    streams = read_streams(job, sets, notices)
    stacks = Stacks(sets, job.arguments, notices)
    graphs = Graphs(sets, stacks, notices)
    sites = Sites(graphs, stacks)
    tables = Tables(_earliest_us(streams), graphs, sites, Interner(), Interner())
    hosts = [Host(number, streams.pop(0), tables) for number in range(len(sets))]
    is_empty = not any(len(host.end) for host in hosts)
    if is_empty and not (metadata or graphs.graphs or stacks.files or stacks.frames):
        raise ProfileError("none of its files holds a debug event")

    untraced = blind_spots.untraced_float_ops(hosts, graphs, sites)
    spots = list(blind_spots.of_run(hosts, untraced))
    for host, files in zip(hosts, sets, strict=True):
        spots += blind_spots.of_host(host, files, graphs, sites, stacks)
    sites.link_inputs(traces_every_float=not untraced)
    tensors, calls, ids = _merge(hosts)
    draft.numerics = numerics = Numerics(
        modes=[blind_spots.mode_name(m) for m in sorted(set().union(*(h.modes for h in hosts)))],
        hosts=[each.host for each in sets],
        devices=[name.replace("/job:localhost/replica:0/task:0", "") for _, name in tables.devices],
        files=stacks.files,
        frames=stacks.frames,
        stacks=[list(stack) for stack in stacks.stacks],
        graphs=graphs.graphs,
        sites=sites.sites,
        shapes=list(tables.shapes),
        calls=calls,
        tensors=tensors,
        blind_spots=spots,
    )
    mark_infinities_by_design(numerics)
    for host, own in zip(hosts, ids, strict=True):
        Drawing(draft, numerics, host, own).draw()

    draft.producer, draft.host, draft.has_long_gaps = "TensorFlow", sets[0].host, True
    draft.zero_us, draft.zero_epoch_ns = tables.zero_us, tables.zero_us * 1000 or None
    stacks.note_losses(notices)
    graphs.note_losses(notices)
    _note_caveats(notices, numerics, hosts)


def _earliest_us(streams: Sequence[dict[str, Stream]]) -> int:
    times = join([each.columns["time"] for host in streams for each in host.values()], float)
    times = times[(times > 0) & (times < 1e11)]
    return round(float(times.min()) * 1e6) if len(times) else 0


def _merge(hosts: Sequence[Host]) -> tuple[Tensors, Calls, list[Column]]:
    """Also gives the ids of each host's tensors."""
    order = np.argsort(join([host.end[host.tensors["record"]] for host in hosts]), kind="stable")
    new_id = np.empty(len(order), np.int32)
    new_id[order] = np.arange(len(order), dtype=np.int32)
    ids = np.split(new_id, np.cumsum([len(host.tensors["site"]) for host in hosts[:-1]], dtype=int))
    first_call = offsets_of(np.array([len(host.calls["graph"]) for host in hosts])).tolist()

    def column(name: str) -> Column:
        parts = [host.tensors[name] for host in hosts]
        if name == "call":
            parts = [np.where(p < 0, p, p + n) for p, n in zip(parts, first_call, strict=False)]
        return np.concatenate(parts)[order]

    columns = {name: column(name) for name in Tensors.__struct_fields__ if name != "slice"}
    inputs = [join([own, [-1]])[host.input_tensors] for host, own in zip(hosts, ids, strict=True)]
    calls = Calls(
        graph=join([host.calls["graph"] for host in hosts], np.int32),
        input_offsets=offsets_of(join([host.calls["inputs"] for host in hosts])),
        inputs=join(inputs, np.int32),
    )
    return Tensors(slice=np.zeros(len(order), np.int32), **columns), calls, ids


def _note_caveats(notices: Notices, numerics: Numerics, hosts: Sequence[Host]) -> None:
    notices.add(
        "widths_are_gaps",
        "A dump holds no durations. Each slice is as wide as the gap since the record before it, "
        "which is not its op's time.",
        severity="info",
    )
    for spot in numerics.blind_spots:
        notices.add("health_unknown", spot)
    notices.add(
        "missing_op",
        "The dump lacks the record of some traced ops, so their type, inputs and line are unknown.",
        sum(not site.op_type for site in numerics.sites),
    )
    notices.add(
        "slot_guessed",
        "Some eager ops recorded only some of their outputs, so those slots may be too low.",
        sum(host.shifted for host in hosts),
        "info",
    )
