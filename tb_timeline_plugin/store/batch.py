"""Converts many sources ahead of time, on this machine's cores or on a Dask cluster."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import NamedTuple

from tb_timeline_plugin.catalog.scan import Source
from tb_timeline_plugin.errors import ProfileError, UsageError, format_error
from tb_timeline_plugin.store.cache import Cache, retry_after_removal
from tb_timeline_plugin.store.launcher import Workers
from tb_timeline_plugin.store.messages import Request

_CORE_COUNT = os.process_cpu_count() or 1
_CONNECT_TIMEOUT_S = 15
_NOT_SHARED = (
    "the cluster converted it, but the result is not in this cache; its workers need the same "
    "user, cache directory and version of the plugin"
)

_workers = Workers(max_idle=_CORE_COUNT, keep_after_large=True)


class Outcome(NamedTuple):
    source: Source
    was_cached: bool = False
    error: ProfileError | None = None


def convert_all(sources: Sequence[Source], scheduler: str | None = None) -> Iterator[Outcome]:
    """Yields each outcome as it comes. One failure stops nothing else."""
    cache = Cache()
    missing = []
    for source in sources:
        if cache.find_entry(source):
            yield Outcome(source, was_cached=True)
        else:
            missing.append(source)
    # The largest go first, so that no core is left with one at the end.
    sizes = {source: sum(file.size for file in source.files) for source in missing}
    fair_share = sum(sizes.values()) / _CORE_COUNT
    requests = [
        Request(source, str(cache.directory), not scheduler and sizes[source] > fair_share)
        for source in sorted(missing, key=sizes.__getitem__, reverse=True)
    ]
    for outcome in _on_cluster(requests, scheduler) if scheduler else _on_cores(requests):
        is_lost = scheduler and not outcome.error and not cache.find_entry(outcome.source)
        yield outcome._replace(error=ProfileError(_NOT_SHARED)) if is_lost else outcome


def convert_one(request: Request) -> Outcome:
    """In a worker process, so that running out of memory costs only this source."""
    source, cache = request.source, Cache(Path(request.cache_directory))
    try:
        retry_after_removal(
            lambda: _workers.convert(source, cache, lambda _: None, request.on_all_cores)
        )
    except ProfileError as error:
        return Outcome(source, error=error)
    return Outcome(source)


def _on_cores(requests: list[Request]) -> Iterator[Outcome]:
    threads = ThreadPoolExecutor(_CORE_COUNT)
    try:
        for future in as_completed([threads.submit(convert_one, each) for each in requests]):
            yield future.result()
    finally:
        threads.shutdown(wait=False, cancel_futures=True)


def _convert_encoded(request: bytes) -> ProfileError | None:
    return convert_one(Request.decode(request)).error


def _on_cluster(requests: list[Request], scheduler: str) -> Iterator[Outcome]:
    try:
        import distributed
    except ImportError:
        raise UsageError(
            "--scheduler needs Dask: install the plugin with its `dask` extra"
        ) from None
    try:
        client = distributed.Client(scheduler, timeout=_CONNECT_TIMEOUT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UsageError(
            f"no Dask scheduler answers at {scheduler}: {format_error(error)}"
        ) from None
    with client:
        futures = client.map(_convert_encoded, [each.encode() for each in requests], pure=False)
        source_of = {future: each.source for future, each in zip(futures, requests, strict=True)}
        for future in distributed.as_completed(futures, loop=client.loop):
            try:
                yield Outcome(source_of[future], error=future.result())
            except Exception as error:  # Dask gives up on a task that keeps killing its workers.
                message = f"it failed on the cluster with {error!r}"
                yield Outcome(source_of[future], error=ProfileError(message))
