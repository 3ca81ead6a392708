"""The workbench window, opened afresh for each tool so that none pays for another's listening."""

import contextlib
import functools
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...apps import SYSTEM_PYTHON, App
from ...desktop import Desktop
from ...line_channel import LineChannel
from ...peers.cua import CuaDriver
from ...peers.mcp import connected
from ...peers.xa11y import Xa11y
from ...processes import background
from ...timing import attempt, wait_for
from ...window import Window, find_window
from .case import CLI, CONTROLS, MCP, OPTIONS, WINDOWS
from .drivers import CommandLine, Cua, Driver, Server, Xa11yDriver
from .scene import Layout, Scene

TOOLS = [CommandLine.tools, Server.tools, Xa11yDriver.tools, Cua.tools]
GROWTHS = [CONTROLS, OPTIONS, WINDOWS]
WORKBENCH = [SYSTEM_PYTHON, str(Path(__file__).with_name("workbench.py"))]


class WindowScene(Scene):
    def __init__(self, desktop: Desktop, driver: Driver, window: Window, app: LineChannel) -> None:
        super().__init__(desktop, driver, window.directory)
        self.app = app
        self.values |= {"pid": window.pid, "xid": window.xid}

    def ask(self, code: str) -> Any:
        self.app.send(json.dumps(code))
        return json.loads(self.app.receive(5))


@contextlib.contextmanager
def driving(desktop: Desktop, tool: str, window: Window) -> Iterator[Driver]:
    if tool == CLI:
        yield CommandLine(desktop, "")
    elif tool == MCP:
        with connected(desktop) as client:
            yield Server(desktop, "", client)
    elif tool == Xa11y.name:
        with Xa11y.started(desktop, window) as library:
            yield Xa11yDriver(library)
    else:
        with CuaDriver.started(desktop, window) as server:
            yield Cua(server)


@contextlib.contextmanager
def staged(desktop: Desktop, tool: str, layout: Layout) -> Iterator[Scene]:
    command = [*WORKBENCH, *(str(layout[growth.unit]) for growth in GROWTHS)]
    app = App("workbench", lambda *_: contextlib.nullcontext(command), "Workbench", "Press")
    directory = desktop.new_directory()
    with background(command, desktop.env, piped=True) as process:
        window = wait_for(app.title, lambda: find_window(desktop, app, process.pid, directory), 30)
        with driving(desktop, tool, window) as driver:
            scene = WindowScene(desktop, driver, window, LineChannel(process))
            scene.ask("park_pointer(); window.present()")
            find_landmark = functools.partial(driver.ref, app.landmark)
            wait_for("the window to be active", lambda: scene.ask("window.is_active()"), 10)
            wait_for("a first reading", lambda: isinstance(attempt(find_landmark), str), 10)
            yield scene
