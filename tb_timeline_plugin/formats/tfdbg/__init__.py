"""The DebugEvent file sets that `tf.debugging.experimental.enable_dump_debug_info` writes."""

import io
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

from tb_timeline_plugin.encoding.framing import LENGTH, tag, walk
from tb_timeline_plugin.encoding.records import RecordFile
from tb_timeline_plugin.formats.interface import File, Folder, Format, Found
from tb_timeline_plugin.model.notices import Notices

KINDS = (
    "metadata",
    "source_files",
    "stack_frames",
    "graphs",
    "execution",
    "graph_execution_traces",
)

_FILE_NAME = re.compile(rf"(tfdbg_events\.(?:\d+\.)?(.*))\.({'|'.join(KINDS)})(?:\.gz)?", re.I)
_METADATA_BYTES = 4096
_DEBUG_METADATA = _RUN_ID = tag(3, LENGTH)


class FileName(NamedTuple):
    prefix: str  # The same for the six files of one process. It begins with their time.
    host: str
    kind: str


def parse_file_name(name: str) -> FileName | None:
    match = _FILE_NAME.fullmatch(name)
    return FileName(match[1], match[2], match[3].lower()) if match else None


def _find(folder: Folder) -> Iterator[Found]:
    sets: dict[tuple[str, str], dict[str, File]] = defaultdict(dict)
    for name, file in sorted(folder.files.items()):
        if parsed := parse_file_name(name):
            sets[parsed.prefix, parsed.host].setdefault(parsed.kind, file)
    runs: dict[str, list[tuple[str, list[File]]]] = defaultdict(list)
    for (prefix, host), files in sets.items():
        run_id = folder.peek(files["metadata"], _run_id) if "metadata" in files else ""
        # A profile is judged by its first file, and a set's files may be empty.
        ordered = sorted((files[k] for k in KINDS if k in files), key=lambda file: not file.size)
        runs[run_id or prefix.removeprefix("tfdbg_events.")].append((host, ordered))
    for run_id, hosts in runs.items():
        where = hosts[0][0] if len(hosts) == 1 else f"{len(hosts)} hosts"
        name = f"dump {run_id}" if run_id.endswith(where) else f"dump {run_id} {where}"
        yield Found(name, tuple(file for _, files in hosts for file in files))


def _run_id(content: BinaryIO) -> str:
    """Empty for dumps from before TensorFlow 2.3."""
    records = RecordFile(io.BytesIO(content.read(_METADATA_BYTES)), "", Notices())
    data = next((batch.payloads[0] for batch in records.batches()), b"")
    for wanted in (_DEBUG_METADATA, _RUN_ID):
        fields = walk(data, 0, len(data))
        data = next((data[each.payload : each.end] for each in fields if each.tag == wanted), b"")
    return data.decode(errors="replace")


FORMAT = Format(
    "tfdbg",
    _find,
    lambda head: False,
    f"{__name__}.reader",
    grows=True,
    is_part_of_set=parse_file_name,
)
