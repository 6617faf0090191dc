"""How each op's blame, calls and time per call differ between two sides."""

from typing import Any, NamedTuple

import numpy as np

from tb_timeline_plugin.analysis.compare.compared_steps import ComparedSteps
from tb_timeline_plugin.analysis.compare.uncertainty import DRIFT, Sample, margin
from tb_timeline_plugin.analysis.ops.names import matched_name, matched_names, renamed
from tb_timeline_plugin.analysis.remembered import remembered
from tb_timeline_plugin.analysis.steps.blame import IDLE, blame, owner_count, owners
from tb_timeline_plugin.analysis.steps.categories import CATEGORIES, Category, name_categories
from tb_timeline_plugin.analysis.work import Part, is_op, repeated_calls, step_column, work_in
from tb_timeline_plugin.model.columns import Column, Interner, in_blocks, join, sum_by
from tb_timeline_plugin.model.trace import PS_PER_US, SIDES, Side, Trace

IDLE_NAME = "(idle)"
CHANGE_COLUMNS = (
    *("name", "on", "category", "a_us", "b_us", "delta_us", "a_calls", "b_calls"),
    *("a_per_call_us", "b_per_call_us", "change", "within_noise", "a_name"),
)

# Stricter than the verdict's, because a table tests many ops at once.
_CONFIDENCE = 0.99
_MARKER = "\0marker"
_IDLE = "\0idle"


class OpCosts(NamedTuple):
    """A row for each owner that runs or is charged in a side's steps. Times are per step."""

    keys: list[tuple[Side, str]]
    names: list[str]
    category: Column
    blame: Column
    variance: Column
    calls: Column
    self_time: Column
    # Pairs of a row, and the id of a name that it stands for.
    member_row: Column
    member_name: Column


def op_costs(side: ComparedSteps) -> OpCosts:
    return _op_costs(side.trace, side.marker, side.chosen.tobytes())


@remembered
def _op_costs(trace: Trace, marker: str | None, chosen_bytes: bytes) -> OpCosts:
    charged, size = blame(trace, marker), owner_count(trace)
    chosen = np.frombuffer(chosen_bytes, np.int64)
    is_chosen = np.zeros(len(charged.offsets), bool)  # The last entry serves step -1.
    is_chosen[chosen] = True
    time = charged.time * np.repeat(is_chosen[:-1], np.diff(charged.offsets))
    mean = sum_by(charged.owner, time, size) / len(chosen)
    squares = np.bincount(charged.owner, np.square(time, dtype=float), size)
    variance = np.maximum(squares - len(chosen) * mean**2, 0) / max(len(chosen) - 1, 1)

    calls, self_time = np.zeros((2, size), np.int64)
    category = np.full(size, Category.IDLE, np.uint8)
    member_owner, member_name = [], []
    for side in SIDES:
        by_name, own_time, exists = _calls_by_name(trace, side, marker, is_chosen)
        of_name, names = owners(trace, side), np.flatnonzero(exists & is_op(trace))
        calls += sum_by(of_name[names], by_name[names], size)
        self_time += sum_by(of_name[names], own_time[names], size)
        category[of_name[names]] = name_categories(trace, side)[names]
        member_owner.append(of_name[names])
        member_name.append(names)
    used = np.flatnonzero((calls > 0) | (mean > 0))
    row = np.full(size, -1)
    row[used] = np.arange(len(used))
    member_row, name = row[join(member_owner)], join(member_name)
    member_row, name = member_row[member_row >= 0], name[member_row >= 0]

    # An op keeps its full name unless several names share its row.
    only_name, op = np.full(len(used), -1), trace.names.op[name]
    only_name[member_row] = op
    only_name[member_row[only_name[member_row] != op]] = -1
    index, on = np.divmod(used - 1, len(SIDES))
    # Idle's index is -1.
    texts = np.array([*matched_names(trace).text, IDLE_NAME], object)[index]
    stable = np.where(category[used] == Category.IDLE, np.array(_MARKER, object), texts)
    stable[used == IDLE], on[used == IDLE] = np.array(_IDLE, object), SIDES.index("host")
    keys = list(zip(map(SIDES.__getitem__, on.tolist()), stable.tolist(), strict=True))
    has_one_name = only_name >= 0
    name_ids = only_name[has_one_name]
    texts[has_one_name] = np.array(trace.names.text, object)[name_ids]
    per_step = (calls[used] / len(chosen), self_time[used] / len(chosen))
    return OpCosts(
        keys,
        texts.tolist(),
        category[used],
        mean[used],
        variance[used],
        *per_step,
        member_row,
        name,
    )


def _calls_by_name(
    trace: Trace, side: Side, marker: str | None, is_chosen: Column
) -> tuple[Column, Column, Column]:
    """Calls and self time in the chosen steps, and whether the side has the name at all."""
    work, size = work_in(trace, side, Part()), len(trace.names.text)
    step = step_column(trace, marker)[work.rows]
    shift = np.where(is_chosen, 0, size)
    calls, self_time = np.zeros((2, 2 * size), np.int64)
    for block in in_blocks(len(step)):
        bins = shift.take(step[block]) + work.name[block]
        calls += np.bincount(bins, minlength=2 * size)
        np.add.at(self_time, bins, work.self_time[block])
    repeats = repeated_calls(trace, work)
    repeated_cells = shift[step[repeats]] + work.name[repeats]
    np.subtract.at(calls, repeated_cells, 1)
    return calls[:size], self_time[:size], calls[:size] + calls[size:] > 0


def op_changes(a: ComparedSteps, b: ComparedSteps) -> tuple[dict[str, Any], dict[str, Any]]:
    """`CHANGE_COLUMNS`, largest change first, and each side's names for each row."""
    costs = op_costs(a), op_costs(b)
    keys, rows = _match(*costs)

    def spread(field: str) -> list[Column]:
        columns = [np.zeros(len(keys)) for _ in costs]
        for column, row, own in zip(columns, rows, costs, strict=True):
            column[row] = getattr(own, field)
        return columns

    time, variance, calls, self_time = map(spread, ("blame", "variance", "calls", "self_time"))
    per_call = [t / np.where(n > 0, n, np.nan) for t, n in zip(self_time, calls, strict=True)]
    delta = time[1] - time[0]
    samples = map(Sample, (len(a.chosen), len(b.chosen)), time, variance, strict=True)
    noise = margin(next(samples), next(samples), _CONFIDENCE)
    within_noise = np.full(len(keys), None, object)
    if noise is not None:
        within_noise[:] = (np.abs(delta) <= noise + DRIFT * (time[0] + time[1]) / 2).tolist()
    within_noise[delta == 0] = True

    before, after = np.full((2, len(keys)), None, object)
    category = np.full(len(keys), Category.IDLE, np.uint8)
    for texts, row, own in zip((before, after), rows, costs, strict=True):
        texts[row] = own.names
        category[row] = np.minimum(category[row], own.category)
    names, former = (
        np.array([*map(_common_name, before, after, strict=True)], object).reshape(-1, 2).T
    )
    order = np.argsort(names, kind="stable")
    order = order[np.lexsort((-(time[0] + time[1])[order], -np.abs(delta[order])))]
    change = _kind_of_change(time, calls, per_call, category == Category.IDLE)
    columns = {
        "name": names[order].tolist(),
        "on": [keys[row][0] for row in order.tolist()],
        "category": np.array(CATEGORIES, object)[category[order]].tolist(),
        "a_us": time[0][order] / PS_PER_US,
        "b_us": time[1][order] / PS_PER_US,
        "delta_us": delta[order] / PS_PER_US,
        "a_calls": calls[0][order],
        "b_calls": calls[1][order],
        "a_per_call_us": per_call[0][order] / PS_PER_US,
        "b_per_call_us": per_call[1][order] / PS_PER_US,
        "change": change[order].tolist(),
        "within_noise": within_noise[order].tolist(),
        "a_name": former[order].tolist(),
    }
    place = np.argsort(order).astype(np.int32)
    members = {
        side: {"row": place[row[own.member_row]], "name_id": own.member_name}
        for side, row, own in zip("ab", rows, costs, strict=True)
    }
    return columns, members


def _match(a: OpCosts, b: OpCosts) -> tuple[list[tuple[Side, str]], list[Column]]:
    """The ops of both sides, and the place among them of each side's rows."""
    in_a, in_b = set(a.keys), set(b.keys)
    only = in_a - in_b, in_b - in_a
    former = {
        (side, new): (side, old)
        for side in SIDES
        for new, old in renamed(*([n for on, n in keys if on == side] for keys in only)).items()
    }
    keys = Interner[tuple[Side, str]]()
    rows = [keys.column(a.keys), keys.column(former.get(key, key) for key in b.keys)]
    return list(keys), rows


def _common_name(in_a: str | None, in_b: str | None) -> tuple[str | None, str | None]:
    """What to call an op, and what A calls it if that is something else."""
    if in_a is None or in_b is None or in_a == in_b:
        return in_a if in_b is None else in_b, None
    stable = matched_name(in_b)
    return (stable, None) if stable == matched_name(in_a) else (in_b, in_a)


def _kind_of_change(
    time: list[Column], calls: list[Column], per_call: list[Column], is_idle: Column
) -> Column:
    """The main reason why an op's blame moved."""
    direction = np.sign(time[1] - time[0])
    with np.errstate(divide="ignore", invalid="ignore"):
        by_calls, by_speed, by_blame = (np.log(b / a) for a, b in (calls, per_call, time))
    absent = [(t == 0) & (n == 0) & ~is_idle for t, n in zip(time, calls, strict=True)]
    # Blame that moves far more than the op's own time does has moved because of overlap.
    enough = np.where(np.isfinite(by_blame), np.abs(by_blame) / 3, np.log(2))
    by_speed[~np.isfinite(by_speed)] = 0
    by_calls = np.nan_to_num(by_calls)
    speed_explains = (by_speed * direction >= enough) & (direction != 0)
    calls_lead = by_calls * direction >= np.maximum(enough, by_speed * direction)
    calls_explain = (np.abs(by_calls) > DRIFT) & (calls_lead | (direction == 0))
    reasons = {
        "new": absent[0],
        "gone": absent[1],
        "more_calls": calls_explain & ~is_idle & (by_calls > 0),
        "fewer_calls": calls_explain & ~is_idle,
        "same": direction == 0,
        "slower": (speed_explains | is_idle) & (direction > 0),
        "faster": speed_explains | is_idle,
        "less_overlap": direction > 0,
    }
    return np.select(list(reasons.values()), list(reasons), "more_overlap")
