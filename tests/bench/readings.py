"""Timing any tool's reading of a window, counting only readings that reach its content."""

from collections.abc import Callable

from .apps import App
from .timing import ONCE, Failure, Outcome, Repeats, measure, wait_for


def first_reading(app: App, read: Callable[[], str]) -> Outcome:
    """Some apps build their tree only once asked, so this asks again until the content is there."""

    def content() -> str | None:
        text = read()
        return text if app.landmark in text else None

    return measure(lambda: wait_for(f'a reading with "{app.landmark}"', content, 10), ONCE)


def warm_reading(app: App, read: Callable[[], str], repeats: Repeats) -> Outcome:
    def content() -> str:
        text = read()
        if app.landmark not in text:
            raise Failure(f'reading lacks "{app.landmark}"')
        return text

    return measure(content, repeats)
