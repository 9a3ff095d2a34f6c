"""Turns a store's path templates into the files that are there."""

import fnmatch
import glob
import os
import re
import stat
from collections.abc import Iterator

from roomscan.model import BlindSpot, Cause, because
from roomscan.room import privacy
from roomscan.room.source import Source, source_at
from roomscan.room.tree import Walker
from roomscan.system import shares
from roomscan.system.files import cause_of
from roomscan.system.letter_case import as_on_disk
from roomscan.system.machine import Machine

# Each is looked for where its variable moves it, and at its default.
BASE_FOLDERS = {
    "{config}": ("$XDG_CONFIG_HOME", "~/.config"),
    "{data}": ("$XDG_DATA_HOME", "~/.local/share"),
    "{cache}": ("$XDG_CACHE_HOME", "~/.cache"),
    "{support}": ("~/Library/Application Support",),
    "{appdata}": ("$APPDATA", "~/AppData/Roaming"),
    "{localappdata}": ("$LOCALAPPDATA", "~/AppData/Local"),
    "{onedrive}": ("$ONEDRIVE", "$ONEDRIVECOMMERCIAL", "$ONEDRIVECONSUMER", "~/OneDrive*"),
}
# Elsewhere no tool reads from these, and a Mac would raise a dialog for a look inside.
WINDOWS_FOLDERS = ("{onedrive}",)
WILDCARD = re.compile(r"[*?[]")
_VARIABLE = re.compile(r"\$(\w+)(\[\])?")


def expand(machine: Machine, template: str) -> Iterator[tuple[str, str]]:
    """Each folder or file that a template's first part stands for, with the rest of it.

    `$NAME[]` is a variable that holds a list of paths. The rest has this system's separators.
    """
    for base, rest in _expand(machine, template):
        yield base, rest.replace("/", os.sep)


def expand_in_each_home(machine: Machine, template: str) -> Iterator[tuple[str, str]]:
    yield from expand(machine, template)
    if machine.second_home:
        yield from expand(
            machine._replace(home=machine.second_home, env={}, system=False), template
        )


def _expand(machine: Machine, template: str) -> Iterator[tuple[str, str]]:
    first, _, rest = template.partition("/")
    if first in WINDOWS_FOLDERS and not machine.is_windows:
        return
    if first in BASE_FOLDERS:
        for base in BASE_FOLDERS[first]:
            yield from _expand(machine, f"{base}/{rest}")
    elif first == "~":
        if machine.home:
            yield machine.home, rest
    elif variable := _VARIABLE.fullmatch(first):
        value = machine.env.get(variable[1], "")
        for item in machine.paths_in_list(value) if variable[2] else [value]:
            if item and (path := machine.resolve(item)):
                yield path, rest
    elif machine.system and first.endswith(":") == machine.is_windows:
        yield first + os.sep, rest  # `/etc/x` is not for Windows, and `C:/x` is for nothing else


def variable_of(template: str) -> str | None:
    """The variable that names the file itself, if the template is nothing else."""
    variable = _VARIABLE.fullmatch(template)
    return variable[1] if variable else None


def variables_in(template: str) -> list[str]:
    """The variables that say where a template's files are."""
    first = template.partition("/")[0]
    variables = map(_VARIABLE.match, BASE_FOLDERS.get(first, [first]))
    return [variable[1] for variable in variables if variable]


def sources(machine: Machine, template: str, blind_spots: list[BlindSpot]) -> Iterator[Source]:
    """The files at a template. `*` stands for part of a name, and a final `/**` for any file."""
    for base, rest in expand_in_each_home(machine, template):
        pattern = os.path.normpath(os.path.join(glob.escape(base), rest.removesuffix("**")))
        closed: list[BlindSpot] = []
        for path in matching(machine, pattern, closed):
            yield from at_path(machine, path, closed, deep=rest.endswith("**"))
        for spot in closed:
            _note(privacy.at_default_path(machine, template, spot), blind_spots)


def matching(machine: Machine, pattern: str, blind_spots: list[BlindSpot]) -> list[str]:
    """The paths that an absolute glob may stand for. Unlike `glob`, it names each closed folder."""
    pattern = pattern.replace("/", os.sep)
    wildcard = WILDCARD.search(pattern)
    if wildcard is None or shares.is_stand_in(pattern):
        return [pattern]
    top = pattern[: pattern.rfind(os.sep, 0, wildcard.start()) + 1]
    paths = [top]
    for part in pattern[len(top) :].split(os.sep):
        if part == "**":
            paths = _with_subfolders(machine, paths, blind_spots)
        elif WILDCARD.search(part):
            paths = [
                os.path.join(path, name)
                for path in paths
                for name in names_in(machine, path, blind_spots)
                if fnmatch.fnmatch(name, part)
            ]
        else:
            paths = [os.path.join(path, part) for path in paths]
    return paths


def _with_subfolders(machine: Machine, tops: list[str], blind_spots: list[BlindSpot]) -> list[str]:
    """Each once, however the tops nest. As in a shell, no link is followed."""
    folders = list(dict.fromkeys(map(os.path.normpath, tops)))
    listed = set(folders)
    for folder in folders:
        for path in (os.path.join(folder, name) for name in names_in(machine, folder, blind_spots)):
            if path not in listed and not os.path.islink(path) and os.path.isdir(path):
                folders.append(path)
    return folders


def names_in(machine: Machine, folder: str, blind_spots: list[BlindSpot]) -> list[str]:
    folder = os.path.normpath(folder)
    try:
        return sorted(os.listdir(folder)) if _exists(machine, folder, blind_spots) else []
    except PermissionError as error:
        cause = cause_of(error)
        if not privacy.is_refusal(machine, cause):
            cause = because("unlistable")
        _note_closed(machine, folder, cause, blind_spots)
    except OSError:
        pass
    return []


def at_path(
    machine: Machine, path: str, blind_spots: list[BlindSpot], deep: bool = False
) -> Iterator[Source]:
    mode = _exists(machine, path, blind_spots)
    source = source_at(machine, path) if mode else None
    if source is None or source.file in (None, os.devnull):
        return
    if not stat.S_ISDIR(mode):
        yield source if stat.S_ISREG(mode) else source._replace(special=True)
    elif deep:
        walker = Walker(machine, source.zone)
        yield from walker.walk((source.file or path, source.path))
        blind_spots += walker.blind_spots


def _exists(machine: Machine, path: str, blind_spots: list[BlindSpot]) -> int:
    """The file's mode, or 0."""
    if not (machine.home or machine.in_tree(path)):
        return 0
    path = machine.off_linked_shares(path)
    if shares.is_stand_in(path):
        _note(shares.blind_spot(path), blind_spots)
        return 0
    try:
        return os.stat(path).st_mode
    except PermissionError as error:
        _note_closed(machine, path, cause_of(error), blind_spots)
    except (OSError, ValueError):
        pass
    return 0


def _note_closed(machine: Machine, path: str, cause: Cause, blind_spots: list[BlindSpot]) -> None:
    path = as_on_disk(path)
    # A system folder that this user cannot enter is closed to the user's agent too.
    if machine.show(path).startswith("~") or not machine.system:
        while not os.path.lexists(path):
            path = os.path.dirname(path)
        _note(BlindSpot(machine.show(path), cause), blind_spots)


def _note(spot: BlindSpot, blind_spots: list[BlindSpot]) -> None:
    """A path has one blind spot, but one that is only counted stands in for no other."""
    noted = (each for each in blind_spots if each.cause.code != privacy.POSSIBLE_STORE)
    if all(each.path != spot.path for each in noted):
        blind_spots.append(spot)
