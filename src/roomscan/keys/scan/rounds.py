"""Reads sources in rounds: while workers read one, the caller lists the next."""

import contextlib
import functools
import io
import math
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from roomscan.keys.scan import stretches
from roomscan.keys.scan.batches import LARGE, BatchReader
from roomscan.keys.scan.digging import head_of
from roomscan.keys.scan.scanned import Scanned, joined
from roomscan.keys.scan.windows import WindowSearch
from roomscan.keys.scan.workers import SharedJobs
from roomscan.room.source import Source
from roomscan.system.machine import Machine

_FIRST_ROUND, _LARGEST_ROUND = 4_000, 16_000  # files
_HELD_IN_A_ROUND = 8 << 20  # bytes taken from streams
_JOBS_IN_A_ROUND = 64
_BLOBS_IN_A_JOB = 250
# Less than both of these is done before a worker would have started.
_FILES_WORTH_SHARING, _BYTES_WORTH_SHARING = 400, 4 << 20


class Scanner(NamedTuple):
    """How to read. Nothing in a result depends on `workers`."""

    machine: Machine
    search: WindowSearch
    workers: int = 1
    advance: Callable[[int], None] = lambda _files: None  # told of each few more files


_Large = list[tuple[Source, int]]  # files that are left for later, with their sizes


def scan(scanner: Scanner, sources: Iterable[Source]) -> Scanned:
    own = BatchReader(scanner.search, scanner.machine)
    results: list[tuple[Scanned, _Large]] = []
    with contextlib.ExitStack() as stack:
        finish: Callable[[], list[tuple[Scanned, _Large]]] = list
        for listed in _rounds(iter(sources), own):
            results += finish()
            finish = _start(scanner, listed, stack)
        results += finish()
    large = [each for _, left in results for each in left]
    return joined(own.finish(), *(part for part, _ in results), *_read_large(scanner, large))


def _rounds(sources: Iterator[Source], own: BatchReader) -> Iterator[list[Source]]:
    """A stream ends when the next source is asked for, so it is held, or else read at once."""
    listed: list[Source] = []
    most, held = _FIRST_ROUND, 0
    for source in sources:
        if source.stream:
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


def _start(
    scanner: Scanner, sources: list[Source], stack: contextlib.ExitStack
) -> Callable[[], list[tuple[Scanned, _Large]]]:
    def read(batch: list[Source]) -> tuple[Scanned, _Large]:
        reader = BatchReader(scanner.search, scanner.machine)
        reader.read_all(batch)
        return reader.finish(), reader.large

    is_worth_sharing = (
        len(sources) >= _FILES_WORTH_SHARING
        or sum(size for size in map(_size, sources) if size < LARGE) >= _BYTES_WORTH_SHARING
    )
    size = math.ceil(len(sources) / (_JOBS_IN_A_ROUND if is_worth_sharing else 1))
    if sources[0].blob:
        # Each job starts a git, which builds the versions of one file from each other.
        sources, size = sorted(sources, key=lambda source: source.path), max(size, _BLOBS_IN_A_JOB)
    batches = [sources[start : start + size] for start in range(0, len(sources), size)]
    stack.close()  # lets go of the round before
    jobs = stack.enter_context(SharedJobs(read, batches, scanner.workers))
    return functools.partial(jobs.results, _ticker(scanner, list(map(len, batches))))


def _read_large(scanner: Scanner, large: _Large) -> list[Scanned]:
    def read(job: tuple[Source, stretches.Span]) -> Scanned:
        reader = BatchReader(scanner.search, scanner.machine)
        reader.read_file(*job)
        return reader.finish()

    # The largest go first, so that no worker is left with one at the end.
    ordered = sorted(large, key=lambda each: -each[1])
    jobs = [(source, span) for source, size in ordered for span in stretches.spans(size)]
    return SharedJobs(read, jobs, scanner.workers).results(lambda _taken: scanner.advance(0))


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
