"""What is live at the peak, beside a plain replay of the events."""

import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.harness import COMMAND, time_command
from benchmarks.inputs.chrome import allocations, shaped
from benchmarks.report import Row, side_by_side

_EVENTS = 500_000
_REPLAY = """
import json, os, sys
events = [e["args"] for e in json.load(open(sys.argv[1]))["traceEvents"] if "args" in e]
peak = max(range(len(events)), key=lambda index: events[index]["Total Allocated"])
live = {each["Addr"]: each["Bytes"] for each in events[: peak + 1]}
print(sorted(size for size in live.values() if size > 0), flush=True)
os._exit(0)
"""


def rows(repeats: int) -> Iterator[Row]:
    (path,) = shaped(allocations, 2 * _EVENTS).iterdir()
    ours = [COMMAND, "memory", path, "--live"]
    with tempfile.TemporaryDirectory() as filled:
        time_command(ours, Path(filled))
        for state, cache in (("cold", None), ("cached", Path(filled))):
            yield side_by_side(
                f"Live at the peak, {state}, {_EVENTS:,} memory events",
                repeats,
                partial(time_command, ours, cache),
                "json.load and a dict",
                partial(time_command, [sys.executable, "-c", _REPLAY, path]),
            )
