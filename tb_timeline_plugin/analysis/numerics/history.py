"""One op's health over the run."""

from typing import Any

import numpy as np

from tb_timeline_plugin.analysis.numerics.tensors import health_name, known
from tb_timeline_plugin.model.columns import join, opens_run
from tb_timeline_plugin.model.numerics.tables import COUNTS, SIGNS, Numerics

MAX_POINTS = 200


def history(numerics: Numerics, tensor: int) -> dict[str, Any]:
    """By step, or by occurrence where it ran outside steps. Neighbours share a point if many."""
    tensors = numerics.tensors
    ids = np.flatnonzero(tensors.site == tensors.site[tensor])
    by_step = bool((tensors.step[ids] >= 0).all())
    position = tensors.step[ids].astype(np.int64) if by_step else np.arange(len(ids))
    width = (position[-1] - position[0]) // MAX_POINTS + 1
    point = (position - position[0]) // width
    first = np.flatnonzero(opens_run(point))
    last = join([first[1:], [len(ids)]]) - 1
    gravest = ids[np.lexsort((-tensors.health[ids].astype(int), point))[first]]
    sums = {}
    for name in ("size", *COUNTS, *SIGNS):
        counts = getattr(tensors, name)[ids].astype(np.int64)
        is_known = np.minimum.reduceat(counts, first) >= 0
        sums[name] = np.where(is_known, np.add.reduceat(counts, first), -1)
    points = [
        {
            "first": int(position[first[row]]),
            "last": int(position[last[row]]),
            "tensor": int(gravest[row]),
            "health": health_name(tensors.health[gravest[row]]),
            **{name: known(column[row]) for name, column in sums.items()},
        }
        for row in range(len(first))
    ]
    current = int(np.searchsorted(ids[first], tensor, side="right")) - 1
    return {"by": "step" if by_step else "occurrence", "points": points, "current": current}
