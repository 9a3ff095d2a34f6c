"""The files that Claude Code itself sends to the model: instructions, memory, skills and more."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import PurePath

from roomscan.agents.claude_code import RUNTIME, home
from roomscan.agents.claude_code.settings import ClaudeSettings
from roomscan.agents.coding import project_folders
from roomscan.agents.coding.loaded import LoadedFile, in_room, matching, read_text
from roomscan.model import Place
from roomscan.system import shares
from roomscan.system.letter_case import real_path

_NAMES = RUNTIME.fields["prompt_files"]
_OWN_FOLDER = RUNTIME.path("project_folder")
_PROMPT_FLAGS = ("--system-prompt-file", "--append-system-prompt-file")
# `@path`, unless it is quoted as code or is part of a mail address. A backslash keeps a space.
_IMPORT = re.compile(r"(?<![A-Za-z0-9`])@((?:[^\s\\#]|\\ )+)")
# The longest path of a file that an import may name, with the punctuation that follows it.
_LONGEST_IMPORT = 1024
_PUNCTUATION = re.compile(r"[^A-Za-z0-9/]")

IsDenied = Callable[[str], bool]


def files(
    settings: ClaudeSettings, folders: list[str], is_denied: IsDenied, is_closed: IsDenied
) -> list[LoadedFile]:
    """`folders` are those in which it works.

    A `Read` deny, which `is_denied` tells of, binds only a project's instructions. What those
    import is bound by all that `is_closed` to the file tools. Nothing binds the user's own.
    """
    machine = settings.machine
    of_user = matching(machine, filter(None, [settings.user_folder]), _NAMES["user_instructions"])
    of_user += matching(machine, settings.managed_folders(), _NAMES["managed_instructions"])
    above = list(map(str, PurePath(machine.tree).parents)) if machine.home else []
    in_project = matching(
        machine, [*folders, *project_folders(machine), *above], _NAMES["instructions"]
    )
    of_project = [file for file in in_project if not is_denied(real_path(file))]
    loaded = [
        *in_room(machine, (*of_user, *_unbound(settings, folders))),
        *_imported(settings, of_user, lambda _: False),
    ]
    deniable = [
        *_imported(settings, of_project, is_closed),
        # A link is followed as far as an import is.
        *in_room(machine, (f for f in of_project if not _is_closed_link(f, settings, is_closed))),
    ]
    return list(dict.fromkeys([*loaded, *(each._replace(obeys_deny=True) for each in deniable)]))


def is_customisation(file: str) -> bool:
    """Whether it is a skill or the like, which Claude Code also finds deeper in a project."""
    inside = file.replace(os.sep, "/").rpartition(f"/{_OWN_FOLDER}/")
    kinds = {pattern.partition("/")[0] for pattern in _NAMES["customisations"]}
    is_markdown = inside[1] and file.endswith(".md")
    return bool(is_markdown and inside[2].partition("/")[0] in kinds)


def _is_closed_link(file: str, settings: ClaudeSettings, is_closed: IsDenied) -> bool:
    return settings.machine.in_tree(file) and is_closed(real_path(file))


def _unbound(settings: ClaudeSettings, folders: list[str]) -> Iterator[str]:
    """The files that it loads whatever is denied, and that import nothing."""
    machine, user = settings.machine, list(filter(None, [settings.user_folder]))
    projects = (os.path.join(each, _OWN_FOLDER) for each in (*folders, *project_folders(machine)))
    yield from matching(machine, [*user, *projects], _NAMES["customisations"])
    if any(any(layer.get(dict, "enabledPlugins").values()) for layer in settings):
        yield from matching(machine, user, _NAMES["of_plugins"])
    yield from matching(machine, home.memory_folders(settings), _NAMES["memory"])
    named = (value for flag in _PROMPT_FLAGS for value in settings.command.flags.values(flag))
    paths = filter(None, map(machine.resolve, named))
    yield from filter(os.path.isfile, map(settings.files.off_shares, paths))


def _imported(
    settings: ClaudeSettings, starts: list[str], is_closed: IsDenied
) -> Iterator[LoadedFile]:
    """The files that these import, and those that they import in turn."""
    machine = settings.machine
    pending = list(filter(machine.covers, starts))
    seen = set(map(real_path, pending))
    for importer in pending:
        for line, file in _imports_in(settings, importer):
            real = real_path(file)
            if machine.covers(file) and not is_closed(real):
                yield LoadedFile(real, Place(machine.show(importer), line))
                if real not in seen:
                    seen.add(real)
                    pending.append(file)


def _imports_in(settings: ClaudeSettings, importer: str) -> Iterator[tuple[int, str]]:
    """Each file that is there and that a line imports, with the number of that line."""
    text = read_text(settings.machine, importer)
    folders = dict.fromkeys(map(os.path.dirname, (importer, real_path(importer))))
    for number, line in enumerate(text.split("\n"), 1):
        for written in _IMPORT.findall(line):
            names = _readings(written[:_LONGEST_IMPORT].replace("\\ ", " "))
            found = (settings.machine.resolve(name, each) for name in names for each in folders)
            for file in filter(None, found):
                if shares.is_stand_in(settings.files.off_shares(file)):
                    break
                if os.path.isfile(file):
                    yield number, file
                    break


def _readings(written: str) -> Iterator[str]:
    """The paths that an import may mean, the longest first: markup or a full stop may end it."""
    yield written
    for mark in reversed(list(_PUNCTUATION.finditer(written))):
        yield written[: mark.start()]
