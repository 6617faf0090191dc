"""Seeded Chrome JSON in shapes and sizes that the recorded inputs lack."""

import gzip
import json
import random
import re
import shutil
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path

from benchmarks.inputs.recordings import prepared, recorded

Shape = Callable[[random.Random], Iterator[str]]


def kernel_name(index: int) -> str:
    functor = f"at::native::Functor{index % 300}<c10::BFloat16>"
    return f"void at::native::vectorized_elementwise_kernel<4, {functor}, {'T, ' * 60}>"


def _span(
    name: str, ts: float, dur: float, cat: str, pid: int = 1, tid: int = 1, args: str = ""
) -> str:
    times = f'"ts": {7e12 + ts:.3f}, "dur": {dur:.3f}'
    place = f'"pid": {pid}, "tid": {tid}'
    return f'{{"ph": "X", "cat": "{cat}", "name": "{name}", {place}, {times}, "args": {{{args}}}}}'


def _flow(phase: str, flow_id: int, ts: float, pid: int, tid: int) -> str:
    place = f'"pid": {pid}, "tid": {tid}, "ts": {7e12 + ts:.3f}'
    return (
        f'{{"ph": "{phase}", "id": {flow_id}, {place}, "cat": "ac2g", "name": "ac2g", "bp": "e"}}'
    )


def gpu(rng: random.Random) -> Iterator[str]:
    """Long kernel names, and a flow for every launch."""
    for index in range(10**9):
        ts, ids = index * 20, f'"External id": {index}, "correlation": {index}'
        if index % 1000 == 0:
            yield _span(f"ProfilerStep#{index // 1000}", ts, 20_000, "user_annotation")
        is_collective = index % 50 == 49
        name = "ncclDevKernel_AllReduce" if is_collective else kernel_name(index)
        stream = 20 if is_collective else 7
        yield _span(f"aten::op{index % 80}", ts + 1, 12, "cpu_op", args='"Input Dims": [[64, 512]]')
        yield _span("cudaLaunchKernel", ts + 3, 5, "cuda_runtime", args=ids)
        yield _flow("s", index, ts + 3, 1, 1)
        yield _span(
            name, ts + 30, rng.uniform(2, 19), "kernel", 0, stream, f'{ids}, "grid": [8, 1, 1]'
        )
        yield _flow("f", index, ts + 30, 0, stream)


def deep_stacks(rng: random.Random) -> Iterator[str]:
    for call in range(10**9):
        for level in range(rng.randint(150, 200)):
            name = f"model.py({level}): layer"
            yield _span(name, call * 500 + level, 450 - 2 * level, "python_function")


def distinct_names(rng: random.Random) -> Iterator[str]:
    for index in range(10**9):
        if index % 100_000 == 0:
            yield _span(f"ProfilerStep#{index // 100_000}", index * 5, 500_000, "user_annotation")
        name = f"model/block_{index % 100_000}/attention/einsum"
        yield _span(name, index * 5, rng.uniform(1, 4), "cpu_op")


def many_tracks(rng: random.Random) -> Iterator[str]:
    for index in range(10**9):
        turn, tid = divmod(index, 2000)
        yield _span(f"task{index % 40}", turn * 100, 90, "cpu_op", tid=tid)
        yield _span("inner", turn * 100 + 5, rng.uniform(1, 80), "cpu_op", tid=tid)


def many_steps(rng: random.Random) -> Iterator[str]:
    for number in range(10**9):
        yield _span(f"ProfilerStep#{number}", number * 1000, 1000, "user_annotation")
        for index in range(99):
            yield _span(f"op{index}", number * 1000 + index * 10, rng.uniform(1, 9), "cpu_op")


def overlapping(rng: random.Random) -> Iterator[str]:
    for index in range(10**9):
        yield _span(f"op{index % 200}", index * 3, rng.uniform(1, 60), "cpu_op", tid=index % 2)


def allocations(rng: random.Random) -> Iterator[str]:
    """In PyTorch's form: each op allocates or frees one of about 10,000 live blocks."""
    live: dict[int, int] = {}
    total = 0
    for index in range(10**9):
        address = 512 * rng.randint(1, 20_000)
        change = -live.pop(address, 0) or live.setdefault(address, rng.randint(1, 1 << 20))
        total += change
        args = {"Bytes": change, "Total Allocated": total, "Addr": address}
        args |= {"Total Reserved": 0, "Device Type": 1, "Device Id": 0, "Ev Idx": index}
        place = {"pid": 1, "tid": 1, "ts": 4 * index}
        yield json.dumps({"ph": "X", "name": f"aten::op{index % 200}", "dur": 3, **place})
        place["ts"] += 1
        yield json.dumps({"ph": "i", "name": "[memory]", "args": args, **place})


SHAPES: dict[str, Shape] = {
    "GPU kernels with flows": gpu,
    "Stacks 200 deep": deep_stacks,
    "100,000 distinct names": distinct_names,
    "2,000 tracks": many_tracks,
    "10,000 steps": many_steps,
    "Partly overlapping slices": overlapping,
    "500,000 memory events": allocations,
}


def write_events(path: Path, events: Iterable[str], top_level: str = "") -> None:
    with path.open("w") as file:
        file.write(f'{{{top_level}"traceEvents": [\n')
        file.writelines(f"{event},\n" for event in events)
        file.write("{}]}")


def shaped(shape: Shape, events: int) -> Path:
    def make(folder: Path) -> None:
        write_events(folder / "worker0.1.pt.trace.json", islice(shape(random.Random(0)), events))

    return prepared(f"{shape.__name__}-{events}", make)


def ranks(count: int, events: int) -> Path:
    def make(folder: Path) -> None:
        for rank in range(count):
            top_level = f'"distributedInfo": {{"rank": {rank}}}, "baseTimeNanoseconds": {10**18}, '
            path = folder / f"worker{rank}.1.pt.trace.json"
            write_events(path, islice(gpu(random.Random(rank)), events), top_level)

    return prepared(f"ranks-{count}-{events}", make)


def many_runs(count: int) -> Path:
    def make(folder: Path) -> None:
        for run in range(count):
            capture = folder / f"sweep{run // 100}/trial{run}/plugins/profile/2026_01_01_00_00_00"
            capture.mkdir(parents=True)
            write_events(capture / "host.trace.json", islice(gpu(random.Random(run)), 5))

    return prepared(f"runs-{count}", make)


def gzipped(logdir: Path) -> Path:
    def make(folder: Path) -> None:
        (path,) = logdir.glob("*.json")
        with path.open("rb") as plain, gzip.open(folder / f"{path.name}.gz", "wb", 6) as packed:
            shutil.copyfileobj(plain, packed)

    return prepared(f"{logdir.name}-gzip", make)


def repeated_torch(times: int) -> Path:
    """PyTorch's 1 M events, again and again with later times and ids. It cannot record so many."""

    def make(folder: Path) -> None:
        (path,) = recorded("torch", 1_000_000).glob("*.json")
        head, opening, rest = path.read_bytes().partition(b'"traceEvents": [')
        body, closing, tail = rest.rpartition(b"]")
        parts = re.split(rb'("ts": |"id": |ProfilerStep#)(\d+)', body)
        numbers = list(map(int, parts[2::3]))
        strides = [{b'"ts": ': 10**7, b'"id": ': 10**7}.get(key, 1000) for key in parts[1::3]]
        with (folder / path.name).open("wb") as file:
            file.write(head + opening)
            for turn in range(times):
                parts[2::3] = [
                    b"%d" % (n + turn * s) for n, s in zip(numbers, strides, strict=True)
                ]
                file.write(b"," * (turn > 0) + b"".join(parts))
            file.write(closing + tail)

    return prepared(f"torch-1000000-times-{times}", make)
