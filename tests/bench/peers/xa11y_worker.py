"""Answers each process id on standard input with xa11y's reading of that app, as a JSON line."""

import functools
import json
import sys

import xa11y


def main() -> None:
    app_with_pid = functools.cache(xa11y.App.by_pid)
    print("{}", flush=True)
    for line in sys.stdin:
        try:
            # Its quickest way to every element: dump() and tree() take a little longer.
            elements = app_with_pid(int(line)).locator("*").elements()
            answer = {"text": "\n".join(f"{e.role} {e.name} {e.value}" for e in elements)}
        except xa11y.XA11yError as error:
            answer = {"error": str(error)}
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main()
