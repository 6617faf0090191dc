"""Traced steps in event files, and what it costs to look for them."""

import io

import pytest
from tensorboard.compat.proto.config_pb2 import RunMetadata

from tb_timeline_plugin import ProfileError, open_profile
from tb_timeline_plugin.catalog import files
from tb_timeline_plugin.catalog.logdirs import logdir_at
from tb_timeline_plugin.catalog.scan import Scanner
from tb_timeline_plugin.formats.tfevents import reader, search
from tests.formats.step_inputs import VERSION, node, run_metadata, scalar, summary, tagged
from tests.support import DEMO, flows_of, notices_of, open_bytes, ops_of

NAME = "events.out.tfevents.1700000000.host"
SCALARS = b"".join(map(scalar, range(2000)))
GRAPH_ONLY = RunMetadata(partition_graphs=[{"version": 1}]).SerializeToString()


def traced(start, duration=5):
    return run_metadata([node("a", start, duration), node("b", start + duration, 0, inputs=["a"])])


def open_records(*records):
    return open_bytes(b"".join([VERSION, *records]), NAME)


def numbers_of(profile):
    return [row["step"] for row in profile.steps()]


class Logdir:
    """One event file, scanned as a running server does."""

    def __init__(self, folder, monkeypatch):
        self.path, self.bytes_read, self._scanner = folder / NAME, 0, Scanner()
        logdir = self

        class Counted(io.FileIO):
            def read(self, size=-1):
                data = super().read(size)
                logdir.bytes_read += len(data)
                return data

        monkeypatch.setattr(files, "open_file", Counted)

    def append(self, *records):
        with self.path.open("ab") as file:
            file.writelines(records)

    def is_listed(self):
        self.bytes_read = 0
        return bool(list(self._scanner.scan([logdir_at(self.path.parent)])))


@pytest.fixture
def logdir(tmp_path, monkeypatch):
    return Logdir(tmp_path, monkeypatch)


@pytest.mark.parametrize("write", [tagged, summary])
def test_all_fifty_steps_of_one_tag_are_shown(write, monkeypatch):
    monkeypatch.setattr(reader, "BATCH_NODES", 14)
    hour = 3600 * 10**6
    profile = open_records(*(write(n, traced(n * hour, n + 1)) + scalar(n) for n in range(50)))
    assert numbers_of(profile) == list(range(50))
    assert [ops_of(profile, step=n) for n in (0, 49)] == [
        {"a": (1, n + 1, n + 1), "b": (1, 0, 0)} for n in (0, 49)
    ]
    assert flows_of(profile) == [("a", "b")] * 50
    assert all(notice.severity == "info" for notice in profile.trace.notices)


def test_the_demo_session_has_its_steps_and_memory():
    profile = open_profile(DEMO / "tensorflow/session")
    assert numbers_of(profile) == [1, 2, 3, 4, 5, 6]
    assert ops_of(profile)["rollout/MatMul"][0] == 18
    assert profile.trace.memory.total.max() > 128 * 256 * 4


def test_both_summary_plugins_count_and_are_named_only_once():
    profile = open_records(
        summary(1, traced(0), "graph_run_metadata_graph"),
        summary(2, traced(100), None),
        summary(3, traced(200), "text", tag="notes"),
        summary(4, GRAPH_ONLY),
    )
    assert numbers_of(profile) == [1, 2]


@pytest.mark.parametrize(
    ("tags", "numbers"), [(["step099", "step199"], [99, 199]), (["train", "train"], [0, 1])]
)
def test_steps_written_without_a_number(tags, numbers):
    profile = open_records(*(tagged(0, traced(100 * n), tag) for n, tag in enumerate(tags)))
    assert (numbers_of(profile), notices_of(profile)["guessed_step_numbers"]) == (numbers, 2)


def test_repeated_and_overlapping_steps_keep_their_own_ops():
    first = traced(0, 50)
    profile = open_records(tagged(1, first), summary(1, first), tagged(2, traced(10, 7)))
    assert [ops_of(profile, step=n)["a"] for n in (1, 2)] == [(1, 50, 50), (1, 7, 7)]
    assert notices_of(profile).items() >= {"repeated_steps": 1, "overlapping_steps": 1}.items()


def test_a_bad_checksum_and_a_cut_lose_only_their_own_steps():
    records = [bytearray(tagged(n, traced(100 * n))) for n in (1, 2, 3, 4)]
    records[1][40] ^= 1
    profile = open_records(*records[:3], records[3][:-9])
    assert numbers_of(profile) == [1, 3]
    assert notices_of(profile).items() >= {"bad_checksum": 1, "truncated": 1}.items()


def test_a_file_without_step_stats_is_not_listed_and_says_why(logdir):
    logdir.append(VERSION, tagged(1, GRAPH_ONLY), summary(1, GRAPH_ONLY), summary(2, b""), SCALARS)
    assert not logdir.is_listed()
    with pytest.raises(ProfileError, match="no traced step"):
        open_profile(logdir.path)


def test_a_growing_file_is_read_only_where_it_grew(logdir):
    logdir.append(VERSION, summary(0, GRAPH_ONLY), SCALARS)
    assert not logdir.is_listed()
    assert (logdir.is_listed(), logdir.bytes_read) == (False, 0)
    logdir.append(scalar(2000))
    assert not logdir.is_listed()
    assert logdir.bytes_read < 200

    logdir.append(tagged(2001, traced(0)))
    assert logdir.is_listed()
    logdir.append(SCALARS)
    assert logdir.is_listed()
    assert logdir.bytes_read < 200


def test_a_replaced_file_is_searched_again(logdir):
    logdir.append(VERSION, SCALARS)
    assert not logdir.is_listed()
    logdir.path.write_bytes(VERSION + tagged(1, traced(0)) + SCALARS)
    assert logdir.is_listed()
    logdir.path.write_bytes(VERSION + SCALARS + SCALARS)
    assert not logdir.is_listed()


@pytest.mark.parametrize("write", [tagged, summary])
def test_a_step_is_found_wherever_a_write_or_a_block_ends(write, monkeypatch):
    monkeypatch.setattr(search, "BLOCK_BYTES", 97)
    data = VERSION + scalar(1) + write(2, GRAPH_ONLY) + scalar(2) + write(300, traced(0))
    for cut in range(len(data)):
        early = search.search_for_steps(io.BytesIO(data[:cut]), None)
        assert not early.passes
        assert search.search_for_steps(io.BytesIO(data), early.bookmark).passes
