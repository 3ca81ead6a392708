"""The benchmark's command line."""

import argparse
import importlib.metadata
import os
import platform
import signal
import sys
import time
from pathlib import Path

from .desktop import private_desktop
from .report import Report
from .suite import Run, Suite
from .suites import SUITES
from .suites.snapshot import PEER_NAMES
from .timing import Failure, attempt

Selection = tuple[Suite, list[str]]


def selection(argument: str) -> Selection:
    name, _, listed = argument.partition(":")
    if name not in SUITES:
        raise argparse.ArgumentTypeError(f"no suite {name}; there are {', '.join(SUITES)}")
    suite = SUITES[name]
    cases = listed.split(",") if listed else list(suite.cases)
    if not set(cases) <= set(suite.cases):
        raise argparse.ArgumentTypeError(f"the cases of {name} are {', '.join(suite.cases)}")
    return suite, cases


def parse_arguments() -> argparse.Namespace:
    catalogue = "\n".join(f"  {name}:{','.join(suite.cases)}" for name, suite in SUITES.items())
    parser = argparse.ArgumentParser(
        prog="scripts/bench",
        description="Measures a11y-cli beside its peers on a private desktop, and prints Markdown.",
        epilog=f"suites and their cases:\n{catalogue}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument(
        "selections", nargs="*", type=selection, metavar="SUITE[:CASE,...]", help="default: all"
    )
    parser.add_argument("--binary", type=Path, help="measure this instead of a release build")
    parser.add_argument("--no-peers", action="store_true", help="measure a11y-cli alone")
    arguments = parser.parse_intermixed_args()
    if not (arguments.binary and arguments.binary.is_file()):
        parser.error("--binary must name the a11y-cli executable")
    return arguments


def print_heading(with_peers: bool) -> None:
    system = platform.freedesktop_os_release()["PRETTY_NAME"]
    print(f"# Benchmark\n\n{system}, {platform.machine()}, {len(os.sched_getaffinity(0))} cores.")
    if with_peers:
        versions = (f"{name} {importlib.metadata.version(name)}" for name in PEER_NAMES)
        print(f"Peers: {', '.join(versions)}.")
    print("Times are medians of n runs; of an even number, the lower of the middle two.")


def run_suite(suite: Suite, run: Run) -> None:
    if isinstance(failure := attempt(lambda: suite.measure(run)), Failure):
        run.report.table(suite.name, "This suite stopped early.", ["Why"], [[failure]])


def main() -> None:
    arguments = parse_arguments()
    # Unwinding is what closes the apps and the desktop.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("terminated"))
    started = time.monotonic()
    report = Report()
    with_peers = not arguments.no_peers
    with private_desktop(arguments.binary.resolve()) as desktop:
        print_heading(with_peers)
        for suite, cases in arguments.selections or map(selection, SUITES):
            run_suite(suite, Run(desktop, report, with_peers, suite.name, cases))
    print(f"\n{report.summary()} The run took {time.monotonic() - started:.0f} s.")


if __name__ == "__main__":
    try:
        main()
    except Failure as failure:
        sys.exit(f"The benchmark could not run: {failure}")
