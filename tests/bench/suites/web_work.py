"""What the check for a wall adds to a command, and what a large download costs the daemon."""

import dataclasses
import os
import re
import threading
import time
from pathlib import Path

from ..line_channel import LineChannel
from ..peers.web import Ours
from ..processes import background, resident_mb
from ..report import Cell, Verdict, at_most, time_ratio
from ..suite import Run, Suite
from ..timing import Failure, Timing, attempt
from ..web_pages import WEB_FIXTURES, served

WALL_PAGES = ["form.html", "login", "article.html", "table2000.html"]
ROUNDS = 101
MOST_ADDED = 1.1

MEGABYTES = 1024
MOST_GROWTH_MB = 5
CREDENTIALS = "ann:secret"


def with_and_without(run: Run, *command: str) -> list[Cell]:
    """The two take turns at going first, so that neither gets the warmer caches."""
    product = run.desktop.product
    sides = [
        (dataclasses.replace(product, env={**product.env, "A11Y_CLI_WALLS": switch}), Timing([]))
        for switch in ("on", "off")
    ]
    for number in range(ROUNDS):
        for side, timing in sides[:: 1 if number % 2 else -1]:
            started = time.perf_counter()
            side("browser", *command)
            timing.samples_ms.append((time.perf_counter() - started) * 1000)
    checked, unchecked = (timing for _, timing in sides)
    return [checked, unchecked, at_most(time_ratio(checked, unchecked), MOST_ADDED)]


def walls(run: Run, tool: Ours, site: str) -> None:
    rows: list[list[Cell]] = []
    for page in WALL_PAGES:
        target = re.findall(r"(e\d+) (?:button|textbox)", tool.navigate(site + page))[0]
        for command in (["snapshot"], ["hover", target, "--no-wait"], ["eval", "1"]):
            rows.append([page, command[0], *with_and_without(run, *command)])
    run.report.table(
        "The check for a wall",
        "Against the same command with A11Y_CLI_WALLS=off. Only `login` is blocked.",
        ["Page", "Command", "With", "Without", "Ratio"],
        rows,
    )


def large_download(run: Run, tool: Ours, url: str) -> list[Cell]:
    if not (pid := run.desktop.product.daemon_pid()):
        raise Failure("no daemon is running")
    samples, has_ended = [resident_mb(pid)], threading.Event()

    def sample() -> None:
        while not has_ended.wait(0.02):
            samples.append(resident_mb(pid))

    threading.Thread(target=sample).start()
    started = time.perf_counter()
    try:
        path = Path(tool.run("download", url).strip())
    finally:
        has_ended.set()
    timing, size = Timing([(time.perf_counter() - started) * 1000]), path.stat().st_size
    path.unlink()
    if size != MEGABYTES << 20:
        raise Failure(f"the file has {size} bytes")
    growth = max(samples) - samples[0]
    verdict = Verdict(f"{growth:.1f} MB", f"< {MOST_GROWTH_MB} MB", growth < MOST_GROWTH_MB)
    return [timing, f"{samples[0]:.1f} MB", verdict]


def downloads(run: Run, tool: Ours, site: str) -> None:
    def row(way: str) -> list[Cell]:
        figures = attempt(lambda: large_download(run, tool, f"{site}zeros/{MEGABYTES}"))
        return [way, *([figures, None, None] if isinstance(figures, Failure) else figures)]

    tool.navigate(site + WALL_PAGES[0])
    rows = [row("Direct")]
    proxy = ["/usr/bin/python3", str(WEB_FIXTURES / "proxy.py"), os.devnull, CREDENTIALS]
    with background(proxy, run.desktop.env, piped=True) as process:
        port = LineChannel(process).receive(30).strip()
        tool.run("proxy", "set", f"socks5://{CREDENTIALS}@127.0.0.1:{port}")
        rows.append(row("Through a SOCKS5 proxy"))
        tool.run("proxy", "off")
    run.report.table(
        "A download of 1 GB",
        "From a server on loopback. The daemon's resident memory is read every 20 ms.",
        ["Way", "Time", "Memory before", "Most added"],
        rows,
    )


CASES = {"walls": walls, "download": downloads}


def measure_web_work(run: Run) -> None:
    tool = Ours(run.desktop)
    with served(run.desktop) as url_of, tool.running():
        for case in run.cases():
            CASES[case](run, tool, url_of("form").removesuffix("form.html"))


SUITE = Suite("web-work", list(CASES), measure_web_work)
