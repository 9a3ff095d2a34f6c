"""Tokens with a provider's shape, as rules/tokens describes them."""

import functools
import re
from collections.abc import Iterator
from typing import Any

from roomscan import rulebook
from roomscan.keys.detect import lazy
from roomscan.keys.detect.checksums import CHECKSUMS
from roomscan.keys.detect.filler import is_filler
from roomscan.keys.detect.probe import MARGIN, Probe, Window, literal
from roomscan.keys.detect.reveal.table import REVEALS
from roomscan.keys.detect.strength import Strength, is_random, strength_of
from roomscan.keys.found import Evidence, Found
from roomscan.model import Sign
from roomscan.room.source import Source

# A letter before a token is fine when it ends an escape: \n, \u0022, %3D, a colour code.
_ESCAPE = lazy.pattern(
    rb"(?:\\[nrtfb0]|\\u[0-9a-fA-F]{4}|\\x\w\w|%(?:25)*[0-9A-Fa-f]{2}|\[[0-9;]*m|[#\\]0[0-7]{2})\Z"
)
_NOTED_TOKEN = rb"([\w:-]{20,200}?)(?:[_-][a-z]{2,12}){1,2}(?![\w-])"
_LONGEST_ESCAPE = 12
# The start of a C++ or Rust symbol, whose lengths and type codes look random.
_MANGLED_NAME = lazy.pattern(rb"\0__?[ZR][A-Z\d][\w$.]*\Z")
_LONGEST_SYMBOL = 1024
_BLOB = 48


class TokenRule:
    def __init__(self, entry: dict[str, Any]) -> None:
        self.entry = entry

    @functools.cached_property
    def pattern(self) -> re.Pattern[bytes]:
        return re.compile(self.entry["pattern"].encode())

    @functools.cached_property
    def gate(self) -> re.Pattern[bytes]:
        return re.compile(b"(?:%s)\\Z" % self.entry["gate"].encode())

    def probes(self) -> Iterator[Probe]:
        gate = self.entry.get("gate")
        for word in self.entry["anchor"].split():
            anchor = word.encode()
            if gate:
                yield Probe(gate.encode(), functools.partial(self._confirm_gate, anchor))
            else:
                yield Probe(literal(anchor), functools.partial(self._confirm, anchor))

    def in_value(self, window: Window) -> Iterator[Found]:
        for anchor in self.entry["anchor"].encode().split():
            if (start := window.data.find(anchor)) >= 0:
                yield from self._confirm(anchor, window, start + len(anchor))

    def _confirm_gate(self, anchor: bytes, window: Window, end: int) -> Iterator[Found]:
        if match := self.gate.search(window.data, max(0, end - 200), end):
            anchor_start = match.start() + match[0].index(anchor)
            yield from self._confirm(anchor, window, anchor_start + len(anchor))

    def _confirm(self, anchor: bytes, window: Window, end: int) -> Iterator[Found]:
        data, anchor_start = window.data, end - len(anchor)
        match_at = self.pattern.match
        # A rule that forbids a following `-` or `_` still allows `-old` and `_prod`.
        may_have_note = self.entry["pattern"].endswith("(?![_-])")
        for start in range(max(0, anchor_start - int(self.entry.get("lead", 0))), anchor_start + 1):
            match = match_at(data, start, start + MARGIN)
            if not (match or may_have_note) or not (window.binary or _may_start(data, start)):
                continue
            if not (match and (window.binary or _may_end(data, match.end()))):
                match = self._before_note(data, start) if may_have_note else None
            if match and match.end() >= end:
                found = self._describe(match, window)
                if found and not (window.binary and _is_chance(match, found.secret or "")):
                    window.tokens[found.position.offset] = found
                    yield found
                return

    def _before_note(self, data: bytes, start: int) -> re.Match[bytes] | None:
        noted = re.compile(_NOTED_TOKEN).match(data, start)
        return self.pattern.fullmatch(data, start, noted.end(1)) if noted else None

    def _describe(self, match: re.Match[bytes], window: Window) -> Found | None:
        entry = self.entry
        groups = {
            name: text.decode(errors="replace") for name, text in match.groupdict().items() if text
        }
        secret = groups.get("secret") or match[0].decode(errors="replace")
        if is_filler(secret):
            return None
        if "checksum" in entry and not CHECKSUMS[entry["checksum"]](secret):
            return None
        found = (
            Found(
                entry["service"],
                entry["kind"],
                secret,
                evidence=Evidence.GUESS if rulebook.is_true(entry, "guess") else Evidence.SHAPE,
                host=groups.get("host"),
                account=groups.get("account"),
                principal=groups.get("principal"),
                signs=tuple(map(Sign, entry.get("signs", "").split())),
            )
            .lasting(rotates=rulebook.is_true(entry, "rotates"))
            .placed(offset=match.start("secret" if "secret" in groups else 0))
        )
        return REVEALS[entry["reveal"]](found, match, window) if "reveal" in entry else found


def _is_chance(match: re.Match[bytes], secret: str) -> bool:
    """In binary data a token may touch its neighbours. So does a piece of a symbol or of a blob."""
    if strength_of(secret) is Strength.PLAIN:
        return True
    data, start = match.string, match.start()
    if _MANGLED_NAME().search(data, max(0, start - _LONGEST_SYMBOL), start):
        return True
    is_after_length = start > 1 and not 0x20 <= data[start - 2] < 0x7F
    if is_after_length or _may_start(data, start):
        return not (_may_end(data, match.end()) or is_random(secret))
    if secret.islower() and secret.count("_") > 2:
        return True  # the middle of a name in snake case
    before = data[max(0, start - _BLOB) : start].decode("latin-1")
    is_text = before.isascii() and before.isprintable()
    is_in_blob = is_text and strength_of(before) >= Strength.DOUBTFUL
    return is_in_blob or not is_random(secret)


def _may_start(data: bytes, start: int) -> bool:
    if not (start and data[start - 1 : start + 1].isalnum()):
        return True
    return _ESCAPE().search(data, max(0, start - _LONGEST_ESCAPE), start) is not None


def _may_end(data: bytes, end: int) -> bool:
    return end == len(data) or not data[end - 1 : end + 1].isalnum()


@functools.cache
def _rules() -> list[TokenRule]:
    return list(map(TokenRule, rulebook.tables("tokens").values()))


def probes() -> list[Probe]:
    return [probe for rule in _rules() for probe in rule.probes()]


def has_shape(source: Source, value: str) -> bool:
    """For one short value, with no first pass."""
    window = Window(source, value.encode(errors="replace"))
    return any(
        found.evidence is Evidence.SHAPE for rule in _rules() for found in rule.in_value(window)
    )
