"""One conversion, from a source's files to a cache entry."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from tb_timeline_plugin.catalog.captures import Capture
from tb_timeline_plugin.catalog.compressed import INVALID_GZIP
from tb_timeline_plugin.catalog.scan import Source
from tb_timeline_plugin.errors import InaccessibleError, ProfileError, TransientError
from tb_timeline_plugin.formats import FORMATS
from tb_timeline_plugin.formats.diagnosis import HEAD_BYTES, wrong_file_cause
from tb_timeline_plugin.formats.interface import File, read_at
from tb_timeline_plugin.formats.meanings import interpret_names
from tb_timeline_plugin.model.assembly.assemble import assemble
from tb_timeline_plugin.model.assembly.draft import Draft
from tb_timeline_plugin.model.assembly.merge import merge
from tb_timeline_plugin.model.notices import Notices
from tb_timeline_plugin.model.trace import Trace
from tb_timeline_plugin.store.cache import Cache, retry_after_removal
from tb_timeline_plugin.store.cache_directory import ARGUMENTS_FILE
from tb_timeline_plugin.store.unpack import plain_copy

Report = Callable[[float, str], None]
Mapper = Callable[[Any, Any], Iterator[Any]]

_UNPACKED_AT, _READ_AT, _ASSEMBLED_AT = 0.2, 0.65, 0.9


@dataclass
class _Job:
    files: Sequence[File]
    paths: Sequence[Path]
    arguments: Path
    progress: Callable[[float], None]
    mapper: Mapper

    def map[Task, Result](
        self, function: Callable[[Task], Result], tasks: Sequence[Task]
    ) -> Iterator[Result]:
        for done, result in enumerate(self.mapper(function, tasks), 1):
            self.progress(done / len(tasks))
            yield result


def convert(source: Source, cache: Cache, report: Report, mapper: Mapper = map) -> Path:
    """Return the cache entry for `source`, which another process may have created first."""
    with cache.translate_errors(), cache.lock_source(source):
        if entry := cache.find_entry(source):
            return entry
        with cache.create_scratch(source) as scratch:
            report(0.01, "Starting")
            if isinstance(source, Capture):
                trace, is_reusable = _merge(source, cache, scratch, report, mapper)
            else:
                trace, is_reusable = _read(source, scratch, report, mapper), True
            report(_ASSEMBLED_AT, "Saving")
            return cache.publish_entry(trace, scratch, is_reusable)


def _read(source: Source, scratch: Path, report: Report, mapper: Mapper) -> Trace:
    def stage(name: str, begin: float, end: float) -> Callable[[float], None]:
        return lambda fraction: report(begin + (end - begin) * fraction, name)

    draft = Draft()
    unpacking = stage("Unpacking", 0, _UNPACKED_AT)
    paths = [
        plain_copy(file, scratch / f"input-{index}", draft.notices, unpacking)
        for index, file in enumerate(source.files)
    ]
    reading = stage("Reading", _UNPACKED_AT * (scratch in paths[0].parents), _READ_AT)
    job = _Job(source.files, paths, scratch / ARGUMENTS_FILE, reading, mapper)
    job.arguments.touch()
    try:
        if cause := wrong_file_cause(read_at(paths[0], 0, HEAD_BYTES)):
            raise ProfileError(cause)
        FORMATS[source.format].reader().read(job, draft)
    except ProfileError as error:
        is_gzip_invalid = any(notice.kind.endswith("_gzip") for notice in draft.notices.as_list())
        if is_gzip_invalid and not isinstance(error, TransientError):
            raise ProfileError(INVALID_GZIP) from error
        raise
    if not len(draft.events) and not len(draft.samples):
        losses = [n.message for n in draft.notices.as_list() if n.kind.startswith(("dam", "trunc"))]
        if losses:
            raise ProfileError(f"no event in it can be read. {losses[0].rstrip('.')}")
        draft.notices.add("no_events", "The profile holds no events.")
    laying_out = stage("Laying out", _READ_AT, _ASSEMBLED_AT)
    return assemble(draft, source.format, interpret_names(draft), laying_out)


def _merge(
    capture: Capture, cache: Cache, scratch: Path, report: Report, mapper: Mapper
) -> tuple[Trace, bool]:
    """Merge the members' cache entries. Also return whether the result may be reused.

    A member is skipped if its contents are invalid or it is inaccessible. A transient error
    fails the merge, since numbers over an arbitrary subset of the ranks would mislead.
    """
    notices, traces, messages, is_reusable = Notices(), {}, [], True
    errors = mapper(partial(_convert_member, cache), capture.members)
    with (scratch / ARGUMENTS_FILE).open("wb") as arguments:
        for done, (label, member, error) in enumerate(
            zip(capture.labels, capture.members, errors, strict=True), 1
        ):
            if error:
                messages.append(f"{label} is left out: {error}")
                notices.add("unreadable_member", f"{messages[-1]}.", severity="error")
                is_reusable &= not isinstance(error, InaccessibleError)
            else:
                trace = traces[label] = retry_after_removal(partial(_load_member, cache, member))
                arguments.write(trace.arguments.data)
                trace.arguments = np.broadcast_to(np.uint8(0), len(trace.arguments))  # Unmaps it.
            report(_READ_AT * done / len(capture.labels), "Reading every rank")
    if not traces:
        raise ProfileError(messages[0])
    report(_READ_AT + 0.01, "Merging")
    return merge(traces, notices), is_reusable


def _convert_member(cache: Cache, source: Source) -> ProfileError | None:
    try:
        _get_member_entry(cache, source)
    except TransientError:
        raise
    except ProfileError as error:
        return error
    return None


def _load_member(cache: Cache, source: Source) -> Trace:
    """Convert `source` again if other members have evicted its entry from a small cache."""
    return cache.load_trace(_get_member_entry(cache, source))


def _get_member_entry(cache: Cache, source: Source) -> Path:
    return cache.find_entry(source) or convert(source, cache, lambda *_: None)
