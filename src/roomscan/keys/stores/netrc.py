"""netrc files. Python's own parser keeps only a host's last entry, and stops at unknown words."""

import re
from collections.abc import Iterator

from roomscan import services
from roomscan.keys.found import STORE_DEFAULT, Found
from roomscan.keys.stores import logins
from roomscan.keys.stores.copying import StoreCopy, Wanted
from roomscan.keys.stores.document import Document
from roomscan.model import UNKNOWN, Target, UnreadableError

_WORD = re.compile(r'"((?:[^"\\\n]|\\.)*+)"(?!\S)|\S+')
_FIELDS = ("machine", "login", "user", "password", "passwd", "account", "port", "protocol")
_SYNONYMS = {"user": "login", "passwd": "password"}


def parse(document: Document) -> Iterator[Found]:
    return (found for found, _ in _logins(document))


def copy(document: Document, wanted: Wanted) -> StoreCopy:
    """The granted entries, one on each line."""
    lines = [_written(entry) for found, entry in _logins(document) if wanted.keeps(found)]
    return StoreCopy("".join(lines).encode())


def _written(entry: dict[str, str]) -> str:
    start = f"machine {entry['machine']}" if entry.get("machine") else "default"
    fields = [f"{name} {_quoted(value)}" for name, value in entry.items() if name != "machine"]
    return " ".join([start, *fields]) + "\n"


def _quoted(value: str) -> str:
    """Older readers know no quotes, so only a value that needs them gets them."""
    if re.fullmatch(r'[^\s"]\S*', value):
        return value
    return '"' + re.sub(r'["\\]', r"\\\g<0>", value) + '"'


def _logins(document: Document) -> Iterator[tuple[Found, dict[str, str]]]:
    hosts: set[str | None] = set()
    is_authinfo = document.store == "authinfo"
    for line, entry in _entries(document.text, has_own_words=is_authinfo):
        host = logins.split_url(entry.get("machine", "")).host
        service = services.of_host(host).service if host else UNKNOWN
        found = logins.login(service, host, entry.get("login", ""), entry.get("password", ""))
        if found:
            port = f":{entry['port']}" if "port" in entry else ""
            found = found.selected(address=logins.address(entry.get("machine", "") + port))
        if found and is_authinfo:
            yield found.placed(line=line), entry  # only Emacs reads it, so it is not git's login
        elif found:
            # Git signs in with these too, and sends the default entry to every host.
            found = (
                found.linked(
                    opens=(Target("git", host),) if host and service == UNKNOWN else (),
                    remotes=None if host else "https",
                )
                .selected(precedence=None if host in hosts else STORE_DEFAULT + 1)
                .placed(line=line)
            )
            yield found, entry
            hosts.add(host)


def _entries(text: str, has_own_words: bool) -> Iterator[tuple[int, dict[str, str]]]:
    """Each entry with its first line. With `has_own_words`, any word may name a field."""
    entry: dict[str, str] = {}
    field = bad_line = None
    start, in_macro = 1, False
    for number, line in enumerate(text.split("\n"), 1):
        in_macro = in_macro and bool(line.strip())
        for match in () if in_macro else _WORD.finditer(line):
            word = match[0] if match[1] is None else re.sub(r"\\(.)", r"\1", match[1])
            keyword = _SYNONYMS.get(word.lower(), word.lower())
            if field:
                entry[field], field = word, None
            elif keyword == "macdef" or word.startswith("#"):
                in_macro = keyword == "macdef"
                break
            elif keyword == "default" or keyword in _FIELDS or has_own_words:
                if keyword in ("machine", "default") or keyword in entry:
                    yield start, entry
                    # A second login under one machine is an entry of its own.
                    kept = {"machine": entry.get("machine", "")} if keyword != "default" else {}
                    entry, start = kept, number
                field = None if keyword == "default" else keyword
            else:
                bad_line = bad_line or number
    yield start, entry
    if bad_line:
        raise UnreadableError("unknown-netrc-word", line=bad_line)
