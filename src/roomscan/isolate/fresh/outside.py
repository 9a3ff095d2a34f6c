"""The user's side of the room: the files, programs and variables that a tool may be run with.

A tool runs unconfined, so nothing that decides what it does may be the room's to change.
"""

import functools
import os
import re
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence

from roomscan import shell
from roomscan.isolate.fresh.provision import Command, RefusedError
from roomscan.keys.stores import catalog, pointers
from roomscan.keys.stores.document import Surroundings
from roomscan.model import Key, Location
from roomscan.room.source import Source
from roomscan.system.files import is_under
from roomscan.system.git import whole_clone
from roomscan.system.letter_case import real_path
from roomscan.system.machine import Machine

_HOME_VARIABLE = re.compile(r"\$HOME\b|\$\{HOME\}")
_PATH = re.compile(r"""(?<![\w./])~?/[^\s"'`:=,;|&()<>]*""")
_NAME = re.compile(r"[\w.+-]+")
_LONGEST_SHEBANG = 256
_MOVE_IT = "Keep it at home, outside the tree and every folder that the room can write."


class Outside:
    def __init__(self, machine: Machine, is_writable: Callable[[str], bool]) -> None:
        """`is_writable` says whether the room can change what an absolute path leads to."""
        self.machine = machine
        self.stores = Surroundings(machine)
        self._is_writable = is_writable
        self._clone = whole_clone(machine.tree, machine.home)

    def entries(self, key: Key, *stores: str) -> list[Location]:
        """The key's places in the files that these stores' own tools read."""
        files = self.files_of(*stores)
        return [at for at in key.locations if at.file in files]

    def files_of(self, *stores: str) -> list[str]:
        """The resolved files that these stores' own tools read."""
        return [
            each.file for each in self._known if each.file and each.live and each.store in stores
        ]

    @functools.cached_property
    def _known(self) -> list[Source]:
        return list(catalog.known_files(self.machine, [], stores_only=True))

    def is_trusted(self, path: str) -> bool:
        real = real_path(path)
        if is_under(real, self._clone):
            return False
        in_tree = self.machine.in_tree(real) or self.machine.in_tree(os.path.normpath(path))
        return not (in_tree or self._is_writable(path))

    def require_trusted(self, path: str) -> None:
        if not self.is_trusted(path):
            shown = self.machine.show(real_path(path))
            why = f"fetching it depends on {shown}, which is in the tree or the room can write"
            raise RefusedError(why, _MOVE_IT)

    def settings_file(self, at: Location) -> str:
        """The path by which a tool opens the file of an entry, if that can be trusted."""
        path = self.machine.resolve(at.path) or at.path
        self.require_trusted(path)
        return path

    def require_trusted_paths(self, text: str) -> None:
        """Refuses a command or a setting that names a path which the room can change."""
        for path in self._paths_in(text):
            self.require_trusted(path)
        # Any word may be a program, and one on PATH may be a link into the tree.
        for name in dict.fromkeys(_NAME.findall(text)):
            if program := shutil.which(name, path=self._search_path):
                self.require_trusted(program)

    def program(self, name: str, folder: str | None = None) -> str:
        """A program's absolute path. A relative one is taken from `folder`, if there is one."""
        # A command that was written wrongly may begin with a secret.
        shown = pointers.program(name) or "its program"
        if os.sep not in name:
            path = shutil.which(name, path=self._search_path)
        elif os.path.isabs(name) or name.startswith("~/") or folder:
            path = self.machine.resolve(name, folder)
        else:
            why = f"it runs {shown} from the working folder, which is the room's"
            raise RefusedError(why, f"Name the program by its whole path. {_MOVE_IT}")
        if path:
            self.require_trusted(path)
        if not (path and os.path.isfile(path) and os.access(path, os.X_OK)):
            why = f"fetching it needs {shown}, which is not installed outside the tree"
            raise RefusedError(why, f"Install {shown} outside the tree, and put it on PATH.")
        self.require_trusted_paths(_shebang(path))
        return path

    def command(
        self,
        words: Sequence[str],
        *,
        folder: str | None = None,
        env: Mapping[str, str] | None = None,
        without: tuple[str, ...] = (),
        text: str = "",
    ) -> Command:
        """`env` is added to the user's variables, less those whose names start with `without`."""
        env = env or {}
        for each in (*words[1:], *env.values()):
            self.require_trusted_paths(each)
        own = {name: value for name, value in self._variables() if not name.startswith(without)}
        if self.machine.home:
            own["HOME"] = self.machine.home
        program = self.program(words[0], folder)
        return Command((program, *words[1:]), {**own, **env}, text.encode())

    def _variables(self) -> Iterator[tuple[str, str]]:
        """The user's, but for any that leads into the room, as PYTHONPATH or BASH_ENV may."""
        yield "PATH", self._search_path
        for name, value in self.machine.env.items():
            if name != "PATH" and all(map(self.is_trusted, self._paths_in(value))):
                yield name, value

    @functools.cached_property
    def _search_path(self) -> str:
        folders = self.machine.env.get("PATH", "").split(os.pathsep)
        trusted = [each for each in folders if os.path.isabs(each) and self.is_trusted(each)]
        return os.pathsep.join(trusted) or os.defpath

    def _paths_in(self, text: str) -> Iterator[str]:
        """Whatever may be a path: in a list, after a flag's `=`, or in quotes with its spaces."""
        text = _HOME_VARIABLE.sub("~", text)
        pieces = (text, *text.split(os.pathsep), *shell.words(text))
        candidates = {*_PATH.findall(text), *(each.rpartition("=")[2] for each in pieces)}
        for candidate in sorted(candidates):
            if candidate.startswith(("/", "~/")) and (path := self.machine.resolve(candidate)):
                yield path


def _shebang(program: str) -> str:
    """The line that names a script's interpreter. Empty for any other program."""
    try:
        with open(program, "rb") as file:
            line = file.readline(_LONGEST_SHEBANG)
    except OSError:
        return ""
    return os.fsdecode(line[2:]).strip() if line.startswith(b"#!") else ""
