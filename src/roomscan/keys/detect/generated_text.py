"""Finds the stretch of a word that looks generated, where no name or shape says what it is.

Each pair of neighbouring characters counts for or against. The stretch with the highest sum is
found, so a secret is seen inside a longer name too: `-pSECRET`, `SECRET.corp.test`.
benchmarks/masking.py measures the weights on real names and on minted secrets.
"""

import functools
import re

from roomscan.keys.detect.strength import usual_pairs

SHORTEST = 12
_LEAST_SUM = 8.5

_SEPARATORS = "-_./:@=,()[]"
_PIECE = re.compile("[A-Za-z0-9]+")
_PLAIN_PIECE = re.compile("[A-Z]?[a-z]+|[A-Z]+|[0-9]+")
# Shorter ones are ids, short commit hashes and the parts of a UUID.
_LONG_HEX = re.compile(
    r"(?<![A-Za-z0-9])(?![0-9]+\b)(?:[0-9a-f]{20,}|[0-9A-F]{20,})(?![A-Za-z0-9])"
)
_SHORT_HEX = re.compile(r"(?<![A-Za-z0-9])(?:[0-9a-f]{4,19}|[0-9A-F]{4,19})(?![A-Za-z0-9])")

Span = tuple[int, int]


def blanked(match: re.Match[str]) -> str:
    """A stand-in of the same length, which counts neither for nor against."""
    return "0" * len(match[0])


def generated_span(word: str) -> Span | None:
    """The start and end of the likeliest secret in a word, if it has one."""
    if long_hex := _LONG_HEX.search(word):
        return _widened(word, *long_hex.span())
    total, start, end = _best_stretch(_SHORT_HEX.sub(blanked, word))
    if total < _LEAST_SUM:
        return None
    start, end = _widened(word, start, end)
    return (start, end) if end - start >= SHORTEST else None


def _best_stretch(word: str) -> tuple[float, int, int]:
    """The highest sum of any run of pairs, with its start and end."""
    best, total, start = (0.0, 0, 0), 0.0, 0
    for index, weight in enumerate(map(_weight, word, word[1:])):
        total += weight
        if total <= 0:
            total, start = 0.0, index + 1
        elif total > best[0]:
            best = (total, start, index + 2)
    return best


@functools.cache
def _weight(first: str, second: str) -> float:
    """How far this pair speaks for generated text. Below 0, it speaks for a name."""
    if not first.isalnum():
        return 0 if second.isalnum() else -0.5
    if not second.isalnum():
        return -1.5 if second in _SEPARATORS else 1.5
    if first.isdigit() or second.isdigit():
        return 0 if (first + second).isdigit() else 1.5
    if first.islower() and second.isupper():
        return 1.5
    starts_a_word = first.isupper() and second.islower()
    if (first + second).lower() in usual_pairs():
        return 0 if starts_a_word else -0.5
    return 2 if starts_a_word else 1.5


def _widened(word: str, start: int, end: int) -> Span:
    """Takes in whole pieces, and each neighbour that is more likely the secret's than a name's."""
    pieces = list(_PIECE.finditer(word))
    inside = [
        index for index, each in enumerate(pieces) if each.end() > start and each.start() < end
    ]
    first, last = inside[0], inside[-1]

    def is_joined(left: int, neighbour: int) -> bool:
        between = word[pieces[left].end() : pieces[left + 1].start()]
        if between in (".", ":"):
            return False  # these part the labels of a host, and the fields of a line
        is_plain = _PLAIN_PIECE.fullmatch(pieces[neighbour][0])
        return not is_plain or bool(between.strip(_SEPARATORS))

    while first > 0 and is_joined(first - 1, first - 1):
        first -= 1
    while last + 1 < len(pieces) and is_joined(last, last + 1):
        last += 1
    return pieces[first].start(), pieces[last].end()
