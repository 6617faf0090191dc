"""Step time and communication for each rank, and the rank that the others wait for.

A collective ends at about the same time everywhere, so the rank that joins last spends the least
time in it. That needs no common clock.
"""

from typing import Any

import numpy as np

from tb_timeline_plugin.errors import ProfileError
from tb_timeline_plugin.model.columns import Column
from tb_timeline_plugin.model.digest import Digest
from tb_timeline_plugin.model.steps import step_keys
from tb_timeline_plugin.model.trace import PS_PER_US

# A straggler is last in most steps, and costs the others this share of a step.
_MIN_SHARE_OF_STEPS = 2 / 3
_MIN_SHARE_OF_TIME = 0.05


def rank_table(outcomes: dict[str, Digest | str]) -> dict[str, Any]:
    """Takes each rank's digest or error. Times are means over the steps that all ranks share."""
    digests = {label: each for label, each in outcomes.items() if isinstance(each, Digest)}
    failed = [{"rank": label, "error": e} for label, e in outcomes.items() if isinstance(e, str)]
    if not digests:
        raise ProfileError(failed[0]["error"])
    labels, ranks = list(digests), list(digests.values())
    positions = [
        {key: index for index, key in enumerate(step_keys(each.number.tolist()))} for each in ranks
    ]
    common = [key for key in positions[0] if all(key in own for own in positions)]
    chosen = [[own[key] for key in common] or list(own.values()) for own in positions]

    def per_rank(field: str) -> list[Column]:
        return [getattr(each, field)[rows] for each, rows in zip(ranks, chosen, strict=True)]

    duration, communication, exposed, counts = map(
        per_rank, ("duration", "communication", "exposed", "collectives")
    )
    rows = [
        {
            "rank": label,
            "host": ranks[index].host,
            "step_us": duration[index].mean() / PS_PER_US,
            "communication_us": communication[index].mean() / PS_PER_US,
            "exposed_us": exposed[index].mean() / PS_PER_US,
            "waiting_us": None,
            "last_in": None,
        }
        for index, label in enumerate(labels)
    ]
    answer: dict[str, Any] = {"straggler": None, "typical": None, "failed": failed}
    answer["steps"] = [number for number, _ in common]
    if len(ranks) < 2 or not common:
        answer["verdict"] = (
            "No step was recorded on two or more ranks alike, so no straggler can be named."
        )
    elif not all(each.any() for each in counts):
        answer["verdict"] = "Not every rank recorded collectives, so no straggler can be named."
    else:
        answer |= _find_straggler(
            rows, np.array(communication), np.array(duration), np.array(counts)
        )
    return answer | {"ranks": [{key: _plain(value) for key, value in row.items()} for row in rows]}


def _find_straggler(
    rows: list[dict[str, Any]], communication: Column, duration: Column, counts: Column
) -> dict[str, Any]:
    """The matrices have a row for each rank and a column for each step."""
    waiting = communication - communication.min(axis=0)
    last_in = (waiting == 0).sum(axis=1)
    for row, waited, times in zip(rows, waiting.mean(axis=1), last_in, strict=True):
        row["waiting_us"], row["last_in"] = waited / PS_PER_US, times

    suspect = int(np.lexsort((waiting.sum(axis=1), -last_in))[0])
    others = np.delete(np.arange(len(rows)), suspect)
    typical = others[np.argsort(waiting[others].sum(axis=1))[len(others) // 2]]
    lead = communication[typical] - communication[suspect]
    share = float(np.median(lead / np.maximum(duration[typical], 1)))
    steps = duration.shape[1]
    if (counts != counts[0]).any(axis=0).mean() > 0.5:
        verdict = "The ranks run different collectives, so their waits cannot be compared."
    elif last_in[suspect] < _MIN_SHARE_OF_STEPS * steps or share < _MIN_SHARE_OF_TIME:
        verdict = "No rank holds the others up step after step."
    else:
        name = rows[suspect]["rank"]
        return {
            "straggler": name,
            "typical": rows[typical]["rank"],
            "verdict": f"The others wait for {name}. It is the last to reach the collectives in "
            f"{last_in[suspect]} of {steps} steps, and a typical rank waits {share:.0%} of a step.",
        }
    return {"verdict": verdict}


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value
