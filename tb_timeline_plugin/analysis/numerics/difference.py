"""The first tensor in which two dumps differ."""

import re
from typing import Any

import numpy as np

from tb_timeline_plugin.analysis.numerics.tensors import numerics_of, tensor_row
from tb_timeline_plugin.analysis.numerics.values import elements, position_of
from tb_timeline_plugin.model.columns import Column, Interner, index_in, join, opens_run
from tb_timeline_plugin.model.numerics.tables import COUNTS, SIGNS, Health, Numerics, Site
from tb_timeline_plugin.model.trace import Trace

# TensorFlow numbers its functions by how many ops were made before them.
_COUNTER = re.compile(r"(^__\w+?|_(?:cond|body|true|false|branch\d+)(?:_grad)?)_\d+")


def difference(a: Trace, b: Trace, tolerance: float = 0) -> dict[str, Any]:
    """`tolerance` is relative, and applies to the values of full tensors."""
    first, second = numerics_of(a), numerics_of(b)
    in_a, in_b = _pair(first, second)
    one, other = first.tensors, second.tensors

    def compare(*names: str) -> tuple[Column, Column]:
        """Which pairs have any of these on both sides, and which differ in one."""
        comparable, differs = np.zeros((2, len(in_a)), bool)
        for name in names:
            left, right = getattr(one, name)[in_a], getattr(other, name)[in_b]
            comparable |= (is_known := (left >= 0) & (right >= 0))
            differs |= is_known & (left != right)
        return comparable, differs

    has_health = (one.health[in_a] >= Health.FINITE) & (other.health[in_b] >= Health.FINITE)
    is_finite = one.health[in_a] == Health.FINITE, other.health[in_b] == Health.FINITE
    has_size, other_size = compare("size")
    has_values, other_digest = compare("digest")
    has_signs, other_signs = compare(*SIGNS)
    aspects = {
        "dtype": compare("dtype"),
        "shape": (has_size, other_size | _other_shape(first, second, in_a, in_b)),
        "health": (has_health, has_health & (is_finite[0] != is_finite[1]) | compare(*COUNTS)[1]),
        "signs": (has_signs, other_signs & ~has_values),
    }
    found = None
    differs = np.logical_or.reduce([each for _, each in aspects.values()])
    for pair in np.flatnonzero(differs | other_digest):
        tensor_a, tensor_b = int(in_a[pair]), int(in_b[pair])
        what = next((name for name, (_, each) in aspects.items() if each[pair]), "values")
        is_alike = has_values[pair] and what in ("health", "values")
        apart = _values_apart(a, b, tensor_a, tensor_b, tolerance) if is_alike else None
        if what != "values" or apart is None or apart["count"]:
            rows = {"a": tensor_row(first, tensor_a), "b": tensor_row(second, tensor_b)}
            found = {"what": what, **rows, "values": apart}
            break
    compared = [name for name, (comparable, _) in aspects.items() if comparable.any()]
    compared += ["values"] * bool(has_values.any())
    only_a, only_b = len(one) - len(in_a), len(other) - len(in_b)
    is_whole = compared and not only_a and not only_b
    return {
        "verdict": "different" if found else "same" if is_whole else "unclear",
        "compared": compared,
        "pairs": len(in_a),
        "only_a": only_a,
        "only_b": only_b,
        "first": found,
    }


def _pair(first: Numerics, second: Numerics) -> tuple[Column, Column]:
    """The k-th output of an op in a step meets the k-th of its namesake. In the first's order."""
    names: Interner[tuple[object, ...]] = Interner()
    ops = [
        names.column(_identity(each, site) for site in each.sites)[each.tensors.site]
        for each in (first, second)
    ]
    steps = join([first.tensors.step, second.tensors.step]) + 1
    group = np.unique(join(ops) * (steps.max(initial=0) + 1) + steps, return_inverse=True)[1]
    keys = [each * len(group) + _occurrence(each) for each in np.split(group, [len(first.tensors)])]
    partner = index_in(keys[1], keys[0])
    in_a = np.flatnonzero(partner >= 0)
    return in_a, partner[in_a]


def _identity(numerics: Numerics, site: Site) -> tuple[object, ...]:
    """Without line numbers, which an edit would shift."""
    frame = numerics.user_frame(site.stack)
    graphs = [numerics.graphs[g].name for g in numerics.graph_path(site.graph)]
    place = [frame.function] if site.is_eager and frame else graphs
    names = (_COUNTER.sub(r"\1", name) for name in (site.name, *place))
    return site.host, site.is_eager, site.slot, *names


def _occurrence(groups: Column) -> Column:
    """How many rows of the same group come before each."""
    order, rows = np.argsort(groups, kind="stable"), np.arange(len(groups))
    before = np.empty(len(groups), np.int64)
    before[order] = rows - np.maximum.accumulate(rows * opens_run(groups[order]))
    return before


def _other_shape(first: Numerics, second: Numerics, in_a: Column, in_b: Column) -> Column:
    """An unknown dimension fits any."""
    left, right = first.tensors.shape[in_a].astype(np.int64), second.tensors.shape[in_b]
    count = len(second.shapes)
    pairs, code = np.unique(
        np.where((left >= 0) & (right >= 0), left * count + right, -1), return_inverse=True
    )

    def clash(pair: int) -> bool:
        one, other = first.shapes[pair // count], second.shapes[pair % count]
        lengths = zip(one, other, strict=False)
        return len(one) != len(other) or any(min(x, y) >= 0 and x != y for x, y in lengths)

    return np.array([pair >= 0 and clash(pair) for pair in pairs.tolist()], bool)[code]


def _values_apart(
    a: Trace, b: Trace, tensor_a: int, tensor_b: int, tolerance: float
) -> dict[str, Any] | None:
    """None where the elements are not numbers."""
    left, right = elements(a, tensor_a), elements(b, tensor_b)
    if left is None or right is None:
        return None
    apart = left != right
    if left.dtype.kind in "fc":
        wide = np.result_type(left, np.float64)
        with np.errstate(all="ignore"):
            apart = ~np.isclose(left.astype(wide), right.astype(wide), tolerance, 0, equal_nan=True)
    if not apart.any():
        return {"count": 0}
    offset = int(apart.argmax())
    return {
        "count": int(np.count_nonzero(apart)),
        "position": position_of(a, tensor_a, offset),
        "a": str(left[offset]),
        "b": str(right[offset]),
    }
