"""A plane without its lines: its name, and the metadata that its events refer to."""

from collections.abc import Iterable

import numpy as np

from tb_timeline_plugin.encoding.framing import LENGTH, VARINT, tag
from tb_timeline_plugin.encoding.protos import message_class
from tb_timeline_plugin.encoding.wire import Fields, Messages
from tb_timeline_plugin.formats.xspace.stats import Stats, decode_stats
from tb_timeline_plugin.model.columns import Column

_ENTRY_KEY, _ENTRY_VALUE = tag(1, VARINT), tag(2, LENGTH)
_NAME, _DISPLAY_NAME, _STATS = tag(2, LENGTH), tag(4, LENGTH), tag(5, LENGTH)


class Plane:
    def __init__(self, encoded: bytes) -> None:
        self.encoded = encoded
        message = message_class("XPlane", shallow=True).FromString(encoded)
        self.name: str = message.name.decode(errors="replace")
        self.event_ids, self._events = _decode_map(message.event_metadata)
        stat_ids, stats = _decode_map(message.stat_metadata)
        self.stat_names = dict(zip(stat_ids.tolist(), stats.message(_NAME).as_text(), strict=True))
        own = decode_stats(np.zeros(len(message.stats)), Messages.of(message.stats))
        names = [self.stat_names.get(key, "") for key in own.key.tolist()]
        self.stats = dict(zip(names, own.as_text(self.stat_names), strict=True))

    def event_names(self) -> Iterable[tuple[str, str]]:
        """The name and display name for each of `event_ids`."""
        names, display_names = (self._events.message(f).as_text() for f in (_NAME, _DISPLAY_NAME))
        return zip(names, display_names, strict=True)

    def shared_stats(self, keys: Column | None = None) -> Stats:
        """The stats on event metadata, as `with_inherited` takes them."""
        stats = decode_stats(*self._events.repeated(_STATS), keys)
        stats = stats._replace(owner=self.event_ids[stats.owner])
        return stats.take(np.argsort(stats.owner, kind="stable"))


def _decode_map(entries: list[bytes]) -> tuple[Column, Fields]:
    fields = Fields(Messages.of(entries))
    # Of entries with one key, the last holds.
    keys, from_end = np.unique(fields.integer(_ENTRY_KEY)[::-1], return_index=True)
    return keys, Fields(fields.message(_ENTRY_VALUE).take(fields.count - 1 - from_end))
