"""Weighs a private key that nothing ties to a service, by its certificate and by its place."""

import base64
import binascii
import os
import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from roomscan.keys import samples
from roomscan.keys.found import Evidence, Found
from roomscan.model import UnreadableError
from roomscan.room.source import Source, source_at
from roomscan.system.files import read_small
from roomscan.system.git import Git, enclosing_repository
from roomscan.system.machine import Machine

if TYPE_CHECKING:
    from roomscan.keys.detect.certificate import Use

_CERTIFICATE_FILE = r"(?i)\.(?:crt|cer|pem|der)\Z|cert"
_CERTIFICATE = rb"-----BEGIN CERTIFICATE-----([^-]{100,16000})-----"
_ENCODED_PEM = rb"LS0tLS1CRUdJTi[A-Za-z0-9+/]{100,}"  # as a Kubernetes Secret holds it
_LARGEST_CERTIFICATE_FILE = 64 * 1024
_DER_START = b"0\x82"  # an ASN.1 sequence with a length of two bytes

Uses = dict[bytes, "Use"]  # by public key


class BareKeys:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._in_folder: dict[str, Uses] = {}

    def weigh(self, finds: list[Found], source: Source, content: bytes) -> list[Found]:
        """One file's finds in the same order, with each bare key weighed.

        A key whose certificate is only for local use becomes local. A committed fixture with no
        telling certificate becomes a guess.
        """
        if source.installed or not any(found.bare for found in finds):
            return finds
        from roomscan.keys.detect.certificate import Use, public_key_of

        known = (self._uses(_certificates(content)), self._uses_in_folder(source))
        is_fixture = self._is_fixture(source, content)

        def weighed(found: Found) -> Found:
            public = any(known) and public_key_of(_decoded((found.secret or "").encode()))
            use = max((uses[public] for uses in known if public in uses), default=Use.UNKNOWN)
            if use is Use.LOCAL:
                return found._replace(local=True)
            if use is Use.UNKNOWN and is_fixture:
                # A guess would get its id from its place. This key keeps the id of its value.
                return found._replace(evidence=Evidence.GUESS, id_basis=found.secret)
            return found

        return [weighed(found) if found.bare else found for found in finds]

    def _uses(self, certificates: Iterable[bytes]) -> Uses:
        from roomscan.keys.detect.certificate import read

        # Sorted, so that the highest use of a key is the one that stays.
        return dict(sorted(filter(None, (read(der, self._machine.now) for der in certificates))))

    def _uses_in_folder(self, source: Source) -> Uses:
        """The uses that the certificates in the source's own folder give their keys."""
        if source.file is None or source.member:
            return {}
        folder = os.path.dirname(source.file)
        if folder not in self._in_folder:
            self._in_folder[folder] = self._uses(self._certificates_in(folder))
        return self._in_folder[folder]

    def _certificates_in(self, folder: str) -> Iterator[bytes]:
        try:
            names = os.listdir(folder)
        except OSError:
            return
        for name in filter(re.compile(_CERTIFICATE_FILE).search, names):
            path = os.path.join(folder, name)
            if os.path.isfile(path) and (neighbour := source_at(self._machine, path)):
                content = read_small(neighbour.file or "", _LARGEST_CERTIFICATE_FILE)
                if content.startswith(_DER_START):
                    yield content
                else:
                    yield from _certificates(content)

    def _is_fixture(self, source: Source, content: bytes) -> bool:
        """Whether the file is committed, as it now stands, in a test folder."""
        if samples.test_folder(source.path) is None:
            return False
        if source.commit:
            return True
        if source.file is None or source.member:
            return False
        top = enclosing_repository(os.path.dirname(source.file))
        if top is None:
            return source.zone == "tree"  # an export of a repository
        path = os.path.relpath(source.file, top).replace(os.sep, "/")
        try:
            committed = Git(top, self._machine.tree).output("cat-file", "blob", f"HEAD:{path}")
        except UnreadableError:
            return False
        is_unchanged = committed.replace(b"\r", b"").startswith(content.replace(b"\r", b""))
        return is_unchanged and samples.test_folder(path) is not None


def _certificates(content: bytes) -> Iterator[bytes]:
    """Each PEM certificate in the content, as DER."""
    for text in (content, *map(_decoded, re.findall(_ENCODED_PEM, content))):
        for body in re.findall(_CERTIFICATE, text):
            # Source code spells one with escapes, or as quoted lines joined by `+`.
            yield _decoded(re.sub(rb"""\\+[nr]|["'`]\s*\+|\+\s*["'`](?=[\w+/])""", b"", body))


def _decoded(text: bytes) -> bytes:
    try:
        return base64.b64decode(text + b"==")
    except binascii.Error:
        return b""
