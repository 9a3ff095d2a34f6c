"""After a run: finds each hidden file that git has come to track, and could now overwrite."""

import contextlib
import os
import shlex
from collections import defaultdict
from collections.abc import Collection, Iterator

from roomscan.system.ancestry import with_folders
from roomscan.system.files import inode_of
from roomscan.system.git import Git, GitError
from roomscan.system.machine import Machine


class OnlyCopies:
    def __init__(self, machine: Machine, files: Collection[str], writable: Collection[str]) -> None:
        """`files` are the hidden ones, and `writable` the folders to which they could be moved."""
        self._machine, self._writable = machine, writable
        self._identities = {file: inode_of(file) for file in files if os.path.isfile(file)}

    def remarks(self) -> Iterator[str]:
        by_top = defaultdict(set)
        for file in self._present():
            # A repository that was made in a subfolder does not take its files from the outer one.
            for top in with_folders(os.path.dirname(file)):
                if os.path.lexists(os.path.join(top, ".git")):
                    by_top[top].add(os.path.relpath(file, top))
        for top, names in sorted(by_top.items()):
            git = Git(top, self._machine.tree)
            committed = names & _listed(git, "ls-tree", "-rz", "--name-only", "HEAD")
            for name in sorted(committed | (names & _listed(git, "ls-files", "-z"))):
                yield self._remark(top, name, name in committed)

    def _present(self) -> Iterator[str]:
        """Where the files are now: a renamed folder takes its hidden files along."""
        moved = {}
        for file, identity in self._identities.items():
            if os.path.lexists(file):
                yield file
            else:
                moved[identity] = os.path.basename(file)
        if not moved:
            return
        wanted = set(moved.values())
        for top in self._writable:
            for folder, _, names in os.walk(top):
                paths = (os.path.join(folder, name) for name in wanted.intersection(names))
                yield from (path for path in paths if inode_of(path) in moved)

    def _remark(self, top: str, name: str, is_committed: bool) -> str:
        git = shlex.join(["git", "-C", top])
        cure = f"{git} update-index --force-remove -- {shlex.quote(name)}"
        if is_committed:
            cure += f" && {git} commit -m 'Stop tracking a hidden file'"
        return (
            f"Git now tracks the hidden file {self._machine.show(os.path.join(top, name))}, so a "
            f"reset or checkout could erase your only copy. Back it up, and run `{cure}`."
        )


def _listed(git: Git, *arguments: str) -> set[str]:
    """The names that a command lists. It fails where there is no commit yet."""
    with contextlib.suppress(GitError):
        return set(map(os.fsdecode, git.output(*arguments).split(b"\0")))
    return set()
