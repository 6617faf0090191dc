"""Which track an event belongs on, as Kineto, JAX and TensorFlow mean their processes."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from tb_timeline_plugin.formats import meanings
from tb_timeline_plugin.formats.chrome import phases
from tb_timeline_plugin.formats.chrome.chunk import Place
from tb_timeline_plugin.formats.chrome.hints import EVENT_NAME, Hints, read_hints
from tb_timeline_plugin.model.assembly.draft import Draft, DraftTrack
from tb_timeline_plugin.model.assembly.strays import PROFILER_PROCESS
from tb_timeline_plugin.model.trace import Process

# Kineto's categories, current and from 2021, in lower case.
_DEVICE_WORK = {"kernel", "gpu_memcpy", "gpu_memset", "memcpy", "memset", "mtia_ccp_events"}
_DEVICE_REPEATS = {"gpu_user_annotation": "annotations", "cuda_sync": "synchronisation"}
_HOST_WORK = {"cpu_op", "operator", "user_annotation", "python_function", "cpu_instant_event"}
_HOST_WORK |= {"cuda_runtime", "cuda_driver", "runtime", "overhead"}
_BOOKKEEPING_PIDS = ("Spans", "Traces")
_ACCELERATOR = re.compile(r"(GPU|XPU|MTIA|NPU|HPU) \d+")
_PLANE = re.compile(r"/(host|device):")
_TIMELINE_DEVICE = re.compile(r"(/\S+) (Compute|Tensors)")


class Tracks:
    def __init__(
        self,
        draft: Draft,
        places: list[Place],
        metadata: Iterable[tuple[Place, str, dict[str, Any]]],
    ) -> None:
        self._draft = draft
        self._known: dict[tuple[object, ...], int] = {}
        self._processes: dict[tuple[str, str], Process] = {}
        self._distinct_processes: set[Process] = set()
        self._about: dict[tuple[str, ...], Any] = {}
        described = []
        for place, kind, values in metadata:
            if kind == EVENT_NAME:
                described.append(values)
            subject = (place.pid, place.tid) if kind.startswith("thread") else (place.pid,)
            for key, value in values.items():
                self._about[(*subject, kind, key)] = value
        self.hints = read_hints(described, draft.notices)
        self._hinted_processes, self._hinted_tracks = _hinted(self.hints or Hints())
        drawn = [place for place in places if place.phase in phases.DRAWN]
        self.is_kineto = any(
            at.category in ("cpu_op", "Operator", "cuda_runtime", "kernel", "Kernel")
            or (at.category == "Trace" and at.pid in _BOOKKEEPING_PIDS)
            for at in drawn
        )
        self._device_pids = {at.pid for at in drawn if self._side_by_category(at) == "device"}
        self._lines: dict[str, set[str]] = defaultdict(set)
        for place in drawn:
            self._lines[place.pid].add(self.thread_name(place))
        timelines = (_TIMELINE_DEVICE.fullmatch(self._process_name(pid)) for pid in self._lines)
        self._stream_gpus = meanings.find_stream_gpus(match[1] for match in timelines if match)

    def track_of(self, place: Place) -> int:
        hinted = self._hinted_tracks.get((place.pid, place.tid))
        track = hinted or self._describe(place)
        thread = "" if hinted or place.phase in phases.ASYNC else place.tid
        where = () if track.role == "bookkeeping" and not hinted else (place.pid, thread)
        key = (*where, track.process, track.name, track.role, track.nests, track.order)
        if key not in self._known:
            self._known[key] = self._draft.add_track(track)
        return self._known[key]

    def process_of(self, place: Place) -> Process:
        if place.pid in self._hinted_processes:
            return self._hinted_processes[place.pid]
        name, label = (
            self._process_name(place.pid),
            self._text(place.pid, "process_labels", "labels"),
        )
        is_accelerator = self.is_kineto and bool(_ACCELERATOR.fullmatch(label))
        if timeline := _TIMELINE_DEVICE.fullmatch(name):
            on_device = meanings.is_stream_device(timeline[1])
        elif side := self._side_by_category(place):
            on_device = side == "device"
        else:
            on_device = is_accelerator or place.pid in self._device_pids
            on_device |= meanings.plane_side(name) == "device"
        if self.is_kineto:
            # It calls every process "python", and gives some host threads the pid of a GPU.
            gpu = label if is_accelerator else f"GPU {place.pid}"
            name = gpu if on_device else f"{name or 'Process'} {place.pid}"
        process = Process(name or f"Process {place.pid}".strip(), "device" if on_device else "host")
        key = (place.pid, process.side)
        if key not in self._processes:
            if process in self._distinct_processes:
                process = Process(f"{process.name} ({place.pid})", process.side)
            self._processes[key] = process
            self._distinct_processes.add(process)
        return self._processes[key]

    def declared_processes(self) -> list[str]:
        return [
            str(name) for key, name in self._about.items() if key[1:] == ("process_name", "name")
        ]

    def thread_name(self, place: Place) -> str:
        return self._text(place.pid, place.tid, "thread_name", "name").strip()

    def _describe(self, place: Place) -> DraftTrack:
        if self.is_kineto and (place.pid in _BOOKKEEPING_PIDS or not (place.pid or place.tid)):
            return DraftTrack(PROFILER_PROCESS, "PyTorch Profiler", "bookkeeping")
        process, name = self.process_of(place), self.thread_name(place)
        if not name:
            noun = "stream" if self.is_kineto and process.side == "device" else "Thread"
            name = f"{noun} {place.tid}".strip() if not place.tid[:1].isalpha() else place.tid
        track = DraftTrack(
            process, name, order=self._number(place.pid, place.tid, "thread_sort_index")
        )

        if timeline := _TIMELINE_DEVICE.fullmatch(process.name):
            track.name, track.nests = f"Lane {place.tid}", False
            if process.side == "device":
                track.role = meanings.stream_device_role(timeline[1], self._stream_gpus)
        elif _PLANE.search(process.name):
            role = meanings.line_role(name, self._lines[place.pid])
            track = meanings.line_track(process, name, role)
        elif self.is_kineto and (repeats := _DEVICE_REPEATS.get(place.category)):
            track.name, track.role = f"{name} {repeats}", "derived"
        if place.phase in phases.ASYNC:
            track.name, track.nests, track.order = place.category or "Async", False, -1
            track.role = "lifetimes" if place.phase in phases.OBJECT else track.role
        track.process_order = self._number(place.pid, "process_sort_index")
        if self.is_kineto:
            track.process_order = 0  # Its indexes are just pids.
        return track

    def _side_by_category(self, place: Place) -> str | None:
        category = place.category.lower()
        if self.is_kineto and (category in _DEVICE_WORK or category in _DEVICE_REPEATS):
            return "device"
        return "host" if self.is_kineto and category in _HOST_WORK else None

    def _process_name(self, pid: str) -> str:
        return self._text(pid, "process_name", "name")

    def _text(self, *key: str) -> str:
        return str(self._about.get(key, ""))

    def _number(self, *subject: str) -> float:
        index = self._about.get((*subject, "sort_index"))
        return index if isinstance(index, int | float) else 0


def _hinted(hints: Hints) -> tuple[dict[str, Process], dict[tuple[str, str], DraftTrack]]:
    """An export's processes by pid, and its tracks by pid and tid."""
    processes = {str(pid): Process(name, side) for pid, name, side in hints.processes}
    tracks = {
        (str(pid), str(tid)): DraftTrack(processes[str(pid)], name, role, nests, order, pid)
        for order, (pid, tids, name, role, nests) in enumerate(hints.tracks)
        if str(pid) in processes
        for tid in tids
    }
    return processes, tracks
