import gzip
import json
import os
import subprocess

import pytest

from tests.hosting.slow_input import wait_until, write_slow_trace
from tests.support import COMMAND, list_cache_entries, run, run_json, span, write_trace


@pytest.fixture
def env(tmp_path):
    return os.environ | {"TB_TIMELINE_CACHE": str(tmp_path / "cache")}


def entries(tmp_path):
    return list_cache_entries(tmp_path / "cache")


def test_index_goes_on_past_a_failure_and_resumes(tmp_path, env):
    logs = tmp_path / "logs"
    for index in range(5):
        write_trace(logs / f"run{index}/t.json", [span("op", 0, index)])
    (logs / "bad.trace.json").touch()
    result = run("index", logs, status=2, env=env)
    assert result.stdout == "5 converted, 0 already cached, 1 failed\n"
    assert result.stderr == f"tb-timeline: {logs}/bad.trace.json: the file is empty\n"

    write_trace(logs / "bad.trace.json", [span("op", 0, 1)])
    assert run_json("index", logs, env=env) == {"converted": 1, "cached": 5, "failed": []}
    run("ops", logs / "run3", env=env)
    assert len(entries(tmp_path)) == 6


def test_index_only_notes_truncated_gzip_of_unknown_format(tmp_path, env):
    write_trace(tmp_path / "logs/t.json", [span("op", 0, 1)])
    (tmp_path / "logs/data.json.gz").write_bytes(gzip.compress(b'[{"text": "a"}]')[:-10])
    result = run("index", tmp_path / "logs", env=env)
    assert result.stdout == "1 converted, 0 already cached, 0 failed\n"
    assert "data.json.gz: its gzip data" in result.stderr


def test_a_cluster_finishes_although_a_worker_is_killed_midway(tmp_path, env):
    distributed = pytest.importorskip("distributed")
    for rank in range(12):
        write_slow_trace(tmp_path / f"logs/rank{rank}.json", 60_000)
    options = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": str(tmp_path)}
    options["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        victim = next(iter(cluster.workers.values())).pid
        command = [*COMMAND, "index", tmp_path / "logs", "--json"]
        command += ["--scheduler", cluster.scheduler_address]
        with subprocess.Popen(command, stdout=subprocess.PIPE, env=env) as client:
            wait_until(lambda: len(entries(tmp_path)) >= 2)
            os.kill(victim, 9)
            assert len(entries(tmp_path)) < 12
            assert json.load(client.stdout) == {"converted": 12, "cached": 0, "failed": []}
    assert run_json("info", tmp_path / "logs/rank7.json", env=env)["slices"] == 60_000
    assert len(entries(tmp_path)) == 12
