"""A request's parameters, checked, and the profiles that they name."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from tb_timeline_plugin.analysis.units import to_ps
from tb_timeline_plugin.catalog.catalog import Catalog
from tb_timeline_plugin.catalog.scan import Source
from tb_timeline_plugin.errors import UsageError
from tb_timeline_plugin.model.trace import Trace
from tb_timeline_plugin.store.background import BackgroundStore

INT64 = range(-(2**63), 2**63)


@dataclass
class Query:
    parameters: Mapping[str, str]
    catalog: Catalog
    store: BackgroundStore

    def __contains__(self, name: str) -> bool:
        return name in self.parameters

    def text(self, name: str, default: str | None = None) -> str:
        if (value := self.parameters.get(name, default)) is None:
            raise UsageError(f"The parameter {name} is missing.")
        return value

    def flag(self, name: str) -> bool:
        return self.choice(name, ("0", "1", "false", "true")) in ("1", "true")

    def choice[Choice: str](self, name: str, allowed: Sequence[Choice]) -> Choice:
        """The first is the default."""
        value = self.text(name, allowed[0])
        if value not in allowed:
            raise UsageError(f"The parameter {name} must be one of {', '.join(allowed)}.")
        return allowed[allowed.index(value)]

    def integer(self, name: str, allowed: range = INT64, default: int | None = None) -> int:
        return _integer(name, self.text(name, None if default is None else str(default)), allowed)

    def indexes(self, name: str, count: int) -> list[int]:
        """A list with commas. All of them where it is missing."""
        if name not in self:
            return list(range(count))
        items = filter(None, self.text(name).split(","))
        return list(dict.fromkeys(_integer(name, item, range(count)) for item in items))

    def time_range(self, trace: Trace) -> tuple[int, int]:
        """`start_us` and `end_us` in picoseconds. The whole profile by default."""
        start, end = self.time("start_us", 0), self.time("end_us", trace.duration)
        if end < start:
            raise UsageError("The parameter end_us must not be less than start_us.")
        return start, end

    def source(self, name: str = "profile") -> Source:
        return self.catalog.source_of(self.text(name))

    def trace(self, name: str = "profile") -> Trace:
        return self.store.open(self.source(name), self.flag("retry"))

    def time(self, name: str, default: int) -> int:
        if not (text := self.text(name, "")):
            return default
        try:
            microseconds = float(text)
        except ValueError:
            microseconds = math.nan
        if not math.isfinite(microseconds):
            raise UsageError(f"The parameter {name} must be a finite number.")
        return to_ps(microseconds)


def _integer(name: str, text: str, allowed: range) -> int:
    try:
        if (number := int(text)) in allowed:
            return number
    except ValueError:
        pass
    limits = "" if allowed is INT64 else f" from {allowed.start} to {allowed.stop - 1}"
    raise UsageError(f"The parameter {name} must be a whole number{limits}.")
