"""The devices map, as tracks."""

from collections import Counter
from typing import NamedTuple

from tb_timeline_plugin.encoding.framing import LENGTH, VARINT, tag
from tb_timeline_plugin.encoding.wire import Fields, Messages
from tb_timeline_plugin.formats import meanings
from tb_timeline_plugin.model.assembly.draft import Draft, DraftTrack
from tb_timeline_plugin.model.trace import Process, Side

_KEY, _VALUE, _NAME = tag(1, VARINT), tag(2, LENGTH), tag(1, LENGTH)
_RESOURCES, _SORT_INDEX = tag(3, LENGTH), tag(3, VARINT)


class _Resource(NamedTuple):
    name: str
    sort_index: int


class Tracks:
    def __init__(self, draft: Draft, entries: list[bytes]) -> None:
        self._draft = draft
        self._known: dict[tuple[int, int], int] = {}
        device_entries = Fields(Messages.of(entries))
        ids, devices = device_entries.integer(_KEY).tolist(), Fields(device_entries.message(_VALUE))
        self._names = dict(zip(ids, devices.message(_NAME).as_text(), strict=True))
        self._name_counts = Counter(self._names.values())
        self._stream_gpus = meanings.find_stream_gpus(self._name_counts)
        self._resources: dict[int, dict[int, _Resource]] = {each: {} for each in ids}
        owner, messages = devices.repeated(_RESOURCES)
        resource_entries = Fields(messages)
        resources = Fields(resource_entries.message(_VALUE))
        for device, key, name, sort_index in zip(
            owner.tolist(),
            resource_entries.integer(_KEY).tolist(),
            resources.message(_NAME).as_text(),
            resources.integer(_SORT_INDEX).tolist(),
            strict=True,
        ):
            self._resources[ids[device]][key] = _Resource(name, sort_index)

    def track_of(self, device: int, resource: int) -> int:
        if (device, resource) not in self._known:
            self._known[device, resource] = self._draft.add_track(self._describe(device, resource))
        return self._known[device, resource]

    def _describe(self, device: int, resource: int) -> DraftTrack:
        name = self._names.get(device) or f"Device {device}"
        resources = self._resources.get(device, {})
        line, sort_index = resources.get(resource, _Resource("", 0))
        message = "Threads that the file does not list are shown by number."
        self._draft.notices.add("missing_names", message, resource not in resources, "info")
        side: Side
        if meanings.is_stream_device(name):
            side, role = "device", meanings.stream_device_role(name, self._stream_gpus)
        else:
            side = meanings.plane_side(name)
            role = meanings.line_role(line, (other.name for other in resources.values()))
        if self._name_counts[name] > 1:
            name = f"{name} ({device})"
        track = meanings.line_track(Process(name, side), line or f"Thread {resource}", role)
        track.order, track.process_order = sort_index or resource % 2**64, device % 2**64
        return track
