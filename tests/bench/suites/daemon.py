"""What the daemon costs while it waits."""

import contextlib

from ..apps import REAL_APPS
from ..processes import cpu_ms_during, live_stat, resident_mb
from ..readings import first_reading
from ..report import Cell, Verdict
from ..suite import Run, Suite
from ..timing import Failure, attempt
from ..window import opened

APPS = {app.name: app for app in REAL_APPS}
IDLE_SECONDS = 5
MEMORY_TARGET_MB = 30


def footprint(run: Run) -> list[Cell]:
    product = run.desktop.product
    product.stop_daemon()
    with contextlib.ExitStack() as windows:
        # Animated apps go last, so that they do not slow the others' start.
        for app in sorted((APPS[case] for case in run.cases()), key=lambda app: app.animated):
            windows.enter_context(opened(run.desktop, app))
            # Read while in front, since a covered window is not read in full.
            if isinstance(reading := first_reading(app, product.snapshot), Failure):
                raise reading
        product("screenshot")
        if not (pid := product.daemon_pid()):
            raise Failure("no daemon is running")
        memory = resident_mb(pid)
        cpu = cpu_ms_during([pid], IDLE_SECONDS)
        if not live_stat(pid):
            raise Failure("the daemon exited while idle")
    return [
        Verdict(f"{memory:.1f} MB", f"< {MEMORY_TARGET_MB} MB", memory < MEMORY_TARGET_MB),
        Verdict(f"{cpu:.1f} ms", "none", cpu == 0),
    ]


def measure_daemon(run: Run) -> None:
    figures = attempt(lambda: footprint(run))
    run.report.table(
        "Daemon",
        "With the apps open together, each read, and a screenshot taken.",
        ["Apps", "Resident", f"CPU in {IDLE_SECONDS} idle seconds"],
        [[len(run.chosen_cases), *([figures, None] if isinstance(figures, Failure) else figures)]],
    )


SUITE = Suite("daemon", list(APPS), measure_daemon)
