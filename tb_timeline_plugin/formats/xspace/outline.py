"""Finds the planes and lines of a file, reading no event."""

from dataclasses import dataclass, field

from tb_timeline_plugin.encoding.framing import LENGTH, Buffer, tag, walk
from tb_timeline_plugin.errors import check_limit
from tb_timeline_plugin.model.notices import Notices

_PLANE, _ERROR, _WARNING, _HOSTNAME = (tag(number, LENGTH) for number in (1, 2, 3, 4))
_LINE = tag(3, LENGTH)

MAX_PLANES = 10_000
MAX_LINES = 200_000


@dataclass
class PlaneOutline:
    start: int
    lines: list[range] = field(default_factory=list)
    other_fields: list[bytes] = field(default_factory=list)


@dataclass
class Outline:
    planes: list[PlaneOutline] = field(default_factory=list)
    hostnames: list[str] = field(default_factory=list)
    is_cut: bool = False


def outline_space(data: Buffer, notices: Notices) -> Outline:
    outline, line_count = Outline(), 0
    for kind, start, payload, end in walk(data, 0, len(data)):
        if kind == _PLANE:
            outline.planes.append(_outline_plane(data, payload, end, notices, line_count))
            line_count += len(outline.planes[-1].lines)
            check_limit(len(outline.planes), MAX_PLANES, "planes")
        elif kind in (_ERROR, _WARNING, _HOSTNAME) and end <= len(data):
            text = data[payload:end].decode(errors="replace")
            if kind == _HOSTNAME:
                outline.hostnames.append(text)
            elif kind == _ERROR:
                notices.add("profiler_error", f"The profiler reported: {text}", severity="error")
            else:
                notices.add("profiler_warning", f"The profiler warned: {text}")
        elif not kind and len(data) - start > 10:
            note_damage(notices, start, end)
        elif not kind:
            outline.is_cut = True
        outline.is_cut |= end > len(data)
    return outline


def _outline_plane(
    data: Buffer, start: int, declared_end: int, notices: Notices, earlier_line_count: int
) -> PlaneOutline:
    plane = PlaneOutline(start)
    stop = min(declared_end, len(data))
    for kind, first, payload, end in walk(data, start, stop):
        if kind == _LINE:
            plane.lines.append(range(payload, min(end, stop)))
            check_limit(earlier_line_count + len(plane.lines), MAX_LINES, "lines")
        elif kind and end <= stop:
            plane.other_fields.append(data[first:end])
        if (not kind or end > stop) and stop == declared_end:
            note_damage(notices, first, stop)
    return plane


def note_damage(notices: Notices, start: int, stop: int) -> None:
    message = f"Bytes {start:,} to {stop:,} are damaged, and the events in them are missing."
    notices.add("damaged_bytes", message)
