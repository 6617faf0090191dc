"""Builds small XSpaces."""

from tb_timeline_plugin.encoding.protos import message_class
from tests.support import open_bytes

US = 10**6
_VALUE_FIELDS = {int: "int64_value", float: "double_value", str: "str_value", bytes: "bytes_value"}


class Space:
    def __init__(self):
        self.message = message_class("XSpace")()

    def plane(self, name="/host:CPU"):
        return Plane(self.message.planes.add(name=name))

    def encode(self):
        return self.message.SerializeToString()

    def open(self):
        return open_bytes(self.encode(), "host.xplane.pb")


class Plane:
    def __init__(self, message):
        self.message = message
        self._event_ids, self._stat_ids = {}, {}

    def line(self, name="thread", **fields):
        fields.setdefault("id", len(self.message.lines) + 1)
        return self.message.lines.add(name=name, **fields)

    def metadata(self, name, key=None):
        key = self._event_ids.setdefault(name, key or len(self._event_ids) + 1)
        entry = self.message.event_metadata[key]
        entry.id, entry.name = key, name
        return entry

    def stat_id(self, name):
        key = self._stat_ids.setdefault(name, len(self._stat_ids) + 1)
        self.message.stat_metadata[key].name = name
        return key

    def add_stats(self, owner, **stats):
        """A value is a Python scalar, or a dict that names the field."""
        for name, value in stats.items():
            fields = value if isinstance(value, dict) else {_VALUE_FIELDS[type(value)]: value}
            owner.stats.add(metadata_id=self.stat_id(name), **fields)

    def event(self, line, name, start_us, duration_us, /, **stats):
        times = {"offset_ps": round(start_us * US), "duration_ps": round(duration_us * US)}
        event = line.events.add(metadata_id=self.metadata(name).id, **times)
        self.add_stats(event, **stats)
        return event
