"""Reads sources at the least cost for each: small ones in batches, large ones as streams."""

import io
from collections import defaultdict
from collections.abc import Iterable
from typing import IO

from roomscan.keys.scan import windows
from roomscan.keys.scan.digging import FileDigger, head_of
from roomscan.keys.scan.scanned import Scanned
from roomscan.keys.scan.stretches import Span, Stretch
from roomscan.keys.stores import catalog
from roomscan.keys.stores.document import Surroundings
from roomscan.model import BlindSpot, UnreadableError
from roomscan.room import content, history
from roomscan.room.source import Source
from roomscan.system import streams
from roomscan.system.files import cause_of, open_regular, read_listed
from roomscan.system.machine import Machine

# Sifting saves the fixed cost of a search, and a file with a hit is searched again.
_SMALL = 32 << 10
_SIFTED_AT_ONCE = 256 << 10
LARGE = 2 << 20  # from here on, a file is a job of its own


class BatchReader:
    """Does one job, and then gives what came of it."""

    def __init__(self, search: windows.WindowSearch, machine: Machine) -> None:
        self._search = search
        self._room = Surroundings(machine)
        self._digger = FileDigger(search, self._room)
        self._read: list[tuple[Source, int]] = []
        self.large: list[tuple[Source, int]] = []  # left for later, with their sizes

    def read_all(self, sources: Iterable[Source]) -> None:
        plain: list[Source] = []
        contents: list[bytes] = []
        held = 0
        for source in history.opened(sources, self._digger.blind_spots):
            data: bytes | None
            rest = None
            if source.stream:
                data, rest = head_of(source, source.stream)
            else:
                data = None if source.special else read_listed(source.file or "", _SMALL)
            if data is None:
                self.read_file(source)
            elif len(data) > _SMALL or not windows.can_sift(source, data):
                self.examine(source, data, rest, len(data))
            else:
                plain.append(source)
                contents.append(data)
                held += len(data)
                if held > _SIFTED_AT_ONCE:
                    self._sift(plain, contents)
                    plain, contents, held = [], [], 0
        self._sift(plain, contents)

    def _sift(self, sources: list[Source], contents: list[bytes]) -> None:
        for index in self._search.sift(contents):
            self._digger.examine(sources[index], contents[index])
        self._read += zip(sources, map(len, contents), strict=True)

    def read_file(self, source: Source, span: Span | None = None) -> None:
        """With no span, a large file is left for later."""
        try:
            if source.special and catalog.is_socket(source):
                self._digger.note_socket(source)
                return
            descriptor, size = open_regular(source.file or "")
            with Stretch(io.FileIO(descriptor)) as file:
                kind = content.kind_of(start := file.peek(), source.path)
                is_first = span is None or not span[0]
                if span is None and size >= LARGE:
                    self.large.append((source, size))
                elif span and not (kind or catalog.expected(source) or _ends_as_zip(file)):
                    file.span = span
                    examine = self.examine if is_first else self._digger.examine
                    examine(source, *head_of(source, file), size)
                # The first span stands for all of a file that cannot be searched in parts.
                elif is_first and kind in content.OPAQUE_KINDS:
                    self.examine(source, file.read(len(start)), file, size)
                elif is_first:
                    self.examine(source, *head_of(source, file), size)
        except (OSError, UnreadableError) as error:
            self._digger.blind_spots.append(BlindSpot(source.path, cause_of(error)))

    def examine(self, source: Source, head: bytes, rest: IO[bytes] | None, size: int) -> None:
        skipped = len(self._digger.skipped)
        if self._digger.examine(source, head, rest, size):
            self._read.append((source, size))
        if source.again:
            del self._digger.skipped[skipped:]

    def finish(self) -> Scanned:
        digger = self._digger
        sizes = defaultdict(list)
        for source, size in self._read:
            if not source.again:
                sizes[source.zone].append(0 if source.stream else size)
        return Scanned(
            tuple(
                (source._replace(stream=None) if source.stream else source, found)
                for source, found in digger.seen
            ),
            tuple(spot for spot in digger.blind_spots if spot.cause.code != "vanished"),
            tuple(digger.skipped),
            tuple((zone, len(each), sum(each)) for zone, each in sizes.items()),
            tuple(self._room.followed),
            tuple(self._room.remotes),
        )


def _ends_as_zip(file: IO[bytes]) -> bool:
    return content.ends_as_zip(streams.tail(b"", file, content.ZIP_TAIL))
