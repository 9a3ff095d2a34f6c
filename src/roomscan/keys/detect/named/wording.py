"""Whether a name in a settings file stands amid text for people."""

from roomscan.keys.detect.lazy import pattern
from roomscan.keys.detect.named.literals import Name
from roomscan.keys.detect.strength import Strength, strength_of
from roomscan.rulebook import listed

_NEARBY = 1000
_FEWEST_LABELS = 4
_SHARE_OF_LABELS = 0.66

_FIELD = pattern(rb"""( *)(?:- )?["']?(\w+)["']? {0,20}[:=] *+(\S)""")
_ENTRY = pattern(rb"""[\w"'] ?(?:=>|[:=]) ?["']?([^\s"'{\[][^\n"]*)""")
_LABEL = pattern(rb"[A-Z](?:[a-z]| [a-z])[^\d_/@]*|[A-Z][a-z]* .*|[A-Za-z]*(?:[\x80-\xff]|\\u).*")


def may_be_wording(value: str) -> bool:
    return value.isalpha() or strength_of(value) < Strength.DOUBTFUL


def is_in_description(data: bytes, name: Name) -> bool:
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


def is_among_labels(data: bytes, name: Name) -> bool:
    """Whether most values round a name are labels, as in a translation."""
    entries = _ENTRY().findall(data, max(0, name.start - _NEARBY), name.end + _NEARBY)
    labels = sum(_LABEL().fullmatch(entry) is not None for entry in entries)
    return labels >= max(_FEWEST_LABELS, len(entries) * _SHARE_OF_LABELS)
