"""Tiny Chrome traces for the browser tests."""

import json
import os

from tb_timeline_plugin.formats.chrome.hints import EVENT_NAME
from tb_timeline_plugin.model.trace import Kind

MARKUP = "<img src=x onerror=alert(1)>"
ODD_RUN = "x=1,y&z#% é 日本"


def complete(name, start, duration, *, tid=1, cat="cpu_op", **args):
    event = {"ph": "X", "name": name, "cat": cat, "pid": 1, "tid": tid}
    return {**event, "ts": start, "dur": duration, "args": args}


def named(what, name, tid=0):
    return {"ph": "M", "name": f"{what}_name", "pid": 1, "tid": tid, "args": {"name": name}}


def training():
    """Four steps over 6 ms, the third of them slow, with a flow, an instant and a counter."""
    events = [named("process", "trainer"), named("thread", "main", 1), named("thread", "worker", 2)]
    for step, (start, duration) in enumerate([(0, 1000), (1000, 1000), (2000, 3000), (5000, 1000)]):
        events += [
            complete(f"ProfilerStep#{step}", start, duration, cat="user_annotation"),
            complete("forward", start + 100, 600, batch=f"batch-{step}"),
            complete("matmul", start + 200, 300, shape="[64, 128]"),
        ]
    flow = {"name": "handoff", "cat": "handoff", "id": 1, "pid": 1}
    return [
        *events,
        complete("save_checkpoint", 3000, 1500, tid=2),
        {**flow, "ph": "s", "tid": 1, "ts": 2250},
        {**flow, "ph": "f", "bp": "e", "tid": 2, "ts": 3000},
        {"ph": "i", "name": "saved", "pid": 1, "tid": 2, "ts": 5500},
        {"ph": "C", "name": "queue", "pid": 1, "ts": 0, "args": {"depth": 3}},
        {"ph": "C", "name": "queue", "pid": 1, "ts": 3000, "args": {"depth": 17}},
    ]


def gpu():
    """A forward pass under Python frames, a backward op on another thread, and their kernels."""

    def launching(kernel, start, correlation, tid=1):
        call = {"cat": "cuda_runtime", "tid": tid, "correlation": correlation}
        work = complete(kernel, start + 300, 150, cat="kernel", tid=7, correlation=correlation)
        return [complete("cudaLaunchKernel", start, 40, **call), {**work, "pid": 0}]

    flow = {"name": "fwdbwd", "cat": "fwdbwd", "id": 1, "pid": 1}
    return [
        named("thread", "main", 1),
        named("thread", "autograd", 2),
        {**named("thread", "stream 7", 7), "pid": 0},
        complete("model.py(12): forward", 0, 600, cat="python_function"),
        complete("torch/nn/modules/linear.py(124): forward", 20, 260, cat="python_function"),
        complete("aten::addmm", 50, 200, **{"Input Dims": [[32, 64], [64, 10]]}),
        *launching("sgemm", 100, 1),
        complete("aten::relu", 350, 200),
        *launching("relu_kernel", 400, 2),
        complete("AddmmBackward0", 700, 200, tid=2),
        *launching("sgemm_grad", 750, 3, tid=2),
        {**flow, "ph": "s", "tid": 1, "ts": 50},
        {**flow, "ph": "f", "bp": "e", "tid": 2, "ts": 700},
    ]


def dataflow(count):
    """A chain of ops that alternates between two threads, with one tensor and one async span."""
    events = [named("thread", "even", 1), named("thread", "odd", 2)]
    for index in range(count):
        start, tid = index * 100, 1 + index % 2
        flow = {"name": "tensor", "cat": "DataFlow", "pid": 1, "tid": tid}
        events += [
            complete(f"op {index}", start, 50, tid=tid),
            {**flow, "ph": "s", "id": index + 1, "ts": start + 49},
            {**flow, "ph": "t", "id": index, "ts": start},
        ]
    tensor = {"name": "weights", "cat": "Tensor", "id": 1, "pid": 1, "tid": 3}
    transfer = {"name": "transfer", "cat": "net", "id": 1, "pid": 1, "tid": 1}
    return [
        *events,
        {**tensor, "ph": "N", "ts": 0},
        {**tensor, "ph": "D", "ts": 300},
        {**transfer, "ph": "b", "ts": 100},
        {**transfer, "ph": "e", "ts": 500},
    ]


def fault(name, start):
    """A slice of 1 ns, and the hints with which an export says that it is a fault."""
    hints = {
        "slices": 0,
        "processes": [[1, "host", "host"]],
        "tracks": [[1, [1], "main", "work", True]],
        "kinds": [[name, "cpu_op", Kind.FAULT]],
    }
    return [{"ph": "M", "name": EVENT_NAME, "pid": 1, "args": hints}, complete(name, start, 0.001)]


def single(name):
    """One slice of 1 ms on the thread "main"."""
    return [named("thread", "main", 1), complete(name, 0, 1000)]


def many_threads(count):
    events = []
    for tid in range(1, count + 1):
        events += [
            named("thread", f"thread {tid:04}", tid),
            complete(f"job {tid}", 0, 1000, tid=tid),
        ]
    return events


def write(path, events):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({"traceEvents": events}))


def write_examples(logdir):
    markup = [
        named("process", MARKUP),
        named("thread", MARKUP, 1),
        complete(MARKUP, 0, 1000, note=MARKUP),
    ]
    dense = [complete("tick", index / 10, 0.05) for index in range(10_000)]
    needle = complete("needle", 999.86, 0.001)
    examples = {
        f"{ODD_RUN}/markup.trace.json": markup,
        "large/threads.trace.json": many_threads(2000),
        "large/dense.trace.json": [named("thread", "main", 1), *dense],
        "large/needle.trace.json": [named("thread", "main", 1), *dense, needle],
        "large/faulty.trace.json": [*fault("log", 500.07), *dense],
        "linked/gpu.trace.json": gpu(),
        "linked/graph.trace.json": dataflow(8),
        "damaged/stray.trace.json": [*dense, complete("late", 1e12, 50)],
        "damaged/cut.trace.json": training(),
        "baseline/training.trace.json": training(),
    }
    for name, events in examples.items():
        write(logdir / name, events)
    cut = logdir / "damaged/cut.trace.json"
    cut.write_text(cut.read_text()[:1000])
    for order, name in enumerate(examples):
        os.utime(logdir / name, (1e9 + order, 1e9 + order))
