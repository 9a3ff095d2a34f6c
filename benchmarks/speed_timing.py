"""Times whole processes for the speed benchmark, and weighs them with their children."""

import contextlib
import os
import re
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from roomscan.system.cache_folder import default_folder

ROOMSCAN = str(Path(sys.executable).with_name("roomscan"))
QUIET = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
FINISHED = (0, 1, 200)  # 200 is how Kingfisher says that it found something

Command = list[str]


class Trial(NamedTuple):
    """A command, and what is done before each run of it, outside the timing."""

    command: Command
    prepare: Callable[[], object] = lambda: None


class Bench:
    def __init__(self, work: Path, runs: int) -> None:
        self.home, self.runs = work / "empty-home", runs
        self.home.mkdir(parents=True, exist_ok=True)
        # Kingfisher keeps its compiled rules under HOME; roomscan is given a home of its own.
        self.env = {"HOME": str(work), "PATH": os.defpath}

    def roomscan(self, command: str, *options: object, home: Path | None = None) -> Command:
        return [ROOMSCAN, command, "--home", str(home or self.home), *map(str, options)]

    def in_turn(self, folder: Path, *trials: Trial) -> list[float]:
        """The median seconds of each trial, after one round to warm the system's file cache."""

        def seconds(trial: Trial) -> float:
            trial.prepare()
            started = time.perf_counter()
            code = subprocess.call(trial.command, cwd=folder, env=self.env, **QUIET)
            if code not in FINISHED and not (code == 3 and "keys" in trial.command):
                sys.exit(f"{trial.command} ended with {code}")
            return time.perf_counter() - started

        rounds = [list(map(seconds, trials)) for _ in range(self.runs + 1)]
        return [statistics.median(each) for each in zip(*rounds[1:], strict=True)]

    def megabytes(self, folder: Path, trial: Trial) -> float:
        """The peak of all its processes together, with shared pages counted once. Needs Linux."""
        trial.prepare()
        peak = 0
        with subprocess.Popen(
            trial.command, cwd=folder, env=self.env, process_group=0, **QUIET
        ) as process:
            while process.poll() is None:
                peak = max(peak, _kilobytes(process.pid))
                time.sleep(0.002)
        return peak / 1024


def first_run(command: Command) -> Trial:
    """With roomscan's cache emptied, so that the time includes writing it."""
    home = command[command.index("--home") + 1]
    return Trial(command, lambda: shutil.rmtree(default_folder(home), ignore_errors=True))


def _kilobytes(group: int) -> int:
    total = 0
    for process in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(OSError):  # it has just ended
            if os.getpgid(int(process)) == group:
                usage = Path(f"/proc/{process}/smaps_rollup").read_text()
                total += sum(map(int, re.findall(r"(?m)^Pss: +(\d+)", usage)))
    return total
