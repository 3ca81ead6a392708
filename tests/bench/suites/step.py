"""One step of an agent: click, and learn what changed."""

import functools
from collections.abc import Callable
from dataclasses import dataclass

from ..apps import controls, controls_state
from ..completeness import read_independently
from ..desktop import Desktop
from ..peers.cua import CuaDriver
from ..report import Cell, at_least, time_ratio
from ..suite import Run, Suite
from ..timing import QUICK_CALL, SLOW_CALL, Failure, Outcome, Timing, attempt, measure, wait_for
from ..window import Window, opened

# A short table, so that a peer which reads every row is not beaten on that alone.
PEOPLE_ROWS = 10


@dataclass(frozen=True)
class Control:
    role: str
    name: str
    state_key: str


CHECK_BOX = Control("checkbox", "Agree", "agree")
BUTTON = Control("button", "Press me", "presses")
BYSTANDER = Control("button", "On first", "first_presses")


def verified(window: Window, control: Control, step: Callable[[], str]) -> str:
    """The clock runs until the app's own state has changed, so replying early gains nothing."""
    state = functools.partial(controls_state, window.directory, control.state_key)
    before = state()
    reply = step()
    wait_for("the click to take effect", lambda: state() != before, 1, interval=0.001)
    return reply


def our_step(desktop: Desktop, window: Window, control: Control) -> Outcome:
    def clicker(target: Control) -> Callable[[], str]:
        ref = desktop.product.ref_of(target.role, target.name)
        return lambda: verified(window, target, lambda: desktop.product("click", ref))

    # A click elsewhere comes between two on one control, which would make a double click.
    return measure(clicker(control), QUICK_CALL, prepare=clicker(BYSTANDER))


def cua_click(cua: CuaDriver, control: Control) -> tuple[Callable[[], str], str]:
    if (row := cua.row_of(cua.read(), control.name)) is not None:
        return functools.partial(cua.click_row, row), "token"
    # GTK 4's check box has no action, so it gets no token.
    sightings = read_independently(cua.desktop, cua.window)
    place = next(found for found in sightings if found.text == control.name)
    return functools.partial(cua.click_point, cua.screen_point(place)), "point"


def cua_step(cua: CuaDriver, control: Control) -> tuple[Cell, Cell]:
    found = attempt(lambda: cua_click(cua, control))
    if isinstance(found, Failure):
        return found, None
    click, route = found

    def step() -> str:
        return click() + cua.read_changes()

    outcome = measure(lambda: verified(cua.window, control, step), SLOW_CALL)
    if isinstance(outcome, Timing):
        return outcome, route
    # It reports success on a Qt check box whose click handler never ran. That still has a cost.
    return measure(step, SLOW_CALL), f"{route}; the app's state did not change"


def toolkit_rows(run: Run, toolkit: str) -> list[list[Cell]]:
    targets = [CHECK_BOX, BUTTON]
    theirs: list[tuple[Cell, Cell]] = [(None, None)] * len(targets)
    with opened(run.desktop, controls(toolkit, PEOPLE_ROWS)) as window:
        ours = [attempt(functools.partial(our_step, run.desktop, window, c)) for c in targets]
        if run.with_peers:
            with CuaDriver.started(run.desktop, window) as cua:
                theirs = [cua_step(cua, control) for control in targets]
    return [
        [toolkit, control.role, our, their, route, at_least(time_ratio(their, our), 5)]
        for control, our, (their, route) in zip(targets, ours, theirs, strict=True)
    ]


def measure_steps(run: Run) -> None:
    run.report.table(
        "One step",
        "`a11y-cli click REF`, which settles and lists the changes, against cua-driver's click and "
        "its next read. The fixture's own state confirms each click, unless noted.",
        ["Toolkit", "Control", "a11y-cli", CuaDriver.name, "Its click by", "Speed-up"],
        [row for toolkit in run.cases() for row in toolkit_rows(run, toolkit)],
    )


SUITE = Suite("step", ["gtk3", "gtk4", "qt5", "qt6"], measure_steps)
