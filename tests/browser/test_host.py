"""Living inside TensorBoard: its theme, its reload button, its address bar and its logdir."""

import pytest
from playwright.sync_api import expect

from tests.browser import traces
from tests.tensorboard_server import serve


def test_follows_dark_mode(timeline):
    def picture():
        return timeline.canvas.evaluate("canvas => canvas.toDataURL()")

    body = timeline.frame.locator("body")
    expect(body).to_have_css("background-color", "rgb(255, 255, 255)")
    light = picture()
    timeline.page.locator("app-header-dark-mode-toggle button").click()
    timeline.page.get_by_role("menuitem", name="Dark").click()
    expect(body).to_have_css("background-color", "rgb(22, 24, 29)")
    timeline.wait_until(lambda: picture() != light)


def test_a_link_restores_profile_window_and_selection(timeline, new_tab):
    timeline.open_profile("markup")
    timeline.button("Zoom in").click()
    timeline.click(traces.MARKUP, 500)
    timeline.wait_until(lambda: timeline.linked("slice"))

    other = new_tab().open(timeline.page.evaluate("location.href"))
    expect(other.fact("note")).to_have_text(traces.MARKUP)
    assert other.window() == timeline.window()


def test_a_link_pasted_into_an_open_page_is_followed(timeline):
    timeline.wait_until(lambda: timeline.linked("profile"))
    timeline.page.evaluate("location.hash += '&p.timeline.window=100_200'")
    timeline.wait_for_window(100, 200, tolerance=0)


def test_a_pasted_link_wins_over_the_page_writing_its_own_address(timeline):
    timeline.wait_until(lambda: timeline.linked("profile"))
    # The button writes the address at once, before the browser announces the pasted one.
    paste = "button => { parent.location.hash += '&p.timeline.window=100_200'; button.click(); }"
    timeline.button("Link").evaluate(paste)
    timeline.wait_for_window(100, 200, tolerance=0)
    timeline.wait_until(lambda: timeline.linked("window") == "100_200")


def test_a_link_to_a_missing_profile_offers_the_newest(new_tab, server):
    link = f"{server.url}#timeline&p.timeline.profile=gone&p.timeline.window=nonsense"
    timeline = new_tab().open(link, "error")
    timeline.button("Open the newest profile").click()
    timeline.wait_for_state("ready")


def test_the_list_filters_and_opens_by_keyboard_in_a_narrow_frame(new_tab, server):
    timeline = new_tab(viewport={"width": 800, "height": 600}).open(server.url)
    timeline.button("Show the profiles").click()
    timeline.frame.get_by_label("Filter profiles").fill("日本")
    expect(timeline.frame.get_by_role("treeitem")).to_contain_text([traces.ODD_RUN, "markup"])
    for key in ["Tab", "Home", "ArrowDown", "Enter"]:
        timeline.page.keyboard.press(key)
    expect(timeline.track_name(traces.MARKUP)).to_be_visible()


@pytest.fixture
def logdir(tmp_path):
    folder = tmp_path / "logs"
    folder.mkdir()
    return folder


def test_reload_follows_a_logdir_from_empty_to_filled_to_replaced(new_tab, logdir, tmp_path):
    with serve(logdir, cache=tmp_path / "cache") as server:
        timeline = new_tab().open(server.url, "empty")
        expect(timeline.root).to_contain_text(str(logdir))
        for framework, call in [
            ("JAX", "jax.profiler.trace"),
            ("PyTorch", "tensorboard_trace_handler"),
            ("TensorFlow", "tf.profiler"),
        ]:
            timeline.button(framework).click()
            expect(timeline.frame.locator("pre")).to_contain_text(call)

        traces.write(logdir / "run.trace.json", traces.single("first"))
        timeline.press_reload()
        timeline.wait_for_state("ready")
        timeline.click("main", 500)
        expect(timeline.details).to_contain_text("first")

        traces.write(logdir / "run.trace.json", traces.training())
        timeline.press_reload()
        expect(timeline.track_name("worker")).to_be_visible()
        expect(timeline.details).to_have_count(0)


def test_an_unreadable_profile_shows_its_cause_and_spares_the_rest(new_tab, logdir, tmp_path):
    traces.write(logdir / "good.trace.json", traces.single("work"))
    broken = logdir / "broken.trace.json"
    broken.write_text("version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n")
    with serve(logdir, cache=tmp_path / "cache") as server:
        timeline = new_tab().open(server.url, "error")
        expect(timeline.frame.get_by_role("alert")).to_contain_text("LFS")
        timeline.open_profile("good")
        assert timeline.coloured_pixels() > 0

        timeline.open_profile("broken", "error")
        traces.write(broken, traces.single("mended"))
        timeline.button("Try again").click()
        timeline.wait_for_state("ready")

    # The browser itself logs each refused request.
    timeline.console_problems[:] = [line for line in timeline.console_problems if "422" not in line]
