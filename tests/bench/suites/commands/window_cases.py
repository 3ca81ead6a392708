"""The commands for apps, windows and the clipboard. Code in a case is Python in the workbench."""

import contextlib
import os
import signal
import subprocess
from pathlib import Path

from ...timing import wait_for
from .case import (
    CHARACTERS,
    CONTROLS,
    OPTIONS,
    PROGRAM,
    WINDOWS,
    Case,
    Function,
    Step,
    Way,
    cua,
    job,
    program,
    xa11y,
)
from .scene import Scene, forget_refs
from .window_scene import WORKBENCH

LAUNCHED = [*WORKBENCH, "$n", str(OPTIONS.usual), "1", "$out"]


def until(code: str) -> Function:
    return lambda scene: wait_for(code, lambda: scene.ask(code), 5, 0.005)


def end_launched(scene: Scene) -> None:
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
        os.kill(int(Path(scene.values["out"]).read_text()), signal.SIGKILL)


def xclip_in(scene: Scene) -> None:
    # It stays behind to serve the text, and would hold a pipe open.
    null, text = subprocess.DEVNULL, scene.fill("$serial $text").encode()
    command = ["xclip", "-selection", "clipboard"]
    subprocess.run(command, env=scene.desktop.env, input=text, stdout=null, stderr=null, check=True)


ACTIVE: list[Step] = ["window.present()", until("window.is_active()")]
IN_PLACE: list[Step] = [
    "window.move(*PLACE); window.resize(*SIZE)",
    until("(window.get_position(), window.get_size()) == (PLACE, SIZE)"),
]

CASES = [
    Case(
        job(
            "window activate",
            program("wmctrl -ia $xid"),
            xa11y("$Workbench.activate()"),
            ref="$Workbench",
        ),
        WINDOWS,
        before=["others[0].present()", until("others[0].is_active()")],
        done="window.is_active()",
        after=ACTIVE,
        reads=True,
    ),
    Case(
        job("window close", program("wmctrl -ic ${spare.get_window().get_xid()}"), ref="$Spare"),
        WINDOWS,
        before=[
            "seen.clear(); spare = small_window('Spare'); spare.present()",
            until("spare.is_active()"),
            forget_refs,
        ],
        done="'Spare closed' in seen",
        after=["spare.destroy()", *ACTIVE],
        reads=True,
    ),
    Case(
        job("window move", program("xdotool windowmove $xid 60 70"), ref="$Workbench", x=60, y=70),
        WINDOWS,
        done="window.get_position() != PLACE",
        after=IN_PLACE,
        reads=True,
    ),
    Case(
        job(
            "window resize",
            program("xdotool windowsize $xid 1600 800"),
            ref="$Workbench",
            value="1600x800",
        ),
        WINDOWS,
        done="window.get_size()[0] <= 1600",
        after=IN_PLACE,
        reads=True,
    ),
    Case(
        job(
            "window maximize",
            program("wmctrl -ir $xid -b add,maximized_vert,maximized_horz"),
            ref="$Workbench",
        ),
        WINDOWS,
        done="has_state('MAXIMIZED')",
        after=["window.unmaximize()", until("not has_state('MAXIMIZED')"), *IN_PLACE],
        reads=True,
    ),
    Case(
        job("window minimize", program("xdotool windowminimize $xid"), ref="$Workbench"),
        WINDOWS,
        done="has_state('ICONIFIED')",
        after=ACTIVE,
        reads=True,
    ),
    Case(
        job(
            "clipboard get",
            program("xclip -selection clipboard -o"),
            cua("clipboard_read", include_text=True),
        ),
        CHARACTERS,
        before=["clipboard.set_text('$serial $text', -1)"],
        shows="$serial $text",
    ),
    Case(
        job(
            "clipboard set",
            Way(PROGRAM, "xclip", xclip_in),
            cua("clipboard_write", text="$serial $text"),
            text="$serial $text",
        ),
        CHARACTERS,
        done="clipboard.wait_for_text() == '$serial $text'",
    ),
    Case(
        job(
            "launch",
            xa11y(f"launch({LAUNCHED})"),
            program=LAUNCHED[0],
            args=LAUNCHED[1:],
        ),
        CONTROLS,
        already=lambda scene: Path(scene.values["out"]).exists(),
        shows="Item $n",
        after=[end_launched, *ACTIVE],
    ),
]
