"""The names that git has in a folder, so that a settings file shows even once it is deleted."""

import functools
import os
from collections.abc import Mapping

from roomscan.agents.files import Lister
from roomscan.system.files import is_under
from roomscan.system.git import Git, enclosing_repository
from roomscan.system.letter_case import real_path


def lister(tree: str, ref: str, hook_env: Mapping[str, str] | None = None) -> Lister:
    """Lists what the index or `ref` holds. git is asked once for each folder."""
    top = enclosing_repository(tree) or tree
    git = Git(top, tree, hook_env)

    @functools.cache
    def names(folder: str) -> list[str]:
        folder = real_path(folder)
        if not is_under(folder, top):
            return []
        found = git.output("rev-parse", "-q", "--verify", "--end-of-options", ref, may_say_no=True)
        also = [f"--with-tree={commit}" for commit in found.decode().split()]
        paths = git.output("ls-files", "-z", *also, "--", f":(literal){folder}")
        return [os.path.basename(os.fsdecode(path)) for path in paths.split(b"\0") if path]

    return names
