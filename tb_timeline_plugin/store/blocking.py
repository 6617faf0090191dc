"""Opens a source for a caller that can wait: the command line, or Python."""

__lazy_modules__ = ["tb_timeline_plugin.store.convert"]

from collections.abc import Callable
from pathlib import Path

from tb_timeline_plugin.catalog.scan import Source
from tb_timeline_plugin.model.trace import Trace
from tb_timeline_plugin.store.cache import Cache, retry_after_removal
from tb_timeline_plugin.store.convert import convert
from tb_timeline_plugin.store.launcher import Workers, is_large


def open_source(source: Source, report: Callable[[float, str], None]) -> Trace:
    cache = Cache()

    def create_entry() -> Path:
        if not is_large(source):  # Starting a worker would take longer than a second core saves.
            return convert(source, cache, report)
        workers = Workers(max_idle=0)
        return workers.convert(source, cache, lambda status: report(status.progress, status.stage))

    return retry_after_removal(lambda: cache.load_trace(cache.find_entry(source) or create_entry()))
