"""Each feature of one profile, through the page, HTTP, the command line and Python.

Every function starts with an empty cache, and times the first use of each feature, in the order
of its answer. So Compare reuses the blame that Steps worked out, except as a command.
"""

import json
import os
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from urllib.parse import quote

from playwright.sync_api import Browser

from benchmarks.browser import new_page, paint_times
from benchmarks.harness import COMMAND, Sample, time_call, time_command, timed
from benchmarks.servers import Ours, our_server, scratch_copy

Samples = dict[str, Sample | None]

_NEED_WORK = ("Area", "Steps", "Ops", "Flame graph", "Compare", "Memory")
_SLICE_ID = 100
_NAME, _ARGUMENT = "o", "id=7"

# Follows a link within the open page, until the frame after which an element is there.
_FOLLOW = """async ([hash, selector]) => {
  const frame = document.querySelector("iframe[src*='name=timeline']").contentWindow;
  const began = performance.now();
  location.hash = hash;
  while (!frame.document.querySelector(selector)) {
    if (performance.now() - began > 60_000) throw new Error(`${selector} never appeared`);
    await new Promise(frame.requestAnimationFrame);
  }
  await new Promise((resume) => frame.requestAnimationFrame(() => setTimeout(resume)));
  return (performance.now() - began) / 1000;
}"""
_IN_PYTHON = """
import json, sys, time
seconds = {}
def timed(feature, call):
    began = time.perf_counter()
    result = call()
    seconds[feature] = time.perf_counter() - began
    return result
import tb_timeline_plugin as timeline
profile = timed("Open", lambda: timeline.open_profile(sys.argv[1]))
if profile.trace.numerics:
    timed("Numerics", profile.numerics)
else:
    timed("Steps", lambda: profile.steps(detail=True))
    timed("Ops", lambda: profile.ops(detail=True))
    timed("Compare", lambda: timeline.compare(profile, profile, "all"))
    timed("Memory", profile.memory)
timed("Export", lambda: profile.export(sys.argv[2]))
print(json.dumps(seconds))
"""


def _where_they_apply(measures: dict[str, Callable[[], Sample]], is_dump: bool) -> Samples:
    skipped = _NEED_WORK if is_dump else ("Numerics",)
    return {name: None if name in skipped else measure() for name, measure in measures.items()}


def _is_dump(logdir: Path) -> bool:
    return any(logdir.glob("tfdbg_events.*"))


def over_http(logdir: Path) -> Samples:
    with scratch_copy(logdir) as scratch:
        with our_server(scratch) as server, timed(server.process.pid) as cold:
            Ours(server).open()
        with our_server(scratch) as server:
            client = Ours(server)
            samples: Samples = {"Cold open": cold, "Reopen": time_call(client.open)}

            def ask(route: str, **query: object) -> Callable[[], Sample]:
                return partial(time_call, partial(client.ask, route, **query))

            middle = {"start_us": 0.45 * client.duration_us, "end_us": 0.55 * client.duration_us}
            has_memory = server.get("memory", profile=client.profile)["allocators"]
            requests = {
                "Window": ask("slices", width=1500, **middle),
                "Details": ask("slice", id=_SLICE_ID),
                "Search": ask("search", q=_NAME),
                "By argument": ask("search", q=_ARGUMENT),
                "Area": ask("ops", **middle),
                "Steps": ask("steps"),
                "Ops": ask("ops"),
                "Flame graph": ask("flame"),
                "Compare": ask("compare", a=client.profile, b=client.profile, a_steps="all"),
                "Memory": ask("memory_live", allocator=0) if has_memory else ask("memory"),
                "Numerics": ask("numerics"),
                "Export": ask("trace"),
            }
            return samples | _where_they_apply(requests, _is_dump(logdir))


def in_page(browser: Browser, logdir: Path) -> Samples:
    """The first two are net of TensorBoard's own page."""
    with scratch_copy(logdir) as scratch:
        with our_server(scratch) as server, new_page(browser) as page:
            cold = paint_times(page, f"{server.url}#timeline").net
        with our_server(scratch) as server, new_page(browser) as page:
            reopen = paint_times(page, f"{server.url}#timeline&p.timeline.tab=timeline").net
            profile = server.profile_id()
            overview = server.get("overview", profile=profile)
            middle = f"{0.45 * overview['duration_us']}_{0.55 * overview['duration_us']}"

            def follow(selector: str, **keys: object) -> Callable[[], Sample]:
                keys = {"profile": profile, "tab": "timeline"} | keys
                link = "".join(f"&p.timeline.{key}={quote(str(keys[key]))}" for key in keys)
                return lambda: Sample(page.evaluate(_FOLLOW, [f"timeline{link}", selector]))

            ready, tracks = '[data-state="ready"]', f"0-{len(overview['tracks']) - 1}"
            links = {
                "Details": follow(".slice-sections", slice=_SLICE_ID),
                "Search": follow("output[aria-label=Hits]:not(:empty)", find=_NAME),
                "Area": follow(
                    "[aria-label='Selected area'] [role=row]", area=f"{middle}_{tracks}"
                ),
                "Steps": follow(".step-legend", tab="steps"),
                "Ops": follow(".ops-footer", tab="ops"),
                "Flame graph": follow(".flame-graphs", tab="ops", ops_as="flame"),
                "Compare": follow(f"{ready} .compare-step", tab="compare", a_steps="all"),
                "Memory": follow(f"{ready} .memory, .memory-recipes", tab="memory"),
                "Numerics": follow(f"{ready} .numerics .tensor-row[role=option]", tab="numerics"),
            }
            opens: Samples = {"Cold open": cold, "Reopen": reopen}
            return opens | _where_they_apply(links, _is_dump(logdir))


def as_commands(logdir: Path) -> Samples:
    """Whole processes."""
    with scratch_copy(logdir) as scratch:
        logs = scratch / "logs"

        def run(*arguments: str | Path) -> Callable[[], Sample]:
            return lambda: Sample(time_command([COMMAND, *arguments], scratch / "cache").seconds)

        commands = {
            "Scan": run("list", logs),
            "Cold open": run("info", logs),
            "Reopen": run("info", logs),
            "Steps": run("steps", logs),
            "Ops": run("ops", logs),
            "Compare": run("compare", logs, logs, "--a-steps", "all"),
            "Memory": run("memory", logs, "--live"),
            "Numerics": run("numerics", logs),
            "Export": run("convert", logs, "-o", scratch / "out.json"),
        }
        return _where_they_apply(commands, _is_dump(logdir))


def in_python(logdir: Path) -> Samples:
    """Opening includes the imports."""
    with scratch_copy(logdir) as scratch:
        command = [sys.executable, "-c", _IN_PYTHON, scratch / "logs", scratch / "out.json"]
        env = os.environ | {"TB_TIMELINE_CACHE": str(scratch / "cache")}
        cold, warm = (json.loads(subprocess.check_output(command, env=env)) for _ in range(2))
    seconds = warm | {"Cold open": cold["Open"], "Reopen": warm["Open"]}
    features = ("Cold open", "Reopen", "Steps", "Ops", "Compare", "Memory", "Numerics", "Export")
    return {name: Sample(seconds[name]) if name in seconds else None for name in features}
