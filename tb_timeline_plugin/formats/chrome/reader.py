"""Translates Chrome trace JSON into a draft."""

import mmap
import re
from collections.abc import Iterator

from tb_timeline_plugin.encoding.framing import Buffer
from tb_timeline_plugin.errors import ProfileError
from tb_timeline_plugin.formats.chrome import RECORDED_RANK, limits
from tb_timeline_plugin.formats.chrome.chunk import Chunk, Task, decode_chunk
from tb_timeline_plugin.formats.chrome.pairs import close_spans
from tb_timeline_plugin.formats.chrome.salvage import Salvage
from tb_timeline_plugin.formats.chrome.syntax import EVENT_START, cut_into_chunks, find_event_array
from tb_timeline_plugin.formats.chrome.table import EventTable
from tb_timeline_plugin.formats.chrome.tracks import Tracks
from tb_timeline_plugin.formats.chrome.translation import translate
from tb_timeline_plugin.formats.interface import Job
from tb_timeline_plugin.formats.meanings import YEAR_2000_NS, note_missing_device_data, producer_of
from tb_timeline_plugin.formats.raw_arguments import raw_arguments
from tb_timeline_plugin.model.assembly.draft import Draft
from tb_timeline_plugin.model.columns import Column
from tb_timeline_plugin.model.notices import Notices
from tb_timeline_plugin.model.trace import Trace

# By pattern, because users' metadata beside these keys is often not valid JSON.
_BASE_TIME = re.compile(rb'"baseTimeNanoseconds"\s*:\s*"?(\d{1,19})')
_HOST = re.compile(rb'"host_name"\s*:\s*"([^"\\]{0,255})"')
_PHASE = re.compile(rb'"ph"\s*:')
_TRAILER_BYTES = 1 << 20


def read(job: Job, draft: Draft) -> None:
    with (
        job.paths[0].open("rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data,
    ):
        table, outcomes = EventTable(len(data)), []
        try:
            array = find_event_array(data)
            limits.check_depth(data[: array.start], 0)
            spans = cut_into_chunks(file, array.start, len(data))
            for chunk in _decode(job, spans, array.is_bare):
                table.add(chunk)
                outcomes.append((chunk.span.start, chunk.salvage))
        except RecursionError:
            raise ProfileError(limits.TOO_DEEP) from None
        last_chunk_start, last_outcome = outcomes[-1]
        if last_outcome.closed_at is not None:
            remainder = data[last_chunk_start + last_outcome.closed_at :]
            limits.check_depth(remainder, limits.get_array_depth(array.is_bare))
        _note_damage(data, outcomes, array.is_bare, draft.notices)
        outside_events = data[: array.start] + data[max(array.start, len(data) - _TRAILER_BYTES) :]

    draft.zero_us = table.finish()
    tracks = Tracks(draft, table.places, table.metadata)
    close_spans(table, job.arguments, draft.notices)
    translate(table, tracks, draft)
    if not tracks.hints:
        note_missing_device_data(draft, tracks.declared_processes())

    if (zero_ns := draft.zero_us * 1000) >= YEAR_2000_NS:
        draft.zero_epoch_ns = zero_ns
    elif base := _BASE_TIME.search(outside_events):
        draft.zero_epoch_ns = int(base[1]) + zero_ns
    if rank := RECORDED_RANK.search(outside_events):
        draft.rank = int(rank[1])
    if host := _HOST.search(outside_events):
        draft.host = host[1].decode(errors="replace")
    is_timeline = any(place.category == "Op" for place in table.places)
    guess = "TensorFlow" if is_timeline else producer_of(name.text for name in draft.names)
    draft.producer = "PyTorch" if tracks.is_kineto else guess


def arguments(trace: Trace, slices: Column) -> list[bytes]:
    return [
        text
        if text.startswith(b"{")
        else b"{}"
        if text in (b"", b"null")
        else b'{"args":%b}' % text
        for text in raw_arguments(trace, slices)
    ]


def _decode(job: Job, spans: list[range], is_bare: bool) -> Iterator[Chunk]:
    tasks = [Task(job.paths[0], job.arguments, span, span is spans[-1], is_bare) for span in spans]
    chunks = job.map(decode_chunk, tasks)
    previous = next(chunks)
    for chunk, task in zip(chunks, tasks[1:], strict=True):
        if previous.salvage.closed_at is not None:
            continue
        if (unfinished_at := previous.salvage.unfinished_at) is not None:
            # The cut between the two was inside an event, so this one began at a wrong offset.
            span = range(previous.span.start + unfinished_at, task.span.stop)
            # The span doubles between attempts, so that one huge event takes linear time.
            if len(span) < 2 * (len(previous.span) - unfinished_at) and not task.is_last:
                continue
            chunk = decode_chunk(task._replace(span=span))
        yield previous
        previous = chunk
    yield previous


def _note_damage(
    data: Buffer, outcomes: list[tuple[int, Salvage]], is_bare: bool, notices: Notices
) -> None:
    """Takes where each chunk starts, and how it parsed."""
    repaired = sum(salvage.repaired for _, salvage in outcomes)
    notices.add("repaired_events", "Events that were not valid JSON were repaired.", repaired)
    skipped = [start + at for start, salvage in outcomes for at in salvage.skipped]
    if skipped:
        message = f"Events beyond repair are left out. The first is at byte {skipped[0]:,}."
        notices.add("damaged_events", message, len(skipped))

    start, end = outcomes[-1]
    # The format lets a bare array stay open.
    if end.unfinished_at is not None or (end.closed_at is None and not is_bare):
        notices.add_truncated(len(data))
    elif end.closed_at:
        event = EVENT_START.search(data, start + end.closed_at)
        if event and _PHASE.search(data, event.start()):
            message = (
                f"Events after the end of the trace, from byte {event.start():,}, are left out."
            )
            notices.add("trailing_events", message)
