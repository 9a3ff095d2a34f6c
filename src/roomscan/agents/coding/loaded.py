"""What a runtime's own process reads and passes on, which its sandbox therefore does not bind."""

import fnmatch
import glob
import itertools
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from roomscan.agents.coding import paths
from roomscan.model import AccessRules, Handover, InputError, Opening, Place
from roomscan.model.access import BY_IMPORT, BY_PROMPT
from roomscan.system.files import read_small
from roomscan.system.letter_case import real_path
from roomscan.system.machine import Machine

_NOTHING = AccessRules((paths.only(()),))
_LIMIT_IN_MB = 8


class LoadedFile(NamedTuple):
    """A file that a runtime sends to the model, such as its instructions or a skill."""

    file: str  # resolved
    imported_at: Place | None = None  # the line of another such file that brings it in
    obeys_deny: bool = False  # a deny on this very file would keep it from the model


def matching(machine: Machine, folders: Iterable[str], patterns: Iterable[str]) -> list[str]:
    """The files that these patterns stand for in these folders, with their links kept.

    A pattern may have one `**`, just before its last part.
    """
    found: list[str] = []
    for folder, pattern in itertools.product(folders, patterns):
        start, any_depth, name = pattern.replace(os.sep, "/").partition("**/")
        for path in sorted(glob.glob(os.path.join(glob.escape(folder), start))):
            found += _below(machine, path, name) if any_depth else [path]
    return list(dict.fromkeys(os.path.normpath(path) for path in found if os.path.isfile(path)))


def _below(machine: Machine, top: str, name: str) -> Iterator[str]:
    """Enters each folder once, since `glob` would never finish where links lead in circles."""
    entered = set()
    for folder, subfolders, files in os.walk(top, followlinks=True):
        real = real_path(folder)
        if real in entered or not machine.covers(real):
            subfolders.clear()
            continue
        entered.add(real)
        subfolders.sort()
        yield from (os.path.join(folder, each) for each in sorted(fnmatch.filter(files, name)))


def read_text(machine: Machine, file: str) -> str:
    """Empty if it cannot be opened. A large one is refused, since its imports would go unseen."""
    limit = _LIMIT_IN_MB << 20
    if os.path.isfile(file) and os.path.getsize(file) >= limit:
        raise InputError(
            f"{machine.show(file)}: an agent loads this file, and it has {_LIMIT_IN_MB} MB or "
            "more; shorten it, or remove the import that names it"
        )
    return read_small(file, limit).decode("utf-8-sig", errors="replace")


def in_room(machine: Machine, files: Iterable[str]) -> list[LoadedFile]:
    return [LoadedFile(real_path(file)) for file in files if machine.covers(file)]


def to_prompt(name: str, loaded: Iterable[LoadedFile], machine: Machine) -> Iterator[Opening]:
    """The way to the files that it loads by their own names. The tree needs none."""
    files = frozenset(
        each.file for each in loaded if not (each.imported_at or machine.in_tree(each.file))
    )
    if files:
        step = (
            f"{name} sends its instructions, memory and skills to the model, "
            "whatever its sandbox closes"
        )
        yield Opening("home", BY_PROMPT, step, "", _NOTHING._replace(loaded=files))


def by_imports(name: str, loaded: Iterable[LoadedFile], machine: Machine) -> Iterator[Opening]:
    for file, place, _ in loaded:
        if place and not machine.in_tree(file):
            step = f"{name} sends the model the file that {place} imports"
            rules = _NOTHING._replace(loaded=frozenset([file]))
            yield Opening("home", BY_IMPORT, step, f"remove the import at {place}", rules)


def by_settings(name: str, handovers: Iterable[Handover]) -> Iterator[Opening]:
    """A way to each file that sets variables for every command. No path rule closes it."""
    by_setting = defaultdict(list)
    for each in handovers:
        by_setting[each.setting].append(each)
    for setting, variables in by_setting.items():
        step = f"{name} hands every command the variables of {setting}"
        rules = _NOTHING._replace(handovers=tuple(variables))
        yield Opening("home", "sandboxed-shell", step, "", rules)
