"""How easily a value could be guessed, and whether someone typed it only to fill a field."""

import binascii
import functools
import itertools
import re

from roomscan import services
from roomscan.keys.detect.lazy import pattern
from roomscan.keys.detect.strength import Strength, is_scrambled, strength_of, usual_pairs
from roomscan.rulebook import listed

_LONGEST = 80
# In bits. Three words drawn from a Diceware list are not guessable.
_GUESSABLE = 38
_COMMON = 20
_WORD, _LETTER_OF_WORD, _ODD_PAIR, _STOCK_PIECE = 13, 1.6, 6, 3
_LETTER, _DIGIT, _SIGN = 4.7, 3.3, 5.5

_PIECE = pattern(r"[A-Z]?[a-z]{3,}|[A-Z]{3,}(?![a-z])|[0-9]+|(?s:.)")
_TRIVIAL_NUMBER = pattern(r"(\d)\1*|(?:19|20)\d\d")
_COUNTING = "01234567890 9876543210"
_ONLY_WORDS = pattern(r"(?:[a-z]|e2e)[A-Za-z_.-]*(?:[_-]\d)?|[A-Z_]+")
_COUNTS_UP = pattern(r"[a-z_-]+1234(?:56?|5678?|567890?)?")
_CHANGE_ME = pattern(r"ch[a4@]n[g69][e3][_-]?m[e3][a-z\d!]{0,8}")
_OPTIONS_AFTER = pattern(r"(?:,[a-z_]{2,}=[a-z\d]+){2,}\Z")  # password=shop,db=0,tls=true
_GAP = pattern(r"[ _.!$#-]+")
_BASE64 = pattern(r"[M-Za-e][A-Za-z\d]++={0,2}")  # of text that begins with a letter or digit
_PLAIN_TEXT = pattern(rb"[A-Za-z\d_ -]{4,}\n?")
_LOOK_ALIKES = {"a": "[a@4]", "e": "[e3]", "o": "[o0]", "s": "[s$5]"}
_LONGEST_SUFFIX = 3
_LONGEST_USER = 8  # a longer name may have been generated


def is_guessable(value: str) -> bool:
    return _bits(value) < _GUESSABLE


def is_common(value: str) -> bool:
    """Whether two people might well choose it, each by themselves."""
    return _bits(value) < _COMMON


def is_built_on(value: str, users: list[str]) -> bool:
    """A user's name and one more word: `nxdbrocks` for nxdb."""
    return any(
        value.startswith(user) and len(user) <= _LONGEST_USER and is_common(value[len(user) :])
        for user in users
    )


@functools.lru_cache(maxsize=1024)
def _bits(value: str) -> float:
    """Roughly how many bits of guessing the value would take."""
    if len(value) > _LONGEST:
        return len(value)
    if "," in value:
        value = _OPTIONS_AFTER().sub("", value)
    if _is_made_of_filler(value.lower(), free_digits=0):
        return 0
    if strength_of(value) >= Strength.DOUBTFUL or (value.isalnum() and is_scrambled(value)):
        return len(value) * _SIGN
    return sum(map(_bits_of_piece, _PIECE().findall(value)))


def _bits_of_piece(piece: str) -> float:
    lowered = piece.lower()
    if piece.isdigit():
        is_trivial = piece in _COUNTING or _TRIVIAL_NUMBER().fullmatch(piece)
        return min(len(piece), 2 if is_trivial else len(piece)) * _DIGIT
    if len(piece) == 1:
        return 1 if piece in "-_. " else _SIGN
    if lowered in listed("filler"):
        return _STOCK_PIECE
    odd = sum(a + b not in usual_pairs() for a, b in itertools.pairwise(lowered))
    as_word = max(_WORD, len(piece) * _LETTER_OF_WORD) + odd * _ODD_PAIR
    return min(as_word, len(piece) * _LETTER)


def is_dummy(value: str, name: str, is_password: bool) -> bool:
    """A stock login such as `guest`, or `testpassword`, or the name itself over again."""
    if len(value) > _LONGEST:
        return False
    if (encoded := _encoded_words(value)) and is_dummy(encoded, name, is_password):
        return True
    lowered = value.lower()
    if _CHANGE_ME().fullmatch(lowered):
        return True
    # People end real passwords with a few digits. Nobody issues an API key like that.
    if _is_made_of_filler(lowered, free_digits=0 if is_password else _LONGEST_SUFFIX):
        return True
    if not is_password and _COUNTS_UP().fullmatch(value):
        return is_guessable(value)
    if not _ONLY_WORDS().fullmatch(value):
        return False
    for word in sorted(services.words(name), key=len, reverse=True):
        if len(word) > 2:
            lowered = lowered.replace(word, "-")
    if not lowered.strip("-_.") or _is_made_of_filler(lowered, free_digits=0):
        return True
    says_so = not listed("dummy-marks").isdisjoint(services.words(value)) or any(
        word in value.lower() for word in ("password", "secret", "token")
    )
    return says_so and is_guessable(value)


def _encoded_words(value: str) -> str | None:
    """Many programs want their secret in base64, even a dummy."""
    if len(value) % 4 or not _BASE64().fullmatch(value):
        return None
    text = binascii.a2b_base64(value)
    return text.decode().strip() if _PLAIN_TEXT().fullmatch(text) else None


def _is_made_of_filler(text: str, free_digits: int) -> bool:
    """Whether it is only stock words, counting, and numbers of up to `free_digits` digits."""
    for piece in _GAP().split(_filler().sub(" ", text)):
        is_number = piece in _COUNTING or (piece.isdigit() and len(piece) <= free_digits)
        if not (is_number or piece in listed("joining-words")):
            return False
    return any(map(str.isalnum, text))


@functools.cache
def _filler() -> re.Pattern[str]:
    words = sorted(listed("filler"), key=lambda word: (-len(word), word))
    spelt = (w[0] + "".join(_LOOK_ALIKES.get(c, c) for c in w[1:]) for w in words)
    return re.compile("|".join(spelt))
