"""The programs that the room needs beyond the system's: those on PATH, and roomscan itself."""

import fnmatch
import glob
import os
import sys
from collections.abc import Iterable, Iterator

import hyperscan

import roomscan
from roomscan import rulebook
from roomscan.isolate.mounts import Mounts
from roomscan.room import home
from roomscan.room.folders import package_names
from roomscan.system.ancestry import with_folders
from roomscan.system.files import is_under
from roomscan.system.letter_case import real_path
from roomscan.system.machine import Machine

_PACKAGE = os.path.dirname(roomscan.__file__)
_LIBRARIES = os.path.dirname(os.path.dirname(hyperscan.__file__))


class Tools:
    def __init__(self, machine: Machine, mounts: Mounts, own_homes: Iterable[str]) -> None:
        """`own_homes` are this user's homes. One that is not the room's gives no tools."""
        self._machine, self._mounts = machine, mounts
        self._rules = rulebook.table("isolate")["tools"]
        homes = {*own_homes, *filter(None, [machine.home])}
        self._foreign = homes - {machine.home}
        # ~/.local, the tree and the folders above them hold much more than tools.
        local = (os.path.join(each, ".local") for each in homes)
        self._too_wide = {each for path in (*local, machine.tree) for each in with_folders(path)}
        self._installations: dict[str, str | None] = {}

    def of_command(self, command: str | None) -> Iterator[str]:
        """What the folders on PATH, the tree's virtual environments and the command need."""
        return filter(self._is_allowed, self._needed(command))

    def of_program(self, path: str) -> Iterator[str]:
        """What one program needs, such as the virtual environment that it lies in."""
        return filter(self._is_allowed, self._of_program(path))

    def _needed(self, command: str | None) -> Iterator[str]:
        machine = self._machine
        folders = list(filter(os.path.isabs, machine.env.get("PATH", "").split(os.pathsep)))
        for marker in glob.glob("*/pyvenv.cfg", root_dir=machine.tree, include_hidden=True):
            folders.append(os.path.join(machine.tree, os.path.dirname(marker), "bin"))
        system = rulebook.table("isolate")["system"]["programs"]
        for folder in dict.fromkeys(filter(self._is_allowed, folders)):
            is_ignored = any(fnmatch.fnmatch(folder, each) for each in self._rules["ignored"])
            if not is_ignored and real_path(folder) not in system:
                yield from self._of_folder(folder)
        if command and os.sep in command:
            yield from self._of_program(os.path.abspath(command))
        for program, templates in self._rules["needs"].items():
            if any(os.path.exists(os.path.join(each, program)) for each in folders):
                for template in templates:
                    yield from (os.path.join(*each) for each in home.expand(machine, template))

    def _of_folder(self, folder: str) -> Iterator[str]:
        parent = os.path.dirname(real_path(folder))
        if self._is_installation(parent):
            yield from (parent, folder)
        elif self._mounts.kind_at(folder) != "write":
            yield folder
            if os.path.basename(real_path(folder)) == "bin" and parent != self._machine.home:
                yield from (os.path.join(parent, name) for name in self._rules["siblings"])
        for link in _links_in(folder):
            yield from self._of_program(link)

    def _of_program(self, path: str) -> Iterator[str]:
        real = real_path(path)
        if self._mounts.shows(real) and self._mounts.shows(path):
            yield path  # for the links on the way
        elif installation := self._installation_of(real):
            yield from (installation, path)
            python = os.path.join(installation, "bin", "python")
            if base := self._installation_of(real_path(python)):
                yield from (base, python)
        # An agent may have made a link in the tree, to have a file let in on its next run.
        elif self._mounts.kind_at(path) != "write" and os.path.isfile(real):
            yield path

    def settings(self, folders: Iterable[str]) -> Iterator[str]:
        """The files of these installations that may hold a login, which the sweep would skip."""
        for folder in filter(self._is_installation, dict.fromkeys(folders)):
            for pattern in self._rules["settings"]:
                found = glob.glob(os.path.join(glob.escape(folder), pattern))
                yield from map(real_path, found)

    def _is_allowed(self, path: str) -> bool:
        real = real_path(path)
        if real in self._too_wide or not os.path.exists(real):
            return False
        if self._mounts.shows(real) or (self._machine.home and is_under(real, self._machine.home)):
            return True
        return not any(is_under(real, each) for each in self._foreign)

    def _is_installation(self, folder: str) -> bool:
        return folder not in self._too_wide and any(
            glob.glob(marker, root_dir=folder) for marker in self._rules["markers"]
        )

    def _installation_of(self, path: str) -> str | None:
        """The nearest folder above a file that has a marker, or else that holds packages."""
        folder = os.path.dirname(path)
        if folder not in self._installations:
            above = list(with_folders(folder))
            packages = (each for each in above[::-1] if os.path.basename(each) in package_names())
            found = next(filter(self._is_installation, above), None) or next(packages, None)
            self._installations[folder] = found
        return self._installations[folder]

    def import_path(self) -> list[str]:
        """Where the audit inside finds its code: nowhere that the room's PYTHONPATH alone names."""
        given = {*map(os.path.abspath, os.environ.get("PYTHONPATH", "").split(os.pathsep))}
        entries = sys.path if sys.flags.safe_path else sys.path[1:]

        def is_trusted(entry: str) -> bool:
            real = real_path(entry)
            if not (os.path.isabs(entry) and os.path.exists(entry)) or real in self._too_wide:
                return False
            if is_under(entry, sys.prefix):
                return True
            return entry not in given and self._mounts.kind_at(real) != "write"

        own = filter(is_trusted, entries)
        return list(dict.fromkeys([*own, _LIBRARIES, os.path.dirname(_PACKAGE)]))

    def of_roomscan(self) -> Iterator[str]:
        """The paths of roomscan's interpreter, code, rules and libraries."""
        for prefix in dict.fromkeys((sys.base_prefix, sys.prefix)):
            if self._is_installation(real_path(prefix)):
                yield prefix
        yield from (sys.executable, _PACKAGE, rulebook.FOLDER)
        for entry in self.import_path():
            if entry != os.path.dirname(_PACKAGE) or entry == _LIBRARIES:
                yield entry
                # Some installers link each package into place.
                targets = (os.path.join(entry, os.readlink(link)) for link in _links_in(entry))
                for target in {os.path.dirname(each): each for each in targets}.values():
                    yield from filter(None, [self._installation_of(real_path(target))])


def _links_in(folder: str) -> list[str]:
    try:
        with os.scandir(folder) as entries:
            return [entry.path for entry in entries if entry.is_symlink()]
    except OSError:
        return []
