"""Keeps what is costly to work out from a trace, which never changes once it is open."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, Concatenate

import numpy as np

from tb_timeline_plugin.model.trace import Trace

_MAX_BYTES = 512 << 20
_MAX_ENTRIES = 256
_BYTES_PER_LIST_ITEM = 64


@dataclass
class _Entry:
    trace: Trace  # While it is held, no other object can have its id.
    working: threading.Lock = field(default_factory=threading.Lock)
    result: Any = None
    size: int | None = None


_lock = threading.Lock()
_entries: OrderedDict[Hashable, _Entry] = OrderedDict()


def remembered[**Parameters, Result](
    function: Callable[Concatenate[Trace, Parameters], Result],
) -> Callable[Concatenate[Trace, Parameters], Result]:
    """Callers share the result, and must not change it. The least recently used goes first."""

    @wraps(function)
    def recall(trace: Trace, /, *args: Parameters.args, **kwargs: Parameters.kwargs) -> Result:
        key = (function, id(trace), args, tuple(kwargs.items()))
        with _lock:
            entry = _entries.setdefault(key, _Entry(trace))
            _entries.move_to_end(key)
            total = sum(each.size or 0 for each in _entries.values())
            while len(_entries) > _MAX_ENTRIES or (total > _MAX_BYTES and len(_entries) > 1):
                total -= _entries.popitem(last=False)[1].size or 0
        with entry.working:
            if entry.size is None:
                entry.result = function(trace, *args, **kwargs)
                entry.size = _size(entry.result)
        return entry.result

    return recall


def _size(value: object) -> int:
    if isinstance(value, np.ndarray):
        return value.nbytes
    if isinstance(value, list):
        return len(value) * _BYTES_PER_LIST_ITEM
    if isinstance(value, dict):
        value = tuple(value.values())
    return sum(map(_size, value)) if isinstance(value, tuple) else 0
