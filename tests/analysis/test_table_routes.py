import csv
import io

import pytest

from tb_timeline_plugin import compare, open_profile
from tests.support import DEMO
from tests.tensorboard_server import serve


@pytest.fixture(scope="module")
def server(cache):
    with serve(DEMO / "jax", cache=cache) as running:
        yield running


@pytest.fixture(scope="module")
def ids(server):
    return {"a": server.profile_id("baseline"), "b": server.profile_id("slow-eval")}


def test_routes_answer_as_python_does(server, ids):
    expected = compare(DEMO / "jax/baseline", DEMO / "jax/slow-eval", b_steps="2-6")
    answer = server.get("compare", **ids, b_steps="2-6")
    assert answer["headline"] == expected.headline
    assert answer["ops"]["delta_us"] == [row["delta_us"] for row in expected.ops]
    assert server.get("run_summary", **ids, b_steps="2-6")["delta_us"] == expected.delta_us

    profile = open_profile(DEMO / "jax/baseline")
    steps = server.get("steps", profile=ids["a"])["steps"]
    assert steps["idle_us"] == [row["idle_us"] for row in profile.steps(detail=True)]
    ops = server.get("ops", profile=ids["a"], steps="3", by="type")["ops"]
    assert ops["self_us"] == [row["self_us"] for row in profile.ops(3, by="type")]
    graphs = server.get("flame", profile=ids["a"], steps="3")
    assert graphs["host"]["total_us"] == pytest.approx(sum(ops["self_us"]))
    assert graphs["device"]["nodes"]["name"] == []


def test_a_row_leads_to_its_slices(server, ids):
    answer = server.get("compare", **ids)
    members = answer["members"]["b"]
    name = members["name_id"][members["row"].index(0)]
    found = server.get("longest_call", profile=ids["b"], names=name)["slice"]
    details = server.get("slice", profile=ids["b"], id=found["id"])
    assert details["name"] == answer["ops"]["name"][0]


def test_csv_follows_the_filter(server, ids):
    server.get("compare", **ids)
    _, headers, body = server.fetch("compare", **ids, csv=1, filter="SORT")
    names = [row["name"] for row in csv.DictReader(io.StringIO(body.decode()))]
    assert names and all("sort" in name for name in names)
    assert headers["Content-Disposition"].startswith("attachment")


@pytest.mark.parametrize(
    ("route", "query", "status"),
    [
        ("ops", {"steps": "9" * 30}, 400),
        ("ops", {"steps": "9-2"}, 404),
        ("ops", {"by": "colour"}, 400),
        ("ops", {"tracks": "", "by": "scope"}, 200),
        ("ops", {"start_us": "-1e30", "end_us": "1e30", "by": "shape"}, 200),
        ("flame", {"start_us": "5", "end_us": "5"}, 200),
        ("steps", {"marker": "nothing"}, 404),
        ("longest_call", {"names": "-1"}, 400),
    ],
)
def test_odd_requests(server, ids, route, query, status):
    answer = server.get(route, expect=status, profile=ids["a"], **query)
    assert ("error" in answer) == (status != 200)
