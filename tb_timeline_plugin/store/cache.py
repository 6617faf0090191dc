"""Converted traces on disk. An entry appears complete, by one rename, and is never rewritten."""

import errno
import mmap
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from hashlib import blake2b
from pathlib import Path

import msgspec
import numpy as np

from tb_timeline_plugin.catalog.scan import Source
from tb_timeline_plugin.errors import (
    EntryRemovedError,
    InaccessibleError,
    TransientError,
    format_error,
    is_transient,
)
from tb_timeline_plugin.model.digest import Digest, digest_of
from tb_timeline_plugin.model.packing import pieces_of, unpack, write_pieces
from tb_timeline_plugin.model.trace import Trace
from tb_timeline_plugin.store import cache_directory as layout
from tb_timeline_plugin.store.eviction import evict_slots, get_limit_bytes

# Finished files get this modification time, so any later write shows without reading them.
_SENTINEL_MTIME = 946_684_800
_MAX_ATTEMPTS = 3
_WRITE_ERRNOS = (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EFBIG)
_PROCESS_LIMIT_ERRNOS = (errno.EMFILE, errno.ENFILE, errno.ENOMEM)
_ENTRY_REMOVED = (
    "its cache entry was deleted repeatedly before it could be loaded; "
    "retry, or increase TB_TIMELINE_CACHE_GB"
)
# By default a map keeps a duplicate of its descriptor. Windows has the option from Python 3.15.
_MAP_OPTIONS = {"trackfd": False} if os.name == "posix" else {}


class Cache:
    """Stores at most one entry for each profile: that of its latest conversion."""

    def __init__(self, directory: Path | None = None) -> None:
        self.directory = directory or layout.resolve_cache_directory()
        self._limit_bytes = get_limit_bytes()
        self._scratch_directories: set[Path] = set()

    def get_slot(self, source: Source) -> Path:
        return self.directory / f"{source.key}{_hash_converter_code()}{layout.SLOT_SUFFIX}"

    def find_entry(self, source: Source) -> Path | None:
        """Return the complete, unmodified entry for this version of `source`."""
        version = source.version
        with self.translate_errors():
            if layout.is_own_directory(self.directory):
                for entry in layout.list_conversion_directories(self.get_slot(source)):
                    is_match = entry.name.startswith(version) and is_reusable(entry)
                    if is_match and _get_mtimes(entry) == {_SENTINEL_MTIME}:
                        return entry
        return None

    def load_trace(self, entry: Path) -> Trace:
        with self._detect_corruption(entry):
            trace = unpack(_map_file(entry / layout.TRACE_FILE), Trace)
            trace.arguments = np.frombuffer(_map_file(entry / layout.ARGUMENTS_FILE), np.uint8)
        with suppress(OSError):
            os.utime(entry.parent)  # The order of eviction.
        return trace

    def load_digest(self, source: Source) -> Digest | None:
        if entry := self.find_entry(source):
            with suppress(EntryRemovedError), self._detect_corruption(entry):
                return unpack((entry / layout.DIGEST_FILE).read_bytes(), Digest)
        return None

    @contextmanager
    def _detect_corruption(self, entry: Path) -> Iterator[None]:
        with self.translate_errors():
            try:
                yield
            except ValueError, msgspec.DecodeError:
                os.utime(entry / layout.TRACE_FILE)  # Marks the corrupt entry as modified.
                raise EntryRemovedError(_ENTRY_REMOVED) from None

    @contextmanager
    def lock_source(self, source: Source) -> Iterator[None]:
        """Exclude other conversions of any version of `source`, in any process."""
        layout.prepare_directory(self.directory)
        slot = self.get_slot(source)
        slot.mkdir(exist_ok=True)
        with layout.lock_slot(slot):
            yield

    @contextmanager
    def create_scratch(self, source: Source) -> Iterator[Path]:
        """Replace the contents of the locked slot of `source` with an empty directory."""
        slot = self.get_slot(source)
        for superseded in layout.list_conversion_directories(slot):
            layout.remove_conversion_directory(superseded)
        scratch = slot / f"{source.version}-{os.urandom(8).hex()}{layout.SCRATCH_SUFFIX}"
        self._scratch_directories.add(scratch)
        try:
            scratch.mkdir()
            yield scratch
        finally:
            layout.remove_conversion_directory(scratch)
            self._scratch_directories.remove(scratch)

    def remove_scratch_directories(self) -> None:
        """Clean up this object's running conversions, from another thread, before an exit."""
        for scratch in list(self._scratch_directories):
            layout.remove_conversion_directory(scratch)

    def publish_entry(self, trace: Trace, scratch: Path, reusable: bool) -> Path:
        """Return a new entry. Moves the arguments file from `scratch`, and frees the slices."""
        staged = scratch / "entry"
        staged.mkdir()
        (scratch / layout.ARGUMENTS_FILE).rename(staged / layout.ARGUMENTS_FILE)
        contents = {
            layout.DIGEST_FILE: pieces_of(digest_of(trace)),
            layout.TRACE_FILE: pieces_of(trace),
        }
        del trace.slices
        for name, pieces in contents.items():
            with (staged / name).open("wb") as file:
                write_pieces(pieces, file)
        for name in layout.ENTRY_FILES:
            os.utime(staged / name, (time.time(), _SENTINEL_MTIME))
        suffix = layout.ENTRY_SUFFIX if reusable else layout.SINGLE_USE_SUFFIX
        entry = staged.rename(scratch.with_suffix(suffix))
        evict_slots(entry.parent, self._limit_bytes)
        return entry

    @contextmanager
    def translate_errors(self) -> Iterator[None]:
        """Raise failures of the machine, the cache or an input's path as a `ProfileError`."""
        try:
            yield
        except OSError as error:
            reason = format_error(error)
            is_in_cache = Path(str(error.filename)).is_relative_to(self.directory)
            if is_in_cache and isinstance(error, FileNotFoundError):
                raise EntryRemovedError(_ENTRY_REMOVED) from None
            if error.errno in _WRITE_ERRNOS or (
                is_in_cache and error.errno not in _PROCESS_LIMIT_ERRNOS
            ):
                raise layout.make_unwritable_error(self.directory, reason) from None
            raise (TransientError if is_transient(error) else InaccessibleError)(reason) from None
        except (MemoryError, RuntimeError) as error:
            if is_transient(error):
                raise TransientError(format_error(error)) from None
            raise


def retry_after_removal[Result](operation: Callable[[], Result]) -> Result:
    """Repeat `operation` if the cache is deleted, or its entry evicted, while it runs."""
    for _ in range(_MAX_ATTEMPTS - 1):
        with suppress(EntryRemovedError):
            return operation()
    return operation()


def is_reusable(entry: Path) -> bool:
    return entry.suffix == layout.ENTRY_SUFFIX


def is_modified(entry: Path) -> bool:
    """Return whether a file of `entry` was written to. Deleting one leaves its map valid."""
    return bool(_get_mtimes(entry) - {_SENTINEL_MTIME, None})


def _get_mtimes(entry: Path) -> set[float | None]:
    """Return the modification times of the files of `entry`, with None for a missing file."""
    mtimes: set[float | None] = set()
    for name in layout.ENTRY_FILES:
        try:
            mtimes.add((entry / name).stat().st_mtime)
        except OSError:
            mtimes.add(None)
    return mtimes


def _map_file(path: Path) -> mmap.mmap | bytes:
    with path.open("rb") as file:
        if not os.fstat(file.fileno()).st_size:
            return b""
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ, **_MAP_OPTIONS)


@cache
def _hash_converter_code() -> str:
    """Return a hash of the code that converts, which serves as the cache's format version."""
    package = Path(__file__).parent.parent
    digest = blake2b(digest_size=4)
    for subpackage in ("encoding", "formats", "model", "store"):
        for path in sorted((package / subpackage).rglob("*.py")):
            digest.update(path.read_bytes())
    return digest.hexdigest()
