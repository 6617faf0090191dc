"""Finds the devices in an encoded StepStats or RunMetadata, reading no node."""

from typing import NamedTuple

from tb_timeline_plugin.encoding.framing import LENGTH, VARINT, tag, walk
from tb_timeline_plugin.encoding.shallow import parse_sound_part
from tb_timeline_plugin.encoding.wire import Fields, Messages
from tb_timeline_plugin.errors import check_limit

# RunMetadata.step_stats, StepStats.dev_stats and DeviceStepStats.device are all field 1.
_FIRST = tag(1, LENGTH)
_DEVICE_TAGS = tuple(bytes([tag(number, LENGTH)]) for number in (1, 2, 3))

MAX_DEVICES = 10_000


class Device(NamedTuple):
    name: str
    nodes: list[bytes]
    thread_names: dict[int, str]


class Outline(NamedTuple):
    devices: list[Device]
    # Whether some bytes were missing or could not be read.
    is_damaged: bool

    @property
    def node_count(self) -> int:
        return sum(len(device.nodes) for device in self.devices)


def outline(data: bytes) -> Outline:
    """Takes either message."""
    parts, is_damaged = _first_fields(data)
    if parts and _holds_devices(parts[0]):
        parts, is_inner_damaged = _first_fields(b"".join(parts))
        is_damaged |= is_inner_damaged
    devices = []
    for part in parts:
        message, end = parse_sound_part("DeviceStepStats", part)
        is_damaged |= end < len(part)
        name = message.device.decode(errors="replace")
        devices.append(Device(name, message.node_stats[:], _thread_names(message.thread_names[:])))
    return Outline(devices, is_damaged)


def _holds_devices(message: bytes) -> bool:
    """Whether it is a StepStats. In a device, field 1 is a name, which begins with no tag."""
    first = next((field for field in walk(message, 0, len(message)) if field.tag == _FIRST), None)
    return first is not None and message.startswith(_DEVICE_TAGS, first.payload, first.end)


def _first_fields(data: bytes) -> tuple[list[bytes], bool]:
    """Also whether the message is damaged."""
    payloads, is_damaged = [], False
    for field in walk(data, 0, len(data)):
        is_damaged = not field.tag or field.end > len(data)
        if field.tag == _FIRST:
            payloads.append(data[field.payload : field.end])
            check_limit(len(payloads), MAX_DEVICES, "devices in one step")
    return payloads, is_damaged


def _thread_names(entries: list[bytes]) -> dict[int, str]:
    if not entries:
        return {}
    fields = Fields(Messages.of(entries))
    ids, names = fields.integer(tag(1, VARINT)), fields.message(tag(2, LENGTH))
    return dict(zip(ids.tolist(), names.as_text(), strict=True))
