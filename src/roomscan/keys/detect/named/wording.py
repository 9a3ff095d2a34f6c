"""Text for people inside a settings file: descriptions, translations and routes."""

from roomscan.keys.detect.lazy import pattern
from roomscan.keys.detect.named import values
from roomscan.keys.detect.named.literals import Name
from roomscan.keys.detect.strength import Strength, strength_of
from roomscan.rulebook import listed

_NEARBY = 1000
_FEWEST_LABELS = 4
_SHARE_OF_LABELS = 0.66

_FIELD = pattern(rb"""( *)(?:- )?["']?(\w+)["']? {0,20}[:=] *+(\S)""")
_ENTRY = pattern(rb"""[\w"'] ?(?:=>|[:=]) ?["']?([^\s"'{\[][^\n"]*)""")
_LABEL = pattern(rb"[A-Z](?:[a-z]| [a-z])[^\d_/@]*|[A-Z][a-z]* .*|[A-Za-z]*(?:[\x80-\xff]|\\u).*")
_WORDS = pattern(r"[A-Z][a-z]+:?|\D+ \D+")
_ANY_WORD = pattern(r"[A-Za-z][a-z]++(?:[A-Z][a-z]{3,}+){0,2}[.!?]?")
_ROUTED = pattern(rb"""(?:/:?|(?:get|post|put|patch|delete|match) ["'])\Z""")
_ROUTE = pattern(r"[a-z_/]+#[a-z_]+")


def is_description(data: bytes, name: Name) -> bool:
    """Whether a name is only mentioned, in the text of a field such as `description`."""
    *above, line = data[max(0, name.start - _NEARBY) : name.start].split(b"\n")
    if field := _FIELD().match(line + b"."):
        return _holds_prose(field[2])
    depth = len(line) - len(line.lstrip())
    for each in reversed(above):
        if each.strip() and len(each) - len(each.lstrip()) < depth:
            if field := _FIELD().match(each):
                return _holds_prose(field[2])
            depth = len(each) - len(each.lstrip())
    return False


def _holds_prose(field: bytes) -> bool:
    return field.decode().lower() in listed("prose")


def is_wording(data: bytes, name: Name, value: str, in_doubt: bool) -> bool:
    """Whether a value is a route's action, or one label among many. In doubt, any word is one."""
    if _ROUTE().fullmatch(value):
        routed = _ROUTED().search(data, max(0, name.start - 9), name.start)
        return values.is_label(value) or routed is not None
    is_words = _WORDS().fullmatch(value) or strength_of(value) is Strength.PLAIN
    is_label = is_words and (value.istitle() or " " in value or not value.isascii())
    is_label = is_label or "\\u" in value
    if not (is_label or (in_doubt and _ANY_WORD().fullmatch(value))):
        return False
    entries = _ENTRY().findall(data, max(0, name.start - _NEARBY), name.end + _NEARBY)
    labels = sum(_LABEL().fullmatch(entry) is not None for entry in entries)
    return labels >= max(_FEWEST_LABELS, len(entries) * _SHARE_OF_LABELS)
