"""The Export menu. Perfetto's site is played by a page that the test serves in its place."""

import gzip
import json
import shutil

import pytest
from playwright.sync_api import expect

from tb_timeline_plugin import open_profile
from tests.support import DEMO
from tests.tensorboard_server import serve

SESSION = DEMO / "tensorflow/session"
# Like the real one, it is deaf while it loads.
PERFETTO = """<script>setTimeout(() => addEventListener("message", ({data, source}) => {
  if (data === "PING") source.postMessage("PONG", "*");
  else window.received = {...data.perfetto, buffer: [...new Uint8Array(data.perfetto.buffer)]};
}), 400)</script>"""


@pytest.fixture(scope="module")
def session_server(tmp_path_factory):
    logdir = tmp_path_factory.mktemp("logs")
    shutil.copytree(SESSION, logdir / "session")
    with serve(logdir, "--path_prefix=/pre/fix", cache=tmp_path_factory.mktemp("cache")) as running:
        yield running


@pytest.fixture
def menu(new_tab, session_server):
    """The tab with the menu open. `visits` has what was asked of any other host."""
    tab = new_tab()
    tab.visits, tab.perfetto = [], PERFETTO

    def stand_in(route):
        tab.visits.append(route.request.url)
        route.fulfill(body=tab.perfetto, content_type="text/html")

    tab.page.context.route(lambda url: not url.startswith("http://127.0.0.1:"), stand_in)
    tab.open(session_server.url).button("Export").click()
    return tab


def downloaded(menu, folder):
    with menu.page.expect_download() as started:
        menu.button("Download").click()
    path = folder / started.value.suggested_filename
    started.value.save_as(path)
    return path


def test_downloads_the_profile_a_step_and_the_visible_time(menu, tmp_path):
    profile = open_profile(SESSION)
    assert open_profile(downloaded(menu, tmp_path)).ops() == profile.ops()

    menu.frame.get_by_label("Step number").fill("99")
    expect(menu.button("Download")).to_be_disabled()
    menu.frame.get_by_label("Step number").fill("3")
    menu.frame.get_by_label("Compress with gzip").check()
    menu.frame.get_by_role("group", name="What to include").get_by_label("Dataflow").uncheck()
    path = downloaded(menu, tmp_path)
    assert path.name.endswith("-step3.trace.json.gz")
    part = open_profile(path)
    assert (part.ops(), len(part.trace.flows.kind)) == (profile.ops(3), 0)

    visible = menu.frame.get_by_role("radio", name="Visible time")
    expect(visible).to_be_disabled()
    start, end = (profile.steps()[index]["start_us"] for index in (1, 3))
    menu.page.evaluate(f"location.hash += '&p.timeline.window={start}_{end}'")
    visible.check()
    assert [row["step"] for row in open_profile(downloaded(menu, tmp_path)).steps()] == [2, 3]
    assert menu.visits == []


def test_perfetto_gets_the_trace_only_after_a_click(menu):
    expect(menu.frame.get_by_role("dialog")).to_contain_text("ui.perfetto.dev")
    assert menu.visits == []
    with menu.page.context.expect_page() as opened:
        menu.button("Open in Perfetto").click()
    received = opened.value.wait_for_function("window.received").json_value()
    events = json.loads(gzip.decompress(bytes(received["buffer"])))["traceEvents"]
    assert sum(event["ph"] in "Xi" for event in events) == len(open_profile(SESSION).trace.slices)
    assert received["title"].startswith("session / ")
    assert menu.visits == ["https://ui.perfetto.dev/"]
    expect(menu.button("Open in Perfetto")).to_be_enabled()


def test_says_so_when_the_tab_closes_unanswered(menu):
    menu.perfetto = "<p>No connection"
    with menu.page.context.expect_page() as opened:
        menu.button("Open in Perfetto").click()
    opened.value.close()
    expect(menu.frame.get_by_role("alert")).to_contain_text("closed before")
