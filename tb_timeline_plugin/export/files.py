"""Saves an export."""

import os
import re
import secrets
import shutil
from collections.abc import Iterable
from pathlib import Path

from tb_timeline_plugin.catalog.files import is_url, printable
from tb_timeline_plugin.errors import UsageError, format_error
from tb_timeline_plugin.export.stream import gzipped

_STANDARD_DESCRIPTORS = {"/dev/stdout": 1, "/dev/stderr": 2}
_DESCRIPTOR_PATH = re.compile(r"/(?:dev|proc/self)/fd/(\d{1,9})")


def save(pieces: Iterable[bytes], name: str, inputs: Iterable[str]) -> None:
    """Gzipped if the name ends in `.gz`. Refuses to write over one of `inputs`."""
    try:
        target = _checked_target(name, inputs)
        _write_whole(target, gzipped(pieces) if name.lower().endswith(".gz") else pieces)
    except OSError as error:
        raise UsageError(f"{printable(name)}: cannot be written: {format_error(error)}") from None


def _checked_target(name: str, inputs: Iterable[str]) -> Path:
    if is_url(name):
        raise OSError("the output must be a local path")
    if name == "-":
        raise OSError("name a file, or /dev/stdout")
    target = Path(os.path.expanduser(name))  # noqa: PTH111 - pathlib raises without a home
    # The last URL of an fsspec chain is the file on disk, such as an archive.
    sources = [Path(url.rpartition("::")[2].removeprefix("file://")) for url in inputs]
    if target.exists() and any(each.exists() and target.samefile(each) for each in sources):
        raise OSError("it is the profile itself; name another file")
    return target


def _parse_descriptor(path: Path) -> int | None:
    match = _DESCRIPTOR_PATH.fullmatch(str(path))
    return int(match[1]) if match else _STANDARD_DESCRIPTORS.get(str(path))


def _write_whole(target: Path, pieces: Iterable[bytes]) -> None:
    """The file appears only once it is complete, with the permissions of the one it replaces."""
    exists = target.exists()
    if (descriptor := _parse_descriptor(target)) is not None:
        # The shell may have opened a file here. Reopening it would lose its offset or contents.
        with os.fdopen(descriptor, "wb", closefd=False) as stream:
            stream.writelines(pieces)
        return
    if exists and not target.is_file():
        with target.open("wb") as stream:  # A pipe or a device must not be replaced.
            stream.writelines(pieces)
        return
    if exists and not os.access(target, os.W_OK):  # A rename ignores the file's permissions.
        raise OSError("the existing file is read-only")
    target = Path(os.path.realpath(target))
    partial = target.with_name(f".tb-timeline-{secrets.token_hex(8)}.tmp")
    try:
        with partial.open("xb") as file:
            if exists:
                shutil.copymode(target, partial)
            file.writelines(pieces)
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
