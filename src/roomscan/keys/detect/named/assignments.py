"""Confirms a name that is given a value."""

from collections.abc import Iterator

from roomscan import services
from roomscan.keys.detect.lazy import pattern
from roomscan.keys.detect.named import (
    file_kinds,
    groups,
    hopeless,
    manifests,
    names,
    neighbours,
    pairs,
    requests,
    secrecy,
    tables,
    ties,
    wording,
)
from roomscan.keys.detect.named.file_kinds import FileKind, Syntax
from roomscan.keys.detect.named.literals import Name, Value, name_ending_at
from roomscan.keys.detect.named.names import KEYWORD
from roomscan.keys.detect.probe import Window
from roomscan.keys.detect.strength import Strength, strength_of
from roomscan.keys.found import Evidence, Found
from roomscan.secret_names import Role, role_of

_BEHIND = 140
_NAMES_TRIED = 3
_NEARBY = 2000
_WIDEST_CELL = 60
_MOST_PLAIN_KEYS = 3
_MOST_NUMBERS = 3
_NUMBERED_ENTRY = pattern(rb'": ?\d+[,}\s]')
_REST_OF_NAME = pattern(KEYWORD + rb"[\w-]*+")
_NAME = pattern(names.NAME + rb"(?=[^\w.-])")
_NEXT_TO_VALUE = pattern(rb"""\\?["']?(?: ?=|:) [\\"']*[\w.-]+""")
_LAST_WORD = pattern(rb""""? ?[:=] ?"?([^\s"]++)(?:",?)?\r?\n""")
_SCHEME = pattern(
    rb"(?i)(bearer|basic|token|bot|api-?key|key|ssws|splunk|oauth) {1,8}([\w+/=.~:-]{1,4096}+)"
    rb"(?![\x80-\xff])"
)


def after_name(window: Window, end: int) -> Iterator[Found]:
    """In settings, where the hit is the byte after a name."""
    if end - 1 in window.names_read or hopeless.is_name(window, end - 1):
        return
    window.names_read.add(end - 1)
    if _is_claimed(window, end - 1):
        return
    name = name_ending_at(window.data, end - 1)
    if not role_of(name.text) or tables.is_heading(window, name):
        return
    after = window.data[name.end : end + _WIDEST_CELL]
    if b"|" in after and (column := tables.column(window, name)) is not None:
        yield from column
        return
    file_kind = file_kinds.file_kind_of(window.source)
    if members := _members(window, name, file_kind):
        yield from members
    elif value := pairs.value_of(window.data, name, file_kind.syntax):
        yield from _judged(window, name, value, file_kind)


def _is_claimed(window: Window, name_end: int) -> bool:
    """Most names in a store are followed by a value that its parser has already taken."""
    rest = window.notes.claimed and _LAST_WORD().match(window.data, name_end)
    return rest[1].decode(errors="replace") in window.notes.claimed if rest else False


def in_prose(window: Window, end: int) -> Iterator[Found]:
    """Where the hit is a sign that one of the last few names may have a value."""
    if hopeless.is_value(window, end):
        return
    start = max(0, end - _BEHIND)
    mentions = list(_NAME().finditer(window.data[start:end].lower()))
    for mention in reversed(mentions[-_NAMES_TRIED:]):
        name_end = start + mention.end()
        yield from after_name(window, name_end + 1)
        if _NEXT_TO_VALUE().fullmatch(window.data, name_end, end):
            return


def in_heading(window: Window, end: int) -> Iterator[Found]:
    """Where the hit is the rule under the heading of a Markdown table."""
    rule = window.data.rfind(b"\n", 0, end)
    start = max(window.data.rfind(b"\n", 0, rule) + 1, rule - _NEARBY)
    for mention in _NAME().finditer(window.data[start : rule + 1].lower()):
        yield from after_name(window, start + mention.end() + 1)


def within_value(window: Window, end: int) -> Iterator[Found]:
    """In source code, where the hit lies in a value and the name is somewhere before it."""
    source, data, start = window.source, window.data, max(0, end - _BEHIND)
    if source.zone == "env" or file_kinds.is_settings(source.path, source.installed):
        if file_kinds.is_prose(source):
            yield from in_prose(window, end)
        return  # `after_name` reads it
    if hopeless.is_value(window, end):
        return
    mentions = list(_REST_OF_NAME().finditer(data[start:end].lower()))
    for mention in reversed(mentions[-_NAMES_TRIED:]):
        name = name_ending_at(data, start + mention.end())
        if name.end >= end - 1 or not role_of(name.text):
            continue
        file_kind = file_kinds.file_kind_of(source)
        if members := _members(window, name, file_kind):
            yield from members
            return
        value = pairs.value_of(data, name, file_kind.syntax)
        if value and value.start < end <= value.end + 1:
            if name.end not in window.names_read:
                window.names_read.add(name.end)
                yield from _judged(window, name, value, file_kind)
            return


def _members(window: Window, name: Name, file_kind: FileKind) -> list[Found]:
    one = groups.singular(name.text)
    if one is None or file_kind.installed:
        return []
    variable = names.shown(_label(name.text, file_kind))
    # Plain `tokens` are as often the addresses of coins.
    weakest = Evidence.GUESS if name.text == "tokens" else Evidence.NAME
    return [
        found._replace(variable=variable, evidence=max(found.evidence, weakest))
        for value in groups.members(window.data, name)
        for found in _judged(window, name._replace(text=one), value, file_kind)
    ]


def _judged(window: Window, name: Name, value: Value, file_kind: FileKind) -> Iterator[Found]:
    data, text, label = window.data, value.text, _label(name.text, file_kind)
    if text in window.notes.claimed:
        return
    # In the environment, grants know it by the variable that holds it.
    variable = None if window.source.zone == "env" else names.shown(label)
    token = window.tokens.get(value.start)
    is_settled = token and token.secret == text and token.evidence is Evidence.SHAPE
    if token and is_settled and token.formerly is None and not data.endswith(b"/:", 0, name.start):
        # Only a registry's line would say more.
        yield requests.with_host(token._replace(variable=variable), data)
        return
    if (window.binary and not text.isascii()) or _is_record_field(data, name, file_kind):
        return
    if data.endswith((b"checksum/", b"alt=media&"), 0, name.start) or _is_index(data, value):
        return  # Helm's digest of a Secret, or a Firebase link that is made to be shared
    if label.lower().endswith(("authorization", "auth", "token")) and (
        header := _SCHEME().match(data, value.start)
    ):
        if header[1] in (b"Bearer", b"bearer", b"Basic"):
            return  # the probe for headers reads it
        text = header[2].decode()
    decoded = manifests.decoded_near(data, name.start, text) if file_kind.configures else None
    found = secrecy.pair(label, decoded or text, file_kind, value.loose)
    if found is None and secrecy.is_left_unchanged(text, file_kind) and not value.loose:
        yield from _left_unchanged(data, name, value, file_kind)
    if found is None or secrecy.is_public_here(window, value.start):
        return
    if not decoded and file_kind.configures:
        in_doubt = value.loose or file_kind.illustrates or text != value.text
        if wording.is_wording(data, name, text, in_doubt):
            return
        if strength_of(text) < Strength.DOUBTFUL and wording.is_description(data, name):
            file_kind = FileKind(Syntax.PROSE, configures=False)
            if (found := secrecy.pair(label, text, file_kind, loose=True)) is None:
                return
    found = found._replace(parts=(text,) if decoded else (), variable=variable).placed(
        offset=value.start
    )
    if _is_script_variable(data, name, value, file_kind):
        found = found._replace(evidence=Evidence.NAME)
    if not decoded:
        found = _with_neighbours(found, data, name, file_kind)
    # Code and JSON often map names to themselves.
    if text != label or found.host or found.principal or file_kind.syntax is not Syntax.QUOTED:
        hopeless.note_found(window, text)
        yield ties.with_ties(requests.with_host(found, data), data)


def _left_unchanged(data: bytes, name: Name, value: Value, file_kind: FileKind) -> Iterator[Found]:
    if role_of(name.text) is Role.PASSWORD:
        evidence = secrecy.evidence_if_unchanged(value.text)
        found = Found(services.of_name(name.text), "password", value.text, evidence=evidence)
        found = found._replace(variable=names.shown(name.text), formerly=()).placed(
            offset=value.start
        )
        found = _with_neighbours(found, data, name, file_kind)
        if secrecy.is_real_host(found.host):
            yield found


def _is_script_variable(data: bytes, name: Name, value: Value, file_kind: FileKind) -> bool:
    """`export NAME=value` in a script does what a line of an env file does."""
    if (
        file_kind.syntax is not Syntax.SHELL
        or file_kind.installed
        or file_kind.illustrates
        or value.loose
    ):
        return False
    is_clear = role_of(name.text) not in (Role.KEY, Role.MENTION)
    is_variable = name.text.isupper() or data.endswith((b"export ", b"$env:"), 0, name.start)
    return is_clear and is_variable


def _is_index(data: bytes, value: Value) -> bool:
    """In a vocabulary, `"password": 21218` is one of many words with a number."""
    if not (value.text.isdigit() and data.endswith((b'":', b'": '), 0, value.start)):
        return False
    around = data[max(0, value.start - _BEHIND) : value.end + _BEHIND]
    return len(_NUMBERED_ENTRY().findall(around)) > _MOST_NUMBERS


def _is_record_field(data: bytes, name: Name, file_kind: FileKind) -> bool:
    """A plain `key` that recurs indexes a list of records."""
    if name.text.lower() != "key" or file_kind.syntax is Syntax.ENV:
        return False
    if data.startswith((b" is ", b" was "), name.end):
        return False
    field = data[name.start : name.end + 2]
    return data.count(field, max(0, name.start - _NEARBY), name.end + _NEARBY) > _MOST_PLAIN_KEYS


def _label(name: str, file_kind: FileKind) -> str:
    if name.startswith("-D"):
        return name[2:]
    if file_kind.syntax is Syntax.QUOTED:
        for holder in ("self.", "this.", "process.env."):
            name = name.removeprefix(holder)
    return name.strip("-.")


def _with_neighbours(found: Found, data: bytes, name: Name, file_kind: FileKind) -> Found:
    is_registry = data[name.start - 2 : name.start] == b"/:"
    if not (is_registry or found.kind == "password"):
        return found
    if is_registry:
        return neighbours.with_registry(found, data, name)
    is_literal = data.endswith((b'"', b"'", b"`"), 0, found.position.offset)
    return neighbours.with_login(
        found, data, name, file_kind.syntax is Syntax.QUOTED and is_literal
    )
