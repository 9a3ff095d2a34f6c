"""Whether the text round a key says that it is for a deployed system."""

import bisect
import functools
import re

from roomscan import services
from roomscan.keys.detect.named import blocks
from roomscan.rulebook import listed

_REACH = 8192
_MOST_SIGNS = 8  # on each side of a key

# A cloud's SQL proxy listens on loopback, and the database behind it does not.
_PROXY = rb"cloud[_-]?sql|alloydb[_-]auth[_-]proxy"
# What may stand between a name and its value, on one line or as `name:` and `value:`.
_GIVEN = rb"""["'\]]?(?: ?(?:=>|[:=]) ?| |\r?\n +value: )["']?(?:\$\{\w+:-?)?"""
_ENVIRONMENT = rb"(?:env|environment|stage|profiles?(?:[._]active|:\s+active)?)" + _GIVEN
_PLACE = (
    rb"(?:namespace|database|db|(?:database|db)[._]?name|initial catalog)%s"
    rb"|(?:sql\w*|postgres|mariadb|mongodb[+\w]*)://[^\s/]*+/" % _GIVEN
)


def is_named_in(text: str) -> bool:
    """Whether a path, a name or a heading has a word such as `prod`, and not as in `non-prod`."""
    words = services.words(text)
    previous = ["", *words]
    return any(
        word in listed("deployed") and before != "non"
        for before, word in zip(previous, words, strict=False)
    )


def is_near(data: bytes, offset: int) -> bool:
    # Finds that lie close together share one reading of what is round them.
    start = max(0, offset - offset % _REACH - _REACH)
    data, offset = data[start : start + 3 * _REACH], offset - start
    if not _mentions_production(data) or blocks.is_commented(data, offset):
        return False
    if any(map(is_named_in, _headings(data, offset))):
        return True
    signs = _signs(data)
    middle = bisect.bisect_left(signs, offset, key=re.Match.start)
    nearest = signs[max(0, middle - _MOST_SIGNS) : middle + _MOST_SIGNS]
    return any(_applies(data, sign, offset) for sign in nearest)


# Keys that lie close together ask about the same signs.
_headings = functools.lru_cache(maxsize=4 * _MOST_SIGNS)(blocks.headings)


@functools.lru_cache(maxsize=1)
def _mentions_production(data: bytes) -> bool:
    lowered = data.lower()
    return any(word.encode() in lowered for word in (*listed("deployed"), "cloud", "alloydb"))


@functools.lru_cache(maxsize=1)
def _signs(data: bytes) -> list[re.Match[bytes]]:
    expression = rb"%s|(?:%s|%s)(?P<value>[\w-]++)" % (_PROXY, _ENVIRONMENT, _PLACE)
    return [
        sign
        for sign in re.finditer(expression, data.lower())
        if (not sign["value"] or is_named_in(data[slice(*sign.span("value"))].decode()))
        and not blocks.is_commented(data, sign.start())
    ]


def _applies(data: bytes, sign: re.Match[bytes], offset: int) -> bool:
    """Whether a sign is about the key at an offset, and not about another part of the file."""
    first, last = sorted((sign.start(), offset))
    if last - first > _REACH or data.find(b"\n---", first, last) >= 0:
        return False
    if not sign["value"] or sign[0].startswith(b"namespace"):
        return True  # it holds for the whole document
    # Any other setting holds within its own section, map or container.
    own = _headings(data, sign.start())
    held_by = _headings(data, offset)
    if own == held_by[len(held_by) - len(own) :]:
        return True
    # Spring's `spring.profiles.active` stands beside the settings that it chooses.
    return sign[0].startswith(b"profile")
