"""Hooks and included settings that git tracks. Git must be able to update them.

Git reports a checkout that could not replace a file as a success, and the next `commit -a` then
undoes the change. So these stay writable, and the end of a run names those that changed. A
changed hook is also a `widened-grant`, since git runs it outside with all of the user's keys.
"""

import contextlib
import hashlib
import os
from collections.abc import Iterator, Mapping

from roomscan.checks import wording
from roomscan.isolate.mounts import Mounts
from roomscan.model import Check, Finding, Place
from roomscan.system.files import WHOLE_FILE_LIMIT, read_small
from roomscan.system.letter_case import real_path
from roomscan.system.machine import Machine
from roomscan.system.tracked import names_in_git

# By writable path, the state of each of its files.
States = Mapping[str, Mapping[str, str]]


class TrackedCode:
    def __init__(self, tree: str, mounts: Mounts, may_change: bool) -> None:
        self._tree, self._mounts, self._may_change = tree, mounts, may_change
        self.at_start: dict[str, dict[str, str]] = {}

    def protect(self, path: str) -> None:
        """Makes a file or folder read-only, but for what git tracks of it."""
        real = real_path(path)
        is_open = self._may_change and self._mounts.kind_at(real) == "write"
        files = set(_files_at(real)) if is_open and ".git" not in real.split(os.sep) else set()
        left_to_git = names_in_git(files, self._tree).keys()
        if not left_to_git:
            self._mounts.protect(path)
            return
        self.at_start[path] = _states(path)
        for file in files - left_to_git:
            if not os.path.islink(file):
                self._mounts.protect(file)

    def changed(self) -> list[str]:
        """The files that were changed, added or removed since."""
        files = set()
        for path, before in self.at_start.items():
            files |= {file for file, _ in before.items() ^ _states(path).items()}
        return sorted(files)


def widenings(hooks: States, machine: Machine, since: str) -> Iterator[Finding]:
    """A finding for each hook that has been changed, added or removed."""
    now = {file: state for path in hooks for file, state in _states(path).items()}
    before = {file: state for states in hooks.values() for file, state in states.items()}
    for file in sorted(now.keys() | before.keys()):
        if now.get(file) != before.get(file):
            place = Place(machine.show(file))
            yield wording.finding(
                Check.WIDENED_GRANT,
                f"{place} {now.get(file)}",
                "error",
                [],
                f"Since {since}, the git hook {place} has changed.",
                [f"git runs {place} outside the room too"],
                "",
                declared=place,
            )


def _files_at(path: str) -> Iterator[str]:
    if not os.path.isdir(path) and os.path.lexists(path):
        yield path
    for folder, subfolders, names in os.walk(path):
        subfolders[:] = [name for name in subfolders if name != "__pycache__"]
        yield from (os.path.join(folder, name) for name in names)


def _states(path: str) -> dict[str, str]:
    """By resolved folder and name, all that decides what each file does when it is run."""
    states = {}
    for file in _files_at(real_path(path)):
        states[file] = real_path(file)
        with contextlib.suppress(OSError):
            status, content = os.stat(file), read_small(file, WHOLE_FILE_LIMIT)
            digest = hashlib.sha256(content).hexdigest()
            states[file] += f" {os.access(file, os.X_OK)} {status.st_size} {digest}"
    return states
