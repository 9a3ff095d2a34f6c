"""The first pass: one hyperscan search for every probe, then a close look at each hit."""

import contextlib
import threading
from collections.abc import Callable, Iterable, Sequence

import hyperscan

from roomscan.keys.detect.probe import Probe, Window
from roomscan.keys.found import Evidence, Found
from roomscan.rulebook import cache

HITS_PER_WINDOW = 100_000

Hit = tuple[int, int]  # the offset at which a match ends, and the index of its probe


class _PerThread(threading.local):
    scratch: hyperscan.Scratch | None = None


def _collect(probe: int, _start: int, end: int, _flags: int, hits: list[Hit]) -> bool:
    """Hyperscan's callback for each match. It returns True to stop the scan."""
    hits.append((end, probe))
    return len(hits) > HITS_PER_WINDOW


def _compiled(expressions: list[bytes]) -> hyperscan.Database:
    database = hyperscan.Database()
    database.compile(expressions=expressions, ids=list(range(len(expressions))))
    return database


def _cached(name: str, expressions: list[bytes]) -> hyperscan.Database:
    made_from = [hyperscan.__version__.encode(), *expressions]  # type: ignore[attr-defined]
    saved = cache.kept(f"pass-{name}", made_from, lambda: hyperscan.dumpb(_compiled(expressions)))
    # Hyperscan refuses a database that was compiled for another processor.
    with contextlib.suppress(hyperscan.error):
        database = hyperscan.loadb(saved, hyperscan.HS_MODE_BLOCK)
        hyperscan.Scratch(database)
        return database
    return _compiled(expressions)


class FirstPass:
    """A set of probes. Safe to share between threads."""

    def __init__(self, probes: Sequence[Probe], cache_as: str | None = None) -> None:
        """`cache_as` keeps the compiled probes on disk. Omit it if they hold text from the room."""
        self._confirmers = [probe.confirm for probe in probes]
        expressions = [probe.expression for probe in probes]
        self._database = _cached(cache_as, expressions) if cache_as else _compiled(expressions)
        self._thread = _PerThread()

    def hits(self, data: bytes) -> list[Hit]:
        """Where the probes match. The search stops once there are more than HITS_PER_WINDOW."""
        hits: list[Hit] = []
        self._scan(data, _collect, hits)
        return hits

    def finds_any(self, data: bytes) -> bool:
        return self._scan(data, lambda *_: True, None)

    def _scan(self, data: bytes, on_hit: Callable[..., bool], context: object) -> bool:
        """Whether `on_hit` stopped the scan."""
        scratch = self._thread.scratch
        if scratch is None:
            scratch = self._thread.scratch = hyperscan.Scratch(self._database)
        try:
            self._database.scan(data, on_hit, 0, context, scratch)
        except hyperscan.ScanTerminated:
            return True
        return False

    def confirm(self, window: Window, hits: Iterable[Hit]) -> list[Found]:
        """The keys that the probes' own detectors find at these hits."""
        confirmers = self._confirmers
        return [found for end, probe in sorted(hits) for found in confirmers[probe](window, end)]


def outermost(finds: list[Found]) -> list[Found]:
    """The finds without any token that lies inside a longer one, as a JWT does in `ghs_`."""
    shaped = [
        found for found in finds if found.evidence is Evidence.SHAPE and not found.position.decoded
    ]
    if len(shaped) < 2:
        return finds
    # Of two rules for the same text, the later hit had the longer anchor. It wins, by coming first
    # in the stable sort below.
    shaped.reverse()
    shaped.sort(key=lambda found: (found.position.offset, -len(found.secret or "")))
    inner: set[int] = set()
    outer = shaped[0]
    for found in shaped[1:]:
        distance = (found.position.offset or 0) - (outer.position.offset or 0)
        if (outer.secret or "").startswith(found.secret or "", distance):
            inner.add(id(found))
        else:
            outer = found
    return [found for found in finds if id(found) not in inner]
