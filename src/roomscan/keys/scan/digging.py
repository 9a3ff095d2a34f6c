"""Takes one file apart: archives, databases, documents, programs, and what they encode."""

import enum
from functools import partial
from typing import IO

from roomscan.keys.found import Evidence, Found
from roomscan.keys.scan.searching import ContentSearch
from roomscan.keys.scan.windows import WindowSearch
from roomscan.keys.stores import catalog
from roomscan.keys.stores.document import Surroundings
from roomscan.model import BlindSpot, Skipped, UnreadableError, because
from roomscan.room import blobs, content, strings
from roomscan.room.source import Source
from roomscan.system import streams
from roomscan.system.files import WHOLE_FILE_LIMIT, cause_of
from roomscan.system.streams import Budget, LimitError

PLACES_PER_ARCHIVE = 200_000
_GLUED_PREFIX = 16  # tells a value in a raw page, where its end may run into the next one
# Random bytes that begin like a packed format fail before they unpack to this size.
_UNLIKELY_BY_CHANCE = 4096


class _Origin(enum.Enum):
    FILE = enum.auto()  # on disk, in git or in an archive
    UNPACKED = enum.auto()  # from a compressed file, whose name it keeps
    DUG = enum.auto()  # from a part of a file, whose name says nothing about it


def head_of(source: Source, stream: IO[bytes]) -> tuple[bytes, IO[bytes] | None]:
    """As much as a store's parser may need, and the stream if it has more."""
    limit = catalog.RECOGNISED_LIMIT
    head = stream.read(limit)
    if len(head) == limit and catalog.expected(source):
        head += stream.read(WHOLE_FILE_LIMIT - limit)
        limit = WHOLE_FILE_LIMIT
    return head, stream if len(head) == limit else None


class FileDigger:
    """Examines files, and adds what it finds to `seen`, `blind_spots` and `skipped`."""

    def __init__(
        self, search: WindowSearch, surroundings: Surroundings, every_format: bool = False
    ) -> None:
        """With `every_format`, all of media is searched, and so is compiled code in packages."""
        self._every_format = every_format
        self._content = ContentSearch(search, surroundings)
        self._budget = Budget(0)
        self._seen_before = 0
        self.seen = self._content.seen
        self.blind_spots = self._content.blind_spots
        self._path = ""  # of the file that is being examined
        self.skipped: list[Skipped] = []
        self.databases_without_log = 0
        self._logs_read = 0

    def leads(self) -> int:
        """A count that grows whenever a file's result may rest on more than its bytes."""
        return self._content.leads + self._logs_read

    def examine(
        self, source: Source, head: bytes, rest: IO[bytes] | None = None, size: int = 0
    ) -> bool:
        """Whether the file was read. If not, it is in `skipped` or `blind_spots`."""
        self._budget = Budget(size or len(head))
        self._path = source.path
        self._seen_before = len(self.seen)
        try:
            return self._examine(source, head, rest, 0, _Origin.FILE)
        except Exception as error:  # one odd file must not cost the report on all the others
            self.blind_spots.append(BlindSpot(source.path, cause_of(error)))
            return False

    def _skip(self, kind: str) -> None:
        """An archive is named in place of its member, since the cache keeps no member's name."""
        self.skipped.append(Skipped(kind, self._path))

    def note_socket(self, source: Source) -> None:
        self._content.parse(source, b"", catalog.expected_socket(source), len(self.seen))

    def _examine(
        self, source: Source, head: bytes, rest: IO[bytes] | None, depth: int, origin: _Origin
    ) -> bool:
        if depth > streams.DEPTH_LIMIT:
            raise LimitError("nested-too-deep", streams.DEPTH_LIMIT)
        if len(self.seen) - self._seen_before > PLACES_PER_ARCHIVE:
            raise LimitError("too-many-places", PLACES_PER_ARCHIVE)
        kind = content.kind_of(head, source.path if origin is _Origin.FILE else "")
        if kind in content.OPAQUE_KINDS or (kind is None and (rest or b"\0" in head)):
            # A zip is known by its end, and may lie behind a script, a program or an image.
            if rest and content.may_be_script_and_zip(head) and not streams.is_on_disk(rest):
                head, rest = streams.whole(head, rest), None
            if content.ends_as_zip(streams.tail(head, rest, content.ZIP_TAIL)):
                kind = "zip"
        if kind is None:
            self._search(source, head, rest, depth, origin)
            return True
        if kind in ("zlib", "git objects") and (spot := blobs.packed_history(source.path, kind)):
            self.blind_spots.append(spot)
        return self._examine_as(kind, source, head, rest, depth, origin)

    def _examine_as(
        self,
        kind: str,
        source: Source,
        head: bytes,
        rest: IO[bytes] | None,
        depth: int,
        origin: _Origin,
    ) -> bool:
        """Whether content of a known format was read."""
        closed = content.CLOSED_IN_PACKAGES if source.installed else content.CLOSED_KINDS
        if kind in content.OPAQUE_KINDS:
            return self._search_opaque(kind, source, head, rest)
        if kind in closed or kind in content.VAULT_KINDS:
            self._search_closed(kind, source, head, rest, depth)
            return False
        if kind == "git objects":
            return False
        if kind in content.KEY_KINDS:
            self._content.search_keystore(source, kind, streams.whole(head, rest))
        elif kind == "pdf":
            self._search_pdf(source, head, rest, depth)
        elif kind == "sqlite":
            self._search_database(source, head, rest, depth)
        else:
            return self._unpack(kind, source, head, rest, depth, origin)
        return True

    def _search_closed(
        self, kind: str, source: Source, head: bytes, rest: IO[bytes] | None, depth: int
    ) -> None:
        """A format that is not unpacked may still hold plain bytes, so those are searched."""
        skipped_before = len(self.skipped)
        self._search(source, head, rest, depth, _Origin.DUG)
        if kind in content.VAULT_KINDS and not source.installed:
            raise UnreadableError("vault", kind)
        # The file is counted once, even if the search decoded its armour and counted that too.
        del self.skipped[skipped_before:]
        self._skip(kind)

    def _search(
        self, source: Source, head: bytes, rest: IO[bytes] | None, depth: int, origin: _Origin
    ) -> None:
        dig = partial(self._dig, source, depth)
        self._content.search(source, head, rest, dig, is_file=origin is not _Origin.DUG)

    def _search_opaque(
        self, kind: str, source: Source, head: bytes, rest: IO[bytes] | None
    ) -> bool:
        if self._every_format and strings.is_png(head):
            self._search_whole_png(source, head, rest)
            return True
        if self._every_format or (kind == "compiled code" and not source.installed):
            self._content.search_for_shapes(source, head, rest)
            return True
        if kind == "image" and not source.installed:
            self._search_text_of_image(source, head, rest)
        self._skip(kind)
        return False

    def _search_text_of_image(self, source: Source, head: bytes, rest: IO[bytes] | None) -> None:
        for text in strings.in_image(head, rest):
            self._budget.spend(len(text), members=1)
            self._content.search_for_shapes(source, text)

    def _search_whole_png(self, source: Source, head: bytes, rest: IO[bytes] | None) -> None:
        """Its text chunks, which may be deflated, and then all its bytes as they are."""
        if rest and not streams.is_on_disk(rest):
            head, rest = streams.whole(head, rest), None
        first = len(self.seen)
        self._search_text_of_image(source, head, rest)
        middle = len(self.seen)
        self._content.search_for_shapes(source, head, streams.rewound(rest, len(head)))
        # In the plain bytes, a chunk's last value may run into its checksum.
        in_chunks = {_prefix(found) for _, found in self.seen[first:middle]}
        self.seen[middle:] = [
            (place, found) for place, found in self.seen[middle:] if _prefix(found) not in in_chunks
        ]

    def _unpack(
        self,
        kind: str,
        source: Source,
        head: bytes,
        rest: IO[bytes] | None,
        depth: int,
        origin: _Origin,
    ) -> bool:
        from roomscan.room import archives

        try:
            for at, open_member in archives.members(kind, source, head, rest, self._budget):
                inner = _Origin.UNPACKED if at.path == source.path else _Origin.FILE
                try:
                    self._examine(at, *head_of(at, open_member()), depth + 1, inner)
                except LimitError:
                    raise
                except UnreadableError as error:
                    self.blind_spots.append(BlindSpot(at.path, error.cause))
        except UnreadableError:
            raise
        except archives.DAMAGE:
            if kind not in content.UNSURE_KINDS:
                # Stored members of a broken archive are still plain bytes.
                self._search(source, head, None, depth, _Origin.DUG)
                raise UnreadableError("damaged", kind) from None
            self._search(source, head, streams.rewound(rest, len(head)), depth, _Origin.DUG)
            if origin is not _Origin.DUG:
                self._skip(f"damaged {kind}")
            return False
        return True

    def _search_pdf(self, source: Source, head: bytes, rest: IO[bytes] | None, depth: int) -> None:
        from roomscan.room import pdf

        data = head + rest.read(streams.NESTED_LIMIT) if rest else head
        self._skip(pdf.unread_part(data))
        try:
            for stream in pdf.streams(data):
                self._add_dug(source, stream, depth)
        finally:
            more = streams.joined(data[len(head) :], rest) if rest else None
            self._search(source, head, more, depth, _Origin.DUG)
        if len(data) > streams.NESTED_LIMIT:
            raise UnreadableError("too-large-to-parse", streams.NESTED_LIMIT >> 20)

    def _search_database(
        self, source: Source, head: bytes, rest: IO[bytes] | None, depth: int
    ) -> None:
        from roomscan.room import sqlite

        if rest and (depth or not source.file):
            head, rest = streams.whole(head, rest), None
        first = len(self.seen)
        database = source.file if rest and source.file else head
        if source.file and not depth:
            database = self._with_log(source, source.file) or database
        try:
            for data in sqlite.contents(database):
                self._add_dug(source, data, depth)
        finally:
            # Deleted rows stay in the raw pages, where a live value may touch its neighbour.
            middle = len(self.seen)
            self._search(source, head, rest, depth, _Origin.DUG)
            in_rows = {_prefix(found) for _, found in self.seen[first:middle]}
            self.seen[middle:] = [
                (place, found)
                for place, found in self.seen[middle:]
                if found.evidence is Evidence.SHAPE and _prefix(found) not in in_rows
            ]
            self._content.parse(source, database, catalog.expected(source), first)
            self.seen[first:] = [(at, found.placed(line=None)) for at, found in self.seen[first:]]

    def _with_log(self, source: Source, file: str) -> bytes | None:
        """The database with the commits in its write-ahead log, or None if there are none."""
        from roomscan.room import sqlite

        try:
            database = sqlite.with_log(file)
        except UnreadableError as error:
            self.blind_spots.append(BlindSpot(source.path, error.cause))
            return None
        if database is None:
            self.databases_without_log += 1
        else:
            self._logs_read += 1
        return database

    def _dig(self, source: Source, depth: int, data: bytes) -> list[Found]:
        """What decoded bytes hold, for the detector that decoded them to place."""
        first = len(self.seen)
        self._add_dug(source, data, depth)
        inside, self.seen[first:] = self.seen[first:], []
        return [found.placed(line=None, decoded=True) for _, found in inside]

    def _add_dug(self, source: Source, data: bytes, depth: int) -> None:
        self._budget.spend(len(data))
        spent = self._budget.spent
        try:
            self._examine(
                source._replace(store=None, live=False), data, None, depth + 1, _Origin.DUG
            )
        except LimitError:
            raise
        except UnreadableError as error:
            # Any long text has a `H4sI` somewhere, so only what comes out tells a real gzip.
            size = self._budget.spent - spent if content.kind_of(data) == "gzip" else len(data)
            if size >= _UNLIKELY_BY_CHANCE or error.cause.code not in (
                "damaged",
                "damaged-database",
            ):
                cause = because("in-encoded-content", error.cause)
                self.blind_spots.append(BlindSpot(source.path, cause))


def _prefix(found: Found) -> str:
    return (found.secret or "")[:_GLUED_PREFIX]
