"""a11y-cli, always run as a whole process."""

import json
import os
import signal
from dataclasses import dataclass
from pathlib import Path

from .processes import Environment, live_stat, run
from .timing import Failure, wait_for


@dataclass(frozen=True)
class Product:
    binary: Path
    env: Environment

    def __call__(self, *arguments: str, stdin: str = "") -> str:
        return run([self.binary, *arguments], self.env, stdin)

    def snapshot(self) -> str:
        return self("snapshot")

    def ref_of(self, role: str, name: str) -> str:
        for item in json.loads(self("--json", "snapshot"))["items"]:
            if (item["role"], item.get("name")) == (role, name):
                return str(item["ref"])
        raise Failure(f'the snapshot has no {role} "{name}"')

    def daemon_pid(self) -> int | None:
        number = self.env["DISPLAY"].removeprefix(":")
        try:
            pid = int(Path(f"/tmp/a11y-cli-{os.getuid()}/{number}/daemon.pid").read_text())
            # A file left by an earlier run may name some other process by now.
            is_ours = Path(f"/proc/{pid}/exe").samefile(self.binary)
        except (OSError, ValueError):
            return None
        return pid if is_ours else None

    def stop_daemon(self) -> None:
        if pid := self.daemon_pid():
            os.kill(pid, signal.SIGTERM)
            wait_for("the daemon to leave", lambda: not live_stat(pid), 10)
