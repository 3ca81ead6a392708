"""The same commands through MCP, the command line and `call`."""

import contextlib
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from ..apps import controls
from ..desktop import Desktop
from ..line_channel import LineChannel
from ..peers.mcp import McpClient
from ..peers.resident import ANSWER_SECONDS, Json
from ..peers.web import Ours
from ..processes import background
from ..report import Cell, at_most, time_ratio
from ..suite import Run, Suite
from ..timing import QUICK_CALL, Failure, Outcome, Timing, measure
from ..web_pages import BUTTON, served
from ..window import opened

PEOPLE_ROWS = 10
# Each way is timed this many times in turn, so that none has the quiet moments to itself.
ROUNDS = 3


@dataclass(frozen=True)
class Case:
    words: list[str]
    tool: str
    arguments: Json


def desktop_cases(desktop: Desktop) -> list[Case]:
    field = desktop.product.ref_of("textbox", "Name")
    return [
        Case(["windows"], "computer_observe", {"observe": "windows"}),
        Case(["snapshot"], "computer_observe", {"observe": "snapshot"}),
        Case(["find", "Agree"], "computer_observe", {"observe": "find", "text": "Agree"}),
        Case(["screenshot"], "computer_observe", {"observe": "screenshot"}),
        Case(
            ["fill", field, "Ann"],
            "computer_action",
            {"action": "fill", "ref": field, "text": "Ann"},
        ),
        Case(["key", "End"], "computer_action", {"action": "key", "key": "End"}),
    ]


def browser_cases(browser: Ours) -> list[Case]:
    button = browser.ref_of(BUTTON)
    return [
        Case(["browser", "snapshot"], "browser_observe", {"observe": "snapshot"}),
        Case(["browser", "content"], "browser_observe", {"observe": "get_content"}),
        Case(["browser", "eval", "1"], "browser_observe", {"observe": "evaluate", "script": "1"}),
        Case(["browser", "screenshot"], "browser_observe", {"observe": "screenshot"}),
        Case(["browser", "click", button], "browser_action", {"action": "click", "ref": button}),
    ]


@contextlib.contextmanager
def connected(desktop: Desktop) -> Iterator[McpClient]:
    with background([desktop.product.binary, "mcp"], desktop.product.env, piped=True) as server:
        channel = LineChannel(server)
        yield McpClient(channel, lambda: dict(json.loads(channel.receive(ANSWER_SECONDS))))


def in_turns(ways: list[Callable[[], str]]) -> list[Outcome]:
    def pooled(outcomes: tuple[Outcome, ...]) -> Outcome:
        timings = [outcome for outcome in outcomes if isinstance(outcome, Timing)]
        failures = (outcome for outcome in outcomes if isinstance(outcome, Failure))
        return next(failures, Timing([ms for timing in timings for ms in timing.samples_ms]))

    rounds = [[measure(way, QUICK_CALL) for way in ways] for _ in range(ROUNDS)]
    return [pooled(outcomes) for outcomes in zip(*rounds, strict=True)]


def row(desktop: Desktop, client: McpClient, case: Case) -> list[Cell]:
    over_mcp, typed, called = in_turns(
        [
            lambda: client.call(case.tool, **case.arguments)[0],
            lambda: desktop.product(*case.words),
            lambda: desktop.product("call", case.tool, json.dumps(case.arguments)),
        ]
    )
    return [" ".join(case.words), over_mcp, typed, called, at_most(time_ratio(over_mcp, typed), 1)]


def measure_mcp(run: Run) -> None:
    desktop = run.desktop
    rows: list[list[Cell]] = []
    with connected(desktop) as client:
        for side in run.cases():
            if side == "desktop":
                with opened(desktop, controls("gtk3", PEOPLE_ROWS)):
                    rows += [row(desktop, client, case) for case in desktop_cases(desktop)]
                continue
            browser = Ours(desktop)
            with served(desktop) as url_of, browser.running():
                tab = json.loads(browser.run("--json", "navigate", url_of("form")))["tab_id"]
                client.call("browser_action", action="tab_select", tab_id=tab)
                rows += [row(desktop, client, case) for case in browser_cases(browser)]
        listing = json.dumps(client.request("tools/list", {}), separators=(",", ":"))
    run.report.table(
        "Through MCP",
        "A call to a running server, against the same command as a whole process.",
        ["Command", "MCP", "Command line", "`call`", "MCP's share"],
        rows,
    )
    sizes: list[Cell] = [len(text.encode()) for text in (listing, desktop.product("guide"))]
    run.report.table("What a model reads first", "Bytes.", ["tools/list", "guide"], [sizes])


SUITE = Suite("mcp", ["desktop", "browser"], measure_mcp)
