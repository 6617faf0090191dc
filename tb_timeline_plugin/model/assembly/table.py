"""Columns that a reader appends to."""

import numpy as np

from tb_timeline_plugin.model.columns import Column, no_rows


class Natural:
    """A column type for `Table`: whole numbers from 0, in as few bytes as the largest needs."""


class Table:
    """Columns that grow in batches."""

    def __init__(self, **dtypes: type) -> None:
        self._naturals = [name for name, dtype in dtypes.items() if dtype is Natural]
        self._columns = {
            name: no_rows(np.uint8 if dtype is Natural else dtype) for name, dtype in dtypes.items()
        }
        self._rows = 0

    def __len__(self) -> int:
        return self._rows

    def reserve(self, rows: int) -> None:
        """Makes room for this many in all. Room that is never used costs no memory."""
        for name, column in self._columns.items():
            if len(column) < rows:
                self._move(name, np.empty(max(rows, 4 * len(column)), column.dtype))

    def widen(self, name: str, largest: int) -> None:
        """Makes a `Natural` column able to hold this number."""
        column = self._columns[name]
        if largest > np.iinfo(column.dtype).max:
            # Not uint64, which NumPy adds to int64 as doubles.
            dtype = np.min_scalar_type(largest) if largest < 1 << 32 else np.dtype(np.int64)
            self._move(name, np.empty(len(column), dtype))

    def add(self, **columns: Column | float) -> int:
        """Appends rows and returns the first one's number. A scalar stands for every row."""
        first = self._rows
        stop = first + np.broadcast(*columns.values(), [0]).size
        for name in self._naturals:
            self.widen(name, int(np.max(columns[name], initial=0)))
        self.reserve(stop)
        for name, column in self._columns.items():
            column[first:stop] = columns[name]
        self._rows = stop
        return first

    def _move(self, name: str, room: Column) -> None:
        room[: self._rows] = self[name]
        self._columns[name] = room

    def __getitem__(self, name: str) -> Column:
        """The whole column, which may be changed in place until rows are added."""
        return self._columns[name][: self._rows]

    def pop(self, name: str) -> Column:
        """The whole column, which the table then forgets."""
        return self._columns.pop(name)[: self._rows]
