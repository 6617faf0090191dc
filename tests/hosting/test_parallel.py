"""A reader's tasks on several cores."""

import subprocess
import sys

from tb_timeline_plugin import open_profile
from tb_timeline_plugin.formats.chrome import syntax
from tests.support import arguments_of, notices_of, span, write_trace

# In a process of its own, as forking is not safe in this one.
APPEND_AT_ONCE = """
import functools, pathlib, sys
from tb_timeline_plugin.formats.interface import append_to
from tb_timeline_plugin.store import parallel
path, blocks = pathlib.Path(sys.argv[1]), [bytes([n]) * (n * 997 + 1) for n in range(100)]
path.touch()
offsets = list(parallel.map_on_cores(functools.partial(append_to, path), blocks))
data = path.read_bytes()
print(len(data) == sum(map(len, blocks)), all(map(data.startswith, blocks, offsets)))
"""


def test_tasks_that_append_at_once_each_get_their_own_place_in_order(tmp_path):
    command = [sys.executable, "-X", "cpu_count=4", "-c", APPEND_AT_ONCE, tmp_path / "arguments"]
    assert subprocess.check_output(command, text=True) == "True True\n"


def test_the_cache_holds_the_arguments_of_json_and_nothing_between_them(tmp_path, monkeypatch):
    monkeypatch.setattr(syntax, "CHUNK_BYTES", 500)
    events = [span("op", index, 1, n=index) for index in range(100, 200)]
    profile = open_profile(write_trace(tmp_path / "a.trace.json", events))
    assert arguments_of(profile, "op") == [{"n": index} for index in range(100, 200)]
    assert len(profile.trace.arguments) == 100 * len('{"n": 100}')


def test_arguments_that_look_like_events_cost_room_in_proportion(tmp_path, monkeypatch):
    monkeypatch.setattr(syntax, "CHUNK_BYTES", 2000)
    inputs = [{"name": f"input{index}"} for index in range(20)]
    path = write_trace(tmp_path / "a.json", [span("op", n, 1, inputs=inputs) for n in range(300)])
    profile = open_profile(path)
    assert arguments_of(profile, "op") == [{"inputs": inputs}] * 300
    assert notices_of(profile) == {}
    assert len(profile.trace.arguments) < 2 * path.stat().st_size
