"""A form above a table, in a browser of the tool's own."""

import contextlib
import json
import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from ...desktop import Desktop
from ...peers.mcp import connected
from ...peers.web import AgentBrowser, Ours, PlaywrightMcp
from ...timing import Failure
from ...web_pages import HEAD, hosted, table
from .case import CLI, MCP, OPTIONS, ROWS, TABS, Job, agent, job, playwright
from .drivers import Agent, CommandLine, Driver, Playwright, Server
from .scene import Layout, Scene

TOOLS = [CommandLine.tools, Server.tools, Agent.tools, Playwright.tools]
GROWTHS = [ROWS, OPTIONS, TABS]
FORM = Path(__file__).with_name("workbench.html").read_text()


def navigate(url: str) -> Job:
    return job("browser navigate", agent(f"open {url}"), playwright("navigate", url=url), url=url)


def open_tab(url: str) -> Job:
    rivals = agent(f"tab new {url}"), playwright("tabs", action="new", url=url)
    return job("browser open", *rivals, url=url)


def select_tab(tab: str) -> Job:
    rivals = agent(f"tab {tab}"), playwright("tabs", action="select", index=tab)
    return job("browser tab select", *rivals, tab_id=tab)


def evaluate(script: str) -> Job:
    rivals = (
        agent(f"eval {shlex.quote(script)}"),
        playwright("evaluate", function=f"() => {script}"),
    )
    return job("browser eval", *rivals, script=script)


LIST_TABS = job("browser tabs", agent("tab list"), playwright("tabs", action="list"))


class PageScene(Scene):
    def __init__(self, desktop: Desktop, driver: Driver, directory: Path, tabs: int) -> None:
        super().__init__(desktop, driver, directory)
        self.tabs = tabs

    def ask(self, code: str) -> Any:
        # Encoded, since each tool wraps and quotes a result in its own way.
        value = f"encodeURIComponent(JSON.stringify((0, eval)({json.dumps(code)}) ?? null))"
        reply = self.do(evaluate(f'["value", {value}, "end"].join("@")'))
        if not (found := re.search("value@(.*?)@end", reply)):
            raise Failure(f"the page did not answer: {reply[:100]}")
        return json.loads(unquote(found[1]))

    def begin_trial(self, size: int) -> None:
        super().begin_trial(size)
        if "home_tab" not in self.values:
            self.open_tabs()

    def open_tabs(self) -> None:
        self.do(navigate("$url"))
        self.do(*(open_tab(f"$site/other.html?{number}") for number in range(2, self.tabs + 1)))
        listing = self.do(LIST_TABS)
        for name, page in {"home_tab": "page.html", "other_tab": "other.html"}.items():
            line = next(line for line in listing.splitlines() if page in line)
            tab = re.findall(r"\bt?\d+\b", line)[0]
            self.values[name] = int(tab) if tab.isdecimal() else tab
        self.do(select_tab("$home_tab"))
        self.driver.read()


def forget_tabs(scene: Scene) -> None:
    scene.values.pop("home_tab", None)


@contextlib.contextmanager
def driving(desktop: Desktop, tool: str) -> Iterator[tuple[Driver, Path]]:
    """Gives the driver, and a directory whose files it may use."""
    if tool in (CLI, MCP):
        ours = Ours(desktop)
        with ours.running(), connected(desktop) as client:
            line, server = CommandLine(desktop, "browser "), Server(desktop, "browser ", client)
            yield line if tool == CLI else server, ours.directory
    elif tool == AgentBrowser.name:
        program = AgentBrowser(desktop)
        with program.running():
            yield Agent(program), program.directory
    else:
        peer = PlaywrightMcp(desktop)
        with peer.running():
            yield Playwright(peer), peer.directory


@contextlib.contextmanager
def staged(desktop: Desktop, tool: str, layout: Layout) -> Iterator[Scene]:
    site = desktop.new_directory()
    options = "".join(f"<option>Fruit {n + 1}</option>" for n in range(layout[OPTIONS.unit]))
    form = FORM.replace("<!-- options -->", options)
    (site / "page.html").write_text(HEAD + form + table(layout[ROWS.unit]))
    (site / "other.html").write_text(f"{HEAD}<p>Nothing here")
    with hosted(desktop, site) as origin, driving(desktop, tool) as (driver, directory):
        scene = PageScene(desktop, driver, directory, layout[TABS.unit])
        scene.values |= {"site": origin, "url": f"{origin}/page.html"}
        yield scene
