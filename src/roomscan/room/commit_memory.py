"""Remembers what the commits in which nothing was found have changed, so git need not say again."""

import struct
from collections.abc import Container, Iterable, Sequence

from roomscan.room.memory import DIGEST_SIZE, Memory, digest
from roomscan.system import records

# A blob's id; the digest of the names that decide how it is judged; the digest of its source.
ChangeRecord = tuple[bytes, bytes, bytes]

_STALE_ALLOWANCE = 1_000


class CommitMemory:
    """A commit is given as its id and its parents' ids, since a shallow clone cuts those off."""

    def __init__(self, blobs: Memory, id_size: int, *settings: object) -> None:
        """`settings` has all that decides which sources a commit's changes become."""
        self._blobs = blobs
        self._name = (digest(blobs.name, *settings) + bytes(4)).hex()
        self._change = struct.Struct(f"{id_size}s{DIGEST_SIZE}s{DIGEST_SIZE}s")
        self._stored = dict(records.decode(self._name, blobs.storage.load(self._name)))
        self._live: dict[str, bytes] = {}
        self._listed: dict[str, bytes] = {}

    def changes(self, commit: bytes, present: Container[bytes]) -> Sequence[ChangeRecord] | None:
        """None unless each blob that the commit changed is there, and known to hold nothing."""
        label = digest(commit).hex()
        packed = self._stored.get(label)
        if packed is None:
            return None
        changes = list(self._change.iter_unpack(packed))
        for blob, _, source_digest in changes:
            if blob not in present or not self._blobs.knows(source_digest):
                return None
        self._live[label] = packed
        return changes

    def note(self, commit: bytes, changes: Iterable[ChangeRecord]) -> None:
        """Hold what git has listed, until the blobs have been read."""
        self._listed[digest(commit).hex()] = b"".join(map(b"".join, changes))

    def save(self) -> None:
        """Keep each noted commit in whose blobs nothing was found."""
        clean_blobs = self._blobs.live()
        clean = {
            label: packed
            for label, packed in self._listed.items()
            if all(each in clean_blobs for _, _, each in self._change.iter_unpack(packed))
        }
        storage = self._blobs.storage
        if len(self._stored) > 2 * len(self._live) + _STALE_ALLOWANCE:
            storage.replace(self._name, records.encode(self._name, self._live | clean))
        elif clean:
            storage.append(self._name, records.encode(self._name, clean))
