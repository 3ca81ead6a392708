"""What the peers have in common: a process that answers JSON lines about one window."""

import abc
import contextlib
import json
from collections.abc import Iterator
from typing import Any, ClassVar, Self

from ..completeness import is_answering
from ..desktop import Desktop
from ..line_channel import LineChannel
from ..processes import Command, background, live_stat, resident_mb
from ..timing import Failure
from ..window import Window

ANSWER_SECONDS = 30
APP_GROWTH_LIMIT_MB = 400
OFFLINE = {"CUA_DRIVER_RS_TELEMETRY_ENABLED": "0", "CUA_DRIVER_RS_UPDATE_CHECK": "0"}

Json = dict[str, Any]


class Peer(abc.ABC):
    # Its name on PyPI.
    name: ClassVar[str]

    def __init__(self, desktop: Desktop, window: Window, channel: LineChannel) -> None:
        self.desktop = desktop
        self.window = window
        self.channel = channel
        self.app_mb_at_start = resident_mb(window.pid)

    @classmethod
    @contextlib.contextmanager
    def started(cls, desktop: Desktop, window: Window) -> Iterator[Self]:
        # Apps do extra work for a listening client, which would be charged to the peer.
        desktop.product.stop_daemon()
        with background(cls.command(), {**desktop.env, **OFFLINE}, piped=True) as process:
            peer = cls(desktop, window, LineChannel(process))
            peer.greet()
            yield peer

    @staticmethod
    @abc.abstractmethod
    def command() -> Command: ...

    @abc.abstractmethod
    def greet(self) -> None:
        """Returns once the peer is ready, without having read the app."""

    @abc.abstractmethod
    def read(self) -> str:
        """The whole window, as the text that a model would be given."""

    def receive(self) -> Json:
        try:
            line = ""
            # cua-driver prints a sentence among its answers when it loses the clipboard.
            while not line.startswith("{"):
                line = self.channel.receive(ANSWER_SECONDS, self.check_app_memory)
            return dict(json.loads(line))
        except Failure as failure:
            if not live_stat(self.window.pid):
                raise Failure("crashes the app") from failure
            if is_answering(self.desktop, self.window):
                raise
            raise Failure(f"hangs the app: {failure}") from failure

    def check_app_memory(self) -> None:
        if resident_mb(self.window.pid) - self.app_mb_at_start > APP_GROWTH_LIMIT_MB:
            raise Failure(f"stopped once the app had grown by {APP_GROWTH_LIMIT_MB} MB")
