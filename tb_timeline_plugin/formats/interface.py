"""What a format provides, and what it is given. Importing this loads no reader."""

__lazy_modules__ = ["filelock"]

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, NamedTuple, Protocol, cast

from filelock import FileLock
from msgspec import Struct

if TYPE_CHECKING:
    from tb_timeline_plugin.model.assembly.draft import Draft
    from tb_timeline_plugin.model.columns import Column
    from tb_timeline_plugin.model.trace import Trace


class File(Struct, frozen=True):
    location: str  # A local path or a URL.
    name: str
    size: int
    modified_ns: int
    # Tells apart files of one size and time: an inode and change time, or an ETag.
    identity: str = ""


class Found(NamedTuple):
    name: str
    files: tuple[File, ...]


class Verdict(NamedTuple):
    passes: bool
    # Whatever lets the test go on from where it stopped.
    bookmark: object = None


# Takes the file, and the bookmark from its last state or None.
ResumableTest = Callable[[BinaryIO, object], Verdict]


class Folder(Protocol):
    @property
    def files(self) -> Mapping[str, File]: ...

    def peek[Result](self, file: File, test: Callable[[BinaryIO], Result]) -> Result | None:
        """Runs a cheap test on the file's unpacked bytes, once for each state of the file.

        None if the file cannot be read.
        """

    def follow(self, file: File, test: ResumableTest) -> bool:
        """Like `peek`, for a file that grows. The test must notice if it was replaced instead."""


class Job(Protocol):
    """One conversion."""

    @property
    def files(self) -> Sequence[File]: ...

    @property
    def paths(self) -> Sequence[Path]:
        """For each of `files`, a local file with its unpacked bytes."""

    @property
    def arguments(self) -> Path:
        """An empty file for the events' raw arguments. See `append_to` and `write_at`."""

    def progress(self, fraction: float) -> None: ...

    def map[Task, Result](
        self, function: Callable[[Task], Result], tasks: Sequence[Task]
    ) -> Iterator[Result]:
        """Runs on all cores where that pays, reports progress, and keeps the order."""


class Reader(Protocol):
    """A module."""

    def read(self, job: Job, draft: Draft) -> None: ...

    def arguments(self, trace: Trace, slices: Column) -> list[bytes]:
        """Each slice's arguments as a JSON object."""


class Format(NamedTuple):
    name: str
    # The profiles among a folder's files, judged by their names and at most a peek.
    find: Callable[[Folder], Iterable[Found]]
    # Whether a file of any name that begins with these bytes may be of this format.
    may_begin_with: Callable[[bytes], bool]
    reader_module: str
    # A job appends to its files for as long as it runs.
    grows: bool = False
    # Whether a file of this name makes a profile only together with others beside it.
    is_part_of_set: Callable[[str], object] = lambda _: False

    def reader(self) -> Reader:
        return cast(Reader, import_module(self.reader_module))


def read_at(path: Path, start: int, stop: int) -> bytes:
    with path.open("rb") as file:
        file.seek(start)
        return file.read(stop - start)


def write_at(path: Path, start: int, data: bytes | memoryview) -> None:
    """Tasks that each write no more than they read, at the offset they read, never collide."""
    with path.open("r+b") as file:
        file.seek(start)
        file.write(data)


def append_to(path: Path, data: bytes) -> int:
    """Append to an existing file, and return the offset of `data`. Safe for concurrent tasks."""
    # Mode "ab" would recreate a deleted file, and the earlier offsets would then be wrong.
    with path.open("r+b") as file, FileLock(f"{path}.lock").acquire(poll_interval=0.001):
        offset = file.seek(0, os.SEEK_END)
        file.write(data)
        file.flush()
        return offset


def without_suffix(name: str, *suffixes: str) -> str | None:
    """The name less the first suffix that fits, in any case, with or without `.gz`."""
    plain = name[:-3] if name.lower().endswith(".gz") else name
    lowered = plain.lower()
    if not lowered.endswith(suffixes):
        return None
    return next(plain[: -len(each)] for each in suffixes if lowered.endswith(each))
