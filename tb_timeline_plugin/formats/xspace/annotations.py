"""What events' stats say about steps, flows, memory and counters."""

from contextlib import suppress

import numpy as np

from tb_timeline_plugin.formats.meanings import device_step_number, plane_side
from tb_timeline_plugin.formats.xspace.plane import Plane
from tb_timeline_plugin.formats.xspace.stats import DOUBLE, INT64, REFERENCE, STRING, UINT64, Stats
from tb_timeline_plugin.model.assembly.draft import Draft
from tb_timeline_plugin.model.columns import (
    Column,
    Interner,
    factorize,
    group_rows,
    index_in,
    join,
    key_of,
)
from tb_timeline_plugin.model.trace import Process

_ALLOCATOR_STATS = ("device_ordinal", "index_on_host", "allocator_name")  # The last wins.
_USED_STATS = {
    *("step_num", "step_name", "correlation_id", "flow", "_p", "_pt", "_c", "_ct", "_pid"),
    *("bytes_allocated", "allocation_bytes", "addr", *_ALLOCATOR_STATS),
}
# A device event's framework op: in old TensorFlow, in JAX on a GPU, and elsewhere.
FRAMEWORK_OP_STATS = ("level 0", "name", "tf_op")
_FLOW_IN, _FLOW_OUT = 1, 2


def used_stat_keys(plane: Plane) -> Column:
    used = {*_USED_STATS, *(FRAMEWORK_OP_STATS if plane_side(plane.name) == "device" else ())}
    return np.array([key for key, name in plane.stat_names.items() if name in used], int)


class EventStats:
    """The stats of one batch of events, by name."""

    def __init__(self, stats: Stats, plane: Plane, row: Column) -> None:
        """`row` gives each event's row in the draft, or -1 for one that is left out."""
        self._stats = stats._replace(owner=row[stats.owner])
        if row.min(initial=0) < 0:
            self._stats = self._stats.take(np.flatnonzero(self._stats.owner >= 0))
        self._plane = plane
        self._keys: dict[str, list[int]] = {}
        for key in factorize(stats.key)[0].tolist():
            self._keys.setdefault(plane.stat_names.get(key, ""), []).append(key)

    def _named(self, name: str) -> Stats:
        matches = [np.flatnonzero(self._stats.key == key) for key in self._keys.get(name, ())]
        return self._stats.take(join(matches))

    def integers(self, name: str) -> tuple[Column, Column]:
        """Rows and values. Numbers stored as doubles or text count too."""
        stats = self._named(name)
        valid = (stats.type == INT64) | (stats.type == UINT64)
        if valid.all():
            return stats.owner, stats.value
        is_double = (stats.type == DOUBLE) & (np.abs(stats.value.view(float)) < 2.0**63)
        stats.value[is_double] = stats.value.view(float)[is_double]
        valid |= is_double
        rows = np.flatnonzero((stats.type == STRING) | (stats.type == REFERENCE))
        for row, text in zip(rows, stats.take(rows).as_text(self._plane.stat_names), strict=True):
            with suppress(ValueError, OverflowError):
                stats.value[row], valid[row] = int(text), True
        return stats.owner[valid], stats.value[valid]

    def integers_at(self, name: str, rows: Column, default: int = 0) -> Column:
        owner, value = self.integers(name)
        if np.array_equal(owner, rows):
            return value
        return join([value, [default]])[index_in(owner, rows)]

    def texts(self, name: str) -> tuple[Column, Column, list[str]]:
        """Rows, each one's index among the texts, and the texts."""
        stats = self._named(name)
        examples, index = group_rows(stats.type, stats.value)
        return stats.owner, index, stats.take(examples).as_text(self._plane.stat_names)

    def first_numbers(self) -> tuple[Column, Column]:
        stats = self._stats.take(np.flatnonzero(np.isin(self._stats.type, (DOUBLE, INT64, UINT64))))
        stats = stats.take(np.unique(stats.owner, return_index=True)[1])
        integer = np.where(stats.type == UINT64, stats.value.view(np.uint64), stats.value)
        return stats.owner, np.where(stats.type == DOUBLE, stats.value.view(float), integer)


class Annotator:
    def __init__(self, draft: Draft, planes: list[Plane]) -> None:
        self._draft = draft
        self._contexts, self._launches, self._packed = (draft.add_flows().on_events for _ in "123")
        self._processes: Interner[str] = Interner()
        self._processes.column(p.stats["process_id"] for p in planes if "process_id" in p.stats)

    def add_steps(self, stats: EventStats) -> None:
        rows, numbers = stats.integers("step_num")
        self._draft.markers.add(row=rows, number=numbers)

    def add_device_steps(self, stats: EventStats, rows: Column, names: list[str]) -> None:
        owners, index, texts = stats.texts("step_name")
        step_names = dict(zip(owners.tolist(), map(texts.__getitem__, index), strict=True))
        numbers = [
            device_step_number(step_names.get(row, ""), name, position)
            for position, (row, name) in enumerate(zip(rows.tolist(), names, strict=True))
        ]
        self._draft.markers.add(row=rows, number=np.array(numbers, np.int64))

    def add_flows(self, stats: EventStats, plane: Plane) -> None:
        # Ids are unique only within a process. A plane that names none is the first one's.
        process = self._processes.get(plane.stats.get("process_id", ""), 0)
        for id_stat, type_stat, sends in (("_p", "_pt", True), ("_c", "_ct", False)):
            rows, ids = stats.integers(id_stat)
            scope: Column | int = process
            if not sends and len(self._processes) > 1:
                owners, index, pids = stats.texts("_pid")
                named = np.array([self._processes.get(pid, process) for pid in pids], int)[index]
                scope = join([named, [process]])[index_in(owners, rows)]
            key = key_of(scope, stats.integers_at(type_stat, rows), ids)
            self._contexts.add(key=key, row=rows, sends=sends, receives=not sends)

        rows, ids = stats.integers("correlation_id")
        on_host = plane_side(plane.name) == "host"
        self._launches.add(key=key_of(process, ids), row=rows, sends=on_host, receives=not on_host)

        rows, packed = stats.integers("flow")
        sends_on, receives = packed & _FLOW_OUT > 0, packed & _FLOW_IN > 0
        self._packed.add(key=packed >> 2, row=rows, sends=sends_on, receives=receives)

    def add_memory(self, stats: EventStats, process: Process, rows: Column, sign: Column) -> None:
        """`sign` is 1 for an allocation and -1 for a free."""
        allocator = np.full(len(rows), -1)
        for stat in reversed(_ALLOCATOR_STATS):
            owners, text, texts = stats.texts(stat)
            index = index_in(owners, rows)
            unnamed = np.flatnonzero((allocator < 0) & (index >= 0))
            used, which = factorize(text[index[unnamed]])
            prefix = "" if stat == "allocator_name" else "Device "
            keys = ((process, prefix + texts[each]) for each in used.tolist())
            allocator[unnamed] = self._draft.allocators.column(keys)[which]
        if (allocator < 0).any():
            allocator[allocator < 0] = self._draft.allocators[process, "Memory"]
        self._draft.allocations.add(
            allocator=allocator,
            row=rows,
            change=sign * stats.integers_at("allocation_bytes", rows),
            total=stats.integers_at("bytes_allocated", rows, -1),
            address=stats.integers_at("addr", rows),
        )
