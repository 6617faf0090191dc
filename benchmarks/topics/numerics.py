"""A dump of 500,000 tensors, loaded and with its NaN named, beside Debugger V2."""

import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.harness import Sample, median, time_call, timed
from benchmarks.inputs.recordings import recorded
from benchmarks.report import Row
from benchmarks.servers import decode, fetch, our_server, scratch_copy
from examples.environments import python_with
from tests.tensorboard_server import serve

TENSORS = 500_000

_POLL_S = 0.1
_PAGE = 200


def ours(logdir: Path) -> tuple[int, Sample, Sample]:
    """Gives the number of graph traces, the time to the answer, and that of a page of rows."""
    with scratch_copy(logdir) as scratch, our_server(scratch) as server:
        with timed(server.process.pid) as loading:
            profile = server.profile_id()
            server.get("overview", profile=profile)
            report = server.get("numerics", profile=profile)
        if report["first_fault"]["op_type"] != "Log":
            raise RuntimeError(f"the planted NaN was missed: {report['first_fault']}")
        page = partial(fetch, server, "timeline/numerics_tensors", profile=profile, limit=_PAGE)
        pages = [time_call(partial(page, offset=each)) for each in range(0, TENSORS, 100_000)]
    return report["graph_traces"], loading, median(pages)


def debugger(logdir: Path, traces: int) -> tuple[Sample, Sample]:
    """It starts loading before its port opens, so the clock starts late, in its favour."""
    options = {"python": python_with("tensorflow"), "env": {"PYTHONPATH": ""}}
    with (
        scratch_copy(logdir) as scratch,
        serve(scratch / "logs", cache=scratch, **options) as server,
    ):

        def count(kind: str) -> int:
            body = fetch(server, f"debugger-v2/{kind}/digests", run=run, begin=0, end=0)
            return decode(body)["num_digests"]

        with timed(server.process.pid) as loading:
            while not (runs := decode(fetch(server, "debugger-v2/runs"))):
                time.sleep(_POLL_S)
            run = next(iter(runs))
            # Eager executions are read last.
            while count("graph_execution") < traces or not count("execution"):
                time.sleep(_POLL_S)
        page = partial(fetch, server, "debugger-v2/graph_execution/data", run=run)
        starts = range(0, TENSORS, 100_000)
        pages = [time_call(partial(page, begin=each, end=each + _PAGE)) for each in starts]
    return loading, median(pages)


def rows(repeats: int) -> Iterator[Row]:
    logdir, rounds = recorded("tfdbg", TENSORS), []
    for _ in range(repeats):
        traces, *samples = ours(logdir)
        rounds.append((*samples, *debugger(logdir, traces)))
    loading, page, their_loading, their_page = map(median, zip(*rounds, strict=True))
    yield Row("500,000 tensors loaded, and the NaN named", loading, "Debugger V2", their_loading)
    yield Row(f"A page of {_PAGE} tensors", page, "Debugger V2", their_page)
