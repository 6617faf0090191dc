"""Arranging tracks, what the switches show, and links to all of it."""

import pytest
from playwright.sync_api import expect

from tests.browser import traces
from tests.tensorboard_server import serve

REFUSE_CLIPBOARD = "navigator.clipboard.writeText = () => Promise.reject(new Error('refused'))"
PIXELS = """canvas => new Uint32Array(
  canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.buffer
)"""
COUNT_PAINTED_PIXELS = f"{PIXELS}.filter(Boolean).length"
COUNT_ALARM_PIXELS = f"{PIXELS}.filter(pixel => pixel === 0xff2e12e5).length"


def names(timeline):
    return timeline.frame.locator(".track-name-line")


def test_a_pinned_track_stays_on_top_and_can_be_clicked(timeline):
    timeline.open_profile("threads")
    timeline.track_action("Pin", "thread 0005")
    timeline.hover("thread 0003", 500)
    timeline.wheel(0, 100_000)
    expect(timeline.track_name("thread 2000")).to_be_in_viewport()
    timeline.click("thread 0005", 500)
    expect(timeline.title).to_have_text("job 5")
    expect(timeline.track_name("thread 1985")).to_be_in_viewport()
    timeline.track_action("Unpin", "thread 0005")
    expect(timeline.track_name("thread 0005")).to_have_count(0)


def test_hidden_tracks_come_back_on_request_or_for_a_selection(timeline):
    timeline.track_action("Hide", "worker")
    expect(names(timeline)).to_have_text(["main"])
    timeline.button("1 hidden").click()
    timeline.button("Show worker in trainer").click()
    expect(names(timeline)).to_have_text(["main", "worker"])

    timeline.track_action("Hide", "trainer")
    expect(timeline.root).to_contain_text("All tracks are hidden")
    timeline.search.fill("checkpoint")
    timeline.search.press("Enter")
    expect(names(timeline)).to_have_text(["main", "worker"])


def test_the_filter_keeps_tracks_that_hold_every_word(timeline):
    timeline.open_profile("threads")
    timeline.frame.get_by_label("Filter tracks").fill("199 THREAD 19")
    expect(names(timeline)).to_have_count(12)
    timeline.frame.get_by_label("Filter tracks").fill("nothing")
    expect(timeline.root).to_contain_text("No track matches the filter")


def test_switches_show_dataflow_and_lifetimes_where_there_are_any(timeline):
    expect(timeline.button("Dataflow").or_(timeline.button("Tensor lifetimes"))).to_have_count(0)
    timeline.open_profile("graph")
    bare = timeline.canvas.evaluate(COUNT_PAINTED_PIXELS)
    timeline.button("Dataflow").click()
    timeline.wait_until(lambda: timeline.canvas.evaluate(COUNT_PAINTED_PIXELS) > bare + 7 * 50)
    timeline.click("even", 25)
    timeline.press("]", "]")
    expect(timeline.title).to_have_text("op 2")

    count = names(timeline).count()
    timeline.button("Tensor lifetimes").click()
    expect(names(timeline)).to_have_count(count + 1)


def test_async_spans_have_a_track(timeline):
    timeline.open_profile("graph")
    timeline.click("net", 300)
    expect(timeline.fact("Duration")).to_have_text("400 µs")


def test_a_fault_far_shorter_than_its_neighbours_is_red_and_can_be_picked(timeline):
    assert timeline.canvas.evaluate(COUNT_ALARM_PIXELS) == 0
    timeline.open_profile("faulty")
    assert timeline.canvas.evaluate(COUNT_ALARM_PIXELS) > 80
    timeline.click("main", 500)
    expect(timeline.title).to_have_text("log")
    expect(timeline.details).to_contain_text("Inf or NaN")


@pytest.mark.parametrize("clipboard", ["allowed", "refused"])
def test_the_link_button_copies_the_whole_view(new_tab, server, clipboard):
    timeline = new_tab(permissions=["clipboard-read", "clipboard-write"]).open(server.url)
    if clipboard == "refused":
        timeline.root.evaluate(f"() => {{ {REFUSE_CLIPBOARD} }}")
    timeline.open_profile("threads")
    timeline.button("Zoom in").click()
    timeline.track_action("Pin", "thread 0002")
    timeline.track_action("Hide", "thread 0003")
    timeline.frame.get_by_label("Filter tracks").fill("thread 0")
    timeline.search.fill("job 1")
    expect(timeline.hit_count).to_have_text("1,111 hits")
    timeline.hover("thread 0004", 500)
    timeline.wheel(0, 2600)
    expect(timeline.track_name("thread 0104")).to_be_in_viewport()
    timeline.drag_area(("thread 0104", 400), ("thread 0106", 600))
    timeline.press("m")
    timeline.button("Flame graph").click()
    expect(timeline.area.get_by_role("region", name="flame graph")).to_be_visible()
    timeline.button("Link").click()
    expect(timeline.button("Copied")).to_be_visible()

    other = new_tab().open(timeline.page.evaluate("navigator.clipboard.readText()"))
    assert other.window() == timeline.window()
    expect(other.search).to_have_value("job 1")
    shown = timeline.frame.get_by_role("main").inner_text()
    expect(other.frame.get_by_role("main")).to_have_text(shown, use_inner_text=True)


def test_a_link_outlives_the_server_and_its_cache(new_tab, tmp_path):
    traces.write(tmp_path / "logs/training.trace.json", traces.training())
    with serve(tmp_path / "logs", cache=tmp_path / "first") as server:
        timeline = new_tab().open(server.url)
        timeline.search.fill("batch-2")
        timeline.search.press("Enter")
        timeline.wait_until(lambda: timeline.linked("slice"))
        expect(timeline.hit_count).to_have_text("1 of 1")
        view = timeline.page.evaluate("location.hash")
        timeline.page.close()
    with serve(tmp_path / "logs", cache=tmp_path / "second") as server:
        timeline = new_tab().open(server.url + view)
        expect(timeline.hit_count).to_have_text("1 of 1")
        expect(timeline.fact("batch")).to_have_text("batch-2")


def test_the_link_is_shown_where_nothing_can_copy(timeline):
    timeline.root.evaluate(f"() => {{ {REFUSE_CLIPBOARD}; document.execCommand = () => false }}")
    timeline.button("Link").click()
    link = timeline.page.evaluate("location.href")
    expect(timeline.frame.get_by_label("Link to this view")).to_have_value(link)


def test_a_mangled_link_still_opens(new_tab, server):
    parts = ["area=1_2_0-99999999999", "marks=x~5_1", "tracks=pin.t99.zz_hide", "scroll=9e9"]
    timeline = new_tab().open(
        f"{server.url}#timeline&" + "&".join(f"p.timeline.{p}" for p in parts)
    )
    expect(names(timeline)).to_have_text(["main", "worker"])
    expect(timeline.area).to_contain_text("2 tracks")
