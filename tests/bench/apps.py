"""The applications that are measured, and how each is started."""

import contextlib
import json
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from .line_channel import LineChannel
from .processes import Command, Environment, background, run

SYSTEM_PYTHON = "/usr/bin/python3"
FIXTURES = Path(__file__).parent.parent / "fixtures"
STATE_FILE = "state.json"


@dataclass(frozen=True)
class App:
    name: str
    # Given a new directory, prepares what the app needs and yields its command line.
    command: Callable[[Path, Environment], AbstractContextManager[Command]]
    # Part of the window's title once its content has loaded.
    title: str
    # Text in the window. A reading without it has not reached the window's content.
    landmark: str
    animated: bool = False


def fixture(script: str, *arguments: str | Path) -> Command:
    return [SYSTEM_PYTHON, FIXTURES / script, *arguments]


def program(name: str, landmark: str, animated: bool = False) -> App:
    return App(name, lambda *_: contextlib.nullcontext([name]), "", landmark, animated)


def calc(rows: int) -> App:
    @contextlib.contextmanager
    def command(directory: Path, env: Environment) -> Iterator[Command]:
        sheet = directory / "people.ods"
        run(fixture("sheet.py", str(rows), sheet), env)
        yield fixture("office.py", "calc", sheet, "--profile", directory / "profile")

    return App("calc", command, "people.ods", "Bold")


def web_table(browser: str, rows: int) -> App:
    @contextlib.contextmanager
    def command(directory: Path, env: Environment) -> Iterator[Command]:
        with background(fixture("serve.py"), env, piped=True) as server:
            url = f"{LineChannel(server).receive(10)}table?rows={rows}"
            yield fixture("browsers.py", browser, url, "--profile", directory / "profile")

    return App(browser, command, "Table", "Person 20")


def controls(toolkit: str, rows: int) -> App:
    """The Controls fixture in gtk3, gtk4, qt5 or qt6."""
    is_qt = toolkit.startswith("qt")
    script = ["controls_qt.py", "--qt", toolkit[-1]] if is_qt else [f"controls_{toolkit}.py"]

    @contextlib.contextmanager
    def command(directory: Path, _: Environment) -> Iterator[Command]:
        yield fixture(*script, "--rows", str(rows), "--state", directory / STATE_FILE)

    return App(toolkit, command, "Controls", "Person 3")


def controls_state(directory: Path, key: str) -> object:
    return json.loads((directory / STATE_FILE).read_text())[key]


REAL_APPS = [
    program("gtk3-widget-factory", "checkbutton", animated=True),
    program("gtk4-widget-factory", "checkbutton", animated=True),
    program("featherpad", "Search"),
    calc(5000),
    web_table("chromium", 200),
    web_table("firefox", 200),
]

# The reader was not tuned on these.
OTHER_APPS = [
    program("galculator", "Calculator"),
    program("geany", "Build"),
    program("gnome-calculator", "mod"),
    program("gnome-text-editor", "Open"),
    program("keepassxc", "Database"),
    program("speedcrunch", "Session"),
]
