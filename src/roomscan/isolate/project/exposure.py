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
from collections.abc import Iterable, Iterator, Sequence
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
from roomscan.system.git import Git, GitError, enclosing_repository
from roomscan.system.letter_case import real_path
from roomscan.system.machine import Machine
from roomscan.system.worktrees import in_main_checkout

_ROOMS = "rooms"
_MOST_BRANCHES = 100
_SETTINGS = (".json", ".jsonc", ".toml", ".rules")


class Period(NamedTuple):
    """A time in which rooms of one kind ran."""

    start: float
    end: float  # infinite while one runs, or after roomscan was killed
    own_texts: list[str]  # the digests of their own files at the start
    commits: Sequence[str] = ()  # as `branch_tips` gave them at the start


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

    def note_start(self, baseline: Baseline, commits: Sequence[str]) -> None:
        texts = ((file, text) for file, text in baseline.texts.items() if file.endswith(_SETTINGS))
        self._append([_digest(file, text) for file, text in texts if text is not None], commits)

    def note_end(self) -> None:
        """Call it only while no room of the project runs."""
        self._append(None)

    def _append(self, own_texts: list[str] | None, commits: Sequence[str] = ()) -> None:
        with self._times.open("a") as log:
            log.write(json.dumps([time.time(), own_texts, commits]) + "\n")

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
                moment, own_texts, commits = json.loads(line)
                if own_texts is None:
                    yield from (each._replace(end=moment) for each in running)
                    running = []
                else:
                    running.append(Period(moment, math.inf, own_texts, commits))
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
        """One for each that changed while such a room ran, unless that room did not choose it."""
        found = []
        for file, logs in self._logs.items():
            digest, changed = _digest(file, text_of(file) or ""), _change_times(file)
            periods = (period for log in logs for period in log.periods())
            if any(
                any(period.start <= moment <= period.end for moment in changed)
                and digest not in period.own_texts
                and not came_with_worktree(file, period.commits, period.start)
                for period in periods
            ):
                shown = self._machine.show(file)
                summary = f"{shown} was written while an isolated room of another folder"
                found.append(finding_for(file, f"{summary} could write it.", self._machine))
        return found


def finding_for(file: str, summary: str, machine: Machine, start: float = 0) -> Finding:
    """Its id is the same in each folder, so one `accept` holds for all.

    A deleted file has no change time, and is known by the `start` of the room.
    """
    place = Place(machine.show(file))
    finding = wording.finding(
        Check.WIDENED_GRANT,
        f"{file} {_change_times(file) if os.path.exists(file) else start}",
        "error",
        [],
        summary,
        [f"{place} says what an agent that starts in its folder may do"],
        "",
        declared=place,
    )
    accept = f"`roomscan accept {finding.id} --reason TEXT`"
    return finding._replace(fix=f"Undo that, or review it and outside the room run {accept}.")


def branch_tips(tree: str) -> list[str]:
    """The commits of the repository's newest branches, from which a worktree may be made."""
    listing = ("for-each-ref", "--sort=-committerdate", f"--count={_MOST_BRANCHES}")
    top = enclosing_repository(tree)
    with contextlib.suppress(GitError):
        refs = ("--format=%(objectname)", "refs/heads", "refs/remotes")
        return sorted({*Git(top, top).output(*listing, *refs).decode().split()}) if top else []
    return []


def came_with_worktree(file: str, commits: Sequence[str], start: float) -> bool:
    """Whether it lies in a worktree that was made after `start`, as one of `commits` has it."""
    top = enclosing_repository(os.path.dirname(file))
    main = in_main_checkout(top) if top else None
    if not (top and main) or real_path(file) != file:
        return False
    if os.lstat(os.path.join(top, ".git")).st_ctime < start or (text := text_of(file)) is None:
        return False
    path = os.path.relpath(file, top).replace(os.sep, "/")
    with contextlib.suppress(GitError), Git(main, top).lookup() as lookup:
        blobs = (next(lookup([f"{commit}:{path}"])) for commit in commits)
        texts = (blob.read(len(text) + 1).decode("latin-1") for blob in blobs if blob)
        return text in texts
    return False


def _declaring_files(project: str, machine: Machine) -> list[str]:
    policies = [os.path.join(project, name) for name in (FILE_NAME, LOCAL_NAME)]
    if main := in_main_checkout(project):
        policies.append(os.path.join(main, LOCAL_NAME))
    settings = project_files(machine, every_runtime(), [project])
    return [*filter(os.path.isfile, policies), *(f for f in settings if f.endswith(_SETTINGS))]


def _change_times(file: str) -> list[float]:
    """Those of the file, and of each link on the way to it."""
    return [os.lstat(each).st_ctime for each in (real_path(file), *links_on_way(file))]


def _digest(file: str, text: str) -> str:
    return hashlib.sha256(json.dumps([os.path.basename(file), text]).encode()).hexdigest()[:24]
