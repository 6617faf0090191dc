"""Search, areas, marks, flows, and moving by key."""

import re

import pytest
from playwright.sync_api import expect


def test_search_counts_lists_dims_and_steps_through_the_hits(timeline):
    forward, matmul = timeline.point("main", 1650, lane=1), timeline.point("main", 1480, lane=2)
    usual = [timeline.pixel(*forward), timeline.pixel(*matmul)]
    timeline.press("/")
    timeline.page.keyboard.type("MATM")
    expect(timeline.hit_count).to_have_text("4 hits")
    timeline.wait_until(lambda: timeline.pixel(*forward) != usual[0])
    timeline.wait_until(lambda: timeline.pixel(*matmul) == usual[1])

    timeline.press("Enter", "Enter")
    expect(timeline.hit_count).to_have_text("2 of 4")
    expect(timeline.fact("Start")).to_have_text("1.2 ms")
    timeline.press("Shift+Enter", "Shift+Enter")
    expect(timeline.hit_count).to_have_text("4 of 4")
    timeline.frame.get_by_role("grid", name="Hits").get_by_role("row", name="2.2 ms").click()
    expect(timeline.hit_count).to_have_text("3 of 4")

    timeline.press("Escape")
    expect(timeline.details).to_have_count(0)
    timeline.press("Escape")
    expect(timeline.search).to_have_value("")
    timeline.wait_until(lambda: timeline.pixel(*forward) == usual[0])


def test_search_looks_in_arguments(timeline):
    timeline.search.fill("batch=batch-2")
    timeline.search.press("Enter")
    expect(timeline.fact("batch")).to_have_text("batch-2")
    timeline.search.fill("ch")
    expect(timeline.hit_count).to_have_text("1 hit")
    timeline.button("Arguments").click()
    expect(timeline.hit_count).to_have_text("3 of 5")
    timeline.search.fill("(.*)*x")
    expect(timeline.hit_count).to_have_text("No hits")


def test_a_hit_shows_and_can_be_picked_among_longer_slices_in_its_pixel(timeline):
    timeline.open_profile("needle")
    timeline.search.fill("needle")
    expect(timeline.hit_count).to_have_text("1 hit")
    timeline.wait_until(lambda: timeline.pixel(*timeline.point("main", 999.86))[3] == 255)
    timeline.click("main", 999.86)
    expect(timeline.title).to_have_text("needle")


def test_long_lists_turn_their_pages(timeline):
    timeline.open_profile("dense")
    timeline.click("main", 500)
    timeline.button("Find all with this name").click()
    expect(timeline.hit_count).to_contain_text("of 10,000")
    before = int(timeline.hit_count.inner_text().split()[0].replace(",", ""))
    timeline.button("Later hits").click()
    expect(timeline.hit_count).to_have_text(f"{(before - 1) // 100 * 100 + 101:,} of 10,000")


def test_a_dragged_area_gives_self_times_and_a_flame_graph(timeline):
    timeline.drag_area(("main", 900), ("main", 2900))
    expect(timeline.area.get_by_role("heading", level=2)).to_have_text(
        re.compile(r"(1.99|2|2.01) ms")
    )
    expect(timeline.area.get_by_role("row", name="forward")).to_contain_text("21.2 ms600 µs")
    expect(timeline.area.get_by_role("row", name="save_checkpoint")).to_have_count(0)
    timeline.drag_area(("worker", 4800), ("main", 2900))
    expect(timeline.area.get_by_role("row", name="save_checkpoint")).to_contain_text("1.5 ms")
    timeline.button("Flame graph").click()
    expect(timeline.area.get_by_role("region", name="Host flame graph")).to_be_visible()
    timeline.button("Self time").click()
    timeline.area.get_by_role("row", name="save_checkpoint").dblclick()
    expect(timeline.title).to_have_text("save_checkpoint")


def test_marks_measure_their_length_and_the_time_between_them(timeline):
    marks = timeline.frame.get_by_role("group", name="Marks")
    for track, time in (("main", 1300), ("worker", 4000)):
        timeline.click(track, time, lane=int(track == "main"))
        timeline.press("m")
    expect(marks.locator(".mark")).to_have_text(["600 µs", "1.5 ms"])
    expect(marks.locator(".mark-gap")).to_have_text(["1.3 ms"])
    marks.get_by_role("button", name="Remove the mark at 1.1 ms").press("Enter")
    timeline.frame.get_by_role("img", name="Time ruler").click(position={"x": 20, "y": 8})
    expect(marks.locator(".mark")).to_have_text(["", "1.5 ms"])
    timeline.press("Shift+M")
    expect(marks).to_have_count(0)


def test_a_kernel_leads_to_its_origin_and_back_by_click_and_key(timeline):
    timeline.open_profile("gpu")
    timeline.click("stream 7", 480)
    expect(timeline.fact("Shapes")).to_have_text("[[32, 64], [64, 10]]")
    timeline.fact("Operator").get_by_role("button").click()
    expect(timeline.title).to_have_text("aten::addmm")
    timeline.button("Go back").click()
    expect(timeline.title).to_have_text("sgemm")
    for key, name in [
        ("[", "cudaLaunchKernel"),
        ("]", "sgemm"),
        ("l", "cudaLaunchKernel"),
        ("o", "aten::addmm"),
        ("p", "model.py(12): forward"),
        ("Backspace", "aten::addmm"),
        ("]", "sgemm"),
    ]:
        timeline.press(key)
        expect(timeline.title).to_have_text(name)


def test_slices_areas_and_steps_are_reached_without_a_pointer(timeline):
    timeline.press("ArrowRight")
    expect(timeline.title).to_have_text("ProfilerStep#2")
    timeline.press("ArrowLeft", "ArrowDown", "ArrowDown")
    expect(timeline.frame.locator("p[aria-live]")).to_have_text("matmul, 300 µs, at 1.2 ms on main")
    timeline.press("ArrowDown")
    expect(timeline.title).to_have_text("save_checkpoint")
    timeline.press("r")
    expect(timeline.area.get_by_role("heading", level=2)).to_have_text("1.5 ms")
    timeline.press("0", ".", ".", ".")
    timeline.wait_for_window(2000, 5000)
    timeline.press(",")
    timeline.wait_for_window(1000, 2000)


def test_every_control_has_a_name(timeline):
    timeline.click("worker", 4000)
    timeline.press("m")
    timeline.search.fill("forward")
    expect(timeline.hit_count).to_have_text("4 hits")
    lines = timeline.root.aria_snapshot().splitlines()
    controls = [
        line for line in lines if re.match(r"\s*- '?(button|searchbox|slider|grid)\b", line)
    ]
    assert len(controls) > 25
    assert [line for line in controls if '"' not in line] == []


@pytest.mark.parametrize(
    ("route", "query", "status"),
    [
        ("search", {}, 400),
        ("search", {"q": "x" * 1001}, 400),
        ("search", {"q": "a", "id": 10**9}, 404),
        ("search", {"q": "a", "start_us": "-1e300"}, 200),
        ("search", {"q": "=", "start_us": "1e300", "end_us": "1e300"}, 200),
        ("slices", {"q": "nowhere"}, 200),
        ("slices", {"faults": 1, "tracks": ""}, 200),
        ("dataflow", {}, 200),
        ("neighbour", {"id": -1}, 404),
        ("neighbour", {"id": 0, "direction": "sideways"}, 400),
        ("nearest", {"track": 99}, 400),
        ("nearest", {"track": 0, "start_us": "1e300", "end_us": "1e300"}, 200),
    ],
)
def test_odd_requests_get_an_answer_or_a_reason(server, route, query, status):
    answer = server.get(route, expect=status, profile=server.profile_id("training"), **query)
    assert ("error" in answer) == (status != 200)
