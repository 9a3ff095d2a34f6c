"""PostgreSQL's password file: `host:port:database:user:password` on each line."""

import re
from collections.abc import Iterator

from roomscan.keys.found import Found
from roomscan.keys.stores import carriers
from roomscan.keys.stores.copying import StoreCopy, Wanted
from roomscan.keys.stores.document import Document
from roomscan.model import UnreadableError

_ENTRY = re.compile(":".join([r"((?:\\.|[^:\\])*+)"] * 5))


def parse(document: Document) -> Iterator[Found]:
    return (found for found, _ in _passwords(document))


def copy(document: Document, wanted: Wanted) -> StoreCopy:
    entries = [fields for found, fields in _passwords(document) if wanted.keeps(found)]
    return StoreCopy("".join(":".join(fields) + "\n" for fields in entries).encode())


def _passwords(document: Document) -> Iterator[tuple[Found, tuple[str, ...]]]:
    """Each key, with its five fields as they are written."""
    broken = []
    for number, line in enumerate(map(str.strip, document.text.split("\n")), 1):
        if not line or line.startswith("#"):
            continue
        if not (match := _ENTRY.match(line)):
            broken.append(number)
            continue
        fields = (re.sub(r"\\(.)", r"\1", each) for each in match.groups())
        host, port, database, user, password = fields
        # libpq expands nothing, so only a file outside its own place can be a template.
        if password and (document.source.store or carriers.literal(password)):
            found = Found(
                "postgres",
                "password",
                password,
                host=carriers.host_of(host),
                principal=None if user == "*" else user,
            )
            found = found.selected(address=f"{host}:{port}/{database}")
            yield found.placed(line=number), match.groups()
    if broken:
        raise UnreadableError("not-five-fields", line=broken[0])
