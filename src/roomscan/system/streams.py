"""Streams of unpacked bytes, and the limits on them."""

import io
import zlib
from typing import IO, Protocol, cast

from roomscan.model import UnreadableError

DEPTH_LIMIT = 10
MEMBER_LIMIT = 500_000
INFLATED_ALLOWANCE = 256 << 20
INFLATED_RATIO = 100
NESTED_LIMIT = 128 << 20  # a zip or database inside a stream must be held whole
_BLOCK = 1 << 20


class Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


class LimitError(UnreadableError):
    """The whole file is given up, not just one member."""


class Budget:
    """What one file may still unpack to."""

    def __init__(self, size: int) -> None:
        self._allowance = INFLATED_ALLOWANCE + INFLATED_RATIO * size
        self.spent = 0
        self._members_left = MEMBER_LIMIT

    def spend(self, size: int = 0, members: int = 0) -> None:
        self.spent += size
        self._members_left -= members
        if self.spent > self._allowance:
            raise LimitError("inflates-too-far", INFLATED_ALLOWANCE >> 20, INFLATED_RATIO)
        if self._members_left < 0:
            raise LimitError("too-many-members", MEMBER_LIMIT)


class _Reader:
    """Bytes already read, then the rest of a stream, charged to a budget."""

    def __init__(self, head: bytes, rest: Readable, budget: Budget | None = None) -> None:
        self._head, self._rest, self._budget = io.BytesIO(head), rest, budget

    def read(self, size: int, /) -> bytes:
        data = self._head.read(size)
        if len(data) != size:
            data += self._rest.read(size - len(data))
        if self._budget:
            self._budget.spend(len(data))
        return data


class Part:
    """The next so many bytes of a stream."""

    def __init__(self, stream: IO[bytes], size: int) -> None:
        self._stream, self.left = stream, size

    def read(self, size: int) -> bytes:
        data = self._stream.read(min(size, self.left))
        self.left -= len(data)
        return data

    def skip(self) -> None:
        """Move past what is left."""
        while self.left and self.read(_BLOCK):
            pass


class Rereadable:
    """Content that is read once through `rest`, and can then be had whole if it is not too long."""

    def __init__(self, head: bytes, rest: IO[bytes] | None, limit: int) -> None:
        self._head, self._stream, self._left = head, rest, limit - len(head)
        self._blocks: list[bytes] = []

    @property
    def rest(self) -> IO[bytes] | None:
        """The stream to read. As an attribute it would be a cycle, which is never collected."""
        is_kept = self._stream and not is_on_disk(self._stream)
        return cast("IO[bytes]", self) if is_kept else self._stream

    def read(self, size: int, /) -> bytes:
        assert self._stream
        block = self._stream.read(size)
        self._left -= len(block)
        self._blocks.append(block)
        if self._left < 0:
            self._blocks.clear()
        return block

    def again(self) -> bytes | None:
        """The whole content, or None if it is over the limit."""
        if self._stream and is_on_disk(self._stream):
            self._left -= self._stream.seek(0, io.SEEK_END) - len(self._head)
            self._stream.seek(len(self._head))
            return self._head + self._stream.read() if self._left >= 0 else None
        return b"".join([self._head, *self._blocks]) if self._left >= 0 else None


def joined(head: bytes, rest: Readable | None, budget: Budget | None = None) -> IO[bytes]:
    return cast("IO[bytes]", _Reader(head, rest, budget)) if rest else io.BytesIO(head)


def is_on_disk(stream: IO[bytes]) -> bool:
    return isinstance(stream, io.BufferedReader) and stream.seekable()


def rewound(stream: IO[bytes] | None, position: int) -> IO[bytes] | None:
    """The stream at `position`, or None if it cannot go back."""
    if stream is None or not is_on_disk(stream):
        return None
    stream.seek(position)
    return stream


def tail(head: bytes, rest: IO[bytes] | None, size: int) -> bytes:
    """The last bytes, or none if a stream would have to be used up to reach them."""
    if rest is None:
        return head[-size:]
    if not is_on_disk(rest):
        return b""
    position = rest.tell()
    rest.seek(max(0, rest.seek(0, io.SEEK_END) - size))
    data = rest.read(size)
    rest.seek(position)
    return data


def whole(head: bytes, rest: IO[bytes] | None) -> bytes:
    data = head + rest.read(NESTED_LIMIT) if rest else head
    if len(data) > NESTED_LIMIT:
        raise UnreadableError("large-nested", NESTED_LIMIT >> 20)
    return data


def inflated(data: bytes) -> bytes:
    """What a zlib stream inside a file holds, as far as it goes."""
    content = zlib.decompressobj().decompress(data, NESTED_LIMIT + 1)
    if len(content) > NESTED_LIMIT:
        raise UnreadableError("large-part", NESTED_LIMIT >> 20)
    return content
