"""What is painted, and what hovering and selecting tell."""

import pytest
from playwright.sync_api import expect

from tests.browser import traces


def test_opens_on_the_newest_profile_with_slices_painted(timeline):
    expect(timeline.frame.get_by_role("treeitem", selected=True)).to_contain_text("training")
    assert timeline.coloured_pixels() > 10_000


def test_dense_screens_get_every_device_pixel(new_tab, server):
    timeline = new_tab(device_scale_factor=2).open(server.url)
    pixels = timeline.canvas.evaluate("canvas => canvas.width")
    assert pixels == pytest.approx(2 * timeline.canvas.bounding_box()["width"], abs=1)


def test_hover_names_slices_instants_and_counter_values(timeline):
    timeline.hover("main", 1300, lane=2)
    expect(timeline.tooltip).to_have_text("matmul300 µs")
    timeline.hover("worker", 5500)
    expect(timeline.tooltip).to_have_text("savedInstant")
    timeline.hover("queue", 4000)
    expect(timeline.tooltip).to_contain_text("17 since 3 ms")
    timeline.hover("worker", 1000)
    expect(timeline.tooltip).to_have_count(0)


def test_click_shows_times_and_arguments(timeline):
    timeline.click("main", 1300, lane=1)
    expect(timeline.details.get_by_role("heading", level=2)).to_have_text("forward")
    facts = {
        "Start": "1.1 ms",
        "Duration": "600 µs",
        "Self time": "300 µs (50%)",
        "Step": "Step 1",
        "batch": "batch-1",
    }
    for name, value in facts.items():
        expect(timeline.fact(name)).to_have_text(value)
    timeline.page.keyboard.press("f")
    timeline.wait_for_window(950, 1850)
    timeline.page.keyboard.press("Escape")
    expect(timeline.details).to_have_count(0)


def test_links_lead_along_a_flow_and_up_to_the_parent(timeline):
    title = timeline.details.get_by_role("heading", level=2)
    timeline.click("worker", 4000)
    timeline.details.get_by_role("button", name="matmul").click()
    expect(title).to_have_text("matmul")
    timeline.fact("Parent").get_by_role("button").click()
    expect(timeline.fact("batch")).to_have_text("batch-2")


def test_details_panel_resizes(timeline):
    timeline.click("worker", 4000)
    box = timeline.details.bounding_box()
    timeline.drag(box["x"] + 300, box["y"], 0, -100)
    assert timeline.details.bounding_box()["height"] == pytest.approx(box["height"] + 100, abs=1)


def test_processes_and_tracks_fold_by_keyboard(timeline):
    height = timeline.track_name("main").bounding_box()["height"]
    timeline.track_name("main").get_by_role("button", expanded=True).press("Enter")
    timeline.wait_until(lambda: timeline.track_name("main").bounding_box()["height"] < height)
    timeline.frame.get_by_role("button", name="trainer", expanded=True).press("Enter")
    expect(timeline.track_name("main")).to_have_count(0)
    timeline.wait_until(lambda: timeline.coloured_pixels() == 0)


def test_a_track_can_be_zoomed_to(timeline):
    timeline.button("Zoom to worker").click()
    timeline.wait_for_window(3000, 5500)


def test_question_mark_lists_the_keys(timeline):
    timeline.page.keyboard.press("?")
    expect(timeline.frame.get_by_role("dialog", name="Keys")).to_contain_text("Pan left and right")


def test_markup_in_names_stays_text(timeline):
    timeline.open_profile("markup")
    timeline.click(traces.MARKUP, 500)
    expect(timeline.fact("note")).to_have_text(traces.MARKUP)
    timeline.hover(traces.MARKUP, 400)
    expect(timeline.tooltip).to_contain_text(traces.MARKUP)
    expect(timeline.frame.locator("img")).to_have_count(0)


def test_a_cut_file_is_drawn_with_a_notice(timeline):
    timeline.open_profile("cut")
    banner = timeline.frame.locator(".banner").inner_text().strip()
    assert banner
    timeline.button("notice").click()
    expect(timeline.frame.get_by_role("dialog", name="Notices")).to_contain_text(banner)


def test_a_stray_event_starts_folded_away_and_can_be_inspected(timeline):
    timeline.open_profile("stray")
    assert timeline.span() < 1100
    expect(timeline.track_name("Stray events")).to_have_count(0)
    timeline.frame.get_by_role("button", name="Profiler", expanded=False).click()

    def found():
        timeline.click("Stray events", 500)
        return timeline.details.count()

    timeline.wait_until(found)
    expect(timeline.details).to_contain_text("late")
