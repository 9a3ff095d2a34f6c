"""The file of git's `store` helper: one URL for each login."""

from collections.abc import Iterator

from roomscan.keys.found import STORE_DEFAULT, Found
from roomscan.keys.stores import logins
from roomscan.keys.stores.copying import StoreCopy, Wanted
from roomscan.keys.stores.document import Document
from roomscan.keys.stores.formats import lines
from roomscan.model import UnreadableError


def parse(document: Document) -> Iterator[Found]:
    return (found for found, _ in _logins(document))


def copy(document: Document, wanted: Wanted) -> StoreCopy:
    urls = [url for found, url in _logins(document) if wanted.keeps(found) and found.selection.live]
    return StoreCopy("".join(f"{url}\n" for url in urls).encode())


def _logins(document: Document) -> Iterator[tuple[Found, str]]:
    """Each key, with its URL as it is written."""
    hosts: set[str | None] = set()
    bad_line = None
    for number, line in enumerate(map(str.strip, document.text.split("\n")), 1):
        if not line:
            continue
        # Git writes a port's colon encoded. A line that is commented out still shows its key.
        before, at, place = line.lstrip("# ").rpartition("@")
        place = place.replace("%3a", ":").replace("%3A", ":")
        url = logins.split_url(before + at + place)
        is_comment = line.startswith("#")
        if not url.scheme:
            bad_line = bad_line or (None if is_comment else number)
        elif found := logins.login(logins.git_service(url.host), url.host, url.user, url.password):
            first = not is_comment and url.host not in hosts
            found = (
                found.linked(remotes=None if url.host else "https")
                .selected(live=not is_comment, precedence=STORE_DEFAULT + 1 if first else None)
                .selected(address=logins.address(place.partition(" ")[0]) if url.host else None)
                .placed(line=number)
            )
            yield found, lines.without_comment(line, "#")
            if first:
                hosts.add(url.host)
    if bad_line:
        raise UnreadableError("not-a-url", line=bad_line)
