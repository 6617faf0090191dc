"""Each feature through each interface: every format, and shapes that the code was not tuned to."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks import interfaces
from benchmarks.browser import chromium
from benchmarks.harness import median
from benchmarks.inputs import chrome, protos
from benchmarks.inputs.recordings import recorded
from benchmarks.report import FeatureRow

_EVENTS = 1_000_000


def inputs() -> dict[str, Path]:
    return {
        "XSpace, 10,000 events": recorded("xplane", 10_000),
        "XSpace, 5 M events": recorded("xplane", 5_000_000),
        "XSpace of a GPU": protos.gpu_xspace(_EVENTS),
        "PyTorch, 10,000 events": recorded("torch", 10_000),
        "PyTorch, gzip": chrome.gzipped(recorded("torch", _EVENTS)),
        **{title: chrome.shaped(shape, _EVENTS) for title, shape in chrome.SHAPES.items()},
        "Trace proto": protos.gpu_trace_proto(_EVENTS),
        "StepStats, 1,000 nodes": recorded("step-stats", 1000),
        "StepStats, 100,000 nodes": recorded("step-stats", 100_000),
        "StepStats as text, 10,000 nodes": protos.step_stats_as_text(10_000),
        "Event file, 200,000 nodes": recorded("tfevents", 200_000),
        "Dump, 10,000 tensors": recorded("tfdbg", 10_000),
        "Dump, 500,000 tensors": recorded("tfdbg", 500_000),
    }


def rows(repeats: int) -> Iterator[FeatureRow]:
    logdirs = inputs()
    with chromium() as browser:
        for interface, measure in {
            "HTTP": interfaces.over_http,
            "Page": partial(interfaces.in_page, browser),
            "Command": interfaces.as_commands,
            "Python": interfaces.in_python,
        }.items():
            for title, logdir in logdirs.items():
                rounds = [measure(logdir) for _ in range(repeats)]
                samples = {
                    feature: sample and median([each[feature] for each in rounds])
                    for feature, sample in rounds[0].items()
                }
                yield FeatureRow(interface, title, samples)
