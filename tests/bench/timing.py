"""Timing, waiting, and the failure that stands in for a time."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

T = TypeVar("T")


class Failure(Exception):
    """A measurement that could not be made. Its message takes the figure's place in the report."""


@dataclass(frozen=True)
class Timing:
    samples_ms: list[float]
    output: str = ""

    @property
    def ms(self) -> float:
        return statistics.median_low(self.samples_ms)

    @property
    def size(self) -> int:
        return len(self.output.encode())


Outcome = Timing | Failure


@dataclass(frozen=True)
class Repeats:
    """At least `least` runs, then more up to `most` while `seconds` have not passed."""

    least: int
    most: int
    seconds: float


ONCE = Repeats(1, 1, 0)
QUICK_CALL = Repeats(5, 21, 2)
SLOW_CALL = Repeats(2, 5, 2)


def attempt(measurement: Callable[[], T]) -> T | Failure:
    try:
        return measurement()
    except Failure as failure:
        return failure


def measure(
    call: Callable[[], str], repeats: Repeats, prepare: Callable[[], object] = lambda: None
) -> Outcome:
    """Times `call`, keeping its last output. `prepare` runs before each call, off the clock."""
    samples: list[float] = []
    stop_at = time.monotonic() + repeats.seconds
    try:
        while True:
            prepare()
            started = time.perf_counter()
            output = call()
            samples.append((time.perf_counter() - started) * 1000)
            out_of_time = len(samples) >= repeats.least and time.monotonic() > stop_at
            if out_of_time or len(samples) == repeats.most:
                return Timing(samples, output)
    except Failure as failure:
        return failure


def wait_for(what: str, probe: Callable[[], T | None], seconds: float, interval: float = 0.02) -> T:
    """Polls until `probe` gives something true."""
    deadline = time.monotonic() + seconds
    while not (found := probe()):
        if time.monotonic() > deadline:
            raise Failure(f"waited {seconds:g} s for {what}")
        time.sleep(interval)
    return found
