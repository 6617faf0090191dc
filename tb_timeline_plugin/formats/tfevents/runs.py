"""The RunMetadata messages in an event file. Importing this loads no NumPy or protobuf."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tb_timeline_plugin.encoding.framing import LENGTH, VARINT, tag, walk

PLUGIN_PREFIX = b"graph_run_metadata"

_PLUGINS = (PLUGIN_PREFIX, PLUGIN_PREFIX + b"_graph")
_STEP = tag(2, VARINT)
_SUMMARY, _TAGGED = 5, 8
# A wall time, a step and a summary: most events, known without walking their fields.
_SUMMARY_EVENT = re.compile(rb"\t.{8}(?:\x10[\x80-\xff]{0,9}[\x00-\x7f])?\x2a", re.DOTALL)


class Run(NamedTuple):
    step: int
    tag: str
    metadata: bytes


class RunFinder:
    """Takes a file's events in order, since a tag's plugin may be named only the first time."""

    def __init__(self) -> None:
        self._tags: set[bytes] = set()

    def runs_in(self, event: bytes) -> list[Run]:
        is_plain_summary = _SUMMARY_EVENT.match(event) and PLUGIN_PREFIX not in event
        if is_plain_summary and not (self._tags and any(name in event for name in self._tags)):
            return []
        found = [
            (_last(tagged, 1), metadata)
            for tagged in _inside(event, _TAGGED)
            for metadata in _inside(tagged, 2)
        ]
        for value in _inside(event, _SUMMARY, 1):
            name = _last(value, 1)
            if _last(value, 9, 1, 1) in _PLUGINS:
                self._tags.add(name)
            if name in self._tags:
                found += [(name, metadata) for metadata in _inside(value, 8, 8)]
        return [
            Run(_step_of(event), name.decode(errors="replace"), metadata)
            for name, metadata in found
            if next(_inside(metadata, 1, 1, 2), None) is not None  # step_stats.dev_stats.node_stats
        ]


def _inside(message: bytes, number: int, *deeper: int) -> Iterator[bytes]:
    """The strings or messages at a path of field numbers."""
    for field in walk(message, 0, len(message)):
        if field.tag == tag(number, LENGTH):
            payload = message[field.payload : field.end]
            yield from _inside(payload, *deeper) if deeper else (payload,)


def _last(message: bytes, *path: int) -> bytes:
    return [b"", *_inside(message, *path)][-1]


def _step_of(event: bytes) -> int:
    step = 0
    for field in walk(event, 0, len(event)):
        if field.tag == _STEP:
            digits = event[field.payload : field.end]
            step = sum((byte & 0x7F) << 7 * place for place, byte in enumerate(digits))
    return (step + 2**63) % 2**64 - 2**63
