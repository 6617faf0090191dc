"""Every format, cut or with bytes flipped, gives data or a named error.

TB_TIMELINE_FUZZ_SEED picks other mutations, for longer runs.
"""

import gzip
import json
import os
import random
import re
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from google.protobuf import text_format
from tensorboard.compat.proto.config_pb2 import RunMetadata

from tb_timeline_plugin import ProfileError, open_profile
from tb_timeline_plugin.analysis.timeline.details import details
from tb_timeline_plugin.analysis.timeline.overview import overview
from tb_timeline_plugin.analysis.timeline.window import window
from tb_timeline_plugin.encoding.framing import walk
from tb_timeline_plugin.export.stream import chrome_trace
from tb_timeline_plugin.formats import FORMATS
from tests.formats.spaces import Space
from tests.formats.step_inputs import VERSION, node, run_metadata, tagged
from tests.formats.test_trace_proto import TRACE
from tests.support import DEMO, kernel, launch, span, step

SEED = int(os.environ.get("TB_TIMELINE_FUZZ_SEED", "0"))
ROUNDS = 80

# Protobuf's text parser warns of this in a corrupt string.
pytestmark = pytest.mark.filterwarnings("ignore:.*is an invalid escape sequence:DeprecationWarning")


def xspace():
    space = Space()
    space.message.hostnames.append("host")
    host, gpu = space.plane(), space.plane("/device:GPU:0")
    host.add_stats(host.metadata("launch"), flops=3, shape="[2]")
    thread, counters, stream, steps = (
        host.line(),
        host.line("_counters_"),
        gpu.line(),
        gpu.line("Steps"),
    )
    for n in range(4):
        host.event(thread, "train", 100 * n, 90, step_num=n, _p=n, _pt=1)
        host.event(thread, "launch", 100 * n + 5, 3, correlation_id=n, _c=n, _ct=1, flow=4 * n + 3)
        host.event(
            thread, "MemoryAllocation", 100 * n + 6, 0, allocator_name="a", bytes_allocated=n
        )
        host.event(counters, "power", 100 * n, 0, watts=1.5)
        gpu.event(stream, "nccl", 100 * n + 9, 40, correlation_id=n, tf_op="a/b/c:Op")
        gpu.event(steps, str(n), 100 * n + 9, 40, step_name=f"train {n}")
    host.event(thread, "total", 0, 9).num_occurrences = 3
    return space.encode()


def chrome():
    events = [{"ph": "M", "name": "process_name", "pid": 1, "args": {"name": "python"}}]
    for n in range(3):
        at = {"pid": 1, "tid": 1, "ts": 100.125 * n + 7, "cat": "c", "id": n}
        events += [step(n, 100 * n, 90), launch(100 * n + 5, n), kernel("nccl", 100 * n + 9, 40, n)]
        events += [
            span("op", 100 * n + 20.5, 1e-3, step_num=str(n), long_name='é"\\', dims=[[1], []])
        ]
        events += [{"ph": ph, "name": "x", "args": {"v": n}, **at} for ph in "BbsCtfEeNOD"]
        events += [{"ph": "i", "name": "[memory]", "args": {"Bytes": 8, "Addr": n}, **at}]
    return json.dumps({"baseTimeNanoseconds": 10**18, "traceEvents": events}, indent=1).encode()


def step_stats_text():
    return text_format.MessageToBytes(RunMetadata.FromString(step_stats()).step_stats)


def step_stats():
    return (Path(__file__).parent / "recorded/branches.pb").read_bytes()


def event_file():
    steps = (run_metadata({"/cpu:0": [node("a", 9 * n), node("b", 9 * n + 2)]}) for n in range(3))
    return VERSION + b"".join(tagged(number, each) for number, each in enumerate(steps))


DUMP = {
    path.name.removesuffix(".gz"): gzip.decompress(path.read_bytes())
    for path in (DEMO / "nan-hunt/broken").iterdir()
}
SAMPLES = {
    "host.xplane.pb": xspace,
    "t.trace.json": chrome,
    "t.trace.json.gz": lambda: gzip.compress(chrome(), mtime=0),
    "local.trace": lambda: TRACE,
    "run_metadata.pb": step_stats,
    "step_stats.pbtxt": step_stats_text,
    "events.out.tfevents.1.host": event_file,
    **{name: partial(DUMP.get, name) for name in DUMP if name.endswith(("graphs", "traces"))},
}


def whole_sizes(name, data):
    """Where a cut falls between events or records, so that nothing shows it."""
    if name.endswith((".pb", ".trace")):
        return {each.end for each in walk(data, 0, len(data))}
    if name.endswith(".json"):
        return set(range(data.rindex(b"]") + 1, len(data)))
    if name.endswith(".pbtxt"):
        return {found.end() - at for found in re.finditer(rb"\n}\n", data) for at in (0, 1)}
    sizes = [0]
    while sizes[-1] < len(data) and not name.endswith(".gz"):
        sizes.append(sizes[-1] + 16 + int.from_bytes(data[sizes[-1] :][:8], "little"))
    return set(sizes)


def use(data, name):
    """The doubts about a file that opens and answers everything, or None for a named error."""
    with tempfile.TemporaryDirectory() as folder:
        for each, content in ((DUMP if name in DUMP else {}) | {name: data}).items():
            Path(folder, each).write_bytes(content)
        try:
            profile = open_profile(Path(folder, name))
        except ProfileError as error:
            assert name in str(error)
            return None
    trace = profile.trace
    json.dumps([profile.info(), profile.steps(), profile.ops()], allow_nan=False)
    summary = overview(trace)
    window(trace, 0, trace.duration, 300, range(len(trace.tracks)), range(len(summary["counters"])))
    some = np.arange(0, len(trace.slices), len(trace.slices) // 8 + 1)
    arguments = FORMATS[trace.format].reader().arguments(trace, some)
    for index, text in zip(some.tolist(), arguments, strict=True):
        details(trace, index, text)
    if trace.numerics:
        json.dumps(profile.numerics(), allow_nan=False)
    else:
        json.loads(
            b"".join(chrome_trace(trace, dataflow=True, memory=True)).decode(errors="replace")
        )
    assert (trace.slices.self_time >= 0).all()
    return [notice for notice in trace.notices if notice.severity != "info"]


def mutate(data, rng):
    data = bytearray(data)
    for _ in range(rng.choice([1, 1, 2, 8])):
        at = rng.randrange(len(data))
        match rng.randrange(5):
            case 0:
                data[at] ^= 1 << rng.randrange(8)
            case 1:
                data[at] = rng.randrange(256)
            case 2:
                data[at] = rng.choice(b'{}[]",:\\-.e09\xff\x80\x00')
            case 3:
                data[at:at] = rng.choice([b"9" * 25, b"\xff" * 9 + b"\x01", b"e999", b"null"])
            case 4:
                del data[at : at + rng.randrange(20)]
    return bytes(data)


@pytest.mark.parametrize("name", SAMPLES)
def test_a_cut_file_gives_an_error_or_data_with_a_notice(name):
    data = SAMPLES[name]()
    whole = whole_sizes(name, data)
    for size in random.Random(SEED).sample(range(len(data)), min(ROUNDS, len(data))):
        assert use(data[:size], name) != [] or size in whole, size


@pytest.mark.parametrize("name", SAMPLES)
def test_a_file_with_flipped_bytes_gives_an_error_or_data(name):
    data, rng = SAMPLES[name](), random.Random(SEED)
    assert use(data, name) == []
    outcomes = [use(mutate(data, rng), name) for _ in range(ROUNDS)]
    assert any(outcomes)
