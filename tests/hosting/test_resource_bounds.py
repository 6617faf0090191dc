"""Descriptors, threads and conversions do not grow with ranks, profiles or polls."""

import json
import os
import resource
import threading
from concurrent.futures import CancelledError
from types import SimpleNamespace

import psutil
import pytest
from werkzeug.test import Client

from tb_timeline_plugin.server.plugin import TimelinePlugin
from tb_timeline_plugin.store.launcher import Workers
from tests.hosting.slow_input import wait_until
from tests.support import limit_resource, list_cache_entries, run_json, span, step, write_trace
from tests.tensorboard_server import serve

EVENTS = [step(1, 0, 10), span("op", 1, 5, answer=42)]

pytestmark = pytest.mark.usefixtures("empty_cache")


class PluginClient:
    """Calls the routes in this process, so that a test can patch what they use."""

    def __init__(self, logdir):
        context = SimpleNamespace(logdir=str(logdir), flags=None)
        self._applications = TimelinePlugin(context).get_plugin_apps()

    def fetch(self, route, **query):
        return Client(self._applications[f"/{route}"]).get(query_string=query)

    def wait_for_result(self, route, **query):
        def poll():
            response = self.fetch(route, **query)
            return response.status_code != 202 and response

        return wait_until(poll)

    def list_profile_ids(self):
        self.fetch("profiles", refresh=1)
        wait_until(lambda: not self.fetch("profiles").json["scanning"])
        return [profile["id"] for profile in self.fetch("profiles").json["profiles"]]


def test_capture_with_more_ranks_than_descriptors_opens(tmp_path):
    for rank in range(128):
        write_trace(tmp_path / f"rank{rank}.json", EVENTS)
    limit = limit_resource(resource.RLIMIT_NOFILE, 64)
    assert run_json("info", tmp_path, **limit)["slices"] == 128 * len(EVENTS)
    assert len(run_json("ranks", tmp_path, **limit)["ranks"]) == 128


def test_server_descriptors_and_threads_do_not_grow_with_profiles(tmp_path, empty_cache):
    for run in range(41):
        write_trace(tmp_path / f"run{run}/t.json", EVENTS)
    with serve(tmp_path, cache=empty_cache) as server:
        process = psutil.Process(server.process.pid)
        first, *others = server.profiles()
        server.get("overview", profile=first["id"])
        descriptor_count, thread_count = process.num_fds(), process.num_threads()
        for profile in others:
            server.get("overview", profile=profile["id"])
            assert process.num_fds() < descriptor_count + 10
            assert process.num_threads() < thread_count + 5


def test_routes_work_when_no_thread_can_start(tmp_path, monkeypatch):
    def fail_to_start(_):
        raise RuntimeError("can't start new thread")

    client = PluginClient(tmp_path)
    write_trace(tmp_path / "t.json", EVENTS)
    monkeypatch.setattr(threading.Thread, "start", fail_to_start)
    (profile,) = client.list_profile_ids()
    assert client.wait_for_result("overview", profile=profile).json["slices"] == len(EVENTS)
    response = client.wait_for_result("compare", a=profile, b=profile)
    assert response.status_code == 503
    assert "can't start new thread" in response.json["error"]


def test_plugin_updated_while_running_asks_for_restart(tmp_path, monkeypatch):
    monkeypatch.setattr("tb_timeline_plugin.store.cache._hash_converter_code", lambda: "0" * 8)
    write_trace(tmp_path / "t.json", EVENTS)
    client = PluginClient(tmp_path)
    (profile,) = client.list_profile_ids()
    assert "restart" in client.wait_for_result("overview", profile=profile).json["error"]


def test_conversion_of_replaced_file_is_cancelled(tmp_path, monkeypatch):
    file_replaced, cancellations, convert = threading.Event(), [], Workers.convert

    def convert_after_replacement(*arguments):
        file_replaced.wait()
        try:
            return convert(*arguments)
        except CancelledError as error:
            cancellations.append(error)
            raise

    monkeypatch.setattr(Workers, "convert", convert_after_replacement)
    path = write_trace(tmp_path / "t.json", EVENTS)
    client = PluginClient(tmp_path)
    (profile,) = client.list_profile_ids()
    assert client.fetch("overview", profile=profile).status_code == 202
    os.utime(write_trace(path, EVENTS[:1]), (0, 0))
    assert client.fetch("overview", profile=profile).status_code == 202
    file_replaced.set()
    assert client.wait_for_result("overview", profile=profile).json["slices"] == 1
    assert len(wait_until(lambda: cancellations)) == 1


def test_growing_file_is_not_converted_at_every_poll(tmp_path, empty_cache, monkeypatch):
    conversions, convert = [], Workers.convert
    monkeypatch.setattr(Workers, "convert", lambda *args: conversions.append(1) or convert(*args))
    path, poll_count = tmp_path / "t.trace.json", 12
    path.write_text("[")
    client = PluginClient(tmp_path)
    (profile,) = client.list_profile_ids()
    for index in range(poll_count):
        with path.open("a") as file:
            file.write(json.dumps(span("op", index, 1)) + ",")
        response = client.fetch("overview", profile=profile)
        assert response.status_code == 202 or response.json["slices"] == index + 1
    assert client.wait_for_result("overview", profile=profile).json["slices"] == poll_count
    assert len(conversions) <= poll_count // 2
    assert len(list_cache_entries(empty_cache)) == 1
