"""Every blob that a repository holds, under each name that it has had, and its messages."""

import functools
import io
import itertools
import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from roomscan.model import BlindSpot, because
from roomscan.model.keys import STAGED, UNREACHABLE
from roomscan.room import folders
from roomscan.room.blobs import unread_history
from roomscan.room.commit_memory import ChangeRecord, CommitMemory
from roomscan.room.exclude import Excludes
from roomscan.room.memory import Memory, digest, digest_of_content
from roomscan.room.repositories import GitStore, NamedBlob
from roomscan.room.source import BlobOrigin, Source, is_installed
from roomscan.system.git import GitError

# git is asked about this many commits at once. Their messages are remembered together.
_COMMITS_AT_ONCE = 1_000


class HistoryScope(NamedTuple):
    """How the paths of a history are judged."""

    top: str  # the folder at which they start
    excludes: Excludes | None = None
    packages: Collection[str] = ()  # the folders on disk that a walk found to be installed


class History:
    """Lists one repository. After `sources`, it knows how many blobs there were."""

    def __init__(self, store: GitStore, scope: HistoryScope, memory: Memory | None) -> None:
        self._store, self._scope, self._memory = store, scope, memory
        self._origin = BlobOrigin(store.git, store.shown)
        self._prefix = store.shown.removesuffix(".git")
        if self._prefix and not self._prefix.endswith("/"):
            self._prefix += ".git!"  # a bare repository has no work tree to name files in
        self._exclude = scope.excludes.in_history(scope.top) if scope.excludes else None
        self._is_reached: dict[bytes, bool] = {}  # for each blob that is there
        self._readings: set[bytes] = set()
        self._packages: set[str] = set()
        self._is_in_package = functools.lru_cache(maxsize=4096)(self._lies_in_package)
        self._commit_memory: CommitMemory | None = None
        self._lacks_objects = False
        self.blind_spots: list[BlindSpot] = []
        self.blobs = 0

    def sources(self) -> Iterator[Source]:
        shown = self._store.shown
        try:
            yield from self._sources()
        except (GitError, OSError) as error:
            self.blind_spots.append(unread_history(shown, error))
        if self._store.is_shallow:
            self.blind_spots.append(BlindSpot(shown, because("shallow")))
        if self._lacks_objects and self._store.is_partial():
            self.blind_spots.append(BlindSpot(shown, because("partial-clone")))
        elif self._lacks_objects:
            self.blind_spots.append(unread_history(shown, GitError("missing-object")))

    def remember(self) -> None:
        """To be called once the sources have been read."""
        if self._commit_memory:
            self._commit_memory.save()

    def _sources(self) -> Iterator[Source]:
        store = self._store
        # The objects are listed last, so that a commit made meanwhile does not seem to lack any.
        staged, outside_commits, commits = store.staged(), store.outside_commits(), store.commits()
        self._is_reached = dict.fromkeys(store.blob_ids(), False)
        self._packages = self._packages_among(path for _, path in staged)
        yield from self._committed(commits)
        yield from self._unread(outside_commits, f"{store.shown}!refs/")
        yield from self._unread(staged, f"{store.shown}{STAGED}")
        yield from self._unreachable()
        yield from self._messages(commits)

    def _committed(self, commits: list[bytes]) -> Iterator[Source]:
        if self._memory and commits:
            excludes = self._scope.excludes
            self._commit_memory = CommitMemory(
                self._memory,
                len(_id_of(commits[0])) // 2,
                self._prefix,
                self._scope.top,
                excludes.identity if excludes else None,
                tuple(sorted(self._packages)),
            )
        try:
            for some in _in_groups(commits):
                yield from self._changed_by(some)
        except GitError:
            if not self._store.is_partial():
                raise
            # A clone without old trees cannot compare commits, but can list what it has.
            self._lacks_objects = True
            for commit, (blob, path) in self._store.objects_by_commit():
                if blob in self._is_reached:
                    yield from self._unread([(blob, path)], self._prefix, commit.decode())

    def _changed_by(self, commits: Sequence[bytes]) -> Iterator[Source]:
        """In order, since a blob is reported with the first commit that has it."""
        memory = self._commit_memory
        known = [memory.changes(each, self._is_reached) if memory else None for each in commits]
        asked = [_id_of(each) for each, had in zip(commits, known, strict=True) if had is None]
        listed = self._store.changes(asked)
        for commit, changes in zip(commits, known, strict=True):
            if changes is not None:
                self._recall(changes)
                continue
            blobs = listed[_id_of(commit)]
            yield from self._unread(blobs, self._prefix, _id_of(commit).decode())
            # A commit with an excluded file is listed each time, since nothing is known of that.
            if memory and not any(self._is_excluded(self._prefix + path) for _, path in blobs):
                memory.note(commit, [self._as_change(blob, path) for blob, path in blobs])

    def _as_change(self, blob: bytes, path: str) -> ChangeRecord:
        source = self._source(blob, self._prefix + path)
        return blob, _reading(blob, path), digest_of_content(source)

    def _recall(self, changes: Iterable[ChangeRecord]) -> None:
        """Does for a remembered commit what `_unread` and a scan would."""
        assert self._memory
        for blob, reading, source_digest in changes:
            self._is_reached[blob] = True
            if reading not in self._readings:
                self._readings.add(reading)
                self.blobs += 1
                self._memory.recall(source_digest, "tree")

    def _unread(
        self, blobs: Iterable[NamedBlob], prefix: str, commit: str | None = None
    ) -> Iterator[Source]:
        """A source for each blob that has not yet been met under such a name."""
        for blob, path in blobs:
            is_there = blob in self._is_reached
            if is_there:
                self._is_reached[blob] = True
            reading = _reading(blob, path)
            if reading in self._readings or self._is_excluded(self._prefix + path):
                continue
            if is_there:
                self._readings.add(reading)
                self.blobs += 1
                yield self._source(blob, prefix + path, commit)
            else:
                self._lacks_objects = True

    def _unreachable(self) -> Iterator[Source]:
        """What was staged and taken back, or was in a dropped stash, stays until git prunes it."""
        for blob, is_reached in self._is_reached.items():
            if not is_reached:
                path = f"{self._store.shown}{UNREACHABLE}{blob.hex()}"
                if not self._is_excluded(path):
                    self.blobs += 1
                    yield self._source(blob, path)

    def _messages(self, commits: list[bytes]) -> Iterator[Source]:
        store = self._store
        for some in _in_groups(commits):
            ids = tuple(map(_id_of, reversed(some)))
            path = f"{store.shown}!commit-messages.txt"
            source = Source("tree", path, content_id=digest(ids).hex())
            if not (self._memory and self._memory.recall(digest_of_content(source), "tree")):
                yield source._replace(stream=io.BytesIO(store.messages(ids)))
        tags = io.BytesIO(store.tag_messages())
        yield Source("tree", f"{store.shown}!tag-messages.txt", stream=tags)

    def _source(self, blob: bytes, path: str, commit: str | None = None) -> Source:
        folder = path.replace(".git/index!", "").replace(".git!refs/", "").rpartition("/")[0]
        installed = is_installed(path) or self._is_in_package(folder)
        return Source(
            "tree", path, None, installed, commit=commit, blob=self._origin, content_id=blob.hex()
        )

    def _is_excluded(self, path: str) -> bool:
        return self._exclude is not None and self._exclude(path)

    def _packages_among(self, staged: Iterable[str]) -> set[str]:
        """The folders that their markers on disk show to be installed, as paths from the top."""
        top = os.path.join(self._scope.top, "")
        parents = {(self._prefix + path).rpartition("/")[0] for path in staged}
        tracked = {folder for parent in parents for folder in _with_parents(parent)}
        found = {each for each in tracked if folders.kind_of(top + each) in folders.INSTALLED_KINDS}
        walked = (each for each in self._scope.packages if each.startswith(top))
        return found | {each.removeprefix(top).replace(os.sep, "/") for each in walked}

    def _lies_in_package(self, folder: str) -> bool:
        return any(
            each in self._packages
            or folders.is_installed_by_path(os.path.join(self._scope.top, each))
            for each in _with_parents(folder)
        )


def _with_parents(folder: str) -> Iterator[str]:
    return itertools.accumulate(folder.split("/"), lambda above, name: f"{above}/{name}")


def _id_of(commit: bytes) -> bytes:
    return commit.partition(b" ")[0]


def _in_groups(commits: list[bytes]) -> Iterator[list[bytes]]:
    for start in range(0, len(commits), _COMMITS_AT_ONCE):
        yield commits[start : start + _COMMITS_AT_ONCE]


def _reading(blob: bytes, path: str) -> bytes:
    """A digest of what decides how a blob is judged."""
    return digest(blob, *path.rsplit("/", 2)[-2:], is_installed(path))
