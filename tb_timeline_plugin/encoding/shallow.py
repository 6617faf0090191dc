"""The outer level of a protobuf message that may be cut short or damaged."""

from typing import Any

from google.protobuf.message import DecodeError

from tb_timeline_plugin.encoding.framing import check_field_density, walk
from tb_timeline_plugin.encoding.protos import message_class


def parse_sound_part(name: str, data: bytes) -> tuple[Any, int]:
    """A shallow message of the fields before the first fault, and where those end."""
    kind = message_class(name, shallow=True)
    try:
        return _parse_message(kind, data), len(data)
    except DecodeError:
        faults = (f.start for f in walk(data, 0, len(data)) if not f.tag or f.end > len(data))
        end = next(faults, 0)
    try:
        return _parse_message(kind, data[:end]), end
    except DecodeError:
        return kind(), 0


def _parse_message(kind: Any, data: bytes) -> Any:
    message = kind.FromString(data)
    lengths = (len(value) for field, value in message.ListFields() if field.is_repeated)
    check_field_density(sum(lengths), len(data))
    return message
