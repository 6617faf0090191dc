"""Where a tensor's Inf or NaN came from, and where it went."""

from typing import Any

import numpy as np

from tb_timeline_plugin.analysis.numerics.tensors import Row, health_name, tensor_row
from tb_timeline_plugin.model.numerics.lineage import NOT_FLOAT, NOT_RECORDED, inputs_of
from tb_timeline_plugin.model.numerics.tables import Health, Numerics

MAX_SPREAD_OPS = 100

_MAX_FOLLOWED = 20_000
# Their values come from somewhere that no input shows.
_READS_STATE = ("Placeholder", "ReadVariable", "ResourceGather", "Variable", "IteratorGetNext")


def cause(numerics: Numerics, tensor: int) -> dict[str, Any]:
    inputs = _inputs(numerics, tensor)
    return {"inputs": inputs, "origin": _origin(numerics, tensor, inputs)}


def _inputs(numerics: Numerics, tensor: int) -> list[Row]:
    declared = numerics.sites[numerics.tensors.site[tensor]].inputs
    rows = []
    for position, producer in enumerate(inputs_of(numerics, np.array([tensor])).producer.tolist()):
        unrecorded = Health.NOT_FLOAT if producer == NOT_FLOAT else Health.UNKNOWN
        rows.append(
            {
                "name": declared[position].name if declared else f"input {position}",
                "health": health_name(
                    numerics.tensors.health[producer] if producer >= 0 else unrecorded
                ),
                "tensor": tensor_row(numerics, producer) if producer >= 0 else None,
            }
        )
    return rows


def _hides_inputs(numerics: Numerics, site: int) -> bool:
    op_type = numerics.sites[site].op_type
    return not op_type or op_type.startswith(_READS_STATE)


def _origin(numerics: Numerics, tensor: int, inputs: list[Row]) -> str | None:
    tensors, healths = numerics.tensors, {each["health"] for each in inputs}
    if tensors.health[tensor] < Health.BY_DESIGN:
        return None
    if "fault" in healths or ("by_design" in healths and tensors.health[tensor] != Health.FAULT):
        return "inherited"
    if "unknown" in healths or _hides_inputs(numerics, tensors.site[tensor]):
        return "unknown"
    return "made"


def spread(numerics: Numerics, tensor: int) -> dict[str, Any]:
    """The first later fault of each op that this tensor led to.

    A dump has no links through variables, loops or inner calls. A fault beyond such a gap is
    listed with `linked` false.
    """
    tensors = numerics.tensors
    later = np.flatnonzero(tensors.health[tensor + 1 :] == Health.FAULT) + tensor + 1
    ids = later[: _MAX_FOLLOWED * int(tensors.health[tensor] >= Health.BY_DESIGN)]
    consumer, producer = inputs_of(numerics, ids)
    offsets = np.searchsorted(consumer, np.arange(len(ids) + 1)).tolist()
    producers = producer.tolist()
    is_linked, first_of_site = {tensor: True}, {int(tensors.site[tensor]): tensor}
    # Behind a gap, one fault is taken for another's doing, but a mask is not taken for a cause.
    crosses_gaps = tensors.health[tensor] == Health.FAULT
    for row, (each, site) in enumerate(zip(ids.tolist(), tensors.site[ids].tolist(), strict=True)):
        own = producers[offsets[row] : offsets[row + 1]]
        links = [is_linked[source] for source in own if source in is_linked]
        if links or (crosses_gaps and (NOT_RECORDED in own or _hides_inputs(numerics, site))):
            is_linked[each] = any(links)
            first_of_site.setdefault(site, each)
    reached = list(first_of_site.values())[1:]
    return {
        "count": len(reached),
        "ops": [
            tensor_row(numerics, each) | {"linked": is_linked[each]}
            for each in reached[:MAX_SPREAD_OPS]
        ],
    }
