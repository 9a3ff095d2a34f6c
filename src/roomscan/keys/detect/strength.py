"""Tells generated text from words, with no dictionary: by which characters follow which."""

import enum
import functools
import itertools

from roomscan.keys.detect.lazy import pattern
from roomscan.rulebook import listed


class Strength(enum.IntEnum):
    PLAIN = 0  # swordfish, user_name, oauth2Client
    MIXED = 1  # hunter2, P@ssw0rd
    DOUBTFUL = 2  # too short or too regular to be sure that it was generated
    RANDOM = 3


_SAMPLE = 80
_SHORTEST_RANDOM = 16
_SHORTEST_DOUBTFUL = 10
_SHORTEST_SCRAMBLE = 7
# Identifiers score below 0.2, and generated text about 0.6.
_SCRAMBLED_ODDNESS = 0.45
_RANDOM_ODDNESS = 0.36
_DOUBTFUL_ODDNESS = 0.28
_SHARE_OF_WORDS = 0.6
_SHARE_OF_WORDS_IN_JUMBLE = 0.45

_ANY_DIGIT = str.maketrans("0123456789", "7777777777")
_HEX = pattern(r"(?=.*[a-fA-F])(?=.*\d)[\da-fA-F-]{16,}")
_WORD = pattern(r"[A-Z][a-z]{2,}|[a-z]{4,}")
_NO_SPACE = pattern(r"[!-~]+")
# A name in one letter case, with signs only round it: $K8S_DB_PW, %(s3_pwd)s
_ABBREVIATIONS = pattern(
    r"\W{0,3}(?:[a-z\d]+(?:[_.:/-]+[a-z\d]+)+|[A-Z\d]+(?:[_.:/-]+[A-Z\d]+)+|[A-Z]+\d?|[a-z]+\d?)"
    r"(?:\)s|\W{0,3})"
)
_IDENTIFIER = pattern(r"[\W_]{0,2}[^\W\d_]+(?:[_./: -]{1,2}[^\W\d_]+)*[_.:!?]{0,2}")


@functools.cache
def usual_pairs() -> frozenset[str]:
    return frozenset(entry[0] + letter for entry in listed("followers") for letter in entry[2:])


def _oddness(text: str) -> float:
    """The share of neighbouring characters that a word or an identifier would not have."""
    scores = [score for score in map(_score, text, text[1:]) if score is not None]
    return sum(scores) / len(scores) if len(scores) * 2 >= len(text) > 0 else 0


@functools.lru_cache(maxsize=128 * 128)
def _score(first: str, second: str) -> float | None:
    pair = first + second
    if not (pair.isascii() and pair.isalnum()):
        return None
    if pair.isdigit():
        return 0.25
    if not pair.isalpha():
        return 1
    if first.islower() and second.isupper():
        return 0.75
    return pair.lower() not in usual_pairs()


def _is_pronounced(word: str) -> bool:
    return usual_pairs().issuperset(map("".join, itertools.pairwise(word)))


def _is_mostly_words(text: str) -> bool:
    """Acronyms and digits make a name such as PKCS7PrivateKeyTypes look odd."""
    words = [word for word in _WORD().findall(text) if _is_pronounced(word.lower())]
    return len(words) > 1 and sum(map(len, words)) >= len(text) * _SHARE_OF_WORDS


@functools.lru_cache(maxsize=256)  # several rules ask about one value
def strength_of(value: str) -> Strength:
    # All digits count alike, so the values of a log that differ only in a number share one answer.
    return _strength(value[:_SAMPLE].translate(_ANY_DIGIT))


@functools.lru_cache(maxsize=4096)
def _strength(text: str) -> Strength:
    if len(text) >= _SHORTEST_DOUBTFUL and " " not in text:
        oddness = 1 if _HEX().fullmatch(text) else _oddness(text)
        if oddness < 1 and _is_mostly_words(text):
            oddness = 0
        if oddness >= _RANDOM_ODDNESS and len(text) >= _SHORTEST_RANDOM:
            return Strength.RANDOM
        if oddness >= _DOUBTFUL_ODDNESS:
            return Strength.DOUBTFUL
    is_plain = _IDENTIFIER().fullmatch(text) and not is_scrambled(text)
    return Strength.PLAIN if is_plain else Strength.MIXED


def is_scrambled(text: str) -> bool:
    """Short as it may be, it is unlike any word."""
    return len(text) >= _SHORTEST_SCRAMBLE and _oddness(text) >= _SCRAMBLED_ODDNESS


def is_jumble(value: str) -> bool:
    """Whether a password generator made it, however many signs break it up."""
    text = value[:_SAMPLE]
    if len(text) < _SHORTEST_DOUBTFUL or not _NO_SPACE().fullmatch(text):
        return False
    words = (word.lower() for word in _WORD().findall(text))
    in_words = sum(len(word) for word in words if _is_pronounced(word))
    if in_words >= len(text) * _SHARE_OF_WORDS_IN_JUMBLE or _ABBREVIATIONS().fullmatch(text):
        return False
    return _oddness("".join(filter(str.isalnum, text))) >= _RANDOM_ODDNESS


def is_random(value: str) -> bool:
    return strength_of(value) is Strength.RANDOM
