"""What came of reading some sources. It still holds the secrets."""

import itertools
from typing import NamedTuple

from roomscan.keys.found import Found
from roomscan.model import BlindSpot, Skipped
from roomscan.room.source import Source


class Scanned(NamedTuple):
    seen: tuple[tuple[Source, Found], ...] = ()
    blind_spots: tuple[BlindSpot, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    counts: tuple[tuple[str, int, int], ...] = ()  # zone, files and bytes that were read
    pointers: tuple[tuple[str, str | None, bool], ...] = ()  # path, store, and whether it is live
    remotes: tuple[tuple[str, str], ...] = ()  # scheme and host
    visited: tuple[Source, ...] = ()  # the files that were gone to, and not come upon in a walk

    def files_in(self, zone: str) -> int:
        return sum(files for where, files, _ in self.counts if where == zone)

    @property
    def size(self) -> int:
        return sum(size for _, _, size in self.counts)


def joined(*parts: Scanned) -> Scanned:
    return Scanned(*(tuple(itertools.chain(*field)) for field in zip(*parts, strict=True)))
