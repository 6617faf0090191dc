"""Logdirs at a URL: a slow file system, a missing driver, and TensorFlow in the way."""

import gzip
import json
import os
import time
import zipfile
from collections import Counter

import pytest

from tb_timeline_plugin import ProfileError, open_profile
from tb_timeline_plugin.catalog.files import open_file, walk
from tests.hosting import slow_filesystem
from tests.support import COMMAND, run, run_json, span, write_trace
from tests.tensorboard_server import run_server, serve


def test_a_slow_logdir_takes_few_calls_and_is_never_polled_or_stale(tmp_path):
    logdir = tmp_path / "logs"
    for index in range(3000):
        path = logdir / f"data-{index % 10}" / f"{index}.{'json' if index < 300 else 'ckpt'}"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("{}")
    write_trace(logdir / "run" / "large.trace.json", [span("work", 0, 1)], padding="x" * 40_000_000)
    small = write_trace(logdir / "run" / "rank-0.json", [span("work", 0, 10)])
    env, log = slow_filesystem.install(tmp_path / "driver")

    def take_calls():
        """The plugin's, since the last time. TensorBoard's own loader reads the logdir too."""
        calls = [line.split("\t") for line in log.read_text().splitlines()]
        log.write_text("")
        return [(kind, path) for thread, kind, path in calls if thread != "Reloader"]

    with serve(f"slow://{logdir}", cache=tmp_path / "cache", env=env) as server:
        while (listing := server.get("profiles"))["scanning"]:
            pass
        ids = {profile["name"]: profile["id"] for profile in listing["profiles"]}
        assert (sorted(ids), listing["problems"]) == (["large", "rank-0"], [])
        assert log.read_text().count("timeline-peek") >= 301, "peeks wait for one another"
        reads = Counter(path for kind, path in take_calls() if kind == "read")
        assert [count for path, count in reads.items() if "/data-" in path] == [1] * 300
        assert reads.total() <= 304
        assert all(path.endswith(".json") for path in reads)

        assert server.get("overview", profile=ids["large"])["slices"] == 1
        assert len(take_calls()) <= 6
        assert server.get("overview", profile=ids["rank-0"])["duration_us"] == 10
        take_calls()
        server.get("slices", profile=ids["large"])
        time.sleep(1)
        assert take_calls() == []

        write_trace(small, [span("work", 0, 20)])
        server.profiles()
        calls = take_calls()
        assert [path for kind, path in calls if kind == "read"] == [str(small)]
        assert len(calls) < 40
        assert server.get("overview", profile=ids["rank-0"])["duration_us"] == 20


def without_packages(folder, *names):
    """An environment in which importing any of them fails."""
    folder.mkdir()
    for name in names:
        (folder / f"{name}.py").write_text("raise ImportError")
    return {"PYTHONPATH": os.pathsep.join([str(folder), os.environ.get("PYTHONPATH", "")])}


def test_a_missing_driver_is_named(tmp_path):
    # Without boto3 too, which TensorBoard's own loader would take to AWS.
    env = without_packages(tmp_path / "hidden", "s3fs", "boto3", "gcsfs", "adlfs")
    command = [*COMMAND, "serve", "s3://bucket/logs", "--", "--host", "127.0.0.1"]
    with run_server(command, tmp_path / "cache", env) as server:
        assert "pip install s3fs" in server.log.read_text()
        assert server.profiles() == []
        (problem,) = server.get("profiles")["problems"]
    assert "pip install s3fs" in problem["message"]
    for url, named in [("gs://a/b", "gcsfs"), ("abfs://a/b", "adlfs"), ("odd://a", "odd")]:
        (line,) = run("list", url, status=2, env=os.environ | env).stderr.splitlines()
        assert named in line.partition(url)[2]


def test_serve_keeps_tensorflow_out_of_the_way(tmp_path):
    write_trace(tmp_path / "logs" / "a.trace.json", [span("work", 0, 10)])
    env, _ = slow_filesystem.install(tmp_path / "driver")
    (tmp_path / "driver" / "tensorflow.py").write_text("raise SystemExit('imported TensorFlow')")
    url = f"slow://{tmp_path}/logs"
    command = [*COMMAND, "serve", url, "--", "--host", "127.0.0.1"]
    with run_server(command, tmp_path / "cache", env) as server:
        assert server.get("overview", profile=server.profile_id())["duration_us"] == 10


def test_commands_take_urls_of_folders_files_and_archives(tmp_path):
    data = json.dumps({"traceEvents": [span("work", 0, 10)]}).encode()
    (tmp_path / "logs" / ".git").mkdir(parents=True)
    (tmp_path / "logs" / ".git" / "old.trace.json").write_bytes(data)
    (tmp_path / "logs" / "a[0]* é#.json.gz").write_bytes(gzip.compress(data))
    (tmp_path / "odd-name").write_bytes(data)
    with zipfile.ZipFile(tmp_path / "logs.zip", "w") as archive:
        archive.writestr("logs/run/rank-0.json", data)
    (row,) = run_json("list", f"file://{tmp_path}/logs/")
    archived = f"zip://logs::file://{tmp_path}/logs.zip"
    for url in (row["path"], f"file://{tmp_path}/odd-name", archived):
        assert open_profile(url).info()["duration_us"] == 10
    with pytest.raises(ProfileError, match="nothing is at this URL"):
        open_profile(f"file://{tmp_path}/gone")


def test_a_peek_may_go_past_what_was_read_ahead(tmp_path):
    data = bytes(range(251)) * 4000
    (tmp_path / "events").write_bytes(data)
    seen = []
    for _, files, *_ in walk(f"file://{tmp_path}", lambda *error: seen.append(error)):
        with open_file(files["events"].location) as file:
            seen.append(file.read(300_000))
            file.seek(-5, os.SEEK_END)
            seen.append(file.read())
    assert seen == [data[:300_000], data[-5:]]
