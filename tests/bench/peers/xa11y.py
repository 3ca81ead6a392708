"""xa11y as a library in a resident process, which spares it Python's start-up on every call."""

import json
import sys
from pathlib import Path

from ..processes import Command
from ..timing import Failure
from .resident import Peer


class Xa11y(Peer):
    name = "xa11y"

    @staticmethod
    def command() -> Command:
        # -I keeps this file from shadowing the library.
        return [sys.executable, "-I", Path(__file__).with_name("xa11y_worker.py")]

    def greet(self) -> None:
        self.receive()

    def read(self) -> str:
        return self.evaluate("read(app)")

    def evaluate(self, code: str) -> str:
        """The code may use `app`, and whatever xa11y_worker.py defines."""
        self.channel.send(json.dumps([self.window.pid, code]))
        answer = self.receive()
        if "error" in answer:
            raise Failure(answer["error"])
        return str(answer["text"])
