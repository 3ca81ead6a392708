"""Three tools that drive a headed Chromium, behind one interface. Each starts its own browser."""

import abc
import contextlib
import json
import os
import platform
import re
import shutil
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import ClassVar

from ..desktop import HEIGHT, WIDTH, Desktop
from ..processes import run
from ..timing import Failure
from ..web_pages import LOOPBACK_CONFIG
from .mcp import serving

MODULES = Path(__file__).parent / "node/node_modules"
LOOPBACK_ONLY = tomllib.loads(LOOPBACK_CONFIG.read_text())["browser"]["args"]
WINDOW = [f"--window-size={WIDTH},{HEIGHT}", "--window-position=0,0"]
MOST_TABS = 30
OFFLINE = {"NO_UPDATE_NOTIFIER": "1", "DO_NOT_TRACK": "1"}


class WebTool(abc.ABC):
    name: ClassVar[str]
    # A line's ref in a snapshot.
    ref_pattern: ClassVar[str]

    def __init__(self, desktop: Desktop) -> None:
        self.desktop = desktop
        self.directory = desktop.new_directory()

    @abc.abstractmethod
    def running(self) -> contextlib.AbstractContextManager[object]: ...

    @abc.abstractmethod
    def navigate(self, url: str) -> str: ...

    @abc.abstractmethod
    def snapshot(self) -> str: ...

    @abc.abstractmethod
    def click(self, ref: str) -> str:
        """Returns as early as the tool can."""

    @abc.abstractmethod
    def screenshot(self) -> str:
        """The viewport, as a JPEG file."""

    @abc.abstractmethod
    def evaluate(self, expression: str) -> str: ...

    def full_snapshot(self) -> str:
        return self.snapshot()

    def step(self, ref: str) -> str:
        return self.click(ref) + self.snapshot()

    def ref_of(self, button: str) -> str:
        for line in self.snapshot().splitlines():
            if f'button "{button}"' in line and (found := re.search(self.ref_pattern, line)):
                return found[1]
        raise Failure(f'{self.name} shows no button "{button}"')


class Ours(WebTool):
    name = "a11y-cli"
    ref_pattern = r"^ *(e\d+) "

    @contextlib.contextmanager
    def running(self, *more_arguments: str) -> Iterator[None]:
        config = Path(self.desktop.product.env["HOME"]) / ".config/a11y-cli/config.toml"
        config.parent.mkdir(parents=True, exist_ok=True)
        arguments = json.dumps([*LOOPBACK_ONLY, *more_arguments])
        config.write_text(f"[browser]\nargs = {arguments}\nmax_tabs = {MOST_TABS}\n")
        try:
            yield
        finally:
            self.run("close")

    def run(self, *arguments: str) -> str:
        return self.desktop.product("browser", *arguments)

    def navigate(self, url: str) -> str:
        return self.run("navigate", url)

    def snapshot(self) -> str:
        return self.run("snapshot")

    def full_snapshot(self) -> str:
        return self.run("snapshot", "--full", "--max-bytes", "16000000")

    def click(self, ref: str) -> str:
        return self.run("click", ref, "--no-wait")

    def step(self, ref: str) -> str:
        return self.run("click", ref)

    def screenshot(self) -> str:
        return self.run("screenshot")

    def evaluate(self, expression: str) -> str:
        return self.run("eval", expression)


class AgentBrowser(WebTool):
    name = "agent-browser"
    ref_pattern = r"ref=(e\d+)"

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        # Its fastest form: the native client, with no Node.js wrapper to start first.
        machine = "arm64" if platform.machine() == "aarch64" else "x64"
        self.binary = MODULES / f"agent-browser/bin/agent-browser-linux-{machine}"
        self.binary.chmod(0o755)
        as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
        self.env = {
            **self.desktop.env,
            **OFFLINE,
            "AGENT_BROWSER_HEADED": "1",
            "AGENT_BROWSER_EXECUTABLE_PATH": str(shutil.which("chromium")),
            "AGENT_BROWSER_ARGS": "\n".join([*LOOPBACK_ONLY, *WINDOW, *as_root]),
            "AGENT_BROWSER_SOCKET_DIR": str(self.desktop.new_directory()),
        }
        try:
            yield
        finally:
            self.run("close")

    def run(self, *arguments: str) -> str:
        return run([self.binary, *arguments], self.env)

    def navigate(self, url: str) -> str:
        return self.run("open", url)

    def snapshot(self) -> str:
        return self.run("snapshot")

    def click(self, ref: str) -> str:
        return self.run("click", f"@{ref}")

    def screenshot(self) -> str:
        path = str(self.desktop.scratch / "peer.jpg")
        return self.run("screenshot", path, "--screenshot-format", "jpeg")

    def evaluate(self, expression: str) -> str:
        return self.run("eval", expression)


class PlaywrightMcp(WebTool):
    name = "@playwright/mcp"
    ref_pattern = r"ref=(\w+)"

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        launch = {"executablePath": shutil.which("chromium"), "args": [*LOOPBACK_ONLY, *WINDOW]}
        config = self.directory / "config.json"
        config.write_text(json.dumps({"browser": {"launchOptions": launch}}))
        # Its fastest form: no pause after an action, and no snapshot that was not asked for.
        options = "--isolated --no-sandbox --timeout-settle 0 --snapshot-mode none"
        command = ["node", str(MODULES / "@playwright/mcp/cli.js"), *options.split()]
        command += ["--config", str(config), "--output-dir", str(self.directory)]
        command += ["--image-responses", "omit", "--caps", "vision,pdf"]
        with serving(command, {**self.desktop.env, **OFFLINE}) as self.mcp:
            try:
                yield
            finally:
                self.mcp.call("browser_close")

    def navigate(self, url: str) -> str:
        return self.mcp.call("browser_navigate", url=url)[0]

    def snapshot(self) -> str:
        return self.mcp.call("browser_snapshot")[0]

    def click(self, ref: str) -> str:
        return self.mcp.call("browser_click", target=ref)[0]

    def screenshot(self) -> str:
        return self.mcp.call("browser_take_screenshot", type="jpeg")[0]

    def evaluate(self, expression: str) -> str:
        return self.mcp.call("browser_evaluate", function=f"() => {expression}")[0]


PEERS: list[type[WebTool]] = [AgentBrowser, PlaywrightMcp]


def version_of(peer: type[WebTool]) -> str:
    package = json.loads((MODULES / peer.name / "package.json").read_text())
    return f"{peer.name} {package['version']}"
