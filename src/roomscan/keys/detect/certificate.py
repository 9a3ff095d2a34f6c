"""What an X.509 certificate says of its subject, and of the key that belongs to it."""

import enum
import ipaddress
import re
import warnings
from typing import NamedTuple, TypeVar

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.types import PublicKeyTypes
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

T = TypeVar("T")

# RFC 2606 and RFC 6761, and the stand-in `.tld`. `.local` and `.internal` name real hosts.
_RESERVED_HOST = re.compile(
    r"(?:[\w*.-]*\.)?(?:localhost(?:\.localdomain)?|test|example|invalid|tld|example\.(?:com|net|org))\.?"
)
_HOST = re.compile(r"localhost|::1|[\w*-]+(?:\.[\w-]+)+\.?")
_UNREADABLE = (
    ValueError,
    TypeError,
    UnsupportedAlgorithm,
    x509.InvalidVersion,
    x509.DuplicateExtension,
    x509.UnsupportedGeneralNameType,
)


class Use(enum.IntEnum):
    """Where a certificate says that its key is of use. If a key has several, the highest holds."""

    LOCAL = 0  # expired, or only for hosts such as localhost
    UNKNOWN = 1
    OUTSIDE = 2  # for a client, or for a real host


class Subject(NamedTuple):
    name: str | None
    organizations: list[str]
    expires: float


def subject_of(pem: str) -> Subject | None:
    """The subject of the first certificate in a chain; None if that cannot be read."""
    try:
        certificate = x509.load_pem_x509_certificate(pem.encode(errors="replace"))
        names = _subject_values(certificate, NameOID.COMMON_NAME)
        organizations = _subject_values(certificate, NameOID.ORGANIZATION_NAME)
        expires = certificate.not_valid_after_utc.timestamp()
    except (ValueError, TypeError, x509.InvalidVersion):
        return None
    # Go, and so the API server, takes the last common name.
    return Subject(names[-1] if names else None, organizations, expires)


def _subject_values(certificate: x509.Certificate, oid: x509.ObjectIdentifier) -> list[str]:
    return [str(each.value) for each in certificate.subject.get_attributes_for_oid(oid)]


def use_of(certificate: x509.Certificate, now: float) -> Use:
    try:
        names = _names(certificate)
        if _is_for_client(certificate, names):
            return Use.OUTSIDE
        if certificate.not_valid_after_utc.timestamp() < now:
            return Use.LOCAL
        if names and all(map(_is_reserved, names)):
            return Use.LOCAL
    except _UNREADABLE:
        return Use.UNKNOWN
    is_for_real_host = any(_HOST.fullmatch(name) and not _is_reserved(name) for name in names)
    return Use.OUTSIDE if is_for_real_host else Use.UNKNOWN


def _extensions(certificate: x509.Certificate, kind: type[T]) -> list[T]:
    return [each.value for each in certificate.extensions if isinstance(each.value, kind)]


def _names(certificate: x509.Certificate) -> list[str]:
    """The alternative names, and the common name if it is a host."""
    alternative = [
        str(name.value).lower()
        for extension in _extensions(certificate, x509.SubjectAlternativeName)
        for name in extension
    ]
    common = [name.lower() for name in _subject_values(certificate, NameOID.COMMON_NAME)]
    return alternative + [name for name in common if _HOST.fullmatch(name)]


def _is_reserved(name: str) -> bool:
    try:
        address = ipaddress.ip_address(name)
    except ValueError:
        return _RESERVED_HOST.fullmatch(name) is not None
    return address.is_loopback or address.is_unspecified


def _is_for_client(certificate: x509.Certificate, names: list[str]) -> bool:
    uses = [use for uses in _extensions(certificate, x509.ExtendedKeyUsage) for use in uses]
    names_host = any(map(_HOST.fullmatch, names))
    if uses:
        # Authorities commonly allow a server's certificate both uses.
        is_for_server = ExtendedKeyUsageOID.SERVER_AUTH in uses and names_host
        return ExtendedKeyUsageOID.CLIENT_AUTH in uses and not is_for_server
    # A certificate that states no use serves any. It is a client's if an authority issued it to
    # something that is neither a host nor another authority.
    is_authority = any(each.ca for each in _extensions(certificate, x509.BasicConstraints))
    return not (names_host or is_authority or certificate.issuer == certificate.subject)


def read(der: bytes, now: float) -> tuple[bytes, Use] | None:
    """A certificate's public key and that key's use; None if the certificate cannot be read."""
    try:
        with warnings.catch_warnings(action="ignore"):  # of serial numbers and overlong names
            certificate = x509.load_der_x509_certificate(der)
            return _as_der(certificate.public_key()), use_of(certificate, now)
    except _UNREADABLE:
        return None


def public_key_of(private_der: bytes) -> bytes | None:
    """A private key's public half, in the form that `read` gives. None if it has a passphrase."""
    try:
        # The key is never used, and checking its primes takes a long time.
        key = serialization.load_der_private_key(
            private_der, None, unsafe_skip_rsa_key_validation=True
        )
        return _as_der(key.public_key())
    except _UNREADABLE:
        return None


def _as_der(key: PublicKeyTypes) -> bytes:
    return key.public_bytes(
        serialization.Encoding.DER, serialization.PublicFormat.SubjectPublicKeyInfo
    )
