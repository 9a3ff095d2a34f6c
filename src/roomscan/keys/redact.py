"""Masks secrets in a finished report. A file's or profile's own name may hold one."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from roomscan.keys.detect import passes
from roomscan.keys.detect.strength import Strength, strength_of
from roomscan.keys.found import Evidence, Found
from roomscan.model import BlindSpot, Cause, Location, Place, Sign, Waiver
from roomscan.room.source import Source

T = TypeVar("T")
MASK = "[secret]"

_CONTAINERS = (tuple, list, dict)
_SHORTEST = 8
_SHORTEST_PHRASE = 20
_WORDS = re.compile(r"[a-z]+(?:[-_.: ][a-z]+)*")


class Redactor:
    """Masks the values of these finds, and any token that it knows by shape.

    Masking a password such as `billing-api` wherever that name stands would give it away. So a weak
    value is not masked in paths. A weak value of plain words, which roomscan's own sentences could
    hold, is masked only in a waiver's reason.
    """

    def __init__(self, finds: Iterable[Found] = ()) -> None:
        self._secrets = {value for found in finds for value in (*found.values, *found.masked)}

    def clean(self, item: T) -> T:
        """The same text, or nest of tuples, lists and tables, with every secret masked."""
        texts, paths = set[str](), set[str]()
        _gather([item], texts, paths, set())
        joined = " \n ".join(texts)
        shaped = _shaped_values(joined) if texts else set()
        present = _present(self._secrets | shaped, joined)
        if not present:
            return item
        strong = {secret for secret in present if _is_strong(secret)}
        weak = {secret for secret in present - strong if not _WORDS.fullmatch(secret)}
        in_path = _masker(strong)
        kept = {path: in_path(path) for path in paths if any(each in path for each in weak)}
        cleaned: T = _rebuild(item, _masker(strong | weak, kept), _masker(present))
        return cleaned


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


def _rebuild(item: Any, mask: Callable[[str], str], mask_reason: Callable[[str], str]) -> Any:
    """A copy of the item with every text masked. A waiver's reason goes through `mask_reason`."""

    def rebuilt(part: Any) -> Any:
        if type(part) is str:
            return mask(part)
        if isinstance(part, Cause | Sign):
            # The code is a key into the rules, and must stay as it is.
            return type(part)(part.code, *map(rebuilt, part[1:]))
        if isinstance(part, Waiver):
            masked = part._replace(id=mask(part.id), path=rebuilt(part.path))
            masked = masked._replace(covers=rebuilt(part.covers), accepted=rebuilt(part.accepted))
            return masked._replace(reason=mask_reason(part.reason), declared=rebuilt(part.declared))
        if isinstance(part, tuple):  # this builds a named tuple of any type, and a plain one
            return tuple.__new__(type(part), map(rebuilt, part))
        if isinstance(part, list):
            return list(map(rebuilt, part))
        return dict(map(rebuilt, part.items())) if isinstance(part, dict) else part

    return rebuilt(item)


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


def _gather(item: Any, texts: set[str], paths: set[str], visited: set[int]) -> None:
    """Adds every text inside a container to `texts`, and every path to `paths` as well."""
    visited.add(id(item))
    if isinstance(item, Location | Place | BlindSpot):
        paths.add(item.path)
    parts = (*item.keys(), *item.values()) if isinstance(item, dict) else item
    for part in filter(None, parts):
        if isinstance(part, str):
            texts.add(part)
        elif isinstance(part, _CONTAINERS) and id(part) not in visited:
            _gather(part, texts, paths, visited)
