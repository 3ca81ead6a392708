"""Markdown tables of figures and targets."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from .timing import Failure, Timing


@dataclass(frozen=True)
class Verdict:
    figure: str
    target: str
    met: bool

    def __str__(self) -> str:
        return f"{self.figure} ({self.target}: {'met' if self.met else '**missed**'})"


# None is something that was not measured.
Cell = str | int | Timing | Failure | Verdict | None


def at_least(ratio: float | None, target: float) -> Verdict | None:
    return None if ratio is None else Verdict(f"{ratio:.1f}x", f"≥ {target:g}x", ratio >= target)


def at_most(ratio: float | None, target: float) -> Verdict | None:
    return None if ratio is None else Verdict(f"{ratio:.2f}x", f"≤ {target:g}x", ratio <= target)


def time_ratio(numerator: Cell, denominator: Cell) -> float | None:
    if isinstance(numerator, Timing) and isinstance(denominator, Timing):
        return numerator.ms / denominator.ms
    return None


def render(cell: Cell) -> str:
    match cell:
        case None:
            return "-"
        case Timing(samples_ms=samples):
            return f"{cell.ms:,.{1 if cell.ms < 100 else 0}f} ms (n={len(samples)})"
        case int():
            return f"{cell:,}"
        case _:
            return " ".join(str(cell).split()).replace("|", r"\|")


class Report:
    def __init__(self) -> None:
        self.verdicts: list[Verdict] = []
        self.failures = 0

    def table(
        self, title: str, note: str, header: Sequence[str], rows: Iterable[Sequence[Cell]]
    ) -> None:
        body = list(rows)
        if not body:
            return
        cells = [cell for row in body for cell in row]
        self.verdicts += [cell for cell in cells if isinstance(cell, Verdict)]
        self.failures += sum(isinstance(cell, Failure) for cell in cells)
        print(f"\n## {title}\n\n{note}\n")
        for row in [header, ["---"] * len(header), *body]:
            print(f"| {' | '.join(map(render, row))} |", flush=True)

    def summary(self) -> str:
        met = sum(verdict.met for verdict in self.verdicts)
        return (
            f"Targets: {met} met, {len(self.verdicts) - met} missed. "
            f"Cells where a measurement failed, the peers' included: {self.failures}."
        )
