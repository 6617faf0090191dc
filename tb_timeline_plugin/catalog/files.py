"""Lists and opens files on local disk or, through fsspec, at a URL."""

import os
import re
import stat
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Mapping
from operator import attrgetter
from pathlib import Path
from typing import BinaryIO, NamedTuple

from tb_timeline_plugin.catalog import remote
from tb_timeline_plugin.formats.interface import File

_URL = re.compile(r"[a-zA-Z][\w+.-]+://")
_SKIPPED_FOLDERS = {".git", ".ipynb_checkpoints", "__pycache__", "node_modules"}


class Listing(NamedTuple):
    """One directory's files, by name."""

    relative_path: str  # From the root, with forward slashes.
    files: dict[str, File]
    real_path: str = ""
    # The real path of each symbolic link, by name.
    link_targets: Mapping[str, str] = {}

    def resolve_file(self, name: str) -> str:
        """Return a path that is the same for a file and for every symbolic link to it."""
        return self.link_targets.get(name) or os.path.join(self.real_path, name)  # noqa: PTH118


def is_url(location: str) -> bool:
    return bool(_URL.match(location))


def printable(name: str) -> str:
    """File names need not be valid UTF-8, but JSON must be."""
    return os.fsencode(name).decode(errors="replace")


def walk(root: str, on_error: Callable[[str, Exception], None]) -> Iterator[Listing]:
    """Every folder under `root`. A root that is a file gives a folder with only that file."""
    try:
        yield from _walk_remote(root) if is_url(root) else _walk_local(root, on_error)
    except (OSError, ValueError) as error:  # The latter for a NUL in a path.
        on_error(root, error)


def file_at(location: str) -> File | None:
    """None for a folder. Raises `OSError` if nothing is there."""
    if is_url(location):
        return remote.file_at(location)
    status = Path(location).stat()
    if stat.S_ISDIR(status.st_mode):
        return None
    if not stat.S_ISREG(status.st_mode):
        raise OSError("not a regular file")
    return _local_file(location, Path(location).name, status)


def open_file(location: str) -> BinaryIO:
    return remote.open_file(location) if is_url(location) else Path(location).open("rb")


class _PendingDirectory(NamedTuple):
    path: str
    relative_path: str
    real_path: str
    # The device and inode of each directory above it, which reveal a loop through a mount.
    ancestors: frozenset[tuple[int, int]] = frozenset()


def _walk_local(root: str, on_error: Callable[[str, Exception], None]) -> Iterator[Listing]:
    """Visit each directory once, by the path with the fewest symbolic links."""
    if file := file_at(root):
        yield Listing("", {file.name: file})
        return
    pending = deque([_PendingDirectory(root, "", os.path.realpath(root))])
    linked: deque[_PendingDirectory] = deque()
    visited: set[str] = set()
    while pending or linked:
        path, relative_path, real_path, ancestors = (pending or linked).popleft()
        if real_path in visited:
            continue
        visited.add(real_path)
        try:
            status = os.stat(path)  # noqa: PTH116 - several times as fast as pathlib
            if (identity := (status.st_dev, status.st_ino)) in ancestors:
                continue
            with os.scandir(path) as iterator:
                entries = sorted(iterator, key=attrgetter("name"))
        except OSError as error:
            on_error(path, error)
            continue
        files, link_targets = {}, {}
        for entry in entries:
            try:
                if entry.is_symlink() or entry.is_junction():
                    link_targets[entry.name] = os.path.realpath(entry.path)
                if entry.is_file():
                    files[entry.name] = _local_file(entry.path, entry.name, entry.stat())
                elif entry.is_dir() and entry.name not in _SKIPPED_FOLDERS:
                    target = link_targets.get(entry.name)
                    child = _PendingDirectory(
                        entry.path,
                        f"{relative_path}/{entry.name}".lstrip("/"),
                        target or os.path.join(real_path, entry.name),  # noqa: PTH118
                        ancestors | {identity},
                    )
                    (linked if target else pending).append(child)
            except FileNotFoundError:
                continue  # Deleted since the listing.
            except OSError as error:
                on_error(entry.path, error)
        yield Listing(relative_path, files, real_path, link_targets)


def _local_file(path: str, name: str, status: os.stat_result) -> File:
    identity = f"{status.st_ino}:{status.st_ctime_ns}"
    return File(path, name, status.st_size, status.st_mtime_ns, identity)


def _walk_remote(root: str) -> Iterator[Listing]:
    with remote.listed(root) as files:
        folders: dict[str, dict[str, File]] = defaultdict(dict)
        for relative, file in sorted(files.items()):
            folder = relative.rpartition("/")[0]
            if _SKIPPED_FOLDERS.isdisjoint(folder.split("/")):
                folders[folder][file.name] = file
        yield from (Listing(path, folders[path], path) for path in sorted(folders))
