"""What a desktop costs to start, to check and to keep, alone and many at once."""

import contextlib
import json
import re
import subprocess
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ..desktop import Desktop, unused_display
from ..processes import PROC, Command, background, cpu_ms_during, run
from ..product import Product
from ..report import Verdict, at_most
from ..suite import Run, Suite
from ..timing import QUICK_CALL, Failure, Timing, measure, wait_for

STARTS = 9
MANY = 16
IDLE_SECONDS = 5
PROBE_TARGET_MS = 20
POLL_SECONDS = 0.002


@contextlib.contextmanager
def another_display(bench: Run) -> Iterator[Product]:
    """The product, pointed at a display that is not up yet."""
    product = bench.desktop.product
    home = str(bench.desktop.new_directory())
    product = Product(product.binary, {**product.env, "DISPLAY": unused_display(), "HOME": home})
    try:
        yield product
    finally:
        product("display", "down")


@contextlib.contextmanager
def stopwatch(samples: list[float]) -> Iterator[None]:
    started = time.perf_counter()
    yield
    samples.append((time.perf_counter() - started) * 1000)


@contextlib.contextmanager
def parts_by_hand(
    desktop: Desktop, times: dict[str, list[float]]
) -> Iterator[list[subprocess.Popen[bytes]]]:
    """Starts the same programs by hand, each once the one before it answers."""
    directory, display = desktop.new_directory(), unused_display()
    processes = []
    env = {
        **desktop.product.env,
        "DISPLAY": display,
        "XDG_RUNTIME_DIR": str(directory),
        "DBUS_SESSION_BUS_ADDRESS": f"unix:path={directory}/bus",
        "GSETTINGS_BACKEND": "memory",
    }
    with contextlib.ExitStack() as parts:

        def start(name: str, command: Command, sign: str) -> None:
            with stopwatch(times.setdefault(name, [])):
                process = parts.enter_context(background(command, env))
                path = directory / sign
                wait_for(name, lambda: path.is_socket() or has_text(path), 20, POLL_SECONDS)
            processes.append(process)
            # Asked first, so that the X server removes its lock.
            parts.callback(process.wait, 20)
            parts.callback(process.terminate)

        server = f'exec Xvnc {display} -geometry 1280x800 -depth 24 -noreset -auth "$0/auth"'
        server += ' -nolisten tcp -rfbport -1 -rfbunixpath "$0/vnc" -displayfd 1 >"$0/x"'
        start("Xvnc", ["sh", "-c", server, directory], "x")
        bus = ["dbus-daemon", "--session", "--address", env["DBUS_SESSION_BUS_ADDRESS"]]
        start("session bus", bus, "bus")
        with stopwatch(times.setdefault("accessibility bus and registry", [])):
            send = ["dbus-send", "--print-reply=literal"]
            ask = "--dest=org.a11y.Bus /org/a11y/bus org.a11y.Bus.GetAddress"
            address = run([*send, *ask.split()], env).strip()
            ask = "--dest=org.a11y.atspi.Registry / org.freedesktop.DBus.Peer.Ping"
            run([*send, f"--bus={address}", *ask.split()], env)
        ready = "sh -c 'echo >$XDG_RUNTIME_DIR/manager'"
        start("Openbox", ["openbox", "--sm-disable", "--startup", ready], "manager")
        yield processes


def has_text(path: Path) -> bool:
    return path.exists() and path.stat().st_size > 0


def measure_start(bench: Run) -> None:
    ours: list[float] = []
    parts: dict[str, list[float]] = {}
    for _ in range(STARTS):
        with another_display(bench) as product, stopwatch(ours):
            product("display", "up")
            product.snapshot()
        with parts_by_hand(bench.desktop, parts):
            pass
    total = Timing([sum(one_start) for one_start in zip(*parts.values(), strict=True)])
    bench.report.table(
        "Starting a desktop",
        "`display up` and a first `snapshot`, beside its parts started by hand one after another.",
        [*parts, "Sum", "a11y-cli", "Ratio"],
        [
            [
                *map(Timing, parts.values()),
                total,
                Timing(ours),
                at_most(Timing(ours).ms / total.ms, 1.5),
            ]
        ],
    )


def measure_probe(bench: Run) -> None:
    timing = measure(lambda: bench.desktop.product("probe"), QUICK_CALL)
    if isinstance(timing, Failure):
        raise timing
    verdict = Verdict(f"{timing.ms:.1f} ms", f"< {PROBE_TARGET_MS} ms", timing.ms < PROBE_TARGET_MS)
    bench.report.table("Probe", "The whole process.", ["Time", "Target"], [[timing, verdict]])


def pids_of(product: Product) -> dict[str, int]:
    status = json.loads(product("--json", "display", "status"))
    return {**status["parts"], "daemon": status["daemon"]}


def memory_mb(pid: int, kind: str) -> float:
    sizes = re.findall(rf"^{kind}:\s+(\d+)", (PROC / f"{pid}/smaps_rollup").read_text(), re.M)
    return sum(map(int, sizes)) * 1024 / 1e6


def measure_idle(bench: Run) -> None:
    with another_display(bench) as product:
        product("display", "up")
        product.snapshot()
        pids = pids_of(product)
        groups = {name: [pid] for name, pid in pids.items()} | {"all": list(pids.values())}
        cpu = cpu_ms_during(groups["all"], IDLE_SECONDS)
        bench.report.table(
            "An idle desktop",
            f"1280x800 with no app; {cpu:.0f} ms of CPU in {IDLE_SECONDS} s. Resident memory "
            "counts shared libraries in full. Anonymous memory is never shared.",
            ["Process", "Resident", "Anonymous"],
            (
                [
                    name,
                    *(
                        f"{sum(memory_mb(pid, kind) for pid in group):.1f} MB"
                        for kind in ("Rss", "Anonymous")
                    ),
                ]
                for name, group in groups.items()
            ),
        )


def drive(product: Product) -> bool:
    """Saves a file that names the display, and checks what the app wrote."""
    note, text = Path(product.env["HOME"]) / "note.txt", f"Grüße 你好 {product.env['DISPLAY']}"
    note.touch()

    def call(*arguments: str) -> str:
        # Not `run`, whose alarm only the main thread may set.
        command = [str(product.binary), "--json", "--timeout", "120000", *arguments]
        done = subprocess.run(command, env=product.env, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            raise Failure(done.stdout)
        return done.stdout

    items = json.loads(call("launch", "mousepad", str(note)))["items"]
    call("fill", next(item["ref"] for item in items if item["role"] == "textbox"), text)
    call("key", "ctrl+s")
    return wait_for("the file to be saved", note.read_text, 60) == text


def measure_many(bench: Run) -> None:
    starting: list[float] = []
    driving: list[float] = []
    with contextlib.ExitStack() as desktops, ThreadPoolExecutor(MANY) as pool:
        products = []
        with stopwatch(starting):
            for _ in range(MANY):
                products.append(desktops.enter_context(another_display(bench)))
                products[-1]("display", "up")
        with stopwatch(driving):
            right = sum(pool.map(drive, products))
        memory = sum(memory_mb(pid, "Pss") for one in products for pid in pids_of(one).values())
    verdict = Verdict(f"{right} of {MANY}", "all", right == MANY)
    bench.report.table(
        f"{MANY} desktops at once",
        "Started in turn. Then all at once launch Mousepad, fill it and save; the file is checked.",
        ["Starting", "Driving", "Right", "Memory of each without its app (PSS)"],
        [[Timing(starting), Timing(driving), verdict, f"{memory / MANY:.1f} MB"]],
    )


CASES = {"start": measure_start, "probe": measure_probe, "idle": measure_idle, "many": measure_many}


def measure_runtime(bench: Run) -> None:
    for case in bench.cases():
        CASES[case](bench)


SUITE = Suite("runtime", list(CASES), measure_runtime)
