"""Timing one way of doing one case, and proving each time that the job was done."""

import dataclasses
import time
from collections.abc import Callable, Iterator

from ...timing import Failure, Outcome, Timing, attempt, wait_for
from .case import CLI, MCP, Case, Way
from .reference import can_skip_settling
from .scene import Scene

NO_WAIT = " --no-wait"
# Trials go on, with their setting up, for this long. The first only warms up, if there are others.
SECONDS = {CLI: 0.3, MCP: 0.3}
PEER_SECONDS = 0.2
MOST_TRIALS = 12
# A call is made at least three times, or fewer if it has taken this long in all.
ENOUGH_MS = 400
DONE_SECONDS = 1


def timed(call: Callable[[], object]) -> tuple[str, float]:
    started = time.perf_counter()
    reply = call()
    return str(reply), (time.perf_counter() - started) * 1000


def prove(scene: Scene, case: Case) -> float:
    """Gives the time for which the job was still undone after the reply."""
    late_ms = 0.0
    if case.already and not scene.do(case.already):
        raise Failure("the job was not done at the reply")
    if (done := case.done) and not scene.do(done):
        _, late_ms = timed(
            lambda: wait_for("the job to be done", lambda: scene.do(done), DONE_SECONDS, 0.001)
        )
    if case.shows and (expected := str(scene.fill(case.shows))) not in scene.reply:
        raise Failure(f'the reply lacks "{expected[:40]}"')
    return late_ms


def trial(scene: Scene, case: Case, way: Way, size: int) -> tuple[float, float]:
    """The time of the call alone, and with the read that a peer needs to tell what came of it."""
    scene.begin_trial(size)
    with scene.leftovers:
        try:
            scene.do(*case.before)
            scene.reply, ms = timed(scene.ready(way))
            if way.is_floor:
                return ms, ms
            ms += prove(scene, case)
            reads = case.reads or can_skip_settling(case.job.command)
            return ms, ms + (timed(scene.driver.read)[1] if reads and not is_ours(way) else 0)
        finally:
            attempt(lambda: scene.do(*case.after))


def is_ours(way: Way) -> bool:
    return way.tool in (CLI, MCP)


def trials(scene: Scene, case: Case, way: Way, size: int) -> tuple[Outcome, Outcome]:
    stop_at = time.monotonic() + SECONDS.get(way.tool, PEER_SECONDS)
    samples: list[tuple[float, float]] = []
    try:
        while len(samples) < MOST_TRIALS:
            samples.append(trial(scene, case, way, size))
            is_enough = len(samples) >= 3 or sum(whole for _, whole in samples) > ENOUGH_MS
            if is_enough and time.monotonic() > stop_at:
                break
    except Failure as failure:
        return failure, failure
    bare, whole = zip(*samples[1:] or samples, strict=True)
    return Timing(list(bare)), Timing(list(whole))


def outcomes(scene: Scene, case: Case, size: int) -> Iterator[tuple[str, str, Outcome]]:
    """Each figure with its row's title and its tool's label."""
    has_two_rows = can_skip_settling(case.job.command)
    for way in scene.driver.ways(case.job):
        if is_ours(way):
            scene.driver.forget_refs()
        bare, whole = trials(scene, case, way, size)
        yield case.title, way.label, whole
        if has_two_rows and is_ours(way):
            hasty = dataclasses.replace(way, arguments={**way.arguments, "no_wait": True})
            bare = trials(scene, case, hasty, size)[0]
        if has_two_rows:
            yield case.title + NO_WAIT, way.label, bare
