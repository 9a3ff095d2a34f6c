"""Reads sources in rounds: while workers read one, the caller lists the next."""

import io
import itertools
import math
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from roomscan.keys.scan import stretches
from roomscan.keys.scan.batches import LARGE, BatchReader, BatchResult
from roomscan.keys.scan.cache import Cache
from roomscan.keys.scan.digging import head_of
from roomscan.keys.scan.scanned import Scanned, joined
from roomscan.keys.scan.searching import large_possible_store
from roomscan.keys.scan.windows import WindowSearch
from roomscan.keys.scan.workers import Workers
from roomscan.room.memory import Learnt, Memory, Outcome, Recalled
from roomscan.room.source import Source
from roomscan.system.machine import Machine

_FIRST_ROUND, _LARGEST_ROUND = 4_000, 16_000  # files
_HELD_IN_A_ROUND = 8 << 20  # bytes taken from streams
_LARGE_FILES_IN_A_ROUND = 512 << 20  # bytes; an interrupted run loses at most one such round
_JOBS_IN_A_ROUND = 64
_BLOBS_IN_A_JOB, _BLOBS_WORTH_SHARING = 250, 100
# Less than both of these is done before a worker would have started.
_FILES_WORTH_SHARING, _BYTES_WORTH_SHARING = 400, 4 << 20

_SizedFile = tuple[Source, int]


class Scanner(NamedTuple):
    """How to read. Nothing in a result depends on `workers` or on the cache."""

    machine: Machine
    search: WindowSearch
    workers: int = 1
    advance: Callable[[int], None] = lambda _files: None  # told of each few more files
    cache: Cache | None = None
    part: tuple[str, ...] = ()  # names the part of the room, which has a cache file to itself
    every_format: bool = False  # all of media is searched, and compiled code even in packages

    def of_part(self, *part: str) -> "Scanner":
        return self._replace(part=part)

    @property
    def memory(self) -> Memory | None:
        part = (*self.part, "every format") if self.every_format else self.part
        return self.cache.memory(part, self.search.sought) if self.cache else None


class _Reading(NamedTuple):
    """The part of a scanner that a worker needs, and the two kinds of job."""

    machine: Machine
    search: WindowSearch
    memory: Memory | None
    every_format: bool

    def reader(self) -> BatchReader:
        return BatchReader(self.search, self.machine, self.memory, self.every_format)

    def read_batch(self, batch: list[Source]) -> BatchResult:
        reader = self.reader()
        reader.read_all(batch)
        result = reader.finish()
        # What a worker saves for itself outlasts an interrupted run.
        if self.memory and self.memory.is_open_to_workers:
            self.memory.save(result.learnt)
        return result

    def read_span(self, job: tuple[Source, stretches.Span]) -> BatchResult:
        reader = self.reader()
        reader.read_file(*job)
        return reader.finish()


def scan(scanner: Scanner, sources: Iterable[Source]) -> Scanned:
    """What the sources hold. Those that the cache knows to hold nothing are only counted."""
    memory = scanner.memory
    reading = _Reading(scanner.machine, scanner.search, memory, scanner.every_format)
    with Workers(reading, scanner.workers) as workers:
        unknown = memory.unknown(sources) if memory else sources
        results = _read_in_rounds(scanner, workers, reading.reader(), unknown)
        parts = [result.scanned for result in results]
        for files in _rounds_of_large([each for result in results for each in result.large]):
            parts += _read_large(scanner, workers, files)
    if memory:
        parts.append(_take_recalled(memory))
    whole = joined(*parts)
    # The order of reading depends on which files share a batch, and so on the cache.
    return whole._replace(seen=tuple(sorted(whole.seen, key=lambda each: _place(each[0]))))


def _place(source: Source) -> tuple[str, ...]:
    return source.path, source.store or "", source.commit or "", source.content_id or ""


def _take_recalled(memory: Memory) -> Scanned:
    recalled, memory.recalled = memory.recalled, Recalled()
    counts = tuple((zone, files, recalled.sizes[zone]) for zone, files in recalled.files.items())
    spots = tuple(map(large_possible_store, recalled.possible_stores))
    return Scanned(blind_spots=spots, skipped=tuple(recalled.skipped), counts=counts)


def _read_in_rounds(
    scanner: Scanner, workers: Workers[_Reading], own: BatchReader, sources: Iterable[Source]
) -> list[BatchResult]:
    results: list[BatchResult] = []
    finish_round: Callable[[], list[BatchResult]] = list
    for listed in _rounds(sources, own):
        results += finish_round()
        finish_round = _start_round(scanner, workers, listed)
    results += finish_round()
    return [own.finish(), *results]


def _rounds(sources: Iterable[Source], own: BatchReader) -> Iterator[list[Source]]:
    """A stream ends when the next source is asked for, so it is held, or else read at once."""
    listed: list[Source] = []
    most, held = _FIRST_ROUND, 0
    for source in sources:
        if isinstance(source.stream, io.BytesIO):
            held += len(source.stream.getvalue())
        elif source.stream:
            data, rest = head_of(source, source.stream)
            if rest:
                own.examine(source, data, rest, 0)
                continue
            source, held = source._replace(stream=io.BytesIO(data)), held + len(data)
        listed.append(source)
        if len(listed) == most or held > _HELD_IN_A_ROUND:
            yield listed
            listed, most, held = [], _LARGEST_ROUND, 0
    if listed:
        yield listed


def _start_round(
    scanner: Scanner, workers: Workers[_Reading], sources: list[Source]
) -> Callable[[], list[BatchResult]]:
    """Set the workers going. Returns a function that joins in, and gives the results."""
    memory = scanner.memory
    batches = _batches(sources, scanner.workers)
    join_in = workers.share(_Reading.read_batch, batches)

    def finish() -> list[BatchResult]:
        results = join_in(_ticker(scanner, [len(batch) for batch in batches]))
        if memory:
            for result in results:
                memory.learn(result.learnt)
                if not memory.is_open_to_workers:
                    memory.save(result.learnt)
        return results

    return finish


def _batches(sources: list[Source], workers: int) -> list[list[Source]]:
    is_worth_sharing = (
        len(sources) >= _FILES_WORTH_SHARING
        or sum(size for size in map(_size, sources) if size < LARGE) >= _BYTES_WORTH_SHARING
    )
    size = math.ceil(len(sources) / _JOBS_IN_A_ROUND) if is_worth_sharing else len(sources)
    if sources[0].blob:
        # Each job starts a git, which builds the versions of one file from each other.
        sources, size = sorted(sources, key=lambda source: source.path), max(size, _BLOBS_IN_A_JOB)
        # A repeat run has few blobs, and each holds a find, which is slow to judge.
        if len(sources) >= _BLOBS_WORTH_SHARING:
            size = min(size, math.ceil(len(sources) / workers))
    return [sources[start : start + size] for start in range(0, len(sources), size)]


def _rounds_of_large(files: list[_SizedFile]) -> Iterator[list[_SizedFile]]:
    """The largest go first, so that no worker is left with one at the end."""
    listed: list[_SizedFile] = []
    total = 0
    for source, size in sorted(files, key=lambda each: -each[1]):
        listed.append((source, size))
        total += size
        if total >= _LARGE_FILES_IN_A_ROUND:
            yield listed
            listed, total = [], 0
    if listed:
        yield listed


def _read_large(
    scanner: Scanner, workers: Workers[_Reading], files: list[_SizedFile]
) -> list[Scanned]:
    jobs = [(source, span) for source, size in files for span in stretches.spans(source, size)]
    results = workers.share(_Reading.read_span, jobs)(lambda _taken: scanner.advance(0))
    if memory := scanner.memory:
        learnt: dict[Outcome, bytearray] = defaultdict(bytearray)
        remaining = iter(results)
        for source, size in files:
            of_spans = itertools.islice(remaining, len(stretches.spans(source, size)))
            if whole := _of_whole_file([result.learnt for result in of_spans]):
                learnt[whole[0]] += whole[1]
        memory.learn(learnt)
        memory.save(learnt)
    return [result.scanned for result in results]


def _of_whole_file(spans: list[Learnt]) -> tuple[Outcome, bytes] | None:
    """A file's outcome and digest, if no span held anything and the file stayed the same."""
    digests = {bytes(digest) for learnt in spans for digest in learnt.values()}
    if not all(spans) or len(digests) != 1:
        return None
    outcomes = [outcome for learnt in spans for outcome in learnt]
    skipped = tuple(label for outcome in outcomes for label in outcome.skipped)
    is_possible_store = any(outcome.is_possible_store for outcome in outcomes)
    return outcomes[0]._replace(skipped=skipped, is_possible_store=is_possible_store), digests.pop()


def _size(source: Source) -> int:
    if isinstance(source.stream, io.BytesIO):
        return len(source.stream.getvalue())
    try:
        return os.stat(source.file or "").st_size
    except OSError:
        return 0


def _ticker(scanner: Scanner, files: Sequence[int]) -> Callable[[int], None]:
    """Turns the number of jobs that were taken, by any worker, into progress."""
    told = 0

    def tick(taken: int) -> None:
        nonlocal told
        scanner.advance(sum(files[told:taken]))
        told = max(told, taken)

    return tick
