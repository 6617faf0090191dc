"""The cache's private directory, and the only code that deletes its entries.

    tb-timeline-cache-<user id>/      mode 700
        .tb-timeline-cache            the marker file
        <key>.profile/                a slot: everything about one profile
            conversion.lock
            <version>-<token>.scratch/    a running or killed conversion
            <version>-<token>.entry/      the files in `ENTRY_FILES`

Only names of these exact forms are deleted, and no symbolic link below the top is followed.
"""

__lazy_modules__ = ["filelock", "shutil", "tempfile"]

import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import platformdirs
from filelock import FileLock

from tb_timeline_plugin.errors import TransientError, format_error

MARKER_FILE = ".tb-timeline-cache"
TRACE_FILE, ARGUMENTS_FILE, DIGEST_FILE = ENTRY_FILES = ("trace", "arguments", "digest")
SLOT_SUFFIX, SCRATCH_SUFFIX, ENTRY_SUFFIX = ".profile", ".scratch", ".entry"
# An entry that only the caller of its conversion loads. No lookup finds it.
SINGLE_USE_SUFFIX = ".once"

_LOCK_FILE = "conversion.lock"
_SLOT_NAME = re.compile(r"[0-9a-f]{24}\.profile")
_CONVERSION_NAME = re.compile(r"[0-9a-f]{16}-[0-9a-f]{16}\.(scratch|entry|once)")
_USER_ID = os.geteuid() if os.name == "posix" else 0


def resolve_cache_directory() -> Path:
    try:
        configured = os.environ.get("TB_TIMELINE_CACHE")
        parent = Path(configured or platformdirs.user_cache_dir("tb-timeline")).expanduser()
    except RuntimeError:
        raise TransientError(
            "the home directory is unknown; set HOME, or TB_TIMELINE_CACHE to an absolute path"
        ) from None
    return parent.absolute() / f"tb-timeline-cache-{_USER_ID}"


def make_unwritable_error(directory: Path, reason: str) -> TransientError:
    return TransientError(
        f"the cache in {directory} cannot be written ({reason}); "
        "set TB_TIMELINE_CACHE to a writable directory with free space"
    )


def is_own_directory(directory: Path) -> bool:
    """Return whether `directory` has the marker file and belongs to this user."""
    with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
        (directory / MARKER_FILE).stat()
        return _is_owner(directory)
    return False


def prepare_directory(directory: Path) -> None:
    """Create `directory`, private and marked, unless it already is."""
    try:
        directory.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise make_unwritable_error(directory, format_error(error)) from None
    if not is_own_directory(directory):
        if not _is_owner(directory):
            raise make_unwritable_error(directory, "it belongs to another user")
        # Slots without a marker remain when the cache is deleted during a conversion.
        names = {path.name for path in directory.iterdir()} - {MARKER_FILE}
        if not all(map(_SLOT_NAME.fullmatch, names)):
            raise make_unwritable_error(directory, "it contains files that are not the cache's")
        (directory / MARKER_FILE).touch()
    if directory.stat().st_mode & 0o077:
        directory.chmod(0o700)


def _is_owner(directory: Path) -> bool:
    if (owner := directory.stat().st_uid) == _USER_ID:
        return True
    # Network file systems may map this user to another id.
    with suppress(PermissionError), tempfile.TemporaryFile(dir=directory) as file:
        return os.fstat(file.fileno()).st_uid == owner
    return False


def lock_slot(slot: Path, blocking: bool = True) -> FileLock:
    return FileLock(slot / _LOCK_FILE, blocking=blocking)


def list_slots(directory: Path) -> Iterator[Path]:
    return _list_directories(directory, _SLOT_NAME)


def list_conversion_directories(slot: Path) -> Iterator[Path]:
    """Yield the entries and scratch directories of `slot`."""
    return _list_directories(slot, _CONVERSION_NAME)


def _list_directories(parent: Path, pattern: re.Pattern[str]) -> Iterator[Path]:
    with suppress(FileNotFoundError), os.scandir(parent) as listing:
        names = [item.name for item in listing if item.is_dir(follow_symlinks=False)]
        yield from (parent / name for name in names if pattern.fullmatch(name))


def remove_conversion_directory(directory: Path) -> None:
    """Delete an entry or a scratch directory. Mapped files outlive their deletion."""
    if directory.suffix == SCRATCH_SUFFIX:
        shutil.rmtree(directory, ignore_errors=True)
        return
    with suppress(OSError):  # `rmdir` fails if someone else put a file here.
        for name in ENTRY_FILES:
            (directory / name).unlink(missing_ok=True)
        directory.rmdir()


def remove_slot(slot: Path) -> None:
    """Delete `slot`. Raises `TimeoutError` if a conversion has it locked."""
    with lock_slot(slot, blocking=False):
        for directory in list_conversion_directories(slot):
            remove_conversion_directory(directory)
        (slot / _LOCK_FILE).unlink()
    with suppress(OSError):
        slot.rmdir()
