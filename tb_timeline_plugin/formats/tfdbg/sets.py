"""The files that one process wrote, and their small records."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from google.protobuf.message import DecodeError

from tb_timeline_plugin.encoding.protos import message_class
from tb_timeline_plugin.encoding.records import RecordFile
from tb_timeline_plugin.errors import ProfileError
from tb_timeline_plugin.formats.interface import Job
from tb_timeline_plugin.formats.tfdbg import KINDS, parse_file_name
from tb_timeline_plugin.model.notices import Notices


@dataclass
class FileSet:
    prefix: str
    host: str
    paths: dict[str, Path] = field(default_factory=dict)
    # The kinds of file that are missing, cut or damaged.
    incomplete: set[str] = field(default_factory=set)

    def name_of(self, kind: str) -> str:
        return f"{self.prefix}.{kind}"

    def events(self, kind: str, notices: Notices) -> Iterator[tuple[int, Any]]:
        """Each DebugEvent of a file, after its record's number."""
        if kind not in self.paths:
            return
        parse = message_class("DebugEvent").FromString
        with self.paths[kind].open("rb") as file:
            records = RecordFile(file, self.name_of(kind), notices)
            for batch in records.batches():
                for number, payload in zip(batch.numbers, batch.payloads, strict=True):
                    try:
                        yield number, parse(payload)
                    except DecodeError:
                        note_invalid(notices, self.name_of(kind), 1)
                        self.incomplete.add(kind)
        if records.lost or records.is_cut:
            self.incomplete.add(kind)


def note_invalid(notices: Notices, name: str, count: int) -> None:
    notices.add("damaged_record", f"Records of {name} that are not its kind are skipped.", count)


def file_sets(job: Job, notices: Notices) -> list[FileSet]:
    sets: dict[str, FileSet] = {}
    for file, path in zip(job.files, job.paths, strict=True):
        if not (name := parse_file_name(file.name)):
            raise ProfileError("the files of a dump must keep their names")
        sets.setdefault(name.prefix, FileSet(name.prefix, name.host)).paths[name.kind] = path
    for each in sets.values():
        each.incomplete = set(KINDS) - set(each.paths)
        for kind in sorted(each.incomplete):
            notices.add("missing_file", f"{each.name_of(kind)} is missing.")
    return list(sets.values())
