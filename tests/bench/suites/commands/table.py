"""The figures of one side as a table, worst first."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field

from ...report import Cell, Report, time_ratio
from ...timing import Failure, Outcome, Timing
from .case import CLI, FLOOR, MCP, Case

NOTE = (
    "Median milliseconds at the usual size → at ten times that. A ratio is our time over that of "
    "the quickest peer that did the job, so below 1 is ahead. A floor stands in where there is no "
    "peer. Where our reply lists what changed, a peer's time includes its next read."
)
HEADER = ["Command", "What grows", CLI, MCP, "Peer or floor", "Its time", "CLI ratio", "MCP ratio"]


def figure(number: float | None) -> str:
    if number is None:
        return "-"
    return f"{number:,.{2 if number < 1 else 1 if number < 10 else 0}f}"


def time_of(outcome: Outcome | None) -> str:
    return "failed" if isinstance(outcome, Failure) else figure(outcome.ms if outcome else None)


def across(texts: Iterable[str]) -> str:
    listed = list(texts)
    return "-" if set(listed) == {"-"} else " → ".join(listed)


@dataclass
class Row:
    title: str
    case: Case
    # By the tool's label and the size.
    outcomes: dict[tuple[str, int], Outcome] = field(default_factory=dict)

    def add(self, label: str, size: int, outcome: Outcome) -> None:
        """Of a tool's ways, the quickest that works is kept."""
        candidates = [self.outcomes.get((label, size), outcome), outcome]
        self.outcomes[label, size] = min(
            candidates, key=lambda each: each.ms if isinstance(each, Timing) else math.inf
        )

    def rival(self, size: int) -> tuple[str, Timing | None]:
        timings = [
            (label, outcome)
            for (label, at), outcome in self.outcomes.items()
            if at == size and label not in (CLI, MCP) and isinstance(outcome, Timing)
        ]
        if not timings:
            return "-", None
        return min(timings, key=lambda entry: (entry[0].startswith(FLOOR), entry[1].ms))

    def ratios(self, label: str) -> list[float | None]:
        return [
            time_ratio(self.outcomes.get((label, size)), self.rival(size)[1])
            for size in self.case.sizes
        ]

    def badness(self) -> float:
        ours = (outcome for (label, _), outcome in self.outcomes.items() if label in (CLI, MCP))
        if any(isinstance(outcome, Failure) for outcome in ours):
            return math.inf
        return max(ratio or 0 for ratio in self.ratios(CLI) + self.ratios(MCP))

    def cells(self) -> list[Cell]:
        growth, sizes = self.case.growth, self.case.sizes
        labels, timings = zip(*map(self.rival, sizes), strict=True)
        return [
            self.title.removeprefix("browser "),
            f"{growth.usual:,} {growth.unit}" if growth else "nothing",
            *(across(time_of(self.outcomes.get((w, size))) for size in sizes) for w in (CLI, MCP)),
            across(dict.fromkeys(labels)),
            across(map(time_of, timings)),
            *(across(map(figure, self.ratios(label))) for label in (CLI, MCP)),
        ]


def print_tables(report: Report, title: str, rows: Iterable[Row]) -> None:
    ranked = sorted(rows, key=Row.badness, reverse=True)
    report.table(title, NOTE, HEADER, (row.cells() for row in ranked))
    # One failure of a peer's stands in both rows of an action.
    failures: dict[Failure, list[Cell]] = {}
    for row in ranked:
        for (label, size), outcome in row.outcomes.items():
            if isinstance(outcome, Failure):
                failures.setdefault(outcome, [row.title, size, label, outcome])
    header = ["Command", "Size", "Tool", "Why"]
    report.table(f"{title}: not timed", "These failed or hung.", header, failures.values())
