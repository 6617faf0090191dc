import pytest

from tests.numerics.dumps import report_of
from tests.support import span, write_trace
from tests.tensorboard_server import serve


@pytest.fixture(scope="module")
def server(dumps, tmp_path_factory, cache):
    logdir = tmp_path_factory.mktemp("logs")
    for name in ("graph-FULL_TENSOR", "nudged", "killed"):
        dumps.copy(name, logdir / name)
    write_trace(logdir / "other" / "a.trace.json", [span("op", 0, 1)])
    with serve(logdir, cache=cache) as running:
        yield running


def test_from_the_report_to_the_source_and_values(server, dumps):
    profile = server.profile_id("FULL_TENSOR")
    report = server.get("numerics", profile=profile)
    assert report == report_of(dumps["graph-FULL_TENSOR"])
    tensor = server.get("numerics_tensor", profile=profile, id=report["first_fault"]["id"])
    frame = [each for each in tensor["stack"] if each["is_user"]][-1]
    source = server.get(
        "numerics_source", profile=profile, file=frame["file_id"], line=frame["line"]
    )
    assert 'name="bad_log"' in source["lines"][frame["line"] - source["first_line"]]
    values = server.get("numerics_values", profile=profile, id=tensor["id"])
    assert values["rows"] == [{"position": [0], "values": ["-inf", "2.3025851"]}]
    against = {"profile": profile, "against": server.profile_id("nudged")}
    assert server.get("numerics_difference", **against)["verdict"] == "different"
    assert server.get("numerics_difference", **against, tolerance="1e-4")["verdict"] == "same"


def test_the_table_filters_and_pages(server):
    def table(**query):
        return server.get("numerics_tensors", profile=server.profile_id("FULL_TENSOR"), **query)

    everything = table()["rows"]
    assert table(offset=10, limit=5)["rows"] == everything[10:15]
    assert table(offset=2**62)["rows"] == []
    for query, keep in (
        ({"text": "LOG bad"}, lambda row: row["op_type"] == "Log"),
        ({"text": "int32"}, lambda row: row["dtype"] == "int32"),
        ({"only": "fault", "step": 3}, lambda row: (row["health"], row["step"]) == ("fault", 3)),
    ):
        expected = list(filter(keep, everything))
        found = table(**query, find=expected[-1]["id"])
        assert (found["rows"], found["found_at"]) == (expected, len(expected) - 1)


@pytest.mark.parametrize(
    ("name", "route", "query", "status"),
    [
        ("other", "numerics", {}, 400),
        ("killed", "numerics_tensor", {"id": 0}, 404),
        ("nudged", "numerics_tensor", {"id": -1}, 404),
        ("nudged", "numerics_values", {"id": 0}, 404),
        ("nudged", "numerics_source", {"file": 999, "line": 1}, 404),
        ("nudged", "numerics_source", {"file": "train.py", "line": 1}, 400),
        ("nudged", "numerics_tensors", {"limit": 10**6}, 400),
        ("nudged", "numerics_difference", {"against": "nothing"}, 404),
    ],
)
def test_bad_requests_get_a_message(server, name, route, query, status):
    assert server.get(route, expect=status, profile=server.profile_id(name), **query)["error"]
