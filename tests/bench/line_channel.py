"""Lines to and from a resident child process, with a deadline on each answer."""

import os
import select
import subprocess
import time
from collections.abc import Callable

from .timing import Failure

WATCH_INTERVAL = 0.25


class LineChannel:
    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        assert process.stdin and process.stdout
        self.requests = process.stdin
        self.answers = process.stdout.fileno()
        self.unread = bytearray()

    def send(self, line: str) -> None:
        try:
            self.requests.write(f"{line}\n".encode())
        except BrokenPipeError as error:
            raise Failure("exited") from error

    def receive(self, seconds: float, watch: Callable[[], None] = lambda: None) -> str:
        """`watch` is called while waiting, and may end the wait by raising."""
        deadline = time.monotonic() + seconds
        while b"\n" not in self.unread:
            if time.monotonic() > deadline:
                raise Failure(f"no answer in {seconds:g} s")
            if not select.select([self.answers], [], [], WATCH_INTERVAL)[0]:
                watch()
            elif chunk := os.read(self.answers, 1 << 20):
                self.unread += chunk
            else:
                raise Failure("exited")
        line, _, self.unread = self.unread.partition(b"\n")
        return line.decode()
