"""Takes keys out of a text of any format, and leaves the rest as it is."""

import json
import re
import urllib.parse
from collections.abc import Iterable

from roomscan.keys.values import KeyValues, is_distinctive

# The body ends at the first `-----`, so a block with no end costs one pass.
_PRIVATE_KEY = re.compile(
    rb"-----BEGIN [A-Z\d ]*PRIVATE KEY[A-Z ]*-----(?:[^-]|-(?!----))*+-----END [A-Z\d ]+-----"
)
_ENCODED = re.compile(rb"[A-Za-z\d+/_-]{16,}={0,2}")
_MORE_OF_ENCODED = re.compile(rb"""[\s"'+#]*[A-Za-z\d+/]+={0,2}[\s"'+,;\\]*""")


def blanked(text: bytes, own: KeyValues, elsewhere: KeyValues) -> bytes | None:
    """The text without the keys that were found in it, or any value from `elsewhere`.

    None if one of its own keys has no value, or is written in a way that cannot be cut out.
    """
    written = text.split(b"\n")
    lines = list(written)
    has_block = False
    for found in own.finds:
        if found.secret is None or not found.position.line or found.position.line > len(lines):
            return None
        index, forms = found.position.line - 1, _forms([found.secret])
        if any(form in written[index] for form in forms):
            # A weak value may be a word, which stays on other lines.
            if not is_distinctive(found.secret):
                lines[index] = _without(lines[index], forms)
        elif b"PRIVATE KEY" in written[index] and _PRIVATE_KEY.search(text):
            has_block = True
        elif found.position.decoded and not _goes_on(written, index):
            lines[index] = _ENCODED.sub(b"", lines[index])
        elif not (is_distinctive(found.secret) and any(form in text for form in forms)):
            return None
    text = b"\n".join(lines)
    if has_block:
        text = _PRIVATE_KEY.sub(b"", text)
    return _without(text, [*_forms(own.distinctive_secrets), *elsewhere.distinctive_bytes])


def _without(text: bytes, forms: Iterable[bytes]) -> bytes:
    for form in forms:
        text = text.replace(form, b"")
    return text


def _forms(values: Iterable[str]) -> list[bytes]:
    """Each value as it is, in JSON and in a URL. The longest first, as one may hold another."""
    forms = set()
    for value in values:
        data = value.encode(errors="replace")
        forms |= {data, json.dumps(value)[1:-1].encode(), urllib.parse.quote(data, "").encode()}
    return sorted(forms, key=lambda form: (-len(form), form))


def _goes_on(lines: list[bytes], index: int) -> bool:
    """Whether the base64 on a line may be wrapped onto the next."""
    return index + 1 < len(lines) and _MORE_OF_ENCODED.fullmatch(lines[index + 1]) is not None
