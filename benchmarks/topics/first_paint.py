"""From opening the page to slices on screen, with nothing converted or cached."""

from collections.abc import Callable, Iterator
from pathlib import Path
from urllib.parse import urlencode

from playwright.sync_api import Browser

from benchmarks.browser import Paint, chromium, new_page, paint_times, perfetto_server
from benchmarks.harness import median
from benchmarks.inputs.recordings import recorded
from benchmarks.report import Row
from benchmarks.servers import decode, fetch, our_server, peer_server, scratch_copy


def time_paint(browser: Browser, url: str) -> Paint:
    with new_page(browser) as page:
        return paint_times(page, url)


def ours(browser: Browser, logdir: Path) -> Paint:
    with scratch_copy(logdir) as scratch, our_server(scratch) as server:
        return time_paint(browser, f"{server.url}#timeline")


def xprof(browser: Browser, logdir: Path) -> Paint:
    """By a link straight to its trace viewer, which is not the tool that it opens on."""
    (path,) = logdir.rglob("*.xplane.pb")
    with scratch_copy(logdir) as scratch, peer_server(scratch) as server:
        run = decode(fetch(server, "profile/runs"))[0]
        link = {"run": run, "tag": "trace_viewer@", "host": path.name.removesuffix(".xplane.pb")}
        return time_paint(browser, f"{server.url}?{urlencode(link)}#profile")


def perfetto(browser: Browser, logdir: Path) -> Paint:
    (path,) = logdir.glob("*.json")
    with perfetto_server(path) as url:
        return time_paint(browser, url)


def beside(
    peer: str, theirs: Callable[..., Paint], logdir: Path, what: str, repeats: int
) -> Iterator[Row]:
    with chromium() as browser:
        rounds = [(ours(browser, logdir), theirs(browser, logdir)) for _ in range(repeats)]
    for index, span in enumerate(("with TensorBoard's page", "net of TensorBoard's page")):
        own, other = (median([each[side][index] for each in rounds]) for side in (0, 1))
        yield Row(f"Cold first paint, {what}, {span}", own, peer, other)


def rows(repeats: int) -> Iterator[Row]:
    yield from beside("XProf", xprof, recorded("xplane", 10_000), "XSpace, 10,000 events", repeats)
    large = recorded("torch", 1_000_000)
    yield from beside("Perfetto", perfetto, large, "PyTorch JSON, 1 M events", repeats)
