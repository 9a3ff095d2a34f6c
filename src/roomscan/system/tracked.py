"""Which files git tracks, and which it ignores."""

import contextlib
import os
from collections import defaultdict
from collections.abc import Iterable

from roomscan.system.git import Git, GitError, enclosing_repository


def tracked(files: Iterable[str], tree: str) -> set[str]:
    """Those that git tracks. A file in doubt counts as tracked, so that it is never hidden."""
    result = set()
    for top, own in _by_repository(files).items():
        try:
            result |= own & _in_index(top, tree).keys()
        except GitError:
            result |= own
    return result


def names_in_git(files: Iterable[str], tree: str) -> dict[str, str]:
    """The files that git is known to track, each with its path from the top of its repository."""
    result: dict[str, str] = {}
    for top, own in _by_repository(files).items():
        with contextlib.suppress(GitError):
            names = _in_index(top, tree)
            result |= {file: names[file] for file in own & names.keys()}
    return result


def _in_index(top: str, tree: str) -> dict[str, str]:
    """By absolute path, git's name for each file that it tracks."""
    names = map(os.fsdecode, Git(top, tree).output("ls-files", "-z").split(b"\0"))
    return {os.path.join(top, name.replace("/", os.sep)): name for name in names}


def ignored(files: Iterable[str], tree: str) -> set[str]:
    """Those that git ignores. A tracked file is never one, nor is any file if git fails."""
    result: set[str] = set()
    for top, own in _by_repository(files).items():
        with contextlib.suppress(GitError):
            names = b"\0".join(map(os.fsencode, own))
            found = Git(top, tree).output(
                "check-ignore", "-z", "--stdin", stdin=names, may_say_no=True
            )
            result.update(map(os.fsdecode, found.split(b"\0")[:-1]))
    return result


def _by_repository(files: Iterable[str]) -> dict[str, set[str]]:
    by_top = defaultdict(set)
    for file in files:
        if top := enclosing_repository(os.path.dirname(file)):
            by_top[top].add(file)
    return by_top
