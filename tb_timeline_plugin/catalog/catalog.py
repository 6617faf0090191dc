"""The profiles that a running TensorBoard knows of, kept up to date in the background."""

import threading
import time
from collections.abc import Callable

from msgspec.structs import replace

from tb_timeline_plugin.catalog.captures import Capture, Group, find_captures
from tb_timeline_plugin.catalog.files import file_at, is_url
from tb_timeline_plugin.catalog.logdirs import Logdir
from tb_timeline_plugin.catalog.scan import Entry, Problem, Scanner, Source
from tb_timeline_plugin.daemon_pool import DaemonPool
from tb_timeline_plugin.errors import NotFoundError, TransientError, format_error, is_transient
from tb_timeline_plugin.formats import FORMATS

# A scan that takes longer than this is repeated only after a rest, or when asked for.
_QUICK_SCAN_S = 0.25
_REST_FACTOR = 10
_LOOKUP_WAIT_S = 30


class Catalog:
    """Scans at the start and when someone looks, never on a timer."""

    def __init__(self, logdirs: list[Logdir], on_first_find: Callable[[], None]) -> None:
        self.logdirs = logdirs
        self.problems: list[Problem] = []
        self._on_first_find = on_first_find
        self._scanner = Scanner()
        self._scan_pool = DaemonPool("timeline-scan", 1)
        self._entries: dict[str, Entry] = {}
        self._captures: dict[str, Group] = {}
        self._changed = threading.Condition()
        self._scanning = self._scan_again = False
        self._rest_until = 0.0

    @property
    def scanning(self) -> bool:
        return self._scanning

    def entries(self) -> list[Entry]:
        with self._changed:
            return list(self._entries.values())

    def captures(self) -> list[Group]:
        return list(self._captures.values())

    def has_entries(self) -> bool:
        return bool(self._entries)

    def refresh(self, force: bool = False) -> None:
        with self._changed:
            if self._scanning:
                self._scan_again |= force
            elif force or time.monotonic() >= self._rest_until:
                self._scanning = True
                self._scan_pool.submit(self._scan)

    def wait_for_scan(self, timeout: float = _QUICK_SCAN_S) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._scanning, timeout)

    def source_of(self, profile_id: str) -> Source:
        """Of a profile or a capture, with the present state of local files."""
        return _as_it_is_now(self._look_up(profile_id).source)

    def capture_of(self, profile_id: str) -> tuple[Capture, list[str]]:
        """The capture that has this id or member, and its members' ids."""
        self._look_up(profile_id)
        for attempt in range(2):
            self.wait_for_scan(_LOOKUP_WAIT_S * attempt)  # Captures are known when a scan ends.
            for entry, members in self.captures():
                ids = [member.id for member in members]
                if isinstance(entry.source, Capture) and profile_id in (entry.id, *ids):
                    return _as_it_is_now(entry.source), ids
        raise NotFoundError("This profile has no other hosts or ranks beside it.")

    def _look_up(self, profile_id: str) -> Entry:
        """A link may name what no scan has reached yet."""

        def known() -> Entry | None:
            group = self._captures.get(profile_id)
            return group.entry if group else self._entries.get(profile_id)

        with self._changed:
            if not known():
                self.refresh()
            self._changed.wait_for(lambda: known() or not self._scanning, _LOOKUP_WAIT_S)
            if entry := known():
                return entry
        raise NotFoundError("No profile has this id. Its file may have been moved or deleted.")

    def _scan(self) -> None:
        while True:
            began = time.monotonic()
            seen = {}
            try:
                for entry in self._scanner.scan(self.logdirs):
                    if not self._entries:
                        self._on_first_find()
                    with self._changed:
                        seen[entry.id] = self._entries[entry.id] = entry
                        self._changed.notify_all()
                captures = list(find_captures(seen.values(), self._scanner))
                seen |= {member.id: member for group in captures for member in group.members}
                self._captures = {group.entry.id: group for group in captures}
            except Exception as error:  # Such as a thread that cannot start.
                self._scanner.report_error(self.logdirs[0].location, error)
            took = time.monotonic() - began
            with self._changed:
                self._entries, self.problems = seen, self._scanner.problems
                self._rest_until = began + took * _REST_FACTOR * (took > _QUICK_SCAN_S * 0.8)
                self._scanning, self._scan_again = self._scan_again, False
                self._changed.notify_all()
                if not self._scanning:
                    return


def _as_it_is_now[AnySource: Source](source: AnySource) -> AnySource:
    # These stay as the last scan saw them. A look at a bucket for each request would cost too
    # much, and a file that grows faster than it converts would never open.
    if is_url(source.files[0].location) or FORMATS[source.format].grows:
        return source
    try:
        return replace(source, files=tuple(file_at(f.location) or f for f in source.files))
    except OSError as error:
        if is_transient(error):
            raise TransientError(format_error(error)) from None
        raise NotFoundError("This profile's file has been moved or deleted.") from None
