"""Groups the profiles that the hosts or ranks of one job recorded together."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache, partial
from typing import NamedTuple

from tb_timeline_plugin.catalog.compressed import has_invalid_gzip, open_unpacked
from tb_timeline_plugin.catalog.files import is_url, printable
from tb_timeline_plugin.catalog.scan import Entry, Scanner, Source, short_hash
from tb_timeline_plugin.errors import is_transient
from tb_timeline_plugin.formats.chrome import NAMED_RANK, RECORDED_RANK
from tb_timeline_plugin.model.natural_order import natural_key

_CAPTURE_FOLDER = re.compile(r"plugins[/\\]profile[/\\][^/\\]+[/\\]$")
_STAMP = re.compile(r"\.(\d{10,19})\.pt\.trace")
_PEEKED_BYTES = 1 << 16
_REMOTE_READS_AT_ONCE = 16
_UNREADABLE = -1  # In place of a rank.
_FORMATS = ("xspace", "chrome")


class Capture(Source, frozen=True):
    """Has one file for each member, in the order of the labels."""

    labels: tuple[str, ...]

    @property
    def members(self) -> list[Source]:
        return [Source(self.format, (file,)) for file in self.files]


class Group(NamedTuple):
    entry: Entry  # Its source is a `Capture`.
    members: list[Entry]


def find_captures(entries: Iterable[Entry], scanner: Scanner) -> Iterator[Group]:
    """Group the `entries` of the latest scan of `scanner`.

    A member may be one of `scanner.duplicates`. A directory in which a transient error occurred
    has no capture, since the capture might lack a rank.
    """
    directories: dict[tuple[str, str, str], list[Entry]] = defaultdict(list)
    for entry in entries:
        if entry.source.format in _FORMATS:
            directories[_get_directory_key(entry)].append(entry)
    for duplicate in scanner.duplicates:
        directories.get(_get_directory_key(duplicate), []).append(duplicate)
    unreadable_paths = {problem.path for problem in scanner.problems}
    for (_, directory, _), candidates in directories.items():
        if len(candidates) > 1:
            if _CAPTURE_FOLDER.search(directory):
                groups = [_hosts(candidates)]
            else:
                groups = _ranks(candidates, partial(_read_rank, scanner, unreadable_paths))
            prefix = printable(directory)
            if not any(problem.path.startswith(prefix) for problem in scanner.transient_problems):
                yield from (_group(*group) for group in groups if len(group[1]) > 1)


def _get_directory_key(entry: Entry) -> tuple[str, str, str]:
    file = entry.source.files[0]
    return entry.run, file.location.removesuffix(file.name), entry.source.format


def _hosts(entries: list[Entry]) -> tuple[str, dict[str, Entry]]:
    """The folder is one capture, and names are its time and then the host."""
    entries = sorted(entries, key=lambda entry: entry.name)
    time = entries[0].name.rpartition(" ")[0]
    members = {entry.name.removeprefix(time).strip(): entry for entry in entries}
    return f"{time} all {len(members)} hosts".strip(), members


def _ranks(
    entries: list[Entry], read_rank: Callable[[Entry], int | None]
) -> list[tuple[str, dict[str, Entry]]]:
    """Where ranks recorded several times, the n-th file of each belongs together."""
    by_rank: dict[int, list[Entry]] = defaultdict(list)
    entries = sorted(entries, key=_recording_order)
    with ThreadPoolExecutor(_REMOTE_READS_AT_ONCE) as threads:
        mapper = threads.map if is_url(entries[0].path) else map
        ranks = list(mapper(read_rank, entries))
    for entry, rank in zip(entries, ranks, strict=True):
        if rank is not None and rank != _UNREADABLE:
            by_rank[rank].append(entry)
    rounds = max(map(len, by_rank.values()), default=0)
    # A rank that was killed leaves an empty or truncated file, which records no rank.
    pairs = zip(entries, ranks, strict=True)
    unreadable = {entry.name: entry for entry, rank in pairs if rank == _UNREADABLE}
    groups = []
    for turn in range(rounds):
        members = {
            f"rank {r}": each[turn] for r, each in sorted(by_rank.items()) if turn < len(each)
        }
        members |= unreadable if turn == rounds - 1 else {}
        groups.append(
            (f"all {len(members)} ranks" + f", capture {turn + 1}" * (rounds > 1), members)
        )
    return groups


def _recording_order(entry: Entry) -> tuple[int, str]:
    stamp = _STAMP.search(entry.source.files[0].name)
    return int(stamp[1]) if stamp else 0, natural_key(entry.name)


def _read_rank(scanner: Scanner, unreadable_paths: set[str], entry: Entry) -> int | None:
    try:
        return _UNREADABLE if entry.path in unreadable_paths else _rank_of(entry.source)
    except OSError as error:  # Caught outside the cached function, so the next scan retries.
        if is_transient(error):  # Opening the capture reports any other error.
            scanner.report_error(entry.path, error)
        return _UNREADABLE


@lru_cache(maxsize=1 << 17)
def _rank_of(source: Source) -> int | None:
    file = source.files[0]
    if named := NAMED_RANK.search(file.name):
        return int(named[1])
    if not file.size:
        return _UNREADABLE
    if source.format != "chrome":
        return None
    with open_unpacked(file.location) as content:
        if recorded := RECORDED_RANK.search(content.read(_PEEKED_BYTES)):
            return int(recorded[1])
        return _UNREADABLE if has_invalid_gzip(content) else None


def _group(name: str, members: dict[str, Entry]) -> Group:
    entries = list(members.values())
    first = entries[0]
    files = tuple(entry.source.files[0] for entry in entries)
    # By the first member alone, so that a link outlives the arrival of later ranks' files.
    capture_id = short_hash(first.id)
    capture = Capture(first.source.format, files, tuple(members))
    return Group(Entry(capture_id, first.run, name, capture), entries)
