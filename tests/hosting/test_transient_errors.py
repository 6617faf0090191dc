"""A failure of the machine never shapes a result, and a retry gives the complete one."""

import errno
import gzip
import json
import mmap
import os
import resource
import zipfile
from pathlib import Path

import psutil
import pytest

from tb_timeline_plugin import ProfileError, open_profile
from tb_timeline_plugin.catalog.catalog import Catalog
from tb_timeline_plugin.catalog.logdirs import logdir_at
from tests.hosting.slow_input import wait_until, workers_under
from tests.support import limit_resource, notices_of, run, run_json, span, step, write_trace
from tests.tensorboard_server import serve

MAX_FILE_BYTES = 100_000
EVENTS = [step(1, 0, 10), span("op", 1, 5)]
RANK_COUNT = 3

pytestmark = pytest.mark.usefixtures("empty_cache")


@pytest.fixture
def capture(tmp_path):
    """Only rank 1 needs a file above `MAX_FILE_BYTES`, for its decompressed copy."""
    for rank in (0, 2):
        write_trace(tmp_path / f"logs/rank{rank}.trace.json", EVENTS)
    text = json.dumps({"traceEvents": EVENTS}) + " " * MAX_FILE_BYTES
    (tmp_path / "logs/rank1.trace.json.gz").write_bytes(gzip.compress(text.encode()))
    return tmp_path / "logs"


def fail_to_open(monkeypatch, name, error_number):
    open_path = Path.open

    def open_or_fail(path, *arguments, **options):
        if path.name == name:
            raise OSError(error_number, errno.errorcode[error_number], str(path))
        return open_path(path, *arguments, **options)

    monkeypatch.setattr(Path, "open", open_or_fail)


@pytest.mark.parametrize("command", ["info", "ranks"])
def test_full_disk_fails_capture_and_next_command_has_every_rank(capture, command):
    full_disk = limit_resource(resource.RLIMIT_FSIZE, MAX_FILE_BYTES)
    assert "cannot be written" in run(command, capture, status=2, **full_disk).stderr
    assert run_json("info", capture)["slices"] == RANK_COUNT * len(EVENTS)


def test_full_disk_fails_routes_and_retry_has_every_rank(capture, empty_cache):
    with serve(capture, cache=empty_cache) as server:
        server.profiles()
        (profile,) = (item["id"] for item in server.get("profiles")["captures"])

        def set_max_file_size(size_bytes):
            for process in (psutil.Process(server.process.pid), *workers_under(server.process.pid)):
                process.rlimit(resource.RLIMIT_FSIZE, (size_bytes, resource.RLIM_INFINITY))

        wait_until(lambda: workers_under(server.process.pid))
        set_max_file_size(MAX_FILE_BYTES)
        for route in ("overview", "ranks"):
            assert "cannot be written" in server.get(route, 422, profile=profile)["error"]
        set_max_file_size(resource.RLIM_INFINITY)
        assert server.get("overview", profile=profile, retry=1)["slices"] == RANK_COUNT * len(
            EVENTS
        )
        assert len(server.get("ranks", profile=profile, retry=1)["ranks"]) == RANK_COUNT


@pytest.mark.parametrize("error_number", [errno.EMFILE, errno.EIO])
def test_read_error_fails_capture(capture, monkeypatch, error_number):
    with monkeypatch.context() as patch:
        fail_to_open(patch, "rank2.trace.json", error_number)
        with pytest.raises(ProfileError, match=errno.errorcode[error_number]):
            open_profile(capture)
    assert open_profile(capture).info()["slices"] == RANK_COUNT * len(EVENTS)


def test_capture_without_forbidden_rank_opens_and_is_not_reused(capture, monkeypatch):
    with monkeypatch.context() as patch:
        fail_to_open(patch, "rank2.trace.json", errno.EACCES)
        assert notices_of(open_profile(capture))["unreadable_member"] == 1
    assert open_profile(capture).info()["slices"] == RANK_COUNT * len(EVENTS)


@pytest.mark.parametrize("suffix", [".json", ".trace.json"], ids=["format probe", "rank probe"])
def test_read_error_during_scan_fails_and_is_not_remembered(tmp_path, monkeypatch, suffix):
    for rank in range(RANK_COUNT):
        write_trace(tmp_path / f"worker{rank}{suffix}", EVENTS, distributedInfo={"rank": rank})
    with monkeypatch.context() as patch:
        fail_to_open(patch, f"worker2{suffix}", errno.EMFILE)
        with pytest.raises(ProfileError, match=r"worker2.*EMFILE"):
            open_profile(tmp_path)
    assert open_profile(tmp_path).info()["slices"] == RANK_COUNT * len(EVENTS)


@pytest.mark.parametrize("name", ["rank{}.json.gz", "host{}.1760000000.pt.trace.json.gz"])
@pytest.mark.parametrize("failure", ["truncated", "forbidden"])
def test_capture_names_rank_that_cannot_be_identified(tmp_path, monkeypatch, name, failure):
    for rank in range(RANK_COUNT):
        text = json.dumps({"distributedInfo": {"rank": rank}, "traceEvents": EVENTS})
        (tmp_path / name.format(rank)).write_bytes(gzip.compress(text.encode()))
    if failure == "truncated":
        os.truncate(tmp_path / name.format(2), 14)
    else:
        fail_to_open(monkeypatch, name.format(2), errno.EACCES)
    profile = open_profile(tmp_path)
    assert profile.info()["slices"] == 2 * len(EVENTS)
    assert notices_of(profile)["unreadable_member"] == 1


def test_catalog_withholds_capture_until_scan_succeeds(tmp_path, monkeypatch):
    def scan_member_counts():
        catalog.refresh(force=True)
        wait_until(lambda: not catalog.scanning)
        return [len(group.members) for group in catalog.captures()]

    for rank in range(RANK_COUNT):
        write_trace(tmp_path / f"worker{rank}.json", EVENTS, distributedInfo={"rank": rank})
    catalog = Catalog([logdir_at(tmp_path)], lambda: None)
    with monkeypatch.context() as patch:
        fail_to_open(patch, "worker2.json", errno.EMFILE)
        assert scan_member_counts() == []
    assert scan_member_counts() == [RANK_COUNT]


def test_corrupt_member_of_archive_does_not_block_profile(tmp_path):
    archive = tmp_path / "logs.zip"
    with zipfile.ZipFile(archive, "w") as file:
        file.writestr("run/a.pt.trace.json", json.dumps(EVENTS))
        file.writestr("run/config.json", '{"optimizer": "adam"}')
    archive.write_bytes(archive.read_bytes().replace(b"adam", b"lion"))
    assert open_profile(f"zip://run::{archive}").info()["slices"] == len(EVENTS)


def test_failure_to_map_entry_names_its_cause(tmp_path, monkeypatch):
    def fail_to_map(*_, **__):
        raise OSError(errno.ENOMEM, "Cannot allocate memory")

    path = write_trace(tmp_path / "t.json", EVENTS)
    open_profile(path)
    monkeypatch.setattr(mmap, "mmap", fail_to_map)
    with pytest.raises(ProfileError, match="Cannot allocate memory"):
        open_profile(path)


def test_cache_smaller_than_capture_gives_every_rank(capture, empty_cache, monkeypatch):
    monkeypatch.setenv("TB_TIMELINE_CACHE_GB", "0.0000001")
    assert run_json("info", capture)["slices"] == RANK_COUNT * len(EVENTS)
    assert len(run_json("ranks", capture)["ranks"]) == RANK_COUNT
    with serve(capture, cache=empty_cache) as server:
        assert len(server.get("ranks", profile=server.profile_id("rank0"))["ranks"]) == RANK_COUNT
