"""Small inputs, and readable views of what they become."""

import json
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from tb_timeline_plugin import open_profile
from tb_timeline_plugin.cli.demo import DEMO_LOGDIR as DEMO
from tb_timeline_plugin.formats import FORMATS

__all__ = ["DEMO"]

COMMAND = [sys.executable, "-c", "from tb_timeline_plugin.cli.main import main; main()"]


def span(name, ts, dur, pid=1, tid=1, cat="", **args):
    """A complete event of Chrome's format."""
    return {
        "ph": "X",
        "name": name,
        "cat": cat,
        "ts": ts,
        "dur": dur,
        "pid": pid,
        "tid": tid,
        "args": args,
    }


def kernel(name, ts, dur, correlation, stream=7):
    return span(name, ts, dur, pid=0, tid=stream, cat="kernel", correlation=correlation)


def launch(ts, correlation, dur=1):
    return span("cudaLaunchKernel", ts, dur, cat="cuda_runtime", correlation=correlation)


def step(number, ts, dur):
    return span(f"ProfilerStep#{number}", ts, dur, cat="user_annotation")


def write_trace(path, events, **top_level):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({**top_level, "traceEvents": events}))
    return path


def open_bytes(data, name="input.trace.json"):
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / name).write_bytes(data)
        return open_profile(Path(folder) / name)


def open_events(events, **top_level):
    return open_bytes(json.dumps({**top_level, "traceEvents": events}).encode())


def slices_of(profile):
    """(name, start, duration) in microseconds, by start."""
    slices, names = profile.trace.slices, profile.trace.names
    rows = zip(slices.name, slices.start / 1e6, slices.duration / 1e6, strict=True)
    return sorted(((names.text[n], s, d) for n, s, d in rows), key=lambda r: (r[1], -r[2], r[0]))


def ops_of(profile, **options):
    """{name: (count, total, self)}"""
    return {r["name"]: (r["count"], r["total_us"], r["self_us"]) for r in profile.ops(**options)}


def flows_of(profile):
    """(source's name, target's name), sorted."""
    trace = profile.trace
    text = [trace.names.text[name] for name in trace.slices.name]
    pairs = zip(trace.flows.source, trace.flows.target, strict=True)
    return sorted((text[source], text[target]) for source, target in pairs)


def arguments_of(profile, name):
    """Of each slice with this name."""
    trace = profile.trace
    ids = np.flatnonzero([trace.names.text[each] == name for each in trace.slices.name])
    return [json.loads(text) for text in FORMATS[trace.format].reader().arguments(trace, ids)]


def notices_of(profile):
    """{kind: count}, less the one that most small inputs raise."""
    counts = {}
    for notice in profile.trace.notices:
        counts[notice.kind] = counts.get(notice.kind, 0) + notice.count
    counts.pop("no_step_markers", None)
    return counts


def run(*arguments, status=0, **options):
    """Runs `tb-timeline`."""
    result = subprocess.run(
        [*COMMAND, *map(str, arguments)], capture_output=True, text=True, check=False, **options
    )
    assert result.returncode == status, result.stderr
    return result


def limit_resource(kind, amount):
    """Options for `run` that set a resource limit in the command's process."""
    return {"preexec_fn": lambda: resource.setrlimit(kind, (amount, amount))}


def list_cache_entries(cache):
    return [path.parent for path in cache.rglob("trace")]


def run_json(*arguments, **options):
    return json.loads(run(*arguments, "--json", **options).stdout)
