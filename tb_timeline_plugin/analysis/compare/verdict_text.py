"""A comparison in words."""

from typing import Any

import numpy as np

from tb_timeline_plugin.analysis.compare.uncertainty import CONFIDENCE, DRIFT, MIN_STEPS
from tb_timeline_plugin.analysis.ops.names import short_name

_UNITS = (("s", 1e6), ("ms", 1e3), ("µs", 1), ("ns", 1e-3))
_CATEGORY_WORDS = {"copy": "copies", "host": "other host work", "idle": "idle or untraced time"}


def duration_text(microseconds: float) -> str:
    rounded = float(f"{microseconds:.3g}")
    unit, size = next((each for each in _UNITS if abs(rounded) >= each[1]), _UNITS[-1])
    return f"{rounded / size:g} {unit}" if rounded else "0"


def percent_text(percent: float, sign: str = "") -> str:
    return f"{percent:{sign},.{1 if abs(percent) < 9.95 else 0}f}%"


def headline(result: dict[str, Any], marked: bool, device_us: list[float]) -> str:
    a, b, percent = result["a_step_us"], result["b_step_us"], result["delta_percent"]
    times = f"{duration_text(a)} to {duration_text(b)}{' a step' * marked}"
    amount = duration_text(abs(b - a)) if percent is None else percent_text(abs(percent))
    if device_us:
        device = " to ".join(map(duration_text, device_us))
        changes = f"the host went from {times}, the device from {device}"
        return f"The steps do not wait for the device: {changes}."
    if result["verdict"] == "same":
        return f"B is the same as A within noise, {times}."
    if result["verdict"] != "unclear":
        # "75% faster" is easily misread.
        is_far = b > 0 and a >= 2 * b
        change = f"{a / b:,.1f} times as fast" if is_far else f"{amount} {result['verdict']}"
        return f"B is {change}, {times}."
    reason = "too few" if result["interval_us"] is None else "too few or too uneven"
    took = f"{amount} {'longer' if b > a else 'less'}" if a != b else "as long"
    return f"B took {took}, {times}, but the steps are {reason} to tell whether that is real."


def cause(result: dict[str, Any], ops: dict[str, Any]) -> str:
    """The op that did most to move the step the way it went."""
    change = result["delta_us"]
    towards = np.asarray(ops["delta_us"]) * np.sign(change)
    if result["verdict"] == "same" or not change or not len(towards):
        return ""
    row = int(towards.argmax())
    amount, name = float(towards[row]), short_name(ops["name"][row])
    if ops["category"][row] == "idle":
        name = _CATEGORY_WORDS["idle"]
    if amount > abs(change) * 1.005:
        verb = "adds" if change > 0 else "saves"
        return f"{name} alone {verb} {duration_text(amount)}, and other changes offset part of it."
    most = max(result["categories"], key=lambda each: each["delta_us"] * change)
    if amount >= abs(change) / 2 or abs(most["delta_us"]) <= amount * 1.005:
        return f"{duration_text(amount)} of that is {name}."
    words = _CATEGORY_WORDS.get(most["name"], most["name"])
    return (
        f"The largest part is {words}, {duration_text(abs(most['delta_us']))} over several ops. "
        f"The op that {'adds' if change > 0 else 'saves'} most is {name}, {duration_text(amount)}."
    )


def confidence(result: dict[str, Any]) -> str:
    if result["interval_us"] is None:
        return f"An interval needs {MIN_STEPS} steps or more on one side."
    if percents := result["interval_percent"]:
        low, high = (percent_text(each, "+") for each in percents)
    else:
        low, high = map(duration_text, result["interval_us"])
    return (
        f"{CONFIDENCE:.0%} interval: {low} to {high}. "
        f"Up to {DRIFT:.0%} is put down to drift between identical runs."
    )
