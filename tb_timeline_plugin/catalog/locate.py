"""The profile that a path on the command line, or in Python, means."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from tb_timeline_plugin.catalog.captures import find_captures
from tb_timeline_plugin.catalog.compressed import INVALID_GZIP, has_invalid_gzip, open_unpacked
from tb_timeline_plugin.catalog.files import file_at, printable
from tb_timeline_plugin.catalog.logdirs import logdir_at
from tb_timeline_plugin.catalog.scan import Entry, Scanner, Source
from tb_timeline_plugin.errors import ProfileError, TransientError, format_error
from tb_timeline_plugin.formats import FORMATS
from tb_timeline_plugin.formats.diagnosis import HEAD_BYTES, wrong_file_cause
from tb_timeline_plugin.formats.interface import File

_MAX_LISTED = 20


@contextmanager
def errors_naming(path: str | os.PathLike[str]) -> Iterator[None]:
    """Puts the path, as the user gave it, before the cause of a `ProfileError`."""
    try:
        yield
    except ProfileError as error:
        raise ProfileError(f"{printable(os.fspath(path))}: {error}") from None


def list_profiles(path: str | os.PathLike[str]) -> tuple[list[Entry], Scanner]:
    scanner = Scanner()
    logdir = logdir_at(path)
    entries = sorted(scanner.scan([logdir]), key=lambda entry: (entry.run, entry.name))
    for problem in scanner.problems:
        if problem.path == printable(logdir.location) and problem.message != INVALID_GZIP:
            raise ProfileError(problem.message)
    return entries, scanner


def locate(path: str | os.PathLike[str]) -> Source:
    entries, scanner = list_profiles(path)
    captures = list(find_captures(entries, scanner))
    for problem in scanner.transient_problems:  # The result might lack a rank.
        raise TransientError(str(problem))
    for capture, members in captures:
        if set(members).issuperset(entries):
            return capture.source
    if len(entries) == 1:
        return entries[0].source
    if entries:
        listed = ", ".join(entry.path for entry in entries[:_MAX_LISTED])
        more = ", …" * (len(entries) > _MAX_LISTED)
        raise ProfileError(f"it holds {len(entries)} profiles; name one of {listed}{more}")
    try:
        if file := file_at(logdir_at(path).location):
            return _by_content(file)
    except OSError as error:
        raise ProfileError(format_error(error)) from None
    raise ProfileError("; ".join(["it holds no profile", *map(str, scanner.problems[:1])]))


def _by_content(file: File) -> Source:
    with open_unpacked(file.location) as content:
        head = content.read(HEAD_BYTES)
        is_invalid = has_invalid_gzip(content)
    if not is_invalid and (cause := wrong_file_cause(head)):
        raise ProfileError(cause)
    for each in FORMATS.values():
        if each.may_begin_with(head):
            return Source(each.name, (file,))
    raise ProfileError(INVALID_GZIP if is_invalid else "it is not a profile in any known format")
