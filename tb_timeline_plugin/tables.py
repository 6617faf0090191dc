"""Tables as Python users get them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    import pandas


class Table(list[dict[str, Any]]):
    """A list of rows, as the commands print with `--json`."""

    def __init__(self, columns: Sequence[str], rows: Iterable[dict[str, Any]]) -> None:
        super().__init__(rows)
        self.columns = tuple(columns)

    @classmethod
    def of_columns(cls, columns: Mapping[str, Any], keys: Sequence[str] = ()) -> Table:
        """NaN becomes None."""
        keys = keys or tuple(columns)
        rows = zip(*(_values(columns[key]) for key in keys), strict=True)
        return cls(keys, (dict(zip(keys, row, strict=True)) for row in rows))

    def to_pandas(self) -> pandas.DataFrame:
        """Needs pandas, which the `pandas` extra installs."""
        import pandas

        return pandas.DataFrame(list(self), columns=list(self.columns))


def _values(column: Any) -> list[Any]:
    if isinstance(column, list):
        return column
    if column.dtype.kind == "f":
        column = np.where(np.isnan(column), np.array(None), column)
    return column.tolist()
