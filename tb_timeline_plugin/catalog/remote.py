"""Lists and reads files at a URL through fsspec, in few calls. Every failure is an `OSError`."""

__lazy_modules__ = ["fsspec", "tarfile", "zipfile"]

import errno
import io
import re
import zlib
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import datetime
from tarfile import TarError
from typing import Any, BinaryIO
from zipfile import BadZipFile

import fsspec

from tb_timeline_plugin.formats.interface import File

# As much as a format peeks at, so that a peek costs one call.
_HEAD_BYTES = 1 << 18
_MAX_READS_AHEAD = 32
_MAX_CONNECTIONS = 8
_DRIVERS = {"s3": "s3fs", "s3a": "s3fs", "gs": "gcsfs", "gcs": "gcsfs"}
_FILE_TYPE = re.compile(r"(\.[^./\d]+)?(\.gz)?$")


@contextmanager
def listed(root: str) -> Iterator[dict[str, File]]:
    """Every file by its path below `root`. Within the block, opening them reads ahead."""
    with _as_os_errors():
        filesystem, path = _connect(root)
        found = filesystem.find(path, detail=True)
        if not found:
            filesystem.ls(path)  # `find` hides why it saw nothing.
        files, paths = {}, {}
        for name, info in found.items():
            # Consoles mark a folder in a bucket with an empty object.
            if info["type"] != "directory" and not name.endswith("/"):
                relative = name[len(path) :].strip("/")
                files[relative] = file = _file(_below(root, relative), info)
                paths[file] = name
    at_once = _MAX_READS_AHEAD if filesystem.async_impl else _MAX_CONNECTIONS
    with ThreadPoolExecutor(at_once, "timeline-peek") as threads:
        _heads.set(_Heads(filesystem, paths, threads))
        try:
            yield files
        finally:
            _heads.set(None)


def file_at(url: str) -> File | None:
    """None for a folder."""
    with _as_os_errors():
        filesystem, path = _connect(url)
        info = filesystem.info(path)
        return None if info["type"] == "directory" else _file(url, info)


def open_file(url: str) -> BinaryIO:
    heads = _heads.get()
    head, is_whole = heads.of(url) if heads else (b"", False)
    return io.BytesIO(head) if is_whole else io.BufferedReader(_Reader(url, head), _HEAD_BYTES)


class _Heads:
    """A scan peeks at one file after another, so the next ones of that type are fetched at once."""

    def __init__(
        self, filesystem: Any, paths: dict[File, str], threads: ThreadPoolExecutor
    ) -> None:
        self._filesystem, self._paths, self._threads = filesystem, paths, threads
        self._places: dict[str, tuple[list[File], int]] = {}
        by_type: dict[str, list[File]] = defaultdict(list)
        for file in sorted(paths, key=lambda file: file.location.rpartition("/")[::2]):
            (file_type, *_) = _FILE_TYPE.findall(file.name.lower())
            alike = by_type[file_type]
            self._places[file.location] = alike, len(alike)
            alike.append(file)
        self._reads: dict[File, Future[bytes]] = {}
        self._peeks = 0

    def of(self, url: str) -> tuple[bytes, bool]:
        """The file's first bytes, and whether they are all of it."""
        if url not in self._places:
            return b"", False
        alike, index = self._places[url]
        file = alike[index]
        # Growing with use, so that one new file among many known ones costs one read.
        self._peeks += 1
        for each in alike[index : index + min(self._peeks, _MAX_READS_AHEAD)]:
            read = self._reads.pop(each, None) or self._threads.submit(self._read, each)
            self._reads[each] = read
        for oldest in list(self._reads)[: -4 * _MAX_READS_AHEAD]:
            del self._reads[oldest]
        return self._reads[file].result(), 0 <= file.size <= _HEAD_BYTES

    def _read(self, file: File) -> bytes:
        if not file.size:
            return b""  # A bucket refuses any range of an empty object.
        with _as_os_errors():
            # Only asynchronous drivers can share a connection. fsspec keeps one for each thread.
            is_shared = self._filesystem.async_impl
            filesystem = self._filesystem if is_shared else _connect(file.location)[0]
            return filesystem.cat_file(self._paths[file], start=0, end=_HEAD_BYTES)


_heads: ContextVar[_Heads | None] = ContextVar("heads", default=None)


class _Reader(io.RawIOBase):
    """Opens the file only when a read goes past `head`."""

    def __init__(self, url: str, head: bytes) -> None:
        self._url, self._head = url, head
        self._position = 0
        self._opened: Any = None

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if whence == io.SEEK_END:
            with _as_os_errors():
                offset += self._content().seek(0, io.SEEK_END)
        self._position = offset + self._position * (whence == io.SEEK_CUR)
        return self._position

    def readinto(self, buffer: Any) -> int:
        if not (data := self._head[self._position : self._position + len(buffer)]):
            with _as_os_errors():
                self._content().seek(self._position)
                data = self._content().read(len(buffer))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)

    def close(self) -> None:
        if self._opened:
            self._opened.close()
        super().close()

    def _content(self) -> Any:
        if self._opened is None:
            # Kept, because an archive closes with its file system.
            self._filesystem, path = _connect(self._url)
            self._opened = self._filesystem.open(path, "rb", block_size=_HEAD_BYTES)
        return self._opened


@contextmanager
def _as_os_errors() -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise FileNotFoundError("nothing is at this URL") from error  # Drivers give only the path.
    except PermissionError as error:
        raise PermissionError(f"access was refused ({error.strerror or error})") from error
    except OSError:
        raise
    except (BadZipFile, TarError, zlib.error) as error:
        raise OSError(errno.EBADMSG, f"the archive is corrupt ({error})") from error
    except Exception as error:  # Each driver has errors of its own.
        raise OSError(str(error) or type(error).__name__) from error


def _connect(url: str) -> tuple[Any, str]:
    try:
        filesystem, path = fsspec.core.url_to_fs(url)
    except ImportError as error:
        driver = _DRIVERS.get(url.partition(":")[0])
        advice = f"its driver is missing: pip install {driver}"
        raise OSError(advice if driver else str(error)) from error
    filesystem.invalidate_cache()  # Drivers keep listings for ever.
    return filesystem, path


def _below(root: str, relative: str) -> str:
    """In a chain such as `zip://logs::s3://bucket/a.zip`, the path is in the first link."""
    first, separator, rest = root.partition("::")
    slash = "/" * bool(relative and not first.endswith("/"))
    return f"{first}{slash}{relative}{separator}{rest}"


def _file(url: str, info: dict[str, Any]) -> File:
    def first_of(*keys: str) -> Any:
        return next((info[key] for key in keys if info.get(key)), 0)

    modified = first_of("mtime", "LastModified", "last_modified", "created")
    seconds = modified.timestamp() if isinstance(modified, datetime) else modified
    identity = first_of("ETag", "etag", "generation", "CRC", "modify", "ino") or modified
    size = -1 if info.get("size") is None else info["size"]  # A web server's index gives none.
    modified_ns = int(seconds * 1e9) if isinstance(seconds, int | float) else 0
    name = url.partition("::")[0].rpartition("/")[2]
    return File(url, name, size, modified_ns, str(identity))
