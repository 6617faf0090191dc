import re
import shutil

import pytest
from playwright.sync_api import expect

from tests.numerics.dumps import TRACES, Dumps, events_of, file_of, full, write_events, write_traces
from tests.support import DEMO
from tests.tensorboard_server import serve

MARKUP = "<img src=x onerror=alert(1)>"
MANY = 3000


@pytest.fixture(scope="module")
def server(tmp_path_factory, cache):
    logdir, dumps = tmp_path_factory.mktemp("logs"), Dumps(tmp_path_factory.mktemp("dumps"))
    shutil.copytree(DEMO / "nan-hunt", logdir / "nan-hunt")
    for name in ("graph-SHAPE", "buffered", "killed"):
        dumps.copy(name, logdir / name)
    (logdir / "many").mkdir()
    path = file_of(write_traces(logdir / "many", [full(1, [], float_val=[1])] * MANY), TRACES)
    events = events_of(path)
    events[0].graph_execution_trace.op_name = MARKUP
    write_events(path, events)
    with serve(logdir, cache=cache) as running:
        yield running


@pytest.fixture
def open_dump(new_tab, server):
    def open_(name, state="ready"):
        link = f"{server.url}#timeline&p.timeline.profile={server.profile_id(name)}"
        return new_tab().open(link, state)

    return open_


def region(tab, name):
    return tab.frame.get_by_role("region", name=name, exact=True)


def rows(tab):
    return tab.frame.get_by_role("listbox", name="Every tensor").get_by_role("option")


def test_a_dump_opens_on_the_source_line_with_no_click(open_dump):
    tab = open_dump("broken")
    marked = region(tab, "Source").locator("mark")
    expect(marked).to_contain_text("tf.math.log(probabilities")
    views = tab.frame.get_by_role("navigation", name="Views").get_by_role("button")
    expect(views).to_have_text(["Timeline", "Numerics"])
    expect(marked).to_be_in_viewport(ratio=0.9)
    expect(region(tab, "Verdict")).to_contain_text(re.compile("loss/log holds 6 . .Inf in step 6"))
    expect(region(tab, "Verdict")).to_contain_text("by design: attention/mask")
    expect(region(tab, "Selected tensor")).to_contain_text("Made here")
    expect(tab.frame.get_by_role("list", name="Inputs")).to_contain_text("loss/Softmaxfinite")
    expect(region(tab, "Values")).to_contain_text("-inf")
    expect(rows(tab).and_(tab.frame.locator("[aria-selected=true]"))).to_contain_text("loss/log")

    framework = region(tab, "Source").get_by_role("button", name="dumping_callback.py")
    expect(framework).to_have_count(0)
    region(tab, "Source").locator("summary").first.click()
    framework.first.click()
    expect(region(tab, "Source")).to_contain_text("holds no copy of this file")


def test_following_the_spread_and_the_steps_survives_a_reload(open_dump):
    tab = open_dump("broken")
    tab.frame.get_by_role("list", name="Spread").get_by_text("loss/Sum", exact=True).click()
    expect(region(tab, "Selected tensor")).to_contain_text("Inherited")
    expect(region(tab, "Source").locator("mark")).to_contain_text("tf.reduce_sum")
    region(tab, "Health over time").get_by_title("step 2: finite").click()
    expect(region(tab, "Selected tensor")).to_contain_text("step 2")
    tab.page.wait_for_timeout(300)
    tab.page.reload()
    expect(region(tab, "Selected tensor")).to_contain_text(re.compile("loss/Sum.*step 2"))
    tab.button("First fault").click()
    tab.frame.get_by_role("heading", name="loss/log", exact=True).wait_for()
    tab.button("Show in timeline").click()
    expect(tab.fact("health")).to_have_text("fault")
    expect(tab.fact("width")).to_contain_text("gap")


def test_two_dumps_side_by_side(open_dump, server):
    tab = open_dump("broken")
    tab.frame.get_by_label("Compare with").select_option(server.profile_id("fixed"))
    difference = region(tab, "Difference")
    expect(difference).to_contain_text("values of loss/mul in step 0")
    tab.frame.get_by_label("Tolerance").select_option("1e-3")
    expect(difference).to_contain_text("values of gradient_tape/loss/mul in step 0")
    difference.get_by_role("button").last.click()
    expect(region(tab, "Verdict")).to_contain_text("only infinities are by design")
    expect(difference).to_contain_text("nan-hunt/broken")


def test_the_table_scrolls_filters_and_keeps_names_as_text(open_dump):
    tab = open_dump("many")
    expect(rows(tab).first).to_contain_text(MARKUP)
    rows(tab).first.click()
    tab.page.keyboard.press("ArrowDown")
    expect(region(tab, "Selected tensor").get_by_role("heading")).to_have_text("op1")
    tab.frame.get_by_role("listbox", name="Every tensor").evaluate("box => box.scrollTop = 1e9")
    expect(rows(tab).last).to_contain_text(f"op{MANY - 1}")
    assert rows(tab).count() < 50
    tab.frame.get_by_label("Filter tensors").fill("op123")
    expect(rows(tab)).to_have_count(11)
    tab.frame.get_by_label("Show", exact=True).select_option("bad")
    expect(region(tab, "Tensors")).to_contain_text("No tensor matches")


@pytest.mark.parametrize(
    ("name", "state", "reason"),
    [
        ("SHAPE", "ready", "SHAPE records no health"),
        ("buffered", "ready", "circular buffer"),
        ("killed", "empty", "killed before it flushed"),
    ],
)
def test_is_never_healthy(open_dump, name, state, reason):
    tab = open_dump(name, state)
    expect(tab.frame.get_by_role("heading", name="Health unknown").locator("..")).to_contain_text(
        reason
    )
    expect(tab.root).not_to_contain_text("healthy", ignore_case=True)


def test_a_dump_still_loading_has_no_verdict(new_tab, server):
    tab, held = new_tab(), []
    tab.page.route("**/numerics?*", lambda route: held.append(route))
    tab.open(f"{server.url}#timeline&p.timeline.profile={server.profile_id('fixed')}", "loading")
    tab.wait_until(lambda: held)
    expect(tab.root).to_contain_text("Checking the tensors")
    expect(region(tab, "Verdict")).to_have_count(0)
    held[0].continue_()
    expect(region(tab, "Verdict")).to_contain_text("No fault")
