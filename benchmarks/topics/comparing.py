"""The first op table, and the first comparison, of profiles that are already open."""

import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.harness import Sample, median, time_call
from benchmarks.inputs.recordings import recorded
from benchmarks.report import Row
from benchmarks.servers import XProf, fetch, our_server, peer_server, scratch_copy

_EVENTS = 5_000_000


def ours(logdir: Path) -> tuple[Sample, Sample]:
    """A new server for each, so that neither gains from what the other worked out."""
    samples = []
    with scratch_copy(logdir) as scratch:
        shutil.copytree(logdir, scratch / "logs" / "second")
        for route in ("ops", "compare"):
            with our_server(scratch) as server:
                a, b = (profile["id"] for profile in server.profiles())
                for profile in (a, b):
                    server.get("overview", profile=profile)
                query = {"profile": a, "a": a, "b": b, "b_steps": "all", "format": "binary"}
                samples.append(time_call(partial(fetch, server, f"timeline/{route}", **query)))
    return samples[0], samples[1]


def theirs(logdir: Path) -> Sample:
    with scratch_copy(logdir) as scratch, peer_server(scratch) as server:
        client = XProf(server)
        client.open()
        return time_call(partial(client.tool, "framework_op_stats"))


def rows(repeats: int) -> Iterator[Row]:
    logdir = recorded("xplane", _EVENTS)
    rounds = [(*ours(logdir), theirs(logdir)) for _ in range(repeats)]
    table, comparison, peer = map(median, zip(*rounds, strict=True))
    yield Row("Op table, XSpace, 5 M events", table, "XProf", peer)
    yield Row("Compare two profiles of 5 M events", comparison)
