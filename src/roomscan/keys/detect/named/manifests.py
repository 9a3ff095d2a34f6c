"""Kubernetes Secrets, whose values are base64 and secret whatever they are called."""

import binascii
from collections.abc import Iterator

from roomscan import services
from roomscan.keys.detect.lazy import pattern
from roomscan.keys.detect.named import file_kinds, finds
from roomscan.keys.detect.named.candidate import Candidate, Notation
from roomscan.keys.detect.probe import Window
from roomscan.keys.found import Found
from roomscan.secret_names import Role, role_of

_REACH = 8192
_KIND = pattern(rb"""kind"?: *["']?Secret["'\s]""")
_BASE64 = pattern(r"(?:[A-Za-z\d+/]{4})*(?:[A-Za-z\d+/]{2}==|[A-Za-z\d+/]{3}=)?")
_DATA = pattern(rb"""(?m)^( *)"?(data|stringData)"?: *\{?\r?\n((?:\1 [^\n]*\n?|\r?\n)*+)""")
_ENTRY = pattern(rb"""(?m)^ +"?([\w.-]+)"?: +["']?([^\s"']+)["']?,?\r?$""")


def decoded_near(data: bytes, position: int, value: str) -> str | None:
    """The text that a value encodes, if a Secret is declared near it."""
    text = None if len(value) % 4 else _decoded(value)
    is_near = text and _KIND().search(data, max(0, position - _REACH), position + _REACH)
    return text if is_near else None


def _decoded(value: str) -> str | None:
    if not _BASE64().fullmatch(value):
        return None
    text = binascii.a2b_base64(value).decode(errors="replace").strip()
    return text if text.isascii() and text.isprintable() else None


def confirm(window: Window, end: int) -> Iterator[Found]:
    """The entries whose names say nothing; the others are read like any setting."""
    data, file_kind = window.data, file_kinds.file_kind_of(window.source)
    kind = data.rfind(b"kind", 0, end)
    start, stop = max(0, kind - _REACH), end + _REACH
    for boundary in (b"\n---", b"kind:", b'"kind":'):
        start = max(start, data.rfind(boundary, start, kind - 1))
        if (following := data.find(boundary, end, stop)) >= 0:
            stop = following
    blocks = list(_DATA().finditer(data, start, stop))
    # In a list of objects, a block on the far side of `kind` may be a neighbour's.
    for block in [each for each in blocks if each.start() > kind] or blocks[-1:]:
        for entry in _ENTRY().finditer(data, *block.span(3)):
            name, raw = entry[1].decode(), entry[2].decode(errors="replace")
            if role_of(name) in (Role.PASSWORD, Role.SECRET):
                continue
            value = (_decoded(raw) if block[2] == b"data" else raw) or ""
            candidate = Candidate(Notation.MARKED_SECRET, value, file_kind, name)
            if found := finds.key_of(candidate, "secret", services.of_name(name)):
                found = found._replace(parts=(raw,) if raw != value else (), variable=name)
                yield found.placed(offset=entry.start(2))
