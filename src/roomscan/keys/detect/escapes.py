"""Keys hidden by the escapes that URLs, pages and logs add: undo them, and search again."""

import bisect
import functools
import re
from collections.abc import Iterable, Iterator

from roomscan.keys.detect.probe import MARGIN, Probe, Window, literal
from roomscan.keys.found import Evidence, Found

_ENTITIES = {
    b"amp": b"&",
    b"apos": b"'",
    b"colon": b":",
    b"commat": b"@",
    b"equals": b"=",
    b"gt": b">",
    b"lowbar": b"_",
    b"lt": b"<",
    b"period": b".",
    b"plus": b"+",
    b"quot": b'"',
    b"sol": b"/",
}
# Escapes that a page or a log adds round a text. More than one layer of one kind comes off at once.
_BACKSLASH = rb"\\\\{0,7}(?:(?:x|u00)(?:[2-7][0-9A-Fa-f]|0[9ADad])|/)"
_ENTITY = (
    rb"&(?:amp;){0,3}(?:#[Xx]0{0,6}(?:[2-7][0-9A-Fa-f]|[9ADad])"
    rb"|#0{0,6}(?:1[03]|3[2-9]|[4-9][0-9]|1[01][0-9]|12[0-6])|%s);" % b"|".join(_ENTITIES)
)
_COLOUR = rb"(?:\x1b|\\u001[Bb])\[[0-9;]{0,20}m"
_MARKUP = b"(%s|%s|%s)" % (_BACKSLASH, _ENTITY, _COLOUR)
# A URL in a URL has escapes of its own, so these come off one layer at a time, up to four.
_PERCENT = rb"(%(?:(?:25)+(?=252525))?(?:[2-7][0-9A-Fa-f]|0[9ADad]))"
_IN_EVERY_URL = b"/:=?&"  # none can be part of a further escape, so plain replacing will do
# A form writes a space as `+`, which only the armour of a private key needs back.
_ARMOUR_SPACE = rb"\+(?=(?:[A-Z]{2,9}\+)?PRIVATE\+KEY|KEY-----)"
_MARKS = (b"%", b"%25", rb"\\x", rb"\\u00")  # as one probe, these would treble the first pass
_CONTEXT = 1024  # holds the other half of a pair, or the rest of a URL
_NAME_REACH = 64
_GAPS = b'\n"\0'  # what ends a field of a log or a page


def _escape(characters: bytes) -> bytes:
    """An expression for any spelling of one of these characters."""
    in_hex = b"|".join(b"%02x" % each for each in characters)
    entities = [b"#0?%d" % each for each in characters]
    entities += [name for name, each in _ENTITIES.items() if each in characters]
    return rb"(?:(?:%%(?:25){0,2}|\\x|\\u00)(?:%s)|&(?:amp;)?(?:#x(?:%s)|%s);)" % (
        in_hex,
        in_hex,
        b"|".join(entities),
    )


def probes() -> list[Probe]:
    """Escapes are everywhere, so each probe asks for one at a place where it can hide a key."""
    slash, word = _escape(b"/"), rb"[a-z0-9]{10}"
    expressions = [
        _escape(b"+-./:=_|~\n") + word,
        word + _escape(b"+/"),
        _escape(b"@") + rb"[a-z0-9]{2}",
        slash + slash + rb'[^\s/"@]*@',
        rb':\\/\\/[^\s/"]*(?:@|\\/services\\/|\\/api\\/webhooks\\/)',
        rb"(?:password|passwd|secret|token|key)" + _escape(b"\"':="),
        rb"(?:password|passwd|secret|token|key)\\?[\"']?[=:]? ?" + _COLOUR,
        rb"(?:bearer|basic|private)" + _escape(b" "),
        rb"\\u00(?:[46][1-9a-f]|[57][0-9a]|3[0-9])[\w-]",
        # Every character escaped. Only the start of such a run is a hit.
        *(rb"(?:^|[^0-9a-f])(?:%s[2-7][0-9a-f]){6}" % mark for mark in _MARKS),
        rb"(?:^|[^;])(?:&#(?:x[2-7][0-9a-f]|[0-9]{2,3});){6}",
    ]
    # Each hits once, at the end of the field, however many escapes that has.
    rest = rb"[^%(gaps)s]*(?:[%(gaps)s]|\z)" % {b"gaps": literal(_GAPS)}
    return [Probe(b"(?i)" + expression + rest, _note) for expression in expressions]


def note_unfinished(window: Window, until: int) -> None:
    """A field that goes on past this window's own part has no hit in it."""
    start = max(window.data.rfind(gap, 0, until) for gap in _GAPS) + 1
    if any(
        re.compile(each).search(window.data, start, until)
        for each in (_BACKSLASH, _ENTITY, _PERCENT)
    ):
        window.escapes.append(until)


def _note(window: Window, end: int) -> Iterable[Found]:
    window.escapes.append(end)
    return ()


def unescaped(text: bytes) -> bytes:
    """With no escape left, for text that is known to hold none of its own."""
    for scheme in (_MARKUP, _PERCENT, _PERCENT, _PERCENT):
        text = _without(scheme, text)
    return text


def _without(scheme: bytes, text: bytes) -> bytes:
    if scheme is _PERCENT:
        if b"PRIVATE+KEY" in text:
            text = re.sub(_ARMOUR_SPACE, b" ", text)
        for each in _IN_EVERY_URL:
            text = text.replace(b"%%%02X" % each, bytes([each]))
    pieces = re.split(scheme, text)
    pieces[1::2] = map(_character, pieces[1::2])
    return b"".join(pieces)


@functools.lru_cache(maxsize=1024)
def _character(escape: bytes) -> bytes:
    if escape.endswith(b"m"):
        return b""  # a colour
    if escape.endswith(b"/"):
        return b"/"
    if not escape.endswith(b";"):
        code = int(escape[-2:], 16)
    elif b"#" not in escape:
        return _ENTITIES[escape[1:-1].rpartition(b";")[2]]
    else:
        number = escape[:-1].partition(b"#")[2].lower()
        code = int(number.lstrip(b"x"), 16 if b"x" in number else 10)
    return b"?" if code == ord("\\") else bytes([code])  # a backslash would start another round


def with_hidden(window: Window, plain: list[Found]) -> list[Found]:
    """The finds of a window's text as it stands, and those that its escapes hide."""
    if not window.escapes:
        return plain
    known = {found.secret for found in plain}
    rivals = sorted(
        (found for found in plain if not found.position.decoded),
        key=lambda found: (_offset(found), -found.evidence),
    )
    hidden, replaced = [], set()
    for start, stop in _stretches(window):
        for found in _Stretch(window.data[start:stop]).finds(window):
            offset = start + _offset(found)
            place = bisect.bisect_right(rivals, offset, key=_offset)
            rival = rivals[place - 1] if place else None
            if rival and _offset(rival) == offset and _is_more_whole(found, rival):
                replaced.add(offset)
                parts = found.parts + rival.values[:1]
                here = tuple(rivals[bisect.bisect_left(rivals, offset, key=_offset) : place])
                hidden.append(found._replace(parts=parts, replaces=here).placed(offset=offset))
            elif found.secret not in known and not (rival and _is_part_of(rival, found, offset)):
                hidden.append(found.placed(offset=offset))
    return [found for found in plain if _offset(found) not in replaced] + hidden


def _is_part_of(plain: Found, decoded: Found, offset: int) -> bool:
    is_own_key = decoded.evidence is Evidence.SHAPE or decoded.host
    reach = 0 if is_own_key else len(plain.secret or "")
    return offset == _offset(plain) or offset < _offset(plain) + reach


def _offset(found: Found) -> int:
    return found.position.offset or 0


def _is_more_whole(decoded: Found, plain: Found) -> bool:
    """A rule that takes a token with its escapes has the spelling that gives its id."""
    if decoded.evidence is not Evidence.SHAPE or decoded.secret == plain.secret:
        return False
    return plain.evidence is not Evidence.SHAPE or "%" not in (plain.secret or "")


def _stretches(window: Window) -> Iterator[tuple[int, int]]:
    """The fields that were hit and the text round them, joined where they meet."""
    data, start, stop, last = window.data, 0, 0, 0
    for end in sorted(window.escapes):
        if stop and end + _CONTEXT // 2 <= stop:
            continue
        field = max(last, *(data.rfind(gap, last, end - 1) for gap in _GAPS))
        if not stop or field - _CONTEXT > stop:
            if stop:
                yield start, stop
            start = max(0, field - _CONTEXT)
            start = data.rfind(b"\n", max(0, start - _CONTEXT), start) + 1 or start
        gap = re.compile(rb"\s").search(data, end + _CONTEXT, end + MARGIN)
        stop, last = gap.start() if gap else end + MARGIN, end - 1
    yield start, stop


class _Stretch:
    """Text with one layer of escapes taken off."""

    def __init__(self, raw: bytes) -> None:
        self._raw = raw
        # Apart, each search leaps to its first character.
        is_markup = any(re.search(each, raw) for each in (_BACKSLASH, _ENTITY, rb"\x1b|\\u001"))
        self._scheme = _MARKUP if is_markup else _PERCENT

    @functools.cached_property
    def _ends(self) -> tuple[list[int], list[int]]:
        """Where each escape ends, in the decoded text and in the raw one."""
        decoded, raw = [0], [0]
        for escape in re.finditer(self._scheme, self._raw):
            decoded.append(decoded[-1] + escape.start() - raw[-1] + len(_character(escape[0])))
            raw.append(escape.end())
        return decoded, raw

    def finds(self, window: Window) -> Iterator[Found]:
        """Those that an escape has a part in, at their offsets in the raw text."""
        text = _without(self._scheme, self._raw)
        for found in window.notes.dig(text) if len(text) < len(self._raw) else ():
            decoded, raw = self._ends
            offset = _offset(found)
            last = bisect.bisect_right(decoded, offset) - 1
            raw_offset = raw[last] + offset - decoded[last]
            # Any other is found in the raw text, where all that stands round it can be seen.
            if found.parts or self._has_escape_near(raw_offset, len(found.secret or "")):
                yield found.placed(offset=raw_offset)

    def _has_escape_near(self, offset: int, length: int) -> bool:
        start = max(0, offset - _NAME_REACH)
        near = self._raw[start : offset + length + _NAME_REACH]
        return any(re.search(scheme, near) for scheme in (_MARKUP, _PERCENT))
