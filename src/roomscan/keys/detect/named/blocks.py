"""The structure round a setting, read from indentation and brackets in any format."""

import codecs
import itertools
from collections.abc import Iterable, Iterator

from roomscan.keys.detect.lazy import pattern

_NEARBY = 600
_REACH = 8192
_LONGEST_HEADING = 120

_BRACKET = pattern(rb"[{}()<>\n]")
# In reversed text: an opening brace, but not one that ends a string as in `"s3":{`.
_OPENING = rb"""(?<![,;)][`'"])\{"""
# In reversed text: a run of closed objects with none inside them, or else one brace.
_BRACE = pattern(rb"(?P<objects>(?:\}[^{}]*+%s[^{}]*+)++)|\}|%s" % (_OPENING, _OPENING))
_PARENTHESIS = pattern(rb"[()]")
_BEFORE_NAME = (b"", b"export", b"define('", b"define(", b"ENV")
_SECTION = pattern(rb"\n\[+([^\]\n]{1,100})\]+[ \t]*[\r\n#;]")
_PARENT = pattern(rb"""["':]?([\w.-]{1,100})["']?(?::| ?=> ?\[)(?: &\w+| #.*)?""")
_BEFORE_BRACE = pattern(rb"""(?<![\w.-])([\w.-]++)["']?\s{0,8}(?:=>|[:=])?\s{0,8}\Z""")
_BEFORE_FIRST_HOST = pattern(
    rb"""\r?\n(?:(?<=:\n) *+-|(?<=:\r\n) *+-|(?<=\[\n) *+|(?<=\[\r\n) *+)"""
    rb"""(?= ?["']?(?:\w++://)?[\w-]++(?:\.[\w-]++)++(?::\d++)?/?["']?,?\r?\n)"""
)
_COMMENT = pattern(rb"\s*(?:#|//|;|\*)")


def block_at(data: bytes, position: int, across_gaps: bool = False) -> bytes:
    """The settings that belong together with the one at a position.

    They are its paragraph, or with `across_gaps` its whole map or section.
    """
    reach = _REACH if across_gaps else _NEARBY
    floor = max(0, position - reach)
    above = _lines(data[floor:position])
    below = _lines(data[position : position + reach])
    left, right = above.pop(), below.pop(0)
    if left.strip(b" \t\"'<$-") not in _BEFORE_NAME:
        return _BRACKET().split(left)[-1] + _BRACKET().split(right)[0]
    # A line at either edge may be cut short.
    if floor > 0:
        above = above[1:]
    if position + reach < len(data):
        below = below[:-1]
    if across_gaps:
        above, below = _without_gaps(above), _without_gaps(below)
    line = left + right
    starts_item = line.lstrip().startswith(b"- ") and b"=" not in line
    if starts_item:
        return b"\n".join([line, *_siblings(below, _indent(line) + 2, upward=False)])
    earlier = _siblings(reversed(above), _indent(line), upward=True)
    later = _siblings(below, _indent(line), upward=False)
    return b"\n".join(itertools.chain(earlier, [line], later))


def _lines(text: bytes) -> list[bytes]:
    """In these, the first host of a list that begins on the next line stands beside its name."""
    return _BEFORE_FIRST_HOST().sub(b"", text).split(b"\n")


def _without_gaps(lines: list[bytes]) -> list[bytes]:
    return [line for line in lines if line.strip()[:1] not in (b"", b"#", b";")]


def open_call(data: bytes, position: int) -> int | None:
    """Where the parenthesis of the innermost call round a position opens, if it is near."""
    closed = 0
    for sign in _PARENTHESIS().finditer(data[max(0, position - _NEARBY) : position][::-1]):
        if sign[0] == b")":
            closed += 1
        elif closed:
            closed -= 1
        else:
            return position - sign.end()
    return None


def _indent(line: bytes) -> int:
    return len(line) - len(line.lstrip())


def _siblings(lines: Iterable[bytes], depth: int, upward: bool) -> Iterator[bytes]:
    for line in lines:
        text, indent = line.strip(), _indent(line)
        if upward and text.startswith(b"- ") and indent + 2 == depth:
            yield line
        if not text or indent < depth or (indent == depth and text.startswith((b"[", b"---"))):
            return
        if indent == depth and not text.startswith((b"#", b";", b"//")):
            yield line


def headings(data: bytes, position: int) -> tuple[str, ...]:
    """The names of the sections, maps and objects that hold a position, the innermost first."""
    above = data[max(0, position - _REACH) : position].removeprefix(codecs.BOM_UTF8)
    above = b"\n" + above.rpartition(b"\n---")[2]
    found = [*_open_braces(above), *_parents_by_indentation(above)]
    if section := _SECTION().match(above, max(0, above.rfind(b"\n["))):
        found.append(section[1])
    return tuple(name.decode(errors="replace") for name in found)


def _open_braces(above: bytes) -> Iterator[bytes]:
    closed = 0
    for brace in _BRACE().finditer(above[::-1]):
        if brace["objects"]:
            continue
        if brace[0] == b"}":
            closed += 1
        elif closed:
            closed -= 1
        else:
            end = len(above) - brace.end()
            if name := _BEFORE_BRACE().search(above, max(0, end - _LONGEST_HEADING), end):
                yield name[1]


def _parents_by_indentation(above: bytes) -> Iterator[bytes]:
    end = above.rfind(b"\n")
    depth = _indent(above[end + 1 :])
    while depth and end > 0:
        start = above.rfind(b"\n", 0, end)
        line, end = above[start + 1 : end], start
        text = line.strip()
        if text and _indent(line) < depth and not text.startswith((b"#", b";")):
            depth = _indent(line)
            if parent := _PARENT().fullmatch(text.removeprefix(b"- ")):
                yield parent[1]


def is_commented(data: bytes, offset: int) -> bool:
    start = data.rfind(b"\n", max(0, offset - _NEARBY), offset) + 1
    return offset - start < _NEARBY and _COMMENT().match(data, start, offset) is not None
