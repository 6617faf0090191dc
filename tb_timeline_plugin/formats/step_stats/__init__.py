"""StepStats and RunMetadata, each saved as one binary or text message."""

import re
from collections.abc import Iterator
from typing import BinaryIO

from tb_timeline_plugin.formats.diagnosis import HEAD_BYTES
from tb_timeline_plugin.formats.interface import Folder, Format, Found, without_suffix

# These files have no standard name and no magic number.
_SUFFIXES = (".pb", ".binpb", ".pbtxt", ".pb.txt", ".txtpb", ".textproto", ".prototxt")
_OTHER_PROTOS = re.compile(
    r"(.*\.)?(xplane|overview_page|input_pipeline|(tensorflow|kernel)_stats|saved_model)", re.I
)
_TELLING_NAME = re.compile(r"run[-_]?meta(data)?|step[-_]?stats", re.I)

_SIZE = rb"[\x80-\xff]{0,4}[\x00-\x7f]"
_KNOWN_DEVICE = rb"/(?:job|device|host|[cg]pu):"
_ANY_DEVICE_WITH_NODE = rb"[ -~]{1,200}\x12%b\n%b[^\0-\x1f]{1,1000}\x10" % (_SIZE, _SIZE)
_BINARY = re.compile(rb"(?:\n%b){2,3}(?:%b|%b)" % (_SIZE, _KNOWN_DEVICE, _ANY_DEVICE_WITH_NODE))
TEXT = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s|#[^\n]*\n)*(step_stats|dev_stats)\s*(?::\s*)?[{<]")


def _may_begin_with(head: bytes) -> bool:
    return bool(_BINARY.match(head) or TEXT.match(head))


def _holds_step_stats(file: BinaryIO) -> bool:
    return _may_begin_with(file.read(HEAD_BYTES))


def _find(folder: Folder) -> Iterator[Found]:
    for name, file in folder.files.items():
        stem = without_suffix(name, *_SUFFIXES)
        is_named = bool(_TELLING_NAME.fullmatch(stem or ""))
        may_be = _TELLING_NAME.search(name) if stem is None else not _OTHER_PROTOS.fullmatch(stem)
        is_found = is_named or (may_be and folder.peek(file, _holds_step_stats))
        if is_found:
            yield Found(name, (file,))


FORMAT = Format("step_stats", _find, _may_begin_with, f"{__name__}.reader")
