"""A store's parser gives a password as its tool reads it, and a detector as it is written."""

import html
import json
import re
from collections.abc import Iterable

from roomscan.keys.found import Evidence, Found

# Some format escapes each of these, or some detector ends a value at it.
_SPECIAL = re.compile(r"""[\s"'\\&<>#]|[^\x00-\x7f]""")
_FIRST_WORD = re.compile(r"\w+|.|", re.ASCII | re.DOTALL)
_BACKSLASH = re.compile(r"\\(.?)")
_SHORTEST_PIECE = 8  # a shorter one may stand anywhere in the file


def spellings(found: Found) -> list[str]:
    """How a file may have a secret that is not in it as it is, and last its longest plain piece."""
    secret = found.secret or ""
    if not _SPECIAL.search(secret):
        return []
    in_xml = html.escape(secret, quote=False)
    forms = [
        json.dumps(secret, ensure_ascii=False)[1:-1],
        json.dumps(secret)[1:-1],
        in_xml,
        in_xml.replace('"', "&quot;"),
    ]
    piece = max(_SPECIAL.split(secret), key=len)
    if len(piece) >= _SHORTEST_PIECE:
        forms.append(piece)
    return list(dict.fromkeys(form for form in forms if form != secret))


class EscapedEntries:
    """The entries of a store whose secrets a detector may have read in another way."""

    def __init__(self, entries: Iterable[Found]) -> None:
        special = [each for each in entries if _SPECIAL.search(each.secret or "")]
        self._secrets = {each.secret for each in special}
        self._by_first_word = {_first_word(each.secret or ""): each for each in special}

    def secret_spelled_by(self, found: Found) -> str | None:
        """The secret of which a find is the escaped form, or the start."""
        if not (self._secrets and found.secret and found.evidence >= Evidence.NAME):
            return None
        written = found.secret.removeprefix("<![CDATA[").removesuffix("]]>")
        for text in (written, html.unescape(written), _BACKSLASH.sub(r"\1", written)):
            if text in self._secrets:
                return text
            entry = self._by_first_word.get(_first_word(text))
            if entry is None or not (entry.secret or "").startswith(text):
                continue
            # An entry of several lines has the number of its first.
            if entry.position.line == found.position.line or written.endswith("\\"):
                return entry.secret
        return None


def _first_word(text: str) -> str:
    return str(_FIRST_WORD.findall(text)[0])
