"""Tensors as rows, and the table of all of them."""

from typing import Any, Literal

import numpy as np

from tb_timeline_plugin.errors import UsageError
from tb_timeline_plugin.model.columns import Column
from tb_timeline_plugin.model.numerics.dtypes import DTYPES
from tb_timeline_plugin.model.numerics.tables import COUNTS, SIGNS, Health, Numerics
from tb_timeline_plugin.model.trace import Trace

Row = dict[str, Any]
Only = Literal["all", "bad", "fault"]

ONLY: tuple[Only, ...] = ("all", "bad", "fault")
_LEAST_HEALTH = {"all": Health.UNKNOWN, "bad": Health.BY_DESIGN, "fault": Health.FAULT}


def numerics_of(trace: Trace) -> Numerics:
    if trace.numerics is None:
        raise UsageError(
            f"A profile of the format {trace.format} holds no tensors. Record a dump with "
            "tf.debugging.experimental.enable_dump_debug_info."
        )
    return trace.numerics


def known(number: int) -> int | None:
    return int(number) if number >= 0 else None


def health_name(health: int) -> str:
    return Health(health).name.lower()


def tensor_row(numerics: Numerics, tensor: int) -> Row:
    tensors = numerics.tensors
    site = numerics.sites[tensors.site[tensor]]
    frame, dtype = numerics.user_frame(site.stack), DTYPES.get(int(tensors.dtype[tensor]))
    shape = tensors.shape[tensor]
    return {
        "id": int(tensor),
        "op_name": None if site.is_eager else site.name,
        "op_type": site.op_type or None,
        "slot": site.slot,
        "stream": "execution" if site.is_eager else "graph_execution_traces",
        "index": int(tensors.index[tensor]),
        "step": known(tensors.step[tensor]),
        "graph": [numerics.graphs[each].name for each in numerics.graph_path(site.graph)],
        "host": numerics.hosts[site.host],
        "device": numerics.devices[tensors.device[tensor]] or None,
        "dtype": dtype and dtype.name,
        "shape": list(map(known, numerics.shapes[shape])) if shape >= 0 else None,
        "health": health_name(tensors.health[tensor]),
        **{name: known(getattr(tensors, name)[tensor]) for name in ("size", *COUNTS, *SIGNS)},
        "file": frame and numerics.files[frame.file].path,
        "line": frame and frame.line,
        "slice": int(tensors.slice[tensor]),
    }


def matching(numerics: Numerics, text: str = "", only: Only = "all", step: int = -1) -> Column:
    """The tensors whose op name, op type or dtype holds each word of the text."""
    tensors = numerics.tensors
    matches = tensors.health >= _LEAST_HEALTH[only]
    if step >= 0:
        matches &= tensors.step == step
    labels = [f"{site.name} {site.op_type}".lower() for site in numerics.sites]
    for word in text.lower().split():
        in_label = np.array([word in label for label in labels], bool)
        dtypes = [number for number, dtype in DTYPES.items() if dtype.name == word]
        matches &= in_label[tensors.site] | np.isin(tensors.dtype, dtypes)
    return np.flatnonzero(matches)
