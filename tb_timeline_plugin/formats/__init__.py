"""The file formats. Each only translates into the model."""

from typing import TYPE_CHECKING

from tb_timeline_plugin.formats import chrome, step_stats, tfdbg, tfevents, trace_proto, xspace
from tb_timeline_plugin.formats.interface import Format

if TYPE_CHECKING:
    from tb_timeline_plugin.model.columns import Column
    from tb_timeline_plugin.model.trace import Trace

# A file of an unknown name goes to the first that its bytes fit.
FORMATS: dict[str, Format] = {
    each.FORMAT.name: each.FORMAT
    for each in (chrome, step_stats, tfdbg, tfevents, trace_proto, xspace)
}


def arguments_of(trace: Trace, slices: Column) -> list[bytes]:
    """Each slice's arguments as a JSON object, which only the trace's format can give."""
    return FORMATS[trace.format].reader().arguments(trace, slices)
