"""Turns the judge's verdict on a candidate into a find."""

from collections.abc import Iterator

from roomscan import services
from roomscan.keys.detect.lazy import pattern
from roomscan.keys.detect.named import names, requests, ties
from roomscan.keys.detect.named.candidate import Candidate, Notation
from roomscan.keys.detect.named.file_kinds import file_kind_of
from roomscan.keys.detect.named.judge import judge
from roomscan.keys.detect.probe import Window
from roomscan.keys.detect.reveal import google
from roomscan.keys.found import Found
from roomscan.model import UNKNOWN

_GOOGLE_KEY = pattern(rb"AIza[\w-]{35}")


def key_of(candidate: Candidate, kind: str, service: str = UNKNOWN) -> Found | None:
    verdict = judge(candidate)
    if verdict.evidence is None:
        return None
    return Found(service, kind, candidate.value, evidence=verdict.evidence, rule=verdict.rule)


def named_key_of(candidate: Candidate) -> Found | None:
    """The key, with the kind and service that its name tells."""
    if found := key_of(candidate, "secret"):
        name = candidate.name
        service = services.of_name(name)
        if service == UNKNOWN:
            service = candidate.vendor
        return found._replace(service=service, kind=names.kind_of(name), variable=name)
    return None


def password_at(
    window: Window,
    offset: int,
    value: str,
    service: str = UNKNOWN,
    notation: Notation = Notation.ARGUMENT,
) -> Iterator[Found]:
    """For a value whose position says that it is a password."""
    candidate = Candidate(notation, value, file_kind_of(window.source))
    if found := key_of(candidate, "password", service):
        found = requests.with_host(found.placed(offset=offset), window.data)
        yield ties.with_ties(found, window.data)


def is_public_here(window: Window, offset: int) -> bool:
    """Whether the token rules take the value at an offset for a Google key meant for browsers."""
    if not window.data.startswith(b"AIza", offset):
        return False
    match = _GOOGLE_KEY().match(window.data, offset)
    return match is not None and google.reveal(Found("gcp", "API key"), match, window) is None
