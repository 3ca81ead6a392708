"""A window or a page, with one tool at work on it."""

import abc
import contextlib
import functools
import itertools
import re
import shlex
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from ...desktop import Desktop
from ...processes import run
from .case import PROGRAM, Job, Step, Way
from .drivers import Driver

PLACEHOLDER = re.compile(r"\$(?:\{([^}]*)\}|(\w+))")
SENTENCE = "The quick brown fox jumps over 13 lazy dogs."

# How many of each thing a scene holds, by unit.
Layout = Mapping[str, int]


class Scene(abc.ABC):
    def __init__(self, desktop: Desktop, driver: Driver, directory: Path) -> None:
        self.desktop = desktop
        self.driver = driver
        self.directory = directory
        self.values: dict[str, Any] = {}
        self.serials = itertools.count()
        # Closed at the end of each trial.
        self.leftovers = contextlib.ExitStack()
        self.reply = ""

    @abc.abstractmethod
    def ask(self, code: str) -> Any:
        """Runs code in the app or the page."""

    def begin_trial(self, size: int) -> None:
        serial = next(self.serials)
        text = "".join(itertools.islice(itertools.cycle(SENTENCE), size - 1)) + "z"
        out = str(self.directory / f"out{serial}")
        self.values |= {"n": size, "serial": serial, "text": text, "out": out}

    def value(self, name: str) -> Any:
        """One of `values`, the tool's handle on the element so named, or the result of code."""
        if name in self.values:
            return self.values[name]
        return self.driver.ref(name) if name.istitle() and name.isalpha() else self.ask(name)

    def fill(self, template: Any) -> Any:
        if callable(template):
            return self.fill(template(self))
        if isinstance(template, Mapping):
            return {name: self.fill(value) for name, value in template.items()}
        if isinstance(template, list):
            return [self.fill(value) for value in template]
        if not isinstance(template, str):
            return template
        if whole := PLACEHOLDER.fullmatch(template):
            return self.value(whole[1] or whole[2])
        return PLACEHOLDER.sub(lambda found: str(self.value(found[1] or found[2])), template)

    def ready(self, way: Way) -> Callable[[], object]:
        """Does all that need not be on the clock."""
        if not isinstance(way.verb, str):
            return functools.partial(way.verb, self)
        verb = self.fill(way.verb)
        if way.tool == PROGRAM:
            return functools.partial(run, shlex.split(verb), self.desktop.env)
        return functools.partial(self.driver.perform, verb, self.fill(way.arguments))

    def do(self, *steps: Step) -> Any:
        """Gives the last one's result. A job that this tool has no way to do is passed over."""
        result = None
        for step in steps:
            if isinstance(step, Job):
                ways = self.driver.ways(step)
                result = self.ready(ways[0])() if ways else None
            else:
                result = self.ask(self.fill(step)) if isinstance(step, str) else step(self)
        return result


def forget_refs(scene: Scene) -> None:
    scene.driver.forget_refs()
