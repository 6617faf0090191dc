"""The cache is private, and deletes only what it wrote."""

import os
import shutil

import pytest

from tb_timeline_plugin import ProfileError, UsageError, open_profile
from tests.support import DEMO, arguments_of, list_cache_entries, span, write_trace

DIRECTORY_NAME = f"tb-timeline-cache-{os.geteuid()}"


def open_new_profile(directory, name):
    return open_profile(write_trace(directory / f"{name}.json", [span(name, 0, 1, answer=42)]))


def write_old_files(*paths):
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("user data")
        for old_path in (path, path.parent):
            os.utime(old_path, (0, 0))
    return paths


def get_lost_files(paths):
    return [path for path in paths if not path.exists() or path.read_text() != "user data"]


@pytest.fixture
def tiny_cache(empty_cache, monkeypatch):
    monkeypatch.setenv("TB_TIMELINE_CACHE_GB", "0.0000001")
    return empty_cache


def test_eviction_keeps_user_files_around_cache(tiny_cache, tmp_path):
    names = ["notes.txt", "traces/run.json", "traces/experiment/trace", "traces/old.part/data"]
    names += [f"traces/{'0' * 24}/trace", "traces/evicted.stamp"]
    user_files = write_old_files(*(tiny_cache / name for name in names))
    for name in ("first", "second"):
        open_new_profile(tmp_path, name)
    assert get_lost_files(user_files) == []


def test_eviction_keeps_user_files_inside_cache(tiny_cache, tmp_path):
    first = open_new_profile(tmp_path, "first")
    (entry,) = list_cache_entries(tiny_cache)
    slot, directory = entry.parent, tiny_cache / DIRECTORY_NAME
    outside = tmp_path / "outside"
    user_files = write_old_files(
        *(parent / "notes.txt" for parent in (directory, slot, entry)),
        directory / "experiment/trace",
        slot / f"{entry.name}.bak/trace",
        outside / "trace",
        outside / entry.name / "trace",
    )
    (directory / f"{'0' * 24}.profile").symlink_to(outside)
    (slot / f"{'0' * 16}-{'0' * 16}.entry").symlink_to(outside)

    open_new_profile(tmp_path, "second")
    assert get_lost_files(user_files) == []
    assert [path.name for path in entry.iterdir()] == ["notes.txt"]
    assert arguments_of(first, "first") == [{"answer": 42}]
    assert open_profile(tmp_path / "first.json").info()["slices"] == 1


def test_evicted_profile_stays_usable(tiny_cache):
    first = open_profile(DEMO / "jax/baseline")
    expected = first.ops()
    open_profile(DEMO / "jax/slow-eval")
    assert len(list_cache_entries(tiny_cache)) == 1
    assert first.ops() == expected


def test_eviction_removes_least_recently_opened_profile(empty_cache, tmp_path, monkeypatch):
    slots = {}
    for index, name in enumerate("ab"):
        open_new_profile(tmp_path, name)
        (slots[name],) = {entry.parent for entry in list_cache_entries(empty_cache)} - {
            *slots.values()
        }
        os.utime(slots[name], (index, index))
    entry_bytes = sum(path.stat().st_size for path in slots["a"].glob("*/*"))
    monkeypatch.setenv("TB_TIMELINE_CACHE_GB", str(2.5 * entry_bytes / 1e9))
    open_profile(tmp_path / "a.json")
    open_new_profile(tmp_path, "c")
    assert (slots["a"].exists(), slots["b"].exists()) == (True, False)


def test_cache_is_private_inside_shared_directory(empty_cache, tmp_path):
    (empty_cache / "traces").mkdir()
    for directory in (empty_cache, empty_cache / "traces"):
        directory.chmod(0o755)
    open_new_profile(tmp_path, "secret")
    (arguments,) = empty_cache.rglob("arguments")
    top_directory = empty_cache / arguments.relative_to(empty_cache).parts[0]
    assert top_directory.stat().st_mode & 0o777 == 0o700
    assert empty_cache.stat().st_mode & 0o777 == 0o755


def test_unmarked_directory_with_user_files_is_rejected(tiny_cache, tmp_path):
    user_files = write_old_files(tiny_cache / DIRECTORY_NAME / "notes.txt")
    with pytest.raises(ProfileError, match="files that are not the cache's"):
        open_new_profile(tmp_path, "first")
    assert list(user_files[0].parent.iterdir()) == list(user_files)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can change a directory's owner")
def test_directory_of_another_user_is_neither_read_nor_written(empty_cache, tmp_path):
    open_new_profile(tmp_path, "first")
    os.chown(empty_cache / DIRECTORY_NAME, 12345, 12345)
    with pytest.raises(ProfileError, match="belongs to another user"):
        open_profile(tmp_path / "first.json")


def test_new_version_of_file_replaces_its_entry(empty_cache, tmp_path):
    for duration in range(1, 4):
        path = write_trace(tmp_path / "t.json", [span("op", 0, 10**duration)])
        assert open_profile(path).info()["duration_us"] == 10**duration
    assert len(list_cache_entries(empty_cache)) == 1


@pytest.mark.parametrize("stage", ["Starting", "Reading", "Laying out", "Saving"])
@pytest.mark.parametrize("pattern", ["*", "**/arguments"], ids=["everything", "one file"])
def test_deletion_at_any_stage_gives_correct_result(empty_cache, tmp_path, stage, pattern):
    events = [span("op", index, 1, index=index) for index in range(3)]
    pending_stages = {stage}

    def delete_once(_, current_stage):
        if current_stage in pending_stages:
            pending_stages.clear()
            for path in list(empty_cache.glob(pattern)):
                shutil.rmtree(path) if path.is_dir() else path.unlink()

    profile = open_profile(write_trace(tmp_path / "t.json", events), delete_once)
    assert not pending_stages
    assert arguments_of(profile, "op") == [{"index": index} for index in range(3)]


def test_truncated_entry_with_unchanged_time_is_converted_again(empty_cache, tmp_path):
    open_new_profile(tmp_path, "first")
    path = list_cache_entries(empty_cache)[0] / "trace"
    status = path.stat()
    os.truncate(path, 100)  # As after a power failure.
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert open_profile(tmp_path / "first.json").info()["slices"] == 1


@pytest.mark.parametrize("limit", ["many", "nan"])
def test_invalid_size_limit_is_usage_error(tmp_path, monkeypatch, limit):
    monkeypatch.setenv("TB_TIMELINE_CACHE_GB", limit)
    with pytest.raises(UsageError, match=f"must be a number, got '{limit}'"):
        open_new_profile(tmp_path, "first")
