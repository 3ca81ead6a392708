"""A headless sway of the same size as the X desktop."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from .desktop import APP_DEFAULTS, HEIGHT, WIDTH, Desktop, parse_exports
from .processes import Command, background
from .product import Product
from .timing import wait_for

# Windows float, so that each has the size that it has on X.
CONFIG = f"""
output HEADLESS-1 resolution {WIDTH}x{HEIGHT}
xwayland disable
swaybg_command -
for_window [app_id=".*"] floating enable
"""
NOBODY = 65534


@contextlib.contextmanager
def sway_desktop(beside: Desktop) -> Iterator[Desktop]:
    with tempfile.TemporaryDirectory(prefix="bench-", ignore_cleanup_errors=True) as name:
        runtime = Path(name)
        (runtime / "config").write_text(CONFIG)
        sway: Command = ["sway", "--unsupported-gpu", "--config", runtime / "config"]
        if os.geteuid() == 0:
            # Sway refuses to run as root.
            for path in (runtime, runtime / "config"):
                shutil.chown(path, NOBODY)
            sway = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups", *sway]
        env = {key: value for key, value in beside.product.env.items() if key != "DISPLAY"}
        env["XDG_RUNTIME_DIR"] = name
        bus = ["dbus-daemon", "--session", "--nofork", f"--address=unix:path={name}/bus"]
        headless = {"WLR_BACKENDS": "headless", "WLR_RENDERER": "pixman"}
        with background(bus, env), background(sway, env | headless):
            ipc = wait_for("sway", lambda: next(runtime.glob("sway-ipc.*"), None), 20)
            wait_for("the session bus", (runtime / "bus").exists, 20)
            # Firefox will not start as root in another user's runtime directory.
            shutil.chown(runtime, os.geteuid())
            env |= {"WAYLAND_DISPLAY": "wayland-1", "SWAYSOCK": str(ipc)}
            product = Product(beside.product.binary, env)
            session = parse_exports(product("display", "env"))
            # The daemon brings the seat its keyboard, without which no window has the focus.
            product("windows")
            yield Desktop(product, env | APP_DEFAULTS | session, beside.scratch)
