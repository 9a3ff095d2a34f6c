"""Searches a stream of bytes, window by window, with every detector."""

import bisect
import codecs
import functools
import itertools
from collections.abc import Container, Iterator, Sequence
from typing import IO, NamedTuple

from roomscan.keys.detect import decoding, escapes, passes
from roomscan.keys.detect.first_pass import HITS_PER_WINDOW, FirstPass, outermost
from roomscan.keys.detect.named import tables
from roomscan.keys.detect.named.file_kinds import is_prose, is_settings, is_table
from roomscan.keys.detect.probe import MARGIN, Notes, Probe, Window
from roomscan.keys.found import Found
from roomscan.keys.scan.cache import Sought
from roomscan.keys.scan.lines import columns_after, locate
from roomscan.keys.scan.stretches import Stretch
from roomscan.keys.stores import catalog
from roomscan.model import UnreadableError
from roomscan.room import content
from roomscan.room.source import Source

CHUNK = 1 << 20
_SHORT_TEXT = 64  # may have too few characters to be known by them
_SHORTEST_WIDE = 4
_HEADING = 4096
_NOTHING_MORE = Sought()


@functools.cache
def _spaced_text(nuls: bytes) -> FirstPass:
    probe = Probe(rb"(?:[ -~]\x00{%s}){11}[ -~]" % nuls, lambda _window, _end: ())
    return FirstPass([probe], f"wide-{nuls.decode()}")


def _text_widths(data: bytes) -> list[int]:
    """The character widths of the UTF-16 and UTF-32 text in binary data."""
    if len(data) < _SHORT_TEXT and data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return [2]
    # Over a run of NULs, this one search is ten times as fast as either exact one.
    if not _spaced_text(b"1,3").finds_any(data):
        return []
    return [width for width in (2, 4) if _spaced_text(b"%d" % (width - 1)).finds_any(data)]


def _narrow(data: bytes, width: int) -> bytes:
    """Wide text as single bytes, in either byte order and wherever in a file it begins."""
    return data.replace(bytes(width), b" ").translate(None, b"\0\xfe\xff")


def _wide_columns(byte_count: int, width: int, line_head: bytes) -> int:
    """The characters in the first bytes of a line of wide text. A byte order mark is none."""
    if line_head.startswith(codecs.BOM_UTF16_LE):
        byte_count -= 1  # the rest of it stands where a later line has the NULs of a line break
    elif line_head.startswith((codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)):
        byte_count -= width
    return max(0, byte_count) // width


def _is_wide(found: Found, narrow: bytes, data: bytes) -> bool:
    """Whether a find really lies in wide text.

    With their NULs gone, a program's plain strings run together, and may look like a token.
    """
    offset = found.position.offset or 0
    start = narrow[offset : offset + _SHORTEST_WIDE]
    if not start.translate(None, b"_-.").isalnum():
        return True
    return any(bytes(nuls).join(bytes([byte]) for byte in start) in data for nuls in (1, 3))


def can_sift(source: Source, data: bytes) -> bool:
    """Whether a file holds nothing unless the probes for source code have a hit in it."""
    return (
        b"\0" not in data
        and not content.kind_of(data, source.path)
        and source.zone != "env"
        and not is_settings(source.path, source.installed)
        and not catalog.expected(source)
    )


class WindowSearch:
    """The detectors of one audit. Safe to share between threads."""

    def __init__(self, extra: Sequence[Probe] = (), sought: Sought = _NOTHING_MORE) -> None:
        """`sought` has the values and names that the `extra` probes look for."""
        self.sought = sought
        self._extra = extra
        self._for_code = [passes.general()]
        if extra:
            self._for_code.append(FirstPass(extra))

    def __reduce__(self) -> tuple[type["WindowSearch"], tuple[Sequence[Probe], Sought]]:
        """A spawned worker compiles the probes for itself, since compiled ones do not pickle."""
        return WindowSearch, (self._extra, self.sought)

    def sift(self, files: list[bytes]) -> Container[int]:
        """Which of many small files have a hit. One scan of all costs less than one each."""
        joined = b"\n".join(files)
        hits = [hit for first_pass in self._for_code if files for hit in first_pass.hits(joined)]
        if len(hits) > HITS_PER_WINDOW:
            return range(len(files))
        ends = list(itertools.accumulate(len(data) + 1 for data in files)) if hits else []
        return {bisect.bisect_left(ends, end) for end, _ in hits}

    def search(
        self, source: Source, data: bytes, rest: IO[bytes] | None, notes: Notes
    ) -> Iterator[Found]:
        """Every find in `data` and then `rest`, with its line."""
        first_passes = self._first_passes(source)
        head = data[:_HEADING]
        line_end = b"\n" if b"\n" in data or b"\0" in data else b"\r"
        lines = _LineCount(rest, line_end)
        csv_readers: dict[int, tables.CsvReader] = {}  # by the width of the text
        for piece in _pieces(data, rest, line_end):
            for view in _views(source, piece, head, notes):
                finds, is_flooded = _search_view(first_passes, view, piece)
                if is_table(source.path):
                    finds += _in_columns(csv_readers, view)
                if finds:
                    lines_before, columns_before = lines.before(piece)
                    if view.width > 1:
                        line_head = b"" if lines_before else head
                        columns_before = _wide_columns(columns_before, view.width, line_head)
                    data_searched = view.window.data
                    yield from locate(data_searched, outermost(finds), lines_before, columns_before)
                if is_flooded:
                    raise UnreadableError("flooded", HITS_PER_WINDOW)
            lines.move_past(piece)

    def _first_passes(self, source: Source) -> list[FirstPass]:
        if source.zone == "env" or is_settings(source.path, source.installed):
            return [*self._for_code, passes.further("prose" if is_prose(source) else "settings")]
        return self._for_code


class _Piece(NamedTuple):
    """Bytes from `offset` on. Those before `start` and after `stop` are its neighbours'."""

    data: bytes
    offset: int
    start: int
    stop: int
    is_last: bool


class _View(NamedTuple):
    """A piece as it is, or the wide text in it as single bytes."""

    window: Window
    file_head: bytes  # the file's first bytes, in the same form
    after: int  # with `until`, the part of the window that is not a neighbour's
    until: int
    width: int = 1  # bytes for each character in the file


class _LineCount:
    """Counting lines costs half as much as the search, so in a file on disk it waits for a find."""

    def __init__(self, rest: IO[bytes] | None, line_end: bytes) -> None:
        self._waiting_file = rest if isinstance(rest, Stretch) else None
        self._line_end = line_end
        self._lines = self._columns = 0

    def before(self, piece: _Piece) -> tuple[int, int]:
        """The lines before a piece, and the characters before it in its first line."""
        if self._waiting_file:
            self._lines, self._columns = self._waiting_file.count_before(
                self._line_end, piece.offset
            )
            self._waiting_file = None
        return self._lines, self._columns

    def move_past(self, piece: _Piece) -> None:
        if not (piece.is_last or self._waiting_file):
            passed = piece.data[: max(0, piece.stop - MARGIN)]
            self._lines += passed.count(b"\n")
            self._columns = columns_after(passed, self._columns)


def _pieces(data: bytes, rest: IO[bytes] | None, line_end: bytes) -> Iterator[_Piece]:
    first, last = rest.span if isinstance(rest, Stretch) else (0, None)
    offset = max(0, first - MARGIN)
    if rest and first:
        rest.seek(offset)
        data = rest.read(CHUNK)
    start = first - offset
    while True:
        if line_end == b"\r":
            data = data.replace(b"\r", b"\n")
        if last is not None and offset + len(data) >= last + MARGIN:
            yield _Piece(data[: last + MARGIN - offset], offset, start, last - offset, True)
            return
        block = rest.read(CHUNK) if rest else b""
        stop = max(start, len(data) - MARGIN) if block else len(data)
        yield _Piece(data, offset, start, stop, not block)
        if not block:
            return
        keep = max(0, stop - MARGIN)
        data, offset, start = data[keep:] + block, offset + keep, stop - keep


def _views(source: Source, piece: _Piece, head: bytes, notes: Notes) -> Iterator[_View]:
    data = piece.data
    is_binary = b"\0" in data
    yield _View(Window(source, data, notes, is_binary), head, piece.start, piece.stop)
    if not is_binary:
        return
    for width in _text_widths(data):
        narrow = _narrow(data, width)
        after = len(_narrow(data[: piece.start], width))
        until = len(narrow if piece.stop == len(data) else _narrow(data[: piece.stop], width))
        has_other_bytes = len(narrow) * width > 1.1 * len(data)
        window = Window(source, narrow, notes, binary=has_other_bytes)
        yield _View(window, _narrow(head, width), after, until, width)


def _search_view(
    first_passes: list[FirstPass], view: _View, piece: _Piece
) -> tuple[list[Found], bool]:
    """The finds, and whether there were too many hits to look at them all."""
    window = view.window
    finds, is_flooded = _search_window(first_passes, window, view.after, view.until)
    if window.binary and window.data is not piece.data:
        finds = [found for found in finds if _is_wide(found, window.data, piece.data)]
    return finds, is_flooded


def _in_columns(readers: dict[int, tables.CsvReader], view: _View) -> Iterator[Found]:
    if view.width not in readers:
        readers[view.width] = tables.CsvReader(view.file_head.replace(b"\r", b"\n"))
    return readers[view.width].keys(view.window, view.after, view.until)


def _search_window(
    first_passes: list[FirstPass], window: Window, after: int, until: int
) -> tuple[list[Found], bool]:
    """Confirm the hits that end in this window's own part; its margins are its neighbours'."""
    finds = list(decoding.continued_run(window)) if after else []
    flooded = False
    for first_pass in first_passes:
        if hits := first_pass.hits(window.data):
            flooded = flooded or len(hits) > HITS_PER_WINDOW
            finds += first_pass.confirm(window, (hit for hit in hits if after < hit[0] <= until))
    finds += decoding.unfinished_run(window, until)
    return escapes.with_hidden(window, finds), flooded
