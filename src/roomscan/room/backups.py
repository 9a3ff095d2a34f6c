"""The copies that editors, file managers and people make of a file."""

import fnmatch
import functools
import glob
import os
import re
from collections.abc import Iterator

from roomscan.model import BlindSpot
from roomscan.room import home
from roomscan.room.source import Source
from roomscan.system import shares
from roomscan.system.machine import Machine

_MARK = (
    r"[._ -]{1,3}(?:ba?k|bkp|backup|old|orig|original|saved?|prev|previous|copy|te?mp|disabled"
    r"|dpkg-old|rpmsave)\d*+(?![a-z])"
    r"|\.(?:gz|bz2|xz|zst|lzma|br)(?![a-z\d])| ?\(\d++\)|\.~\d++~|~|[._ -]\d[\dTZ:]*+"
)
# The marks end the name, or stand before its extension.
_MARKS = re.compile(rf"(?i)(?=[-._ (~])(?<=.)(?:{_MARK})++(?=(?:\.[a-z]{{2,10}})?\Z)")
_LONGEST_NAME = 255


@functools.lru_cache(maxsize=1024)  # several readers ask, and a history repeats its names
def original_name(name: str) -> str:
    """`.pgpass` for `.pgpass.bak`, `.pgpass~` and `.pgpass.2026-01-31`; any other name as it is."""
    if len(name) > _LONGEST_NAME:
        return name
    if name.startswith("#") and name.endswith("#"):
        name = name[1:-1]  # Emacs's automatic save
    return _MARKS.sub("", name)


class Backups:
    """Finds the copies beside a store's file, which may itself be gone."""

    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._in_folder: dict[str, dict[str, list[str]]] = {}
        self._is_there = functools.cache(_may_be_there)

    def rule_out(self, template: str) -> bool:
        """A quick test that a template has neither a file nor a copy, as is true of most."""
        for base, rest in home.expand_in_each_home(self._machine, template):
            if shares.is_stand_in(base):
                return False  # the search reports it
            first, slash, _ = rest.partition(os.sep)
            if not first or home.WILDCARD.search(first) or self._is_there(f"{base}{os.sep}{first}"):
                return False
            if not slash and first in self._copies(base):
                return False
        return True

    def of(self, template: str, blind_spots: list[BlindSpot]) -> Iterator[Source]:
        """The copies of the files at a template."""
        if template.endswith("*"):
            return  # the template matches the copies itself
        for base, rest in home.expand_in_each_home(self._machine, template):
            folders, name = os.path.split(os.path.join(glob.escape(base), rest).rstrip(os.sep))
            # The search for the template's own files reports the folders that are closed.
            for folder in home.matching(self._machine, folders, []):
                copies = self._copies(folder)
                for original in fnmatch.filter(copies, name) if copies else ():
                    for copy in copies[original]:
                        yield from home.at_path(
                            self._machine, os.path.join(folder, copy), blind_spots
                        )

    def _copies(self, folder: str) -> dict[str, list[str]]:
        if folder not in self._in_folder:
            copies = self._in_folder[folder] = {}
            for name in home.names_in(self._machine, folder, []):
                if (original := original_name(name)) != name:
                    copies.setdefault(original, []).append(name)
        return self._in_folder[folder]


def _may_be_there(path: str) -> bool:
    try:
        return bool(os.lstat(path))
    except (OSError, ValueError) as error:
        return isinstance(error, PermissionError)
