"""Background threads for the server."""

import queue
import threading
import traceback
from collections.abc import Callable


class DaemonPool:
    """A fixed number of daemon threads, all started by the constructor.

    `ThreadPoolExecutor` starts threads on demand, which can fail in the middle of a request, and
    makes the interpreter's exit wait for every queued task.
    """

    def __init__(self, name: str, thread_count: int) -> None:
        self._tasks: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
        for _ in range(thread_count):
            threading.Thread(target=self._run_tasks, name=name, daemon=True).start()

    def submit(self, task: Callable[[], None]) -> None:
        self._tasks.put(task)

    def _run_tasks(self) -> None:
        while True:
            try:
                self._tasks.get()()
            except Exception:
                traceback.print_exc()
