"""Extracts a netrc entry from another file, such as the script that writes it."""

from collections.abc import Iterator

from roomscan import services
from roomscan.keys.detect import user_names
from roomscan.keys.detect.lazy import pattern
from roomscan.keys.detect.named import finds, neighbours, ties
from roomscan.keys.detect.named.candidate import Candidate, Notation
from roomscan.keys.detect.named.file_kinds import file_kind_of
from roomscan.keys.detect.probe import Window
from roomscan.keys.found import Found

_LONGEST_ENTRY = 600
# Between two words: space, an escaped line break, or what joins one `echo` to the next.
_GAP = rb"""(?:["']? ?>>? ?\S++[\s&;\\]*+echo (?:-e )?["']?|\s|\\[nt]|\\\r?\n)++"""
_WORD = rb"""(?:"[^"\n]*+"|[^\s"'\\]++)"""
_ENTRY = pattern(
    rb"machine (?P<host>[\w.-]++)(?::\d+)?%(gap)s"
    rb"(?:(?:(?:login|user) (?P<user>%(word)s)|(?:port|account|protocol) %(word)s)%(gap)s){0,4}"
    rb"password (?P<password>%(word)s)(?:%(gap)slogin (?P<later_user>%(word)s))?"
    % {b"gap": _GAP, b"word": _WORD}
)


def confirm(window: Window, end: int) -> Iterator[Found]:
    """The hit is `machine` and a host."""
    data = window.data
    start = data.rfind(b"machine ", max(0, end - _LONGEST_ENTRY), end)
    entry = _ENTRY().match(data, start, start + _LONGEST_ENTRY) if start >= 0 else None
    if entry is None:
        return
    host, password = entry["host"].decode(), _text(entry["password"])
    user = _text(entry["user"] or entry["later_user"] or b"")
    kind, secret = "password", password
    if user_names.is_token(user, password):
        kind, secret = "token", user
    candidate = Candidate(Notation.NETRC, secret, file_kind_of(window.source))
    if found := finds.key_of(candidate, kind, services.of_host(host).service):
        found = found._replace(
            host=None if secret in host else host, principal=neighbours.shown_user(user, secret)
        )
        yield ties.with_ties(found.placed(offset=entry.start("password")), data)


def _text(word: bytes) -> str:
    return word.strip(b'"').decode(errors="replace")
