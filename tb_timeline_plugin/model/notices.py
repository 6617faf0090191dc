"""Counts of whatever was repaired, skipped, guessed or set aside."""

from typing import Literal, SupportsInt

from msgspec import Struct

Severity = Literal["info", "warning", "error"]

_MAX_MESSAGES_PER_KIND = 20


class Notice(Struct):
    kind: str
    count: int
    message: str
    severity: Severity


class Notices:
    def __init__(self) -> None:
        self._by_kind: dict[str, dict[str, Notice]] = {}

    def add(
        self, kind: str, message: str, count: SupportsInt = 1, severity: Severity = "warning"
    ) -> None:
        """Adds up notices with the same message. A count of 0 adds nothing."""
        if not int(count):
            return
        notices = self._by_kind.setdefault(kind, {})
        if message not in notices and len(notices) >= _MAX_MESSAGES_PER_KIND:
            message = "More of the same kind."
        notices.setdefault(message, Notice(kind, 0, message, severity)).count += int(count)

    def add_truncated(self, size: int) -> None:
        self.add(
            "truncated", f"The file is cut short at byte {size:,}. What came after is missing."
        )

    def extend(self, notices: list[Notice]) -> None:
        for notice in notices:
            self.add(notice.kind, notice.message, notice.count, notice.severity)

    def as_list(self) -> list[Notice]:
        """The gravest come first."""
        notices = [notice for kind in self._by_kind.values() for notice in kind.values()]
        return sorted(notices, key=lambda n: ("error", "warning", "info").index(n.severity))
