"""Reading real apps: time, first call, bytes and completeness."""

import functools
import statistics
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from ..apps import OTHER_APPS, REAL_APPS, App
from ..completeness import expected_phrases, missing_from, read_independently
from ..peers.cua import CuaDriver
from ..peers.resident import Peer
from ..peers.xa11y import Xa11y
from ..readings import first_reading, warm_reading
from ..report import Cell, Report, Verdict, at_least, at_most, time_ratio
from ..suite import Run, Suite
from ..timing import QUICK_CALL, SLOW_CALL, Failure, Outcome, Timing, attempt
from ..window import opened

APPS = {app.name: app for app in REAL_APPS + OTHER_APPS}
# xa11y can hang an app, so it goes last.
PEERS: list[type[Peer]] = [CuaDriver, Xa11y]
PEER_NAMES = [peer.name for peer in PEERS]
MISSING_LISTED = 25


@dataclass
class Readings:
    app: App
    first: Outcome
    warm: Outcome
    expected: Counter[str] | Failure
    # The peers return no cells, so a sheet is also timed without them.
    without_cells: Outcome | None = None
    peers_first: dict[str, Outcome] = field(default_factory=dict)
    peers_warm: dict[str, Outcome] = field(default_factory=dict)


def take_readings(run: Run, app: App) -> Readings:
    desktop, product = run.desktop, run.desktop.product
    peers = PEERS if run.with_peers else []
    product.stop_daemon()
    with opened(desktop, app) as window:
        readings = Readings(
            app,
            first=first_reading(app, product.snapshot),
            warm=warm_reading(app, product.snapshot, QUICK_CALL),
            expected=attempt(lambda: expected_phrases(read_independently(desktop, window))),
        )
        if app.name == "calc":
            controls = functools.partial(product, "snapshot", "--interactive")
            readings.without_cells = warm_reading(app, controls, QUICK_CALL)
        for kind in peers:
            with kind.started(desktop, window) as peer:
                warm = readings.peers_warm[kind.name] = warm_reading(app, peer.read, SLOW_CALL)
            if isinstance(warm, Failure):
                break
    for kind in peers:
        if isinstance(readings.peers_warm.get(kind.name), Failure):
            continue
        with opened(desktop, app) as window, kind.started(desktop, window) as peer:
            readings.peers_first[kind.name] = first_reading(app, peer.read)
            # An earlier peer's failure may have left the shared window unusable.
            if kind.name not in readings.peers_warm:
                readings.peers_warm[kind.name] = warm_reading(app, peer.read, SLOW_CALL)
    return readings


def fastest(outcomes: Iterable[Outcome]) -> Timing | None:
    timings = [outcome for outcome in outcomes if isinstance(outcome, Timing)]
    return min(timings, key=lambda timing: timing.ms, default=None)


def report_warm(report: Report, results: list[Readings]) -> None:
    ours = [r.without_cells or r.warm for r in results]
    rows: list[list[Cell]] = []
    for r, warm in zip(results, ours, strict=True):
        name = r.app.name + (", --interactive: no cells" if r.without_cells else "")
        speedup = time_ratio(fastest(r.peers_warm.values()), warm)
        rows.append([name, warm, *map(r.peers_warm.get, PEER_NAMES), at_least(speedup, 10)])
    for label, timings in [("", ours), (", with Calc's cells", [r.warm for r in results])]:
        pairs = zip(results, timings, strict=True)
        speedups = [time_ratio(fastest(r.peers_warm.values()), warm) for r, warm in pairs]
        # A mean over some of the apps is not the figure that the target speaks of.
        if len(known := [speedup for speedup in speedups if speedup]) >= len(REAL_APPS):
            mean = at_least(statistics.geometric_mean(known), 20)
            rows.append([f"geometric mean{label}", "", *[""] * len(PEERS), mean])
    report.table(
        "Snapshot",
        "a11y-cli is a whole process with its daemon warm; the peers are resident. One app is open "
        "at a time. Calc has 5,000 rows, and the browsers show a table of 200.",
        ["App", "a11y-cli", *PEER_NAMES, "Against the fastest"],
        rows,
    )


def report_first_call(report: Report, results: list[Readings]) -> None:
    report.table(
        "First snapshot",
        "Each tool gets a new copy of the app, which nothing has read. a11y-cli's time includes "
        "starting its daemon; the peers' own start-up is left out.",
        ["App", "a11y-cli", *PEER_NAMES, "Against the fastest first", "Against the fastest warm"],
        (
            [
                r.app.name,
                r.first,
                *map(r.peers_first.get, PEER_NAMES),
                at_least(time_ratio(fastest(r.peers_first.values()), r.first), 3),
                at_least(time_ratio(fastest(r.peers_warm.values()), r.first), 3),
            ]
            for r in results
        ),
    )


def size_row(readings: Readings) -> list[Cell]:
    def size(outcome: Outcome | None) -> int | None:
        return outcome.size if isinstance(outcome, Timing) else None

    ours, cua = size(readings.warm), size(readings.peers_warm.get(CuaDriver.name))
    share = ours / cua if ours and cua else None
    return [readings.app.name, ours, cua, at_most(share, 0.5)]


def completeness_row(readings: Readings) -> list[Cell]:
    name, expected = readings.app.name, readings.expected
    if isinstance(expected, Failure):
        return [name, expected, None, None]
    if isinstance(readings.warm, Failure):
        return [name, expected.total(), None, None]
    missing = missing_from(readings.warm.output, expected)
    listed = [f'"{words}"' + (f" ({n} times)" if n > 1 else "") for words, n in missing.items()]
    if len(listed) > MISSING_LISTED:
        listed[MISSING_LISTED:] = ["..."]
    verdict = Verdict(str(missing.total()), "none", not missing)
    return [name, expected.total(), verdict, ", ".join(listed)]


def cells_row(calc: Readings) -> list[Cell]:
    ours = calc.warm
    if isinstance(ours, Timing) and "Person 20" not in ours.output:
        ours = Failure("shows no cells")
    cua = calc.peers_warm.get(CuaDriver.name)
    return [ours, cua, at_least(time_ratio(cua, ours), 3)]


def measure_snapshots(run: Run) -> None:
    results = [take_readings(run, APPS[case]) for case in run.cases()]
    report_warm(run.report, results)
    report_first_call(run.report, results)
    run.report.table(
        "Snapshot size",
        "Bytes of the text that a model would read, counted once.",
        ["App", "a11y-cli", CuaDriver.name, "Share"],
        map(size_row, results),
    )
    run.report.table(
        "Completeness",
        "Visible named controls and distinct texts that a plain libatspi walk finds, looked for "
        "in a11y-cli's snapshot.",
        ["App", "Expected", "Missing", "Which"],
        map(completeness_row, results),
    )
    run.report.table(
        "Calc's cells",
        "Calc's plain snapshot, where only a11y-cli's answer has to hold the visible cells.",
        ["a11y-cli", CuaDriver.name, "Speed-up"],
        (cells_row(r) for r in results if r.app.name == "calc"),
    )


SUITE = Suite("snapshot", [app.name for app in REAL_APPS], measure_snapshots)
OTHERS = Suite("other-apps", [app.name for app in OTHER_APPS], measure_snapshots)
