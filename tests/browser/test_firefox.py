"""The page in Firefox."""

import shutil

import pytest

from tests.analysis.memory_events import leaking_steps
from tests.browser.firefox import launch
from tests.browser.page import COUNT_COLOURED_PIXELS, FIRST_LANE_MIDDLE
from tests.support import write_trace
from tests.tensorboard_server import serve

EXECUTABLE = shutil.which("firefox-esr") or shutil.which("firefox")
pytestmark = pytest.mark.skipif(not EXECUTABLE, reason="Firefox is not installed")

STATE = "document.querySelector('.app')?.dataset.state"
WINDOW = "document.querySelector('[data-window]').dataset.window.split(' ').map(Number)"
CANVAS = "document.querySelector('.track-canvas canvas')"
TABS = "[...document.querySelectorAll('nav[aria-label=Views] button')]"


def test_it_draws_selects_zooms_and_opens_every_view(tmp_path, cache):
    pytest.importorskip("websocket")
    write_trace(tmp_path / "logs" / "a.trace.json", leaking_steps(64))
    with serve(tmp_path / "logs", cache=cache) as server, launch(EXECUTABLE, tmp_path) as firefox:
        firefox.open(f"{server.url}#timeline")
        firefox.wait_for(f"{STATE} === 'ready'")
        firefox.wait_for(f"({COUNT_COLOURED_PIXELS})({CANVAS}) > 1000")

        names = "[...document.querySelectorAll('.track-name')]"
        track = firefox.box(f"{names}.find(name => name.innerText.includes('Thread 1'))")
        canvas = firefox.box(CANVAS)
        firefox.click(canvas["x"] + canvas["width"] * 0.4, track["y"] + FIRST_LANE_MIDDLE)
        firefox.wait_for("document.body.innerText.includes('ProfilerStep#3')")
        firefox.wait_for("parent.location.hash.includes('p.timeline.slice=')")
        firefox.press("f")
        firefox.wait_for(f"(([start, end]) => start > 150 && end < 350)({WINDOW})")

        titles = firefox.evaluate(f"{TABS}.map(tab => tab.innerText)")
        assert "Memory" in titles
        for index in range(len(titles)):
            tab = firefox.box(f"{TABS}[{index}]")
            firefox.click(tab["x"] + tab["width"] / 2, tab["y"] + tab["height"] / 2)
            firefox.wait_for(f"{TABS}[{index}].ariaCurrent === 'page'")
            firefox.wait_for(f"['ready', 'empty'].includes({STATE})")
        assert firefox.errors == []
