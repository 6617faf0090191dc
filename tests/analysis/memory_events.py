"""Memory events as PyTorch writes them."""

from itertools import accumulate

from tests.support import span, step


def memory_event(ts, change, address=0, total=None, device=0):
    args = {"Bytes": change, "Addr": address, "Device Type": 1, "Device Id": device}
    args |= {} if total is None else {"Total Allocated": total}
    return {"ph": "i", "s": "t", "name": "[memory]", "ts": ts, "pid": 1, "tid": 1, "args": args}


def leaking_steps(leak):
    """Six steps of 100 µs on top of 1,000 earlier bytes. The first also makes lasting state."""
    spans, changes = [span("aten::zeros", 5, 10)], [(10, 4096, 1)]
    for index in range(6):
        at = 100 * index
        spans += [step(index + 1, at, 100), span("aten::clone", at + 20, 10)]
        spans += [span("aten::conv2d", at + 40, 40)]
        changes += [(at + 25, leak, 10 + index)] * (leak > 0)
        changes += [(at + 50, 2048, 2), (at + 90, -2048, 2)]
    totals = accumulate(change for _, change, _ in changes)
    rows = zip(changes, totals, strict=True)
    return spans + [memory_event(*change, 1000 + total) for change, total in rows]
