"""Mounts the isolated room's folders: the system, the tree, the agent's own, and programs."""

import contextlib
import glob
import os
import pwd
import shutil
import sys
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Literal

from roomscan import rulebook
from roomscan.agents.policy import Folder
from roomscan.isolate import repository
from roomscan.isolate.declaring import Declaring
from roomscan.isolate.mounts import Mount, Mounts
from roomscan.isolate.request import RoomRequest
from roomscan.isolate.tools import Tools
from roomscan.model import InputError
from roomscan.system.files import is_under
from roomscan.system.letter_case import real_path
from roomscan.system.machine import Machine

_PRIVATE = Mount("private")


def own_homes() -> set[str]:
    """This user's homes, resolved. They stay out of a room that has another."""
    homes = [os.environ.get("HOME", "")]
    with contextlib.suppress(KeyError):
        homes.append(pwd.getpwuid(os.getuid()).pw_dir)
    return {real_path(each) for each in homes if os.path.isabs(each)} - {os.sep}


class Folders:
    """Adds folders to the mounts, and lists those that the audit inside must read."""

    def __init__(
        self,
        request: RoomRequest,
        machine: Machine,
        declaring: Declaring,
        mounts: Mounts,
        home: str,
        own_homes: Collection[str],
    ) -> None:
        """`home` is the home inside. `own_homes` are this user's, which stay out of the room."""
        self._request, self._machine, self._declaring = request, machine, declaring
        self._mounts, self._home, self._own_homes = mounts, home, own_homes
        self._rules = rulebook.table("isolate")
        self.read: list[str] = []
        self.write: list[str] = []
        self.own_installation: list[str] = []  # roomscan's, where it counts as a system folder

    def mount_system(self) -> None:
        """The system's folders, and empty ones in place of home and the temporary folders."""
        mounts, system = self._mounts, self._rules["system"]
        for path in system["read"]:
            mounts.share(path)
        for path in system["private"]:
            mounts.put(path, _PRIVATE)
        for path in system["linked"]:
            mounts.share(path)
        for path in (path for pattern in system["hidden"] for path in glob.glob(pattern)):
            if not os.path.islink(path):
                mounts.put(path, _PRIVATE if os.path.isdir(path) else Mount("fixed"))
        for path in (path for pattern in system["owned"] for path in glob.glob(pattern)):
            with contextlib.suppress(OSError):
                mounts.put(path, Mount("fixed", content=Path(path).read_bytes()))
        self._empty_personal_folders()

    def _empty_personal_folders(self) -> None:
        mounts, system, env = self._mounts, self._rules["system"], self._machine.env
        for path in filter(mounts.shows, filter(os.path.isdir, self._own_homes)):
            if path not in system["read"] and path not in system["programs"]:
                mounts.put(path, _PRIVATE)
        for path in (env.get(name, "") for name in self._rules["variables"]["private"]):
            real = real_path(path)
            is_apart = real != os.sep and not self._machine.in_tree(real)
            if os.path.isabs(path) and os.path.isdir(path) and is_apart:
                mounts.put(path, _PRIVATE)
        mounts.put(self._request.home or self._home, _PRIVATE)

    def mount_tree(self) -> None:
        """The tree, the agents' roots, and the folders that the policy adds."""
        tree = self._machine.tree
        for folder in (tree, *self._declaring.roots):
            if folder in (self._home, os.sep):
                raise InputError(
                    f"{folder} cannot be both emptied and worked in; "
                    "--isolate needs a project's own folder"
                )
            # A root such as /tmp stays private: it holds other programs' sockets.
            if os.path.isdir(folder) and (folder == tree or not self._mounts.is_private(folder)):
                self._mounts.pin(self._mounts.bind(folder, "write"))
        self._mounts.keep_links(self._request.tree)
        self.read += self._mount_policy_folders(self._declaring.policy.isolate_read, "read")
        self.write += self._mount_policy_folders(self._declaring.policy.isolate_write, "write")

    def _mount_policy_folders(
        self, folders: Iterable[Folder], kind: Literal["read", "write"]
    ) -> Iterator[str]:
        for folder in folders:
            # A team's policy may name a tool that not everyone has.
            if folder.path and os.path.exists(folder.path):
                real = real_path(folder.path)
                if real == os.sep or is_under(real, "/proc") or is_under(real, "/dev"):
                    raise InputError(f"{folder.declared}: {folder.written} cannot be let in")
                self._mounts.pin(self._mounts.bind(folder.path, kind))
                yield real

    def mount_agent_folders(self) -> list[str]:
        """Returns the folders in which a file with a key is hidden, as one in the tree is."""
        mounts, own = self._mounts, self._declaring.own
        folders = [path for path in own.read if os.path.isdir(path) and self.holds_no_home(path)]
        surveyed = [real_path(path) for path in folders if mounts.share(path)]
        for source, place in (*own.state, *((path, path) for path in own.write)):
            real = real_path(source)
            if mounts.kind_at(real) == "write" or not self.holds_no_home(real):
                continue
            if self._request.command and (source, place) in own.state:
                os.makedirs(real, 0o700, exist_ok=True)
            if os.path.isdir(real):
                mounts.put(place, Mount("write", real))
                surveyed.append(real)
        return surveyed + [file for file in own.read if os.path.isfile(file)]

    def mount_repository(self, surveyed: list[str]) -> list[str]:
        """Lets git work from a subfolder or a linked worktree. Returns its settings."""
        found = repository.find(self._machine.tree)
        if found is None or not (found.top == self._machine.tree or self.holds_no_home(found.top)):
            return []
        if self._mounts.share(found.top):
            surveyed.append(found.top)
        for folder in found.folders:
            if self._mounts.kind_at(folder) != "write":
                surveyed.append(self._mounts.bind(folder, "write"))
        if self._request.command and found.folders:
            # Only what is there can be made read-only.
            with contextlib.suppress(OSError):
                os.mkdir(os.path.join(found.folders[-1], "hooks"))
        return list(found.settings(self._machine))

    def mount_programs(self, tools: Tools, with_roomscan: bool = True) -> None:
        """`with_roomscan` is for a room that is audited from inside."""
        mounts, request = self._mounts, self._request
        for path in tools.of_roomscan():
            real = real_path(path)
            # A made-up home is no part of this machine, so there the installation is left unread
            # as /etc is.
            if with_roomscan and mounts.share(path):
                if self._machine.system or is_under(real, self._home):
                    self.read.append(real)
                else:
                    self.own_installation.append(real)
            # An agent that could change the auditor would not need a key to pass next time.
            if {real, real_path(sys.prefix)}.isdisjoint(self.write):
                mounts.protect(path)
        program = request.command and shutil.which(request.command[0], path=request.env.get("PATH"))
        for path in tools.of_command(program or None):
            if mounts.share(path):
                self.read.append(real_path(path))
        # roomscan may be installed in an environment that the user works with too.
        on_path = request.env.get("PATH", "").split(os.pathsep)
        for folder in map(real_path, filter(os.path.isabs, on_path)):
            if os.path.dirname(folder) in self.own_installation:
                self.read.append(os.path.dirname(folder))

    def holds_no_home(self, path: str) -> bool:
        real = real_path(path)
        return not any(is_under(each, real) for each in (self._home, *self._own_homes))
