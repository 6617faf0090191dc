"""A trace whose device work is named after the ops that launched it.

Two vendors, or two library versions, run different kernels for the same op.
"""

import numpy as np
from msgspec.structs import replace

from tb_timeline_plugin.analysis.ops.arguments import Arguments
from tb_timeline_plugin.analysis.ops.groups import NO_LAUNCH, group_work
from tb_timeline_plugin.analysis.remembered import remembered
from tb_timeline_plugin.analysis.work import Part, work_in
from tb_timeline_plugin.model.columns import Column, factorize, join
from tb_timeline_plugin.model.trace import Names, Trace


@remembered
def named_by_launcher(trace: Trace, arguments: Arguments) -> tuple[Trace, Column]:
    """Also gives, for each of the new trace's names, the name that it had."""
    names, work = trace.names, work_in(trace, "device", Part())
    groups, size = group_work(trace, arguments, work, "launcher"), len(names.text)
    pairs, index = factorize(groups.of_slice * np.int64(size) + work.name)
    launcher, kernel = np.divmod(pairs, max(size, 1))
    texts = names.text + [
        names.text[own] if groups.labels[op] == NO_LAUNCH else groups.labels[op]
        for op, own in zip(launcher.tolist(), kernel.tolist(), strict=True)
    ]
    former = join([np.arange(size), kernel])
    renamed = Names.of(
        text=texts,
        short=names.short + [""] * len(pairs),
        category=[names.category[each] for each in former.tolist()],
        kind=names.kind[former],
        doubled=names.doubled[former],
    )
    name = trace.slices.name.copy()
    name[work.rows] = size + index
    return replace(trace, names=renamed, slices=replace(trace.slices, name=name)), former
