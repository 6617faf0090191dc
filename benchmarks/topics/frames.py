"""The script that runs for each frame while zooming, panning and scrolling, in CPU time."""

import json
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from playwright.sync_api import Browser

from benchmarks.browser import chromium, new_page
from benchmarks.harness import Sample
from benchmarks.inputs.chrome import many_runs, many_tracks, shaped
from benchmarks.inputs.recordings import recorded
from benchmarks.report import Row
from benchmarks.servers import our_server, scratch_copy
from tests.browser.page import TimelinePage

_FRAMES = 120
_SCRIPT = {"FunctionCall", "RunMicrotasks", "EventDispatch", "FireAnimationFrame", "TimerFire"}

# One step of the gesture in each frame, and a time stamp that tells the frames apart.
_GESTURE = """async (canvas, [gesture, frames]) => {
  const {left, width} = canvas.getBoundingClientRect();
  const wheel = (options) => canvas.dispatchEvent(
    new WheelEvent("wheel", {bubbles: true, clientX: left + width / 2, ...options}));
  const step = {
    zoom: (frame) => wheel({ctrlKey: true, deltaY: frame < frames * 0.6 ? -12 : 12}),
    pan: () => wheel({deltaX: 25}),
    scroll: () => canvas.closest(".track-scroller").scrollBy(0, 120),
    "scroll the tree": () => document.querySelector(".profile-tree").scrollBy(0, -600),
  }[gesture];
  for (let frame = 0; frame < frames; frame++) {
    await new Promise(requestAnimationFrame);
    console.timeStamp("frame");
    step(frame);
  }
}"""


def script_per_frame(events: list[dict[str, Any]]) -> list[float]:
    """In seconds, from Chromium's own trace, so that handlers and answers count too."""
    stamps = [each for each in events if each["name"] == "TimeStamp"]
    starts, thread = sorted(each["ts"] for each in stamps), (stamps[0]["pid"], stamps[0]["tid"])
    calls = [e for e in events if e["name"] in _SCRIPT and (e["pid"], e["tid"]) == thread]
    totals: dict[int, float] = defaultdict(float)
    counted_to = 0
    for call in sorted(calls, key=lambda each: (each["ts"], -each.get("dur", 0))):
        if call["ts"] >= counted_to:  # Otherwise it is inside one that has been counted.
            counted_to = call["ts"] + call.get("dur", 0)
            totals[bisect(starts, counted_to)] += call.get("tdur", 0) / 1e6
    return [totals[frame] for frame in range(1, len(starts))]


def gestures(browser: Browser, logdir: Path, what: str, names: list[str]) -> Iterator[Row]:
    with scratch_copy(logdir) as scratch, our_server(scratch) as server, new_page(browser) as page:
        timeline = TimelinePage(page).open(server.url)
        for name in names:
            before = timeline.root.inner_text(), timeline.window()
            browser.start_tracing(page=page, categories=["devtools.timeline", "v8.execute"])
            timeline.canvas.evaluate(_GESTURE, [name, _FRAMES])
            seconds = script_per_frame(json.loads(browser.stop_tracing())["traceEvents"])
            if (timeline.root.inner_text(), timeline.window()) == before:
                raise RuntimeError(f"the {name} did not move the view")
            work = f"Script per frame, 95th percentile, {name}, {what}"
            yield Row(work, Sample(float(np.percentile(seconds, 95))))


def rows(_: int) -> Iterator[Row]:
    with chromium() as browser:
        yield from gestures(browser, recorded("xplane", 5_000_000), "5 M events", ["zoom", "pan"])
        tracks = shaped(many_tracks, 1_000_000)
        yield from gestures(browser, tracks, "2,000 tracks", ["scroll", "zoom", "pan"])
        yield from gestures(browser, many_runs(10_000), "10,000 runs", ["scroll the tree"])
