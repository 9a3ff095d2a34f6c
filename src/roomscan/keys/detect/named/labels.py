"""Tells words that are meant for people from passwords that are made of words."""

import itertools

from roomscan import services
from roomscan.keys.detect.lazy import pattern
from roomscan.rulebook import listed

_HEX = pattern(r"[\da]{8,}")
# Words that `_` or `.` joins are identifiers.
_THREE_WORDS = pattern(r"[a-z]{3,}(?: [a-z]{3,}){2,}|[A-Za-z][a-z]{2,}(?:-[A-Za-z][a-z]{2,}){2,}")
_WORD_AND_NUMBER = pattern(r"(?i)(?!.*(?:ample|change|place|dummy|fake|xxx))[a-z]+\d{2,4}\W?")


def is_label(value: str) -> bool:
    """Whether a value only says what belongs there: `Password`, `my-secret`, `testpass123`."""
    words = [word for word in services.words(value) if not word.isdigit()]
    # The only letter of a short hex value may be `a`, which is also a stand-in.
    is_stand_in = words and listed("stand-ins").issuperset(words) and not _HEX().fullmatch(value)
    if is_stand_in or not listed("labels").isdisjoint(words):
        return True
    return any(word.endswith(("password", "passwd", "pass", "secret", "token")) for word in words)


def is_sentence(value: str) -> bool:
    words = value.lower().split()
    if len(words) < 2:
        return False
    if not value.isascii() or value.endswith((".", ":", "?")) or is_label(value):
        return True
    is_capitalised = value[0].isupper() and not any(map(str.isdigit, value))
    return is_capitalised or not listed("sentence-words").isdisjoint(words)


def is_passphrase(value: str) -> bool:
    """Whether a value is three or more words that make no label and no sentence."""
    if not _THREE_WORDS().fullmatch(value):
        return False
    return not is_sentence(value.lower().replace("-", " "))


def is_made_up(value: str) -> bool:
    """Whether a value has a digit and is no label, as `hunter2`."""
    return any(map(str.isdigit, value)) and not is_label(value)


def asks_to_be_replaced(value: str) -> bool:
    """Whether a value has a word such as `your` or `here`."""
    words = services.words(value)
    joined = "-".join(["", *words])
    has_marker = (
        any(start in joined for start in ("-your", "-changeme", "-dummy"))  # as in `yourkey`
        or not listed("placeholders").isdisjoint(words)
        or not listed("placeholder-pairs").isdisjoint(map("-".join, itertools.pairwise(words)))
    )
    if not has_marker:
        return False
    # Such words also turn up in what a person chooses: WeAreHere2024!
    return is_label(value) or not _WORD_AND_NUMBER().fullmatch(value)
