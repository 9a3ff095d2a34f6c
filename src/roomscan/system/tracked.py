"""Which files git tracks, and which it ignores."""

import contextlib
import os
from collections import defaultdict
from collections.abc import Iterable

from roomscan.system import letter_case
from roomscan.system.git import Git, GitError, enclosing_repository


def tracked(files: Iterable[str], tree: str) -> set[str]:
    """Those that git tracks. A file in doubt counts as tracked, so that it is never hidden."""
    result: set[str] = set()
    for top, own in _by_repository(files).items():
        try:
            result.update(_in_index(own, top, tree))
        except GitError:
            result |= own
    return result


def names_in_git(files: Iterable[str], tree: str) -> dict[str, str]:
    """The files that git is known to track, each with its path from the top of its repository."""
    result: dict[str, str] = {}
    for top, own in _by_repository(files).items():
        with contextlib.suppress(GitError):
            result |= _in_index(own, top, tree)
    return result


def _in_index(files: set[str], top: str, tree: str) -> dict[str, str]:
    """git's name for each of these files that it tracks."""
    listed = map(os.fsdecode, Git(top, tree).output("ls-files", "-z").split(b"\0"))
    names = {os.path.join(top, name.replace("/", os.sep)): name for name in listed}
    found = {file: names[file] for file in files & names.keys()}
    if len(found) < len(files) and letter_case.is_ignored_in(top):
        # git keeps its own spelling of a file that was renamed to another letter case.
        by_folded = {letter_case.folded(path): name for path, name in names.items()}
        for file in files - found.keys():
            if name := by_folded.get(letter_case.folded(file)):
                found[file] = name
    return found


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
