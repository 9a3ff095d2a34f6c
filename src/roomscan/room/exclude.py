"""The policy's `exclude` patterns."""

import os
from collections.abc import Callable, Sequence

from roomscan.model import InputError
from roomscan.system import letter_case
from roomscan.system.files import relative
from roomscan.system.machine import Machine

Matcher = Callable[[str], bool]  # takes a path as shown, with a final slash for a folder


class Excludes:
    """`~/` patterns start at home, and the others at the policy's folder."""

    def __init__(self, patterns: Sequence[str], declared: str, machine: Machine) -> None:
        for_home = [each for each in patterns if each.startswith(("~/", "!~/"))]
        self._machine = machine
        folder = machine.policy_folder or machine.tree
        self.identity = (*patterns, folder)  # for the cache
        self._at_home = _matcher(list(map(_from_home, for_home)), declared, machine.home)
        in_folder = [each for each in patterns if each not in for_home]
        self._in_folder = _matcher(in_folder, declared, folder)
        self._home = f"{machine.show(machine.home)}/".removeprefix("./") if machine.home else "~/"

    def in_tree(self, shown: str) -> bool:
        """A `~/` pattern hides nothing of the tree, unless the tree holds home."""
        return self._in_folder(self._from_policy(shown)) or (
            self._home != "~/" and self._is_at_home(shown)
        )

    def in_sweep(self, shown: str) -> bool:
        path = self._from_policy(shown)
        is_outside = path.startswith(("~/", "../")) or os.path.isabs(path)
        return self._is_at_home(shown) or (not is_outside and self._in_folder(path))

    def in_history(self, top: str) -> Matcher:
        """For paths that start at `top`, which is the policy's folder or one above it."""
        below = relative(self._machine.policy_folder or self._machine.tree, top)
        prefix = f"{below}/".replace(os.sep, "/").removeprefix("./")
        return lambda path: self._in_folder(
            path[len(prefix) :] if path.startswith(prefix) else f"../{path}"
        )

    def _from_policy(self, shown: str) -> str:
        path = self._machine.from_policy(shown.removesuffix("/"))
        return f"{path}/" if shown.endswith("/") else path

    def _is_at_home(self, shown: str) -> bool:
        return shown.startswith(self._home) and self._at_home(shown[len(self._home) :])


def _from_home(pattern: str) -> str:
    """The pattern as it would be written in a .gitignore at home."""
    anchored = pattern.replace("~", "", 1)
    return f"{anchored}*" if pattern.endswith("~/") else anchored


def _matcher(patterns: Sequence[str], declared: str, folder: str | None) -> Matcher:
    """As in git, letter case is ignored if the folder's file system ignores it."""
    if not patterns:
        return lambda _path: False
    if letter_case.is_ignored_in(folder):
        matches = _exact_matcher(list(map(letter_case.folded, patterns)), declared)
        return lambda path: matches(letter_case.folded(path))
    return _exact_matcher(patterns, declared)


def _exact_matcher(patterns: Sequence[str], declared: str) -> Matcher:
    import pathspec

    try:
        # The other backends cannot take a name that is not UTF-8.
        spec = pathspec.GitIgnoreSpec.from_lines(patterns, backend="simple")
    except ValueError:
        raise InputError(
            f"{declared}: `exclude` holds a pattern that is not gitignore syntax"
        ) from None
    return spec.match_file
