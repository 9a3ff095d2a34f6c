"""Extracts a name that is given a value, in settings, prose and source code."""

from collections.abc import Iterable, Iterator

from roomscan.keys.detect.lazy import pattern
from roomscan.keys.detect.named import (
    fields,
    file_kinds,
    finds,
    groups,
    headers,
    holders,
    host_lists,
    manifests,
    names,
    neighbours,
    pairs,
    requests,
    tables,
    ties,
    wording,
)
from roomscan.keys.detect.named.candidate import Candidate, Notation, assigned
from roomscan.keys.detect.named.file_kinds import Syntax, file_kind_of
from roomscan.keys.detect.named.judge import depends_on_login, judge
from roomscan.keys.detect.named.literals import Name, Value, name_ending_at, plain_name
from roomscan.keys.detect.probe import Window
from roomscan.keys.found import Evidence, Found
from roomscan.secret_names import role_of

_BEHIND = 140
_NAMES_TRIED = 3
_LONGEST_HEADING = 2000
_WIDEST_CELL = 60
_WORD_BEFORE = 16

_NAME_IN_CODE = pattern(names.word_in_code() + rb"[\w-]*+")
_NAME = pattern(names.secret_name_near_hit() + rb"(?=[^\w.-])")
_NEXT_TO_VALUE = pattern(rb"""\\?["']?(?: ?=|:) [\\"']*[\w.-]+""")
_SCHEME_AND_TOKEN = pattern(rb"(%s) {1,8}([\w+/=.~:-]{1,4096}+)(?![\x80-\xff])" % headers.SCHEME)
_FIRST_NAME = pattern(rb"\W*+(?:export )?(\w++) ?[:=]")


def after_name(window: Window, end: int) -> Iterable[Found]:
    """In settings, where the hit is the byte after a name."""
    name_end, file_kind = end - 1, file_kind_of(window.source)
    if name_end in window.names_read or fields.is_empty_field(window.data, name_end, file_kind):
        return ()
    window.names_read.add(name_end)
    name = name_ending_at(window.data, name_end)
    if not role_of(name.text) or tables.is_heading(window, name):
        return ()
    may_head_column = window.data.find(b"|", name_end, end + _WIDEST_CELL) >= 0
    if may_head_column and (column := tables.column(window, name)) is not None:
        return column
    if members := _members(window, name):
        return members
    value = pairs.value_of(window.data, name, file_kind.syntax)
    return _keys(window, name, value) if value else ()


def in_prose(window: Window, end: int) -> Iterable[Found]:
    """Where the hit is a sign that one of the last few names may have a value."""
    if fields.is_empty_log_field(window.data, end, file_kind_of(window.source)):
        return ()
    return after_last_names(window, end)


def after_last_names(window: Window, end: int) -> Iterator[Found]:
    """Reads the last names on the hit's line, or if it has none, those on the lines above."""
    data, start = window.data, max(0, end - _BEHIND)
    before = data[start:end].lower()
    line = before.rfind(b"\n", 0, -1) + 1
    mentions = list(_NAME().finditer(before, line)) or list(_NAME().finditer(before, 0, line))
    for mention in reversed(mentions[-_NAMES_TRIED:]):
        name_end = start + mention.end()
        yield from after_name(window, name_end + 1)
        if _NEXT_TO_VALUE().fullmatch(data, name_end, end):
            return


def in_heading(window: Window, end: int) -> Iterator[Found]:
    """Where the hit is the rule under the heading of a Markdown table."""
    rule = window.data.rfind(b"\n", 0, end)
    start = max(window.data.rfind(b"\n", 0, rule) + 1, rule - _LONGEST_HEADING)
    for mention in _NAME().finditer(window.data[start : rule + 1].lower()):
        yield from after_name(window, start + mention.end() + 1)


def within_value(window: Window, end: int) -> Iterable[Found]:
    """In any file, where the hit lies in a value and the name is somewhere before it."""
    source = window.source
    file_kind = file_kind_of(source)
    is_prose = file_kind.syntax is Syntax.PROSE
    if is_prose and fields.is_empty_log_field(window.data, end, file_kind):
        return ()
    if source.zone != "env" and not file_kinds.is_settings(source.path, source.installed):
        return _within_value_in_code(window, end)
    # In other settings, `after_name` reads every name.
    return after_last_names(window, end) if is_prose else ()


def _within_value_in_code(window: Window, end: int) -> Iterable[Found]:
    data, start, file_kind = window.data, max(0, end - _BEHIND), file_kind_of(window.source)
    mentions = list(_NAME_IN_CODE().finditer(data[start:end].lower()))
    for mention in reversed(mentions[-_NAMES_TRIED:]):
        name = name_ending_at(data, start + mention.end())
        if name.end >= end - 1 or not role_of(name.text):
            continue
        if members := _members(window, name):
            return members
        value = pairs.value_of(data, name, file_kind.syntax)
        if value and value.start < end <= value.end + 1:
            if name.end in window.names_read:
                return ()
            window.names_read.add(name.end)
            return _keys(window, name, value)
    return ()


def after_vendor(window: Window, end: int) -> Iterator[Found]:
    """In settings, where the hit lies in a long value, whose name may be a vendor's."""
    data = window.data
    line = data.rfind(b"\n", max(0, end - _BEHIND), end) + 1
    first = _FIRST_NAME().match(data, line, end)
    if first is None or not names.is_vendor(first[1].decode()):
        return
    name = name_ending_at(data, first.end(1))
    value = pairs.value_of(data, name, file_kind_of(window.source).syntax)
    if value is None or value.start in window.tokens:
        return
    if manifests.decoded_near(data, name.start, value.text):
        return  # `manifests` reads it
    candidate = Candidate(Notation.VENDOR_NAME, value.text, file_kind_of(window.source), name.text)
    if found := finds.named_key_of(candidate):
        yield found.placed(offset=value.start)


def _members(window: Window, name: Name) -> list[Found]:
    """The keys in a list or a map that has a plural name."""
    one = groups.singular(name.text)
    if one is None or file_kind_of(window.source).installed:
        return []
    variable = names.shown(plain_name(name.text, file_kind_of(window.source)))
    # Plain `tokens` are as often the addresses of coins.
    weakest = Evidence.GUESS if name.text == "tokens" else Evidence.NAME
    return [
        found._replace(variable=variable, evidence=max(found.evidence, weakest))
        for value in groups.members(window.data, name)
        for found in _keys(window, name._replace(text=one), value)
    ]


def _keys(window: Window, name: Name, value: Value) -> list[Found]:
    """The key that a name and its value make, if they make one, with its surroundings."""
    found = _shaped_token(window, name, value) or _judged(window, name, value)
    if found is None:
        return []
    label = plain_name(name.text, file_kind_of(window.source))
    # In the environment, grants know it by the variable that holds it.
    variable = None if window.source.zone == "env" else names.shown(label)
    found = found._replace(variable=variable)
    if not found.parts or found.evidence is Evidence.SHAPE:
        found = neighbours.with_neighbours(found, window.data, name, file_kind_of(window.source))
    found = requests.with_host(found, window.data)
    found = host_lists.with_listed_hosts(found, window.data, name.start)
    if found.evidence is Evidence.SHAPE:
        return [found]
    return [ties.with_ties(found, window.data)]


def _shaped_token(window: Window, name: Name, value: Value) -> Found | None:
    """The token that the value is already known to be. It gains only a name and a host."""
    token = window.tokens.get(value.start)
    if token is None or token.secret != value.text or token.evidence is not Evidence.SHAPE:
        return None
    return None if neighbours.follows_registry(window.data, name) else token


def _judged(window: Window, name: Name, value: Value) -> Found | None:
    data, file_kind = window.data, file_kind_of(window.source)
    text = _without_scheme(data, name, value)
    if text is None or (window.binary and not text.isascii()):
        return None
    decoded = manifests.decoded_near(data, name.start, text) if file_kind.configures else None
    candidate = assigned(plain_name(name.text, file_kind), decoded or text, file_kind, value.loose)
    if depends_on_login(candidate):
        host, user = neighbours.login_beside(data, name, file_kind)
        candidate = candidate._replace(host=host, user=user)
    # The rest of the context makes no key of what is none, so it is read for a key alone.
    if judge(candidate).evidence is None or finds.is_public_here(window, value.start):
        return None
    if not (candidate.has_vague_name or file_kind.installed):
        candidate = candidate._replace(vendor=holders.vendor_of(data, name, window.source.path))
    found = finds.named_key_of(_in_context(candidate, data, name, is_encoded=bool(decoded)))
    if found is None:
        return None
    return found._replace(parts=(text,) if decoded else ()).placed(offset=value.start)


def _without_scheme(data: bytes, name: Name, value: Value) -> str | None:
    """The value, less a word such as `Token` before it. None if `headers` reads it."""
    if not name.text.lower().endswith(("authorization", "auth", "token")):
        return value.text
    header = _SCHEME_AND_TOKEN().match(data, value.start)
    if header is None:
        return value.text
    return None if header[1] in (b"Bearer", b"bearer", b"Basic") else header[2].decode()


def _in_context(candidate: Candidate, data: bytes, name: Name, is_encoded: bool) -> Candidate:
    before = data[max(0, name.start - _WORD_BEFORE) : name.start]
    is_text_in_settings = candidate.file_kind.configures and not is_encoded
    may_be_wording = is_text_in_settings and wording.may_be_wording(candidate.value)
    return candidate._replace(
        before=before.decode(errors="replace").rpartition(" ")[2].rpartition("\n")[2],
        exported=before.endswith((b"export ", b"$env:")),
        in_description=may_be_wording and wording.is_in_description(data, name),
        among_labels=may_be_wording and wording.is_among_labels(data, name),
    )
