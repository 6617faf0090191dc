"""Chrome trace JSON, as PyTorch, JAX, TensorFlow and many other tools write it."""

import re
from collections.abc import Iterator
from typing import BinaryIO

from tb_timeline_plugin.formats.interface import Folder, Format, Found, without_suffix
from tb_timeline_plugin.formats.xspace import host_of

# By pattern, because users' metadata beside this key is often not valid JSON.
RECORDED_RANK = re.compile(rb'"distributedInfo"\s*:\s*\{[^{}]{0,1000}?"rank"\s*:\s*(\d{1,9})')
NAMED_RANK = re.compile(r"(?<![a-z])rank[-_]?(\d{1,9})", re.IGNORECASE)

_PEEKED_BYTES = 1 << 18
_START = rb"(?:\xef\xbb\xbf)?\s*"
_OPENS = re.compile(_START + rb"[\[{]")
_OPENS_ARRAY = re.compile(_START + rb"\[\s*\{")
_PHASE = re.compile(rb'"ph"\s*:\s*"\w"')
_EVENTS = re.compile(rb'"traceEvents"\s*:\s*\[')


def _is_trace(file: BinaryIO) -> bool:
    head = file.read(_PEEKED_BYTES)
    if _OPENS_ARRAY.match(head):
        return bool(_PHASE.search(head))
    # Kineto puts any amount of users' metadata between its own keys and the events.
    is_kineto = b'"schemaVersion"' in head and b'"deviceProperties"' in head
    return is_kineto or bool(_EVENTS.search(head))


def _find(folder: Folder) -> Iterator[Found]:
    xspace_hosts = {host for name in folder.files if (host := host_of(name)) is not None}
    for name, file in folder.files.items():
        stem = without_suffix(name, ".pt.trace.json", ".trace.json")
        if stem in xspace_hosts or (xspace_hosts and name.lower() == "perfetto_trace.json.gz"):
            continue  # A lesser copy of an XSpace.
        if stem is None:
            stem = without_suffix(name, ".json")
            if stem is None:
                continue
            is_trace = stem.lower() == "trace" or folder.peek(file, _is_trace)
            # An unreadable rank is listed, so that its capture reports the error.
            if not is_trace and not (is_trace is None and NAMED_RANK.search(name)):
                continue
        yield Found(stem or name, (file,))


FORMAT = Format("chrome", _find, lambda head: bool(_OPENS.match(head)), f"{__name__}.reader")
