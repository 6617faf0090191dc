"""The Numerics view."""

from bisect import bisect_left

from tb_timeline_plugin.analysis.numerics.difference import difference
from tb_timeline_plugin.analysis.numerics.history import history
from tb_timeline_plugin.analysis.numerics.report import explain, report
from tb_timeline_plugin.analysis.numerics.source import excerpt, stack
from tb_timeline_plugin.analysis.numerics.tensors import ONLY, matching, numerics_of, tensor_row
from tb_timeline_plugin.analysis.numerics.values import values
from tb_timeline_plugin.errors import NotFoundError
from tb_timeline_plugin.model.trace import Trace
from tb_timeline_plugin.server.query import Query
from tb_timeline_plugin.server.responses import Route

MAX_PAGE = 1000

_NATURAL = range(2**63)
_TOLERANCES = ("0", "1e-6", "1e-5", "1e-4", "1e-3", "1e-2")


def _tensor_id(query: Query, trace: Trace) -> int:
    tensor = query.integer("id")
    if not 0 <= tensor < len(numerics_of(trace).tensors):
        raise NotFoundError("The dump has no tensor with this id.")
    return tensor


def summary(query: Query) -> object:
    return report(query.trace())


def tensors(query: Query) -> object:
    offset = query.integer("offset", _NATURAL, default=0)
    limit = query.integer("limit", range(MAX_PAGE + 1), default=200)
    step = query.integer("step", _NATURAL) if "step" in query else -1
    numerics = numerics_of(query.trace())
    text, only = query.text("text", ""), query.choice("only", ONLY)
    is_filtered = text or only != "all" or step >= 0
    ids = matching(numerics, text, only, step) if is_filtered else range(len(numerics.tensors))
    wanted = query.integer("find", _NATURAL, default=0)
    return {
        "total": len(ids),
        "offset": offset,
        "found_at": bisect_left(ids, wanted),
        "rows": [tensor_row(numerics, each) for each in ids[offset:][:limit]],
    }


def one_tensor(query: Query) -> object:
    trace = query.trace()
    tensor = _tensor_id(query, trace)
    return explain(trace, tensor) | {
        "stack": stack(trace, tensor),
        "history": history(numerics_of(trace), tensor),
        "has_values": bool(numerics_of(trace).tensors.values_length[tensor] > 0),
    }


def tensor_values(query: Query) -> object:
    trace = query.trace()
    offset = query.integer("offset", _NATURAL) if "offset" in query else None
    if (result := values(trace, _tensor_id(query, trace), offset)) is None:
        raise NotFoundError("The dump holds no values of this tensor.")
    return result


def source(query: Query) -> object:
    trace, file_id = query.trace(), query.integer("file")
    if not 0 <= file_id < len(numerics_of(trace).files):
        raise NotFoundError("The dump has no source file with this id.")
    return excerpt(trace, file_id, query.integer("line"))


def first_difference(query: Query) -> object:
    tolerance = float(query.choice("tolerance", _TOLERANCES))
    return difference(query.trace(), query.trace("against"), tolerance)


ROUTES: dict[str, Route] = {
    "numerics": summary,
    "numerics_tensors": tensors,
    "numerics_tensor": one_tensor,
    "numerics_values": tensor_values,
    "numerics_source": source,
    "numerics_difference": first_difference,
}
