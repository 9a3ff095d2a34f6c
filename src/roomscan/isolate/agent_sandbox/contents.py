"""Turns the files that an isolated room would hold into copies in a folder, and paths to open.

A sandbox cannot put a copy in a file's place. A tool gets its copy by a variable, or else the file
itself is opened, if it holds no other key.
"""

import os
import shlex
from collections import defaultdict
from collections.abc import Iterable, Mapping

from roomscan import rulebook
from roomscan.isolate import runtimes
from roomscan.isolate.admission import Admission
from roomscan.isolate.agent_sandbox.key_folder import KeyFolder
from roomscan.isolate.agent_sandbox.pointing import Pointer, Pointers
from roomscan.isolate.fresh.provision import RefusedError
from roomscan.isolate.mounts import Mounts, links_on_way
from roomscan.keys.stores.git.settings import Setting, written
from roomscan.model import UnreadableError
from roomscan.system.files import read_whole
from roomscan.system.letter_case import real_path
from roomscan.system.machine import Machine

_GIT_VARIABLE = "GIT_CONFIG_GLOBAL"


class Contents:
    def __init__(
        self,
        machine: Machine,
        mounts: Mounts,
        admission: Admission,
        folder: KeyFolder,
        reopens_linked_files: bool,
    ) -> None:
        self._machine, self._mounts, self._admission = machine, mounts, admission
        self._folder, self._reopens_linked_files = folder, reopens_linked_files
        self._pointers = Pointers(machine)
        self._needs_writing = rulebook.table("isolate")["agent_sandbox"]["writable"]
        self.files: dict[str, bytes] = {}  # by place in the folder
        self.places: dict[str, str] = {}  # by resolved file, the place of its copy
        self.variables: dict[str, str] = {}
        self.writable: dict[str, str] = {}  # by variable, the folders that a tool must write
        self.pointed: set[str] = set()  # the resolved files whose tools read the copy
        self.reopened: list[str] = []  # files that are opened as they are

    def add(self, files: Iterable[str], rewritten: Mapping[str, str]) -> None:
        """`files` are resolved. `rewritten` has the texts that point a tool at fresh keys."""
        texts = {real_path(file): text.encode() for file, text in rewritten.items()}
        by_variable: dict[str, list[tuple[Pointer, str]]] = defaultdict(list)
        wanted = {*self._needs_writing}
        every_file = list(dict.fromkeys([*texts, *files]))
        for real in every_file:
            pointer = self._pointers.to(real)
            self.places[real] = self._folder.place_for(
                pointer.file if pointer else self._name(real)
            )
            self.files[self.places[real]] = texts[real] if real in texts else self._content(real)
            portion = self._admission.survey.portion(real)
            if pointer:
                by_variable[pointer.variable].append((pointer, real))
                is_behind_link = pointer.file != real  # and the link lies in closed home
                if real in texts or portion.granted or portion.others or is_behind_link:
                    wanted.add(pointer.variable)
        for variable in sorted(wanted.intersection(by_variable)):
            self._point(variable, by_variable[variable])
        for real in every_file:
            if real not in self.pointed:
                self._reopen(real, is_rewritten=real in texts)
        exports = (f"export {name}={shlex.quote(path)}\n" for name, path in self.writable.items())
        self.files[self._folder.script] = os.fsencode("".join(exports))

    def _content(self, real: str) -> bytes:
        copy = self._mounts.content_at(real)
        try:
            return (read_whole(real) or b"") if copy is None else copy
        except UnreadableError:
            return b""  # the audit reports it

    def _name(self, real: str) -> str:
        """A tool's settings lie beside its keys under their usual name, which may be a link."""
        groups = rulebook.table("isolate")["settings"].values()
        usual = (path for group in groups for path in runtimes.existing(self._machine, group))
        return next((path for path in usual if real_path(path) == real), real)

    def _point(self, variable: str, files: list[tuple[Pointer, str]]) -> None:
        files.sort(key=lambda each: self._pointers.order_in(each[0]))
        first, first_file = files[0]
        if not first.is_list and variable != _GIT_VARIABLE:
            files = [(pointer, real) for pointer, real in files if pointer.target == first.target]
        self.pointed.update(real for _, real in files)
        if variable == _GIT_VARIABLE:
            # Git reads two files of the user's, and with this variable only one.
            others = (self.places[real] for _, real in files[1:])
            includes = [Setting("include", "", "path", each, written_value="") for each in others]
            place = self.places[first_file]
            self.files[place] = written(includes).encode() + self.files[place]
            files = files[:1]
        targets = dict.fromkeys(self._folder.place_for(pointer.target) for pointer, _ in files)
        table = self.writable if variable in self._needs_writing else self.variables
        table[variable] = os.pathsep.join(targets)

    def _reopen(self, real: str, is_rewritten: bool) -> None:
        admission = self._admission
        portion = admission.survey.portion(real)
        # The runtime reads a key that it hands over outside its sandbox.
        fetched = admission.fetched_by_agent()
        granted = [(key, at) for key, at in portion.granted if key.id in fetched]
        if is_rewritten:
            why = f"no variable points its tool at a copy of {self._machine.show(real)}"
            fix = "Put its token in a variable before the run, and grant that."
            refused = (key for key, _ in portion.others if key.id in admission.fresh.keys)
            admission.fresh.refused |= {key.id: RefusedError(why, fix) for key in refused}
        elif portion.granted and not granted:
            del self.files[self.places.pop(real)]
        elif portion.others and self._mounts.content_at(real) is not None:
            if not self._machine.in_tree(real):
                admission.mixed += granted
        elif not self._machine.in_tree(real):
            self.reopened.append(real)
            for key, at in granted:
                if link := self._closed_link(at.path, at.selection.live):
                    why = f"{self._machine.show(link)} is a link, which the sandbox cannot open"
                    fix = f"Make {at.path} a plain file, or put the key in a variable."
                    admission.fresh.refused[key.id] = RefusedError(why, fix)

    def _closed_link(self, shown: str, is_read_by_tool: bool) -> str | None:
        """A link on the way to a store that the sandbox leaves hidden."""
        path = self._machine.resolve(shown) if is_read_by_tool else None
        for link in links_on_way(path) if path else ():
            if not self.can_open(link) and not self._mounts.shows(link):
                return link
        return None

    def can_open(self, link: str) -> bool:
        """Whether a link can be opened, with no more behind it than is open already."""
        target = real_path(link)
        if os.path.isdir(target):
            return self._mounts.shows(target)
        is_open = self._mounts.shows(target) or target in self.reopened
        return is_open and self._reopens_linked_files
