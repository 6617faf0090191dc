"""Which files are listed, and under what names."""

import gzip
import json
import os
import shutil

import pytest

from tb_timeline_plugin import ProfileError, open_profile
from tb_timeline_plugin.catalog import scan
from tb_timeline_plugin.catalog.locate import list_profiles
from tb_timeline_plugin.catalog.logdirs import Logdir, logdir_at, parse_logdir_spec
from tests.support import DEMO, notices_of, span, write_trace

EVENTS = [span("op", 0, 1)]
CAPTURE = "plugins/profile/2026_03_04_05_06_07"
XSPACE = next(DEMO.rglob("*.xplane.pb"))


def put(path, data=b""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


def listed(root):
    return [(entry.run, entry.name, entry.source.format) for entry in list_profiles(root)[0]]


def test_profiles_are_found_in_any_layout(tmp_path):
    put(tmp_path / CAPTURE / "10.0.0.1_6003.xplane.pb")
    put(tmp_path / "run/train" / CAPTURE / "HOST.XPLANE.PB")
    loose = write_trace(tmp_path / "worker0.1.pt.trace.json", EVENTS)
    assert listed(tmp_path) == [
        (".", "2026-03-04 05:06:07 10.0.0.1_6003", "xspace"),
        (".", "worker0.1", "chrome"),
        ("run/train", "2026-03-04 05:06:07 HOST", "xspace"),
    ]
    assert listed(tmp_path / CAPTURE) == [(".", "10.0.0.1_6003", "xspace")]
    assert listed(loose) == [(".", "worker0.1", "chrome")]


def test_traces_are_told_from_other_files_by_a_peek(tmp_path):
    trace = write_trace(tmp_path / "timeline_3.JSON", EVENTS).read_bytes()
    put(tmp_path / "rank-0.json.gz", gzip.compress(trace))
    put(tmp_path / "packed.json", gzip.compress(trace))
    put(tmp_path / "array.json", b'\xef\xbb\xbf [ {"name": "a", "ph": "X"')
    put(tmp_path / "config.json", b'{"lr": 0.1, "ph": "x"}')
    put(tmp_path / "rows.json", b'[{"step": 1}]')
    put(tmp_path / "memory_profile.json.gz", gzip.compress(b'{"memoryProfilePerAllocator": {}}'))
    put(tmp_path / "overview_page.pb", b"\n\x00")
    put(tmp_path / "half.pt.trace.json.tmp", trace)
    assert [name for _, name, _ in listed(tmp_path)] == ["array", "packed", "rank-0", "timeline_3"]


def test_a_json_copy_of_an_xspace_is_not_listed_again(tmp_path):
    for name in ("a.b.xplane.pb", "a.b.trace.json.gz", "perfetto_trace.json.gz", "c.trace.json.gz"):
        put(tmp_path / name)
    assert listed(tmp_path) == [(".", "a.b", "xspace"), (".", "c", "chrome")]


@pytest.mark.parametrize("run", ["a[0]*", "é 日本", "x=1,y&z#%", "caf\udce9"])
def test_odd_run_names_work(tmp_path, run):
    write_trace(tmp_path / run / "t.json", EVENTS)
    assert listed(tmp_path) == [(run.replace("\udce9", "\ufffd"), "t", "chrome")]
    assert open_profile(tmp_path / run).info()["slices"] == 1


def test_links_are_followed_and_loops_end(tmp_path):
    write_trace(tmp_path / "elsewhere/t.json", EVENTS)
    logs = tmp_path / "logs"
    (logs / "a").mkdir(parents=True)
    (logs / "linked").symlink_to(tmp_path / "elsewhere")
    (logs / "a/loop").symlink_to(logs)
    (logs / "dangling.trace.json").symlink_to(tmp_path / "nowhere")
    (logs / "self").symlink_to(logs / "self")
    os.mkfifo(logs / "pipe.json")
    assert listed(logs) == [("linked", "t", "chrome")]


def test_a_link_above_the_logdir_or_between_runs_ends_where_it_comes_back(tmp_path):
    logs = tmp_path / "logs"
    for run in (tmp_path / "beside", logs / "a", logs / "b"):
        write_trace(run / "t.json", EVENTS)
    (logs / "up").symlink_to(tmp_path)
    (logs / "a/to_b").symlink_to(logs / "b")
    (logs / "b/to_a").symlink_to(logs / "a")
    assert [run for run, _, _ in listed(logs)] == ["a", "b", "up/beside"]


def test_mutually_linked_runs_are_listed_once(tmp_path):
    runs = [f"run{index}" for index in range(6)]
    for run in runs:
        write_trace(tmp_path / run / "t.json", EVENTS)
        for other in set(runs) - {run}:
            (tmp_path / run / f"to_{other}").symlink_to(tmp_path / other)
    assert [run for run, _, _ in listed(tmp_path)] == runs


def test_outside_directory_is_listed_under_first_link(tmp_path):
    write_trace(tmp_path / "outside/t.json", EVENTS)
    for run in "abc":
        (tmp_path / "logs" / run).mkdir(parents=True)
        (tmp_path / "logs" / run / "link").symlink_to(tmp_path / "outside")
    assert [run for run, _, _ in listed(tmp_path / "logs")] == ["a/link"]


def test_linked_file_is_listed_only_if_its_target_is_not(tmp_path):
    logs = tmp_path / "logs"
    real = write_trace(logs / "z/t.json", EVENTS)
    blob = write_trace(logs / "blobs/3fa9", EVENTS)
    outside = write_trace(tmp_path / "outside/t.json", EVENTS)
    links = {"latest.json": real, "blob.json": blob, "blob_again.json": blob}
    for name, target in (links | {"b": outside.parent, "c": outside.parent}).items():
        (logs / name).symlink_to(target)
    (logs / "z/copy.json").hardlink_to(real)
    expected = [(".", "blob"), ("b", "t"), ("z", "copy"), ("z", "t")]
    assert [(run, name) for run, name, _ in listed(logs)] == expected


@pytest.mark.parametrize("name", ["rank-0.json.gz", "dump.bin"])
@pytest.mark.parametrize(
    ("corrupt", "kind"),
    [
        (lambda data: data[: len(data) // 2], "truncated_gzip"),
        (lambda data: data[:-8] + bytes(8), "damaged_gzip"),
    ],
    ids=["truncated", "wrong checksum"],
)
def test_small_invalid_gzip_is_listed_and_opens(tmp_path, name, corrupt, kind):
    events = [span(f"op{index}", index, 1) for index in range(30)]
    data = gzip.compress(json.dumps({"traceEvents": events}).encode())
    path = put(tmp_path / name, corrupt(data))
    assert len(listed(tmp_path)) == name.endswith(".json.gz")
    profile = open_profile(path)
    assert profile.info()["slices"] > 0
    assert kind in notices_of(profile)


def test_gzip_truncated_before_identification_is_reported_by_every_scan(tmp_path):
    path = put(tmp_path / "timeline.json.gz", gzip.compress(b'{"traceEvents": []}')[:14])
    scanner = scan.Scanner()
    for _ in range(2):
        assert list(scanner.scan([logdir_at(tmp_path)])) == []
        assert scanner.problems == [
            scan.Problem(str(path), "its gzip data is damaged or cut short")
        ]
    for location in (path, tmp_path):
        with pytest.raises(ProfileError, match="gzip data is damaged or cut short"):
            open_profile(location)


def test_an_unreadable_folder_is_named_and_the_rest_is_listed(tmp_path, monkeypatch):
    for run in ("open", "locked"):
        write_trace(tmp_path / run / "t.json", EVENTS)
    scandir = os.scandir

    def refusing(path):  # Permissions do not stop root, who often runs the tests.
        if str(path).endswith("locked"):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refusing)
    entries, scanner = list_profiles(tmp_path)
    assert [entry.run for entry in entries] == ["open"]
    assert scanner.problems == [scan.Problem(str(tmp_path / "locked"), "Permission denied")]


def test_a_second_scan_opens_only_files_that_changed(tmp_path, monkeypatch):
    write_trace(tmp_path / "same.json", EVENTS)
    growing = put(tmp_path / "growing.json")
    scanner, opened, open_unpacked = scan.Scanner(), [], scan.open_unpacked
    first = list(scanner.scan([logdir_at(tmp_path)]))
    write_trace(growing, EVENTS)
    monkeypatch.setattr(scan, "open_unpacked", lambda at: opened.append(at) or open_unpacked(at))
    second = list(scanner.scan([logdir_at(tmp_path)]))
    assert (len(first), len(second), opened) == (1, 2, [str(growing)])
    assert first[0] in second


def test_listing_opens_no_file_that_its_name_settles(tmp_path, monkeypatch):
    for index in range(20):
        name = f"run{index}/host" + (".xplane.pb" if index % 2 else ".pt.trace.json")
        os.truncate(put(tmp_path / name), 100 << 20)
    monkeypatch.delattr(scan, "open_unpacked")
    assert len(listed(tmp_path)) == 20


def test_logdir_specs(monkeypatch):
    monkeypatch.setenv("HOME", "/home/someone")
    assert parse_logdir_spec("a:~/logs,/x:y,s3://bucket/z,b:gs://bucket") == [
        Logdir("/home/someone/logs", "a"),
        Logdir("/x:y"),
        Logdir("s3://bucket/z"),
        Logdir("gs://bucket", "b"),
    ]
    (windows,) = parse_logdir_spec(r"C:\logs")
    assert (windows.name, windows.location.endswith(r"C:\logs")) == ("", True)


def test_a_named_file_opens_by_its_content(tmp_path):
    assert open_profile(write_trace(tmp_path / "dump.txt", EVENTS)).info()["format"] == "chrome"
    assert open_profile(shutil.copy(XSPACE, tmp_path / "copy.bin")).info()["format"] == "xspace"
    with pytest.raises(ProfileError, match="not a profile in any known format"):
        open_profile(put(tmp_path / "notes.txt", b"some notes"))


def test_a_folder_of_several_captures_lists_them(tmp_path):
    for run in ("a", "b"):
        write_trace(tmp_path / run / "t.json", EVENTS)
    with pytest.raises(ProfileError, match=r"2 profiles.*a/t\.json.*b/t\.json"):
        open_profile(tmp_path)
