"""Values that grants point to. They may have no shape, so they are looked for verbatim."""

import functools
import json
import re
from collections.abc import Iterable, Iterator

from roomscan.keys.detect.named.file_kinds import is_env_file
from roomscan.keys.detect.named.values import is_placeholder
from roomscan.keys.detect.probe import Probe, Window, literal
from roomscan.keys.found import Evidence, Found
from roomscan.secret_names import is_secret_name

_SHORTEST_VALUE = 8
_SHORTEST_WORD = 16
_ANCHOR_LENGTH = 32  # the first pass looks for this much of a value
_NOT_A_KEY = re.compile(r"(?:~|\.{0,2})(?:/[\w.@ -]+){2,}/?|[A-Za-z]:\\.*|https?://[^@?]*|\w{0,3}")
_RANDOM = re.compile(r"(?=.*\d)(?=.*[A-Za-z])\S{16,}")
_ASSIGNED = re.compile(rb"""["']?[ \t]*[:=][ \t]*(?:"([^"\n]+)"|'([^'\n]+)'|([^\s"']+))""")


def keys_in(value: str, service: str, variable: str | None) -> Iterator[Found]:
    """The keys in a value that is known to be a credential, and in which no detector saw one."""
    value = value.strip()
    try:
        structure = json.loads(value) if value.startswith("{") else None
    except (ValueError, RecursionError):
        structure = None
    secrets = [value] if structure is None else filter(_RANDOM.fullmatch, _strings_in(structure))
    for secret in secrets:
        if not _NOT_A_KEY.fullmatch(secret) or _is_base64_with_slash(secret):
            yield Found(service, "secret", secret, variable=variable).placed(near=secret)


def _is_base64_with_slash(text: str) -> bool:
    """Whether a value that starts like a path has more capitals than a path would have."""
    return text.startswith("/") and sum(map(str.isupper, text)) * 5 > len(text)


def _strings_in(structure: object) -> Iterator[str]:
    pending = [structure]
    while pending:
        item = pending.pop()
        if isinstance(item, str):
            yield item
        elif isinstance(item, dict | list):
            pending += item.values() if isinstance(item, dict) else item


def is_searchable(value: str) -> bool:
    """False for a short value or a plain word, which would be found everywhere."""
    encoded = value.encode(errors="replace")
    is_word = encoded.isalpha() and encoded.islower()
    return len(encoded) >= (_SHORTEST_WORD if is_word else _SHORTEST_VALUE)


def probes(values: Iterable[Found], names: dict[str, str]) -> list[Probe]:
    """Probes for these keys' values, and for other values under granted variables' names."""
    result = []
    for found in values:
        secret = (found.secret or "").encode(errors="replace")
        copy = Found(found.service, found.kind, found.secret, host=found.host, of_grant=True)
        confirm = functools.partial(_confirm_copy, copy, secret)
        result.append(Probe(literal(secret[:_ANCHOR_LENGTH]), confirm))
    for name, service in names.items():
        anchor = name.encode(errors="replace")
        result.append(Probe(literal(anchor), functools.partial(_confirm_assignment, name, service)))
    return result


def _confirm_copy(found: Found, secret: bytes, window: Window, end: int) -> Iterator[Found]:
    start = end - min(len(secret), _ANCHOR_LENGTH)
    if window.data.startswith(secret, start):
        yield found.placed(offset=start)


def _confirm_assignment(name: str, service: str, window: Window, end: int) -> Iterator[Found]:
    start = end - len(name)
    before = window.data[start - 1 : start]
    match = _ASSIGNED.match(window.data, end, end + 4096)
    if match is None or before.isalnum() or before in (b"_", b"$", b"{", b":"):
        return
    value = (match[1] or match[2] or match[3]).decode(errors="replace")
    # The other detectors judge such a name or value by themselves.
    if is_secret_name(name) or "://" in value or value.startswith(("{", "env:")):
        return
    if is_env_file(window.source.path) and not is_placeholder(value):
        for found in keys_in(value, service, name):
            yield found._replace(evidence=Evidence.NAME).placed(offset=start)
