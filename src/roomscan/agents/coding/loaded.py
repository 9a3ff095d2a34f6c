"""What a runtime's own process reads and passes on, which its sandbox therefore does not bind."""

import glob
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from roomscan.agents.coding import paths
from roomscan.model import AccessRules, Handover, Opening, Place
from roomscan.model.access import BY_IMPORT, BY_PROMPT
from roomscan.system.letter_case import real_path
from roomscan.system.machine import Machine

_NOTHING = AccessRules((paths.only(()),))


class LoadedFile(NamedTuple):
    """A file that a runtime sends to the model, such as its instructions or a skill."""

    file: str  # resolved
    imported_at: Place | None = None  # the line of another such file that brings it in
    obeys_deny: bool = False  # a deny on this very file would keep it from the model


def matching(folders: Iterable[str], patterns: Iterable[str]) -> list[str]:
    """The files that these patterns stand for in these folders, with their links kept."""
    wanted = list(patterns)
    globs = (os.path.join(glob.escape(folder), each) for folder in folders for each in wanted)
    found = (path for each in globs for path in sorted(glob.glob(each, recursive=True)))
    return list(dict.fromkeys(os.path.normpath(path) for path in found if os.path.isfile(path)))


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
