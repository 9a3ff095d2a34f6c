"""Solana's key file, which is a JSON list of 64 bytes: an Ed25519 seed, then its public key."""

from collections.abc import Iterator

from roomscan.keys.detect.lazy import pattern
from roomscan.keys.detect.probe import Window
from roomscan.keys.found import Evidence, Found

# The first pass looks for a file that begins with a list of small numbers.
FILE_START = rb"\A(?:\xef\xbb\xbf)?\s*\[\s*(?:\d{1,3},\s*){8}\d"

_SEED = 32
_KEY_PAIR = pattern(rb"(?:\xef\xbb\xbf)?\s*(\[\s*(?:\d{1,3},\s*){63}\d{1,3}\s*\])")


def confirm(window: Window, _end: int) -> Iterator[Found]:
    written = _KEY_PAIR().match(window.data)
    if written is None:
        return
    numbers = [int(number) for number in written[1][1:-1].split(b",")]
    if max(numbers) <= 0xFF and _is_key_pair(bytes(numbers)):
        secret = "".join(written[1].decode().split())
        found = Found("solana", "wallet key", secret, evidence=Evidence.SHAPE)
        yield found.placed(offset=written.start(1))


def _is_key_pair(pair: bytes) -> bool:
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

    private = Ed25519PrivateKey.from_private_bytes(pair[:_SEED])
    return private.public_key().public_bytes_raw() == pair[_SEED:]
