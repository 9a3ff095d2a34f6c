"""Which variable points a tool at a copy of its file. The stores' own entries say so."""

import fnmatch
import functools
import glob
import os
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from roomscan import rulebook
from roomscan.room import home
from roomscan.system.letter_case import real_path
from roomscan.system.machine import Machine


class Pointer(NamedTuple):
    variable: str
    file: str  # the path by which the tool opens it, which may lead through a link
    target: str  # what the variable names: that path, or a folder above it
    is_list: bool


class Pointers:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._never_set = rulebook.table("isolate")["agent_sandbox"]["never_set"]

    def to(self, real: str) -> Pointer | None:
        """For a resolved file, which need not exist. None if no variable moves it."""
        for pattern, templates in self._places:
            linked = (each for each in glob.glob(pattern) if real_path(each) == real)
            file = next(linked, real if fnmatch.fnmatchcase(real, pattern) else None)
            for template in templates if file else ():
                if pointer := _pointer(template, file or real):
                    return pointer
        return None

    def order_in(self, pointer: Pointer) -> int:
        """The file's position in the user's own list, where the first to set a value wins."""
        listed = self._machine.env.get(pointer.variable, "").split(os.pathsep)
        paths = list(map(self._machine.resolve, listed))
        return paths.index(pointer.file) if pointer.file in paths else len(paths)

    @functools.cached_property
    def _places(self) -> list[tuple[str, list[str]]]:
        """Each pattern at which a tool reads a store now, with the templates that could move it."""
        return [each for store in rulebook.tables("stores").values() for each in self._of(store)]

    def _of(self, store: Mapping[str, Any]) -> Iterator[tuple[str, list[str]]]:
        moved, paths = store.get("moved", ()), store.get("paths", ())
        templates = [
            each
            for each in moved or filter(home.variable_of, paths)
            if each.startswith("$") and _name(each) not in self._never_set
        ]
        if not templates or not ("code" in store or "format" in store):
            return
        in_use = [each for each in moved if any(home.expand(self._machine, each))]
        for template in in_use or paths:
            # A variable that names this very file is the one to set.
            own_first = sorted(templates, key=lambda each: each != template)
            for base, rest in home.expand(self._machine, template):
                yield os.path.join(glob.escape(base), rest).rstrip(os.sep), own_first


def _name(template: str) -> str:
    return template.partition("/")[0].removeprefix("$").removesuffix("[]")


def _pointer(template: str, file: str) -> Pointer | None:
    first, _, rest = template.partition("/")
    if rest and not fnmatch.fnmatchcase(file, f"*/{rest}"):
        return None
    target = file.rsplit(os.sep, rest.count("/") + 1)[0] if rest else file
    return Pointer(_name(template), file, target, first.endswith("[]"))
