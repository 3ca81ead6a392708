"""The private desktop on which everything is measured."""

import contextlib
import itertools
import os
import shlex
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .processes import Environment
from .product import Product

WIDTH, HEIGHT = 1920, 1080
# The tests keep to the numbers from 300 to 399.
FIRST_DISPLAY = 400

APP_DEFAULTS = {
    # With OpenGL in software, an animated GTK 4 app never idles, and so never joins the bus.
    "GSK_RENDERER": "cairo",
    "ACCESSIBILITY_ENABLED": "1",
    "GNOME_ACCESSIBILITY": "1",
    "QT_LINUX_ACCESSIBILITY_ALWAYS_ON": "1",
}


@dataclass(frozen=True)
class Desktop:
    product: Product
    # What apps and peers need to join the session.
    env: Environment
    scratch: Path

    @property
    def is_sway(self) -> bool:
        return "SWAYSOCK" in self.env

    def new_directory(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))


def unused_display() -> str:
    def in_use(number: int) -> bool:
        return Path(f"/tmp/.X{number}-lock").exists() or Path(f"/tmp/.X11-unix/X{number}").exists()

    return f":{next(itertools.filterfalse(in_use, itertools.count(FIRST_DISPLAY)))}"


def parse_exports(script: str) -> dict[str, str]:
    assignments = (word.partition("=") for word in shlex.split(script) if "=" in word)
    return {name: value for name, _, value in assignments}


@contextlib.contextmanager
def private_desktop(binary: Path) -> Iterator[Desktop]:
    with tempfile.TemporaryDirectory(prefix="bench-", ignore_cleanup_errors=True) as scratch:
        # Nothing else is inherited, so the caller's own session and settings stay out of it.
        env = {
            "PATH": os.environ["PATH"],
            "LANG": "C.UTF-8",
            "HOME": scratch,
            "DISPLAY": unused_display(),
            "A11Y_CLI_SCREENSHOT_DIR": f"{scratch}/screenshots",
        }
        product = Product(binary, env)
        product("display", "up", "--display", env["DISPLAY"], "--size", f"{WIDTH}x{HEIGHT}")
        try:
            session = parse_exports(product("display", "env"))
            yield Desktop(product, env | APP_DEFAULTS | session, Path(scratch))
        finally:
            product("display", "down")
