"""Searches a stream of bytes, window by window, with every detector."""

import bisect
import functools
import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import IO

from roomscan.keys import encodings, named, tokens
from roomscan.keys.found import Evidence, Found
from roomscan.keys.lines import locate
from roomscan.keys.matcher import HITS_PER_WINDOW, Matcher, outermost
from roomscan.keys.probe import MARGIN, Notes, Probe, Window
from roomscan.keys.stores import catalog
from roomscan.model import UNKNOWN, Target
from roomscan.room import content
from roomscan.room.source import Source, UnreadableError

CHUNK = 1 << 20


@functools.cache
def prepare() -> tuple[Matcher, Matcher]:
    """The matcher for every file, and the further one for settings files."""
    probes = [*tokens.probes(), *catalog.probes(), *named.probes(), *encodings.probes()]
    general = Matcher([probe for probe in probes if not probe.settings_only])
    return general, Matcher([probe for probe in probes if probe.settings_only])


@functools.cache
def _spaced_text(nuls: bytes) -> Matcher:
    return Matcher([Probe(rb"(?:[ -~]\x00{%s}){11}[ -~]" % nuls, lambda _window, _end: ())])


def _text_widths(data: bytes) -> list[int]:
    """The character widths of the UTF-16 and UTF-32 text in binary data."""
    # Over a run of NULs, this one search is ten times as fast as either exact one.
    if not _spaced_text(b"1,3").finds_any(data):
        return []
    return [width for width in (2, 4) if _spaced_text(b"%d" % (width - 1)).finds_any(data)]


def _narrow(data: bytes, width: int) -> bytes:
    """Wide text as single bytes, in either byte order and wherever in a file it begins."""
    return data.replace(bytes(width), b" ").translate(None, b"\0\xfe\xff")


def is_plain(data: bytes) -> bool:
    return b"\0" not in data and not content.kind_of(data)


def can_sift(source: Source, data: bytes) -> bool:
    """Whether a file holds nothing unless the probes for source code have a hit in it."""
    return (
        is_plain(data)
        and source.zone != "env"
        and not named.is_settings(source.path)
        and not catalog.expected(source)
    )


class Searcher:
    def __init__(self, extra: Sequence[Probe] = ()) -> None:
        general, for_settings = prepare()
        self._for_code = [general, *([Matcher(extra)] if extra else [])]
        self._for_settings = [*self._for_code, for_settings]

    def finds_extra(self, data: bytes) -> bool:
        return any(matcher.finds_any(data) for matcher in self._for_code[1:])

    def sift(self, files: list[bytes]) -> Iterable[int]:
        """Which of many small files have a hit. One scan of all costs less than one each."""
        joined = b"\n".join(files)
        hits = [hit for matcher in self._for_code if files for hit in matcher.hits(joined)]
        if len(hits) > HITS_PER_WINDOW:
            return range(len(files))
        ends = list(itertools.accumulate(len(data) + 1 for data in files)) if hits else []
        return sorted({bisect.bisect_left(ends, end) for end, _ in hits})

    def search(
        self, source: Source, data: bytes, rest: IO[bytes] | None, notes: Notes
    ) -> Iterator[Found]:
        is_settings = source.zone == "env" or named.is_settings(source.path)
        matchers = self._for_settings if is_settings else self._for_code
        start = lines_before = 0
        lone_returns = b"\n" not in data and b"\0" not in data
        while True:
            data = data.replace(b"\r", b"\n") if lone_returns else data
            block = rest.read(CHUNK) if rest else b""
            stop = max(start, len(data) - MARGIN) if block else len(data)
            binary = b"\0" in data
            views = [(Window(source, data, notes, binary), start, stop)]
            for width in _text_widths(data) if binary else ():
                narrow = _narrow(data, width)
                after = len(_narrow(data[:start], width))
                until = len(_narrow(data[:stop], width) if block else narrow)
                views.append((Window(source, narrow, notes), after, until))
            for window, after, until in views:
                sightings, flooded = _search_window(matchers, window, after, until)
                if sightings:
                    yield from locate(window.data, outermost(sightings), lines_before)
                if flooded:
                    raise UnreadableError(f"has over {HITS_PER_WINDOW:,} possible keys in 1 MB")
            if not block:
                return
            keep = max(0, stop - MARGIN)
            lines_before += data.count(b"\n", 0, keep)
            data, start = data[keep:] + block, stop - keep


def _search_window(
    matchers: list[Matcher], window: Window, after: int, until: int
) -> tuple[list[Found], bool]:
    """Confirm the hits that end in this window's own part; its margins are its neighbours'."""
    sightings = list(encodings.continued_run(window)) if after else []
    flooded = False
    for matcher in matchers:
        if hits := matcher.hits(window.data):
            flooded = flooded or len(hits) > HITS_PER_WINDOW
            sightings += matcher.confirm(window, (hit for hit in hits if after < hit[0] <= until))
    return sightings, flooded


def in_text(source: Source, text: str) -> list[Found]:
    """What a short text holds, with no digging."""
    matcher, _ = prepare()
    data = text.encode(errors="replace")
    hits = matcher.hits(data)
    return outermost(matcher.confirm(Window(source, data), hits)) if hits else []


def with_shape(found: Found, source: Source) -> Found:
    """Add what the value's own shape says to a sighting from a store or a name."""
    if found.secret is None or found.evidence is Evidence.SHAPE:
        return found
    shaped = [token for token in in_text(source, found.secret) if token.evidence is Evidence.SHAPE]
    if not shaped:
        return found
    token, *others = shaped
    from_store = found.evidence is Evidence.STORE
    service = found.service if token.service == UNKNOWN else token.service
    if token.bare and from_store and found.service != UNKNOWN:
        service = found.service
    same_service = found.service in (service, UNKNOWN, "git")
    parts = (found.secret, *found.parts, *token.parts, *(v for o in others for v in o.values))
    return found._replace(
        service=service,
        kind=found.kind if from_store and found.service == service else token.kind,
        secret=token.secret,
        parts=tuple(part for part in parts if part != token.secret),
        evidence=Evidence.SHAPE,
        host=token.host or (found.host if same_service else None),
        account=found.account or token.account,
        principal=found.principal or token.principal,
        expires=token.expires if found.expires is None else found.expires,
        privilege=(*found.privilege, *token.privilege),
        traits=(*found.traits, *token.traits),
        rotates=found.rotates or token.rotates,
        identity=found.identity or token.identity,
        id_basis=token.id_basis,
        opens=found.opens if same_service else (*found.opens, Target(found.service, found.host)),
        remotes=found.remotes or (token.remotes if service == "ssh" else None),
        stored_for=None if same_service else found.service,
        bare=token.bare and not from_store,
    )
