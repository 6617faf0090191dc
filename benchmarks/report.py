"""The rows of results, and their Markdown tables."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from benchmarks.harness import Sample, median


@dataclass
class Row:
    work: str
    ours: Sample
    peer: str = ""
    theirs: Sample | None = None

    def cells(self) -> dict[str, str]:
        ratio = f"{self.theirs.seconds / self.ours.seconds:.3g}x" if self.theirs else ""
        ours = {"Work": self.work, "Timeline": describe(self.ours)}
        return ours | {"Peer": f"{self.peer} {describe(self.theirs)}".strip(), "Ratio": ratio}


@dataclass
class FeatureRow:
    """One input through one interface. None stands for what does not apply to it."""

    interface: str
    input: str
    samples: dict[str, Sample | None]

    def cells(self) -> dict[str, str]:
        return {self.interface: self.input} | {k: describe(v) for k, v in self.samples.items()}


def describe(sample: Sample | None) -> str:
    if sample is None:
        return ""
    seconds = sample.seconds
    time = f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.{seconds < 0.01:d}f} ms"
    return time + (f", {sample.peak_mb:,.0f} MB" if sample.peak_mb else "")


def print_tables(rows: Iterable[Row | FeatureRow]) -> None:
    """Each row as it comes. One with other columns begins a new table."""
    heading = None
    for cells in (row.cells() for row in rows):
        if heading != list(cells):
            heading = list(cells)
            print(f"\n| {' | '.join(heading)} |\n{'|---' * len(heading)}|")
        print(f"| {' | '.join(cells.values())} |", flush=True)


def side_by_side(
    work: str, repeats: int, ours: Callable[[], Sample], peer: str, theirs: Callable[[], Sample]
) -> Row:
    """In turn, so that a drift in the machine's speed falls on both."""
    our_samples, their_samples = zip(*((ours(), theirs()) for _ in range(repeats)), strict=True)
    return Row(work, median(our_samples), peer, median(their_samples))
