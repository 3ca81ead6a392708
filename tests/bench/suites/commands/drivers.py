"""Each tool behind one interface, so that one loop can time them all."""

import abc
import json
import re
import shlex
from collections.abc import Iterator

from ...desktop import Desktop
from ...peers.cua import CuaDriver
from ...peers.mcp import McpClient
from ...peers.resident import Json
from ...peers.web import AgentBrowser, PlaywrightMcp
from ...peers.xa11y import Xa11y
from ...timing import Failure
from .case import CLI, MCP, PROGRAM, Job, Way
from .reference import ROUTES

# Arguments of the tools that the command line takes as plain words.
POSITIONAL = {"value", "args", "key", "target_ref", "program", "url", "script", "files", "tab_id"}


class Driver(abc.ABC):
    # The tools whose ways it performs.
    tools: tuple[str, ...]

    def ways(self, job: Job) -> list[Way]:
        return [way for way in job.rivals if way.tool in self.tools]

    @abc.abstractmethod
    def perform(self, verb: str, arguments: Json) -> str: ...

    @abc.abstractmethod
    def read(self) -> str:
        """What an agent would ask for after an action."""

    def ref(self, name: str) -> str:
        """A page's elements have their names as ids, and a selector is the peers' quickest way."""
        return f"#{name.lower()}"

    def forget_refs(self) -> None:  # noqa: B027
        """For when elements may have been replaced."""


def words_of(arguments: Json) -> Iterator[str]:
    for name, value in arguments.items():
        flag = f"--{name.replace('_', '-')}"
        if name in POSITIONAL:
            yield from map(str, value if isinstance(value, list) else [value])
        elif name == "x":
            yield f"{value},{arguments['y']}"
        elif name not in ("y", "steps"):
            yield flag if value is True else f"{flag}={value}"


class CommandLine(Driver):
    tools = (CLI,)

    def __init__(self, desktop: Desktop, prefix: str) -> None:
        self.product = desktop.product
        self.prefix = prefix
        self.refs: dict[str, str] = {}

    def ways(self, job: Job) -> list[Way]:
        return [Way(CLI, CLI, job.ours or job.command, job.arguments)]

    def perform(self, verb: str, arguments: Json) -> str:
        steps = json.dumps(arguments["steps"]) if "steps" in arguments else ""
        return self.product(*verb.split(), *words_of(arguments), stdin=steps)

    def read(self) -> str:
        return self.perform(f"{self.prefix}snapshot", {})

    def ref(self, name: str) -> str:
        def search(lines: str) -> None:
            if found := re.search(rf'(e\d+) (?!text |label )\w+ "{name}"', lines):
                self.refs[name] = found[1]

        if name not in self.refs:
            search(self.read())
        if name not in self.refs:
            search(self.perform(f"{self.prefix}find", {"text": name}))
        if name not in self.refs:
            raise Failure(f'found no "{name}"')
        return self.refs[name]

    def forget_refs(self) -> None:
        self.refs.clear()


class Server(CommandLine):
    tools = (MCP,)

    def __init__(self, desktop: Desktop, prefix: str, client: McpClient) -> None:
        super().__init__(desktop, prefix)
        self.client = client

    def ways(self, job: Job) -> list[Way]:
        return [Way(MCP, MCP, job.command, job.arguments)] if job.command in ROUTES else []

    def perform(self, verb: str, arguments: Json) -> str:
        route = ROUTES[verb]
        if verb in ("browser proxy on", "browser proxy off"):
            arguments = {"enabled": verb.endswith("on")}
        return self.client.call(route.tool, **route.choice, **arguments)[0]


class Xa11yDriver(Driver):
    tools = (Xa11y.name,)

    def __init__(self, peer: Xa11y) -> None:
        self.peer = peer
        self.held: set[str] = set()

    def perform(self, verb: str, arguments: Json) -> str:
        return self.peer.evaluate(verb)

    def read(self) -> str:
        return self.peer.read()

    def ref(self, name: str) -> str:
        if name not in self.held:
            self.peer.evaluate(f"hold(app, {name!r})")
            self.held.add(name)
        return f"held[{name!r}]"

    def forget_refs(self) -> None:
        self.held.clear()


class Cua(Driver):
    """xdotool and the like cannot read a window, so the quicker reader does that for them."""

    tools = (CuaDriver.name, PROGRAM)

    def __init__(self, peer: CuaDriver) -> None:
        self.peer = peer
        self.tree = peer.read()

    def perform(self, verb: str, arguments: Json) -> str:
        if verb == "get_window_state":
            return self.peer.window_state(**arguments)
        text, details = self.peer.call(verb, **arguments)
        return text + json.dumps(details)

    def read(self) -> str:
        return self.peer.read_changes()

    def ref(self, name: str) -> str:
        if (row := self.peer.row_of(self.tree, name)) is None:
            raise Failure(f'gives "{name}" no token')
        return f"{self.peer.snapshot_id}:{row}"


class Agent(Driver):
    tools = (AgentBrowser.name, PROGRAM)

    def __init__(self, peer: AgentBrowser) -> None:
        self.peer = peer

    def perform(self, verb: str, arguments: Json) -> str:
        return self.peer.run(*shlex.split(verb))

    def read(self) -> str:
        return self.peer.snapshot()


class Playwright(Driver):
    tools = (PlaywrightMcp.name,)

    def __init__(self, peer: PlaywrightMcp) -> None:
        self.peer = peer

    def perform(self, verb: str, arguments: Json) -> str:
        return self.peer.mcp.call(verb, **arguments)[0]

    def read(self) -> str:
        return self.peer.snapshot()
