"""Remembers the sources in which nothing was found, so that they need not be read again."""

import hashlib
import json
import marshal
import os
import struct
import sys
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from roomscan.model import Skipped
from roomscan.room.source import NAME_FIELDS, Source
from roomscan.system import records, stamps
from roomscan.system.cache_folder import Storage

DIGEST_SIZE = 12
# A file is written anew once it has this many more stale entries than live ones.
_STALE_ALLOWANCE = 2_000
_MARSHAL_VERSION = 2  # later versions give equal values different bytes


class Outcome(NamedTuple):
    """All that a report shows of a source in which nothing was found."""

    is_counted: bool = True  # among the files that were read
    skipped: tuple[str, ...] = ()  # the kind of each part that was not read
    is_database: bool = False  # it holds only while no write-ahead log lies beside the file
    is_possible_store: bool = False  # it mentions a store, and is too large to be parsed


Learnt = Mapping[Outcome, bytes | bytearray]  # the digests of the sources with each outcome


class Recalled:
    """What the sources that were passed over add to the report."""

    def __init__(self) -> None:
        self.skipped: list[Skipped] = []
        self.possible_stores: list[str] = []  # their paths
        self.files: dict[str, int] = defaultdict(int)  # by zone
        self.sizes: dict[str, int] = defaultdict(int)


def digest(*facts: Any) -> bytes:
    """For text, bytes, numbers, and plain tuples of these."""
    data = marshal.dumps(facts, _MARSHAL_VERSION)
    return hashlib.blake2b(data).digest()[:DIGEST_SIZE]


def digest_of_content(source: Source) -> bytes:
    """For a source with a `content_id`."""
    return digest(source[:NAME_FIELDS], source.content_id)


def _digest_of_file(source: Source, status: os.stat_result) -> bytes:
    """`digest`, spelled out since it is called for every file of every audit."""
    facts: Any = (source[:NAME_FIELDS], stamps.stamp_of(status))
    return hashlib.blake2b(marshal.dumps(facts, _MARSHAL_VERSION)).digest()[:DIGEST_SIZE]


def _split(digests: bytes | bytearray) -> Iterator[bytes]:
    return (each for (each,) in struct.iter_unpack(f"{DIGEST_SIZE}s", digests))


class Memory:
    """One cache file: what is known of one part of the room, for one search."""

    def __init__(self, storage: Storage, name: str) -> None:
        self.storage, self.name = storage, name
        self.is_open_to_workers = storage.folder is not None
        self.recalled = Recalled()
        self._opened_ns = time.time_ns()
        self._user: int | None = None
        if sys.platform != "win32":
            self._user = os.geteuid()
        self._outcomes: dict[bytes, Outcome] = {}
        self._live: dict[Outcome, bytearray] = defaultdict(bytearray)  # used or learnt in this run
        self._stored = 0
        self.has_grown = False
        for label, digests in records.decode(name, storage.load(name)):
            outcome = Outcome(*json.loads(label))
            self._add(outcome._replace(skipped=tuple(outcome.skipped)), digests)
        self._began_empty = not self._outcomes

    def __getstate__(self) -> dict[str, object]:
        """What a spawned worker gets: enough for `digest_to_learn` and `save`, and no entry."""
        state = {name: vars(self)[name] for name in ("name", "_opened_ns", "is_open_to_workers")}
        return state | {"storage": self.storage if self.is_open_to_workers else None}

    def _add(self, outcome: Outcome, digests: bytes | bytearray) -> None:
        for each in _split(digests):
            self._outcomes[each] = outcome
        self._stored += len(digests) // DIGEST_SIZE

    def knows(self, source_digest: bytes) -> bool:
        """Whether an earlier run found nothing in the source."""
        return source_digest in self._outcomes

    def recall(self, source_digest: bytes, zone: str, size: int = 0, path: str = "") -> bool:
        """Whether the source is known. If so, it is added to `recalled` as if it had been read."""
        outcome = self._outcomes.get(source_digest)
        if outcome is None:
            return False
        self._live[outcome] += source_digest
        recalled = self.recalled
        for kind in outcome.skipped:
            recalled.skipped.append(Skipped(kind, path))
        if outcome.is_counted:
            recalled.files[zone] += 1
            recalled.sizes[zone] += size
        return True

    def unknown(self, sources: Iterable[Source]) -> Iterable[Source]:
        """The sources that must be read. The others are recalled."""
        return sources if self._began_empty else self._unknown(sources)

    def _unknown(self, sources: Iterable[Source]) -> Iterator[Source]:
        for source in sources:
            if source.content_id:
                is_known = self.recall(digest_of_content(source), source.zone, path=source.path)
            else:
                is_known = source.file is not None and self._recall_file(source, source.file)
            if not is_known:
                yield source

    def _recall_file(self, source: Source, file: str) -> bool:
        try:
            status = source.status or os.stat(file)
        except OSError:
            return False
        file_digest = _digest_of_file(source, status)
        outcome = self._outcomes.get(file_digest)
        if outcome is None or (outcome.is_database and os.path.lexists(f"{file}-wal")):
            return False
        # The run that read it may have had other rights, and an unreadable file is a blind spot.
        is_own = status.st_uid == self._user and status.st_mode & 0o400
        if not (is_own or os.access(file, os.R_OK)):
            return False
        if outcome.is_possible_store:
            self.recalled.possible_stores.append(source.path)
        return self.recall(file_digest, source.zone, status.st_size, source.path)

    def digest_to_learn(self, source: Source, status: os.stat_result | None) -> bytes | None:
        """None if the source cannot be known again. `status` is from before it was read."""
        if source.content_id:
            return digest_of_content(source)
        if status is not None and stamps.is_settled(status, self._opened_ns):
            return _digest_of_file(source, status)
        return None

    def save(self, learnt: Learnt) -> None:
        """Add to the cache file. A worker may call this if `is_open_to_workers`."""
        if learnt:
            self.storage.append(self.name, self._encoded(learnt))

    def learn(self, learnt: Learnt) -> None:
        """Note what has been saved, for `live` and `compact`."""
        for outcome, digests in learnt.items():
            self._live[outcome] += digests
            self._stored += len(digests) // DIGEST_SIZE
            self.has_grown = True

    def live(self) -> set[bytes]:
        """The digests of the sources that this run has recalled or learnt."""
        return {each for digests in self._live.values() for each in _split(digests)}

    def compact(self) -> None:
        """Drop the entries that this run had no use for, if they are most of the file."""
        live = sum(map(len, self._live.values())) // DIGEST_SIZE
        if self.has_grown and self._stored > 2 * live + _STALE_ALLOWANCE:
            self.storage.replace(self.name, self._encoded(self._live))

    def _encoded(self, learnt: Learnt) -> bytes:
        labelled = {json.dumps(outcome): digests for outcome, digests in learnt.items()}
        return records.encode(self.name, labelled)
