"""Several secrets under one name: the items of a list, or the entries of a map."""

from collections.abc import Iterator

from roomscan import services
from roomscan.keys.detect.lazy import pattern
from roomscan.keys.detect.named.literals import CLOSE, Name, Value, loosely, matched
from roomscan.keys.detect.strength import Strength, strength_of
from roomscan.rulebook import listed
from roomscan.secret_names import Role, role_of

_LONGEST_GROUP = 32_000
_OPENING = pattern(CLOSE + rb"(?:: ?[\w\[\]<>]{1,30}(?= =))? ?(?:=>|:?=|:)")
_BRACKETED = pattern(rb"\s{0,80}(?:\[([^\[\]{}()]*+)\]|\{([^\[\]{}()]*+)\})")
_NEXT_LINE = pattern(rb"(?:[ \t]*+\r?\n(?: *+#[^\n]*+)?)++( *+)([^\r\n]*+)")
_QUOTED_ENTRY = pattern(
    rb"""(?:(?<![\w.-])["']?(?P<name>[\w.-]++)["']? ?(?::|=>?) ?)?["']([^"'\n]*+)["']"""
)
_LINE_ENTRY = pattern(rb"""(?:- |(?P<name>[\w.-]+): ) *["']?([^\s"']+)["']?(?: +#.*)?\s*""")


def singular(name: str) -> str | None:
    """What one member is called, if the name promises several secrets."""
    one = name[:-1]
    is_plural = name.endswith(("s", "S")) and role_of(name) is Role.KEY
    return one if is_plural and role_of(one) not in (None, Role.KEY) else None


def members(data: bytes, name: Name) -> Iterator[Value]:
    opening = _OPENING().match(data, name.end)
    if opening is None:
        return
    # Under a plural name, a weak value is more often an option than a member.
    weakest = Strength.MIXED if "passwords" in name.text.lower() else Strength.RANDOM
    for entry_name, value in _entries(data, name, opening.end()):
        if value and _says_nothing(entry_name) and strength_of(value.text) >= weakest:
            yield value


def _entries(data: bytes, name: Name, start: int) -> Iterator[tuple[bytes | None, Value | None]]:
    limit = start + _LONGEST_GROUP
    if group := _BRACKETED().match(data, start, limit):
        for entry in _QUOTED_ENTRY().finditer(data, *group.span(group.lastindex or 0)):
            yield entry["name"], loosely(matched(entry))
        return
    line = _NEXT_LINE().match(data, start, limit)
    if line is None:
        return
    indent = line[1]
    is_deeper = not data.endswith(indent, 0, name.start)
    while line and line[1] == indent and (is_deeper or line[2].startswith(b"- ")):
        if item := _LINE_ENTRY().fullmatch(data, *line.span(2)):
            yield item["name"], loosely(matched(item))
        line = _NEXT_LINE().match(data, line.end(), limit)


def _says_nothing(name: bytes | None) -> bool:
    """An entry whose own name tells what it holds is judged by that."""
    text = (name or b"").decode()
    last = "".join(services.words(text)[-1:])
    return role_of(text) is None and not any(
        last in listed(kind) for kind in ("descriptions", "derived", "users", "not-keys")
    )
