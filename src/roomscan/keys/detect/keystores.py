"""Private keys in binary form: DER, OpenPGP, PKCS#12, JKS and JCEKS. No password is guessed."""

import base64
import io
import re
import warnings
from collections.abc import Iterator
from typing import NamedTuple

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.serialization import pkcs12

from roomscan.keys.detect.certificate import Use, read, use_of
from roomscan.keys.found import Evidence, Found
from roomscan.model import UNKNOWN, Sign, UnreadableError

_BAG = rb"\x06\x0b\x2a\x86\x48\x86\xf7\x0d\x01\x0c\x0a\x01"
# RFC 7292's keyBag, pkcs8ShroudedKeyBag and secretBag. Java puts the second inside the third.
_KEY_BAG = re.compile(rb"(?s)%s([\x01\x02\x05])(?:.{4,8}%s\x02)?" % (_BAG, _BAG))
_SALT = re.compile(rb"(?s)(?=\x04([\x04-\x40]))")
_MOST_ITERATIONS = 3_000_000
_ENCRYPTED_DER = re.compile(rb"(?s)\x30(?:\x82..|\x81.|[\0-\x7f])\x30")
_JAVA_HEADER, _JAVA_DATE = 8, 8  # bytes
_PRIVATE_KEY, _CERTIFICATE, _SECRET_KEY = 1, 2, 3  # the tags of a Java keystore's entries
_PLAIN_KEY_BAG, _SECRET_BAG = b"\1", b"\5"  # the last byte of a bag's type
# Android's tools make a key under this name and a published password. No app store accepts it.
_ANDROID_DEBUG = "androiddebugkey"
_UNREADABLE = (ValueError, UnsupportedAlgorithm, x509.InvalidVersion)

# The library warns on standard error of the lax encodings that Windows and Java write.
warnings.filterwarnings("ignore", module=__name__)


class BinaryKey(NamedTuple):
    found: Found
    is_weighed: bool  # its certificate or alias in the store has settled whether it is local


def keys_in(kind: str, data: bytes, now: float) -> list[BinaryKey]:
    """The keys in a file of a format that room/content.py names. A trust store has none."""
    if kind == "PGP key":
        found = _key(data, locked=False, kind="PGP private key").found
        return [BinaryKey(found._replace(signs=()), is_weighed=False)]
    if kind == "DER key":
        key = _value_at(data, 0)
        return [_key(key, locked=bool(_ENCRYPTED_DER.match(key)))] if key else []
    return _pkcs12(data, now) if kind == "PKCS#12" else list(_java(io.BytesIO(data), now))


def _key(
    material: bytes, locked: bool, use: Use = Use.UNKNOWN, kind: str = "private key"
) -> BinaryKey:
    """A key whose secret is what a PEM file of it would hold, so that both forms are one key."""
    found = Found(
        UNKNOWN,
        kind,
        base64.b64encode(material).decode(),
        evidence=Evidence.SHAPE,
        signs=(Sign("passphrase" if locked else "no-passphrase"),),
        bare=True,
        local=use is Use.LOCAL,
    )
    return BinaryKey(found, use is not Use.UNKNOWN)


def _value_at(data: bytes, start: int) -> bytes:
    """The ASN.1 value that begins here; empty if it is cut short or gives no length."""
    first = int.from_bytes(data[start + 1 : start + 2])
    if first < 0x80:
        length_size, length = 0, first
    else:  # the long form, in which the first byte says how many bytes the length takes
        length_size = first - 0x80
        length = int.from_bytes(data[start + 2 : start + 2 + length_size])
    end = start + 2 + length_size + length
    return data[start:end] if length and end <= len(data) else b""


def _pkcs12(data: bytes, now: float) -> list[BinaryKey]:
    bags = list(_KEY_BAG.finditer(data))
    if len(bags) <= 1 and (key := _key_without_password(data, now)):
        return [key]
    # A password hides the key and its certificate, but not that there is a key.
    is_debug = len(bags) == 1 and _ANDROID_DEBUG.encode("utf-16-be") in data
    ends = [*(bag.start() for bag in bags[1:]), len(data)]
    return [
        _key(
            _value_at(data[bag.end() : end], 0) or data[bag.end() : end],
            locked=bag[1] != _PLAIN_KEY_BAG,
            use=Use.LOCAL if is_debug else Use.UNKNOWN,
            kind="secret key" if bag[1] == _SECRET_BAG else "private key",
        )
        for bag, end in zip(bags, ends, strict=False)
    ]


def _key_without_password(data: bytes, now: float) -> BinaryKey | None:
    """The key of a file that has no password."""
    if _iterations(data) > _MOST_ITERATIONS:
        return None
    try:
        key, certificate, _ = pkcs12.load_key_and_certificates(data, None)
    except _UNREADABLE:
        return None
    if key is None:
        return None
    form = (serialization.Encoding.DER, serialization.PrivateFormat.PKCS8)
    material = key.private_bytes(*form, serialization.NoEncryption())
    return _key(
        material, locked=False, use=use_of(certificate, now) if certificate else Use.UNKNOWN
    )


def _iterations(data: bytes) -> int:
    """The rounds of hashing that opening the file would take. The file itself sets them."""
    total = 0
    for salt in _SALT.finditer(data):
        salt_length = salt[1][0]
        after_salt = salt.end() + 2 + salt_length
        if data[after_salt : after_salt + 1] == b"\2":  # an ASN.1 integer: the count of rounds
            integer = _value_at(data[after_salt : after_salt + 10], 0)
            total += int.from_bytes(integer[2:])
    return total


def _java(store: io.BytesIO, now: float) -> Iterator[BinaryKey]:
    """The keys in a JKS or JCEKS store. Raises UnreadableError if it is damaged."""

    def take(size: int) -> bytes:
        if len(data := store.read(size)) < size:
            raise UnreadableError("damaged", "Java keystore")
        return data

    def field(length_size: int) -> bytes:
        return take(int.from_bytes(take(length_size)))

    def certificate() -> bytes:
        if has_certificate_types:
            field(2)
        return field(4)

    has_certificate_types = take(_JAVA_HEADER).endswith(b"\2")  # version 2
    for _ in range(int.from_bytes(take(4))):
        tag, alias = int.from_bytes(take(4)), field(2)
        take(_JAVA_DATE)
        if tag == _PRIVATE_KEY:
            material = field(4)
            chain = [certificate() for _ in range(int.from_bytes(take(4)))]
            use = Use.LOCAL if alias == _ANDROID_DEBUG.encode() else _use(chain, now)
            yield _key(material, locked=True, use=use)
        elif tag == _SECRET_KEY:
            # A serialized object gives no length, so this stands for the later entries too.
            yield _key(store.read(), locked=True, kind="secret key")
            return
        elif tag == _CERTIFICATE:
            certificate()
        else:
            raise UnreadableError("damaged", "Java keystore")


def _use(chain: list[bytes], now: float) -> Use:
    if chain and (certified := read(chain[0], now)):
        _, use = certified
        return use
    return Use.UNKNOWN
