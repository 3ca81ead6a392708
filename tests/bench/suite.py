"""What a suite is, and what it is given."""

import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from .desktop import Desktop
from .report import Report


@dataclass(frozen=True)
class Run:
    desktop: Desktop
    report: Report
    with_peers: bool
    suite_name: str
    chosen_cases: Sequence[str]

    def cases(self) -> Iterator[str]:
        for case in self.chosen_cases:
            print(f"measuring {self.suite_name}:{case}", file=sys.stderr, flush=True)
            yield case


@dataclass(frozen=True)
class Suite:
    name: str
    cases: Sequence[str]
    measure: Callable[[Run], None]
