"""Makes the copy of a shared file that holds its granted keys alone, in memory.

No format is known here. A store's own reader gives the entries, and its own writer the copy.
"""

import configparser
import contextlib
import fnmatch
import functools
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from roomscan.keys.copies.portion import Portion, places_of
from roomscan.keys.found import Found
from roomscan.keys.scan.lines import locate
from roomscan.keys.stores import catalog, claude_code, parsers
from roomscan.keys.stores.copying import StoreCopy, StrayKeys, Wanted, fingerprint
from roomscan.keys.stores.document import Document, Surroundings
from roomscan.keys.stores.formats import assignments, lines
from roomscan.keys.stores.formats.edits import Edits
from roomscan.keys.stores.formats.known import FORMATS
from roomscan.model import Location, UnreadableError
from roomscan.room.source import Source
from roomscan.system.files import read_whole, text_of
from roomscan.system.machine import Machine

# Whatever starts a comment in any store's format. A false match costs only a needless copy.
_COMMENT = re.compile(r"[#;]|(?<!:)//|/\*|<!--|^\s*!", re.MULTILINE)
_DOTENV_NAMES = (".env", ".env.*", "*.env")
# Settings that come in beside a granted key, and for which no store has a writer.
_SETTINGS_FORMATS = {
    "*/config.yml": "yaml",
    "*/.azure/config": "configparser",
    "*/configurations/config_*": "configparser",
}


class Copier:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._room = Surroundings(machine)

    def copy(self, file: str, portion: Portion, store: str | None = None) -> StoreCopy | None:
        """None for a file that cannot be split. `store` is for one that another file names."""
        data = _content(file)
        if not data:
            return None
        for document in self._documents(file, data, portion, store):
            # A reader may fail in any way on a stranger's file. The audit reports that.
            with contextlib.suppress(Exception):
                if copy := self._copy_store(document, portion):
                    return copy._replace(is_needed=_is_needed(document, portion))
        text = text_of(data)
        return _copy_dotenv(file, text, portion) or _copy_settings(file, text, portion)

    def document(self, file: str, data: bytes) -> Document | None:
        """A file as the store that its place or name makes it, if that store can be split."""
        documents = self._documents(file, data, Portion([], [], []), None)
        return next((each for each in documents if parsers.of_copies(each.entry)), None)

    def is_state(self, file: str) -> bool:
        """Whether the file holds other projects' state, and its program has to write it."""
        return claude_code.is_state_file(file)

    def _documents(
        self, file: str, data: bytes, portion: Portion, store: str | None
    ) -> Iterator[Document]:
        """The file as each store that it may be, as the audit read it."""
        sources = self._known_files.get(file, [])
        # A file that ssh's config includes also lies among its keys, so `store` is tried as well.
        if store or not sources:
            shown = self._machine.show(file)
            sources = [*sources, Source("home", shown, file, store=store, live=bool(store))]
        for source in sources:
            stores = catalog.expected(source)
            if not stores and portion.granted:
                stores = catalog.by_content(text_of(data))
            yield from (Document(each, source, data, self._room) for each in stores)

    def _copy_store(self, document: Document, portion: Portion) -> StoreCopy | None:
        write = parsers.of_copies(document.entry)
        if self.is_state(document.source.path):
            write = claude_code.copy_state
        if write is None:
            return None
        entries = locate(document.text.encode(), list(catalog.parse(document)))
        granted, strays = _sorted_out(entries, portion)
        if not granted and not catalog.expected(document.source):
            return None  # only its content suggested this store, and the granted key is not of it
        wanted = Wanted(
            set(map(fingerprint, granted)),
            StrayKeys(document.text, () if portion.declares_agent else strays),
            portion.everywhere,
            self._stores_with_secrets(portion),
        )
        copy = write(document, wanted)
        written = document.with_content(copy.content)
        # With no granted key at stake, a file that may still hold a key is better left out.
        if not granted and wanted.strays.may_remain_in(written.text):
            return None
        return copy if _holds_exactly(written, granted) else None

    def _stores_with_secrets(self, portion: Portion) -> set[str]:
        files = (at.file for key in portion.everywhere if not key.pointer for at in key.locations)
        sources = (source for file in files for source in self._known_files.get(file, ()))
        return {source.store for source in sources if source.store}

    @functools.cached_property
    def _known_files(self) -> dict[str | None, list[Source]]:
        """By resolved path, the stores that lead to a file. The live ones come first."""
        sources = catalog.known_files(self._machine, [], stores_only=True)
        known: dict[str | None, list[Source]] = {}
        for source in sorted(sources, key=lambda source: not source.live):
            known.setdefault(source.file, []).append(source)
        return known


def _content(file: str) -> bytes | None:
    try:
        return read_whole(file) if os.path.isfile(file) else None
    except UnreadableError:
        return None


def _sorted_out(entries: Sequence[Found], portion: Portion) -> tuple[list[Found], list[Location]]:
    """The granted entries, and the places of the ungranted keys that are no entry of the store."""
    others = {at for _, at in portion.others}
    by_line: dict[int | None, list[Location]] = defaultdict(list)
    for _, at in (*portion.granted, *portion.others):
        by_line[at.line].append(at)
    granted, strays = [], set(others)
    for found in entries:
        places = places_of(found, by_line[found.position.line])
        strays.difference_update(places)
        if places and others.isdisjoint(places):
            granted.append(found)
    return granted, list(strays)


def _holds_exactly(copy: Document, granted: Sequence[Found]) -> bool:
    """Whether the store's reader finds each live granted key in a copy, and no other."""
    inside = set(map(fingerprint, catalog.parse(copy)))
    required = {fingerprint(found) for found in granted if found.selection.live}
    return required <= inside <= set(map(fingerprint, granted))


def _is_needed(document: Document, portion: Portion) -> bool:
    """False if the file itself can come in, and so stay current when a tool outside rewrites it."""
    # A comment often holds an old key, in a form that no reader knows.
    if portion.others or _COMMENT.search(document.text):
        return True
    # A store's own writer also drops the settings that need a key which stays outside.
    return "copy" in document.entry and not portion.granted


def _copy_settings(file: str, text: str, portion: Portion) -> StoreCopy | None:
    """A tool's settings in which no key was found, without their comments."""
    if portion.granted or portion.others or portion.declares_agent or not _COMMENT.search(text):
        return None
    for pattern, name in _SETTINGS_FORMATS.items():
        if fnmatch.fnmatch(file, pattern) and (write := FORMATS[name].write):
            # A file that does not parse comes in as it is, like any other that holds no key.
            with contextlib.suppress(UnreadableError, configparser.Error):
                return StoreCopy(write(text, Edits(lambda _value: False)).encode())
    return None


def _copy_dotenv(file: str, text: str, portion: Portion) -> StoreCopy | None:
    """A dotenv file is no store, but one that holds a granted key is split all the same."""
    is_dotenv = any(fnmatch.fnmatch(os.path.basename(file), name) for name in _DOTENV_NAMES)
    if not (is_dotenv and portion.granted):
        return None
    wanted = Wanted((), StrayKeys(text, (at for _, at in portion.others)))
    content = lines.written(assignments.dotenv(text), wanted.edits())
    # A file with such a name may hold a key in another form, which the copy would lose.
    kept = StrayKeys(text, (at for _, at in portion.granted))
    if not any(kept.are_in(each.written_value) for each in assignments.dotenv(content)):
        return None
    return StoreCopy(content.encode(), is_needed=bool(portion.others or "#" in text))
