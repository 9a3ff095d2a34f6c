"""PostgreSQL's password file: `host:port:database:user:password` on each line."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from roomscan.keys.found import Found
from roomscan.keys.stores import carriers
from roomscan.keys.stores.copying import StoreCopy, Wanted
from roomscan.keys.stores.document import Document
from roomscan.model import UnreadableError

_ENTRY = re.compile(":".join([r"((?:\\.|[^:\\])*+)"] * 5))
_CHOSEN = re.compile(
    r"""
      (?=.{4}) .* [^\w\s.@:/\\$-] .*      # a sign that names do not have: pa%ss
    | (?=.{6}) (?=.*\d) [A-Za-z\d]+        # one word with digits: hunter2
    | (?=.{6}) (?=.*\d) (?=.*[A-Z]) (?=.*[a-z]) [^.]+    # both cases and digits: Winter_2031
    """,
    re.VERBOSE,
)


class _Entry(NamedTuple):
    host: str
    port: str
    database: str
    user: str
    password: str


def parse(document: Document) -> Iterator[Found]:
    return (found for found, _ in _passwords(document))


def copy(document: Document, wanted: Wanted) -> StoreCopy:
    entries = [fields for found, fields in _passwords(document) if wanted.keeps(found)]
    return StoreCopy("".join(":".join(fields) + "\n" for fields in entries).encode())


def _passwords(document: Document) -> Iterator[tuple[Found, tuple[str, ...]]]:
    """Each key, with its five fields as they are written."""
    faults = []
    for number, line in enumerate(map(str.strip, document.text.split("\n")), 1):
        if not line or line.startswith("#"):
            continue
        if not (match := _ENTRY.match(line)):
            faults.append(UnreadableError("not-five-fields", line=number))
            continue
        entry = _Entry(*(re.sub(r"\\(.)", r"\1", each) for each in match.groups()))
        # libpq expands nothing, so only a file outside its own place can be a template.
        if not (entry.password and (document.source.store or carriers.literal(entry.password))):
            continue
        found = _as_written(entry).placed(line=number)
        has_more_fields = bool(line[match.end() :].strip(":"))
        if has_more_fields or not _is_port(entry.port):
            found = _without_names(found)
        if not _is_port(entry.port) and "." not in (found.host or ""):
            # This may be the password too. With no host, a deny cannot be checked.
            found = found._replace(host=None)
            faults.append(UnreadableError("not-a-port", line=number))
        yield found, match.groups()
    if faults:
        raise faults[0]


def _as_written(entry: _Entry) -> Found:
    host = carriers.host_of(entry.host)
    names = (entry.host, entry.database, entry.user)
    chosen = [name for name in names if _looks_like_password(name)]
    if host and entry.host in chosen:
        chosen.append(host)  # which is in lower case
    found = Found(
        "postgres",
        "password",
        entry.password,
        host=host,
        principal=None if entry.user == "*" else entry.user,
        masked=tuple(chosen),
    )
    return found.selected(address=f"{entry.host}:{entry.port}/{entry.database}")


def _without_names(found: Found) -> Found:
    """The key of a line whose fields are out of place, so that any of them may be the password."""
    return found._replace(principal=None, replaces=(found,)).selected(address=None)


def _is_port(field: str) -> bool:
    """A variable or the word `port` stands in the right place too."""
    return field.isdigit() or field in ("*", "", "port") or carriers.literal(field) is None


def _looks_like_password(name: str) -> bool:
    """Fields can be out of place on a line that is well formed, and only their look tells."""
    return _CHOSEN.fullmatch(name) is not None and carriers.literal(name) is not None
