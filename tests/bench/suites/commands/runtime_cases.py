"""The commands for the runtime, the hand-off and agents, none of which is about one app."""

import json
import re
import subprocess
import urllib.request
from pathlib import Path

from ...desktop import unused_display
from ...peers.cua import CuaDriver
from ...peers.mcp import connected, serving
from ...peers.resident import OFFLINE
from ...processes import run
from ...timing import Failure, attempt
from ..runtime import parts_by_hand
from .case import (
    PRINTING,
    PROGRAM,
    WINDOWS,
    Case,
    Function,
    Growth,
    Job,
    Way,
    cua,
    floor,
    job,
    program,
)
from .scene import Scene

ENTRIES = Growth("entries", 20)
ONE_X_CALL = floor("one X11 call", "xprop -root _NET_ACTIVE_WINDOW")
START, CANCEL = (
    job("handoff start", ONE_X_CALL, reason="Sign in"),
    job("handoff cancel", ONE_X_CALL),
)


def command(*words: str) -> Function:
    """On the command line, whichever tool is being timed."""
    return lambda scene: scene.desktop.product(*scene.fill(list(words)))


def input_is_refused(scene: Scene) -> bool:
    return "user_has_control" in str(
        attempt(lambda: scene.do(command("key", "shift", "--no-wait")))
    )


def input_is_allowed(scene: Scene) -> bool:
    return not input_is_refused(scene)


def choose_display(scene: Scene) -> None:
    scene.values["spare"] = unused_display()


def start_by_hand(scene: Scene) -> None:
    scene.values["parts"] = scene.leftovers.enter_context(parts_by_hand(scene.desktop, {}))


def stop_by_hand(scene: Scene) -> None:
    parts: list[subprocess.Popen[bytes]] = scene.values["parts"]
    for part in parts:
        part.terminate()
    for part in parts:
        part.wait()


def spare_is_managed(scene: Scene) -> bool:
    env = {**scene.desktop.product.env, "DISPLAY": scene.values["spare"]}
    return not isinstance(attempt(lambda: run(["wmctrl", "-m"], env)), Failure)


def serves_page(scene: Scene) -> bool:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(re.findall(r"http://127\.0\.0\.1:\S+", scene.reply)[0], timeout=5) as page:
        return b"<title>" in page.read()


def our_tools(scene: Scene) -> object:
    return scene.leftovers.enter_context(connected(scene.desktop)).request("tools/list", {})


def cua_tools(scene: Scene) -> object:
    server = serving(CuaDriver.command(), {**scene.desktop.env, **OFFLINE})
    return scene.leftovers.enter_context(server).request("tools/list", {})


def fill_log(scene: Scene) -> None:
    lines = "windows\n" * scene.values["n"]
    if scene.values.get("logged", 0) < len(lines):
        scene.desktop.product("batch", stdin=lines)
        scene.values["logged"] = len(lines)


UP = job("display up", floor("its parts, started", start_by_hand), display="$spare")
DOWN = job("display down", floor("its parts, stopped", stop_by_hand), display="$spare")
HEALTH = cua("health_report")
LISTING = program("wmctrl -lGp"), cua("list_windows")

CASES = [
    Case(START, None, done=input_is_refused, after=[CANCEL]),
    Case(job("handoff status", PRINTING), None, [START], shows="pending", after=[CANCEL]),
    Case(job("handoff done", ONE_X_CALL), None, [START], input_is_allowed, after=[CANCEL]),
    Case(CANCEL, None, [START], input_is_allowed),
    Case(
        job("handoff wait", PRINTING),
        None,
        before=[START, lambda scene: attempt(lambda: scene.do(command("handoff", "done")))],
        shows="done",
        variant="after Done",
    ),
    Case(UP, None, [choose_display], already=spare_is_managed, after=[DOWN]),
    Case(
        DOWN,
        None,
        before=[choose_display, UP],
        already=lambda scene: not Path(f"/tmp/.X{scene.values['spare'][1:]}-lock").exists(),
    ),
    Case(
        job("display prepare", PRINTING, dry_run=True),
        None,
        shows="nothing",
        variant="--dry-run",
    ),
    Case(job("display status", ONE_X_CALL), None, shows="${os.environ['DISPLAY']}"),
    Case(job("display env", PRINTING), None, shows="${os.environ['DBUS_SESSION_BUS_ADDRESS']}"),
    Case(
        job("display view", PRINTING),
        None,
        already=serves_page,
        after=[job("display view", stop=True)],
    ),
    Case(job("probe", HEALTH), None, shows="ok"),
    Case(job("doctor", HEALTH), None, shows="ok"),
    Case(
        job("log", PRINTING, limit="$n"),
        ENTRIES,
        before=[fill_log],
        already=lambda scene: scene.reply.count("\n") == scene.values["n"],
    ),
    Case(job("guide", PRINTING), None, shows="snapshot"),
    Case(
        Job("mcp", {}, [Way(PROGRAM, CuaDriver.name, cua_tools)], ours=our_tools),
        None,
        shows="inputSchema",
        variant="up to its list of tools",
    ),
    Case(
        job("call", *LISTING, args=["computer_observe", json.dumps({"observe": "windows"})]),
        WINDOWS,
        shows="Other $n",
        variant="for windows",
    ),
]
