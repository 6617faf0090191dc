"""An fsspec driver, `slow://`, that serves local files at 50 ms a call and logs each call."""

import os
import threading
import time
from pathlib import Path

from fsspec.implementations.local import LocalFileSystem
from fsspec.spec import AbstractBufferedFile, AbstractFileSystem

LATENCY_S = 0.05


def install(folder):
    """The environment of a process that has the driver, and the file that lists its calls."""
    package = folder / "slow-1.dist-info"
    package.mkdir(parents=True)
    (package / "METADATA").write_text("Name: slow\nVersion: 1\n")
    (package / "entry_points.txt").write_text(f"[fsspec.specs]\nslow = {__name__}:SlowFileSystem\n")
    log = folder / "calls"
    log.touch()
    paths = os.pathsep.join([str(folder), str(Path(__file__).parents[2])])
    return {"PYTHONPATH": paths, "SLOW_CALLS": str(log)}, log


def _call(kind, path):
    with Path(os.environ["SLOW_CALLS"]).open("a") as log:
        log.write(f"{threading.current_thread().name}\t{kind}\t{path}\n")
    time.sleep(LATENCY_S)


class SlowFileSystem(AbstractFileSystem):
    protocol = "slow"
    root_marker = "/"

    def ls(self, path, detail=True, **_):
        """Cached until invalidated, as the drivers of buckets do it."""
        path = self._strip_protocol(path)
        if (entries := self.dircache.get(path)) is None:
            _call("list", path)
            entries = self.dircache[path] = LocalFileSystem().ls(path, detail=True)
        return entries if detail else [entry["name"] for entry in entries]

    def invalidate_cache(self, path=None):
        self.dircache.clear()

    def info(self, path, **_):
        _call("info", path)
        return LocalFileSystem().info(self._strip_protocol(path))

    def _open(self, path, mode="rb", block_size=None, **_):
        return _SlowFile(self, path, mode, block_size)


class _SlowFile(AbstractBufferedFile):
    def _fetch_range(self, start, end):
        _call("read", self.path)
        return LocalFileSystem().cat_file(self.path, start, end)
