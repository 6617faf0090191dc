"""TraceEvent messages as columns."""

import re
from typing import NamedTuple

import numpy as np

from tb_timeline_plugin.encoding.framing import LENGTH, VARINT, tag
from tb_timeline_plugin.encoding.json_text import as_objects, encode_each
from tb_timeline_plugin.encoding.wire import Fields
from tb_timeline_plugin.formats.raw_arguments import raw_messages
from tb_timeline_plugin.model.columns import Column
from tb_timeline_plugin.model.trace import Trace

DEVICE, RESOURCE, TIMESTAMP, DURATION = (tag(number, VARINT) for number in (1, 2, 9, 10))
NAME = tag(3, LENGTH)


class Arguments(NamedTuple):
    """The entries of many events' maps. Keys and values are indexes into their lists."""

    owner: Column
    keys: list[str]
    key: Column
    values: list[str]
    value: Column

    @classmethod
    def of(cls, events: Fields) -> Arguments:
        owner, messages = events.repeated(tag(11, LENGTH))
        entries = Fields(messages)
        keys, values = (entries.message(tag(number, LENGTH)).distinct_texts() for number in (1, 2))
        return cls(owner, *keys, *values)

    def named(self, *keys: str) -> tuple[Column, Column]:
        """The owners and values."""
        chosen = np.array([key in keys for key in self.keys], bool)[self.key]
        return self.owner[chosen], self.value[chosen]

    def numbers(self, key: str) -> tuple[Column, Column]:
        """The owners and numbers, from the key itself or from a `label` like `a=1,b=2`."""
        found = []
        for name, pattern in ((key, r"^(\d{1,18})$"), ("label", rf"(?:^|,){key}=(\d{{1,18}})\b")):
            owner, value = self.named(name)
            used, index = np.unique(value, return_inverse=True)
            matches = map(re.compile(pattern).search, map(self.values.__getitem__, used.tolist()))
            number = np.array([int(each[1]) if each else -1 for each in matches], np.int64)[index]
            found.append((owner[number >= 0], number[number >= 0]))
        owners, numbers = map(np.concatenate, zip(*found, strict=True))
        return owners, numbers


def arguments(trace: Trace, slices: Column) -> list[bytes]:
    found = Arguments.of(Fields(raw_messages(trace, slices)))
    keys, values = encode_each(found.keys)[found.key], encode_each(found.values)[found.value]
    return as_objects(found.owner, keys, values, len(slices)).tolist()
