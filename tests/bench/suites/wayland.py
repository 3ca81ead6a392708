"""Snapshots on sway against the same on X, and screenshots against grim."""

from collections.abc import Callable
from pathlib import Path

from ..apps import REAL_APPS, App
from ..desktop import HEIGHT, WIDTH, Desktop
from ..processes import run as run_program
from ..readings import first_reading, warm_reading
from ..report import Cell, at_least, at_most, time_ratio
from ..suite import Run, Suite
from ..sway import sway_desktop
from ..timing import QUICK_CALL, Failure, Outcome, attempt, measure
from ..window import opened

APPS = {app.name: app for app in REAL_APPS}


def snapshot_time(desktop: Desktop, app: App) -> Outcome:
    def warm() -> Outcome:
        with opened(desktop, app):
            first_reading(app, desktop.product.snapshot)
            return warm_reading(app, desktop.product.snapshot, QUICK_CALL)

    return attempt(warm)


def snapshot_row(x11: Desktop, sway: Desktop, app: App) -> list[Cell]:
    times = snapshot_time(x11, app), snapshot_time(sway, app)
    sizes = (None if isinstance(time, Failure) else time.size for time in times)
    return [app.name, *times, *sizes, at_most(time_ratio(times[1], times[0]), 1.5)]


def time_and_size(call: Callable[[], str]) -> tuple[Outcome, Cell]:
    """`call` gives the path of the image."""
    time = measure(call, QUICK_CALL)
    return time, None if isinstance(time, Failure) else Path(time.output.strip()).stat().st_size


def screenshot_rows(sway: Desktop, with_peers: bool) -> list[list[Cell]]:
    def grim() -> str:
        path = str(sway.scratch / "grim.png")
        run_program(["grim", path], sway.env)
        return path

    with opened(sway, APPS["calc"]):
        attempt(lambda: sway.product("screenshot"))
        png = time_and_size(lambda: sway.product("screenshot", "--png"))
        jpeg = time_and_size(lambda: sway.product("screenshot"))
        theirs = time_and_size(grim) if with_peers else (None, None)
    return [
        [kind, *ours, *theirs, at_least(time_ratio(theirs[0], ours[0]), 2)]
        for kind, ours in (("PNG", png), ("JPEG", jpeg))
    ]


def measure_wayland(run: Run) -> None:
    snapshots, screenshots = [], []
    with sway_desktop(run.desktop) as sway:
        for case in run.cases():
            if case in APPS:
                snapshots.append(snapshot_row(run.desktop, sway, APPS[case]))
            else:
                screenshots += screenshot_rows(sway, run.with_peers)
    run.report.table(
        "Snapshot on Wayland",
        "Warm, each a whole process. The apps are native clients of headless sway.",
        ["App", "X11", "Wayland", "Bytes on X11", "Bytes on Wayland", "Time"],
        snapshots,
    )
    run.report.table(
        "Screenshot on Wayland",
        f"Calc at {WIDTH}x{HEIGHT}, each a whole process. Debian's grim writes no JPEG.",
        ["Our format", "a11y-cli", "Bytes", "grim, PNG", "Bytes", "Speed-up"],
        screenshots,
    )


SUITE = Suite("wayland", [*APPS, "screenshot"], measure_wayland)
