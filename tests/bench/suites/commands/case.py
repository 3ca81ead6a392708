"""What a case is: one job, each tool's way of doing it, and the proof that it was done.

Text may hold `$name` or `${code}`, which a scene fills in off the clock: see `Scene.value`.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .scene import Scene

FACTOR = 10
FLOOR = "floor: "
CLI, MCP = "CLI", "MCP"
# Whatever is neither resident nor ours: a program, or a function of the benchmark's.
PROGRAM = "program"

Function = Callable[["Scene"], object]


@dataclass(frozen=True)
class Growth:
    unit: str
    usual: int


CONTROLS = Growth("controls", 30)
WINDOWS = Growth("windows", 2)
OPTIONS = Growth("options", 20)
ROWS = Growth("rows", 200)
TABS = Growth("tabs", 2)
KEYSTROKES = Growth("characters", 20)
CHARACTERS = Growth("characters", 1000)
MEGABYTES = Growth("MB", 5)
STEPS = Growth("steps", 3)


@dataclass(frozen=True)
class Way:
    # Which driver performs it, and what the report calls it.
    tool: str
    label: str
    verb: str | Function
    arguments: Mapping[str, object] = field(default_factory=dict)

    @property
    def is_floor(self) -> bool:
        return self.label.startswith(FLOOR)


@dataclass(frozen=True)
class Job:
    command: str
    # As the MCP tool takes them. The command line is made from the same.
    arguments: Mapping[str, object]
    rivals: Sequence[Way]
    # For a command that is more than one call.
    ours: Function | None = None


# Code for the app or the page, a job for the tool that is being timed, or a function.
Step = str | Job | Function


@dataclass(frozen=True)
class Case:
    job: Job
    growth: Growth | None
    before: Sequence[Step] = ()
    # True once the job is done. If it is not yet so at the reply, the clock runs on until it is.
    done: str | Function | None = None
    # Like `done`, but it must be true at the reply.
    already: str | Function | None = None
    # Text that the reply must hold.
    shows: str | None = None
    after: Sequence[Step] = ()
    # Our reply tells what came of it, so a peer is charged for its next read too.
    reads: bool = False
    variant: str = ""

    def __post_init__(self) -> None:
        assert self.done or self.already or self.shows, f"{self.title} proves nothing"

    @property
    def title(self) -> str:
        return f"{self.job.command} {self.variant}".strip()

    @property
    def name(self) -> str:
        return self.job.command.replace(" ", "-")

    @property
    def sizes(self) -> list[int]:
        return [self.growth.usual, self.growth.usual * FACTOR] if self.growth else [1]


def job(command: str, /, *rivals: Way, **arguments: object) -> Job:
    return Job(command, arguments, rivals)


def xa11y(code: str) -> Way:
    return Way("xa11y", "xa11y", code)


def cua(tool: str, /, **arguments: object) -> Way:
    return Way("cua-driver", "cua-driver", tool, arguments)


def agent(line: str) -> Way:
    return Way("agent-browser", "agent-browser", line)


def playwright(tool: str, /, **arguments: object) -> Way:
    return Way("@playwright/mcp", "Playwright", f"browser_{tool}", arguments)


def program(line: str) -> Way:
    return Way(PROGRAM, line.split()[0], line)


def floor(what: str, verb: str | Function, tool: str = PROGRAM) -> Way:
    return Way(tool, FLOOR + what, verb)


# The least that a command can cost which only reports what is already known.
PRINTING = floor("printing a file", "cat /etc/os-release")
