"""What the timeline shows of a slice's tensor."""

import numpy as np

from tb_timeline_plugin.encoding.json_text import as_objects, encode_each, encode_numbers
from tb_timeline_plugin.model.columns import Column, factorize, join
from tb_timeline_plugin.model.numerics.dtypes import DTYPES
from tb_timeline_plugin.model.numerics.tables import Health
from tb_timeline_plugin.model.trace import Trace

_WIDTH = "the gap since the record before, not the op's time"
_COUNTS = {"size": "size", "-Inf": "neg_inf", "+Inf": "pos_inf", "NaN": "nan"}


def arguments(trace: Trace, slices: Column) -> list[bytes]:
    owner, everyone = np.flatnonzero(trace.slices.args_start[slices]), np.arange(len(slices))
    numerics = trace.numerics
    assert numerics
    tensors, ids = numerics.tensors, trace.slices.args_start[slices[owner]].astype(int) - 1

    def source(site: int) -> str:
        frame = numerics.user_frame(numerics.sites[site].stack)
        return f"{numerics.files[frame.file].path}:{frame.line}" if frame else ""

    members = [("width", everyone, encode_each([_WIDTH]).repeat(len(slices)))]
    for key, column, text_of in (
        ("health", tensors.health, lambda health: Health(health).name.lower().replace("_", " ")),
        ("op type", tensors.site, lambda site: numerics.sites[site].op_type),
        ("slot", tensors.site, lambda site: numerics.sites[site].slot),
        ("dtype", tensors.dtype, lambda dtype: DTYPES[dtype].name if dtype in DTYPES else ""),
        ("shape", tensors.shape, numerics.shape_text),
        ("source", tensors.site, source),
    ):
        distinct, code = factorize(column[ids])
        texts = encode_each([text_of(each) for each in distinct.tolist()])[code]
        members.append((key, owner[texts != b'""'], texts[texts != b'""']))
    counts = {key: getattr(tensors, name)[ids] for key, name in _COUNTS.items()}
    for key, numbers in (counts | {"tensor": ids}).items():
        if (known := numbers >= 0).any():
            members.append((key, owner[known], encode_numbers(numbers[known])))
    keys, owners, values = zip(*members, strict=True)
    key_texts = np.repeat(encode_each(keys), [len(each) for each in owners])
    return as_objects(join(owners), key_texts, np.concatenate(values), len(slices)).tolist()
