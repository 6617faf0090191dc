"""Starts worker processes and follows them."""

import os
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import msgspec

from tb_timeline_plugin import errors
from tb_timeline_plugin.catalog.scan import Source
from tb_timeline_plugin.store.cache import Cache
from tb_timeline_plugin.store.messages import WORKER_DIED, Request, Status

# Not `-m`, which would import from the current folder before the installed packages.
_BOOTSTRAP = (
    "import sys; sys.path[:] = sys.argv[1:]; "
    "from tb_timeline_plugin.store.worker import main; main()"
)
_ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",
    # glibc would hand each part's arrays back to the kernel, and fault the next ones in afresh.
    "MALLOC_ARENA_MAX": "1",
    "MALLOC_MMAP_THRESHOLD_": str(8 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(64 << 20),
}
_WORKER_CRASHED = "the converter crashed; please report this with the messages in the terminal"
_SIGKILL = 9  # What the kernel sends when memory runs out.
_LARGE_BYTES = 16 << 20
_GZIP_RATIO = 15

# Nothing waits for a worker to exit. The start of a later one reaps it.
_processes: list[subprocess.Popen[bytes]] = []
_processes_lock = threading.Lock()


def is_large(source: Source) -> bool:
    sizes = (f.size * (_GZIP_RATIO if f.name.lower().endswith(".gz") else 1) for f in source.files)
    return sum(sizes) > _LARGE_BYTES


class _Worker:
    def __init__(self) -> None:
        paths = [*filter(None, sys.path), str(Path(__file__).parents[2])]
        self._process = subprocess.Popen(
            [sys.executable, "-c", _BOOTSTRAP, *paths],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ENVIRONMENT,
            start_new_session=True,  # Ctrl-C reaches it as a closed input, not as a traceback.
        )
        with _processes_lock:
            _processes[:] = [process for process in _processes if process.poll() is None]
            _processes.append(self._process)

    def is_alive(self) -> bool:
        return self._process.poll() is None

    def convert(self, request: Request, on_status: Callable[[Status], None]) -> Status:
        """Returns the last status."""
        stdin, stdout = self._process.stdin, self._process.stdout
        assert stdin
        assert stdout
        with suppress(BrokenPipeError):
            stdin.write(request.encode())
            stdin.flush()
        for line in stdout:
            with suppress(msgspec.DecodeError):  # A library may print.
                status = msgspec.json.decode(line, type=Status)
                if status.done:
                    return status
                on_status(status)
        was_killed = self._process.wait() == -_SIGKILL
        return Status(error=WORKER_DIED if was_killed else _WORKER_CRASHED)

    def close(self) -> None:
        """Tell the worker to exit. Freeing its memory takes a while, so this does not wait."""
        for pipe in filter(None, (self._process.stdin, self._process.stdout)):
            with suppress(BrokenPipeError):
                pipe.close()


class Workers:
    """Keeps workers that have done their importing, for whichever thread needs one next."""

    def __init__(self, max_idle: int = 1, keep_after_large: bool = False) -> None:
        self._max_idle, self._keep_after_large = max_idle, keep_after_large
        self._idle: list[_Worker] = []
        self._lock = threading.Lock()

    def warm_up(self) -> None:
        with self._lock, suppress(OSError):  # `convert` reports a process that cannot start.
            self._idle = self._idle or [_Worker()]

    def convert(
        self,
        source: Source,
        cache: Cache,
        on_status: Callable[[Status], None],
        on_all_cores: bool = True,
    ) -> Path:
        """Return the cache entry for `source`. An exception from `on_status` stops the worker."""
        with cache.translate_errors():
            worker = self._acquire_worker()
        status = Status()
        try:
            status = worker.convert(Request(source, str(cache.directory), on_all_cores), on_status)
        finally:
            error_type = getattr(errors, status.error_type)
            is_healthy = status.entry_name or error_type is not errors.TransientError
            # After a large profile it would sit on memory that it no longer needs.
            is_reusable = is_healthy and (self._keep_after_large or not is_large(source))
            with self._lock:
                if is_reusable and len(self._idle) < self._max_idle:
                    self._idle.append(worker)
                else:
                    worker.close()
        if not status.entry_name:
            raise error_type(status.error)
        if (slot := cache.get_slot(source)).name != status.slot_name:
            raise errors.TransientError("the plugin was updated while it ran; restart the process")
        return slot / status.entry_name

    def _acquire_worker(self) -> _Worker:
        with self._lock:
            while self._idle:
                if (worker := self._idle.pop()).is_alive():
                    return worker
                worker.close()
        return _Worker()
