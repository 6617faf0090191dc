"""A bucket on moto's S3 server, on loopback."""

import gzip
import json
import os
import threading
import time
from dataclasses import dataclass, field

import pytest
from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.summary.writer.event_file_writer import EventFileWriter
from werkzeug import Request, Response
from werkzeug.serving import make_server

from tests.support import DEMO, run, run_json, span
from tests.tensorboard_server import OPENER, TIMEOUT_S, serve

boto3 = pytest.importorskip("boto3")
moto = pytest.importorskip("moto.server")

KEYS_PER_PAGE = 20
DENIED = "<Error><Code>AccessDenied</Code><Message>Access Denied</Message></Error>"


@dataclass
class Bucket:
    """Stands before moto, to shorten its pages, note requests and refuse some."""

    app: object
    env: dict = field(default_factory=dict)
    client: object = None
    requests: list = field(default_factory=list)
    refused: set = field(default_factory=set)

    def __call__(self, environ, start_response):
        request = Request(environ)
        self.requests.append((request.method, request.path, dict(request.args)))
        if {request.path, request.args.get("prefix")} & self.refused:
            return Response(DENIED, 403, mimetype="application/xml")(environ, start_response)
        if "list-type" in request.args and "max-keys" not in request.args:
            environ["QUERY_STRING"] += f"&max-keys={KEYS_PER_PAGE}"
        return self.app(environ, start_response)

    def put(self, key, data):
        self.client.put_object(Bucket="runs", Key=key, Body=data)


@pytest.fixture(scope="module")
def bucket():
    bucket = Bucket(moto.create_backend_app("s3"))
    server = make_server("127.0.0.1", 0, bucket, threaded=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    endpoint = f"http://127.0.0.1:{server.port}"
    bucket.env = {
        "AWS_ACCESS_KEY_ID": "dummy",
        "AWS_SECRET_ACCESS_KEY": "dummy",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "AWS_ENDPOINT_URL": endpoint,
        "AWS_ENDPOINT_URL_S3": endpoint,
        "S3_ENDPOINT": endpoint,
        "no_proxy": "127.0.0.1",
    }
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("AWS_", "FSSPEC_"))]:
            patch.delenv(name)
        for name, value in bucket.env.items():
            patch.setenv(name, value)
        bucket.client = boto3.Session().client("s3", endpoint_url=endpoint)
        bucket.client.create_bucket(Bucket="runs")
        yield bucket
    server.shutdown()


def trace(duration):
    return json.dumps({"traceEvents": [span("work", 0, duration)]}).encode()


def test_a_bucket_inside_tensorboard(bucket, tmp_path):
    (xspace,) = DEMO.glob("tensorflow/baseline/**/*.xplane.pb")
    for index in range(3 * KEYS_PER_PAGE):
        bucket.put(f"logs/a/{index}.ckpt", b"weights")
    bucket.put("logs/a/", b"")
    bucket.put("logs/a/empty.json", b"")
    bucket.put("logs/tf/plugins/profile/now/host.xplane.pb", xspace.read_bytes())
    bucket.put("logs/x=1,y&z#% é/rank-0.json.gz", gzip.compress(trace(5)))
    bucket.put("logs/z/last.trace.json", trace(10))
    bucket.put("logs-old/beside.trace.json", trace(1))
    bucket.requests.clear()

    with serve("s3://runs/logs", "--reload_interval=0", cache=tmp_path) as server:
        runs = {profile["run"]: profile["id"] for profile in server.profiles()}
        assert (list(runs), server.get("profiles")["problems"]) == (["tf", "x=1,y&z#% é", "z"], [])
        flat = [query for _, _, query in bucket.requests if not query.get("delimiter")]
        assert len({query.get("continuation-token") for query in flat} - {None}) >= 3

        remote, local = server.get("overview", profile=runs["tf"]), run_json("steps", xspace)
        assert [{key: row[key] for key in local[0]} for row in remote["steps"]] == local
        assert server.get("overview", profile=runs["x=1,y&z#% é"])["duration_us"] == 5
        assert server.get("overview", profile=runs["z"])["duration_us"] == 10
        assert {method for method, _, _ in bucket.requests} <= {"GET", "HEAD"}

        # Of the same size, and most likely within the same second.
        bucket.put("logs/z/last.trace.json", trace(20))
        bucket.client.delete_object(Bucket="runs", Key="logs/tf/plugins/profile/now/host.xplane.pb")
        assert len(server.profiles()) == 2
        assert server.get("overview", profile=runs["z"])["duration_us"] == 20


def test_a_refused_read_is_named_spares_the_rest_and_can_be_retried(bucket, tmp_path):
    for name in ("good.trace.json", "secret.trace.json", "unknown.json"):
        bucket.put(f"guarded/{name}", trace(10))
    bucket.refused |= {"/runs/guarded/secret.trace.json", "/runs/guarded/unknown.json"}
    with serve("s3://runs/guarded", "--reload_interval=0", cache=tmp_path) as server:
        secret = server.profile_id("secret")
        assert "access was refused" in server.get("overview", 422, profile=secret)["error"]
        assert server.get("overview", profile=server.profile_id("good"))["slices"] == 1
        (problem,) = server.get("profiles")["problems"]
        assert problem["path"] == "s3://runs/guarded/unknown.json"
        assert "access was refused" in problem["message"]

        bucket.refused.clear()
        assert server.get("overview", profile=secret, retry=1)["slices"] == 1
        assert len(server.profiles()) == 3


def test_tensorboard_shows_scalars_from_the_same_bucket(bucket, tmp_path):
    writer = EventFileWriter(str(tmp_path / "events"))
    writer.add_event(Event(summary={"value": [{"tag": "loss", "simple_value": 1}]}))
    writer.close()
    (events,) = (tmp_path / "events").iterdir()
    bucket.put(f"both/train/{events.name}", events.read_bytes())
    bucket.put("both/train/a.trace.json", trace(10))
    with serve("s3://runs/both", cache=tmp_path / "cache") as server:
        assert len(server.profiles()) == 1
        deadline = time.monotonic() + TIMEOUT_S
        tags = f"{server.url}data/plugin/scalars/tags"
        while "loss" not in json.load(OPENER.open(tags)).get("train", {}):
            assert time.monotonic() < deadline, server.log.read_text()
            time.sleep(0.1)


def test_commands_name_what_went_wrong(bucket):
    bucket.put("private/a.trace.json", trace(10))
    assert run_json("info", "s3://runs/private/a.trace.json")["duration_us"] == 10
    bucket.refused |= {"private/", "private"}
    assert "access was refused" in run("list", "s3://runs/private", status=2).stderr
    assert "nothing is at this URL" in run("list", "s3://nowhere/logs", status=2).stderr
    anonymous = {name: value for name, value in os.environ.items() if "ACCESS_KEY" not in name}
    assert "credentials" in run("list", "s3://runs/logs", status=2, env=anonymous).stderr
