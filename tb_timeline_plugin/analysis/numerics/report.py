"""The answer: whether a dump holds a fault, and where the first one began."""

from typing import Any

import numpy as np

from tb_timeline_plugin.analysis.numerics.cause import cause, spread
from tb_timeline_plugin.analysis.numerics.source import user_code
from tb_timeline_plugin.analysis.numerics.tensors import Row, matching, numerics_of, tensor_row
from tb_timeline_plugin.model.numerics.tables import Health
from tb_timeline_plugin.model.trace import Trace

_MAX_BY_DESIGN_OPS = 20


def report(trace: Trace) -> dict[str, Any]:
    numerics = numerics_of(trace)
    tensors = numerics.tensors
    bad = matching(numerics, only="bad")
    is_fault = tensors.health[bad] == Health.FAULT
    faults, meant = bad[is_fault], bad[~is_fault]
    first_of_each_op = np.sort(meant[np.unique(tensors.site[meant], return_index=True)[1]])
    checked = int(np.count_nonzero(tensors.health >= Health.FINITE))
    blind_spots = numerics.blind_spots or ["The dump holds no float tensor's health."] * (
        not checked
    )
    is_eager = np.array([site.is_eager for site in numerics.sites], bool)
    verdict = "unknown" if blind_spots else "by_design" if len(meant) else "healthy"
    return {
        "verdict": "fault" if len(faults) else verdict,
        "blind_spots": blind_spots,
        "modes": numerics.modes,
        "executions": len(numerics.calls.graph),
        "graph_traces": int(np.count_nonzero(~is_eager[tensors.site])),
        "tensors": len(tensors),
        "checked_tensors": checked,
        "bad_tensors": len(bad),
        "by_design_tensors": len(meant),
        "first_bad": explain(trace, int(bad[0])) if len(bad) else None,
        "first_fault": explain(trace, int(faults[0])) if len(faults) else None,
        "by_design": [tensor_row(numerics, each) for each in first_of_each_op[:_MAX_BY_DESIGN_OPS]],
    }


def explain(trace: Trace, tensor: int) -> Row:
    numerics = numerics_of(trace)
    story = {"code": user_code(trace, tensor), "spread": spread(numerics, tensor)}
    return tensor_row(numerics, tensor) | cause(numerics, tensor) | story
