"""Translates a Trace proto into a draft."""

from pathlib import Path

import numpy as np

from tb_timeline_plugin.encoding.shallow import parse_sound_part
from tb_timeline_plugin.encoding.wire import Fields, Messages
from tb_timeline_plugin.errors import ProfileError
from tb_timeline_plugin.formats import meanings
from tb_timeline_plugin.formats.diagnosis import refuse_text_rewrite
from tb_timeline_plugin.formats.interface import Job, append_to, without_suffix
from tb_timeline_plugin.formats.trace_proto import events
from tb_timeline_plugin.formats.trace_proto.events import Arguments, arguments
from tb_timeline_plugin.formats.trace_proto.tracks import Tracks
from tb_timeline_plugin.model.assembly.draft import TIME_LIMIT_PS, Draft, Name
from tb_timeline_plugin.model.columns import Column, distinct_rows, factorize
from tb_timeline_plugin.model.trace import PS_PER_US

__all__ = ["arguments", "read"]

BATCH_EVENTS = 1 << 15


def read(job: Job, draft: Draft) -> None:
    data = job.paths[0].read_bytes()
    refuse_text_rewrite(data)
    trace, end = parse_sound_part("Trace", data)
    count = len(trace.trace_events)
    if not count and (end < len(data) or not trace.devices):
        raise ProfileError("it is not a Trace proto, or it is damaged before its first event")
    message = f"The file is cut short or damaged at byte {end:,}. What came after is missing."
    draft.notices.add("truncated", message, end < len(data))
    del data

    draft.producer = "TensorFlow"
    draft.host = without_suffix(job.files[0].name, ".trace") or ""
    sample = Fields(Messages.of(trace.trace_events[:: count // 1000 + 1]))
    times = np.sort(sample.integer(events.TIMESTAMP).view(np.uint64))
    draft.zero_us = int(times[(len(times) - 1) // 2]) // PS_PER_US if count else 0
    translator = _Translator(draft, Tracks(draft, trace.devices[:]), job.arguments)
    for first in range(0, count, BATCH_EVENTS):
        translator.add(Messages.of(trace.trace_events[first : first + BATCH_EVENTS]))
        job.progress(first / count)


class _Translator:
    def __init__(self, draft: Draft, tracks: Tracks, arguments_file: Path) -> None:
        self._draft, self._tracks, self._arguments_file = draft, tracks, arguments_file
        self._launches = draft.add_flows().on_events
        self._device_steps = 0

    def add(self, messages: Messages) -> None:
        draft, fields = self._draft, Fields(messages)
        if damaged := np.count_nonzero(fields.damaged):
            draft.notices.add("damaged_events", "Damaged events are left out.", damaged)
            messages = messages.take(np.flatnonzero(~fields.damaged))
            fields = Fields(messages)
        found = Arguments.of(fields)
        track, name = self._track_column(fields), self._name_column(fields, found)
        timestamp, duration = (
            fields.integer(each).view(np.uint64) for each in (events.TIMESTAMP, events.DURATION)
        )
        start = (timestamp - np.uint64(draft.zero_us * PS_PER_US)).view(np.int64)
        first = draft.events.add(
            track=track,
            start=np.clip(start, -TIME_LIMIT_PS, TIME_LIMIT_PS),
            duration=np.minimum(duration, np.uint64(TIME_LIMIT_PS)),
            name=name,
            args_start=append_to(self._arguments_file, messages.data) + messages.start,
            args_length=messages.end - messages.start,
        )

        rows, numbers = found.numbers("step_num")
        draft.markers.add(row=first + rows, number=numbers)
        on_device = np.array([each.process.side == "device" for each in draft.tracks], bool)[track]
        rows, ids = found.numbers("correlation_id")
        self._launches.add(
            key=ids, row=first + rows, sends=~on_device[rows], receives=on_device[rows]
        )
        is_steps_line = np.array([each.name == meanings.STEPS_LINE for each in draft.tracks], bool)
        rows = np.flatnonzero(is_steps_line[track] & on_device)
        labels = fields.message(events.NAME).take(rows).as_text()
        positions = enumerate(labels, self._device_steps)
        steps = [meanings.device_step_number("", label, at) for at, label in positions]
        draft.markers.add(row=first + rows, number=np.array(steps, np.int64))
        self._device_steps += len(rows)

    def _track_column(self, fields: Fields) -> Column:
        pairs, place = distinct_rows(fields.integer(events.DEVICE), fields.integer(events.RESOURCE))
        return np.array([self._tracks.track_of(*pair) for pair in pairs], np.int32)[place]

    def _name_column(self, fields: Fields, found: Arguments) -> Column:
        """An event's name is only what follows the last colon of its `long name`."""
        labels, label = fields.message(events.NAME).distinct_texts()
        long_names = ["", *found.values]
        long_name = np.zeros(fields.count, np.int64)
        owner, value = found.named("long name", "long_name")
        long_name[owner] = value + 1
        pairs, pair = factorize(long_name * len(labels) + label)
        names = []
        for each in pairs.tolist():
            text, short = long_names[each // len(labels)], labels[each % len(labels)]
            names.append(Name(text or short or "(unnamed)", short * (text not in ("", short))))
        return self._draft.names.column(names)[pair]
