"""Whether a difference between two sets of steps is more than noise."""

from statistics import NormalDist
from typing import Literal, NamedTuple

import numpy as np

from tb_timeline_plugin.model.columns import Column

Verdict = Literal["slower", "faster", "same", "unclear"]

CONFIDENCE = 0.95
# Identical runs differ by about this share, and no number of steps from one run reveals it.
DRIFT = 0.02
# Two sides are the same only if the interval rules out a change of this share.
SAME_WITHIN = 0.05
# Fewer steps say too little about their own scatter.
MIN_STEPS = 3

_BATCHES = 20


class Sample(NamedTuple):
    """Of one quantity, or of a column of them, over the same steps."""

    steps: int
    mean: Column
    variance: Column


class Judgement(NamedTuple):
    verdict: Verdict
    # For the change in the mean. None with too few steps.
    interval: tuple[float, float] | None


def judge(a: Column, b: Column) -> Judgement:
    """Said of the step times `b`."""
    first, second = _sample(a), _sample(b)
    if (half_width := margin(first, second, CONFIDENCE)) is None:
        return Judgement("unclear", None)
    change, scale = second.mean - first.mean, (first.mean + second.mean) / 2
    low, high = float(change - half_width), float(change + half_width)
    verdict: Verdict = "unclear"
    if low > DRIFT * scale:
        verdict = "slower"
    elif high < -DRIFT * scale:
        verdict = "faster"
    elif max(-low, high) <= SAME_WITHIN * scale:
        verdict = "same"
    return Judgement(verdict, (low, high))


def _sample(times: Column) -> Sample:
    """Slow spells make neighbouring steps alike, so a long run counts as a few batches."""
    times = times.astype(float)
    count, variance = len(times), times.var(ddof=min(len(times) - 1, 1))
    if count >= 3 * _BATCHES:
        means = np.array([batch.mean() for batch in np.array_split(times, _BATCHES)])
        variance = max(variance, means.var(ddof=1) * count / _BATCHES)
    return Sample(count, np.asarray(times.mean()), np.asarray(variance))


def margin(a: Sample, b: Sample, confidence: float) -> Column | None:
    """Half the width of Welch's interval. A side with too few steps borrows the other's scatter."""
    few, many = sorted((a, b), key=lambda sample: sample.steps)
    if many.steps < MIN_STEPS:
        return None
    of_many = many.variance / many.steps
    if few.steps < MIN_STEPS:
        of_few = np.maximum(few.variance, many.variance) / few.steps
        freedom = np.asarray(many.steps - 1.0)
    else:
        of_few = few.variance / few.steps
        weight = np.divide(
            of_few, of_few + of_many, out=np.zeros(np.shape(of_few)), where=of_few > 0
        )
        freedom = 1 / (weight**2 / (few.steps - 1) + (1 - weight) ** 2 / (many.steps - 1))
    return t_quantile((1 + confidence) / 2, freedom) * np.sqrt(of_few + of_many)


def t_quantile(probability: float, freedom: Column) -> Column:
    """Student's, by the series of Abramowitz and Stegun 26.7.5."""
    z = NormalDist().inv_cdf(probability)
    terms = (
        z,
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    )
    return np.polynomial.polynomial.polyval(1 / freedom, terms)
