"""From the first request to drawable data: cold, after a restart, and while zooming."""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.harness import Sample, median, time_call, time_command, timed
from benchmarks.inputs.recordings import recorded
from benchmarks.report import Row
from benchmarks.servers import Ours, TorchTb, XProf, our_server, peer_server, scratch_copy

_WINDOWS = [
    (middle - share / 2, middle + share / 2)
    for share in (0.1, 0.01, 0.001)
    for middle in (0.1, 0.3, 0.5, 0.7, 0.9)
]


def visit(logdir: Path, start: Callable[..., Any], client_for: type) -> dict[str, Sample]:
    samples = {}
    with scratch_copy(logdir) as scratch:
        for work in ("Cold open", "Reopen after a restart"):
            with start(scratch) as server:
                client = client_for(server)
                with timed(server.process.pid) as samples[work]:
                    client.open()
                calls = [time_call(partial(client.window, *each)) for each in _WINDOWS]
                samples["Window request"] = median(calls)
    return samples


def beside_xprof(logdir: Path, what: str, repeats: int) -> Iterator[Row]:
    rounds = [
        (visit(logdir, our_server, Ours), visit(logdir, peer_server, XProf)) for _ in range(repeats)
    ]
    for work in rounds[0][0]:
        ours, theirs = (median([each[side][work] for each in rounds]) for side in (0, 1))
        yield Row(f"{work}, {what}", ours, "XProf", theirs)


def beside_json_loads(logdir: Path, what: str, repeats: int) -> Row:
    (path,) = logdir.glob("*.json")
    # It exits at once, since freeing the result takes seconds more.
    load = "import json, os, sys; trace = json.loads(open(sys.argv[1], 'rb').read()); os._exit(0)"
    ours, theirs = [], []
    for _ in range(repeats):
        ours.append(visit(logdir, our_server, Ours)["Cold open"])
        theirs.append(time_command([sys.executable, "-c", load, path]))
    return Row(f"Cold open, {what}", median(ours), "json.loads", median(theirs))


def beside_torch_tb(logdir: Path, what: str, repeats: int) -> Row:
    """The peer runs once, since it takes over a minute."""
    ours = [visit(logdir, our_server, Ours)["Cold open"] for _ in range(repeats)]
    with scratch_copy(logdir) as scratch, peer_server(scratch) as server:
        with timed(server.process.pid) as theirs:
            TorchTb(server).open()
        return Row(f"Cold open, {what}", median(ours), "torch-tb-profiler", theirs)


def rows(repeats: int) -> Iterator[Row]:
    yield from beside_xprof(recorded("xplane", 10_000), "XSpace, 10,000 events", repeats)
    yield from beside_xprof(recorded("xplane", 1_000_000), "XSpace, 1 M events", repeats)
    yield from beside_xprof(recorded("xplane", 5_000_000), "XSpace, 5 M events", repeats)
    yield from beside_xprof(recorded("xplane-jax", 1_000_000), "JAX XSpace, 1 M events", repeats)
    yield beside_json_loads(recorded("torch", 1_000_000), "PyTorch JSON, 1 M events", repeats)
    yield beside_torch_tb(recorded("torch", 1_000_000), "PyTorch JSON, 1 M events", repeats)
