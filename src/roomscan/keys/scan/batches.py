"""Reads sources at the least cost for each: small ones in batches, large ones as streams."""

import contextlib
import io
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import IO, NamedTuple

from roomscan.keys.scan import windows
from roomscan.keys.scan.digging import FileDigger, head_of
from roomscan.keys.scan.scanned import Scanned
from roomscan.keys.scan.searching import large_possible_store
from roomscan.keys.scan.stretches import Span, Stretch
from roomscan.keys.stores import catalog
from roomscan.keys.stores.document import Surroundings
from roomscan.model import BlindSpot, Skipped, UnreadableError
from roomscan.room import blobs, content, text_samples
from roomscan.room.memory import Learnt, Memory, Outcome
from roomscan.room.source import Source
from roomscan.system import streams
from roomscan.system.files import cause_of, open_regular, read_listed
from roomscan.system.machine import Machine

# Sifting saves the fixed cost of a search, and a file with a hit is searched again.
_SMALL = 32 << 10
_SIFTED_AT_ONCE = 256 << 10
LARGE = 2 << 20  # from here on, a file is a job of its own
_LARGE_BINARY = "binary file of over 1 MB at home"
_READ, _READ_AGAIN = Outcome(is_counted=True), Outcome(is_counted=False)


class BatchResult(NamedTuple):
    scanned: Scanned
    learnt: Learnt
    large: list[tuple[Source, int]]  # files that are left for later, with their sizes


_SmallFile = tuple[Source, bytes, os.stat_result | None]  # with its content and status


class BatchReader:
    """Does one job, and then gives what came of it."""

    def __init__(
        self,
        search: windows.WindowSearch,
        machine: Machine,
        memory: Memory | None = None,
        every_format: bool = False,
    ) -> None:
        self._search = search
        self._memory = memory
        self._room = Surroundings(machine)
        self._digger = FileDigger(search, self._room, every_format)
        self._sizes: dict[str, list[int]] = defaultdict(list)  # by zone, of each file read
        self._learnt: dict[Outcome, bytearray] = defaultdict(bytearray)
        self._large: list[tuple[Source, int]] = []

    def read_all(self, sources: Iterable[Source]) -> None:
        waiting: list[_SmallFile] = []
        held = 0
        git_failures: list[BlindSpot] = []
        for source in blobs.opened(sources, git_failures):
            rest, status = None, None
            if source.stream:
                data, rest = head_of(source, source.stream)
            elif not source.special and (listed := read_listed(source.file or "", _SMALL)):
                data, status = listed
            else:
                self.read_file(source)
                continue
            if len(data) > _SMALL or not windows.can_sift(source, data):
                with self._learning(source, status):
                    self.examine(source, data, rest, len(data))
                continue
            waiting.append((source, data, status))
            held += len(data)
            if held > _SIFTED_AT_ONCE:
                self._sift(waiting)
                waiting, held = [], 0
        self._sift(waiting)
        if git_failures:
            self._digger.blind_spots += git_failures
            self._learnt.clear()  # a blob may have been cut short

    def _sift(self, files: list[_SmallFile]) -> None:
        with_hits = self._search.sift([data for _, data, _ in files])
        for index, (source, data, status) in enumerate(files):
            if index in with_hits:
                with self._learning(source, status):
                    self._digger.examine(source, data)
                    self._count(source, len(data))
            else:
                self._count(source, len(data))
                self._learn(source, status, _READ_AGAIN if source.again else _READ)

    def read_file(self, source: Source, span: Span | None = None) -> None:
        """With no span, a large file is left for later."""
        try:
            if source.special and catalog.is_socket(source):
                self._digger.note_socket(source)
                return
            descriptor, size = open_regular(source.file or "")
            with Stretch(io.FileIO(descriptor)) as file:
                is_left_out = source.only_if_text and not text_samples.may_be_text(file, size)
                if span is None and size >= LARGE and not is_left_out:
                    self._large.append((source, size))
                    return
                with self._learning(source, os.fstat(descriptor)):
                    if not is_left_out:
                        self._read_open_file(source, file, size, span)
                    elif not source.again:
                        self._digger.skipped.append(Skipped(_LARGE_BINARY, source.path))
        except (OSError, UnreadableError) as error:
            self._digger.blind_spots.append(BlindSpot(source.path, cause_of(error)))

    def _read_open_file(self, source: Source, file: Stretch, size: int, span: Span | None) -> None:
        start = file.peek()
        kind = content.kind_of(start, source.path)
        is_first = span is None or span[0] == 0
        if span and not (kind or catalog.expected(source) or _ends_as_zip(file)):
            file.span = span
            if is_first:
                self.examine(source, *head_of(source, file), size)
            else:
                self._digger.examine(source, *head_of(source, file), size)
        # The first span stands for all of a file that cannot be searched in parts.
        elif is_first and kind in content.OPAQUE_KINDS:
            self.examine(source, file.read(len(start)), file, size)
        elif is_first:
            self.examine(source, *head_of(source, file), size)

    def examine(self, source: Source, head: bytes, rest: IO[bytes] | None, size: int) -> None:
        skipped_before = len(self._digger.skipped)
        if self._digger.examine(source, head, rest, size):
            self._count(source, size)
        if source.again:
            del self._digger.skipped[skipped_before:]

    def _count(self, source: Source, size: int) -> None:
        if not source.again:
            self._sizes[source.zone].append(0 if source.stream else size)

    @contextlib.contextmanager
    def _learning(self, source: Source, status: os.stat_result | None) -> Iterator[None]:
        """Learn the source, if reading it leads to nothing but counts."""
        digger, sizes = self._digger, self._sizes[source.zone]
        leads, databases = digger.leads(), digger.databases_without_log
        counted, skipped, spots = len(sizes), len(digger.skipped), len(digger.blind_spots)
        yield
        is_counted = len(sizes) > counted
        has_changed = is_counted and status is not None and sizes[-1] != status.st_size
        new_spots = digger.blind_spots[spots:]
        # One blind spot is remembered, since it falls on the files that cost most to read.
        if new_spots and (status is None or new_spots != [large_possible_store(source.path)]):
            return
        if has_changed or digger.leads() > leads:
            return
        outcome = Outcome(
            is_counted=is_counted,
            skipped=tuple(each.kind for each in digger.skipped[skipped:]),
            is_database=digger.databases_without_log > databases,
            is_possible_store=bool(new_spots),
        )
        self._learn(source, status, outcome)

    def _learn(self, source: Source, status: os.stat_result | None, outcome: Outcome) -> None:
        if self._memory and (digest := self._memory.digest_to_learn(source, status)):
            self._learnt[outcome] += digest

    def finish(self) -> BatchResult:
        digger = self._digger
        scanned = Scanned(
            seen=tuple(
                (source._replace(stream=None, status=None), found) for source, found in digger.seen
            ),
            blind_spots=tuple(spot for spot in digger.blind_spots if spot.cause.code != "vanished"),
            skipped=tuple(digger.skipped),
            counts=tuple((zone, len(sizes), sum(sizes)) for zone, sizes in self._sizes.items()),
            pointers=tuple(self._room.followed),
            remotes=tuple(self._room.remotes),
        )
        return BatchResult(scanned, dict(self._learnt), self._large)


def _ends_as_zip(file: IO[bytes]) -> bool:
    return content.ends_as_zip(streams.tail(b"", file, content.ZIP_TAIL))
