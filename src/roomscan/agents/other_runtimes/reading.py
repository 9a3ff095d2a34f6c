"""Reads settings as these programs do: a value of the wrong type is passed over."""

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeVar

from roomscan import shell
from roomscan.agents.coding import programs
from roomscan.agents.coding.launch import Launch
from roomscan.agents.coding.layers import or_empty
from roomscan.agents.declared import Request
from roomscan.agents.files import Files, Settings
from roomscan.model import InputError, Place
from roomscan.model.agents import Program
from roomscan.system.machine import Machine

T = TypeVar("T")

_VARIABLE_TABLES = ("env", "environment", "headers")


def machine_at(request: Request, launch: Launch | None) -> Machine:
    """The machine as the runtime sees it, with the variables that its launch sets."""
    machine = request.files.machine
    return machine._replace(env=launch.env) if launch else machine


def below(folders: Iterable[str], names: Sequence[str]) -> list[str]:
    """Each of these names in each of these folders."""
    return [os.path.join(folder, name) for folder in folders for name in names]


def layers_at(files: Files, *paths: str | None) -> list[Settings]:
    """A layer for each of these files that is in the room; an empty one if absent or blank."""
    known = (os.path.normpath(path) for path in paths if path and _is_in_room(files, path))
    return [
        or_empty(files, path, files.jsonc(path) if (files.text(path) or "").strip() else None)
        for path in known
    ]


def _is_in_room(files: Files, path: str) -> bool:
    return files.machine.system or not path.startswith(("/etc/", "/Library/"))


def pick(layer: Settings, kind: type[T], *at: str) -> T:
    value = value_at(layer, *at)
    return value if isinstance(value, kind) else kind()


def value_at(layer: Settings, *at: str) -> Any:
    value: Any = layer.data
    for name in at:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def listed(layers: Iterable[Settings], *at: str) -> Iterator[tuple[str, Place]]:
    for layer in layers:
        for item in pick(layer, list, *at):
            if isinstance(item, str):
                yield item, layer.place(*at, item)


def programs_in(
    layers: Iterable[Settings], *names: str, empty_is_on: bool = False
) -> Iterator[Program]:
    """The settings among these, such as `tools.discoveryCommand`, that start programs."""
    for layer in layers:
        for name in names:
            value = value_at(layer, *name.split("."))
            if value or (empty_is_on and value == {}):
                yield Program(layer.shown, name, programs.checksum(_words_of(value)))


def _words_of(value: object) -> list[str]:
    """What a setting starts: its names and commands, without the variables that they are given."""
    words: list[str] = []
    pending = [value]
    for each in pending:
        if isinstance(each, dict):
            words += map(str, each)
            pending += (inner for name, inner in each.items() if name not in _VARIABLE_TABLES)
        elif isinstance(each, list):
            pending += each
        elif isinstance(each, str):
            words += shell.words(each)
    return words


def programs_at(files: Files, patterns: Iterable[str]) -> Iterator[Program]:
    """A program for each file that a pattern such as `plugins/*` matches, named by its folder."""
    for pattern in patterns:
        folder = os.path.dirname(pattern)
        if os.path.isdir(folder):
            shown, setting = files.machine.show(folder), os.path.basename(folder)
            for path in files.matching(pattern):
                if _is_in_revision(files, path):
                    yield Program(shown, setting, programs.checksum([os.path.basename(path)]))


def _is_in_revision(files: Files, path: str) -> bool:
    try:
        return os.path.isdir(path) or files.text(path) is not None
    except InputError:
        return True  # it is there, though it cannot be read as text
