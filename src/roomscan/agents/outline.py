"""Where each value stands in JSON or TOML text, which the parsers do not keep."""

import bisect
import contextlib
import json
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

Name = str | int  # a number picks an item of a list
Names = tuple[Name, ...]

_STRING = "|".join(
    (r'"{3}(?:[^"\\]|\\.|"(?!""))*+"{3,5}', r"'{3}.*?'{3,5}", r'"(?:[^"\\]|\\.)*+"', r"'[^']*+'")
)
_WORD = re.compile(rf"{_STRING}|[\w$-]++", re.DOTALL)
_SCALAR = re.compile(rf"{_STRING}|[\w:.+-]++(?: \d[\w:.+-]*+)?", re.DOTALL)
_GAP = re.compile(r"(?:\s++|(?:#|//)[^\n]*+|/\*.*?\*/)*+", re.DOTALL)


class Span(NamedTuple):
    """Positions in the text. For a TOML table, those of its header."""

    start: int  # of the name; of the value in a list
    value: int
    end: int
    comma: int | None = None  # the one that follows it


class Outline:
    """The positions of the values in a text that a parser has already accepted."""

    def __init__(self, text: str) -> None:
        self.spans: dict[Names, Span] = {}
        self.headers: list[int] = []
        self._text, self._position = text, 0
        self._starts: dict[Names, int] = {}  # also of implied tables, and of list items by text
        self._mentions: dict[Name, list[int]] = defaultdict(list)
        self._breaks = [match.start() for match in re.finditer("\n", text)]
        # At syntax that this reader does not know it stops, and keeps the positions so far.
        with contextlib.suppress(SyntaxError, RecursionError):
            self._document()

    def line(self, names: Sequence[Name]) -> int | None:
        """The line of the last name that is there: within the one before it, or else after it."""
        position = None
        for depth, name in enumerate(names, 1):
            mentions = self._mentions.get(name, [])
            after = bisect.bisect_left(mentions, position or 0)
            nearest = mentions[after] if after < len(mentions) else position
            position = self._starts.get(tuple(names[:depth]), nearest)
        return None if position is None else bisect.bisect_left(self._breaks, position) + 1

    def _document(self) -> None:
        if self._next() == "{":
            self._value((), self._position)
            return
        table: Names = ()
        lengths: dict[Names, int] = {}
        while self._next():
            start = self._position
            if not self._take("["):
                self._setting(table)
                continue
            table = self._header(lengths)
            self._note(table, start)
            self.headers.append(start)
            self.spans[table] = Span(start, start, self._position)

    def _header(self, lengths: dict[Names, int]) -> Names:
        """The table that a TOML header opens. `lengths` counts the items of each [[list]]."""
        is_item = self._take("[")
        *outer, last = self._names()
        table: Names = ()
        for name in outer:
            table = (*table, name)
            if table in lengths:
                table = (*table, lengths[table] - 1)
        table = (*table, last)
        if is_item:
            lengths[table] = lengths.get(table, 0) + 1
            table = (*table, lengths[table] - 1)
        self._take("]]" if is_item else "]")
        return table

    def _setting(self, table: Names) -> None:
        start = self._position
        at = (*table, *self._names())
        if not (self._take("=") or self._take(":")):
            raise SyntaxError
        self._value(at, start)

    def _value(self, at: Names, start: int) -> None:
        self._note(at, start)
        self._next()
        value = self._position
        if self._take("{"):
            while not self._take("}"):
                self._setting(at)
        elif self._take("["):
            index = 0
            while not self._take("]"):
                self._value((*at, index), self._position)
                index += 1
        else:
            text = self._text_of(_SCALAR)
            self._starts.setdefault((*(at[:-1] if type(at[-1]) is int else at), text), value)
        end = self._position
        self.spans[at] = Span(start, value, end, self._position - 1 if self._take(",") else None)

    def _names(self) -> list[str]:
        names = [self._text_of(_WORD)]
        while self._take("."):
            names.append(self._text_of(_WORD))
        return names

    def _note(self, at: Names, start: int) -> None:
        while at and at not in self._starts:
            self._starts[at], at = start, at[:-1]

    def _text_of(self, pattern: re.Pattern[str]) -> str:
        self._next()
        match = pattern.match(self._text, self._position)
        if not match:
            raise SyntaxError
        self._position = match.end()
        text = match[0][1:-1] if match[0][0] in "\"'" else match[0]
        if "\\" in text:
            with contextlib.suppress(ValueError):
                text = json.loads(match[0])
        self._mentions[text].append(match.start())
        return text

    def _next(self) -> str:
        """Moves past spaces and comments, and gives the character there."""
        gap = _GAP.match(self._text, self._position)
        self._position = gap.end() if gap else self._position
        return self._text[self._position : self._position + 1]

    def _take(self, mark: str) -> bool:
        self._next()
        found = self._text.startswith(mark, self._position)
        if found:
            self._position += len(mark)
        return found
