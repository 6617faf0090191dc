"""The routes, in a real TensorBoard."""

import gzip
import json
import shutil
import urllib.request
from typing import Any

import msgspec
import pytest

from tb_timeline_plugin import open_profile
from tests.support import DEMO, kernel, launch, span, step, write_trace
from tests.tensorboard_server import OPENER, serve

EVENTS = [step(1, 0, 100), launch(10, 5), kernel("gemm", 20, 30, 5), span("op", 50, 5, big=2**63)]


@pytest.fixture(scope="module")
def logdir(tmp_path_factory):
    folder = tmp_path_factory.mktemp("logs")
    write_trace(folder / "small/t.json", EVENTS)
    (folder / "broken.trace.json").write_text("version https://git-lfs.github.com/spec/v1")
    shutil.copytree(DEMO / "tensorflow/baseline", folder / "tensorflow")
    return folder


@pytest.fixture(scope="module")
def server(logdir, cache):
    with serve(logdir, cache=cache) as running:
        yield running


@pytest.fixture(scope="module")
def small(server):
    return server.profile_id("small")


def is_active(server):
    with OPENER.open(f"{server.url}data/plugins_listing") as response:
        return json.load(response)["timeline"]["enabled"]


def test_the_tab_is_active_without_any_event_file(server):
    assert {each["run"] for each in server.profiles()} >= {".", "small", "tensorflow"}
    assert is_active(server)


def test_the_overview_agrees_with_python(server, logdir):
    overview = server.get("overview", profile=server.profile_id("tensorflow"))
    profile = open_profile(logdir / "tensorflow")
    for shown, row in zip(overview["steps"], profile.steps(detail=True), strict=True):
        assert shown == {key: row[key] for key in (*profile.steps().columns, "warm_up", "outlier")}
    assert overview["duration_us"] == profile.info()["duration_us"]
    assert sum(track["slices"] for track in overview["tracks"]) == profile.info()["slices"]
    assert 0 < max(overview["activity"]["host"]) <= 1


def test_slices_are_narrowed_by_time_and_track(server, small):
    def labels(**query):
        return set(server.get("slices", profile=small, width=500, **query)["names"]["label"])

    assert labels() == {"ProfilerStep#1", "cudaLaunchKernel", "gemm", "op"}
    assert labels(start_us=25, end_us=45) == {"ProfilerStep#1", "gemm"}
    assert labels(tracks="0") == {"gemm"}
    assert labels(tracks="") == labels(start_us=1e300, end_us=1e300) == set()


def test_the_binary_form_holds_the_same_numbers(server, small):
    plain = server.get("slices", profile=small)["slices"]["start_us"]
    _, _, body = server.fetch("slices", profile=small, format="binary")
    size = int.from_bytes(body[:8], "little")
    column = msgspec.json.decode(body[8 : 8 + size], type=Any)["slices"]["start_us"]
    data = memoryview(body)[8 + size + column["offset"] :][: 8 * column["length"]]
    assert (column["$array"], data.cast("d").tolist()) == ("float64", plain)


def test_a_slice_has_its_arguments_step_and_flows(server, small):
    found = [server.get("slice", profile=small, id=index) for index in range(4)]
    gemm, op = (next(each for each in found if each["name"] == name) for name in ("gemm", "op"))
    assert (op["args"], op["parent"]["label"]) == ([["big", str(2**63)]], "ProfilerStep#1")
    assert (gemm["step"], gemm["start_us"], gemm["duration_us"]) == (1, 20, 30)
    assert [(f["direction"], f["kind"], f["label"]) for f in gemm["flows"]] == [
        ("in", "launch", "cudaLaunchKernel")
    ]


@pytest.mark.parametrize(
    ("route", "query", "status"),
    [
        ("overview", {"profile": "../../etc/passwd"}, 404),
        ("slice", {"id": 4}, 404),
        ("slice", {"id": "x"}, 400),
        ("slice", {}, 400),
        ("slices", {"width": 0}, 400),
        ("slices", {"width": 10**9}, 400),
        ("slices", {"start_us": "nan"}, 400),
        ("slices", {"start_us": 5, "end_us": 1}, 400),
        ("slices", {"tracks": "0,99"}, 400),
        ("slices", {"format": "xml"}, 400),
    ],
)
def test_bad_requests_are_refused(server, small, route, query, status):
    assert server.get(route, expect=status, **{"profile": small} | query)["error"]


def test_an_unreadable_file_names_its_cause_and_the_others_work(server, small):
    answer = server.get("overview", expect=422, profile=server.profile_id("broken"))
    assert "Git LFS pointer" in answer["error"]
    assert server.get("overview", profile=small)["slices"] == 4


def test_answers_are_compressed_behind_a_proxy(server):
    headers = {"Accept-Encoding": "gzip", "X-Forwarded-For": "127.0.0.1"}
    url = f"{server.url}data/plugin/timeline/index.js"
    with OPENER.open(urllib.request.Request(url, headers=headers)) as response:
        assert gzip.decompress(response.read()) == server.fetch("index.js")[2]


def test_a_changing_file_is_never_stale_even_after_a_restart(tmp_path, cache):
    path = tmp_path / "t.trace.json"
    with serve(tmp_path, cache=cache) as server:
        assert (server.profiles(), is_active(server)) == ([], False)
        path.touch()
        profile = server.profile_id()
        assert "empty" in server.get("overview", expect=422, profile=profile)["error"]
        whole = write_trace(path, EVENTS).read_bytes()
        path.write_bytes(whole[: len(whole) * 3 // 5])
        assert server.get("overview", profile=profile)["slices"] == 2
        path.write_bytes(whole)
        assert server.get("overview", profile=profile)["duration_us"] == 100
    path.write_bytes(whole.replace(b'"dur": 100', b'"dur": 200'))
    with serve(tmp_path, cache=cache) as server:
        assert server.get("overview", profile=profile)["duration_us"] == 200
        path.unlink()
        server.get("overview", expect=404, profile=profile)
        assert server.profiles() == []


def test_linked_rank_stays_in_its_capture(tmp_path, cache):
    for path in ("best/rank0.json", "run/rank1.json", "run/rank2.json"):
        write_trace(tmp_path / path, EVENTS)
    (tmp_path / "run/rank0.json").symlink_to("../best/rank0.json")
    with serve(tmp_path, cache=cache) as server:
        table = server.get("ranks", profile=server.profile_id("rank1"))
        assert [row["rank"] for row in table["ranks"]] == ["rank 0", "rank 1", "rank 2"]
        assert server.get("overview", profile=table["ranks"][0]["profile"])["slices"] == 4


def test_a_logdir_spec_names_runs_and_works_under_a_path_prefix(logdir, cache):
    flags = ("--logdir_spec", f"one:{logdir}/small,two:{logdir}", "--path_prefix", "/board")
    with serve(None, *flags, cache=cache) as server:
        assert server.url.endswith("/board/")
        assert {each["run"] for each in server.profiles()} >= {"one", "two", "two/small"}
        assert server.get("overview", profile=server.profile_id("one/"))["slices"] == 4


def test_a_growing_event_file_stays_as_listed_until_a_reload(tmp_path, cache):
    (recorded,) = (DEMO / "tensorflow/session").iterdir()
    data, path = recorded.read_bytes(), tmp_path / recorded.name
    path.write_bytes(data[: len(data) // 2])
    with serve(tmp_path, cache=cache) as server:
        profile = server.profile_id()
        early = server.get("overview", profile=profile)
        path.write_bytes(data)
        assert server.get("overview", profile=profile) == early
        server.profiles()
        assert len(server.get("overview", profile=profile)["steps"]) > len(early["steps"])
