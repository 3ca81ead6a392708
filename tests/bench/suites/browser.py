"""Reading and using web pages, and what the browser's own accessibility costs."""

import functools
import re
from collections.abc import Callable

from ..peers.web import PEERS, AgentBrowser, Ours, WebTool, version_of
from ..report import Cell, at_least, at_most, time_ratio
from ..suite import Run, Suite
from ..timing import Failure, Outcome, Repeats, Timing, measure
from ..web_pages import BUTTON, OTHER_PAGES, PAGES, missing_from, served

REPEATS = Repeats(3, 21, 1)
LOADS = Repeats(7, 7, 0)
ACCESSIBILITY = "accessibility"

# By page, then by what was measured.
Figures = dict[str, dict[str, Outcome]]


def clicks(tool: WebTool, click: Callable[[str], str], must_show: str) -> Outcome:
    """Fails unless the page counted every click."""
    ref = tool.ref_of(BUTTON)
    tool.evaluate("clicks = 0")
    outcome = measure(lambda: click(ref), REPEATS)
    counted = re.findall(r"counted (\d+)", tool.evaluate("'counted ' + clicks"))
    if isinstance(outcome, Timing):
        if counted != [str(len(outcome.samples_ms))]:
            return Failure("clicks were lost")
        if must_show and f"{must_show}{counted[0]}" not in outcome.output:
            return Failure("the change was not shown")
    return outcome


def page_figures(tool: WebTool, url: str) -> dict[str, Outcome]:
    tool.navigate(url)
    tool.snapshot()
    snapshot = measure(tool.snapshot, REPEATS)
    return {
        "snapshot": snapshot,
        "full": measure(tool.full_snapshot, REPEATS) if isinstance(tool, Ours) else snapshot,
        "step": clicks(tool, tool.step, must_show="Clicks: "),
        "click": clicks(tool, tool.click, must_show=""),
        "screenshot": measure(tool.screenshot, REPEATS),
    }


def compare(run: Run, pages: list[str], url_of: Callable[[str], str]) -> None:
    figures: dict[type[WebTool], Figures] = {}
    kinds: list[type[WebTool]] = [Ours, *PEERS] if run.with_peers else [Ours]
    for kind in kinds:
        tool = kind(run.desktop)
        with tool.running():
            figures[kind] = {page: page_figures(tool, url_of(page)) for page in pages}
    names = [Ours.name, *(version_of(peer) for peer in figures if peer is not Ours)]

    def outcomes(page: str, what: str) -> list[Outcome]:
        return [of_tool[page][what] for of_tool in figures.values()]

    def peer_timings(page: str, what: str) -> list[Timing]:
        return [outcome for outcome in outcomes(page, what)[1:] if isinstance(outcome, Timing)]

    def speeds(title: str, note: str, what: str, targets: dict[str, float]) -> None:
        def row(page: str) -> list[Cell]:
            rival: Cell = min(peer_timings(page, what), key=lambda timing: timing.ms, default=None)
            if what in ("click", "screenshot") and AgentBrowser in figures:
                rival = figures[AgentBrowser][page][what]
            ratio = time_ratio(rival, figures[Ours][page][what])
            return [page, *outcomes(page, what), at_least(ratio, targets[page])]

        rows = [row(page) for page in pages if page in targets]
        run.report.table(title, note, ["Page", *names, "Speed-up"], rows)

    def sizes(page: str) -> list[Cell]:
        ours = figures[Ours][page]["full"]
        smallest = min((timing.size for timing in peer_timings(page, "full")), default=None)
        if not isinstance(ours, Timing):
            return [page, ours]
        counts = [it.size if isinstance(it, Timing) else it for it in outcomes(page, "full")]
        share = at_most(ours.size / smallest if smallest else None, 0.5)
        return [page, *counts, share, missing_from(ours.output, page) if page in PAGES else None]

    large = [page for page in pages if page != "form"]
    faster = "Against the faster peer."
    speeds("Page snapshot", faster, "snapshot", {"form": 1} | dict.fromkeys(large, 5))
    speeds("Whole page", f"`snapshot --full`, uncut. {faster}", "full", dict.fromkeys(large, 2))
    run.report.table(
        "Whole page, bytes",
        "Against the smaller peer. Missing counts the runs of text and the links that ours lacks.",
        ["Page", *names, "Share", "Missing"],
        map(sizes, large),
    )
    step = f"A click that settles and lists its changes, beside a click and a snapshot. {faster}"
    speeds("Step in a page", step, "step", dict.fromkeys(pages, 2))
    named = "Against agent-browser."
    speeds("Click with --no-wait", named, "click", dict.fromkeys(pages, 1))
    speeds("Page screenshot", named, "screenshot", dict.fromkeys(pages, 1))


def accessibility_cost(run: Run, url_of: Callable[[str], str]) -> None:
    tool = Ours(run.desktop)

    def loads() -> list[Outcome]:
        blank = functools.partial(tool.navigate, "about:blank")
        visits = (functools.partial(tool.navigate, url_of(page)) for page in PAGES)
        return [measure(visit, LOADS, prepare=blank) for visit in visits]

    with tool.running():
        off = loads()
        run.desktop.product.snapshot()
        woken = loads()
    with tool.running("--force-renderer-accessibility"):
        forced = loads()
    run.report.table(
        "The browser's own accessibility",
        "`browser navigate`, up to its snapshot. Accessibility is off until the desktop is read.",
        ["Page", "Off", "After a desktop snapshot", "With --force-renderer-accessibility"],
        zip(PAGES, off, woken, forced, strict=True),
    )


def measure_browser(run: Run) -> None:
    cases = list(run.cases())
    with served(run.desktop) as url_of:
        if pages := [case for case in cases if case != ACCESSIBILITY]:
            compare(run, pages, url_of)
        if ACCESSIBILITY in cases:
            accessibility_cost(run, url_of)


SUITE = Suite("browser", [*PAGES, ACCESSIBILITY], measure_browser)
OTHERS = Suite("other-pages", list(OTHER_PAGES), measure_browser)
