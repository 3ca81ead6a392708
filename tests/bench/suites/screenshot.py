"""A whole-screen JPEG, against scrot."""

import struct
from pathlib import Path

from ..apps import calc
from ..desktop import HEIGHT, WIDTH
from ..processes import run as run_program
from ..report import Cell, at_least, time_ratio
from ..suite import Run, Suite
from ..timing import QUICK_CALL, Failure, Outcome, attempt, measure
from ..window import opened

FRAME_MARKERS = {0xFFC0, 0xFFC1, 0xFFC2}


def is_whole_screen(jpeg: bytes) -> bool:
    offset = 2
    while offset + 9 <= len(jpeg):
        marker, length, _, height, width = struct.unpack_from(">HHBHH", jpeg, offset)
        if marker in FRAME_MARKERS:
            return (width, height) == (WIDTH, HEIGHT)
        offset += 2 + length
    return False


def time_and_size(outcome: Outcome) -> tuple[Cell, Cell]:
    """The outcome's output is the path of the image."""
    if isinstance(outcome, Failure):
        return outcome, None
    jpeg = Path(outcome.output.strip()).read_bytes()
    if not is_whole_screen(jpeg):
        return Failure(f"not a {WIDTH}x{HEIGHT} JPEG"), None
    return outcome, len(jpeg)


def measure_screenshots(run: Run) -> None:
    desktop = run.desktop

    def screenshot() -> str:
        return desktop.product("screenshot")

    def scrot() -> str:
        path = str(desktop.scratch / "scrot.jpg")
        run_program(["scrot", "--overwrite", "-q", "80", path], desktop.env)
        return path

    rows = []
    for case in run.cases():
        with opened(desktop, calc(5000)):
            attempt(screenshot)
            ours = time_and_size(measure(screenshot, QUICK_CALL))
            theirs = time_and_size(measure(scrot, QUICK_CALL)) if run.with_peers else (None, None)
        rows.append([case, *ours, *theirs, at_least(time_ratio(theirs[0], ours[0]), 2)])
    run.report.table(
        "Screenshot",
        f"{WIDTH}x{HEIGHT}, each a whole process; a11y-cli's daemon is warm.",
        ["On screen", "a11y-cli", "Bytes", "scrot -q 80", "Bytes", "Speed-up"],
        rows,
    )


SUITE = Suite("screenshot", ["calc"], measure_screenshots)
