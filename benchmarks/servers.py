"""Our plugin and the peers' in real TensorBoards, asked what their own pages ask."""

import gzip
import json
import os
import shutil
import tempfile
import time
import urllib.parse
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from examples.environments import python_with
from tests.tensorboard_server import OPENER, Server, serve

WIDTH = 1500
# Both sides finish starting up in it. A virtual machine also hands the memory that the last run
# freed back to its host, so that no run gains from the size of the one before.
_SETTLE_S = 3


@contextmanager
def scratch_copy(logdir: Path) -> Iterator[Path]:
    """Holds `logs`, a copy because XProf writes into it, and room for our cache."""
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copytree(logdir, Path(scratch, "logs"))
        os.sync()  # Or writing the copy to disk would fall into the timing.
        yield Path(scratch)


@contextmanager
def our_server(scratch: Path) -> Iterator[Server]:
    with serve(scratch / "logs", cache=scratch / "cache") as server:
        time.sleep(_SETTLE_S)
        yield server


@contextmanager
def peer_server(scratch: Path, environment: str = "peers") -> Iterator[Server]:
    python = python_with(environment)
    with serve(scratch / "logs", cache=scratch, python=python, env={"PYTHONPATH": ""}) as server:
        time.sleep(_SETTLE_S)
        yield server


def fetch(server: Server, route: str, **query: object) -> bytes:
    """As a browser does. `route` begins with the plugin's name."""
    url = f"{server.url}data/plugin/{route}?{urllib.parse.urlencode(query)}"
    request = urllib.request.Request(url, headers={"Accept-Encoding": "gzip"})
    while True:
        with OPENER.open(request) as response:
            if response.status != 202:
                return response.read()


def decode(body: bytes) -> Any:
    return json.loads(gzip.decompress(body) if body.startswith(b"\x1f\x8b") else body)


class Ours:
    def __init__(self, server: Server) -> None:
        self.server = server

    def open(self) -> None:
        self.profile = self.server.get("profiles")["profiles"][0]["id"]
        self.duration_us = self.server.get("overview", profile=self.profile)["duration_us"]
        self.window(0, 1)

    def window(self, start: float, end: float) -> None:
        """Between two fractions of the profile."""
        times = {"start_us": start * self.duration_us, "end_us": end * self.duration_us}
        self.ask("slices", width=WIDTH, **times)

    def ask(self, route: str, **query: object) -> bytes:
        query = {"profile": self.profile, "format": "binary"} | query
        return fetch(self.server, f"timeline/{route}", **query)


class TorchTb:
    """It starts parsing as TensorBoard starts, so the time that it takes here flatters it."""

    def __init__(self, server: Server) -> None:
        self.server = server

    def open(self) -> None:
        while not (runs := self._ask("runs")["runs"]):
            time.sleep(0.1)
        worker = self._ask("workers", run=runs[0], view="Trace")[0]
        spans = self._ask("spans", run=runs[0], worker=worker) or [""]
        fetch(self.server, "pytorch_profiler/trace", run=runs[0], worker=worker, span=spans[0])

    def _ask(self, route: str, **query: object) -> Any:
        return decode(fetch(self.server, f"pytorch_profiler/{route}", **query))


class XProf:
    def __init__(self, server: Server) -> None:
        self.server = server
        self._span_ms = 0.0

    def open(self) -> None:
        self.run = decode(fetch(self.server, "profile/runs"))[0]
        fetch(self.server, "profile/run_tools", run=self.run)
        hosts = decode(fetch(self.server, "profile/hosts", run=self.run, tag="trace_viewer@"))
        self.host = hosts[0]["hostname"]
        self._first_view = self._trace(new_backend="false", resolution=3640, replace_model="true")

    def window(self, start: float, end: float) -> None:
        """Through the faster of its two viewers."""
        if not self._span_ms:
            events = decode(self._first_view)["traceEvents"]
            self._span_ms = max(each.get("ts", 0) + each.get("dur", 0) for each in events) / 1000
        times = {"start_time_ms": start * self._span_ms, "end_time_ms": end * self._span_ms}
        self._trace(use_trace_viewer_v2="true", format="pb", resolution=3544, **times)

    def tool(self, tag: str, **query: object) -> bytes:
        return fetch(self.server, "profile/data", run=self.run, tag=tag, host=self.host, **query)

    def _trace(self, **query: object) -> bytes:
        return self.tool("trace_viewer@", hosts=self.host, **query)
