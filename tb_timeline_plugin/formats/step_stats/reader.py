"""Translates one saved StepStats or RunMetadata into a draft."""

__lazy_modules__ = ["tb_timeline_plugin.formats.step_stats.text"]

from tb_timeline_plugin.errors import ProfileError
from tb_timeline_plugin.formats.diagnosis import refuse_text_rewrite
from tb_timeline_plugin.formats.interface import Job
from tb_timeline_plugin.formats.step_stats import TEXT
from tb_timeline_plugin.formats.step_stats.arguments import arguments
from tb_timeline_plugin.formats.step_stats.outline import outline
from tb_timeline_plugin.formats.step_stats.text import from_text
from tb_timeline_plugin.formats.step_stats.translation import Translator
from tb_timeline_plugin.model.assembly.draft import Draft

__all__ = ["HOW_TO_RECORD", "arguments", "read"]

HOW_TO_RECORD = "run the session with RunOptions(trace_level=FULL_TRACE)"


def read(job: Job, draft: Draft) -> None:
    data = job.paths[0].read_bytes()
    if TEXT.match(data):
        data = from_text(data, draft.notices)
    else:
        refuse_text_rewrite(data)
    step = outline(data)
    if not step.node_count:
        if step.is_damaged:
            raise ProfileError("it is not a StepStats or RunMetadata message, or it is damaged")
        raise ProfileError(f"it holds no step stats; {HOW_TO_RECORD}")
    message = (
        f"The file is cut short or damaged within its {len(data):,} bytes; ops may be missing."
    )
    draft.notices.add("truncated", message, step.is_damaged)
    translator = Translator(draft, job.arguments)
    translator.add([step.devices])
    translator.finish([0], [{}])
