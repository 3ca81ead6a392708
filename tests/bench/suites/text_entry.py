"""Typing text in many scripts, against xdotool."""

import itertools
from collections.abc import Callable

from ..apps import controls, controls_state
from ..processes import run as run_program
from ..report import Cell, at_least, time_ratio
from ..suite import Run, Suite
from ..timing import ONCE, Outcome, Repeats, attempt, measure, wait_for
from ..window import Window, opened

LENGTH = 1000
# More distinct characters than a keymap has spare keys.
SAMPLE = (
    "The quick brown fox, 42 times! Grüße aus Köln: ÉCOLE, Ångström, señor. "
    "Съешь же ещё этих мягких французских булок. Καλημέρα κόσμε. "
    "你好世界，今天天气很好。こんにちは、カタカナ。안녕하세요 😀🚀 "  # noqa: RUF001
)
TEXT = "".join(itertools.islice(itertools.cycle(SAMPLE), LENGTH))
OUR_RUNS = Repeats(3, 5, 2)


def notes(window: Window) -> str:
    return str(controls_state(window.directory, "notes"))


def wait_until_intact(window: Window) -> None:
    wait_for("the text to arrive intact", lambda: notes(window) == TEXT, 2, interval=0.002)


def intact_characters(window: Window) -> int:
    """How many arrived unchanged and in order: the longest common subsequence."""
    previous = [0] * (LENGTH + 1)
    for arrived in notes(window):
        current = [0]
        for index, sent in enumerate(TEXT):
            skipping = max(previous[index + 1], current[index])
            current.append(previous[index] + 1 if sent == arrived else skipping)
        previous = current
    return previous[-1]


def typing_row(run: Run, toolkit: str) -> list[Cell]:
    desktop, product = run.desktop, run.desktop.product
    with opened(desktop, controls(toolkit, rows=10)) as window:

        def focus_empty_notes() -> None:
            ref = product.ref_of("textbox", "Notes")
            product("fill", ref, "")
            product("click", ref)
            wait_for("Notes to be empty", lambda: not notes(window), 2)

        def prepare_for_xdotool() -> None:
            focus_empty_notes()
            product.stop_daemon()

        def type_ours() -> str:
            reply = product("type", "--stdin", stdin=TEXT)
            wait_until_intact(window)
            return reply

        def type_xdotool() -> str:
            return run_program(["xdotool", "type", "--file", "-"], desktop.env, stdin=TEXT)

        def with_intact_count(timed: Callable[[], Outcome]) -> list[Cell]:
            outcome = timed()
            attempt(lambda: wait_until_intact(window))
            return [outcome, intact_characters(window)]

        ours = with_intact_count(lambda: measure(type_ours, OUR_RUNS, focus_empty_notes))
        theirs: list[Cell] = [None, None]
        if run.with_peers:
            theirs = with_intact_count(lambda: measure(type_xdotool, ONCE, prepare_for_xdotool))
    return [toolkit, *ours, *theirs, at_least(time_ratio(theirs[0], ours[0]), 5)]


def measure_typing(run: Run) -> None:
    run.report.table(
        "Typing",
        f"{LENGTH:,} characters, {len(set(TEXT))} of them distinct, into a text view. a11y-cli's "
        "clock runs until the app holds exactly that text; xdotool's, at its default delay, until "
        "it exits.",
        ["Toolkit", "a11y-cli", "Intact", "xdotool", "Intact", "Speed-up"],
        [typing_row(run, toolkit) for toolkit in run.cases()],
    )


SUITE = Suite("typing", ["gtk3", "qt6"], measure_typing)
