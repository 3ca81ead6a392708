"""What docs/reference.md says of the commands: which there are, and how MCP reaches each."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

PATH = Path(__file__).parents[4] / "docs/reference.md"
COMMANDS_PART, TOOLS_PART = PATH.read_text().split("\n## Tools\n")


@dataclass(frozen=True)
class Route:
    tool: str
    # The argument that chooses the command, if the tool has one.
    choice: dict[str, str]
    arguments: list[str]


def routes() -> Iterator[tuple[str, Route]]:
    for section in TOOLS_PART.split("\n### ")[1:]:
        key = re.search(r"^\| `(\w+)` \| Runs", section, re.M)
        for verb, command, names in re.findall(r"^\| (\w+) \| `([a-z -]+)` \|(.*)", section, re.M):
            if "--" not in command:
                choice = {key[1]: verb} if key else {}
                yield command, Route(section.split()[0], choice, re.findall(r"\w+", names))


# Where two tools reach a command, the first.
ROUTES = dict(reversed(list(routes())))


def commands() -> set[str]:
    headings = re.findall(r"^### (.*)", COMMANDS_PART, re.M)
    (shared,) = re.findall(r"^These go under `browser` too:(.*)", COMMANDS_PART, re.M)
    names = {*headings, *ROUTES, *(f"browser {name}" for name in re.findall("`(.*?)`", shared))}
    groups = {name.rpartition(" ")[0] for name in names}
    return names - (groups - ROUTES.keys())


def lacking(covered: Iterable[str]) -> list[str]:
    return sorted(commands() - set(covered))


def can_skip_settling(command: str) -> bool:
    # A hand-over's --no-wait is about the person.
    return command in ROUTES and {"no_wait", "via"} <= set(ROUTES[command].arguments)
