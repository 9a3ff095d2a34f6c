"""The parts of a git repository that the room needs, and those that it must not change."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from roomscan.keys.stores.git.settings import is_include, settings_in
from roomscan.model import UnreadableError
from roomscan.system.files import decode, read_whole
from roomscan.system.git import enclosing_repository
from roomscan.system.letter_case import real_path
from roomscan.system.machine import Machine

# Git runs what these name, also outside the room.
_SETTINGS = ("config", "config.worktree", "hooks", "commondir")


class Checkout(NamedTuple):
    top: str
    folders: tuple[str, ...]  # its own git folder, and for a linked worktree the common one

    def settings(self, machine: Machine) -> Iterator[str]:
        """The paths of git's settings and hooks, whether they are there or not."""
        if not os.path.isdir(marker := os.path.join(self.top, ".git")):
            yield marker
        for folder in self.every_folder():
            yield from (os.path.join(folder, name) for name in _SETTINGS)
            yield from self._named_in(os.path.join(folder, "config"), machine, set())

    def every_folder(self) -> list[str]:
        """Its git folders, and those of its submodules."""
        return [each for own in self.folders for each in _with_submodules(own)]

    def configs(self) -> list[str]:
        """The config files that are there: the repository's own, and those of its submodules."""
        paths = (real_path(os.path.join(each, "config")) for each in self.every_folder())
        return list(filter(os.path.isfile, paths))

    def _named_in(self, config: str, machine: Machine, read: set[str]) -> Iterator[str]:
        """The included files and hook folders that a config file names."""
        read.add(real_path(config))
        try:
            settings = list(settings_in(text_of(config)))
        except UnreadableError:
            return  # the audit reports it
        for setting in settings:
            base = os.path.dirname(config) if is_include(setting) else self.top
            is_named = is_include(setting) or (setting.key == "core.hookspath" and setting.value)
            if is_named and (path := machine.resolve(setting.value, base)):
                yield path
                if is_include(setting) and real_path(path) not in read:
                    yield from self._named_in(path, machine, read)


def find(tree: str) -> Checkout | None:
    """The checkout that holds the tree, or None outside a repository."""
    top = enclosing_repository(tree)
    if top is None:
        return None
    own = os.path.join(top, ".git")
    if not os.path.isdir(own):
        own = os.path.join(top, text_of(own).removeprefix("gitdir:").strip())
    common = os.path.join(own, text_of(os.path.join(own, "commondir")).strip())
    folders = tuple(dict.fromkeys(map(real_path, (own, common))))
    is_git = all(os.path.isfile(os.path.join(folder, "HEAD")) for folder in folders)
    return Checkout(top, folders if is_git and _points_back(folders, top) else ())


def _points_back(folders: tuple[str, ...], top: str) -> bool:
    """Whether the git folders name `top` as their working tree.

    An agent could write a `.git` that names any repository, to have it let in next time.
    """
    own, marker = folders[0], os.path.join(top, ".git")
    if own == marker:
        return len(folders) == 1
    if len(folders) > 1:
        back = os.path.join(own, text_of(os.path.join(own, "gitdir")).strip())
        return os.path.dirname(os.path.dirname(own)) == folders[1] and _same(back, marker)
    try:
        trees = [
            each.value
            for each in settings_in(text_of(f"{own}/config"))
            if each.key == "core.worktree"
        ]
    except UnreadableError:
        return False
    return any(_same(os.path.join(own, each), top) for each in trees)


def _same(first: str, second: str) -> bool:
    return real_path(first) == real_path(second)


def _with_submodules(folder: str) -> Iterator[str]:
    yield folder
    for below, names, files in os.walk(os.path.join(folder, "modules")):
        if "HEAD" in files:
            names.clear()
            yield from _with_submodules(below)


def text_of(file: str) -> str:
    try:
        return decode(read_whole(file) or b"")
    except UnreadableError:
        return ""
