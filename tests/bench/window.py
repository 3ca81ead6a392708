"""Opening an app without touching its accessibility tree, so that a first read really is one."""

import contextlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .apps import App
from .desktop import Desktop
from .processes import background, cpu_ms_during, run, session_members
from .timing import Failure, attempt, wait_for

QUIET_SECONDS = 0.4
QUIET_CPU_MS = 20
# An app that animates may never go quiet.
ANIMATED_SETTLE_SECONDS = 2
SETTLE_SECONDS = 15


@dataclass(frozen=True)
class Window:
    app: App
    xid: int
    pid: int
    directory: Path


def x_windows(desktop: Desktop) -> Iterator[tuple[int, int, str]]:
    """Each window's id, process and title."""
    for xid in re.findall(r"0x\w+", run(["xprop", "-root", "_NET_CLIENT_LIST"], desktop.env)):
        # A window can vanish between the two calls.
        with contextlib.suppress(Failure):
            properties = run(["xprop", "-id", xid, "_NET_WM_PID", "_NET_WM_NAME"], desktop.env)
            if pid := re.search(r"_NET_WM_PID\(CARDINAL\) = (\d+)", properties):
                yield int(xid, 16), int(pid[1]), properties


def sway_windows(desktop: Desktop) -> Iterator[tuple[int, int, str]]:
    nodes = [json.loads(run(["swaymsg", "--type=get_tree"], desktop.env))]
    for node in nodes:
        nodes += node["nodes"] + node["floating_nodes"]
        if "pid" in node:
            yield node["id"], node["pid"], node["name"] or ""


def find_window(desktop: Desktop, app: App, leader: int, directory: Path) -> Window | None:
    members = session_members(leader)
    if not members:
        raise Failure(f"{app.name} exited")
    for xid, pid, title in (sway_windows if desktop.is_sway else x_windows)(desktop):
        if pid in members and app.title in title:
            return Window(app, xid, pid, directory)
    return None


def settle(app: App, leader: int) -> None:
    def is_quiet() -> bool:
        return cpu_ms_during(session_members(leader), QUIET_SECONDS) <= QUIET_CPU_MS

    seconds = ANIMATED_SETTLE_SECONDS if app.animated else SETTLE_SECONDS
    attempt(lambda: wait_for("start-up to end", is_quiet, seconds))


@contextlib.contextmanager
def opened(desktop: Desktop, app: App) -> Iterator[Window]:
    directory = desktop.new_directory()
    # Apps are killed, so each gets a home and a temporary directory that nothing else will see.
    env = {**desktop.env, "HOME": str(directory), "TMPDIR": str(directory)}
    # A pointer left over the window would bring up tooltips.
    park = "swaymsg seat seat0 cursor set 0 0" if desktop.is_sway else "xdotool mousemove 0 0"
    run(park.split(), env)
    with app.command(directory, env) as command, background(command, env) as process:
        window = wait_for(
            f"{app.name}'s window",
            lambda: find_window(desktop, app, process.pid, directory),
            seconds=60,
            interval=0.1,
        )
        settle(app, process.pid)
        yield window
