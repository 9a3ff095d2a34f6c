"""Confirms a name that is given a value."""

from collections.abc import Iterator

from roomscan.keys.found import Evidence, Found
from roomscan.keys.named import groups, judge, manifests, names, pairs, places
from roomscan.keys.named.anchors import KEYWORD
from roomscan.keys.named.lazy import pattern
from roomscan.keys.named.literals import Name, Value, name_ending_at
from roomscan.keys.named.places import Place, Syntax
from roomscan.keys.probe import Window

_BEHIND = 140
_NAMES_TRIED = 3
_NEARBY = 2000
_WIDEST_CELL = 60
_MOST_PLAIN_KEYS = 3
_MOST_NUMBERS = 3
_NUMBERED_ENTRY = pattern(rb'": ?\d+[,}\s]')
_REST_OF_NAME = pattern(KEYWORD + rb"[\w-]*+")
_LAST_WORD = pattern(rb""""? ?[:=] ?"?([^\s"]++)(?:",?)?\r?\n""")
_SCHEME = pattern(
    rb"(?i)(bearer|basic|token|bot|api-?key|key|ssws|splunk|oauth) {1,8}([\w+/=.~:-]{1,4096})"
)


def after_name(window: Window, end: int) -> Iterator[Found]:
    """In settings, where the hit is the byte after a name."""
    if _is_claimed(window, end - 1):
        return
    name = name_ending_at(window.data, end - 1)
    if not names.role_of(name.text):
        return
    if places.is_table(window.source.path) or b"|" in window.data[name.end : end + _WIDEST_CELL]:
        from roomscan.keys.named import tables

        if (column := tables.column(window, name)) is not None:
            yield from column
            return
    place = places.place_of(window.source)
    if members := _members(window, name, place):
        yield from members
    elif value := pairs.value_of(window.data, name, place.syntax):
        yield from _judged(window, name, value, place)


def _is_claimed(window: Window, name_end: int) -> bool:
    """Most names in a store are followed by a value that its parser has already taken."""
    rest = window.notes.claimed and _LAST_WORD().match(window.data, name_end)
    return rest[1].decode(errors="replace") in window.notes.claimed if rest else False


def within_value(window: Window, end: int) -> Iterator[Found]:
    """In source code, where the hit lies in a value and the name is somewhere before it."""
    source, data, start = window.source, window.data, max(0, end - _BEHIND)
    if source.zone == "env" or places.is_settings(source.path):
        return  # `after_name` reads it
    mentions = list(_REST_OF_NAME().finditer(data[start:end].lower()))
    for mention in reversed(mentions[-_NAMES_TRIED:]):
        name = name_ending_at(data, start + mention.end())
        if name.end >= end - 1 or not names.role_of(name.text):
            continue
        place = places.place_of(source)
        if members := _members(window, name, place):
            yield from members
            return
        value = pairs.value_of(data, name, place.syntax)
        if value and value.start < end <= value.end + 1:
            yield from _judged(window, name, value, place)
            return


def _members(window: Window, name: Name, place: Place) -> list[Found]:
    one = groups.singular(name.text)
    if one is None or place.installed:
        return []
    variable = names.shown(_label(name.text, place))
    # Plain `tokens` are as often the addresses of coins.
    weakest = Evidence.GUESS if name.text == "tokens" else Evidence.NAME
    return [
        found._replace(variable=variable, evidence=max(found.evidence, weakest))
        for value in groups.members(window.data, name)
        for found in _judged(window, name._replace(text=one), value, place)
    ]


def _judged(window: Window, name: Name, value: Value, place: Place) -> Iterator[Found]:
    data, text, label = window.data, value.text, _label(name.text, place)
    if text in window.notes.claimed:
        return
    # In the environment, grants know it by the variable that holds it.
    variable = None if window.source.zone == "env" else names.shown(label)
    token = window.tokens.get(value.start)
    is_settled = token and token.secret == text and token.evidence is Evidence.SHAPE
    if token and is_settled and not data.endswith(b"/:", 0, name.start):
        yield token._replace(variable=variable)  # only a registry's line would add a host
        return
    if (window.binary and not text.isascii()) or _is_record_field(data, name, place):
        return
    if data.endswith((b"checksum/", b"alt=media&"), 0, name.start) or _is_index(data, value):
        return  # Helm's digest of a Secret, or a Firebase link that is made to be shared
    if label.lower().endswith(("authorization", "auth", "token")) and (
        header := _SCHEME().match(data, value.start)
    ):
        if header[1] in (b"Bearer", b"bearer", b"Basic"):
            return  # the probe for headers reads it
        text = header[2].decode()
    decoded = manifests.decoded_near(data, name.start, text) if place.configures else None
    found = judge.pair(label, decoded or text, place, value.loose)
    if found is None or judge.is_public_here(window, value.start):
        return
    found = found._replace(offset=value.start, parts=(text,) if decoded else (), variable=variable)
    if _is_script_variable(data, name, value, place):
        found = found._replace(evidence=Evidence.NAME)
    if not decoded:
        found = _with_neighbours(found, data, name, place)
    # Code and JSON often map names to themselves.
    if text != label or found.host or found.principal or place.syntax is not Syntax.QUOTED:
        yield found


def _is_script_variable(data: bytes, name: Name, value: Value, place: Place) -> bool:
    """`export NAME=value` in a script does what a line of an env file does."""
    if place.syntax is not Syntax.SHELL or place.installed or place.illustrates or value.loose:
        return False
    is_clear = names.role_of(name.text) not in (names.Role.KEY, names.Role.MENTION)
    is_variable = name.text.isupper() or data.endswith((b"export ", b"$env:"), 0, name.start)
    return is_clear and is_variable


def _is_index(data: bytes, value: Value) -> bool:
    """In a vocabulary, `"password": 21218` is one of many words with a number."""
    if not (value.text.isdigit() and data.endswith((b'":', b'": '), 0, value.start)):
        return False
    around = data[max(0, value.start - _BEHIND) : value.end + _BEHIND]
    return len(_NUMBERED_ENTRY().findall(around)) > _MOST_NUMBERS


def _is_record_field(data: bytes, name: Name, place: Place) -> bool:
    """A plain `key` that recurs indexes a list of records."""
    if name.text.lower() != "key" or place.syntax is Syntax.ENV:
        return False
    field = data[name.start : name.end + 2]
    return data.count(field, max(0, name.start - _NEARBY), name.end + _NEARBY) > _MOST_PLAIN_KEYS


def _label(name: str, place: Place) -> str:
    if name.startswith("-D"):
        return name[2:]
    if place.syntax is Syntax.QUOTED:
        for holder in ("self.", "this.", "process.env."):
            name = name.removeprefix(holder)
    return name.strip("-.")


def _with_neighbours(found: Found, data: bytes, name: Name, place: Place) -> Found:
    is_registry = data[name.start - 2 : name.start] == b"/:"
    if not (is_registry or found.kind == "password"):
        return found
    from roomscan.keys.named import neighbours

    if is_registry:
        return neighbours.with_registry(found, data, name)
    is_literal = data.endswith((b'"', b"'", b"`"), 0, found.offset)
    return neighbours.with_login(found, data, name, place.syntax is Syntax.QUOTED and is_literal)
