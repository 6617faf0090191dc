"""The `*.trace` protos of TensorFlow 1.14 to 2.1 and of the first TPU profiler."""

import re
from collections.abc import Iterator
from typing import BinaryIO

from tb_timeline_plugin.formats.diagnosis import HEAD_BYTES
from tb_timeline_plugin.formats.interface import Folder, Format, Found, without_suffix

_VARINT = rb"[\x80-\xff]{0,9}[\x00-\x7f]"
# The first entry of the devices map, up to the device's name.
_START = re.compile(rb"\n%b(?:\x08%b)?\x12%b\n[\x01-\x7f][ -~]" % ((_VARINT,) * 3))
_JSON = re.compile(rb'(?:\xef\xbb\xbf)?\s*(?:\[\s*)?\{\s*"')


def _may_begin_with(head: bytes) -> bool:
    return bool(_START.match(head))


def _is_trace(file: BinaryIO) -> bool:
    return _may_begin_with(file.read(HEAD_BYTES))


def _is_not_json(file: BinaryIO) -> bool:
    """Anything else is listed, so that a damaged file gets to say what is wrong with it."""
    return not _JSON.match(file.read(HEAD_BYTES))


def _find(folder: Folder) -> Iterator[Found]:
    for name, file in folder.files.items():
        host = without_suffix(name, ".trace")
        if host is not None and folder.peek(file, _is_not_json):
            yield Found(host or name, (file,))
        elif without_suffix(name, "trace") == "" and folder.peek(file, _is_trace):
            yield Found(name, (file,))


FORMAT = Format("trace_proto", _find, _may_begin_with, f"{__name__}.reader")
