"""The benchmark of features still finds each one in the page, the routes and the commands."""

from functools import partial

import pytest

from benchmarks import browser as pages
from benchmarks import interfaces, servers
from tests.browser.page import TIMEOUT_MS
from tests.support import DEMO


@pytest.mark.parametrize("interface", ["over_http", "in_page", "as_commands", "in_python"])
def test_every_feature_of_a_profile_is_measured(interface, browser, monkeypatch):
    monkeypatch.setattr(servers, "_SETTLE_S", 0)
    monkeypatch.setattr(pages, "TIMEOUT_MS", TIMEOUT_MS)
    measure = getattr(interfaces, interface)
    samples = (partial(measure, browser) if interface == "in_page" else measure)(
        DEMO / "pytorch" / "baseline"
    )
    assert [name for name, sample in samples.items() if sample is None] == ["Numerics"]
