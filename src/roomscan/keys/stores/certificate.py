"""The subject and expiry of an X.509 certificate, in the layout of RFC 5280, section 4.1.

`cryptography.x509` gives the same, but takes eight times as long to load.
"""

import base64
from typing import Annotated, NamedTuple

from cryptography.hazmat import asn1

_COMMON_NAME, _ORGANIZATION = b"\x55\x04\x03", b"\x55\x04\x0a"  # 2.5.4.3 and 2.5.4.10
# By the tags of TeletexString and BMPString. The other types of string are UTF-8, or part of it.
_ENCODINGS = {b"\x14": "latin-1", b"\x1e": "utf-16-be"}


@asn1.sequence
class _Attribute:
    name: asn1.TLV
    value: asn1.TLV


@asn1.sequence
class _Validity:
    not_before: asn1.TLV
    not_after: asn1.UTCTime | asn1.GeneralizedTime


@asn1.sequence
class _Body:
    version: Annotated[int | None, asn1.Explicit(0)]
    serial_number: asn1.TLV
    algorithm: asn1.TLV
    issuer: asn1.TLV
    validity: _Validity
    subject: list[asn1.SetOf[_Attribute]]
    public_key: asn1.TLV
    issuer_id: Annotated[asn1.BitString | None, asn1.Implicit(1)]
    subject_id: Annotated[asn1.BitString | None, asn1.Implicit(2)]
    extensions: Annotated[list[asn1.TLV] | None, asn1.Explicit(3)]


@asn1.sequence
class _Certificate:
    body: _Body
    algorithm: asn1.TLV
    signature: asn1.TLV


class Subject(NamedTuple):
    name: str | None
    organizations: list[str]
    expires: float


def subject_of(pem: str) -> Subject | None:
    """Of the first certificate in a chain; None if there is none that can be read."""
    encoded = pem.partition("-----BEGIN CERTIFICATE-----")[2].partition("-----")[0]
    try:
        body = asn1.decode_der(_Certificate, base64.b64decode(encoded)).body
        attributes = [each for group in body.subject for each in group.as_list()]
        names, organizations = (
            [_text(each.value) for each in attributes if each.name.data == name]
            for name in (_COMMON_NAME, _ORGANIZATION)
        )
        expires = body.validity.not_after.as_datetime().timestamp()
    except ValueError:
        return None
    # Go, and so the API server, takes the last common name.
    return Subject(names[-1] if names else None, organizations, expires)


def _text(value: asn1.TLV) -> str:
    return str(value.data, _ENCODINGS.get(value.tag_bytes, "utf-8"), "replace")
