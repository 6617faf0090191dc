"""Made-up training runs whose right answers are known."""

import numpy as np

from tests.support import span, step

OPS = {"load_batch": 100, "aten::conv": 300, "aten::mm": 250, "aten::relu": 150, "aten::sum": 200}


def run_of(steps):
    """Each step is a list of (name, microseconds), which run one after another."""
    events, now = [], 0
    for number, ops in enumerate(steps):
        began = now
        for name, duration in ops:
            events.append(span(name, now, duration))
            now += duration
        events.insert(len(events) - len(ops), step(number, began, now - began))
    return events


def noisy_steps(random, slow_op=None, drift=0.0, count=30):
    """Step times scatter by 5%, part shared by a step's ops and part each op's own.

    `slow_op` adds 10% to the step.
    """
    base = np.array([time + 100 * (name == slow_op) for name, time in OPS.items()])
    own = random.normal(0, 0.0632, (count, len(OPS)))
    times = base * (1 + drift) * (1 + random.normal(0, 0.04, (count, 1)) + own)
    return [list(zip(OPS, row, strict=True)) for row in np.rint(times).astype(int).tolist()]


def steps_lasting(*durations, name="work"):
    return run_of([[(name, duration)] for duration in durations])
