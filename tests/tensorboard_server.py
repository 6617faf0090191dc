"""Runs a real TensorBoard on loopback."""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
import urllib.error
import urllib.parse
import urllib.request
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

TIMEOUT_S = 180
OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))


@dataclass
class Server:
    url: str
    process: subprocess.Popen
    log: Path

    def fetch(self, route, **query):
        """The status, headers and body of one request to the plugin."""
        url = f"{self.url}data/plugin/timeline/{route}?{urllib.parse.urlencode(query)}"
        try:
            with OPENER.open(url, timeout=TIMEOUT_S) as response:
                return response.status, response.headers, response.read()
        except urllib.error.HTTPError as error:
            with error:
                return error.code, error.headers, error.read()

    def get(self, route, expect=200, **query):
        """The JSON answer, once any conversion is over."""
        deadline = time.monotonic() + TIMEOUT_S
        status, _, body = self.fetch(route, **query)
        while status == 202 and time.monotonic() < deadline:
            status, _, body = self.fetch(route, **query)
        assert status == expect, body
        return json.loads(body)

    def profiles(self):
        listing = self.get("profiles", refresh=1)
        while listing["scanning"]:
            listing = self.get("profiles")
        return listing["profiles"]

    def profile_id(self, text=""):
        """The id of the one profile with this text in its run or name."""
        (found,) = (p for p in self.profiles() if text in f"{p['run']}/{p['name']}")
        return found["id"]


@contextmanager
def serve(logdir, *flags, cache, python=sys.executable, env=None):
    """With `logdir` None, `flags` say where to look."""
    command = [python, "-m", "tensorboard.main", "--host", "127.0.0.1", "--load_fast=false"]
    command += [] if logdir is None else ["--logdir", str(logdir)]
    with run_server([*command, *flags], cache=cache, env=env) as server:
        yield server


@contextmanager
def run_server(command, cache, env=None):
    with tempfile.TemporaryDirectory() as scratch:
        log = Path(scratch) / "log"
        env = os.environ | {"TB_TIMELINE_CACHE": str(cache), "TMPDIR": scratch} | (env or {})
        with log.open("wb") as out:
            process = subprocess.Popen(
                [*map(str, command), "--port", "0"], stdout=out, stderr=out, env=env, cwd=scratch
            )
        try:
            deadline = time.monotonic() + TIMEOUT_S
            while not (found := re.search(r" at (http://127\.0\.0\.1:\S+/) ", log.read_text())):
                assert process.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.02)
            yield Server(found[1], process, log)
        finally:
            process.terminate()
            process.wait()
