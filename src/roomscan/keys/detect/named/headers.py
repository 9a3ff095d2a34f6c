"""Extracts Bearer and Basic credentials, as an Authorization header carries them."""

import binascii
from collections.abc import Iterator

from roomscan import services
from roomscan.keys.detect.lazy import pattern
from roomscan.keys.detect.named import file_kinds, finds, names, requests, ties, values
from roomscan.keys.detect.named.candidate import Candidate, Notation
from roomscan.keys.detect.named.file_kinds import FileKind
from roomscan.keys.detect.named.neighbours import shown_user
from roomscan.keys.detect.probe import Window
from roomscan.keys.found import Found
from roomscan.model import UNKNOWN

# The words that stand before a credential in such a header.
SCHEME = rb"(?i:bearer|basic|token|bot|api-?key|key|ssws|splunk|oauth)"

_MATCHED = 8  # bytes of the credential that the probe has seen
_NEARBY = 200
_LONGEST_SCHEME = 12
_CREDENTIAL = pattern(rb"[\w+/=.~|:%-]{8,8192}")
_URL = pattern(rb"https?://([\w.-]+\.\w+)(?![\w.-]|[^\s/]*@)")
_NAME = pattern(rb"""([A-Za-z_][\w.-]{0,80})["']? ?[:=] ?["']?\w+ \Z""")


def confirm(window: Window, end: int) -> Iterator[Found]:
    data, start = window.data, end - _MATCHED
    match = _CREDENTIAL().match(data, start)
    if match is None:
        return
    text, file_kind = match[0].decode().rstrip(".:"), file_kinds.file_kind_of(window.source)
    if data[max(0, start - _LONGEST_SCHEME) : start].rstrip(b"\"' +").endswith(b"Basic"):
        found = _basic(text, file_kind)
    else:
        is_header = b"uthorization" in data[max(0, start - 40) : start]
        found = finds.key_of(
            Candidate(Notation.BEARER, text, file_kind, loose=not is_header), "bearer token"
        )
    if found is None:
        return
    name = _NAME().search(data, max(0, start - 100), start)
    variable = names.shown(name[1].decode()) if name and window.source.zone != "env" else None
    on_line = _hosts_on_line(data, start, match.end())
    service = services.of_host(on_line[0]).service if len(on_line) == 1 else UNKNOWN
    if service == UNKNOWN and variable:
        service = services.of_name(variable)
    found = found._replace(service=service, variable=variable).placed(offset=start)
    hosts = requests.hosts_at(data, start) or (on_line if len(on_line) == 1 else [])
    yield ties.with_ties(requests.sent_to(found, hosts), data)


def _basic(encoded: str, file_kind: FileKind) -> Found | None:
    try:
        login = binascii.a2b_base64(encoded + "==").decode()
    except ValueError:
        return None
    user, colon, password = login.strip().partition(":")
    if not (colon and login.strip().isprintable()) or values.is_placeholder(encoded):
        return None
    if len(password) < 2:
        user, password = "", user  # an API key as the user name
    found = finds.key_of(Candidate(Notation.BASIC, password, file_kind), "password")
    return found and found._replace(parts=(encoded,), principal=shown_user(user, password))


def _hosts_on_line(data: bytes, start: int, end: int) -> list[str]:
    before = data[max(0, start - _NEARBY) : start].replace(b"\\\n", b" ").rpartition(b"\n")[2]
    after = data[end : end + _NEARBY].replace(b"\\\n", b" ").partition(b"\n")[0]
    return sorted({host.decode() for host in _URL().findall(before + b" " + after)})
