"""Text hidden by base64: decode it, and search again."""

import binascii
import bisect
import re
from collections.abc import Iterator

from roomscan.keys.detect import escapes, lazy
from roomscan.keys.detect.probe import MARGIN, Probe, Window
from roomscan.keys.found import Evidence, Found

# Three bytes of ASCII text can give only these four characters, so six such groups in a row
# pick out encoded text from hashes, images and long names. Every further layer is text too.
_SECOND, _THIRD = rb"[AC-HQS-Xgi-nwy-z0-3]", rb"[ABEFIJMNQRUVYZcdghklopstwx014589]"
_TEXT_GROUP = rb"[CDI-Za-f]%s%s[\w+/-]" % (_SECOND, _THIRD)
_ENCODED_TEXT = rb"(?:%s){6}" % _TEXT_GROUP
# Hyperscan can skip ahead to a rare character, but must try an expression that starts with a
# common one at every byte. So the probe is a group with a character that is rare in plain text, as
# four in five groups have, and then two more groups. It hits once, at the end of that word.
_RARE_GROUP = rb"(?:(?:[JKQU-Z]%s|[GHQU-X0-3])%s|[JQUVYZ014589])[\w+/-]" % (_SECOND, _THIRD)
_END_OF_WORD = rb"%s(?:%s){2}[\w+/-]*(?:[^\w+/-]|\z)" % (_RARE_GROUP, _TEXT_GROUP)
_START_OF_RUN = rb"(?:^|[^A-Za-z0-9+/]|\\n)(?:77u/)?"  # 77u/ is a byte order mark
_RUN_START = lazy.pattern(b"%s(%s)" % (_START_OF_RUN, _ENCODED_TEXT))
_WORD_BYTES = bytes(byte for byte in range(128) if chr(byte).isalnum()) + b"_+/-"
_GAPS_AS_NUL = bytes(1 if byte in _WORD_BYTES else 0 for byte in range(256))  # for translate
_SHORT_WORD = 256
_LONGEST_PREFIX = 1024  # as in some-name_RUN
_GZIP = b"H4sI"
# An id may start like gzip by chance, so the rest of the header is checked too. By RFC 1952 it has
# flags, a time, the level of compression and the operating system.
_GZIP_HEADER = lazy.pattern(rb"(?s)...[\0-\x1f]....[\0\2\4][\0-\x13\xff]")
# The first ten characters of a JKS, JCEKS or PKCS #12 keystore.
_KEYSTORES = (rb"/u3\+7QAAAA", b"zs7OzgAAAA", rb"MI[A-Za-z0-9+/]{3}[AQgw]IBAz")
_ZIP = rb"UEsDB[A-D][A-Za-z0-9+/]A[A-Za-z0-9+/]{2}"  # its signature, and a version below 6.4
_CONTAINERS = (*_KEYSTORES, _ZIP)
_CONTAINER_MARK_LENGTH = 10
# A run goes on after a full line, as base64 tools wrap it, and over adjacent string literals.
_LINE_BREAK = rb"\r?\n[ \t]{0,40}|\\n"
_NEXT_LITERAL = rb"""(?:\\n)?["'][\s+.\\]{1,60}b?["']"""
_LETTER = rb"[A-Za-z0-9_+/-]"  # `re` tests this faster than a class with \w in it
_RUN = rb"(?:%(c)s{40,}+%(next)s|%(c)s{60,76}(?:%(line)s))*+(?:%(c)s++|\\/)*+" % {
    b"c": _LETTER,
    b"next": _NEXT_LITERAL,
    b"line": _LINE_BREAK,
}
_FROM_URL_SAFE = bytes.maketrans(b"-_", b"+/")


def _decode_run(window: Window, start: int) -> Iterator[Found]:
    """The keys in the run of base64 that begins at `start`, each placed at that offset."""
    if start < window.decoded_until or window.data[max(0, start - 1) : start + 2] == b".ey":
        return  # already decoded, or a JWT's claims
    run = re.compile(_RUN).match(window.data, start)
    assert run
    window.decoded_until = run.end()
    lines = [run[0]]
    # Splitting is slow, and an inline source map may be megabytes with nothing to split at.
    if run[0].translate(None, _WORD_BYTES):
        lines = re.split(_LINE_BREAK, re.sub(_NEXT_LITERAL, b"", run[0]))
    text = _decoded(b"".join(lines))
    finds = window.notes.dig(text)
    # Values that were joined by mistake come out garbled, or else as one long word.
    in_doubt = any(len(line) % 4 for line in lines[:-1]) or not re.search(rb'[\s"]', text)
    if len(lines) > 1 and in_doubt and not run[0].startswith((_GZIP, b"UEsDB")):
        finds += _line_by_line(lines, window, finds)
    for found in finds:
        yield found.placed(offset=start)


def _decoded(run: bytes) -> bytes:
    """The bytes of standard or URL-safe base64 that may be cut short, or lack its padding."""
    text = run.translate(_FROM_URL_SAFE, b"\\")
    if len(text) % 4 == 1:
        text = text[:-1]  # a lone character holds no whole byte
    return binascii.a2b_base64(text + b"==")


def _line_by_line(lines: list[bytes], window: Window, joined: list[Found]) -> list[Found]:
    """The keys that only show if each line is decoded alone.

    What looks like one wrapped value may be a list of values. `joined` has the keys found in it.
    """
    known = sorted(value for found in joined for value in found.values)

    def is_new(secret: str) -> bool:
        # A line of a wrapped value may end in the middle of a key.
        place = bisect.bisect_left(known, secret)
        return place == len(known) or not known[place].startswith(secret)

    return [
        found
        for found in window.notes.dig(b"\n".join(map(_decoded, lines)))
        if found.secret
        and (found.evidence is Evidence.SHAPE or found.host)
        and is_new(found.secret)
    ]


def _base64_gzip(window: Window, end: int) -> Iterator[Found]:
    start = end - len(_GZIP)
    header = re.match(rb"[\w+/-]*", window.data[start : start + 32].replace(b"\\/", b"/"))
    assert header
    if not window.data[start - 1 : start].isalnum() and _GZIP_HEADER().match(_decoded(header[0])):
        yield from _decode_run(window, start)


def _base64_container(window: Window, end: int) -> Iterator[Found]:
    start = end - _CONTAINER_MARK_LENGTH
    if not re.match(rb"[A-Za-z0-9+/]", window.data[start - 1 : start]):
        yield from _decode_run(window, start)


def continued_run(window: Window) -> Iterator[Found]:
    """Decode a run that began before this window, whose start no probe can see."""
    if re.fullmatch(rb"[\w+/-]{256}", window.data[:256]):
        groups = re.compile(_ENCODED_TEXT).search(window.data, 0, MARGIN // 2)
        if groups:
            yield from _decode_run(window, groups.start())


def _word_ending(window: Window, end: int) -> Iterator[Found]:
    """The keys in the runs that start in the word that reaches this offset."""
    if end <= window.decoded_until:
        return
    end -= 1  # the hit's last byte may be the one after the word
    start = _word_start(window.data, end)
    search_end = min(end + 24, start + _LONGEST_PREFIX)  # 24 characters are the six groups
    for run in _RUN_START().finditer(window.data, max(0, start - 1), search_end):
        yield from _decode_run(window, run.start(1))


def _word_start(data: bytes, end: int) -> int:
    """The offset of the word that ends here. Most are short, so the look back grows in steps."""
    look_back = _SHORT_WORD
    while True:
        first = max(0, end - look_back)
        gap = data[first:end].translate(_GAPS_AS_NUL).rfind(0)
        if gap >= 0 or first == 0:
            return first + gap + 1
        look_back *= 16


def unfinished_run(window: Window, until: int) -> Iterator[Found]:
    """Decode a run that goes on past this window's own part, whose end no probe of it sees."""
    if until < len(window.data):
        escapes.note_unfinished(window, until)
        yield from _word_ending(window, until)


def probes() -> list[Probe]:
    return [
        Probe(_END_OF_WORD, _word_ending),
        Probe(_GZIP, _base64_gzip),
        *(Probe(start, _base64_container) for start in _CONTAINERS),
        *escapes.probes(),
    ]
