"""A trace whose conversion lasts long enough for a test to interfere with it."""

import json
import time
from contextlib import suppress

import psutil

from tests.support import span

EVENTS = 600_000


def write_slow_trace(path, events=EVENTS):
    path.parent.mkdir(parents=True, exist_ok=True)
    row = json.dumps(span("op", "TS", 1, cat="slow", note="x" * 20)).replace('"TS"', "%d")
    path.write_text("[" + ",".join(row % (2 * index) for index in range(events)) + "]")
    return path


def workers_under(process_id):
    """Conversion workers and the processes that they forked."""
    found = []
    for each in psutil.Process(process_id).children(recursive=True):
        with suppress(psutil.Error):
            found += [each] if "store.worker" in " ".join(each.cmdline()) else []
    return found


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def wait_until(condition, timeout_s=60):
    deadline = time.monotonic() + timeout_s
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return value
