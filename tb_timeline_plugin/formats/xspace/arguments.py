"""Events' stats as JSON, decoded only when someone asks."""

from functools import lru_cache

import numpy as np
from msgspec.json import encode

from tb_timeline_plugin.encoding.json_text import as_objects, encode_each, encode_numbers
from tb_timeline_plugin.encoding.wire import Fields
from tb_timeline_plugin.formats.raw_arguments import raw_messages
from tb_timeline_plugin.formats.xspace.events import ids_and_stats
from tb_timeline_plugin.formats.xspace.plane import Plane
from tb_timeline_plugin.formats.xspace.stats import DOUBLE, INT64, REFERENCE, STRING, UINT64, Stats
from tb_timeline_plugin.model.columns import Column, factorize
from tb_timeline_plugin.model.trace import Trace


def arguments(trace: Trace, slices: Column) -> list[bytes]:
    planes = trace.argument_contexts
    plane_starts = [plane.start for plane in planes]
    plane_of = np.searchsorted(plane_starts, trace.slices.args_start[slices], side="right") - 1
    objects = np.empty(len(slices), object)
    for index in np.unique(plane_of):
        rows = np.flatnonzero(plane_of == index)
        plane, shared = _decode_plane(planes[index].data.tobytes())
        events = Fields(raw_messages(trace, slices[rows]))
        _, stats = ids_and_stats(events, shared, None)
        keys = _stat_names(plane, stats.key)
        objects[rows] = as_objects(stats.owner, keys, _values(plane, stats), len(rows))
    return objects.tolist()


@lru_cache(maxsize=8)
def _decode_plane(encoded: bytes) -> tuple[Plane, Stats]:
    plane = Plane(encoded)
    return plane, plane.shared_stats()


def _stat_names(plane: Plane, ids: Column) -> Column:
    distinct, index = factorize(ids)
    return encode_each([plane.stat_names.get(key, f"#{key}") for key in distinct.tolist()])[index]


def _values(plane: Plane, stats: Stats) -> Column:
    values = np.full(len(stats.value), encode(None), object)
    for kind, dtype in ((DOUBLE, np.float64), (UINT64, np.uint64), (INT64, np.int64)):
        values[stats.type == kind] = encode_numbers(stats.value[stats.type == kind].view(dtype))
    values[stats.type == REFERENCE] = _stat_names(plane, stats.value[stats.type == REFERENCE])
    used, index = factorize(stats.value[stats.type == STRING])
    values[stats.type == STRING] = encode_each([stats.strings[i] for i in used.tolist()])[index]
    return values
