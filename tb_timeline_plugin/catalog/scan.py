"""One pass over the logdirs."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from hashlib import blake2b
from typing import BinaryIO, NamedTuple, cast

from msgspec import Struct

from tb_timeline_plugin.catalog.compressed import INVALID_GZIP, has_invalid_gzip, open_unpacked
from tb_timeline_plugin.catalog.files import printable, walk
from tb_timeline_plugin.catalog.logdirs import Logdir
from tb_timeline_plugin.errors import ProfileError, format_error, is_transient
from tb_timeline_plugin.formats import FORMATS
from tb_timeline_plugin.formats.interface import File, ResumableTest, Verdict

_CAPTURE_FOLDER = re.compile(r"(?:(.*)/)?plugins/profile/([^/]+)")
_CAPTURE_TIME = re.compile(r"(\d{4})[-_](\d\d)[-_](\d\d)_(\d\d)[-_](\d\d)[-_](\d\d)")

# By a file's location and a test: the state of the file that was tested, the result, and
# whether the test reached invalid gzip data.
Verdicts = dict[tuple[str, ResumableTest], tuple[File, Verdict, bool]]


class Source(Struct, frozen=True):
    """What a conversion reads."""

    format: str
    files: tuple[File, ...]

    @property
    def key(self) -> str:
        """Identifies the profile across changes to its files."""
        return short_hash(f"{type(self).__name__} {self.format} {self.files[0].location}")

    @property
    def version(self) -> str:
        return short_hash(repr(self))


class Entry(NamedTuple):
    id: str
    run: str
    name: str
    source: Source

    @property
    def path(self) -> str:
        return printable(self.source.files[0].location)


class Problem(Struct):
    path: str
    message: str

    def __str__(self) -> str:
        return f"cannot read {self.path}: {self.message}"


class Scanner:
    """Remembers what it saw in files, so that a later scan opens only those that changed."""

    def __init__(self) -> None:
        self.problems: list[Problem] = []
        # Those after which a repeated scan may find more profiles.
        self.transient_problems: list[Problem] = []
        # Symbolic links to profiles that are listed in another directory.
        self.duplicates: list[Entry] = []
        self._verdicts: Verdicts = {}

    def scan(self, logdirs: list[Logdir]) -> Iterator[Entry]:
        earlier, self._verdicts = self._verdicts, {}
        self.problems, self.transient_problems, self.duplicates = [], [], []
        for index, logdir in enumerate(logdirs):
            yield from self._scan_logdir(logdir, logdir.name or str(index), earlier)

    def report_error(self, path: str, error: Exception) -> None:
        self.problems.append(Problem(printable(path), printable(format_error(error))))
        if is_transient(error):
            self.transient_problems.append(self.problems[-1])

    def _scan_logdir(self, logdir: Logdir, id_prefix: str, earlier: Verdicts) -> Iterator[Entry]:
        """Yield each profile once. A symbolic link counts only if its target is not listed."""
        # One file of a set stands for the whole set, which lies beside it.
        parent, named = os.path.split(logdir.location)
        is_of_set = any(file_format.is_part_of_set(named) for file_format in FORMATS.values())
        listed_directories: dict[str, str] = {}  # By the file's real path.
        links: list[tuple[str, str, Entry]] = []
        for listing in walk(parent if is_of_set else logdir.location, self.report_error):
            directory = listing.relative_path
            if not listing.files or (is_of_set and directory):
                continue
            view = _Folder(listing.files, earlier, self._verdicts, self.report_error)
            for file_format in FORMATS.values():
                for name, files in file_format.find(view):
                    if is_of_set and all(file.name != named for file in files):
                        continue
                    entry = Entry(
                        short_hash(f"{id_prefix}/{directory}/{files[0].name}/{file_format.name}"),
                        *_run_and_name(logdir, directory, name),
                        Source(file_format.name, files),
                    )
                    real_path = listing.resolve_file(files[0].name)
                    if files[0].name in listing.link_targets:
                        links.append((real_path, directory, entry))
                    else:
                        listed_directories[real_path] = directory
                        yield entry
        for real_path, directory, entry in links:
            if real_path not in listed_directories:
                listed_directories[real_path] = directory
                yield entry
            elif listed_directories[real_path] != directory:
                self.duplicates.append(entry)


class _Folder(NamedTuple):
    files: Mapping[str, File]
    earlier: Verdicts
    verdicts: Verdicts
    on_error: Callable[[str, Exception], None]

    def peek[Result](self, file: File, test: Callable[[BinaryIO], Result]) -> Result | None:
        return cast(Result | None, self._verdict(file, _FromTheStart(test)).bookmark)

    def follow(self, file: File, test: ResumableTest) -> bool:
        return self._verdict(file, test).passes

    def _verdict(self, file: File, test: ResumableTest) -> Verdict:
        key = file.location, test
        tested, verdict, is_invalid = self.earlier.get(key, (None, Verdict(False), False))
        if tested != file:
            try:
                with open_unpacked(file.location) as content:
                    verdict = test(content, verdict.bookmark)
                    is_invalid = has_invalid_gzip(content)
            except (OSError, ProfileError) as error:
                self.on_error(file.location, error)
                return Verdict(False)
        if is_invalid and not verdict.passes:
            self.on_error(file.location, ProfileError(INVALID_GZIP))
            verdict = Verdict(False)
        self.verdicts[key] = file, verdict, is_invalid
        return verdict


class _FromTheStart(Struct, frozen=True):
    """Keeps the test's result as the bookmark."""

    test: Callable[[BinaryIO], object]

    def __call__(self, content: BinaryIO, _: object) -> Verdict:
        result = self.test(content)
        return Verdict(bool(result), result)


def _run_and_name(logdir: Logdir, folder: str, name: str) -> tuple[str, str]:
    if capture := _CAPTURE_FOLDER.fullmatch(folder):
        folder = capture[1] or ""
        name = _CAPTURE_TIME.sub(r"\1-\2-\3 \4:\5:\6", capture[2]) + f" {name}"
    return printable("/".join(filter(None, (logdir.name, folder))) or "."), printable(name)


def short_hash(text: str) -> str:
    return blake2b(text.encode(errors="backslashreplace"), digest_size=8).hexdigest()
