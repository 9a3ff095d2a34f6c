"""Opens archives and compressed files, in memory and within limits."""

import contextlib
import io
import re
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import IO

from roomscan.model import UnreadableError
from roomscan.room import office
from roomscan.room.compression import Inflater
from roomscan.room.source import Source, is_installed
from roomscan.system import streams
from roomscan.system.streams import Budget, Part, joined

# What the libraries raise for a broken file.
DAMAGE = (
    zipfile.BadZipFile,
    tarfile.TarError,
    zlib.error,
    struct.error,
    EOFError,
    OSError,
    ValueError,
    OverflowError,
    NotImplementedError,
)
TAR_HEADER_LIMIT = 4 << 20
_LONGEST_NAME = 4096
_BLOCK = 64 << 10
_TAR_BLOCK = 512
# Entries that describe the next member or the whole archive: pax headers, and GNU's long names.
_TAR_EXTENDED_HEADERS = (b"x", b"X", b"g", b"L", b"K")
_PAX_RECORD = re.compile(rb"(?m)^\d{1,9} (?:GNU\.sparse\.)?(path|name|size(?<!\.size))=(.*)")
_AR_MAGIC, _AR_HEADER = 8, 60
_ZIP_ENTRY, _ZIP_END = b"PK\3\4", b"PK\5\6"
_ZIP_ENTRY_SIZE, _ZIP_END_SIZE = 30, 22
_ZIP_DESCRIPTOR = 24  # the most that may follow an entry's data

Member = tuple[Source, Callable[[], IO[bytes]]]


def members(
    kind: str, source: Source, head: bytes, rest: IO[bytes] | None, budget: Budget
) -> Iterator[Member]:
    """Each file inside, with a way to open it that holds until the next is asked for."""
    if kind == "zip":
        file = rest if rest and streams.is_on_disk(rest) else io.BytesIO(streams.whole(head, rest))
        yield from _zip(source, file, budget)
    elif kind == "tar":
        yield from _tar(source, joined(head, rest), budget)
    elif kind == "deb":
        yield from _ar(source, joined(head, rest), budget)
    else:
        inflated = Inflater(kind, joined(head, rest))
        yield source, partial(joined, b"", inflated, budget)
        if inflated.is_damaged:
            raise EOFError


def _inside(archive: Source, name: str, budget: Budget) -> Source:
    budget.spend(members=1)
    name = name.removeprefix("./")[:_LONGEST_NAME]
    installed = archive.installed or is_installed(name)
    return archive._replace(
        path=f"{archive.path}!{name}",
        member=f"{archive.member}!{name}",
        installed=installed,
        store=None,
        live=False,
    )


def _zip(source: Source, file: IO[bytes], budget: Budget) -> Iterator[Member]:
    def open_member(info: zipfile.ZipInfo) -> IO[bytes]:
        if info.flag_bits & 1:
            raise UnreadableError("encrypted")
        # zipfile inflates the other methods in one piece, whatever their size.
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise UnreadableError("zip-method")
        return joined(b"", archive.open(info), budget)

    with zipfile.ZipFile(file) as archive:
        for info in archive.infolist():
            if info.file_size or not info.is_dir():
                yield _inside(source, info.filename, budget), partial(open_member, info)
        yield from _office(source, archive.infolist(), open_member, budget)
        for start, end in _unlisted(archive, file):
            file.seek(start)
            yield source, partial(joined, b"", Part(file, end - start), budget)
        if comments := b"\n".join(info.comment for info in archive.infolist() if info.comment):
            yield source, partial(io.BytesIO, comments)


def _office(
    source: Source,
    entries: list[zipfile.ZipInfo],
    open_member: Callable[[zipfile.ZipInfo], IO[bytes]],
    budget: Budget,
) -> Iterator[Member]:
    plain = {info.filename: info for info in entries if not info.flag_bits & 1}
    # XML that does not parse shows its reader nothing, and has been searched as bytes.
    with contextlib.suppress(SyntaxError, LookupError, ValueError):
        for name, text in office.texts(list(plain), lambda name: open_member(plain[name])):
            yield _inside(source, name, budget), partial(joined, b"", io.BytesIO(text), budget)


def _unlisted(archive: zipfile.ZipFile, file: IO[bytes]) -> Iterator[tuple[int, int]]:
    """What no entry covers: a program in front, a dropped entry, a comment at the end."""
    entries = sorted((info.header_offset, info.compress_size) for info in archive.infolist())
    position = 0
    for start, size in (*entries, (archive.start_dir, 0)):
        if start - position > _ZIP_DESCRIPTOR:
            file.seek(position)
            entry = file.read(_ZIP_DESCRIPTOR + len(_ZIP_ENTRY)).find(_ZIP_ENTRY)
            yield position + max(entry, 0), start
        file.seek(start + _ZIP_ENTRY_SIZE - 4)
        name, extra = (int.from_bytes(file.read(2), "little") for _ in range(2))
        position = max(position, start + _ZIP_ENTRY_SIZE + name + extra + size)
    end = file.seek(0, io.SEEK_END)
    last = file.seek(max(archive.start_dir, end - _BLOCK - _ZIP_END_SIZE))
    comment = last + file.read().rfind(_ZIP_END) + _ZIP_END_SIZE
    if comment < end:
        yield comment, end


def _tar(source: Source, stream: IO[bytes], budget: Budget) -> Iterator[Member]:
    """Only tarfile's header parser is used.

    Its reader keeps every header, stops at the first of two joined archives, and takes quadratic
    time and unbounded memory over extended headers.
    """
    extended: dict[bytes, bytes] = {}
    while block := stream.read(_TAR_BLOCK):
        if block.count(0) == len(block):
            continue
        info = tarfile.TarInfo.frombuf(block, "utf-8", "surrogateescape")
        if info.type in _TAR_EXTENDED_HEADERS:
            budget.spend(members=1)
            header = _read_extended_header(stream, info, extended)
            if b"xattr" in header or b"comment=" in header:
                yield source, partial(io.BytesIO, header)
            continue
        if info.type == tarfile.GNUTYPE_SPARSE:
            _skip_sparse_map(stream, block)
        name = extended.get(b"name") or extended.get(b"path") or b""
        member = _inside(source, name.decode(errors="surrogateescape") or info.name, budget)
        if info.isreg() or info.type not in tarfile.SUPPORTED_TYPES:
            yield from _stored(member, stream, int(extended.get(b"size", info.size)), _TAR_BLOCK)
        extended = {}


def _read_extended_header(
    stream: IO[bytes], info: tarfile.TarInfo, fields: dict[bytes, bytes]
) -> bytes:
    """The header's bytes. What it says of the next member's name and size goes into `fields`."""
    if not 0 <= info.size <= TAR_HEADER_LIMIT:
        raise UnreadableError("long-tar-header", TAR_HEADER_LIMIT >> 20)
    padding = -info.size % _TAR_BLOCK
    header = stream.read(info.size + padding)[: info.size]
    if info.type == tarfile.GNUTYPE_LONGNAME:
        fields[b"path"] = header.rstrip(b"\0")
    elif info.type in (tarfile.XHDTYPE, tarfile.SOLARIS_XHDTYPE):
        fields.update(_PAX_RECORD.findall(header))
    return header


def _skip_sparse_map(stream: IO[bytes], header: bytes) -> None:
    """In a sparse member's header, and in each block of its map, one byte says that more follow."""
    has_more = header[482] != 0
    while has_more:
        has_more = any(stream.read(_TAR_BLOCK)[504:505])


def _ar(source: Source, stream: IO[bytes], budget: Budget) -> Iterator[Member]:
    stream.read(_AR_MAGIC)
    while header := stream.read(_AR_HEADER):
        name = header[:16].decode(errors="surrogateescape").rstrip(" /")
        yield from _stored(_inside(source, name, budget), stream, int(header[48:58]), 2)


def _stored(member: Source, stream: IO[bytes], size: int, block: int) -> Iterator[Member]:
    """A member whose bytes come next, padded to a whole block."""
    if size < 0:
        raise ValueError
    content = Part(stream, size)
    yield member, partial(joined, b"", content)
    content.skip()
    if content.left:
        raise EOFError
    stream.read(-size % block)
