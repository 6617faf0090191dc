"""Translates an XSpace into a draft."""

import mmap
from collections.abc import Iterator
from itertools import groupby

import numpy as np

from tb_timeline_plugin.errors import ProfileError
from tb_timeline_plugin.formats.diagnosis import refuse_text_rewrite
from tb_timeline_plugin.formats.interface import Job
from tb_timeline_plugin.formats.xspace import host_of
from tb_timeline_plugin.formats.xspace.annotations import used_stat_keys
from tb_timeline_plugin.formats.xspace.arguments import arguments
from tb_timeline_plugin.formats.xspace.events import Task, decode_events, take_events
from tb_timeline_plugin.formats.xspace.lines import PIECE_BYTES, Line, Piece
from tb_timeline_plugin.formats.xspace.outline import outline_space
from tb_timeline_plugin.formats.xspace.plane import Plane
from tb_timeline_plugin.formats.xspace.translation import Translator
from tb_timeline_plugin.model.assembly.draft import Draft
from tb_timeline_plugin.model.trace import ArgumentContext

__all__ = ["arguments", "read"]


def read(job: Job, draft: Draft) -> None:
    with (
        job.paths[0].open("rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data,
    ):
        refuse_text_rewrite(data)
        outline = outline_space(data, draft.notices)
        planes = [Plane(b"".join(each.other_fields)) for each in outline.planes]
        if not any(plane.name for plane in planes) and not any(p.lines for p in outline.planes):
            reported = [n.message for n in draft.notices.as_list() if n.kind == "profiler_error"]
            raise ProfileError(" ".join(["it holds no XSpace planes.", *reported]).rstrip("."))
        if outline.is_cut:
            draft.notices.add_truncated(len(data))
        lines = [
            Line(plane, data, span, draft.notices, outline.is_cut)
            for plane, each in zip(planes, outline.planes, strict=True)
            for span in each.lines
        ]

    draft.host = next(iter(outline.hostnames), "") or host_of(job.files[0].name) or ""
    is_jax = any("jax_version" in plane.stats for plane in planes)
    draft.producer = "JAX" if is_jax else ""
    draft.argument_contexts = [
        ArgumentContext(each.start, np.frombuffer(plane.encoded, np.uint8))
        for each, plane in zip(outline.planes, planes, strict=True)
        if each.lines
    ]
    lines = [line for line in lines if line.event_counts]
    translator = Translator(draft, planes, lines, job.arguments)
    batches = list(_batches(lines))
    decoded = job.map(decode_events, list(_tasks(job, batches)))
    for events, batch in zip(decoded, batches, strict=True):
        translator.add(batch, take_events(events))
    translator.finish()


def _batches(lines: list[Line]) -> Iterator[list[Piece]]:
    """Small lines of one plane share a batch."""
    for _, of_plane in groupby(lines, lambda line: line.plane):
        batch: list[Piece] = []
        pieces = (Piece(line, *each) for line in of_plane for each in line.event_counts.items())
        for piece in pieces:
            if batch and piece.span.stop - batch[0].span.start > PIECE_BYTES:
                yield batch
                batch = []
            batch.append(piece)
        yield batch


def _tasks(job: Job, batches: list[list[Piece]]) -> Iterator[Task]:
    for plane, of_plane in groupby(batches, lambda batch: batch[0].line.plane):
        keys = used_stat_keys(plane)
        shared = plane.shared_stats(keys)
        for batch in of_plane:
            yield Task(job.paths[0], job.arguments, [piece.span for piece in batch], keys, shared)
