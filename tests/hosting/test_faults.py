"""Whatever goes wrong around a conversion ends in data, or a message and a way to retry."""

import gzip
import os
import resource
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.hosting.slow_input import EVENTS, is_gone, wait_until, workers_under, write_slow_trace
from tests.support import limit_resource, list_cache_entries, run, run_json, span, write_trace
from tests.tensorboard_server import serve


def state_of(folder):
    return {p: (p.stat().st_size, p.stat().st_mtime_ns) for p in (folder, *folder.rglob("*"))}


@pytest.fixture(scope="module")
def logdir(tmp_path_factory):
    """No test may change it."""
    folder = tmp_path_factory.mktemp("logs")
    write_slow_trace(folder / "slow/big.json")
    write_trace(folder / "quick/small.json", [span("op", 0, 5, answer=42)])
    before = state_of(folder)
    yield folder
    assert state_of(folder) == before


def start_converting(server, cache, threads):
    """Returns the profile's id once its worker is at work, and the first request's future."""
    profile = server.profile_id("slow")
    first = threads.submit(server.fetch, "overview", profile=profile)
    wait_until(lambda: any(path.stat().st_size for path in cache.glob("*/*/*.scratch/arguments")))
    return profile, first


@pytest.mark.parametrize("victim", ["the worker", "one of its processes"])
def test_a_killed_worker_gives_a_message_and_a_retry_works(logdir, tmp_path, victim):
    if victim != "the worker" and os.process_cpu_count() < 2:
        pytest.skip("on one core the worker forks nothing")
    with serve(logdir, cache=tmp_path) as server, ThreadPoolExecutor() as threads:
        profile, _ = start_converting(server, tmp_path, threads)
        workers = workers_under(server.process.pid)
        workers[0 if victim == "the worker" else -1].kill()
        assert "killed" in server.get("overview", expect=422, profile=profile)["error"]
        wait_until(lambda: all(map(is_gone, workers)))
        assert server.get("overview", profile=profile, retry=1)["slices"] == EVENTS


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_stopping_tensorboard_mid_conversion_leaves_nothing_behind(logdir, tmp_path, how):
    with serve(logdir, cache=tmp_path) as server, ThreadPoolExecutor() as threads:
        start_converting(server, tmp_path, threads)
        workers = workers_under(server.process.pid)
        server.process.send_signal(how)
        wait_until(lambda: all(map(is_gone, workers)))
    assert workers
    assert not list(tmp_path.glob("*/*/*.scratch"))


def test_ten_tabs_and_two_tensorboards_share_one_conversion(logdir, tmp_path):
    def slices_seen(server):
        return server.get("overview", profile=server.profile_id("slow"))["slices"]

    with serve(logdir, cache=tmp_path) as one, serve(logdir, cache=tmp_path) as other:
        with ThreadPoolExecutor(10) as threads:
            assert set(threads.map(slices_seen, [one, other] * 5)) == {EVENTS}
        # A second conversion would have replaced the file that the first server mapped.
        (entry,) = list_cache_entries(tmp_path)
        for server in (one, other):
            assert (
                Path(f"/proc/{server.process.pid}/maps").read_text().count(f"{entry}/trace\n") == 1
            )


def test_a_small_profile_opens_while_a_large_one_is_stuck(logdir, tmp_path):
    with serve(logdir, cache=tmp_path) as server, ThreadPoolExecutor() as threads:
        profile, _ = start_converting(server, tmp_path, threads)
        workers = workers_under(server.process.pid)
        workers[0].suspend()
        try:
            assert server.get("overview", profile=server.profile_id("quick"))["slices"] == 1
            status, _, body = server.fetch("overview", profile=profile)
            assert (status, b'"progress"' in body) == (202, True)
        finally:
            workers[0].resume()


@pytest.mark.parametrize(
    "spoil",
    [
        lambda entry: os.truncate(entry / "trace", 100),
        lambda entry: (entry / "arguments").write_bytes(b'{"answer": 13}'),
        lambda entry: (entry / "digest").unlink(),
        shutil.rmtree,
    ],
    ids=["cut", "overwritten", "incomplete", "evicted"],
)
def test_a_spoiled_entry_in_use_never_gives_a_wrong_answer(logdir, tmp_path, spoil):
    with serve(logdir, cache=tmp_path) as server:
        profile = server.profile_id("quick")
        before = server.get("slice", profile=profile, id=0)
        spoil(list_cache_entries(tmp_path)[0])
        assert server.get("slice", profile=profile, id=0) == before
    assert before["args"] == [["answer", "42"]]
    env = os.environ | {"TB_TIMELINE_CACHE": str(tmp_path)}
    assert run_json("info", logdir / "quick", env=env)["slices"] == 1


def test_an_unwritable_or_full_cache_says_what_to_set(logdir, tmp_path):
    (tmp_path / "file").touch()
    env = os.environ | {"TB_TIMELINE_CACHE": str(tmp_path / "file/cache")}
    assert "set TB_TIMELINE_CACHE" in run("info", logdir / "quick", status=2, env=env).stderr

    env["TB_TIMELINE_CACHE"] = str(tmp_path)
    full = run(
        "info", logdir / "slow", status=2, env=env, **limit_resource(resource.RLIMIT_FSIZE, 1 << 20)
    )
    assert "set TB_TIMELINE_CACHE" in full.stderr
    assert not list(tmp_path.glob("*/*/*/*"))


def test_running_out_of_memory_is_a_message(tmp_path):
    path = tmp_path / "one-huge-event.trace.json.gz"
    with gzip.open(path, "wb", compresslevel=1) as file:
        file.writelines([b'[{"ph":"X","ts":1,"name":"', *[b"x" * (1 << 20)] * 400, b'"}]'])
    result = run("info", path, status=2, **limit_resource(resource.RLIMIT_AS, 1 << 30))
    assert "memory" in result.stderr


def test_cache_deleted_during_conversion_converts_again(logdir, tmp_path):
    cache = tmp_path / "cache"
    with serve(logdir, cache=cache) as server, ThreadPoolExecutor() as threads:
        profile, _ = start_converting(server, cache, threads)
        workers = workers_under(server.process.pid)
        for worker in workers:
            worker.suspend()
        shutil.rmtree(cache)
        for worker in workers:
            worker.resume()
        assert server.get("overview", profile=profile)["slices"] == EVENTS
        details = server.get("slice", profile=profile, id=0)
        assert details["args"] == [["note", "x" * 20]]
