"""Zooming, panning and scrolling."""

from urllib.parse import parse_qs, urlparse

import pytest
from playwright.sync_api import expect


@pytest.fixture
def zoomed(timeline):
    """The timeline at about half its length, with the pointer over the tracks."""
    timeline.button("Zoom in").click()
    timeline.wait_for_window(1470, 4530, tolerance=0.001)
    timeline.hover("main", 3000)
    return timeline


@pytest.mark.parametrize("holding", [None, "Control"])
def test_wheel_zooms_at_the_pointer(timeline, holding):
    before = timeline.point("main", 1500)
    timeline.hover("main", 1500)
    timeline.wheel(0, -120, holding)
    timeline.wait_until(lambda: timeline.span() < 5000)
    assert timeline.point("main", 1500) == pytest.approx(before, abs=1)


@pytest.mark.parametrize(("dx", "dy", "holding"), [(200, 0, None), (0, 200, "Shift")])
def test_sideways_scroll_pans(zoomed, dx, dy, holding):
    span = zoomed.span()
    zoomed.wheel(dx, dy, holding)
    zoomed.wait_until(lambda: zoomed.window()[0] > 1800)
    assert zoomed.span() == pytest.approx(span)


def test_drag_with_shift_carries_the_slices_along_and_selects_nothing(zoomed):
    x, y = zoomed.point("main", 3000)
    zoomed.page.keyboard.down("Shift")
    zoomed.drag(x, y, -150)
    assert zoomed.point("main", 3000)[0] == pytest.approx(x - 150, abs=1)
    expect(zoomed.details.or_(zoomed.area)).to_have_count(0)


def test_keys_move_while_held_without_a_click_first(timeline):
    def hold(key, until):
        timeline.page.keyboard.down(key)
        timeline.wait_until(until)
        timeline.page.keyboard.up(key)

    whole = timeline.window()
    hold("w", lambda: timeline.span() < 2000)
    start, _ = timeline.window()
    hold("d", lambda: timeline.window()[0] > start + timeline.span() / 3)
    hold("a", lambda: timeline.window()[0] < start)
    hold("s", lambda: timeline.span() > 6000)
    timeline.page.keyboard.press("0")
    timeline.wait_for_window(*whole, tolerance=0)


def test_typing_a_filter_does_not_move_the_view(timeline):
    before = timeline.window()
    timeline.frame.get_by_label("Filter profiles").press_sequentially("dense w")
    expect(timeline.frame.get_by_role("treeitem")).to_have_count(0)
    assert timeline.window() == before


def test_minimap_draws_a_window_and_moves_it(timeline):
    box = timeline.minimap.bounding_box()
    y, sixth = box["y"] + 15, box["width"] / 6
    timeline.drag(box["x"] + sixth, y, sixth)
    timeline.wait_for_window(1000, 2000)
    timeline.drag(box["x"] + 1.5 * sixth, y, 3 * sixth)
    timeline.wait_for_window(4000, 5000)


def test_step_strip_zooms_by_click_and_by_key(timeline):
    strip = timeline.frame.get_by_role("slider", name="Step")
    third_bar = {"x": 185, "y": 25}
    strip.hover(position=third_bar)
    expect(timeline.tooltip).to_contain_text("slow, 3.0")
    strip.click(position=third_bar)
    timeline.wait_for_window(2000, 5000)
    strip.press("ArrowRight")
    timeline.wait_for_window(5000, 6000)


def test_wheel_scrolls_many_tracks_and_only_those_seen_are_fetched(timeline):
    timeline.open_profile("threads")
    before = timeline.window()
    timeline.hover("thread 0003", 500)
    timeline.wheel(0, 100_000)
    expect(timeline.track_name("thread 2000")).to_be_in_viewport()
    timeline.wait_until(lambda: timeline.coloured_pixels() > 100_000)
    assert timeline.window() == before

    queries = [parse_qs(urlparse(url).query) for url in timeline.requests if "/slices?" in url]
    assert max(len(query["tracks"][0].split(",")) for query in queries) < 60


def test_zooming_resolves_slices_that_shared_a_pixel(timeline):
    timeline.open_profile("dense")
    timeline.hover("main", 500)
    expect(timeline.tooltip).to_contain_text("others")
    timeline.click("main", 500)
    expect(timeline.fact("Duration")).to_have_text("50 ns")
    timeline.page.keyboard.press("f")
    timeline.wait_until(lambda: timeline.span() < 0.08)

    def alone():
        timeline.hover("main", sum(timeline.window()) / 2)
        return timeline.tooltip.all_text_contents() == ["tick50 ns"]

    timeline.wait_until(alone)
