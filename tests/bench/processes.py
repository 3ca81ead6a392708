"""Running, watching and ending the processes that the benchmark starts."""

import contextlib
import os
import signal
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from .timing import Failure, wait_for

Command = Sequence[str | Path]
Environment = Mapping[str, str]

PROC = Path("/proc")


def run(command: Command, env: Environment, stdin: str = "", seconds: int = 60) -> str:
    """Returns standard output, or fails with the program's own first words."""
    name = Path(command[0]).name
    pipe = subprocess.PIPE
    with subprocess.Popen(command, env=env, stdin=pipe, stdout=pipe, stderr=pipe) as process:

        def give_up(*_: object) -> None:
            process.kill()
            raise Failure(f"{name} did not end in {seconds} s")

        # subprocess's own timeout polls for the exit, which would add to short timings.
        signal.signal(signal.SIGALRM, give_up)
        signal.alarm(seconds)
        try:
            output, errors = process.communicate(stdin.encode())
        finally:
            signal.alarm(0)
    if process.returncode != 0:
        words = (errors or output).decode(errors="replace").strip()
        raise Failure(f"{name} exited with {process.returncode}: {words[:200]}")
    return output.decode()


@contextlib.contextmanager
def background(
    command: Command, env: Environment, piped: bool = False
) -> Iterator[subprocess.Popen[bytes]]:
    """Runs a program in a session of its own, all of which is ended afterwards."""
    stream = subprocess.PIPE if piped else subprocess.DEVNULL
    with subprocess.Popen(
        command,
        env=env,
        stdin=stream,
        stdout=stream,
        stderr=subprocess.DEVNULL,
        bufsize=0,
        start_new_session=True,
    ) as process:
        try:
            yield process
        finally:
            wait_for(f"{command[0]} to end", lambda: not kill_session(process.pid), 20)


def kill_session(leader: int) -> list[int]:
    members = session_members(leader)
    for pid in members:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    return members


def live_stat(pid: int) -> list[str]:
    """The fields of /proc/PID/stat from the state on; none once the process has exited."""
    try:
        fields = (PROC / f"{pid}/stat").read_text().rpartition(")")[2].split()
    except OSError:
        return []
    return [] if fields[:1] == ["Z"] else fields


def session_members(leader: int) -> list[int]:
    pids = (int(entry.name) for entry in PROC.iterdir() if entry.name.isdecimal())
    return [pid for pid in pids if live_stat(pid)[3:4] == [str(leader)]]


def cpu_ms(pid: int) -> float:
    """By the process's own clock, which is exact. 0 for one that has gone."""
    try:
        # The id that clock_getcpuclockid(3) gives.
        return time.clock_gettime(~pid << 3 | 2) * 1000
    except OSError:
        return 0


def resident_mb(pid: int) -> float:
    return sum(map(int, live_stat(pid)[21:22])) * os.sysconf("SC_PAGE_SIZE") / 1e6


def cpu_ms_during(pids: Sequence[int], seconds: float) -> float:
    before = sum(map(cpu_ms, pids))
    time.sleep(seconds)
    return abs(sum(map(cpu_ms, pids)) - before)
