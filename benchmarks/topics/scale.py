"""Ten times the size, many ranks, many runs and many clients."""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil

from benchmarks.harness import COMMAND, Sample, median, time_call, time_command, timed
from benchmarks.inputs.chrome import many_runs, ranks, repeated_torch
from benchmarks.inputs.protos import repeated_xspace
from benchmarks.inputs.recordings import recorded
from benchmarks.report import Row, side_by_side
from benchmarks.servers import Ours, our_server, scratch_copy
from benchmarks.topics.opening import visit
from tb_timeline_plugin.catalog.locate import list_profiles
from tests.tensorboard_server import OPENER, Server, serve

_CLIENTS, _PANNING_S = 20, 60


def tenfold(what: str, large: Path, tenth: Path, repeats: int) -> Iterator[Row]:
    rounds = [[visit(each, our_server, Ours) for each in (large, tenth)] for _ in range(repeats)]
    for work in ("Cold open", "Window request"):
        ours, smaller = (median([each[size][work] for each in rounds]) for size in (0, 1))
        yield Row(f"{work}, {what}", ours, "a tenth of it", smaller)


def many_ranks(repeats: int) -> Iterator[Row]:
    logdir = ranks(64, 100_000)
    cores = sorted(os.sched_getaffinity(0))

    def index_on(count: int) -> Callable[[], Sample]:
        command = ["taskset", "-c", ",".join(map(str, cores[:count])), COMMAND, "index", logdir]
        # Watching memory takes 8% of a core, which only the run on one core has to spare.
        return lambda: time_command(command, with_memory=False)

    yield side_by_side("Index 64 ranks on two cores", repeats, index_on(2), "one core", index_on(1))
    with tempfile.TemporaryDirectory() as cache:
        time_command([COMMAND, "index", logdir], Path(cache))
        runs = [time_command([COMMAND, "ranks", logdir], Path(cache)) for _ in range(repeats)]
        yield Row("Table of 64 ranks, command", median(runs))
        with serve(logdir, cache=cache) as server:
            server.profiles()
            capture = server.get("profiles")["captures"][0]["id"]
            yield Row(
                "Table of 64 ranks, HTTP", time_call(lambda: server.get("ranks", profile=capture))
            )
            with timed(server.process.pid) as merging:
                server.get("overview", profile=capture)
            yield Row("64 indexed ranks on one axis", merging)


def listing(repeats: int) -> Iterator[Row]:
    logdir = many_runs(10_000)
    runs = [time_command([COMMAND, "list", logdir]) for _ in range(repeats)]
    yield Row("List 10,000 runs, command", median(runs))
    calls = [time_call(lambda: list_profiles(logdir)) for _ in range(repeats)]
    yield Row("List 10,000 runs, Python", median(calls))
    # TensorBoard's loader in Python walks the logdir too, and shares an interpreter with the scan.
    for loader, is_fast in (("default", "true"), ("Python", "false")):
        flag = f"--load_fast={is_fast}"
        with tempfile.TemporaryDirectory() as cache, serve(logdir, flag, cache=cache) as server:
            server.profiles()
            scans = [time_call(server.profiles) for _ in range(3 * repeats)]
        yield Row(f"Scan and list 10,000 runs, HTTP, {loader} loader", median(scans))


def host_latency(server: Server, until: Callable[[], bool]) -> dict[str, Sample]:
    """Of one of TensorBoard's own routes."""
    seconds = []
    while not until():
        seconds.append(time_call(lambda: json.load(OPENER.open(f"{server.url}data/runs"))).seconds)
        time.sleep(0.01)
    shares = {"median": 50, "95th percentile": 95}
    return {key: Sample(sorted(seconds)[len(seconds) * at // 100]) for key, at in shares.items()}


def under_load() -> Iterator[Row]:
    with scratch_copy(recorded("xplane", 5_000_000)) as scratch, our_server(scratch) as server:
        client = Ours(server)
        with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as busy:
            stop_at = time.monotonic() + 3
            beside_busy = host_latency(server, lambda: time.monotonic() > stop_at)
            busy.kill()
        with ThreadPoolExecutor(_CLIENTS) as threads:
            converting = host_latency(server, threads.submit(client.open).done)
            for key, sample in converting.items():
                what = f"TensorBoard's routes while 5 M convert, {key}"
                yield Row(what, sample, "one busy process", beside_busy[key])

            def pan(seed: int) -> list[Sample]:
                rng, samples = random.Random(seed), []
                while time.monotonic() < stop_at:
                    start = rng.random()
                    samples.append(
                        time_call(lambda at=start: client.window(at, at + 10 ** -rng.uniform(0, 4)))
                    )
                return samples

            # Any failed request raises, and so fails the benchmark.
            for third in ("first", "second", "last"):
                stop_at = time.monotonic() + _PANNING_S / 3
                samples = [s for each in threads.map(pan, range(_CLIENTS)) for s in each]
                memory = psutil.Process(server.process.pid).memory_info()
                result = Sample(median(samples).seconds, (memory.rss - memory.shared) / 1e6)
                what = f"20 clients panning, {third} 20 s ({len(samples):,} requests; own memory)"
                yield Row(what, result)


def rows(repeats: int) -> Iterator[Row]:
    yield Row("`tb-timeline --help`", median([time_command([COMMAND, "--help"]) for _ in range(9)]))
    yield from listing(repeats)
    yield from many_ranks(repeats)
    yield from under_load()
    yield from tenfold(
        "XSpace, 50 M events", repeated_xspace(10), recorded("xplane", 5_000_000), repeats
    )
    yield from tenfold(
        "JSON, 10 M events", repeated_torch(10), recorded("torch", 1_000_000), repeats
    )
