"""The traced steps in TensorBoard's event files."""

import re
from collections.abc import Iterator

from tb_timeline_plugin.encoding.records import HEADER_BYTES, begins_with_record
from tb_timeline_plugin.formats.interface import Folder, Format, Found
from tb_timeline_plugin.formats.tfevents.search import search_for_steps

_STANDARD_NAME = re.compile(r"events\.out\.tfevents\.(.+)")
# Debug dumps have the same framing, but begin with other metadata.
_VERSION_EVENT = re.compile(rb"\x1a.brain\.Event:", re.DOTALL)


def _find(folder: Folder) -> Iterator[Found]:
    for name, file in folder.files.items():
        is_event_file = "tfevents" in name and not name.endswith(".profile-empty")
        if is_event_file and folder.follow(file, search_for_steps):
            yield Found(_STANDARD_NAME.sub(r"traced steps \1", name), (file,))


def _may_begin_with(head: bytes) -> bool:
    return begins_with_record(head) and bool(_VERSION_EVENT.search(head, HEADER_BYTES, 64))


FORMAT = Format("tfevents", _find, _may_begin_with, f"{__name__}.reader", grows=True)
