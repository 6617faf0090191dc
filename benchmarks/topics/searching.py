"""Searches of 5 M events over HTTP, and how long other requests wait meanwhile."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.harness import Sample, median, time_call
from benchmarks.inputs.recordings import recorded
from benchmarks.report import Row
from benchmarks.servers import Ours, fetch, our_server, scratch_copy
from tests.formats.spaces import Space

_NEEDLE = "needle"


def append_needle(logdir: Path, at_us: float) -> None:
    """Every recorded name repeats. Messages that follow each other in a file read as one."""
    space = Space()
    plane = space.plane()
    plane.event(plane.line(), _NEEDLE, at_us, 1)
    with next(logdir.rglob("*.xplane.pb")).open("ab") as file:
        file.write(space.encode())


def rows(repeats: int) -> Iterator[Row]:
    with scratch_copy(recorded("xplane", 5_000_000)) as scratch, our_server(scratch) as server:
        client = Ours(server)
        client.open()
        append_needle(scratch / "logs", client.duration_us)
        client.open()
        profile = client.profile

        def time_search(text: str, turn: int, count: int | None = None) -> Sample:
            def search() -> None:
                # Trailing spaces change nothing, except that no earlier answer is reused.
                found = server.get("search", profile=profile, q=text + " " * turn)
                if count not in (None, found["count"]):
                    raise RuntimeError(f"{text} has {found['count']} hits, not {count}")

            return time_call(search)

        ops = server.get("ops", profile=profile)["ops"]
        calls, common = max(zip(ops["count"], ops["name"], strict=True))
        (needle,) = server.get("search", profile=profile, q=f'"{_NEEDLE}"')["hits"]
        place = f"{needle['start_us'] / client.duration_us:.0%} of the way in"
        searches = {
            f"a unique name {place}": (_NEEDLE, 1),
            f"the most common name, {calls:,.0f} hits": (f'"{common}"', None),
            "one letter": ("e", None),
        }
        for what, (text, count) in searches.items():
            samples = [time_search(text, turn, count) for turn in range(3 * repeats)]
            yield Row(f"Search of 5 M events, {what}", median(samples))

        scans, waits = [], []
        with ThreadPoolExecutor(1) as pool:
            for turn in range(repeats):
                scans.append(pool.submit(time_search, "step_num=7", turn))
                while not scans[-1].done():
                    waits.append(time_call(lambda: fetch(server, "timeline/profiles")).seconds)
                    time.sleep(0.05)
        yield Row("Search of 5 M events, an argument", median([scan.result() for scan in scans]))
        slow = sorted(waits)[len(waits) * 95 // 100]
        yield Row("Another request during that search, 95th percentile", Sample(slow))
