"""XStats as columns."""

import zlib
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from tb_timeline_plugin.encoding.framing import FIXED64, LENGTH, VARINT, tag
from tb_timeline_plugin.encoding.wire import Fields, Messages
from tb_timeline_plugin.model.columns import Column, expand_ranges, index_in, join

DOUBLE, UINT64, INT64 = tag(2, FIXED64), tag(3, VARINT), tag(4, VARINT)
STRING, BYTES, REFERENCE, COMPRESSED = (
    tag(5, LENGTH),
    tag(6, LENGTH),
    tag(7, VARINT),
    tag(8, LENGTH),
)

_METADATA_ID = tag(1, VARINT)
_MAX_UNPACKED_TEXT = 1 << 20


class Stats(NamedTuple):
    """Of two with the same owner and key, the later holds."""

    owner: Column
    key: Column  # The id of the stat's metadata.
    type: Column  # The value's tag. Bytes and compressed text become STRING.
    value: Column  # The bits as int64, or for a STRING an index into `strings`.
    strings: list[str]

    def take(self, rows: Column) -> Stats:
        return Stats(
            self.owner[rows], self.key[rows], self.type[rows], self.value[rows], self.strings
        )

    def as_text(self, stat_names: Mapping[int, str]) -> list[str]:
        return [
            self.strings[value]
            if kind == STRING
            else stat_names.get(value, "")
            if kind == REFERENCE
            else str(value)
            for kind, value in zip(self.type.tolist(), self.value.tolist(), strict=True)
        ]


def decode_stats(owner: Column, messages: Messages, keys: Column | None = None) -> Stats:
    """Those with the given keys, or all."""
    fields = Fields(messages)
    key = fields.integer(_METADATA_ID)
    kind, value, end = fields.one_of(DOUBLE, UINT64, INT64, STRING, BYTES, REFERENCE, COMPRESSED)
    if keys is not None:
        rows = np.flatnonzero(index_in(keys, key) >= 0)
        owner, key, kind, value, end = (each[rows] for each in (owner, key, kind, value, end))

    def payloads(of_kind: int) -> Messages:
        return Messages(fields.data, end - value, end).take(np.flatnonzero(kind == of_kind))

    strings = [
        *payloads(STRING).as_text(),
        *(f"({size:,} bytes)" for size in value[kind == BYTES].tolist()),
        *map(_unpack, payloads(COMPRESSED).as_bytes()),
    ]
    rows = join([np.flatnonzero(kind == each) for each in (STRING, BYTES, COMPRESSED)])
    kind[rows], value[rows] = STRING, np.arange(len(rows))
    return Stats(owner.astype(np.int32), key, kind.astype(np.uint8), value, strings)


def _unpack(compressed: bytes) -> str:
    try:
        text = zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(compressed, _MAX_UNPACKED_TEXT)
    except zlib.error:
        return "(damaged compressed text)"
    return text.decode(errors="replace") + "…" * (len(text) == _MAX_UNPACKED_TEXT)


def with_inherited(own: Stats, shared: Stats, metadata_id: Column) -> Stats:
    """Adds the stats on each event's metadata, whose ids own `shared` in rising order."""
    if not len(shared.owner):
        return own
    low, high = (np.searchsorted(shared.owner, metadata_id, side) for side in ("left", "right"))
    inherited = shared.take(expand_ranges(low, high))
    owner = np.repeat(np.arange(len(metadata_id)), high - low)
    keys, key_number = np.unique(join([inherited.key, own.key]), return_inverse=True)
    pair = join([owner, own.owner]) * len(keys) + key_number
    kept = np.flatnonzero(~np.isin(pair[: len(owner)], pair[len(owner) :]))
    inherited = inherited.take(kept)
    own_value = own.value + len(shared.strings) * (own.type == STRING)
    return Stats(
        join([owner[kept], own.owner], np.int32),
        join([inherited.key, own.key]),
        join([inherited.type, own.type], np.uint8),
        join([inherited.value, own_value]),
        shared.strings + own.strings,
    )
