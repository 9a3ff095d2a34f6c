"""The tree, home, environment and clock of one audit."""

import os
import sys
from collections.abc import Mapping
from typing import NamedTuple

from roomscan.system import shares, windows_paths
from roomscan.system.files import is_under, relative
from roomscan.system.letter_case import real_path


def home_variable(platform: str) -> str:
    """On Windows, the agents and most tools pay no heed to HOME."""
    return "USERPROFILE" if platform == "win32" else "HOME"


class Machine(NamedTuple):
    tree: str  # resolved, like every folder here
    home: str | None  # None: the home zone is off
    env: Mapping[str, str]
    now: float
    system: bool = False  # whether system-wide paths belong to the room
    roots: tuple[str, ...] = ()  # file roots that agents declare
    policy_folder: str | None = None  # the tree, or the folder above it whose policy applies
    platform: str = sys.platform  # "linux", "darwin" or "win32"
    second_home: str | None = None  # on Windows, where git and Git Bash take `~` to be elsewhere

    @property
    def is_windows(self) -> bool:
        return self.platform == "win32"

    @property
    def home_in_env(self) -> str | None:
        """The home that the environment names, whether or not it is in the room."""
        return self.env.get(home_variable(self.platform))

    def resolve(self, path: str, base: str | None = None) -> str | None:
        """An absolute path for one that a setting gives; None if it needs a home that is off.

        For a path on a network share, it is the stand-in of `system.shares`.
        """
        if self.is_windows and "\0" not in path:
            path = windows_paths.from_git_bash(path)
        return self.resolve_natively(path, base)

    def resolve_natively(self, path: str, base: str | None = None) -> str | None:
        """The same without Git Bash's spellings, for a setting that takes something away."""
        if "\0" in path:
            return None
        if self.is_windows:
            path = windows_paths.with_plain_drive(path)
        if path == "~" or path.startswith(("~/", "~\\")):
            if not self.home:
                return None
            path = os.path.join(self.home, path[2:])
        return self.off_shares(os.path.normpath(os.path.join(base or self.tree, path)), base)

    def off_shares(self, path: str, in_use: str | None = None) -> str:
        """A stand-in for a path that leads to a share, unless the room or `in_use` lies on it."""
        return shares.kept_away(path, in_use, self.tree, self.home, self.second_home)

    def off_linked_shares(self, path: str) -> str:
        """The same for a path that may be opened itself, though a link in it may lead anywhere."""
        return self.off_shares(path, in_use=path)

    def variable_name(self, written: str) -> str:
        """The name as `env` has it. On Windows, a variable's name has no letter case."""
        return written.upper() if self.is_windows else written

    def paths_in_list(self, paths: str) -> list[str]:
        """The items of a variable such as KUBECONFIG."""
        return windows_paths.in_list(paths) if self.is_windows else paths.split(os.pathsep)

    def in_each_home(self, path: str) -> list[str]:
        """An absolute path; and if it may have come from `~`, the same in the second home."""
        home, second = self.home, self.second_home
        if not (home and second and is_under(path, home)):
            return [path]
        return [path, os.path.normpath(os.path.join(second, os.path.relpath(path, home)))]

    def is_in_second_home(self, path: str) -> bool:
        """Either home may lie inside the other, and the inner one counts."""
        holding = (each for each in (self.home, self.second_home) if each and is_under(path, each))
        return max(holding, key=len, default="") == self.second_home

    def show(self, path: str) -> str:
        """An absolute path as the report gives it."""
        if shares.is_stand_in(path):
            return shares.shown(path)
        if is_under(path, self.tree):
            path = os.path.relpath(path, self.tree)
        elif self.home and is_under(path, self.home):
            path = "~" + path[len(self.home.rstrip(os.sep)) :]
        elif self.in_tree(path):
            path = relative(path, self.tree)
        return path.replace(os.sep, "/")

    def from_policy(self, shown: str) -> str:
        """A path as an audit of the policy's own folder shows it, so that ids hold below it."""
        if self.policy_folder in (None, self.tree) or shown.startswith("$"):
            return shown
        file = self.outer_path(shown)
        path, above = self.resolve(file), self._replace(tree=self.policy_folder or self.tree)
        return above.show(path) + shown.removeprefix(file) if path else shown

    def outer_path(self, shown: str) -> str:
        """A shown path without an archive's member. Only the disk tells which `!` begins that."""
        starts = [shown[:index] for index, sign in enumerate(shown) if sign == "!"]
        if not starts or os.path.lexists(self.resolve(shown) or ""):
            return shown
        outer = (
            each
            for each in starts
            if os.path.isfile(self.resolve(each) or "") or each.endswith(".git")
        )
        return next(outer, shown)

    def in_tree(self, path: str) -> bool:
        return any(is_under(path, folder) for folder in (self.tree, *self.roots))

    def covers(self, path: str) -> bool:
        """Whether a path is in the room."""
        return bool(self.home) or self.in_tree(real_path(self.off_linked_shares(path)))
