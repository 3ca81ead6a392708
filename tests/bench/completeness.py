"""Compares a snapshot with an independent reading of the same window."""

import json
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from .apps import SYSTEM_PYTHON
from .desktop import Desktop
from .processes import Command, run
from .timing import Failure, attempt, wait_for
from .window import Window

# A snapshot may shorten long text, so only this many of its first words are looked for.
LEADING_WORDS = 6


@dataclass(frozen=True)
class Sighting:
    role: str
    text: str
    is_control: bool
    # The centre, from the window's corner.
    x: int
    y: int


def reader_command(window: Window) -> Command:
    # -I keeps this package's modules from shadowing the standard library's.
    return [SYSTEM_PYTHON, "-I", Path(__file__).with_name("reference_reader.py"), str(window.pid)]


def read_independently(desktop: Desktop, window: Window) -> list[Sighting]:
    landmark = window.app.landmark

    def content() -> list[Sighting] | None:
        found = [Sighting(**each) for each in json.loads(run(reader_command(window), desktop.env))]
        return found if any(landmark in sighting.text for sighting in found) else None

    return wait_for(f'an independent reading with "{landmark}"', content, 10)


def is_answering(desktop: Desktop, window: Window) -> bool:
    ping = [*reader_command(window), "--ping"]
    return not isinstance(attempt(lambda: run(ping, desktop.env, seconds=3)), Failure)


def phrase(text: str) -> str:
    # A slider's label may say 50.0 where its value says 50.
    return " ".join(text.split()[:LEADING_WORDS]).rstrip(":").removesuffix(".0")


def expected_phrases(sightings: list[Sighting]) -> Counter[str]:
    """Each control must appear. Text need appear only once, as it often repeats a name."""
    # LibreOffice exposes its one menu bar twice.
    controls = Counter(phrase(s.text) for s in sightings if s.is_control and s.role != "menu")
    expected = controls | Counter({phrase(found.text) for found in sightings})
    del expected[""]
    return expected


def unescaped(snapshot: str) -> str:
    escapes = r'(?:\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4}))+'
    return re.sub(escapes, lambda escape: str(json.loads(f'"{escape[0]}"')), snapshot)


def missing_from(snapshot: str, expected: Counter[str]) -> Counter[str]:
    text = " ".join(unescaped(snapshot).split())
    found = {
        words: len(re.findall(rf"(?<!\w){re.escape(words)}(?!\w)", text)) for words in expected
    }
    return expected - Counter(found)
