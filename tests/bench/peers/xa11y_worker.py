"""Answers each line of `[pid, code]` with the value of that code, run with xa11y on that app."""

import functools
import json
import subprocess
import sys
from typing import Any

import xa11y

# Elements that were found earlier, as refs are.
held: dict[str, Any] = {}


def lines(elements: list[Any]) -> str:
    return "\n".join(f"{e.role} {e.name} {e.value}" for e in elements)


def read(app: Any) -> str:
    # Its quickest way to every element: dump() and tree() take a little longer.
    return lines(app.locator("*").elements())


def hold(app: Any, name: str) -> None:
    held[name] = app.locator(f"*[name='{name}']").first().element()


def details(locator: Any) -> str:
    element = locator.first().element()
    return f"{element.name} {element.bounds} {element.actions} {element.raw}"


def launch(command: list[str]) -> str:
    null = subprocess.DEVNULL
    app = xa11y.App.by_pid(subprocess.Popen(command, stdin=null, stdout=null).pid)
    return read(app)


def main() -> None:
    app_with_pid = functools.cache(xa11y.App.by_pid)
    input_devices = functools.cache(xa11y.input_sim)
    print("{}", flush=True)
    for line in sys.stdin:
        pid, code = json.loads(line)
        try:
            names = {**globals(), "app": app_with_pid(pid), "devices": input_devices}
            answer = {"text": str(eval(code, names))}
        except xa11y.XA11yError as error:
            answer = {"error": str(error)}
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main()
