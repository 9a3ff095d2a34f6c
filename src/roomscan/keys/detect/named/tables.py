"""Extracts secrets under a column's heading: in a CSV export, or in a Markdown table."""

import csv
import functools
import itertools
import re
from collections.abc import Iterator

from roomscan import services
from roomscan.keys.detect.lazy import pattern
from roomscan.keys.detect.named import file_kinds, finds, names, neighbours, ties
from roomscan.keys.detect.named.candidate import assigned
from roomscan.keys.detect.named.file_kinds import FileKind
from roomscan.keys.detect.named.literals import Name
from roomscan.keys.detect.probe import Window
from roomscan.keys.found import Found
from roomscan.rulebook import listed
from roomscan.secret_names import Role, role_of

_LONGEST_HEADING = 2000
_HEAD = 4096
_MOST_ROWS_ABOVE = 30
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
    rows = list(itertools.islice(_LINE().finditer(head), _MOST_ROWS_ABOVE))
    cells = [set(_titles(row[0].decode("utf-8-sig", "replace"))) - {""} for row in rows]
    headings = [at for at in range(len(rows)) if _may_be_heading(cells, at)]
    # A title or a group heading may name a secret too, and fills fewer cells.
    return rows[max(headings, key=lambda at: len(cells[at]))] if headings else None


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


def continued(window: Window, head: bytes) -> Iterator[Found]:
    """The rows of a CSV file that begin in this window. `head` is the start of the file."""
    row = _heading_row(head[:_HEAD])
    if row and not window.source.installed:
        heading = row[0].decode("utf-8-sig", "replace")
        file_kind = file_kinds.file_kind_of(window.source)._replace(configures=True)
        # In a later window, what this leaves out lies in the margin.
        yield from _secrets(window, "", heading, (row.end(), len(window.data)), file_kind)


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
    is_for_address = title in listed("hosts") or title in ("url", "uri", "website")
    address = _URL_HOST().fullmatch(cell) if is_for_address else None
    return address[1] if address else None


def _url_host(title: str, cell: str) -> str | None:
    return _host(title, cell) if "://" in cell else None
