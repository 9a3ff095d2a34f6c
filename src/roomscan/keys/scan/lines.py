"""Gives each find its line and column, and notes the name and the pragma on that line."""

import re

from roomscan.keys.found import Found
from roomscan.keys.scan.escaped import spellings

_PRAGMA = re.compile(rb"(?:#|//|/\*|'|--|;) *pragma: ?(?:allow|white)list[ -]secret")
_NEXT_LINE_PRAGMA = re.compile(
    rb"\s*(?:#|//|/\*|'|--|;|<!--) *pragma: ?(?:allow|white)list[ -]nextline[ -]secret"
)
_LINE_LIMIT = 2000  # how far from a find a pragma is looked for
_ASSIGNMENT = rb"""["']?([A-Za-z_][\w.-]{0,80})["']?[ \t]*(?::=|=>|=|:(?!//))"""
_JUST_BEFORE = re.compile(rb"(?:^|[\s{(,;])" + _ASSIGNMENT + rb"""[ \t]*["'`]?\Z""")
_AT_LINE_START = re.compile(rb"(?:\xef\xbb\xbf)?[\s#-]*(?:export\s+)?" + _ASSIGNMENT)
_NAME_LIMIT = 300  # how far before a find its name is looked for
_CONTINUATION_BYTES = bytes(range(0x80, 0xC0))
_SEARCH_ALLOWANCE = 256 << 20  # bytes searched out of order, after which an entry has no line


def locate(
    data: bytes, finds: list[Found], lines_before: int = 0, columns_before: int = 0
) -> list[Found]:
    """The finds in order, with their places. The data may begin in the midst of a file's line."""
    located = []
    position, line, columns = 0, lines_before + 1, columns_before
    has_pragma = b"pragma:" in data
    for offset, found in sorted(_offsets(data, finds), key=lambda pair: pair[0]):
        if offset >= 0:
            line += data.count(b"\n", position, offset)
            columns = columns_after(data[position:offset], columns)
            position = offset
            found = found.placed(
                line=line,
                column=columns + 1 if found.position.line is None else None,
                quieted=has_pragma and _is_quieted(data, offset),
                assigned_to=_assigned_to(data, offset),
            )
        located.append(found)
    return located


def columns_after(text: bytes, columns_before: int, line_end: bytes = b"\n") -> int:
    """How many characters the last line has, once a text is added to a line that has some."""
    _, has_break, last_line = text.rpartition(line_end)
    # A character that was cut in two has been counted with the text before.
    own = len(last_line.lstrip(_CONTINUATION_BYTES).decode("utf-8-sig", "replace"))
    return own if has_break else columns_before + own


def _offsets(data: bytes, finds: list[Found]) -> list[tuple[int, Found]]:
    line_starts: list[int] = []
    offsets = []
    cursor, allowance = 0, _SEARCH_ALLOWANCE
    for found in finds:
        offset = -1
        if found.position.offset is not None:
            offset = found.position.offset
        elif found.position.line is not None:
            line_starts = line_starts or [0, *(end.end() for end in re.finditer(b"\n", data))]
            offset = line_starts[min(found.position.line, len(line_starts)) - 1]
        elif allowance > 0:
            for text in filter(None, (found.position.near, *found.values, *spellings(found))):
                needle = text.encode(errors="replace")
                # Stores list entries in file order, so searching on keeps this linear.
                offset = data.find(needle, cursor)
                if offset < 0:
                    offset = data.find(needle)
                    allowance -= len(data)
                if offset >= 0:
                    cursor = offset
                    break
        offsets.append((offset, found))
    return offsets


def _assigned_to(data: bytes, offset: int) -> str | None:
    """The name that is given the value at this offset, or a longer value round it such as a URL."""
    _, has_break, before = data[max(0, offset - _NAME_LIMIT) : offset].rpartition(b"\n")
    named = _JUST_BEFORE.search(before)
    if not named and (has_break or offset <= _NAME_LIMIT):
        named = _AT_LINE_START.match(before)
    return named[1].decode() if named else None


def _is_quieted(data: bytes, offset: int) -> bool:
    end = data.find(b"\n", offset, offset + _LINE_LIMIT)
    if _PRAGMA.search(data, offset, end if end >= 0 else offset + _LINE_LIMIT):
        return True
    line_break = data.rfind(b"\n", max(0, offset - _LINE_LIMIT), offset)
    if line_break < 0:
        return False
    above = data.rfind(b"\n", max(0, line_break - _LINE_LIMIT), line_break) + 1
    return _NEXT_LINE_PRAGMA.match(data, above, line_break) is not None
