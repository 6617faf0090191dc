import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser import traces
from tests.browser.page import HEADLESS_SHELL, TIMEOUT_MS, TimelinePage, find_chromium
from tests.tensorboard_server import serve

expect.set_options(timeout=TIMEOUT_MS)

VIEWPORT = {"width": 1300, "height": 800}


@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        # The headless shell loads a page in half the CPU time.
        executable = shutil.which(HEADLESS_SHELL) or find_chromium()
        yield playwright.chromium.launch(executable_path=executable)


@pytest.fixture(scope="package")
def shared_context(browser):
    with browser.new_context(viewport=VIEWPORT) as context:
        yield context


@pytest.fixture
def new_tab(browser, shared_context):
    """Makes tabs that share no state. Each must end with a clean console and no foreign request.

    A test's first tab reuses a page, since a new one compiles TensorBoard's script for seconds.
    """
    tabs = []

    def create_tab(**options):
        if tabs or options:
            page = browser.new_context(**{"viewport": VIEWPORT, **options}).new_page()
        else:
            page = next(iter(shared_context.pages), None) or shared_context.new_page()
        tabs.append(TimelinePage(page))
        return tabs[-1]

    yield create_tab
    for tab in tabs:
        if tab.page.context is not shared_context:
            tab.page.context.close()
        elif not tab.page.is_closed():
            tab.reset()
    for tab in tabs:
        assert tab.console_problems == []
        origins = {url.split("/")[2] for url in tab.requests if url.startswith("http")}
        assert len(origins) == 1


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    """TensorBoard under a path prefix, on a logdir that no test changes."""
    logdir = tmp_path_factory.mktemp("logs")
    traces.write_examples(logdir)
    with serve(
        logdir, "--path_prefix=/behind/proxy", cache=tmp_path_factory.mktemp("cache")
    ) as running:
        yield running


@pytest.fixture
def timeline(new_tab, server):
    """The tab, open on `traces.training()`, which is the newest profile."""
    return new_tab().open(server.url)
