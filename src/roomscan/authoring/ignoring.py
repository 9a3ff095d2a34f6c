"""Keeps a personal file from being committed."""

import os
from pathlib import Path

from roomscan.authoring import rewriting
from roomscan.model import InputError
from roomscan.system.git import Git, GitError, enclosing_repository


def keep_out_of_git(file: Path) -> None:
    """Lists the file's name in this clone's info/exclude, so that no tracked file changes."""
    top = enclosing_repository(str(file.parent))
    if top is None:
        return
    git = Git(top, top)
    try:
        if git.output("check-ignore", "--no-index", "--", str(file), may_say_no=True):
            return
        path = os.fsdecode(git.output("rev-parse", "--git-path", "info/exclude")).rstrip("\n")
    except GitError as error:
        raise InputError(f"{file.name}: cannot be kept out of git: {error}") from None
    rewriting.rewrite(
        Path(top, path), lambda text: f"{rewriting.with_final_newline(text)}{file.name}\n"
    )
