"""The worker process: converts the sources that arrive on its input, and reports on its output.

It exits when its input closes, so it never outlives the process that started it.
"""

import gc
import os
import queue
import sys
import threading
import traceback
import warnings
from contextlib import suppress
from importlib import import_module
from pathlib import Path

import msgspec

from tb_timeline_plugin.errors import ProfileError
from tb_timeline_plugin.formats import FORMATS
from tb_timeline_plugin.store.cache import Cache
from tb_timeline_plugin.store.convert import convert
from tb_timeline_plugin.store.messages import Request, Status
from tb_timeline_plugin.store.parallel import map_on_cores, stop_tasks


class _Conversion:
    def __init__(self, request: Request) -> None:
        self._request = request
        self._cache = Cache(Path(request.cache_directory))
        self._status = Status()

    def run(self) -> None:
        mapper = map_on_cores if self._request.on_all_cores else map
        status = Status(1, done=True)
        try:
            entry = convert(self._request.source, self._cache, self._report, mapper)
            status.slot_name, status.entry_name = entry.parts[-2:]
        except ProfileError as error:
            status.error = str(error).encode(errors="replace").decode()
            status.error_type = type(error).__name__
        except Exception as error:
            traceback.print_exc()
            status.error = f"the converter failed with {error!r}; please report this"
            status.error_type = ProfileError.__name__
        self._send(status)

    def abandon(self) -> None:
        if not self._status.done:
            stop_tasks()
            self._cache.remove_scratch_directories()

    def _report(self, progress: float, stage: str) -> None:
        if progress >= self._status.progress + 0.01:
            self._send(Status(round(progress, 3), stage))

    def _send(self, status: Status) -> None:
        self._status = status
        with suppress(BrokenPipeError):  # The input has closed too, and that ends this process.
            os.write(sys.stdout.fileno(), msgspec.json.encode(status) + b"\n")


def main() -> None:
    for each in FORMATS.values():
        each.reader()  # A spare worker does its importing before anyone waits for it.
    import_module("numpy.ma")  # NumPy would import it in the first `unique`.
    # Readers make many small objects, so cycles are mostly looked for between conversions.
    gc.set_threshold(100_000)
    gc.freeze()
    conversions: queue.SimpleQueue[_Conversion] = queue.SimpleQueue()

    def listen() -> None:
        latest = None
        # Not sys.stdin, whose lock a forked child would wait on for ever as it closes it.
        for line in os.fdopen(os.dup(sys.stdin.fileno()), "rb"):
            latest = _Conversion(Request.decode(line))
            conversions.put(latest)
        if latest:
            latest.abandon()
        os._exit(0)

    # The listening thread holds nothing that a child needs.
    warnings.filterwarnings("ignore", "This process .* is multi-threaded")
    threading.Thread(target=listen, daemon=True).start()
    while True:
        conversions.get().run()
        gc.collect()
