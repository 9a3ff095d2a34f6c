"""When rooms could write which folders, and so which files may not be the user's own word.

A run compares the files that declare its own grants. It can also write those of a run that starts
in a subfolder, a worktree or another project. A file's change time, which no room can set, tells
whether it changed while a room ran.
"""

import contextlib
import hashlib
import json
import math
import os
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from roomscan.agents.coding import project_folders
from roomscan.agents.policy import FILE_NAME, LOCAL_NAME
from roomscan.agents.runtimes import every_runtime
from roomscan.checks import wording
from roomscan.isolate.mounts import links_on_way
from roomscan.isolate.project import folder
from roomscan.isolate.project.baseline import Baseline, project_files, text_of
from roomscan.model import Check, Finding, Place
from roomscan.system.files import is_under
from roomscan.system.letter_case import real_path
from roomscan.system.machine import Machine

_ROOMS = "rooms"
_SETTINGS = (".json", ".jsonc", ".toml", ".rules")


class Period(NamedTuple):
    """A time in which rooms of one kind ran."""

    start: float
    end: float  # infinite while one runs, or after roomscan was killed
    own_texts: list[str]  # the digests of their own files at the start


class RoomLog:
    """The runs of rooms that could write the same folders, and that compared the same files."""

    def __init__(self, file: Path) -> None:
        self._file, self._times = file, file.with_suffix(".times")
        self._room = folder.load(file)

    @classmethod
    def of(cls, state: Path, baseline: Baseline, machine: Machine) -> "RoomLog":
        room = {
            "writable": list(baseline.writable),
            "folders": project_folders(machine),
            "compares_policy": baseline.policy is None,
        }
        file = state / _ROOMS / f"{folder.short_hash(room)}.json"
        folder.save(file, room)
        return cls(file)

    def note_start(self, baseline: Baseline) -> None:
        texts = ((file, text) for file, text in baseline.texts.items() if file.endswith(_SETTINGS))
        self._append([_digest(file, text) for file, text in texts if text is not None])

    def note_end(self) -> None:
        """Call it only while no room of the project runs."""
        self._append(None)

    def _append(self, own_texts: list[str] | None) -> None:
        with self._times.open("a") as log:
            log.write(json.dumps([time.time(), own_texts]) + "\n")

    def exposes(self, file: str, project: str) -> bool:
        """Whether these rooms could write a file of the folder `project`, and never compared it."""
        is_policy = os.path.basename(file) in (FILE_NAME, LOCAL_NAME)
        if project in self._room["folders"] and (self._room["compares_policy"] or not is_policy):
            return False
        paths = (file, real_path(file))
        return any(is_under(path, each) for path in paths for each in self._room["writable"])

    def periods(self) -> Iterator[Period]:
        running: list[Period] = []
        for line in self._times.read_text().splitlines() if self._times.exists() else ():
            with contextlib.suppress(ValueError):  # a line that is still being written
                moment, own_texts = json.loads(line)
                if own_texts is None:
                    yield from (each._replace(end=moment) for each in running)
                    running = []
                else:
                    running.append(Period(moment, math.inf, own_texts))
        yield from running


class WritableByRooms:
    """The tree's policies and agents' settings that a room of another folder could write."""

    def __init__(self, state: Path, machine: Machine) -> None:
        self._machine = machine
        logs = list(map(RoomLog, (state / _ROOMS).glob("*.json")))
        self._logs = {
            file: exposing
            for project in (project_folders(machine) if logs else ())
            for file in _declaring_files(project, machine)
            if (exposing := [log for log in logs if log.exposes(file, project)])
        }

    @property
    def files(self) -> Iterable[str]:
        return self._logs.keys()

    def widenings(self) -> list[Finding]:
        """One for each that changed while such a room ran, and is no copy of that room's own."""
        found = []
        for file, logs in self._logs.items():
            digest, changed = _digest(file, text_of(file) or ""), _change_times(file)
            periods = (period for log in logs for period in log.periods())
            if any(
                period.start <= moment <= period.end and digest not in period.own_texts
                for period in periods
                for moment in changed
            ):
                found.append(self._finding(file, changed))
        return list(found)

    def _finding(self, file: str, changed: list[float]) -> Finding:
        place = Place(self._machine.show(file))
        finding = wording.finding(
            Check.WIDENED_GRANT,
            f"{file} {changed}",
            "error",
            [],
            f"{place} was written while an isolated room of another folder could write it.",
            [f"{place} says what an agent that starts here may do"],
            "",
            declared=place,
        )
        accept = f"`roomscan accept {finding.id} --reason TEXT`"
        return finding._replace(fix=f"Delete it, or read it and outside the room run {accept}.")


def _declaring_files(project: str, machine: Machine) -> list[str]:
    policies = (os.path.join(project, name) for name in (FILE_NAME, LOCAL_NAME))
    settings = project_files(machine, every_runtime(), [project])
    return [*filter(os.path.isfile, policies), *(f for f in settings if f.endswith(_SETTINGS))]


def _change_times(file: str) -> list[float]:
    """Those of the file, and of each link on the way to it."""
    return [os.lstat(each).st_ctime for each in (real_path(file), *links_on_way(file))]


def _digest(file: str, text: str) -> str:
    return hashlib.sha256(json.dumps([os.path.basename(file), text]).encode()).hexdigest()[:24]
