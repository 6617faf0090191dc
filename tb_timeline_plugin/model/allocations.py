"""What a file may say about a memory event beyond its size."""

from collections.abc import Callable

from msgspec import Struct

from tb_timeline_plugin.model.columns import Column
from tb_timeline_plugin.model.trace import Trace


class AllocatorState(Struct):
    reserved_bytes: int | None
    available_bytes: int | None
    # Since the program began, which may be long before the profile did.
    highest_ever_bytes: int | None
    fragmentation: float | None


class Allocation(Struct, gc=False):
    """Texts are empty where the file does not say."""

    op: str
    within: str  # The module or backward function that called the op.
    shape: str
    dtype: str
    slice: int  # The op's, or else the event's own.
    state: AllocatorState


# Describes the memory events with these slice ids.
Describe = Callable[[Trace, Column], list[Allocation]]
