"""The names under which Codex's sandbox on Linux shows a path, and hides one.

With the root closed, it mounts a readable path under the name that the entry gives. If that name
leads through a link, the same files can be there twice, and a deny hides them under one name only.
A writable path is mounted where it really is.
"""

import os
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from roomscan.model import PathRule
from roomscan.system.ancestry import with_folders
from roomscan.system.files import is_under
from roomscan.system.letter_case import real_path

_MOST_LINKS = 40


class NamedRule(NamedTuple):
    rule: PathRule
    name: str  # the rule's base, with its links not followed
    writes: bool = False


def as_codex_keeps(path: str) -> str:
    """Codex resolves a path whose only link lies at the top, as /home does on some systems.

    It applies a deny under both names.
    """
    below_top = list(with_folders(path))[:-2]
    if any(map(os.path.islink, below_top)):
        return path
    return os.path.realpath(path)


class CodexMounts:
    def __init__(self, named: Sequence[NamedRule]) -> None:
        opened = [each for each in named if each.rule.allows and not each.rule.pattern]
        denied = [each for each in named if not each.rule.allows]
        denied += [each._replace(name=as_codex_keeps(each.name)) for each in denied]
        self._writable = {each.name: each.rule.base for each in opened if each.writes}
        self._closed = {each.name for each in denied if not each.rule.pattern}
        if os.sep in self._closed:
            opened = [each for each in opened if each.name != os.sep]
        is_root_open = any(each.name == os.sep for each in opened)
        self._sources: dict[str, str] = {}  # by mount point
        for each in opened:
            is_at_source = is_root_open or self._writable_above(each.name)
            self._sources[each.rule.base if is_at_source else each.name] = each.rule.base
        self._masks = {(self._place_of(each.name), each.rule.pattern) for each in denied}
        # Codex also hides the real path of each file that a glob matches.
        self._masks |= {(each.rule.base, each.rule.pattern) for each in denied if each.rule.pattern}

    def names_of(self, real: str) -> list[str]:
        """Each name under which a mount shows a resolved path."""
        return sorted({name for _, name in self._showing(real)})

    def holding(self, rules: Iterable[PathRule]) -> list[PathRule]:
        """The rules, without each deny that another name gets round."""
        return [rule for rule in rules if rule.allows or self._holds(rule)]

    def _holds(self, deny: PathRule) -> bool:
        # The search for a glob's files follows no link. A mount further down wins by its depth.
        linked = (source for point, source in self._sources.items() if point != source)
        if deny.pattern and deny.base in map(os.path.dirname, linked):
            return False
        return all(
            (name, deny.pattern) in self._masks or self._is_masked(name, point)
            for point, name in self._showing(deny.base)
        )

    def _is_masked(self, name: str, point: str) -> bool:
        in_mount = (folder for folder in with_folders(name) if is_under(folder, point))
        return any((folder, "") in self._masks for folder in in_mount)

    def _showing(self, real: str) -> list[tuple[str, str]]:
        """Each mount point that shows a resolved path, with the path's name there."""
        return [
            (point, _moved(real, source, point))
            for point, source in self._sources.items()
            if is_under(real, source)
        ]

    def _writable_above(self, name: str) -> str | None:
        return next((each for each in with_folders(name) if each in self._writable), None)

    def _place_of(self, denied: str) -> str:
        """Where the mask for a denied name lands. Only a link that is in the sandbox leads on."""
        if root := self._writable_above(denied):
            denied = _moved(denied, root, self._writable[root])
        for _ in range(_MOST_LINKS):
            from_the_top = reversed(list(with_folders(denied)))
            link = next(filter(self._is_shown_link_to_folder, from_the_top), None)
            if link is None:
                break
            denied = _moved(denied, link, os.path.join(os.path.dirname(link), os.readlink(link)))
        return denied

    def _is_shown_link_to_folder(self, path: str) -> bool:
        if not (os.path.islink(path) and os.path.isdir(path)):
            return False
        deciding = (
            folder
            for folder in with_folders(os.path.dirname(path))
            if folder in self._closed or folder in self._sources
        )
        nearest = next(deciding, None)
        return nearest is not None and nearest not in self._closed


def of_paths(readable: Iterable[str]) -> CodexMounts:
    """The mounts that open these paths below a closed root."""
    rules = (NamedRule(PathRule(real_path(path), "", allows=True), path) for path in readable)
    return CodexMounts(list(rules))


def _moved(path: str, old_folder: str, new_folder: str) -> str:
    return os.path.normpath(os.path.join(new_folder, os.path.relpath(path, old_folder)))
