"""Where text lies in files that are mostly something else: images, and Python's bytecode."""

import contextlib
import io
import os
import re
import struct
import zlib
from collections.abc import Iterator
from typing import IO

from roomscan.room import content
from roomscan.room.source import Source
from roomscan.system import streams
from roomscan.system.files import read_small

IMAGE_ENDS = 256 << 10
_LARGEST_MODULE = 1 << 20
_PNG = b"\x89PNG\r\n\x1a\n"
_CHUNK = struct.Struct(">I4s")
_CHECKSUM = 4
_PIXELS = (b"IDAT", b"fdAT")
_DEFLATED_TEXT = {
    b"zTXt": rb"[^\0]*+\0\0",
    b"iTXt": rb"[^\0]*+\0\x01\0[^\0]*+\0[^\0]*+\0",
}
# marshal's codes for a string with a length of one byte, and for one with a length of four.
_MARSHALLED = rb"(?s)(?:[zZ\xfa\xda](.)|[aAstu\xe1\xc1\xf3\xf4\xf5](..\0\0))(?=[ -~]{8})"


def is_png(head: bytes) -> bool:
    return head.startswith(_PNG)


def in_image(head: bytes, rest: IO[bytes] | None) -> Iterator[bytes]:
    """A PNG's chunks, bar its pixels. Other formats keep their comments and tags at either end."""
    if is_png(head):
        yield from _png(head, rest)
        return
    start = head + rest.read(2 * IMAGE_ENDS) if rest else head
    if len(start) <= 2 * IMAGE_ENDS:
        yield start
        return
    yield start[:IMAGE_ENDS]
    end = start[-IMAGE_ENDS:]
    if rest and streams.is_on_disk(rest):
        end = streams.tail(start, rest, IMAGE_ENDS)
    else:
        while rest and (block := rest.read(IMAGE_ENDS)):
            end = (end + block)[-IMAGE_ENDS:]
    yield end


def _png(head: bytes, rest: IO[bytes] | None) -> Iterator[bytes]:
    stream = rest if rest and streams.is_on_disk(rest) else io.BytesIO(streams.whole(head, rest))
    stream.seek(len(_PNG))
    plain = bytearray()
    while len(header := stream.read(_CHUNK.size)) == _CHUNK.size:
        size, kind = _CHUNK.unpack(header)
        if kind in _PIXELS:
            stream.seek(size + _CHECKSUM, io.SEEK_CUR)
            continue
        if kind == b"IEND" or not kind.isalpha() or size > streams.NESTED_LIMIT:
            plain += b"\0" + header + stream.read(IMAGE_ENDS)
            break
        data = stream.read(size)
        stream.read(_CHECKSUM)
        if kind in _DEFLATED_TEXT and (start := re.match(_DEFLATED_TEXT[kind], data)):
            with contextlib.suppress(zlib.error):
                yield streams.inflated(data[start.end() :])
        else:
            plain += b"\0" + data
        if len(plain) > IMAGE_ENDS:
            yield bytes(plain)
            plain.clear()
    yield bytes(plain)


def is_bytecode(head: bytes) -> bool:
    return re.match(content.BYTECODE, head, re.DOTALL) is not None


def separated(program: bytes) -> bytes:
    """The bytecode with a NUL after each string.

    A letter follows each string there, and a token of no fixed length would take it in.
    """
    pieces, position = [], 0
    while start := re.compile(_MARSHALLED).search(program, position):
        end = start.end() + int.from_bytes(start[1] or start[2], "little")
        text = program[start.end() : end]
        # If the match was no string after all, the search goes on from its second byte.
        if not text.isascii() or b"\0" in text:
            end = start.start() + 1
        pieces.append(program[position:end])
        if end > start.end():
            pieces.append(b"\0")
        position = end
    return b"".join([*pieces, program[position:]])


def source_code(source: Source) -> bytes:
    """What the Python file now holds, if this is its cached bytecode."""
    folder, name = os.path.split(source.file or "")
    if os.path.basename(folder) != "__pycache__" or not name.endswith(".pyc"):
        return b""
    module = os.path.join(os.path.dirname(folder), name.partition(".")[0] + ".py")
    return read_small(module, _LARGEST_MODULE) or b""
