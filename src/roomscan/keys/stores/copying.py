"""What the writer of a store's copy is given, and what it returns."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence
from typing import NamedTuple

from roomscan.keys.found import Found
from roomscan.keys.stores.formats.edits import Edits
from roomscan.model import Key, Location

_WORD = re.compile(r"\w+")
_UNLIKELY_NAME = 16  # characters; a shorter word at a key's place may be a user or a scheme


class NamedFile(NamedTuple):
    """A file that a copy names, and that must come in with it."""

    path: str  # as the copy gives it
    store: str | None = None  # what to read it as, if its name does not say
    is_pattern: bool = False


class StoreCopy(NamedTuple):
    content: bytes
    needs: Sequence[NamedFile] = ()
    is_needed: bool = True  # False: the file itself holds no more

    def __repr__(self) -> str:
        return "StoreCopy(…)"


def fingerprint(found: Found) -> Hashable:
    """What tells one entry's key from another's in a file. It may hold the secret."""
    return found.secret or found.identity, found.host, found.principal


class StrayKeys:
    """Ungranted keys that a detector found in a store's file, outside the store's own entries.

    Only their lines and columns are known, so a value is matched by the text that stands there.
    """

    def __init__(self, text: str, places: Iterable[Location]) -> None:
        lines = text.split("\n")
        # Each place, by the first word at or after its column. This keeps the search linear.
        self._by_word: dict[str, list[tuple[str, int]]] = defaultdict(list)
        self._are_all_placed = True
        for at in places:
            if at.line and at.column and at.line <= len(lines):
                line, start = lines[at.line - 1], at.column - 1
                if word := next((w for w in _WORD.finditer(line) if w.end() > start), None):
                    self._by_word[word[0]].append((line, start))
            else:
                self._are_all_placed = False

    def may_remain_in(self, copy: str) -> bool:
        """Whether one may have lain where no edit reaches, as in a field's name."""
        words = {word for word in _WORD.findall(copy) if len(word) >= _UNLIKELY_NAME}
        return not (self._are_all_placed and words.isdisjoint(self._by_word))

    def are_in(self, value: str) -> bool:
        if not self._by_word:
            return False
        escaped = json.dumps(value, ensure_ascii=False)[1:-1]
        return any(
            line.find(piece, max(0, start - len(piece) + 1), start + len(piece)) >= 0
            for piece in map(str.strip, (*value.split("\n"), escaped))
            for word in _WORD.findall(piece)
            for line, start in self._by_word.get(word, ())
        )


class Wanted(NamedTuple):
    """What one copy is to keep."""

    fingerprints: Collection[Hashable]  # of the granted entries
    strays: StrayKeys
    granted: Sequence[Key] = ()  # in every file, since a store may span several
    stores_with_secrets: Collection[str] = ()  # those that hold the value of a granted key

    def keeps(self, found: Found) -> bool:
        return fingerprint(found) in self.fingerprints

    def of_service(self, service: str) -> list[Key]:
        return [key for key in self.granted if key.service == service]

    def edits(self) -> Edits:
        """Edits that so far remove only the stray keys."""
        return Edits(self.strays.are_in)

    def __repr__(self) -> str:
        return "Wanted(…)"
