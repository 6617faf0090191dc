"""Times calls and commands, and watches their memory."""

import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

COMMAND = Path(sys.executable).with_name("tb-timeline")

_MEMORY_POLL_S = 0.03


@dataclass
class Sample:
    seconds: float = 0
    peak_mb: float | None = None


@contextmanager
def timed(process_id: int | None = None) -> Iterator[Sample]:
    """With a process id, also the peak of the summed resident memory of it and its children."""
    sample, stopped = Sample(), threading.Event()

    def watch() -> None:
        while not stopped.wait(_MEMORY_POLL_S):
            with suppress(psutil.Error):
                root = psutil.Process(process_id)
                resident = sum(each.memory_info().rss for each in (root, *root.children(True)))
                sample.peak_mb = max(sample.peak_mb or 0, resident / 1e6)

    if process_id:
        threading.Thread(target=watch, daemon=True).start()
    began = time.perf_counter()
    try:
        yield sample
    finally:
        sample.seconds = time.perf_counter() - began
        stopped.set()


def time_call(function: Callable[[], object]) -> Sample:
    with timed() as sample:
        function()
    return sample


def time_command(
    command: Sequence[str | Path], cache: Path | None = None, with_memory: bool = True
) -> Sample:
    """From its start to its exit. Without a cache it gets an empty one."""
    with tempfile.TemporaryDirectory() as empty:
        env = os.environ | {"TB_TIMELINE_CACHE": str(cache or empty)}
        quiet = subprocess.DEVNULL
        process = subprocess.Popen(command, stdout=quiet, stderr=quiet, env=env)
        with timed(process.pid if with_memory else None) as sample:
            if process.wait():
                raise RuntimeError(f"{command} exited with {process.returncode}")
    return sample


def median(samples: Sequence[Sample]) -> Sample:
    peaks = [each.peak_mb for each in samples if each.peak_mb]
    seconds = statistics.median(each.seconds for each in samples)
    return Sample(seconds, statistics.median(peaks) if peaks else None)
