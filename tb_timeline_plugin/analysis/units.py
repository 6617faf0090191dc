"""Between the model's picoseconds and the microseconds that users see."""

from tb_timeline_plugin.model.trace import PS_PER_US

_FARTHEST_PS = 2**62 + 2**61 + 2**60


def to_us(picoseconds: int) -> float:
    return int(picoseconds) / PS_PER_US


def to_ps(microseconds: float) -> int:
    return round(max(-_FARTHEST_PS, min(microseconds * PS_PER_US, _FARTHEST_PS)))
