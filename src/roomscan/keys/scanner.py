"""Takes in sources at the least cost for each: small ones in batches, large ones as streams."""

from collections import deque
from collections.abc import Iterable

from roomscan.keys import search
from roomscan.keys.examiner import Examiner, head_of
from roomscan.keys.stores import catalog
from roomscan.keys.stores.document import Surroundings
from roomscan.model import BlindSpot
from roomscan.room import content
from roomscan.room.files import cause_of, open_regular, read_small
from roomscan.room.source import Source, UnreadableError

SMALL = 120 << 10
_BATCH_SIZE = 1 << 20


class Scanner:
    """One thread uses one scanner."""

    def __init__(self, searcher: search.Searcher, surroundings: Surroundings) -> None:
        self._searcher = searcher
        self._plain: list[tuple[Source, bytes]] = []
        self._other: list[tuple[Source, bytes]] = []
        self.examiner = Examiner(searcher, surroundings)
        self.files = self.size = 0

    def gather(self, sources: Iterable[Source], large: deque[Source]) -> bool:
        """Read the small sources, for `finish`, and queue the others. False if there were none."""
        before, held = self.files, 0
        for source in sources:
            self.files += 1
            if source.stream:
                data, rest = head_of(source, source.stream)
                if rest or len(data) > SMALL:
                    self.examiner.examine(source, data, rest)
                    continue
            elif source.special or not (data := read_small(source.file or "", SMALL)):
                large.append(source)
                continue
            else:
                self.size += len(data)
            (self._plain if search.can_sift(source, data) else self._other).append((source, data))
            held += len(data)
            if held > _BATCH_SIZE:
                break
        return self.files > before

    def finish(self) -> None:
        hit = self._searcher.sift([data for _, data in self._plain])
        for source, data in (*self._other, *(self._plain[index] for index in hit)):
            self.examiner.examine(source, data)
        self._plain, self._other = [], []

    def scan(self, source: Source) -> None:
        """A file that `gather` queued."""
        try:
            if source.special and catalog.is_socket(source):
                self.examiner.note_socket(source)
                return
            descriptor, size = open_regular(source.file or "")
            with open(descriptor, "rb") as file:
                self.size += size
                if content.kind_of(start := file.peek()) in content.OPAQUE_KINDS:
                    self.examiner.examine(source, file.read(len(start)), file, size)
                else:
                    self.examiner.examine(source, *head_of(source, file), size)
        except (OSError, UnreadableError) as error:
            self.examiner.blind_spots.append(BlindSpot(source.path, cause_of(error)))
