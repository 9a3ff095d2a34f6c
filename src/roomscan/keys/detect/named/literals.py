"""Names and literal values as they are written: quoted, one word, or the rest of a line."""

import re
from typing import NamedTuple

from roomscan.keys.detect.lazy import pattern
from roomscan.keys.detect.named.file_kinds import FileKind, Syntax

BEHIND = 120
AHEAD = 8192
NAME_BYTES = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"
CLOSE = rb"""(?:\\{0,3}["'`]|\*\*)?\]?"""

_QUOTINGS = (
    rb"""(?:"{3}|'{3})\s*+([^"']*+)(?:"{3}|'{3})""",
    rb'"((?:[^"\\\n]|\\.)*+)"',
    rb"'((?:[^'\n]|'')*+)'",
    rb"`([^`\n]*+)`",
    rb"\xe2\x80[\x98\x9c]([^\xe2\n]*+)\xe2\x80[\x99\x9d]",  # a word processor's
    # A string inside a JSON string, inside two of them, and inside an attribute.
    rb'\\"((?:[^"\\\n]|\\[^"])*+)\\"',
    rb'\\{3}"([^"\\\n]*+)\\{3}"',
    rb"&quot;([^&\n]*+)&quot;",
)
_QUOTED = pattern(rb"(?:[bruLN@]|br|rb)?(?:%s)" % b"|".join(_QUOTINGS))
_ESCAPE = pattern(r"""\\(["\\/])""")
_JOINED = pattern(rb"""[ ]?(?:\+ ?[A-Za-z_$]|% ?[\w(]|\.(?:format|join|concat)\()""")
_REST_OF_LINE = pattern(rb"((?:[^\s]|[ \t]{1,80}+(?![#\s]|; ))*+)")
_WORD = pattern(rb"""((?:\$\{[^}\n]{0,200}\}|\$|[^\s"'`;&<>$\\\x00]++)*+)""")


class Name(NamedTuple):
    text: str
    start: int
    end: int


class Value(NamedTuple):
    text: str
    start: int
    end: int
    loose: bool = False  # the two may only happen to stand together


def name_ending_at(data: bytes, end: int) -> Name:
    before = data[max(0, end - BEHIND) : end]
    rest = before.rstrip(NAME_BYTES)
    start = end - len(before) + len(rest)
    if rest.endswith(b"\\") and data[start : start + 1] in (b"n", b"r", b"t"):
        start += 1
    return Name(data[start:end].decode(), start, end)


def plain_name(written: str, file_kind: FileKind) -> str:
    """A name without what the notation puts round it, such as `--`, `-D` or `self.`."""
    if written.startswith("-D"):
        return written[2:]
    if file_kind.syntax is Syntax.QUOTED:
        for holder in ("self.", "this.", "process.env."):
            written = written.removeprefix(holder)
    return written.strip("-.")


def matched(match: re.Match[bytes] | None) -> Value | None:
    if match is None or match.lastindex is None:
        return None
    group = match.lastindex
    return Value(match[group].decode(errors="replace").strip(), *match.span(group))


def loosely(value: Value | None, loose: bool = True) -> Value | None:
    return value._replace(loose=True) if value and loose else value


def quoted_at(data: bytes, start: int) -> Value | None:
    match = _QUOTED().match(data, start, start + AHEAD)
    value = matched(match)
    if match is None or value is None:
        return None
    if "\\" in value.text and data[match.end() - 1] == ord('"'):
        value = value._replace(text=_ESCAPE().sub(r"\1", value.text))
    return loosely(value, _JOINED().match(data, match.end()) is not None)


def rest_of_line(data: bytes, start: int) -> Value | None:
    return matched(_REST_OF_LINE().match(data, start, start + AHEAD))


def word_at(data: bytes, start: int) -> Value | None:
    value = matched(_WORD().match(data, start, start + AHEAD))
    if value is None or "(" in value.text or "{" in value.text:
        return value
    return value._replace(text=value.text.rstrip(",.)]}"))
