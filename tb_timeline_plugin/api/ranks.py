"""The table of ranks for a folder, which needs no more than each rank's digest."""

import os
from collections.abc import Callable
from typing import Any

from tb_timeline_plugin.analysis.ranks import rank_table
from tb_timeline_plugin.catalog.captures import Capture
from tb_timeline_plugin.catalog.locate import errors_naming, locate
from tb_timeline_plugin.catalog.scan import Source
from tb_timeline_plugin.errors import ProfileError, TransientError
from tb_timeline_plugin.model.digest import Digest, digest_of
from tb_timeline_plugin.store.batch import convert_all
from tb_timeline_plugin.store.blocking import open_source
from tb_timeline_plugin.store.cache import Cache


def rank_report(
    path: str | os.PathLike[str], progress: Callable[[float, str], None] = lambda *_: None
) -> dict[str, Any]:
    """What `tb-timeline ranks --json` prints for a folder that holds one capture."""
    with errors_naming(path):
        capture = locate(path)
        if not isinstance(capture, Capture):
            raise ProfileError("it holds one profile, not the hosts or ranks of a capture")
        cache = Cache()
        results: dict[Source, Digest | str] = {}
        for source, _, error in convert_all(capture.members):
            if isinstance(error, TransientError):
                raise error
            results[source] = str(error) if error else _get_digest(source, cache)
            progress(len(results) / len(capture.files), "Reading every rank")
        ordered_results = map(results.__getitem__, capture.members)
        return rank_table(dict(zip(capture.labels, ordered_results, strict=True)))


def _get_digest(source: Source, cache: Cache) -> Digest:
    """Convert `source` again if other members have evicted its entry from a small cache."""
    return cache.load_digest(source) or digest_of(open_source(source, lambda *_: None))
