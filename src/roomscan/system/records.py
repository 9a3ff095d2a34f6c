"""The format of a cache file: lines that can be added at any time, and damaged one by one.

A line is a checksum and a JSON object, whose values are base64.
"""

import binascii
import io
import json
import zlib
from collections.abc import Iterator, Mapping

_CHECKSUM_SIZE = 8


def encode(name: str, records: Mapping[str, bytes | bytearray]) -> bytes:
    """One line for the file `name`. A line break comes first too, to end a line that was cut."""
    texts = {
        label: binascii.b2a_base64(data, newline=False).decode() for label, data in records.items()
    }
    body = json.dumps(texts).encode()
    return b"\n" + _checksum(name, body) + body + b"\n"


def decode(name: str, content: bytes) -> Iterator[tuple[str, bytes]]:
    """The label and data of each record on an undamaged line."""
    for line in io.BytesIO(content):
        body = line[_CHECKSUM_SIZE:-1]
        if body and line[:_CHECKSUM_SIZE] == _checksum(name, body):
            for label, text in json.loads(body).items():
                yield label, binascii.a2b_base64(text)


def _checksum(name: str, body: bytes) -> bytes:
    """With the name in it, a line does not count in another file."""
    return b"%08x" % zlib.crc32(body, zlib.crc32(name.encode()))
