"""Takes the values of the keys that were found out of a report, before it leaves the audit.

A file's or profile's own name may hold one. `masking` has the rule for all other secrets.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, TypeVar

from roomscan.keys.detect import passes
from roomscan.keys.detect.strength import Strength, strength_of
from roomscan.keys.found import Evidence, Found
from roomscan.model import BlindSpot, Cause, Location, Place, Sign, Waiver
from roomscan.room.source import Source

T = TypeVar("T")
MASK = "[secret]"

_CONTAINERS = (tuple, list, dict)
_WITH_PATH = (Location, Place, BlindSpot)
_SHORTEST = 8
_SHORTEST_PHRASE = 20
_WORDS = re.compile(r"[a-z]+(?:[-_.: ][a-z]+)*")


class Contents(NamedTuple):
    """What a nest of tuples, lists and tables holds."""

    text: str  # each of its texts once, on a line of its own
    records: list[Any]  # its named tuples


class Maskers(NamedTuple):
    """Functions from a text to its masked form."""

    anywhere: Callable[[str], str]
    in_reason: Callable[[str], str]  # for a waiver's reason


class Redactor:
    """Masks the values of these finds, and any token that it knows by shape.

    Masking a password such as `billing-api` wherever that name stands would give it away. So a weak
    value is not masked in paths. A weak value of plain words, which roomscan's own sentences could
    hold, is masked only in a waiver's reason.
    """

    def __init__(self, finds: Iterable[Found] = ()) -> None:
        self._secrets: set[str] = set()
        self._labels: set[str] = set()  # masked however short they are
        for found in finds:
            self._secrets.update(found.values)
            self._labels.update(found.masked)

    def clean(self, item: T) -> T:
        """The same text, or nest of tuples, lists and tables, with every secret masked."""
        maskers = self.maskers(contents_of(item))
        return rebuilt(item, maskers) if maskers else item

    def maskers(self, contents: Contents) -> Maskers | None:
        """None if these contents hold no secret."""
        shaped = _shaped_values(contents.text) if contents.text else set()
        present = _present(self._secrets | self._labels | shaped, contents.text)
        present |= {
            each for each in self._labels if len(each) < _SHORTEST and each in contents.text
        }
        if not present:
            return None
        strong = {secret for secret in present if _is_strong(secret)}
        weak = {secret for secret in present - strong if not _WORDS.fullmatch(secret)}
        in_path = _masker(strong)
        paths = {each.path for each in contents.records if isinstance(each, _WITH_PATH)}
        kept = {path: in_path(path) for path in paths if any(each in path for each in weak)}
        return Maskers(_masker(strong | weak, kept), _masker(present))


def _shaped_values(text: str) -> set[str]:
    """The values in a text that are surely keys: tokens with a shape, and logins to a host."""
    values: set[str] = set()
    for found in passes.in_text(Source("tree", "names.txt"), text):
        if found.evidence is Evidence.SHAPE or found.host:
            values.update(found.values)
    return values


def _is_strong(secret: str) -> bool:
    return len(secret) >= _SHORTEST_PHRASE or strength_of(secret) >= Strength.DOUBTFUL


def _masker(secrets: set[str], kept: dict[str, str] | None = None) -> Callable[[str], str]:
    """A function that masks these secrets in a text.

    `kept` maps a longer text, such as a path, to the form that it takes in place of that masking.
    """
    forms = dict.fromkeys(secrets, MASK) | (kept or {})
    longest_first = sorted(forms, key=lambda text: (-len(text), text))
    anywhere = re.compile("|".join(map(re.escape, longest_first)) or "(?!)")
    return lambda text: anywhere.sub(lambda match: forms[match[0]], text)


def rebuilt(item: T, maskers: Maskers, keep_ids: bool = False) -> T:
    """A copy of the item with every text masked.

    A blind spot's id is made from its text. With `keep_ids`, it stays that of the text as it was.
    """

    def copy(part: Any) -> Any:
        if type(part) is str:
            return maskers.anywhere(part)
        if isinstance(part, Cause | Sign):
            # The code is a key into the rules, and must stay as it is.
            return type(part)(part.code, *map(copy, part[1:]))
        if isinstance(part, Waiver):
            masked = part._replace(id=copy(part.id), path=copy(part.path))
            masked = masked._replace(covers=copy(part.covers), accepted=copy(part.accepted))
            reason = maskers.in_reason(part.reason)
            return masked._replace(reason=reason, declared=copy(part.declared))
        if keep_ids and isinstance(part, BlindSpot):
            return BlindSpot(*map(copy, part))._replace(fixed_id=part.id)
        if isinstance(part, tuple):  # this builds a named tuple of any type, and a plain one
            return tuple.__new__(type(part), map(copy, part))
        if isinstance(part, list):
            return list(map(copy, part))
        return dict(map(copy, part.items())) if isinstance(part, dict) else part

    result: T = copy(item)
    return result


def _present(secrets: set[str], text: str) -> set[str]:
    """The secrets that a text holds, in time linear in both.

    Searching the text for every secret would be quadratic. So a secret is searched for only if its
    longest word is in the text, and one pass finds all such words.
    """
    by_word: dict[str, list[str]] = defaultdict(list)
    for secret in secrets:
        is_word = secret.isalpha() and secret.islower() and len(secret) < _SHORTEST_PHRASE
        if len(secret) >= _SHORTEST and not is_word:
            by_word[max(_words(secret), key=len)].append(secret)
    if not by_word:
        return set()
    pieces = _pieces_like(by_word, text)
    likely = (word for word in by_word if word in pieces or len(word) < _SHORTEST)
    return {secret for word in likely for secret in by_word[word] if secret in text}


def _pieces_like(wanted: Iterable[str], text: str) -> set[str]:
    """The pieces of the text's words that start as a wanted word does, and have its length."""
    lengths_by_start: dict[str, set[int]] = defaultdict(set)
    for word in wanted:
        lengths_by_start[word[:_SHORTEST]].add(len(word))
    pieces = set()
    for word in set(_words(text)):  # a report repeats the same words and folders many times
        for offset in range(len(word) - _SHORTEST + 1):
            start = word[offset : offset + _SHORTEST]
            if start in lengths_by_start:
                for length in lengths_by_start[start]:
                    pieces.add(word[offset : offset + length])
    return pieces


def _words(text: str) -> list[str]:
    return text.replace("/", " ").split(" ")


def contents_of(item: object) -> Contents:
    texts: set[str] = set()
    containers: dict[int, Any] = {}

    def gather(container: Any) -> None:
        containers[id(container)] = container
        is_table = isinstance(container, dict)
        for part in filter(None, (*container, *container.values()) if is_table else container):
            if isinstance(part, str):
                texts.add(part)
            elif isinstance(part, _CONTAINERS) and id(part) not in containers:
                gather(part)

    gather([item])
    records = [each for each in containers.values() if type(each) not in _CONTAINERS]
    return Contents(" \n ".join(texts), records)
