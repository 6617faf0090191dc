"""Chrome JSON from StepStats and from profiles, and the search for steps in event files."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.harness import COMMAND, Sample, median, time_call, time_command
from benchmarks.inputs.recordings import recorded
from benchmarks.report import Row, side_by_side
from examples.environments import python_with
from tb_timeline_plugin.catalog.logdirs import logdir_at
from tb_timeline_plugin.catalog.scan import Scanner

_NODES, _SCALARS = 100_000, 2_000_000

# Each side gets its own parsed message, and only the call is timed.
_TIME_CALL = """
import sys, time
{imports}
stats = StepStats.FromString(open(sys.argv[1], "rb").read())
began = time.perf_counter()
{call}
print(time.perf_counter() - began)
"""
_OUR_IMPORTS = """
from tensorboard.compat.proto.step_stats_pb2 import StepStats
from tb_timeline_plugin.api.step_stats import generate_chrome_trace
"""
_THEIR_IMPORTS = """
from tensorflow.core.framework.step_stats_pb2 import StepStats
from tensorflow.python.client.timeline import Timeline
"""


def time_in(python: str | Path, imports: str, call: str, path: Path) -> Sample:
    command = [python, "-c", _TIME_CALL.format(imports=imports, call=call), path]
    return Sample(float(subprocess.run(command, check=True, capture_output=True).stdout))


def beside_timeline(repeats: int) -> Iterator[Row]:
    tensorflow = python_with("tensorflow")
    path = recorded("step-stats", _NODES) / "step_stats.pb"
    for what, flags in (
        ("ops", "False, False"),
        ("dataflow", "True, False"),
        ("all", "True, True"),
    ):
        # Indented, as TensorFlow's always is.
        ours = f"generate_chrome_trace(stats, {flags}, pretty_json=True)"
        theirs = f"Timeline(stats).generate_chrome_trace_format({flags})"
        yield side_by_side(
            f"generate_chrome_trace, {_NODES:,} nodes, {what}",
            repeats,
            partial(time_in, sys.executable, _OUR_IMPORTS, ours, path),
            "TensorFlow",
            partial(time_in, tensorflow, _THEIR_IMPORTS, theirs, path),
        )


def beside_cold_open(kind: str, what: str, repeats: int) -> Row:
    """Both as commands. The export finds the profile in the cache."""
    logdir = recorded(kind, 1_000_000)
    with tempfile.TemporaryDirectory() as scratch:
        cache, info = Path(scratch) / "cache", [COMMAND, "info", logdir]
        output = Path(scratch) / "out.json"
        time_command(info, cache)

        def export() -> Sample:
            output.unlink(missing_ok=True)
            return time_command([COMMAND, "convert", logdir, "-o", output], cache)

        cold_open = partial(time_command, info)
        return side_by_side(f"Export, {what}, 1 M events", repeats, export, "Cold open", cold_open)


def scans(repeats: int) -> Iterator[Row]:
    from tensorboard.compat.proto.event_pb2 import Event
    from tensorboard.summary.writer.record_writer import RecordWriter

    def write_scalars(path: Path, steps: range) -> None:
        with path.open("ab") as file:
            writer = RecordWriter(file)
            for step in steps:
                values = [{"tag": "train/loss", "simple_value": 1 / (step + 1)}]
                event = Event(wall_time=1.7e9 + step / 7, step=step, summary={"value": values})
                writer.write(event.SerializeToString())

    with tempfile.TemporaryDirectory() as folder:
        path, logdirs = Path(folder) / "events.out.tfevents.0.host", [logdir_at(folder)]
        write_scalars(path, range(_SCALARS // 100))
        path.write_bytes(path.read_bytes() * 100)
        first, later = [], []
        for _ in range(repeats):
            scanner = Scanner()
            first.append(time_call(partial(list, scanner.scan(logdirs))))
            write_scalars(path, range(1000))
            later.append(time_call(partial(list, scanner.scan(logdirs))))
    yield Row(f"Scan of {_SCALARS:,} scalars", median(first))
    yield Row("Scan after 1,000 more", median(later), "First scan", median(first))


def rows(repeats: int) -> Iterator[Row]:
    yield from beside_timeline(repeats)
    yield beside_cold_open("xplane", "XSpace", repeats)
    yield beside_cold_open("xplane-jax", "JAX XSpace", repeats)
    yield beside_cold_open("torch", "PyTorch JSON", repeats)
    yield from scans(repeats)
