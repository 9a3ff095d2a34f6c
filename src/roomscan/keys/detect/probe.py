"""The contract between the first pass and the detectors that confirm its hits."""

from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple

from roomscan.keys.found import Found
from roomscan.room.source import Source

# A window holds at least this many bytes on each side of a hit, where the file has them.
MARGIN = 32 * 1024


class Notes(NamedTuple):
    """What the windows of one file share."""

    dig: Callable[[bytes], list[Found]]  # searches bytes that were decoded from the file
    stores: set[str]  # stores that its content looks like

    @classmethod
    def unshared(cls) -> "Notes":
        """For a text that is no file, and is not dug into."""
        return cls(lambda _: [], set())


class Window:
    """A stretch of one file, or a short text."""

    def __init__(
        self, source: Source, data: bytes, notes: Notes | None = None, binary: bool = False
    ) -> None:
        self.source = source
        self.data = data
        self.notes = notes or Notes.unshared()
        self.binary = binary  # fields may touch, with no separator between them
        self.tokens: dict[int | None, Found] = {}  # those with a shape so far, by offset
        self.names_read: set[int] = set()  # by their ends, since several probes may lead to one
        self.decoded_until = 0
        self.escapes: list[int] = []  # offsets of escapes that may hide a key


Confirm = Callable[[Window, int], Iterable[Found]]


class Probe(NamedTuple):
    """A hyperscan expression, and what to do with the offset at which it ends."""

    expression: bytes
    confirm: Confirm
    settings_only: bool = False  # too common in source code to be looked for there
    only_in: Literal["settings", "prose"] | None = None  # narrows `settings_only`


def literal(text: bytes) -> bytes:
    """An expression that matches exactly these bytes."""
    return text if text.isalnum() else b"\\x" + text.hex(" ").replace(" ", "\\x").encode()
