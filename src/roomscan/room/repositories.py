"""Asks git what one repository holds: its commits, their changes, its index and its objects."""

import binascii
import glob
import os
from collections.abc import Iterator, Sequence
from typing import IO, NamedTuple

from roomscan.system.git import Git
from roomscan.system.letter_case import real_path
from roomscan.system.worktrees import common_folder, linked_folder

_EVERY_COMMIT = ("--all", "--reflog")
_EVERY_CHANGE = ("-r", "-c", "--raw", "--root", "-z", "--no-renames", "--no-abbrev")
_SUBMODULE, _DELETED = b"160000", b"000000"

NamedBlob = tuple[bytes, str]  # its id in binary, and a path


class GitStore(NamedTuple):
    """A git folder, with all of its worktrees."""

    git: Git
    folder: str  # resolved
    shown: str
    is_shallow: bool

    def submodules(self) -> Iterator[tuple[str, str]]:
        """The path and shown path of each git folder that it keeps, checked out or not."""
        tops = ["modules", *glob.glob("worktrees/*/modules", root_dir=self.folder)]
        for top in sorted(tops):
            for folder, below, files in os.walk(os.path.join(self.folder, top)):
                below.sort()
                if "HEAD" in files and "objects" in below:
                    below.clear()
                    yield folder, self.shown + folder[len(self.folder) :].replace(os.sep, "/")

    def is_partial(self) -> bool:
        """Whether it was cloned with a filter, and so lacks objects by design."""
        return bool(glob.glob("objects/pack/*.promisor", root_dir=self.folder))

    def commits(self) -> list[bytes]:
        """Of refs, stashes and reflogs, oldest first. Each is its id, then its parents' ids."""
        with self.git.stream("rev-list", "--reverse", "--parents", *_EVERY_COMMIT) as listing:
            return listing.read().splitlines()

    def changes(self, commits: Sequence[bytes]) -> dict[bytes, list[NamedBlob]]:
        """By commit id, the files that it adds or changes."""
        changes: dict[bytes, list[NamedBlob]] = {commit: [] for commit in commits}
        if not commits:
            return changes
        output = self.git.long_output("diff-tree", "--stdin", *_EVERY_CHANGE, lines=commits)
        commit, fields = b"", iter(output.split(b"\0")[:-1])
        for field in fields:
            if not field.startswith(b":"):
                commit = field
                continue
            # A mode for each parent and the new one, their blobs likewise, and the status.
            words, path = field.split(), os.fsdecode(next(fields))
            if words[field.count(b":")] not in (_SUBMODULE, _DELETED):
                changes[commit].append((binascii.unhexlify(words[-2]), path))
        return changes

    def objects_by_commit(self) -> Iterator[tuple[bytes, NamedBlob]]:
        """Each tree and blob that is there, under its first name. No tree needs to be whole."""
        options = ("--objects", "--in-commit-order", "--reverse", "--missing=allow-any")
        commit = b""
        with self.git.stream("rev-list", *options, *_EVERY_COMMIT) as listing:
            for line in listing:
                object_id, space, path = line[:-1].partition(b" ")
                if space:
                    yield commit, (binascii.unhexlify(object_id), os.fsdecode(path))
                else:
                    commit = object_id

    def messages(self, commits: Sequence[bytes]) -> bytes:
        options = ("--no-walk=unsorted", "--format=%B", "--stdin")
        return self.git.long_output("rev-list", *options, lines=commits)

    def tag_messages(self) -> bytes:
        return self.git.long_output("for-each-ref", "--format=%(contents)", "refs/tags")

    def staged(self) -> list[NamedBlob]:
        """What the index holds, and the index of each other worktree."""
        staged = []
        with self.git.stream("ls-files", "--stage", "-z") as index:
            for field in _fields(index):
                entry, _, name = field.partition(b"\t")
                if not entry.startswith(_SUBMODULE):
                    staged.append((binascii.unhexlify(entry.split()[1]), os.fsdecode(name)))
        if os.path.isdir(os.path.join(self.folder, "worktrees")):
            staged += self._blobs_of("--indexed-objects", "--ignore-missing", "^HEAD^{tree}")
        return staged

    def outside_commits(self) -> list[NamedBlob]:
        """The blobs of refs that lead to a tree or a blob, as some tools' snapshots do."""
        refs = self.git.long_output(
            "for-each-ref", "--format=%(objectname) %(objecttype) %(*objecttype)"
        )
        targets = [line.split()[0] for line in refs.splitlines() if b" commit" not in line]
        return self._blobs_of("--no-walk", *map(os.fsdecode, targets)) if targets else []

    def _blobs_of(self, *revisions: str) -> list[NamedBlob]:
        blobs = self.git.blobs("--missing=allow-any", *revisions)
        return [(binascii.unhexlify(blob), path) for blob, path in blobs]

    def blob_ids(self) -> Iterator[bytes]:
        """Every blob that is there, whether or not anything leads to it."""
        options = ("--batch-all-objects", "--unordered", "--buffer")
        with self.git.stream("cat-file", *options, "--batch-check=%(objecttype) %(objectname)") as (
            objects
        ):
            for line in objects:
                if line.startswith(b"blob "):
                    yield binascii.unhexlify(line[5:-1])


def store_at(path: str, shown: str, tree: str) -> GitStore | None:
    """For a work tree, a git folder or a `.git` file. Raises GitError and OSError."""
    if os.path.lexists(os.path.join(path, ".git")):
        path = os.path.join(path, ".git")
    folder = os.path.dirname(path)
    # The `.git` file of a copied worktree or submodule may name a folder that is not there.
    if os.path.isfile(path) and not os.path.isdir(linked_folder(folder) or ""):
        return None
    # A submodule's folder names a work tree that may be gone.
    git = Git(folder, tree, {"GIT_DIR": path, "GIT_WORK_TREE": folder})
    answer = git.output("rev-parse", "--is-shallow-repository", "--git-common-dir")
    is_shallow, _, common = os.fsdecode(answer).removesuffix("\n").partition("\n")
    return GitStore(git, real_path(os.path.join(folder, common)), shown, is_shallow == "true")


def may_hold_objects(path: str) -> bool:
    """False only if the git folder at such a path is known to have no object. Needs no git."""
    if os.path.lexists(os.path.join(path, ".git")):
        path = os.path.join(path, ".git")
    if os.path.isfile(path):
        top = os.path.dirname(path)
        path = common_folder(top) or linked_folder(top) or path
    errors: list[OSError] = []
    for part in ("objects", "modules"):
        if any(files for _, _, files in os.walk(os.path.join(path, part), onerror=errors.append)):
            return True
    return not all(isinstance(error, FileNotFoundError | NotADirectoryError) for error in errors)


def _fields(stream: IO[bytes]) -> Iterator[bytes]:
    rest = b""
    while block := stream.read(1 << 16):
        *fields, rest = (rest + block).split(b"\0")
        yield from fields
