"""Spreads a reader's tasks over the cores. For the worker process only, where forking is safe."""

import multiprocessing
import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool

from tb_timeline_plugin.errors import TransientError
from tb_timeline_plugin.store.messages import WORKER_DIED

_MAX_PROCESSES = 8
_MIN_TASKS_PER_PROCESS = 2
_AHEAD_PER_PROCESS = 4


def map_on_cores[Task, Result](
    function: Callable[[Task], Result], tasks: Sequence[Task]
) -> Iterator[Result]:
    processes = min(
        os.process_cpu_count() or 1, _MAX_PROCESSES, len(tasks) // _MIN_TASKS_PER_PROCESS
    )
    if processes < 2:
        yield from map(function, tasks)
        return
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    pool = ProcessPoolExecutor(processes, context, _exit_with_parent)
    try:
        # Without a buffer size, all results would accumulate behind a slow consumer.
        yield from pool.map(function, tasks, buffersize=_AHEAD_PER_PROCESS * processes)
    except BrokenProcessPool:
        raise TransientError(WORKER_DIED) from None
    finally:
        pool.shutdown(cancel_futures=True)


def stop_tasks() -> None:
    """From another thread. After this, no other process of ours writes anything."""
    for process in multiprocessing.active_children():
        process.kill()
        process.join()


def _exit_with_parent() -> None:
    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
