"""One module per suite. List a new one here to make it selectable and part of a whole run."""

from . import (
    browser,
    commands,
    daemon,
    rows,
    runtime,
    screenshot,
    snapshot,
    step,
    text_entry,
    viewer,
    wayland,
    web_work,
)

SUITES = {
    module.SUITE.name: module.SUITE
    for module in (
        snapshot,
        screenshot,
        daemon,
        step,
        rows,
        text_entry,
        runtime,
        browser,
        wayland,
        web_work,
        commands,
        viewer,
    )
} | {suite.name: suite for suite in (snapshot.OTHERS, browser.OTHERS)}
