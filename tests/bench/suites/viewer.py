"""What it costs to watch a desktop, over RFB and over WebRTC."""

import contextlib
import dataclasses
import json
import os
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from ..peers.web import Ours
from ..processes import cpu_ms
from ..report import Cell, Verdict, at_most, time_ratio
from ..suite import Run, Suite
from ..timing import Outcome, Repeats, Timing, measure, wait_for
from ..web_pages import WEB_FIXTURES, served
from .runtime import another_display, pids_of

SECONDS = 8
SETTLING_SECONDS = 3
DELAY_TARGET_MS = 100
SNAPSHOTS = Repeats(9, 21, 2)
CLOCK = (WEB_FIXTURES / "viewer-clock.js").read_text()
# The end of the URL, and the element that shows the picture.
TRANSPORTS = {"RFB": ("?rfb", "canvas"), "WebRTC": ("", "video")}


@dataclasses.dataclass
class Cost:
    """Each for one second."""

    bytes: int = 0
    viewer_ms: int = 0
    server_ms: int = 0


@dataclasses.dataclass(frozen=True)
class Figures:
    delay: Timing
    scrolling: Cost
    still: Cost
    snapshots: list[Outcome]


def loopback_bytes() -> int:
    return int(Path("/sys/class/net/lo/statistics/tx_bytes").read_text())


@contextlib.contextmanager
def costing(bench: Run) -> Iterator[Cost]:
    product = bench.desktop.product
    record = Path(f"/tmp/a11y-cli-{os.getuid()}/{product.env['DISPLAY'][1:]}/viewer.json")
    pids = [json.loads(record.read_text())["process"]["pid"], pids_of(product)["x_server"]]

    def totals() -> list[float]:
        return [time.monotonic(), loopback_bytes(), *map(cpu_ms, pids)]

    cost, before = Cost(), totals()
    yield cost
    seconds, *spent = (end - start for start, end in zip(before, totals(), strict=True))
    cost.bytes, cost.viewer_ms, cost.server_ms = (round(one / seconds) for one in spent)


def scroll(page: Ours, on: bool) -> None:
    page.evaluate(f"isScrolling = {json.dumps(on)}")
    time.sleep(SETTLING_SECONDS)


def snapshots(page: Ours) -> list[Outcome]:
    """While the page scrolls, and then while it is still."""

    def timed(scrolling: bool) -> Outcome:
        scroll(page, scrolling)
        return measure(page.desktop.product.snapshot, SNAPSHOTS)

    return [timed(True), timed(False)]


def watch(bench: Run, page: Ours, person: Ours, transport: str, clock: str) -> Figures:
    ending, tag = TRANSPORTS[transport]
    person.navigate(bench.desktop.product("display", "view").strip() + ending)
    person.evaluate(CLOCK)
    label = "document.getElementById('picture').textContent"
    wait_for(f"a picture over {transport}", lambda: transport in person.evaluate(label), 30, 0.2)
    scroll(page, True)
    with costing(bench) as scrolling:
        ages = person.run("eval", "--timeout=60000", f"readClock('{tag}', {SECONDS}, {clock})")
    timings = snapshots(page)
    with costing(bench) as still:
        time.sleep(SECONDS)
    return Figures(Timing(list(map(float, ages.split()))), scrolling, still, timings)


def report(bench: Run, rfb: Figures, video: Figures, unwatched: list[Outcome]) -> None:
    def row(name: str, of: Callable[[Figures], Cell], target: Cell = None) -> list[Cell]:
        return [name, of(rfb), of(video), target]

    def snapshot_row(name: str, which: int) -> list[Cell]:
        ratio = time_ratio(video.snapshots[which], unwatched[which])
        return row(name, lambda one: one.snapshots[which], at_most(ratio, 1.5))

    delay, idle = video.delay.ms, video.still.viewer_ms
    in_time = Verdict(f"{delay:.0f} ms", f"≤ {DELAY_TARGET_MS} ms", delay <= DELAY_TARGET_MS)
    share = at_most(video.scrolling.bytes / rfb.scrolling.bytes, 0.5)
    bench.report.table(
        "Watching a page scroll",
        "A long article moves 600 pixels a second, watched in Chromium on the same machine. Delay "
        "runs from the page's script to the picture. Bytes are all of loopback's. CPU is in ms a "
        "second. Snapshots are held against the same with nobody watching.",
        ["", *TRANSPORTS, "Target"],
        [
            row("Delay", lambda one: one.delay, in_time),
            row("Pictures a second", lambda one: len(one.delay.samples_ms) // SECONDS),
            row("Bytes a second", lambda one: one.scrolling.bytes, share),
            row("Viewer's CPU", lambda one: one.scrolling.viewer_ms),
            row("X server's CPU", lambda one: one.scrolling.server_ms),
            snapshot_row("Snapshot", 0),
            row("Still: bytes a second", lambda one: one.still.bytes),
            row(
                "Still: viewer's CPU",
                lambda one: one.still.viewer_ms,
                Verdict(str(idle), "0", not idle),
            ),
            row("Still: X server's CPU", lambda one: one.still.server_ms),
            snapshot_row("Still: snapshot", 1),
        ],
    )


def measure_viewer(bench: Run) -> None:
    for _ in bench.cases():
        page = Ours(bench.desktop)
        with served(bench.desktop) as url_of, page.running(), another_display(bench) as other:
            page.navigate(url_of("article"))
            page.evaluate(CLOCK)
            clock = page.evaluate("showClock()").strip()
            unwatched = snapshots(page)
            other("display", "up")
            person = Ours(dataclasses.replace(bench.desktop, product=other))
            with person.running():
                rfb, video = (watch(bench, page, person, name, clock) for name in TRANSPORTS)
            bench.desktop.product("display", "view", "--stop")
        report(bench, rfb, video, unwatched)


SUITE = Suite("viewer", ["scroll"], measure_viewer)
