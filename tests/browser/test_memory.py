"""The Memory view."""

import pytest
from playwright.sync_api import expect

from tests.analysis.memory_events import leaking_steps, memory_event
from tests.browser.page import COUNT_COLOURED_PIXELS
from tests.support import span, write_trace
from tests.tensorboard_server import serve


@pytest.fixture(scope="module")
def memory_server(tmp_path_factory, cache):
    logdir = tmp_path_factory.mktemp("memory")
    second_gpu = [memory_event(300, 512, 7, 512, device=1)]
    write_trace(logdir / "leaky.trace.json", leaking_steps(64) + second_gpu)
    write_trace(logdir / "plain.trace.json", [span("work", 0, 10)])
    with serve(logdir, cache=cache) as running:
        yield running


def open_memory(new_tab, server, name="leaky", state="ready"):
    link = f"#timeline&p.timeline.profile={server.profile_id(name)}&p.timeline.tab=memory"
    return new_tab(viewport={"width": 1600, "height": 900}).open(server.url + link, state)


@pytest.fixture
def tab(new_tab, memory_server):
    return open_memory(new_tab, memory_server)


def rows(tab, table="Live memory"):
    return tab.frame.get_by_role("grid", name=table).locator(".data-table-row")


def heading(tab):
    return tab.frame.get_by_role("region", name="Live").get_by_role("heading")


def chart(tab):
    return tab.frame.get_by_role("img", name="Memory in use on GPU 0")


def test_it_opens_on_the_highest_peak_and_accounts_for_all_of_it(tab):
    expect(heading(tab)).to_have_text("7.35 KiB live at the peak")
    names = ["aten::zeros", "aten::conv2d", "Allocated before the profile began", "aten::clone"]
    expect(rows(tab)).to_contain_text(names)
    expect(rows(tab)).to_contain_text(["4 KiB", "2 KiB", "1000 B", "384 B"])
    tab.wait_until(lambda: chart(tab).locator("canvas").evaluate(COUNT_COLOURED_PIXELS) > 500)
    tab.button("Blocks").first.click()
    expect(rows(tab)).to_have_count(9)
    tab.button("GPU 1").click()
    expect(heading(tab)).to_have_text("512 B live at the peak")


def test_growth_is_named_and_a_step_shows_its_own_peak(tab):
    growth = tab.frame.get_by_role("region", name="Growth")
    expect(growth).to_contain_text("Keeps growing, 64 B a step")
    rows(tab, "Memory by step").nth(1).click()
    expect(heading(tab)).to_have_text("7.1 KiB live at 150 µs")
    rows(tab, "Memory by step").nth(1).dblclick()
    tab.wait_for_window(100, 200)


def test_a_row_leads_to_its_op_in_the_timeline(tab):
    row = rows(tab).filter(has_text="aten::conv2d")
    row.hover()
    row.get_by_role("button", name="Show in the timeline").click()
    expect(tab.details).to_contain_text("aten::conv2d")
    expect(tab.fact("Start")).to_contain_text("540")


def test_the_chart_shares_its_window_with_the_timeline(tab):
    tab.button("Zoom in").click()
    tab.button("Open this window in the timeline").click()
    tab.wait_for_window(147, 453, tolerance=0.01)


def test_a_click_lists_that_moment_and_a_link_restores_it(tab, new_tab):
    box = chart(tab).bounding_box()
    place = {"x": box["width"] * (132 + 6) / 612, "y": box["height"] / 2}
    chart(tab).hover(position=place)
    expect(tab.tooltip).to_contain_text("5.1 KiB in use")
    chart(tab).click(position=place)
    expect(heading(tab)).to_contain_text("5.1 KiB live at 13")
    tab.wait_until(lambda: tab.linked("memory"))
    other = new_tab().open(tab.page.evaluate("location.href"))
    expect(heading(other)).to_have_text(heading(tab).inner_text())


def test_without_events_it_says_how_to_record_them(new_tab, memory_server):
    tab = open_memory(new_tab, memory_server, "plain", "empty")
    expect(tab.root).to_contain_text("profile_memory=True")
