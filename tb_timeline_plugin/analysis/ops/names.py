"""What an op's name says: which parts vary between runs, its type and its name scope."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from tb_timeline_plugin.analysis.remembered import remembered
from tb_timeline_plugin.model.columns import Column, Interner
from tb_timeline_plugin.model.trace import Trace

# Each pattern is tried only on names that hold its sign, which is far quicker to look for.
_VARYING = [
    (sign, re.compile(pattern), replacement)
    for sign, pattern, replacement in (
        ("0x", r"\b0x[0-9a-fA-F]{4,}\b", "0x*"),
        ("__", r"(__(?:inference|forward|backward)_\w*?)(?:_\d+)+\b", r"\1_*"),
        ("while_", r"(while_(?:body|cond)_)\d+", r"\1*"),
        ("cond_", r"(cond_(?:true|false)_)\d+", r"\1*"),
        ("Iterator", r"\[\d+\]", "[*]"),
        ("Profile", r"^(ProfilerStep#|Profiled batch )\d+$", r"\1*"),
        ("/_", r"/_\d+(?=:|$)", "/_*"),
        ("edge_", r"\bedge_\d+_", "edge_*_"),
        ("jit_", r"^(p?jit_.*)\(-?\d+\)$", r"\1(*)"),
    )
]
_VENDOR = re.compile(r"^(?:cuda|hip)(?=[A-Z])")
_LAUNCH = re.compile(r"(?:cu|cuda|hip)(?:Ext)?(?:Module)?LaunchKernel(?:ExC?)?")
_PYTHON_LINE = re.compile(r"(?<=\.py[(:])\d+")
_HLO = re.compile(r"%([\w.-]+) = .*|([a-z][\w-]*(?:\.\w+)*\.\d+)", re.DOTALL)
_HLO_NUMBERS = re.compile(r"\.\d+")
_GRAPH_OP = re.compile(r"([^\s:]+):(\w*)")
_KERNEL_NOISE = re.compile(r"^void |\(anonymous namespace\)::")


class StableNames(NamedTuple):
    text: list[str]
    of_name: Column  # For each of the trace's names, an index into `text`.


def stable_name(text: str) -> str:
    """With `*` for addresses, trace counters, iterator indexes and step numbers."""
    for sign, pattern, replacement in _VARYING:
        if sign in text:
            text = pattern.sub(replacement, text)
    return text


@remembered
def stable_names(trace: Trace) -> StableNames:
    numbers = Interner[str]()
    of_name = numbers.column(map(stable_name, trace.names.text))
    return StableNames(list(numbers), of_name)


def _matched(stable: str) -> str:
    return "(kernel launches)" if "Launch" in stable and _LAUNCH.fullmatch(stable) else stable


def matched_name(text: str) -> str:
    """For comparing. Which call launches a kernel depends on the vendor and the library."""
    return _matched(stable_name(text))


@remembered
def matched_names(trace: Trace) -> StableNames:
    stable, numbers = stable_names(trace), Interner[str]()
    of_stable = numbers.column(map(_matched, stable.text))
    return StableNames(list(numbers), of_stable[stable.of_name])


def renamed(only_a: Iterable[str], only_b: Iterable[str]) -> dict[str, str]:
    """Pairs names that an edit, a recompilation or a move has changed, as {name in B: name in A}.

    They differ by a Python line number, an XLA instruction's number or shapes, or a GPU's vendor.
    Such parts also tell ops apart in a run, so they pair only where both runs have equally many.
    """
    families: dict[str, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    for side, names in enumerate((only_a, only_b)):
        for name in names:
            families[_family(name)][side].append(name)
    return {
        b: a
        for in_a, in_b in families.values()
        if len(in_a) == len(in_b)
        for a, b in zip(sorted(in_a, key=_numbers), sorted(in_b, key=_numbers), strict=True)
    }


def _family(text: str) -> str:
    if hlo := _HLO.fullmatch(text):
        return _HLO_NUMBERS.sub("", hlo[1] or hlo[2])
    return _PYTHON_LINE.sub("", _VENDOR.sub("cuda", text))


def _numbers(text: str) -> tuple[list[str], str]:
    return [digits.zfill(20) for digits in re.findall(r"\d+", text)], text


def is_tensor_op(text: str) -> bool:
    """Whether a host slice does arithmetic, rather than the framework's own chores."""
    if ":" in text and (text.startswith("aten::") or _GRAPH_OP.fullmatch(text)):
        return True
    return ("." in text or "%" in text) and bool(_HLO.fullmatch(text))


def op_type(text: str, short: str) -> str:
    if (graph_op := _GRAPH_OP.fullmatch(text)) and graph_op[2]:
        return graph_op[2]
    if _HLO.fullmatch(text):
        return _family(text)
    if not short and (text.startswith("void ") or ("::" in text and text.endswith((")", ">")))):
        return re.split("[<(]", _KERNEL_NOISE.sub("", text), maxsplit=1)[0] or text
    return stable_name(short or text)


def name_scope(text: str) -> str:
    """`model/dense` for `model/dense/MatMul:MatMul`. Empty where the name is no such path."""
    path = graph_op[1] if (graph_op := _GRAPH_OP.fullmatch(text)) else text
    return "" if " " in path or "::" in path else path.rpartition("/")[0]


def short_name(text: str, width: int = 80) -> str:
    """For a sentence: without a kernel's arguments or an instruction's operands."""
    if len(text) > width:
        hlo = _HLO.fullmatch(text)
        text = hlo[1] if hlo and hlo[1] else op_type(text, "")
    return text if len(text) <= width else f"{text[: width // 2]}…{text[1 - width // 2 :]}"
