"""Which policy file a grant or waiver goes to, and how a path is written there."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import tomli
from tomlkit.exceptions import TOMLKitError

from roomscan.agents.files import Files
from roomscan.agents.policy import FILE_NAME, LOCAL_NAME, folder_for
from roomscan.authoring import rewriting
from roomscan.authoring.ignoring import keep_out_of_git
from roomscan.authoring.toml_text import Table, with_tables
from roomscan.keys.masking import holds_secret
from roomscan.model import InputError
from roomscan.system.files import is_under, relative
from roomscan.system.git import enclosing_repository
from roomscan.system.machine import Machine


def is_writable(name: str | None, is_path: bool = False) -> bool:
    """Whether a name holds no secret, and in the file would still match the one in the room."""
    if not (name and name.strip() and name.isprintable()):
        return False
    return not holds_secret(name, is_path)


class PolicyFiles(NamedTuple):
    """The team's policy file, and the personal one beside it."""

    machine: Machine
    folder: str
    named: Path | None = None  # by --policy

    @classmethod
    def find(cls, machine: Machine, named: Path | None = None) -> "PolicyFiles":
        return cls(machine, machine.tree if named else folder_for(Files(machine)), named)

    def file(self, personal: bool = False) -> Path:
        name = os.path.join(self.folder, LOCAL_NAME if personal else FILE_NAME)
        return self.named or Path(relative(name))

    def is_shared(self, path: str) -> bool:
        """Whether everyone on the team has this path."""
        top = enclosing_repository(self.folder) or self.folder
        home = self.machine.home
        if home and is_under(home, top):
            top = self.folder  # a repository that holds home is one person's
        return is_under(path, top)

    def written(self, path: str) -> str:
        """The path as a policy should have it: from the policy's folder if the team shares it."""
        if not self.is_shared(path):
            return self.machine._replace(tree=self.folder).show(path)
        from_policy = os.path.relpath(path, self.folder).replace(os.sep, "/")
        if from_policy.startswith(("~", "$")):
            return f"./{from_policy}"  # or it would be read as home, or as a variable
        return from_policy

    def add(
        self, personal: bool, kind: str, tables: Sequence[Table], identity: Sequence[str]
    ) -> Path:
        """Adds or updates `[[kind]]` tables, as `with_tables` does. Returns the file's path."""
        return self.change(personal, lambda text: with_tables(text, kind, tables, identity))

    def change(self, personal: bool, edit: Callable[[str], str]) -> Path:
        """Rewrites the file's text with `edit`. Returns the file's path."""
        file = self.file(personal)

        def change(text: str) -> str:
            try:
                return edit(text)
            except (tomli.TOMLDecodeError, TOMLKitError):
                raise InputError(f"{file}: is no longer TOML; nothing was written") from None

        if personal and not self.named:
            keep_out_of_git(Path(self.folder, LOCAL_NAME))
        rewriting.rewrite(file, change)
        return file
