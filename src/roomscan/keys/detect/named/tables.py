"""Extracts secrets under a column's heading: in a CSV export, or in a Markdown table."""

import csv
import functools
import itertools
import re
from collections.abc import Iterable, Iterator

from roomscan import services
from roomscan.keys.detect.first_pass import FirstPass
from roomscan.keys.detect.lazy import pattern
from roomscan.keys.detect.named import file_kinds, finds, names, neighbours, ties
from roomscan.keys.detect.named.candidate import assigned
from roomscan.keys.detect.named.file_kinds import FileKind
from roomscan.keys.detect.named.literals import Name
from roomscan.keys.detect.probe import Probe, Window
from roomscan.keys.found import Found
from roomscan.model import UnreadableError
from roomscan.rulebook import listed
from roomscan.secret_names import Role, role_of

_LONGEST_HEADING = 2000
_HEAD = 4096
_TOP_ROWS = 30
_MOST_LAYOUTS = 64
_ADDRESS_TITLES = ("url", "uri", "website")
_DELIMITERS = ",;\t|"
_MARKDOWN_BODY = pattern(rb" *\|?(?: *:?-+:? *\|)+[ :-]*\r?\n((?:[^\n|]*+\|[^\n]*+\n?)++)")
_LINE = pattern(rb"[^\r\n]+")
_URL_HOST = pattern(r"(?:\w+://)?([\w-]+(?:\.[\w-]+)+)(?:[:/?][^@]*)?")


def is_heading(window: Window, name: Name) -> bool:
    """Whether a name stands in the heading row of a CSV file."""
    if name.start > _HEAD or not file_kinds.is_table(window.source.path):
        return False
    row = _heading_row(window.data[:_HEAD])
    return row is not None and row.start() <= name.start < row.end()


@functools.lru_cache(maxsize=4)
def _heading_row(head: bytes) -> re.Match[bytes] | None:
    """The row that names a column of secrets. Titles, notes and group headings may be above it."""
    rows, cells = _top_rows(head)
    headings = [at for at in range(len(rows)) if _may_be_heading(cells, at)]
    # A title or a group heading may name a secret too, and fills fewer cells.
    return rows[max(headings, key=lambda at: len(cells[at]))] if headings else None


@functools.lru_cache(maxsize=4)
def _top_rows(head: bytes) -> tuple[list[re.Match[bytes]], list[set[str]]]:
    """The first whole rows of a file, and the different cells of each."""
    rows = list(itertools.islice(_LINE().finditer(head), _TOP_ROWS))
    if len(rows) > 1 and rows[-1].end() == _HEAD:
        rows.pop()
    return rows, [set(_titles(_text(row[0]))) - {""} for row in rows]


def _text(row: bytes) -> str:
    return row.decode("utf-8-sig", "replace")


def _may_be_heading(rows: list[set[str]], at: int) -> bool:
    """`rows` holds the different cells of each row."""
    row = rows[at]
    if not any(map(_holds_secrets, row)):
        return False
    if len(row) == 1:
        is_only_column = all(len(other) <= 1 for other in rows)
        return is_only_column or row <= listed("password")
    if any(_plain_title(cell) in listed("users") for cell in row):
        return True
    # Well below a row that is as full, `password` is a value in some other table.
    return all(len(above) < len(row) for above in rows[: max(0, at - 1)])


def _plain_title(title: str) -> str:
    """`username`, for `login_username` and `User Name` alike."""
    return "".join(services.words(title)).removeprefix("login") or "login"


def _delimiter(heading: str) -> str:
    return max(_DELIMITERS, key=heading.count)


def _titles(heading: str) -> list[str]:
    return _cells(heading, _delimiter(heading))


def column(window: Window, name: Name) -> list[Found] | None:
    """What stands under a name in a Markdown table, or None if the name heads no column."""
    data = window.data
    end = data.find(b"\n", name.end, name.end + _LONGEST_HEADING) + 1
    body = _MARKDOWN_BODY().match(data, end) if end else None
    if body is None:
        return None
    heading = data[data.rfind(b"\n", 0, name.start) + 1 : end].decode("utf-8-sig", "replace")
    file_kind = file_kinds.file_kind_of(window.source)
    return list(_secrets(window, name.text, heading, body.span(1), file_kind))


class CsvReader:
    """Reads one CSV file, window by window, and remembers the headings that it has passed."""

    def __init__(self, head: bytes) -> None:
        """`head` is the start of the file."""
        head = head[:_HEAD]
        self._first = _heading_row(head)
        self._fullest = max(map(len, _top_rows(head)[1]), default=0)
        # By the columns that hold secrets. A row of data can look like a heading, so a later
        # heading never stops the reading of an earlier one's columns.
        self._headings: dict[tuple[str, tuple[int, ...]], str] = {}

    def keys(self, window: Window, after: int, until: int) -> Iterator[Found]:
        """The keys in the rows that begin in this part of the window."""
        if window.source.installed:
            return
        rows: Iterable[re.Match[bytes]] = self._later_headings(window.data, after, until)
        if self._first and not after:
            first = self._first
            rows = itertools.chain([first], (row for row in rows if row.start() > first.start()))
        start = window.data.rfind(b"\n", 0, after) + 1
        found: list[Found] = []
        for row in rows:
            found += self._under_headings(window, (start, row.end()))
            self._remember(_text(row[0]))
            start = row.end()
        found += self._under_headings(window, (start, len(window.data)))
        yield from (each for each in found if after <= (each.position.offset or 0) < until)

    def _remember(self, heading: str) -> None:
        columns = tuple(at for at, title in enumerate(_titles(heading)) if _holds_secrets(title))
        self._headings[_delimiter(heading), columns] = heading
        if len(self._headings) > _MOST_LAYOUTS:
            raise UnreadableError("many-tables", _MOST_LAYOUTS)

    def _under_headings(self, window: Window, span: tuple[int, int]) -> Iterator[Found]:
        file_kind = file_kinds.file_kind_of(window.source)._replace(configures=True)
        for heading in self._headings.values():
            yield from _secrets(window, "", heading, span, file_kind)

    def _later_headings(self, data: bytes, after: int, until: int) -> Iterator[re.Match[bytes]]:
        """The rows that head a table further down, after long notes or another table."""
        ends = (end - 1 for end, _ in _possible_headings().hits(b"\n" + data))
        for end in sorted(ends):
            start = data.rfind(b"\n", 0, end - 1) + 1
            row = _LINE().match(data, start)
            if row and after <= start < until and self._is_later_heading(data, row):
                yield row

    def _is_later_heading(self, data: bytes, row: re.Match[bytes]) -> bool:
        cells = set(_titles(_text(row[0]))) - {""}
        if not any(map(_holds_secrets, cells)):
            return False
        if len(cells) == 1:
            follows_gap = data.endswith((b"\n\n", b"\n\r\n"), 0, row.start())
            return follows_gap and cells <= listed("password")
        is_first_full_row = not self._headings and len(cells) > self._fullest
        return is_first_full_row or any(map(_is_about_login, cells))


@functools.cache
def _possible_headings() -> FirstPass:
    """Finds the end of each row of titles, of which one ends in a secret's word."""
    text = rb"(?:[^\r\n\d@:=]|[a-z _]\d)*"
    word = rb"""(?:pass|pwd|senha|secret|token|key)\w*[ "']*"""
    row = rb"(?i)\n%s%s(?:[,;\t|]%s)?[\r\n]" % (text, word, text)
    return FirstPass([Probe(row, lambda _window, _end: ())], "csv-headings")


def _is_about_login(title: str) -> bool:
    plain = _plain_title(title)
    return plain in listed("users") or plain in listed("hosts") or plain in _ADDRESS_TITLES


def _secrets(
    window: Window, name: str, heading: str, span: tuple[int, int], file_kind: FileKind
) -> Iterator[Found]:
    """The keys in the rows of a span, in each column of secrets whose title holds `name`."""
    delimiter, titles = _delimiter(heading), _titles(heading)
    separator = delimiter.encode()
    for at, title in enumerate(titles):
        if name not in title or not _holds_secrets(title):
            continue
        # A column of tokens is as often words, coins or colours.
        is_loose = not (file_kind.configures and role_of(title) is Role.PASSWORD)
        harmless: set[bytes] = set()
        for line in _LINE().finditer(window.data, *span):
            text = line[0]
            # Most rows have no quotes, and repeat a cell that is known to be no key.
            cell = text if b'"' in text else b"".join(text.split(separator, at + 1)[at : at + 1])
            if cell in harmless:
                continue
            cells = _cells(text.decode(errors="replace"), delimiter)
            value = "".join(cells[at : at + 1])
            if cells == titles:
                continue  # the heading again, as where exports were joined
            candidate = assigned(title, value, file_kind, is_loose)
            if " " not in value and (found := finds.named_key_of(candidate)):
                found = _with_login(found, dict(zip(titles, cells, strict=False)), value)
                found = ties.with_ties(found._replace(variable=names.shown(title)), text)
                yield found.placed(offset=line.start())
            else:
                harmless.add(cell)


def _holds_secrets(title: str) -> bool:
    """A bare `key` indexes the rows, and a bare `pass` counts tests."""
    is_named = role_of(title) not in (None, Role.MENTION)
    return is_named and title.lower() not in ("key", "keys", "pass")


def _cells(line: str, delimiter: str) -> list[str]:
    try:
        cells = next(csv.reader([line.rstrip()], delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error:
        cells = line.split(delimiter)
    return [cell.strip().strip("`*" if delimiter == "|" else "") for cell in cells]


def _with_login(found: Found, row: dict[str, str], secret: str) -> Found:
    cells = [(_plain_title(title), cell) for title, cell in row.items()]
    # A comma in an unquoted password spills the rest of it into the columns after it. Those are
    # shown only as far as the last that holds the address which its title promises.
    last = max(
        (at for at, (title, cell) in enumerate(cells) if cell == secret or _url_host(title, cell)),
        default=0,
    )
    shown = [(title, cell) for title, cell in cells[: last + 1] if secret not in cell]
    users = [cell for title, cell in shown if title in listed("users")]
    hosts = [host for title, cell in shown if (host := _host(title, cell))]
    if len(hosts) == 1:
        service = services.of_host(hosts[0], found.service).service
        found = found._replace(service=service, host=hosts[0])
    return found._replace(principal=neighbours.shown_user(users[0], secret) if users else None)


def _host(title: str, cell: str) -> str | None:
    is_for_address = title in listed("hosts") or title in _ADDRESS_TITLES
    address = _URL_HOST().fullmatch(cell) if is_for_address else None
    return address[1] if address else None


def _url_host(title: str, cell: str) -> str | None:
    return _host(title, cell) if "://" in cell else None
