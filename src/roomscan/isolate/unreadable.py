"""Leaves out what no audit can read in a folder that is let in: sockets and closed folders."""

import os
import stat
from collections.abc import Callable, Iterable

from roomscan.isolate.mounts import Mount, Mounts
from roomscan.system.machine import Machine


class Unreadable:
    """In the tree only sockets are covered. Git would take a covered folder's files as deleted."""

    def __init__(self, machine: Machine, mounts: Mounts, is_granted: Callable[[str], bool]) -> None:
        """`is_granted` is asked about the resolved path of each socket."""
        self._machine, self._mounts, self._is_granted = machine, mounts, is_granted
        self._walked: set[str] = set()
        self.covered: list[str] = []

    def cover_in(self, places: Iterable[str], closed_files_too: bool = False) -> None:
        """`closed_files_too` is for the system's folders, where files of root's alone are usual."""
        for place in places:
            if os.path.isdir(place):
                self._cover_below(place, closed_files_too)
            elif os.path.exists(place) and not os.path.isfile(place):
                self._cover_special(place)

    def _cover_below(self, top: str, closed_files_too: bool) -> None:
        pending = [top]
        while pending:
            folder = pending.pop()
            if folder in self._walked:
                continue
            self._walked.add(folder)
            for entry in self._list(folder):
                if entry.is_file(follow_symlinks=False):
                    if closed_files_too and not os.access(entry.path, os.R_OK):
                        self._cover(entry.path, Mount("fixed"))
                elif entry.is_dir(follow_symlinks=False):
                    pending.append(entry.path)
                elif not entry.is_symlink():
                    self._cover_special(entry.path)

    def _list(self, folder: str) -> list[os.DirEntry[str]]:
        try:
            with os.scandir(folder) as listing:
                return list(listing)
        except PermissionError:
            if not self._machine.in_tree(folder):
                self._cover(folder, Mount("private"))
        except OSError:
            pass  # it has just been removed, or else the audit inside reports it
        return []

    def _cover_special(self, path: str) -> None:
        is_socket = is_socket_at(path)
        if not (self._is_granted(path) if is_socket else self._machine.in_tree(path)):
            self._cover(path, Mount("fixed"))

    def _cover(self, path: str, mount: Mount) -> None:
        if place := self._mounts.place_of(path):
            self._mounts.put(place, mount)
            self.covered.append(path)


def is_socket_at(path: str) -> bool:
    try:
        return stat.S_ISSOCK(os.stat(path).st_mode)
    except (OSError, ValueError):
        return False
