"""Rules that open or close paths, and the folders that join the tree."""

import os
import re
from collections.abc import Iterable

from roomscan.model import Exposure, PathRule, PathRules
from roomscan.system import letter_case
from roomscan.system.files import is_under
from roomscan.system.machine import Machine

GLOB = re.compile(r"[*?\[]")

EVERYTHING_DENIED = PathRule(os.sep, "", allows=False, written="paths outside its folders")

_FILES_FOR_A_FOLDER = 3
# Stands for a home that is off, so that rules about it can still be compared.
_UNSEEN_HOME = os.path.abspath(os.path.join(os.sep, "~"))


def resolve(machine: Machine, written: str, folder: str | None = None) -> str | None:
    return _with_some_home(machine).resolve(written, folder)


def _with_some_home(machine: Machine) -> Machine:
    return machine._replace(home=machine.home or _UNSEEN_HOME)


def opened(machine: Machine, folders: Iterable[str]) -> list[PathRule]:
    return [PathRule(each, "", allows=True, written=as_written(machine, each)) for each in folders]


def only(rules: Iterable[PathRule]) -> PathRules:
    """Rules that close every path but those that these open."""
    return PathRules((EVERYTHING_DENIED, *rules), "any-allow")


def as_written(machine: Machine, path: str) -> str:
    """A path for a settings file: from home where it can be, so that it names no user."""
    home = machine.home or _UNSEEN_HOME
    if is_under(path, home):
        path = "~" + path[len(home.rstrip(os.sep)) :]
    return path.replace(os.sep, "/")


def split_glob(written: str) -> tuple[str, str]:
    """The part of a path that has no wildcard, and the pattern below it."""
    wildcard = GLOB.search(written)
    start = written.rfind("/", 0, wildcard.start()) + 1 if wildcard else len(written)
    return written[:start], written[start:].rstrip("/")


def path_rules(machine: Machine, written: str, folder: str, allows: bool) -> list[PathRule]:
    """The rule for a path or a glob; none if no file can have that name."""
    fixed, pattern = split_glob(written)
    if allows:
        base = resolve(machine, fixed, folder)
    else:  # no agent is known to apply a deny that is spelt as in Git Bash
        base = _with_some_home(machine).resolve_natively(fixed, folder)
    if base is None:
        return []
    # A denied folder is denied where it really is. A link to a file leaves its target readable.
    if base == os.sep:
        pass  # on Windows it stands for every drive, and would be resolved to the current one
    elif allows:
        base = letter_case.real_path(base)
    # A deny keeps its spelling: no sandbox is known to apply one whose letter case is wrong.
    elif os.path.isdir(base):
        base = os.path.realpath(base)
    else:
        base = os.path.join(os.path.realpath(os.path.dirname(base)), os.path.basename(base))
    rule = PathRule(base, "" if pattern == "**" else pattern, allows, written=written)
    return [in_any_case(machine, rule) if allows else rule]


def in_any_case(machine: Machine, rule: PathRule) -> PathRule:
    """The rule for every spelling of its path, where the file system ignores letter case."""
    base = letter_case.as_on_disk(rule.base) if rule.base != os.sep else rule.base
    if not rule.pattern:
        return rule._replace(base=base)
    # A pattern from the root is about the files of the room, which may lie on another volume.
    folder = (machine.home or machine.tree) if _is_root(base) else base
    return rule._replace(base=base, ignores_case=letter_case.is_ignored_in(folder))


def in_sandbox(rules: Iterable[PathRule]) -> list[PathRule]:
    """The rules as a sandbox applies them.

    On Linux, `folder/*` leaves subfolders open, and a glob from the root denies nothing.
    """
    binding = (rule for rule in rules if rule.allows or not (rule.pattern and _is_root(rule.base)))
    return [rule._replace(shallow=not rule.allows) for rule in binding]


def _is_root(folder: str) -> bool:
    return os.path.dirname(folder) == folder


def holds_home(machine: Machine, folder: str) -> bool:
    home = machine.home or machine.home_in_env
    return _is_root(folder) or bool(home and is_under(home, folder))


def roots(machine: Machine, folders: Iterable[str]) -> tuple[str, ...]:
    """The folders that join the tree. One that holds home does not: home is a zone of its own."""
    seen = (folder for folder in folders if not is_under(folder, _UNSEEN_HOME))
    outside = (folder for folder in seen if not is_under(folder, machine.tree))
    return tuple(dict.fromkeys(folder for folder in outside if not holds_home(machine, folder)))


def to_deny(machine: Machine, exposure: Exposure) -> list[str]:
    """Paths that cover the exposed locations, as a setting gives them."""
    by_folder: dict[str, set[str]] = {}
    for file in filter(None, (location.file for location in exposure.locations)):
        by_folder.setdefault(os.path.dirname(file), set()).add(file)
    paths = set()
    for folder, files in by_folder.items():
        # A cache's file names change, and a name with a wildcard in it would not match itself.
        whole = len(files) >= _FILES_FOR_A_FOLDER or any(map(GLOB.search, files))
        is_small = not (holds_home(machine, folder) or is_under(machine.tree, folder))
        is_needed = any(is_under(file, folder) for file in exposure.needed)
        paths |= {folder} if whole and is_small and not is_needed else files
    return sorted(as_written(machine, path) for path in paths)
