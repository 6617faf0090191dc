"""Translates every traced step of an event file into one draft."""

import re
from collections.abc import Iterator
from hashlib import blake2b

from tb_timeline_plugin.encoding.records import RecordFile
from tb_timeline_plugin.errors import ProfileError
from tb_timeline_plugin.formats.interface import Job
from tb_timeline_plugin.formats.step_stats.outline import Device, outline
from tb_timeline_plugin.formats.step_stats.reader import HOW_TO_RECORD, arguments
from tb_timeline_plugin.formats.step_stats.translation import Translator
from tb_timeline_plugin.formats.tfevents.runs import Run, RunFinder
from tb_timeline_plugin.model.assembly.draft import Draft
from tb_timeline_plugin.model.notices import Notices

__all__ = ["arguments", "read"]

BATCH_NODES = 1 << 15

_LAST_NUMBER = re.compile(r"(\d{1,18})\D*$")


def read(job: Job, draft: Draft) -> None:
    draft.has_long_gaps = True
    translator = Translator(draft, job.arguments)
    steps: list[int] = []
    tags: list[str] = []
    waiting: list[list[Device]] = []
    waiting_nodes = 0
    for run in _distinct_runs(job, draft.notices):
        step = outline(run.metadata)
        message = "Some steps are damaged, and ops of theirs may be missing."
        draft.notices.add("damaged_steps", message, step.is_damaged)
        if step.node_count:
            steps.append(run.step)
            tags.append(run.tag)
            waiting.append(step.devices)
            waiting_nodes += step.node_count
        if waiting_nodes >= BATCH_NODES:
            translator.add(waiting)
            waiting, waiting_nodes = [], 0
    if not steps:
        raise ProfileError(f"it is an event file with no traced step; {HOW_TO_RECORD}")
    if waiting:
        translator.add(waiting)
    translator.finish(_numbers(steps, tags, draft.notices), [{"tag": tag} for tag in tags])


def _distinct_runs(job: Job, notices: Notices) -> Iterator[Run]:
    finder, seen = RunFinder(), set()
    with job.paths[0].open("rb") as file:
        records = RecordFile(file, "The file", notices)
        for batch in records.batches():
            job.progress(batch.starts[0] / records.size)
            for run in (run for event in batch.payloads for run in finder.runs_in(event)):
                # Without a step, the tag is all that tells two runs apart.
                identity = (run.step or run.tag, blake2b(run.metadata).digest())
                message = "Steps that were written twice are shown once."
                notices.add("repeated_steps", message, identity in seen, "info")
                if identity not in seen:
                    seen.add(identity)
                    yield run


def _numbers(steps: list[int], tags: list[str], notices: Notices) -> list[int]:
    """`add_run_metadata(metadata, "step99")` is often called without a step, which leaves 0."""
    if any(steps):
        return steps
    in_tags = [int(found[1]) for tag in tags if (found := _LAST_NUMBER.search(tag))]
    by_tag = len(set(in_tags)) == len(tags)
    numbers = in_tags if by_tag else list(range(len(steps)))
    source = "their tags" if by_tag else "their order"
    message = f"The steps were written without numbers, so they are numbered by {source}."
    notices.add("guessed_step_numbers", message, len(steps) * any(numbers), "info")
    return numbers
