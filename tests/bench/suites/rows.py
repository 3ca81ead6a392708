"""Whether a snapshot's cost follows what is on screen, or the size of the data."""

import dataclasses
from collections.abc import Callable
from functools import partial

from ..apps import App, calc, controls, web_table
from ..desktop import Desktop
from ..readings import first_reading, warm_reading
from ..report import Cell, at_most, time_ratio
from ..suite import Run, Suite
from ..timing import QUICK_CALL, Failure, Outcome
from ..window import opened

FACTOR = 10

# The app for a number of rows, and the smaller of the two numbers.
TABLES: dict[str, tuple[Callable[[int], App], int]] = {
    "calc": (lambda rows: dataclasses.replace(calc(rows), landmark="Person 20"), 5000),
    **{toolkit: (partial(controls, toolkit), 200) for toolkit in ("gtk3", "gtk4", "qt5", "qt6")},
    **{browser: (partial(web_table, browser), 200) for browser in ("chromium", "firefox")},
}


def snapshot_time(desktop: Desktop, app: App) -> Outcome:
    with opened(desktop, app):
        first = first_reading(app, desktop.product.snapshot)
        if isinstance(first, Failure):
            return first
        return warm_reading(app, desktop.product.snapshot, QUICK_CALL)


def growth_row(desktop: Desktop, case: str) -> list[Cell]:
    app_with, rows = TABLES[case]
    small = snapshot_time(desktop, app_with(rows))
    large = snapshot_time(desktop, app_with(rows * FACTOR))
    return [case, rows, small, rows * FACTOR, large, at_most(time_ratio(large, small), 1.5)]


def measure_growth(run: Run) -> None:
    run.report.table(
        "Ten times the rows",
        "`a11y-cli snapshot`, daemon warm, with the visible rows in its answer.",
        ["Table", "Rows", "Time", "Rows", "Time", "Growth"],
        [growth_row(run.desktop, case) for case in run.cases()],
    )


SUITE = Suite("rows", list(TABLES), measure_growth)
