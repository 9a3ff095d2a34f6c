"""Every blob that a repository holds, under each name that it has had."""

import glob
import itertools
import os
import re
from collections.abc import Iterable, Iterator
from typing import IO, cast

from roomscan.model import BlindSpot, because
from roomscan.room.exclude import Matcher
from roomscan.room.source import Blob, Source, is_installed
from roomscan.system.git import Git, GitError
from roomscan.system.worktrees import linked_folder

_EVERYTHING = ("--all", "--reflog")
_OLDEST_FIRST = (*_EVERYTHING, "--in-commit-order", "--reverse")
_OBJECT = re.compile(r"[/!]objects/(?:[0-9a-f]{2}/[0-9a-f]{38,62}|pack/[^/]+)\Z")
_SUBMODULE, _DELETED = b"160000", b"000000"

_Placement = tuple[bytes | None, bytes, str]  # commit, or None in the index; blob; path


def unread(path: str, kind: str) -> BlindSpot | None:
    """For a bundle, or an object of a repository that git cannot open, as in an archive."""
    repository = _OBJECT.sub("", path)
    is_history = repository != path or kind == "git objects"
    return BlindSpot(repository, because("packed-history")) if is_history else None


def _failed(repository: str, error: GitError | OSError) -> BlindSpot:
    cause = error.cause if isinstance(error, GitError) else because("git-unstarted")
    return BlindSpot(repository, because("unread-history", cause))


def opened(sources: Iterable[Source], blind_spots: list[BlindSpot]) -> Iterator[Source]:
    """With a stream in place of each blob. Read each before the next."""
    for home, group in itertools.groupby(sources, lambda source: source.blob and source.blob[:2]):
        if home is None:
            yield from group
            continue
        git, repository = home
        listed = list(group)
        try:
            contents = git.contents([source.blob.id for source in listed if source.blob])
            for source, content in zip(listed, contents, strict=True):
                if content is None:
                    blind_spots.append(_failed(repository, GitError("missing-object")))
                else:
                    yield source._replace(blob=None, stream=cast("IO[bytes]", content))
        except (GitError, OSError) as error:
            blind_spots.append(_failed(repository, error))


class History:
    def __init__(self, tree: str) -> None:
        self._tree = tree
        self.exclude: Matcher | None = None
        self._done: set[str] = set()
        self.blind_spots: list[BlindSpot] = []
        self.blobs = 0

    def sources(self, path: str, shown: str) -> Iterator[Source]:
        """A repository's blobs and messages, and its submodules'."""
        path = os.path.join(path, ".git") if os.path.lexists(os.path.join(path, ".git")) else path
        folder = os.path.dirname(path)
        # The `.git` file of a copied worktree or submodule may name a folder that is not there.
        if os.path.isfile(path) and not os.path.isdir(linked_folder(folder) or ""):
            return
        # A submodule's folder names a work tree that may be gone.
        git = Git(folder, self._tree, {"GIT_DIR": path, "GIT_WORK_TREE": folder})
        try:
            told = os.fsdecode(git.output("rev-parse", "--git-common-dir")).rstrip("\n")
            common = os.path.realpath(os.path.join(folder, told))
            if common in self._done:
                return
            self._done.add(common)
            for module in _submodules(common):
                yield from self.sources(module, shown + module[len(common) :].replace(os.sep, "/"))
            yield from self._everything(git, shown)
        except (GitError, OSError) as error:
            self.blind_spots.append(_failed(shown, error))

    def _everything(self, git: Git, shown: str) -> Iterator[Source]:
        if git.output("rev-parse", "--is-shallow-repository").strip() == b"true":
            self.blind_spots.append(BlindSpot(shown, because("shallow")))
        for path, blob, commit, is_late in self._readings(git, shown):
            self.blobs += 1
            yield Source(
                "tree",
                path,
                installed=is_installed(path),
                late=is_late,
                commit=commit.decode() or None,
                blob=Blob(git, shown, blob.decode()),
            )
        with git.stream("rev-list", "--format=%B", *_EVERYTHING) as messages:
            yield Source("tree", f"{shown}!commit-messages.txt", stream=messages)
        with git.stream("for-each-ref", "--format=%(contents)", "refs/tags") as messages:
            yield Source("tree", f"{shown}!tag-messages.txt", stream=messages)

    def _readings(self, git: Git, shown: str) -> Iterator[tuple[str, bytes, bytes, bool]]:
        """Path as shown, blob, commit, and whether format 1 did not read it."""
        prefix = shown.removesuffix(".git")
        prefix += "" if prefix.endswith("/") or not prefix else ".git!"
        reached: set[int] = set()  # as numbers, since a history may have millions
        read: set[int] = set()
        # git lists a blob under one path. Another may not be excluded, or be a settings file's.
        for placements, is_late in ((_first_placements(git), False), (_placements(git), True)):
            for commit, blob, path in placements:
                reached.add(hash(blob))
                reading = _reading(blob, path)
                if reading not in read and not (self.exclude and self.exclude(prefix + path)):
                    read.add(reading)
                    start = f"{shown}/index!" if commit is None else prefix
                    yield start + path, blob, commit or b"", is_late
        # What was staged and taken back, or was in a dropped stash, stays until git prunes it.
        every_object = ("--batch-all-objects", "--unordered", "--buffer", "--batch-check")
        with git.stream("cat-file", *every_object) as objects:
            for blob, kind, *_ in map(bytes.split, objects):
                if kind == b"blob" and hash(blob) not in reached:
                    reached.add(hash(blob))
                    path = f"{shown}!unreachable/{blob.decode()}"
                    if not (self.exclude and self.exclude(path)):
                        yield path, blob, b"", True


def _reading(blob: bytes, path: str) -> int:
    """What decides how a blob is judged."""
    return hash((blob, *path.split("/")[-2:], is_installed(path)))


def _submodules(common: str) -> Iterator[str]:
    """The git folders that a repository and its worktrees keep, checked out or not."""
    tops = ["modules", *glob.glob("worktrees/*/modules", root_dir=common)]
    for top in sorted(tops):
        for folder, below, files in os.walk(os.path.join(common, top)):
            below.sort()
            if "HEAD" in files and "objects" in below:
                below.clear()
                yield folder


def _first_placements(git: Git) -> Iterator[_Placement]:
    """Each blob once, with the commit that brought it."""
    commit = b""
    # This has the same blobs in the same order, each after its commit.
    with git.stream("rev-list", "--objects", *_OLDEST_FIRST) as listing:
        for blob, path in git.blobs(*_OLDEST_FIRST):
            for line in listing:
                if line.startswith(blob):
                    break
                commit = commit if b" " in line else line[:-1]
            yield commit, blob, path
    for blob, path in git.blobs("--indexed-objects", "--ignore-missing", "^HEAD^{tree}"):
        yield None, blob, path


def _placements(git: Git) -> Iterator[_Placement]:
    """Each change, and then each staged file."""
    every_change = ("-r", "-c", "--raw", "--root", "-z", "--no-renames", "--no-abbrev")
    with (
        git.stream("rev-list", "--reverse", *_EVERYTHING) as commits,
        git.stream("diff-tree", "--stdin", *every_change, stdin=commits) as changes,
    ):
        commit, fields = b"", _fields(changes)
        for field in fields:
            if not field.startswith(b":"):
                commit = field
                continue
            # A mode for each parent and the new one, their blobs likewise, and the status.
            words, path = field.split(), os.fsdecode(next(fields, b""))
            if words[field.count(b":")] not in (_SUBMODULE, _DELETED):
                yield commit, words[-2], path
    with git.stream("ls-files", "--stage", "-z") as index:
        for entry, _, name in (field.partition(b"\t") for field in _fields(index)):
            if not entry.startswith(_SUBMODULE):
                yield None, entry.split()[1], os.fsdecode(name)


def _fields(stream: IO[bytes]) -> Iterator[bytes]:
    rest = b""
    while block := stream.read(1 << 16):
        *fields, rest = (rest + block).split(b"\0")
        yield from fields
