"""Searches bytes that need no unpacking, and parses them as the stores that they may be."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import IO, NamedTuple

from roomscan.keys.detect import passes
from roomscan.keys.detect.bare_keys import BareKeys
from roomscan.keys.detect.probe import Notes
from roomscan.keys.found import Evidence, Found
from roomscan.keys.scan.escaped import EscapedEntries
from roomscan.keys.scan.lines import locate
from roomscan.keys.scan.windows import WindowSearch
from roomscan.keys.stores import catalog
from roomscan.keys.stores.document import Document, Surroundings
from roomscan.model import UNKNOWN, BlindSpot, UnreadableError, because
from roomscan.room import strings
from roomscan.room.source import Source
from roomscan.system import streams
from roomscan.system.files import WHOLE_FILE_LIMIT

KEYS_PER_FILE = 20_000
PLACES_PER_KEY = 20  # in one file; further copies change no verdict
_LINE = 64  # of a PEM key
_AS_CODE = Source("tree", "program.c")  # the kind of file to which the fewest probes apply

Seen = tuple[Source, Found]
Dig = Callable[[bytes], list[Found]]


class Parsed(NamedTuple):
    entries: list[Found]
    claimed: set[str]  # values that the store has accounted for


class _WatchedDocument(Document):
    """Notes whether its parser has asked for the rest of the room."""

    has_used_room = False

    @property
    def room(self) -> Surroundings:
        self.has_used_room = True
        return self._room

    @room.setter
    def room(self, room: Surroundings) -> None:
        self._room = room


def large_possible_store(path: str) -> BlindSpot:
    """The blind spot for a file that mentions a store, and is too large to be parsed as one."""
    return BlindSpot(path, because("large-possible-store", WHOLE_FILE_LIMIT >> 20))


class ContentSearch:
    """Adds what it finds to `seen` and `blind_spots`."""

    def __init__(self, windows: WindowSearch, surroundings: Surroundings) -> None:
        self._windows = windows
        self._surroundings = surroundings
        self._bare_keys = BareKeys(surroundings.machine)
        self.seen: list[Seen] = []
        self.blind_spots: list[BlindSpot] = []
        # Counts each find, even one that is later dropped, and each parse that may have used more
        # than the bytes. What comes of those can depend on other files, variables or the clock.
        self.leads = 0

    def search(
        self, source: Source, head: bytes, rest: IO[bytes] | None, dig: Dig, is_file: bool
    ) -> None:
        """`is_file` is false for a part of a file, of which its name and place say nothing."""
        first = len(self.seen)
        expected = catalog.expected(source) if is_file else ()
        parsed = self._parse(source, head, () if rest else expected, strict=not source.installed)
        notes = Notes(dig, set())
        whole = streams.Rereadable(head, rest, WHOLE_FILE_LIMIT)
        try:
            self._keep(source, self._windows.search(source, head, whole.rest, notes))
            if notes.stores and not expected:
                if data := whole.again():
                    parsed = self._parse(source, data, sorted(notes.stores), strict=False)
                elif not source.installed:
                    self.blind_spots.append(large_possible_store(source.path))
        finally:
            self._prefer(source, parsed, first)
        if is_file:
            finds = self._bare_keys.weigh([found for _, found in self.seen[first:]], source, head)
            self.seen[first:] = [(source, found) for found in finds]
        if rest and expected:
            raise UnreadableError("too-large-to-parse", WHOLE_FILE_LIMIT >> 20)

    def search_for_shapes(self, source: Source, head: bytes, rest: IO[bytes] | None = None) -> None:
        """For bytes that nobody wrote as text, where a name beside a value is chance."""
        if strings.is_bytecode(head):
            finds = self._shapes_in_bytecode(streams.whole(head, rest))
        else:
            finds = self._shapes(head, rest)
        self.leads += len(finds)
        # The source file's own find may be quieted, excluded or accepted, and stands for this one.
        code = strings.source_code(source) if finds else b""
        finds = [found for found in finds if (found.secret or "")[:_LINE].encode() not in code]
        first = len(self.seen)
        self._keep(source, (found.placed(line=None, column=None, quieted=False) for found in finds))
        self.seen[first:] = [(source, _in_binary(found)) for _, found in self.seen[first:]]

    def search_keystore(self, source: Source, kind: str, data: bytes) -> None:
        from roomscan.keys.detect import keystores

        self.leads += 1
        self.search_for_shapes(source, data)
        for found, is_weighed in keystores.keys_in(kind, data, self._surroundings.machine.now):
            self._keep(
                source, [found] if is_weighed else self._bare_keys.weigh([found], source, data)
            )

    def _shapes(self, head: bytes, rest: IO[bytes] | None) -> list[Found]:
        finds = self._windows.search(_AS_CODE, head, rest, Notes.unshared())
        return [found for found in finds if found.evidence < Evidence.NAME]

    def _shapes_in_bytecode(self, program: bytes) -> list[Found]:
        """Separating the strings is slow, so it is done only where there is a find."""
        if not self._shapes(program, None):
            return []
        return self._shapes(strings.separated(program), None)

    def _keep(self, source: Source, finds: Iterable[Found]) -> None:
        lines: dict[object, set[int | None]] = defaultdict(set)
        for found in finds:
            self.leads += 1
            key = (found.secret, found.identity, found.host)
            own = lines[key, found.variable, found.evidence, found.position.quieted]
            if len(own) < PLACES_PER_KEY and found.position.line not in own:
                own.add(found.position.line)
                self.seen.append((source, passes.with_shape(found, source)))
            if len(lines) > KEYS_PER_FILE:
                raise UnreadableError("too-many-keys", KEYS_PER_FILE)

    def parse(self, source: Source, data: bytes | str, stores: Sequence[str], since: int) -> None:
        """For a database or socket. Its entries replace the bare finds from `seen[since]` on."""
        parsed = self._parse(source, data, stores, strict=True)
        self._prefer(source, parsed, since)

    def _parse(
        self, source: Source, data: bytes | str, stores: Sequence[str], strict: bool
    ) -> Parsed:
        """`strict` makes a failure a blind spot: the file's place or name says what it is."""
        parsed = Parsed([], set())
        for store in stores:
            document = _WatchedDocument(store, source, data, self._surroundings)
            entries: list[Found] = []
            try:
                entries.extend(itertools.islice(catalog.parse(document), KEYS_PER_FILE + 1))
            except Exception as error:  # any parser may fail in any way on a stranger's file
                if strict:
                    self.blind_spots.append(BlindSpot(source.path, catalog.failure(store, error)))
            # Logs and transcripts often mention a store, and fail to parse as one at once.
            if entries or strict or document.has_used_room:
                self.leads += 1
            if len(entries) > KEYS_PER_FILE:
                self.blind_spots.append(
                    BlindSpot(source.path, because("too-many-keys", KEYS_PER_FILE))
                )
            parsed.claimed.update(document.harmless)
            for found in locate(document.text.encode(), entries) if entries else ():
                parsed.entries.append(passes.with_shape(found, source))
                parsed.claimed.update(parsed.entries[-1].values)
        return parsed

    def _prefer(self, source: Source, parsed: Parsed, since: int) -> None:
        """A store's entries replace the bare finds of the same values, from `seen[since]` on."""
        kept: list[Seen] = []
        replaced: dict[str | None, list[Found]] = defaultdict(list)
        escaped = EscapedEntries(parsed.entries)
        for at, found in self.seen[since:]:
            # The second value of an AWS pair is its id, whatever secret it was taken to go with.
            if not parsed.claimed.isdisjoint(found.values[:2]):
                replaced[found.secret].append(found)
            elif secret := escaped.secret_spelled_by(found):
                replaced[secret].append(found)
            else:
                kept.append((at, found))
        for entry in parsed.entries:
            finds = tuple(found for value in entry.values for found in replaced.pop(value, ()))
            kept.append((source, entry._replace(replaces=(*entry.replaces, *finds))))
        self.seen[since:] = kept


def _in_binary(found: Found) -> Found:
    if found.bare and found.service == UNKNOWN:
        # Libraries carry private keys for their self-tests.
        return found._replace(evidence=Evidence.GUESS, id_basis=found.secret)
    return found
