"""Parts of a large file, which different workers search."""

import io
import itertools

from roomscan.keys.detect.named.file_kinds import is_table
from roomscan.keys.scan.lines import columns_after
from roomscan.room.source import Source

_SMALLEST = 2 << 20
_MOST = 8  # the limits on one file's keys apply to each
_BLOCK = 1 << 20

Span = tuple[int, int | None]  # the last has no end, since the file may grow


def spans(source: Source, size: int) -> list[Span]:
    if is_table(source.path):
        return [(0, None)]  # a row is read by a heading that may lie anywhere above it
    count = max(1, min(size // _SMALLEST, _MOST))
    starts = [size * number // count for number in range(count)]
    return list(itertools.zip_longest(starts, starts[1:]))


class Stretch(io.BufferedReader):
    """A whole file, of which the search covers only a span. The rest is there as context."""

    span: Span = (0, None)

    def count_before(self, line_end: bytes, end: int) -> tuple[int, int]:
        """The lines before an offset, and the characters before it on its own line."""
        position, lines, columns = self.tell(), 0, 0
        self.seek(0)
        while block := self.read(min(_BLOCK, end - self.tell())):
            lines += block.count(line_end)
            columns = columns_after(block, columns, line_end)
        self.seek(position)
        return lines, columns
