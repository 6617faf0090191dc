"""What a worker and the process that started it say to each other, one JSON line at a time."""

import json
from typing import NamedTuple

import msgspec
from msgspec import Struct

from tb_timeline_plugin.catalog.captures import Capture
from tb_timeline_plugin.catalog.scan import Source

WORKER_DIED = "the conversion was killed, most likely for lack of memory"


class Status(Struct):
    progress: float = 0
    stage: str = "Starting"
    done: bool = False
    # When done: the names of the slot and the entry, or a message and its class in `errors`.
    slot_name: str = ""
    entry_name: str = ""
    error: str = ""
    error_type: str = "TransientError"


class Request(NamedTuple):
    source: Source
    cache_directory: str
    on_all_cores: bool = True

    # The json module, because msgspec refuses paths that are not valid UTF-8.
    def encode(self) -> bytes:
        return json.dumps(msgspec.to_builtins(self)).encode() + b"\n"

    @classmethod
    def decode(cls, line: bytes) -> Request:
        source, *rest = json.loads(line)
        return cls(msgspec.convert(source, Capture if "labels" in source else Source), *rest)
