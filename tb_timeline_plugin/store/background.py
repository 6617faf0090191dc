"""Opens sources for a server, which must answer at once and never parses a file itself."""

import threading
import time
from collections import OrderedDict
from collections.abc import Iterable
from concurrent.futures import CancelledError
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from pathlib import Path

from tb_timeline_plugin.catalog.captures import Capture
from tb_timeline_plugin.catalog.scan import Source
from tb_timeline_plugin.daemon_pool import DaemonPool
from tb_timeline_plugin.errors import ProfileError, TransientError, format_error
from tb_timeline_plugin.formats import FORMATS
from tb_timeline_plugin.model.digest import Digest, digest_of
from tb_timeline_plugin.model.trace import Trace
from tb_timeline_plugin.store.cache import Cache, is_modified, is_reusable, retry_after_removal
from tb_timeline_plugin.store.launcher import Workers, is_large
from tb_timeline_plugin.store.messages import Status

_MAX_OPEN_TRACES = 128
_MAX_OPEN_CAPTURES = 8
_POLL_TIMEOUT_S = 0.25
_THREADS_PER_POOL = 2
_WARM_UP_DELAY_S = 0.5
# A file that changed more recently than this is assumed to be still being written...
_WRITE_DEBOUNCE_S = 0.5
# ...and is converted again no sooner than this after its previous conversion.
_MIN_RECONVERSION_INTERVAL_S = 2


class Converting(Exception):
    def __init__(self, status: Status) -> None:
        self.status = status


@dataclass
class _LoadTask:
    source: Source
    status: Status = field(default_factory=lambda: Status(stage="Waiting"))
    finished: threading.Event = field(default_factory=threading.Event)
    finish_time: float = 0
    is_superseded: bool = False
    entry: Path | None = None
    result: Trace | ProfileError | None = None

    def update_status(self, status: Status) -> None:
        if self.is_superseded:
            raise CancelledError
        self.status = status

    def finish(self, result: Trace | ProfileError) -> None:
        self.result, self.finish_time = result, time.monotonic()
        self.finished.set()

    def is_retryable(self) -> bool:
        return self.finished.is_set() and not (self.entry and is_reusable(self.entry))


class BackgroundStore:
    def __init__(self) -> None:
        self._workers = Workers()
        self._lock = threading.Lock()
        # By `Source.key`, so that there is one task for each profile. The oldest request is first.
        self._tasks: OrderedDict[str, _LoadTask] = OrderedDict()
        self._get_rank_results = lru_cache(_MAX_OPEN_CAPTURES)(_create_rank_results)
        # Small profiles have their own pool, so that they never wait behind large ones.
        self._small_pool = DaemonPool("timeline-convert-small", _THREADS_PER_POOL)
        self._large_pool = DaemonPool("timeline-convert-large", _THREADS_PER_POOL)
        self._warm_up_pool = DaemonPool("timeline-warm-up", 1)

    @cached_property
    def _cache(self) -> Cache:
        """Created on first use, so that a request reports an invalid setting."""
        return Cache()

    def warm_up(self) -> None:
        self._workers.warm_up()

    def open(self, source: Source, retry: bool = False) -> Trace:
        """Waits a moment, and raises `Converting` if that is not enough."""
        if retry:
            self._discard_retryable_tasks([source])
        task = self._get_task(source)
        task.finished.wait(_POLL_TIMEOUT_S)
        if (result := task.result) is None:
            raise Converting(task.status)
        if isinstance(result, ProfileError):
            raise ProfileError(str(result))  # Raising the stored one would grow its traceback.
        return result

    def get_digests(self, capture: Capture, retry: bool = False) -> list[Digest | str]:
        """Return each member's digest or error message. Only uncached members are opened."""
        members, results = capture.members, self._get_rank_results(capture)
        if retry:
            self._discard_retryable_tasks(members)
            results.clear()
        pending: list[_LoadTask] = []
        for member in (member for member in members if member not in results):
            if digest := self._cache.load_digest(member):
                results[member] = digest
            elif len(pending) < 2 * _THREADS_PER_POOL:
                task = self._get_task(member)
                match task.result:
                    case None:
                        pending.append(task)
                    case Trace() as trace:
                        results[member] = digest_of(trace)
                    case TransientError() as error:
                        raise TransientError(str(error))
                    case error:
                        results[member] = str(error)
        digests = [result for member in members if (result := results.get(member))]
        if len(digests) == len(members):
            return digests
        deadline = time.monotonic() + _POLL_TIMEOUT_S
        for task in pending:
            task.finished.wait(deadline - time.monotonic())
        done_count = len(digests) + sum(task.status.progress for task in pending)
        raise Converting(Status(round(done_count / len(members), 3), "Reading every rank"))

    def _discard_retryable_tasks(self, sources: Iterable[Source]) -> None:
        with self._lock:
            for source in sources:
                if (task := self._tasks.get(source.key)) and task.is_retryable():
                    del self._tasks[source.key]

    def _get_task(self, source: Source) -> _LoadTask:
        cache, key = self._cache, source.key
        with self._lock:
            if previous := self._tasks.get(key):
                self._tasks.move_to_end(key)
                if previous.source != source:
                    if _should_defer(source, previous):
                        return _LoadTask(source, Status(stage="The file is still being written"))
                elif not (previous.entry and is_modified(previous.entry)):
                    return previous
                previous.is_superseded = True
            task = self._tasks[key] = _LoadTask(source)
            self._close_oldest_traces()
        # A cached profile loads on the request's thread, so that it waits behind no conversion.
        with suppress(Exception):  # The pool's attempt reports the error.
            if entry := cache.find_entry(source):
                self._load_entry(task, entry)
                return task
        pool = self._large_pool if is_large(source) else self._small_pool
        pool.submit(partial(self._convert, task))
        return task

    def _close_oldest_traces(self) -> None:
        finished_keys = [key for key, task in self._tasks.items() if task.finished.is_set()]
        for key in finished_keys[:-_MAX_OPEN_TRACES]:
            del self._tasks[key]

    def _convert(self, task: _LoadTask) -> None:
        def convert_and_load() -> None:
            task.update_status(Status())
            entry = self._workers.convert(task.source, self._cache, task.update_status)
            self._load_entry(task, entry)

        try:
            retry_after_removal(convert_and_load)
        except CancelledError:
            return
        except ProfileError as error:
            task.finish(error)
        except Exception as error:  # An unfinished task would answer 202 indefinitely.
            task.finish(TransientError(format_error(error)))

    def _load_entry(self, task: _LoadTask, entry: Path) -> None:
        trace = self._cache.load_trace(entry)
        task.entry = entry
        task.finish(trace)
        start_time = task.finish_time + _WARM_UP_DELAY_S  # The first paint needs the CPU more.
        self._warm_up_pool.submit(partial(self._prepare_next_request, trace.format, start_time))

    def _prepare_next_request(self, format_name: str, start_time: float) -> None:
        time.sleep(max(start_time - time.monotonic(), 0))
        self.warm_up()
        FORMATS[format_name].reader()  # The first click on a slice would import it.


def _create_rank_results(_: Capture) -> dict[Source, Digest | str]:
    """Return storage for results across polls, since the cache may be too small for all ranks."""
    return {}


def _should_defer(source: Source, previous: _LoadTask) -> bool:
    """Return whether `source`, a new version of the profile of `previous`, must wait."""
    age_s = time.time() - max(file.modified_ns for file in source.files) / 1e9
    if abs(age_s) > _WRITE_DEBOUNCE_S:
        return False
    is_recent = time.monotonic() - previous.finish_time < _MIN_RECONVERSION_INTERVAL_S
    return is_recent or not previous.finished.is_set()
