"""The Steps, Ops and Compare views."""

import re

import pytest
from playwright.sync_api import expect

from tests.analysis.runs import run_of
from tests.support import span, write_trace
from tests.tensorboard_server import serve

# The share of a canvas's width in which some pixel is a full red, and in which one is a full green.
STRONG_COLUMNS = """canvas => {
  const {data, width} = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  const red = new Set(), green = new Set();
  for (let at = 0; at < data.length; at += 4) {
    if (data[at + 3] < 255) continue;
    if (data[at] - data[at + 1] > 100) red.add((at / 4) % width);
    if (data[at + 1] - data[at] > 60) green.add((at / 4) % width);
  }
  return [red.size / width, green.size / width];
}"""


def training(load_us, mm_us, stall_at=None):
    return run_of(
        [("load_batch", load_us), ("aten::mm", mm_us + n), ("gc", 9000 if n == stall_at else 10)]
        for n in range(8)
    )


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    logdir = tmp_path_factory.mktemp("runs")
    unmarked = [each for each in training(2000, 8000) if "Step" not in each["name"]]
    names = [span(f"<b>op</b> {index}", 10 * index, 1 + index % 7) for index in range(100_000)]
    for run, events in {
        "before": training(2000, 8000),
        "after": training(6000, 6500),
        "stalls": training(2000, 8000, stall_at=5),
        "unmarked": unmarked,
        "wide": names,
    }.items():
        write_trace(logdir / run / "host.trace.json", events)
    with serve(logdir, cache=tmp_path_factory.mktemp("cache")) as running:
        yield running


@pytest.fixture
def visit(new_tab, runs):
    def open_view(tab, run):
        link = f"#timeline&p.timeline.tab={tab}&p.timeline.profile={runs.profile_id(run)}"
        return new_tab().open(runs.url + link)

    return open_view


def verdict(tab):
    return tab.frame.get_by_role("region", name="Verdict")


def rows(tab, table):
    return tab.frame.get_by_role("grid", name=table, exact=True).locator(".data-table-row")


def test_picking_two_runs_explains_the_change_and_lights_its_cause(visit):
    tab = visit("compare", "stalls")
    tab.frame.get_by_label("Run A").select_option(label="before")
    tab.frame.get_by_label("Run B").select_option(label="after")
    expect(verdict(tab)).to_contain_text("B is 25% slower, 10 ms to 12.5 ms a step.")
    expect(verdict(tab)).to_contain_text("load_batch alone adds 4 ms")
    tab.wait_for_state("ready")

    canvases = [
        tab.frame.get_by_role("region", name=f"Timeline of {side}").locator(".track-canvas canvas")
        for side in "AB"
    ]

    def shares():
        return [share for canvas in canvases for share in canvas.evaluate(STRONG_COLUMNS)]

    # Both are on one scale of 12.5 ms: load_batch is red, and aten::mm is green.
    tab.wait_until(lambda: shares() == pytest.approx([0.16, 0.63, 0.47, 0.51], abs=0.03))
    top_op = tab.frame.get_by_role("region", name="Change by op").get_by_role("button").first
    expect(top_op).to_contain_text("load_batch")
    top_op.click()
    tab.wait_until(lambda: shares() == pytest.approx([0.16, 0, 0.47, 0], abs=0.03))
    expect(rows(tab, "Ops").first).to_have_attribute("aria-selected", "true")

    # Zooming into the middle of B takes the start of A out of view.
    tab.button("Zoom in").last.click()
    tab.wait_until(lambda: shares()[0] < 0.1)

    tab.button("Swap A and B").click()
    expect(verdict(tab)).to_contain_text("B is 20% faster")
    tab.wait_until(lambda: tab.linked("a") and tab.linked("a") != tab.linked("profile"))
    tab.page.wait_for_timeout(300)
    tab.page.reload()
    expect(verdict(tab)).to_contain_text("B is 20% faster")


def test_one_click_says_why_a_step_is_slow(visit):
    tab = visit("steps", "stalls")
    rows(tab, "Steps").filter(has=tab.frame.locator(".step-slow")).get_by_text("Why is").click()
    expect(verdict(tab)).to_contain_text("8.99 ms of that is gc.")
    expect(verdict(tab)).to_contain_text("B is step 5")

    steps = tab.frame.get_by_label("Steps of B")
    steps.fill("77")
    steps.press("Enter")
    expect(tab.frame.get_by_role("alert")).to_contain_text("has no step 77")
    tab.console_problems.clear()  # The browser logs the 404.
    tab.frame.get_by_role("treeitem", level=2).first.click()
    expect(tab.frame.get_by_label("Steps of B")).to_have_value("")
    tab.wait_for_state("ready")


def test_a_profile_without_markers_offers_some(visit):
    tab = visit("steps", "unmarked")
    offer = tab.frame.get_by_role("region", name="Likely step markers")
    offer.get_by_role("button").filter(has_text="aten::mm").click()
    expect(rows(tab, "Steps")).to_have_count(8)
    rows(tab, "Steps").nth(3).get_by_role("button", name="Ops").click()
    expect(rows(tab, "Ops")).to_have_text([re.compile(r"^aten::mm18 ms")])


def test_many_runs_side_by_side(visit):
    tab = visit("compare", "after")
    tab.frame.get_by_label("Run A").select_option(label="before")
    tab.button("Many").click()
    tab.frame.get_by_role("checkbox", name="stalls").check()
    table = rows(tab, "Ticked runs")
    expect(table).to_contain_text(["baseline", "+25% slower", "+11% unclear"])
    tab.frame.get_by_label("Baseline").select_option(label="after")
    expect(table.nth(1)).to_contain_text("20% faster")
    table.nth(1).get_by_role("button", name="Why?").click()
    expect(verdict(tab)).to_contain_text("B is 20% faster")


def test_100000_ops_sort_filter_download_and_lead_to_the_timeline(visit):
    tab = visit("ops", "wide")
    table = rows(tab, "Ops")
    expect(table.first).to_contain_text("7 µs")
    assert table.count() < 60
    tab.button("Self").click()
    expect(table.first).to_contain_text("1 µs")
    tab.frame.get_by_label("Filter ops").fill("</B> 99999")
    expect(table).to_have_text([re.compile("^<b>op</b> 99999")])
    with tab.page.expect_download() as download:
        tab.frame.get_by_role("link", name="CSV").click()
    assert len(download.value.path().read_text().splitlines()) == 2
    table.first.dblclick()
    expect(tab.details).to_contain_text("<b>op</b> 99999")


def test_the_flame_graph_zooms_to_a_stack(visit):
    tab = visit("ops", "before")
    tab.button("Flame graph").click()
    graph = tab.frame.get_by_role("region", name="Host flame graph")
    graph.locator("canvas").click(position={"x": 30, "y": 30})
    expect(graph.locator("header")).to_contain_text("aten::mm64 ms")
    tab.button("Zoom out").click()
    expect(graph.locator("header")).to_have_text("Host80.1 ms")
