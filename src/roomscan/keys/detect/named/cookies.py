"""Extracts session cookies from a header, a variable, or a file of curl or a test browser."""

from collections.abc import Iterator

from roomscan import services
from roomscan.keys.detect.lazy import pattern
from roomscan.keys.detect.named import finds, names, pairs, requests
from roomscan.keys.detect.named.candidate import Candidate, Notation
from roomscan.keys.detect.named.file_kinds import ENVIRONMENT, Syntax, file_kind_of
from roomscan.keys.detect.named.literals import name_ending_at
from roomscan.keys.detect.probe import Window
from roomscan.keys.found import Found
from roomscan.model import UNKNOWN

# In any other spelling, a session's id is as often that of a chat or a terminal.
NAME = rb"(?:[Cc]ookie|COOKIE|_SESSION|SESSIONID|SESSID|sessionid|connect\.sid)"

_KIND = "session cookie"
_BEHIND = 120
_LONGEST_HEADER = 8192
_NAME = pattern(NAME)
_PAIRS = pattern(rb"""(?:[\w.%-]++=[^\s;"'\\]*+(?:; ?|(?=[\s"'\\]|\Z)))++""")
_PAIR = pattern(rb"([\w.%-]++)=([^\s;]++)")
_FIELD = pattern(rb'"(\w++)": ?"?([^\s",]*+)')
_EXPIRY = pattern(rb'"expir(?:es|y|ationDate)": ?(\d{1,11})')
_ENTRY = pattern(rb"""["']([\w.%-]++)["']: ?["']([^\s"']++)""")
_JAR_LINE = pattern(
    rb"(?:#HttpOnly_)?\.?([\w.-]+)\t\w+\t[^\t\n]*\t\w+\t(\d{1,11})\t([\w.%-]+)\t(\S+)"
)


def confirm(window: Window, end: int) -> Iterator[Found]:
    data = window.data
    mentions = list(_NAME().finditer(data, max(0, end - _BEHIND), end))
    for mention in mentions[-2:]:
        name = name_ending_at(data, mention.end())
        file_kind = file_kind_of(window.source)
        value = pairs.value_of(data, name, file_kind.syntax)
        if value is None or file_kind.installed:
            continue
        # A recorded header's cookie has mostly expired. One that is set as a variable is in use.
        is_set = file_kind.is_trusted and (file_kind.syntax is Syntax.ENV or name.text.isupper())
        whole = Candidate(Notation.COOKIE_VARIABLE, value.text, file_kind, name.text, not is_set)
        for found in _cookies(whole, data, value.start):
            yield requests.with_host(found, data)


def confirm_option(window: Window, end: int) -> Iterator[Found]:
    """curl -b 'name=value'"""
    start = window.data.rfind(b" ", 0, end) + 1
    if window.data.startswith((b'"', b"'"), start):
        start += 1
    if requests.hosts_at(window.data, start):
        file_kind = file_kind_of(window.source)
        whole = Candidate(Notation.COOKIE_VARIABLE, "", file_kind, "cookie", loose=True)
        for found in _cookies(whole, window.data, start):
            yield requests.with_host(found, window.data)


def confirm_jar(window: Window, end: int) -> Iterator[Found]:
    start = window.data.rfind(b"\n", max(0, end - _LONGEST_HEADER), end) + 1
    line = _JAR_LINE().match(window.data, start, end + _LONGEST_HEADER)
    if line is None or window.source.installed:
        return
    host, expires, name, value = (field.decode(errors="replace") for field in line.groups())
    yield from _saved(window, host, int(expires), name, value, line.start(4))


def confirm_saved(window: Window, end: int) -> Iterator[Found]:
    """A browser's cookie as Playwright, Puppeteer and Selenium save it. The hit is its flag."""
    data = window.data
    start = data.rfind(b"{", max(0, end - _LONGEST_HEADER), end)
    stop = data.find(b"}", end, end + _LONGEST_HEADER)
    if min(start, stop) < 0 or window.source.installed:
        return
    fields = {field[1]: field for field in _FIELD().finditer(data, start, stop)}
    host, name, value = (
        fields[field][2].decode(errors="replace") if field in fields else ""
        for field in (b"domain", b"name", b"value")
    )
    expiry = _EXPIRY().search(data, start, stop)
    if value:
        expires, offset = int(expiry[1]) if expiry else 0, fields[b"value"].start(2)
        yield from _saved(window, host.lstrip("."), expires, name, value, offset)


def confirm_map(window: Window, end: int) -> Iterator[Found]:
    """cookies={"session": "…"}"""
    if window.source.installed:
        return
    stop = window.data.find(b"}", end, end + _LONGEST_HEADER)
    for entry in _ENTRY().finditer(window.data, end, stop):
        name, value = entry[1].decode(), entry[2].decode(errors="replace")
        candidate = Candidate(Notation.COOKIE, value, file_kind_of(window.source), name, loose=True)
        yield from _key(candidate, entry.start(2))


def _saved(
    window: Window, host: str, expires: int, name: str, value: str, offset: int
) -> Iterator[Found]:
    if not host:
        return
    for found in _key(Candidate(Notation.COOKIE, value, file_kind_of(window.source), name), offset):
        found = found._replace(host=host).lasting(expires=expires or None)
        yield found.linked(family=f"cookies {host}")


def in_variable(name: str, value: str) -> Found | None:
    mentions = _NAME().finditer(name.encode(errors="replace"))
    if not any(mention.end() == len(name) for mention in mentions):
        return None
    whole = Candidate(Notation.COOKIE_VARIABLE, value, ENVIRONMENT, name)
    found = next(_cookies(whole, value.encode(errors="replace"), 0), None)
    return found.placed(offset=None) if found else None


def _cookies(whole: Candidate, data: bytes, start: int) -> Iterator[Found]:
    """The keys in a value that is one cookie, or else a list of `name=value`."""
    service = services.of_name(whole.name)
    header = _PAIRS().match(data, start, start + _LONGEST_HEADER)
    if header and "cookie" in whole.name.lower() and b"=" in header[0].rstrip(b"=; "):
        for pair in _PAIR().finditer(data, *header.span()):
            name, value = pair[1].decode(), pair[2].decode(errors="replace")
            one = whole._replace(notation=Notation.COOKIE, name=name, value=value)
            yield from _key(one, pair.start(2), service)
    else:
        yield from _key(whole, start, service)


def _key(candidate: Candidate, offset: int, service: str = UNKNOWN) -> Iterator[Found]:
    if found := finds.key_of(candidate, _KIND, service):
        yield found._replace(variable=names.shown(candidate.name)).placed(offset=offset)
