"""Every command, on the command line and through MCP, at two sizes, beside its best peer."""

import json
import sys
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass

from ...desktop import Desktop
from ...peers.mcp import connected
from ...report import Cell
from ...suite import Run, Suite
from ...timing import Failure
from . import (
    browser_cases,
    desktop_cases,
    page_cases,
    page_scene,
    runtime_cases,
    window_cases,
    window_scene,
)
from .case import CLI, MCP, Case, Growth
from .reference import ROUTES, lacking
from .scene import Layout, Scene
from .table import Row, print_tables
from .trial import outcomes

FIRST_READ = "first-read"


@dataclass(frozen=True)
class Side:
    name: str
    title: str
    cases: Sequence[Case]
    # Those that need a scene of another size.
    growths: Sequence[Growth]
    # For each driver, the tools whose ways it performs.
    tools: Sequence[tuple[str, ...]]
    staged: Callable[[Desktop, str, Layout], AbstractContextManager[Scene]]


SIDES = [
    Side(
        "desktop",
        "Commands on the desktop",
        [*desktop_cases.OBSERVE, *desktop_cases.ACT, *window_cases.CASES, *runtime_cases.CASES],
        window_scene.GROWTHS,
        window_scene.TOOLS,
        window_scene.staged,
    ),
    Side(
        "pages",
        "Commands under `browser`",
        [
            *page_cases.OBSERVE,
            *page_cases.ACT,
            *browser_cases.PAGES,
            *browser_cases.FILES,
            *browser_cases.SESSION,
        ],
        page_scene.GROWTHS,
        page_scene.TOOLS,
        page_scene.staged,
    ),
]
CASES = [case for side in SIDES for case in side.cases]


def takes_part(tools: tuple[str, ...], case: Case, with_peers: bool) -> bool:
    if tools[0] in (CLI, MCP):
        return CLI in tools or case.job.command in ROUTES
    return with_peers and any(way.tool in tools for way in case.job.rivals)


def grown(side: Side, case: Case, size: int) -> Growth | None:
    """What the scene must hold ten times as many of."""
    return case.growth if case.growth in side.growths and size != case.sizes[0] else None


def measure_side(run: Run, side: Side, cases: list[Case]) -> None:
    rows: dict[str, Row] = {}
    for growth in [None, *side.growths]:
        for tools in side.tools:
            work = [
                (case, size)
                for case in cases
                for size in case.sizes
                if grown(side, case, size) == growth and takes_part(tools, case, run.with_peers)
            ]
            if not work:
                continue
            layout = {each.unit: each.usual for each in side.growths}
            layout |= {growth.unit: work[0][1]} if growth else {}
            print(f"measuring {len(work)} with {tools[0]} on {layout}", file=sys.stderr, flush=True)
            try:
                with side.staged(run.desktop, tools[0], layout) as scene:
                    for case, size in work:
                        for title, label, outcome in outcomes(scene, case, size):
                            rows.setdefault(title, Row(title, case)).add(label, size, outcome)
            except Failure as failure:
                run.report.table(
                    side.title, "A tool stopped early.", ["Tool", "Why"], [[tools[0], failure]]
                )
    print_tables(run.report, side.title, rows.values())


def measure_first_read(run: Run) -> None:
    with connected(run.desktop) as client:
        listing = json.dumps(client.request("tools/list", {}), separators=(",", ":"))
    sizes: list[Cell] = [len(text.encode()) for text in (listing, run.desktop.product("guide"))]
    run.report.table("What a model reads first", "Bytes.", ["tools/list", "guide"], [sizes])


def measure_commands(run: Run) -> None:
    if missing := lacking(case.job.command for case in CASES):
        sys.exit(f"docs/reference.md has commands with no case: {', '.join(missing)}")
    for side in SIDES:
        chosen = [case for case in side.cases if {side.name, case.name} & set(run.chosen_cases)]
        measure_side(run, side, chosen)
    if FIRST_READ in run.chosen_cases:
        measure_first_read(run)


SUITE = Suite(
    "commands",
    [*(side.name for side in SIDES), FIRST_READ, *(case.name for case in CASES)],
    measure_commands,
)
