"""Keeps the cache within its size limit."""

import math
import os
import time
from contextlib import suppress
from pathlib import Path

from tb_timeline_plugin.errors import UsageError
from tb_timeline_plugin.store.cache_directory import (
    ENTRY_FILES,
    MARKER_FILE,
    SCRATCH_SUFFIX,
    list_conversion_directories,
    list_slots,
    remove_slot,
)

_DEFAULT_LIMIT_GB = 20
_MIN_INTERVAL_S = 5


def get_limit_bytes() -> float:
    text = os.environ.get("TB_TIMELINE_CACHE_GB") or _DEFAULT_LIMIT_GB
    with suppress(ValueError):
        if not math.isnan(limit_gb := float(text)):
            return limit_gb * 1e9
    raise UsageError(f"TB_TIMELINE_CACHE_GB must be a number, got {text!r}")


def evict_slots(new_slot: Path, limit_bytes: float) -> None:
    """Delete the least recently opened siblings of `new_slot`, and those without an entry."""
    directory = new_slot.parent
    marker = directory / MARKER_FILE
    # A pass lists every slot, so it does not follow each of thousands of small conversions.
    is_recent = abs(time.time() - marker.stat().st_mtime) < _MIN_INTERVAL_S
    if is_recent and _measure_slot_bytes(new_slot) < limit_bytes / 1000:
        return
    os.utime(marker)

    slots = []
    for slot in list_slots(directory):
        with suppress(FileNotFoundError):  # Another process may be evicting too.
            slots.append((slot.stat().st_mtime_ns, _measure_slot_bytes(slot), slot))
    excess_bytes = sum(size_bytes for _, size_bytes, _ in slots) - limit_bytes
    for _, size_bytes, slot in sorted(slots):
        if slot != new_slot and (excess_bytes > 0 or not size_bytes):
            with suppress(OSError):
                remove_slot(slot)
                excess_bytes -= size_bytes


def _measure_slot_bytes(slot: Path) -> int:
    size_bytes = 0
    for entry in list_conversion_directories(slot):
        for name in ENTRY_FILES if entry.suffix != SCRATCH_SUFFIX else ():
            with suppress(FileNotFoundError):
                size_bytes += (entry / name).stat().st_size
    return size_bytes
