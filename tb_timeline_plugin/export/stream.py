"""An export as a stream of bytes."""

import zlib
from collections.abc import Iterable, Iterator

from tb_timeline_plugin.export.profile_events import ProfileEvents
from tb_timeline_plugin.export.selection import select
from tb_timeline_plugin.export.writer import document
from tb_timeline_plugin.model.trace import Trace


def chrome_trace(
    trace: Trace,
    *,
    step: int | None = None,
    window: tuple[int, int] | None = None,
    dataflow: bool = True,
    memory: bool = True,
    pretty: bool = False,
) -> Iterator[bytes]:
    """Raises `UsageError` at once, not while streaming. The window is in picoseconds."""
    events = ProfileEvents(trace, select(trace, step, window, lifetimes=memory), dataflow)
    return document(events.batches(), pretty, events.header())


def gzipped(pieces: Iterable[bytes]) -> Iterator[bytes]:
    # Higher levels take several times as long for a quarter less.
    compressor = zlib.compressobj(level=2, wbits=zlib.MAX_WBITS | 16)
    yield from filter(None, map(compressor.compress, pieces))
    yield compressor.flush()
