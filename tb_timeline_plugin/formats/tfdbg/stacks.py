"""Source files, frames and stacks."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from tb_timeline_plugin.formats.interface import append_to
from tb_timeline_plugin.formats.tfdbg.sets import FileSet
from tb_timeline_plugin.model.columns import Interner
from tb_timeline_plugin.model.notices import Notices
from tb_timeline_plugin.model.numerics.tables import Frame, SourceFile

_INSTALLED = re.compile(r"/(site|dist)-packages/")
_FRAMEWORK = re.compile(
    r"/tensorflow(_core|_estimator)?/python/|/(tf_)?keras/src/|-packages/(tf_)?keras/"
    r"|-packages/(tensorflow|absl|ipy|tornado|traitlets|_pytest|pluggy)"
    r"|/(lib(64)?/python[\d.]+t?|(python[\d.]*|envs/[^/]+|\w*conda\d?)/lib)/(?!.*-packages/)"
    r"|<frozen |__autograph_generated_file",
    re.IGNORECASE,
)


class Stacks:
    def __init__(self, sets: Sequence[FileSet], texts: Path, notices: Notices) -> None:
        self.files: list[SourceFile] = []
        self.frames: list[Frame] = []
        # For each frame, its host and the time when it was first on a stack.
        self.first_seen: list[tuple[int, float]] = []
        self.stacks: Interner[tuple[int, ...]] = Interner()
        self._frame_ids: dict[str, int] = {}
        self._unknown_ids: set[str] = set()
        for host, files in enumerate(sets):
            self._read(host, files, texts, notices)
        self._mark_user_files()

    def stack_of(self, frame_ids: Iterable[str]) -> int:
        frames = tuple(self._frame_ids.get(each, -1) for each in frame_ids)
        if -1 in frames:
            # With a frame left out, an outer one would pass for the op's own line.
            self._unknown_ids.update(each for each in frame_ids if each not in self._frame_ids)
            return -1
        return self.stacks[frames] if frames else -1

    def note_losses(self, notices: Notices) -> None:
        notices.add(
            "missing_frames",
            "The dump lacks stack frames, so some ops have no source line.",
            len(self._unknown_ids),
        )
        notices.add(
            "missing_source",
            "The dump lacks the source file of some stack frames.",
            sum(frame.file < 0 for frame in self.frames),
        )

    def _read(self, host: int, files: FileSet, texts: Path, notices: Notices) -> None:
        file_of_record = {}
        for number, event in files.events("source_files", notices):
            file_of_record[number] = len(self.files)
            text = "\n".join(line.rstrip("\r\n") for line in event.source_file.lines).encode()
            start = append_to(texts, text)
            self.files.append(SourceFile(event.source_file.file_path, False, start, len(text)))
        for _, event in files.events("stack_frames", notices):
            place = event.stack_frame_with_id.file_line_col
            self._frame_ids[event.stack_frame_with_id.id] = len(self.frames)
            self.frames.append(
                Frame(file_of_record.get(place.file_index, -1), place.line, place.func)
            )
            self.first_seen.append((host, event.wall_time))

    def _mark_user_files(self) -> None:
        """Installed packages count only if the program has no other code."""
        paths = [(file, "/" + file.path.replace("\\", "/")) for file in self.files]
        own = [(file, path) for file, path in paths if not _FRAMEWORK.search(path)]
        loose = [file for file, path in own if not _INSTALLED.search(path)]
        for file in loose or [file for file, _ in own]:
            file.is_user = True
