"""Behind a proxy that strips a prefix, and inside a notebook."""

import json
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.browser import traces
from tests.browser.hosts import jupyter_lab, stripping_proxy, write_notebook
from tests.browser.page import TimelinePage
from tests.tensorboard_server import serve

PREFIX = "/user/a b/proxy/6006/"


class Framed:
    """A page on which TensorBoard is itself in a frame."""

    def __init__(self, page):
        self._page = page

    def __getattr__(self, name):
        return getattr(self._page, name)

    def frame_locator(self, selector):
        return self._page.frame_locator("iframe[id^=tensorboard-frame]").frame_locator(selector)


@pytest.fixture(scope="module")
def logdir(tmp_path_factory):
    folder = tmp_path_factory.mktemp("logs")
    traces.write(folder / traces.ODD_RUN / "training.trace.json", traces.training())
    return folder


def use_everything(tab):
    """Selects, downloads, follows a copied link and opens each view. Returns the link."""
    tab.wait_for_state("ready")
    assert tab.coloured_pixels() > 0
    tab.click("worker", 3700)
    expect(tab.details).to_contain_text("save_checkpoint")

    tab.button("Link").click()
    expect(tab.button("Copied")).to_be_visible()
    other = TimelinePage(tab.page.context.new_page())
    other.page.set_content("<input autofocus>")
    other.page.locator("input").press("ControlOrMeta+v")
    link = other.page.locator("input").input_value()
    expect(other.open(link).details).to_contain_text("save_checkpoint")
    other.page.close()

    tab.button("Export").click()
    with tab.page.expect_download() as download:
        tab.button("Download").click()
    events = json.loads(download.value.path().read_bytes())["traceEvents"]
    assert "save_checkpoint" in [event["name"] for event in events]
    assert download.value.suggested_filename.endswith(".json")
    tab.page.keyboard.press("Escape")

    for view in tab.frame.get_by_role("navigation", name="Views").get_by_role("button").all():
        view.click()
        expect(view).to_have_attribute("aria-current", "page")
        tab.wait_until(lambda: tab.root.get_attribute("data-state") in ("ready", "empty"))
    return link


def test_behind_a_proxy_that_strips_a_prefix(new_tab, logdir, cache):
    with serve(logdir, cache=cache) as server, stripping_proxy(server.url, PREFIX) as url:
        tab = new_tab().open(url)
        inside = url.replace(" ", "%20")
        assert use_everything(tab).startswith(inside)
        ours = [each for each in tab.requests if "timeline" in each and each.startswith("http")]
        assert ours and all(each.startswith(inside) for each in ours)


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    pytest.importorskip("jupyterlab")
    folder = tmp_path_factory.mktemp("lab")
    with jupyter_lab(folder) as url:
        yield folder, url


@pytest.mark.parametrize("proxied", [False, True], ids=["another origin", "jupyter-server-proxy"])
def test_in_jupyterlab(browser, lab, logdir, proxied):
    folder, url = lab
    lines = [
        *["%env TENSORBOARD_PROXY_URL=/proxy/%PORT%/"] * proxied,
        "%load_ext tensorboard",
        f"%tensorboard --logdir {logdir} --host 127.0.0.1 --port 0 --load_fast false",
    ]
    write_notebook(folder / f"{proxied}.ipynb", "\n".join(lines))
    with browser.new_context(viewport={"width": 1600, "height": 1300}) as context:
        page = context.new_page()
        tab = TimelinePage(Framed(page))
        page.goto(f"{url}lab/workspaces/{proxied}/tree/{proxied}.ipynb?token=test")
        expect(page.get_by_text("Python 3 (ipykernel) | Idle")).to_be_visible()
        page.locator(".jp-Cell .cm-content").press("Control+Enter")

        link = use_everything(tab)
        assert link.startswith(f"{url}proxy/") == proxied
        # The browser itself logs that it refused the clipboard, before the older way succeeds.
        assert [line for line in tab.console_problems if "Permissions policy" not in line] == []
        hosts = {urlsplit(each).hostname for each in tab.requests if each.startswith("http")}
        assert hosts == {"127.0.0.1"}
