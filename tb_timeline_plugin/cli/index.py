"""The command that converts a logdir ahead of time."""

__lazy_modules__ = [
    "tb_timeline_plugin.catalog.compressed",
    "tb_timeline_plugin.catalog.locate",
    "tb_timeline_plugin.store.batch",
    "tb_timeline_plugin.store.cache",
]

from typing import Annotated

import typer

from tb_timeline_plugin.catalog.compressed import INVALID_GZIP
from tb_timeline_plugin.catalog.locate import errors_naming, list_profiles
from tb_timeline_plugin.cli.options import AsJson
from tb_timeline_plugin.cli.output import print_json, progress_bar, warn
from tb_timeline_plugin.store.batch import convert_all
from tb_timeline_plugin.store.cache import Cache


def index(
    logdir: Annotated[str, typer.Argument(metavar="LOGDIR", help="A folder or URL.")],
    scheduler: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Convert on this dask.distributed cluster."),
    ] = None,
    json: AsJson = False,
) -> None:
    """Convert every profile now, so that each opens at once. Run it again to resume."""
    with errors_naming(logdir):
        entries, scanner = list_profiles(logdir)
    paths = {entry.source: entry.path for entry in entries}
    failed = []
    for problem in scanner.problems:
        if problem.message == INVALID_GZIP:  # Nothing shows that the file is a profile.
            warn(f"note: {problem}")
        else:
            failed.append({"path": problem.path, "error": problem.message})
    sound = []
    with progress_bar() as report:
        for done, outcome in enumerate(convert_all(list(paths), scheduler), 1):
            report(done / len(paths), f"{done:,} of {len(paths):,} profiles")
            if outcome.error:
                failed.append({"path": paths[outcome.source], "error": str(outcome.error)})
            else:
                sound.append(outcome)

    cached = sum(outcome.was_cached for outcome in sound)
    if json:
        print_json({"converted": len(sound) - cached, "cached": cached, "failed": failed})
    else:
        print(
            f"{len(sound) - cached:,} converted, {cached:,} already cached, {len(failed):,} failed"
        )
    cache = Cache()
    if evicted := sum(not cache.find_entry(outcome.source) for outcome in sound):
        warn(f"note: {evicted:,} did not fit in the cache; raise TB_TIMELINE_CACHE_GB")
    for failure in failed:
        warn(f"tb-timeline: {failure['path']}: {failure['error']}")
    if failed:
        raise typer.Exit(2)
