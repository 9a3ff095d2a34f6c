"""What stands round a guessable value, and might tie it to a host. None of it is ever shown."""

import bisect
import functools
import re
from collections.abc import Iterator
from typing import NamedTuple

from roomscan import services
from roomscan.keys.detect.lazy import pattern
from roomscan.keys.detect.named import blocks, guessing, production, servers, values
from roomscan.keys.detect.named.judge import judge_in_comment
from roomscan.keys.detect.strength import Strength, is_random, strength_of
from roomscan.keys.found import Found, Ties
from roomscan.rulebook import listed
from roomscan.secret_names import subject_of

ANY_ADDRESS = "0.0.0.0"  # where a server listens, which says nothing of where a key is sent

_REACH = 8192
_NEARBY = 600
_SAME_LOGIN = 150
_MOST_NEIGHBOURS = 40
_LONGEST_NAME = 60

_ADDRESS = pattern(
    rb"""(?x)
    image:\ {0,20}\S{1,200}+  # its tag is no port, and its registry no server
    | (?<!/)(?P<name>host(?:name|s)?|server|addr(?:ess)?|endpoints?|data\ source|domain|url|uri|dsn
        |(?<![a-z])account(?=["':=\ ]{1,9}\w{1,40}+[.-]))
        ["']?\ {0,20}(?:=>|[:=>]|(?<=["']),|\|\||\?\?|\r?\n\ {1,20}value:)\ {0,20}
        # A variable with a default is read by its own name.
        (?![\w.]{1,60}+(?:\(["']\w{0,60}host["'],\ ?["']|(?<=host)\ (?:\|\||\?\?)\ ["']))
        ["'\[]{0,2}(?:\$\{[\w.]{1,60}:-?)?
        (?:[\w+:]{1,30}://(?:[^\s@/]{0,200}@)?(?:\$\{[\w.]{1,60}:-?)?|tcp:)?
        (?P<host>[a-z\d][\w.-]{0,200}+(?!\(|://[/\s])|\(local|\.(?=[;\\]))
    | (?:\ -h\ ?|\ --host\ |://(?:[^\s@/]{0,200}@)?|ssh\ [^\n@]{1,80}@
        |resource\ "(?=aws_|azurerm_|google_))
        (?P<argument>[a-z\d][\w.-]{0,200}+)
    # Under any other name or none, a host is known by its looks.
    | (?<![^\s"'=,;|\[>])(?=[\w-]{1,63}+\.)(?!dockerfile)
        (?P<evident>\d{1,3}(?:\.\d{1,3}){3}|[\w-]+(?:\.[\w-]{1,63}+){0,8}?
            \.(?:com|net|org|io|edu|gov|cloud|internal|local|lan|corp|[a-z]+(?=:\d\d)
                |(?:com?|ac|org)\.[a-z]{2}|de|fr|eu|nl|ch|uk|ru|cn|jp))
        (?![\w./@(=-]|\ ?=)
    """
)
_START_OF_NAME = pattern(rb"([\w.-]*)\Z")
_OTHER_NAME = pattern(rb"""(?<![\w.-])((?:[a-z\d]*+[_.-])*+)[a-z\d]++["']? ?[:=][\s"'\[-]*\Z""")
_USER = pattern(
    rb"""(?i:user(?:name)?|key_id)["']?(?:: str)? ?[:=, ] ?["']?(?=([\w.-]++)(?![(=]))"""
)
_PROSE = pattern(rb"[ \t]*+(?:#|//|;)\W*+(?!(?i:export|set|env) )[A-Za-z]++:? ")
_IMAGE = pattern(
    rb"""(?:(?:image|build): *["']?|(?m:^)from )(\S{1,200})"""
    rb"|(?:(?:docker|podman) run|services:(?=\r?\n *- ))((?:\\\r?\n|\r?\n *- |.){1,2000}+)"
)
_VARIABLE = pattern(rb"(?<!\S)[^\s=]*+=\S*+")


class _Address(NamedTuple):
    offset: int
    host: str
    subject: frozenset[str] | None  # None for a bare URL, or a command's argument
    is_link: bool


def with_ties(found: Found, data: bytes) -> Found:
    offset, name, value = found.position.offset or 0, found.variable or "", found.secret or ""
    found = found._replace(in_production=production.is_near(data, offset))
    if not is_random(value):  # such a value has no fingerprint
        found = found._replace(headings=blocks.headings(data, offset))
    is_weak = (
        guessing.is_guessable(value)
        or guessing.is_dummy(value, name, is_password=False)
        or is_model_stand_in(found)
    )
    if not (is_weak or (value.isalpha() and guessing.is_built_on(value, _users(data, offset)))):
        return found
    # Finds that lie close together share one reading of what is round them.
    start = max(0, offset - offset % _REACH - _REACH)
    data, offset = data[start : start + 3 * _REACH], offset - start
    near, own = _hosts(data, offset, found)
    images = {word for at, words in _images(data) if abs(at - offset) < _REACH for word in words}
    ties = Ties(
        near=near,
        own=own,
        starts_server=found.kind == "password" and servers.is_given_to(name, images),
        repeats_user=value in _users(data, offset),
        extends_user=not is_weak,
    )
    verdict = judge_in_comment(value, has_host=bool(near or found.host))
    if verdict and verdict.evidence and _is_mentioned(data, offset, name):
        found = found._replace(evidence=verdict.evidence, rule=verdict.rule)
    return found._replace(ties=ties)


def is_model_stand_in(found: Found) -> bool:
    """Whether it is words in place of a model provider's key, as local servers accept."""
    is_words = strength_of(found.secret or "") < Strength.DOUBTFUL
    return is_words and found.kind != "password" and services.is_a(found.service, "model-provider")


def _hosts(data: bytes, offset: int, found: Found) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The hosts that a key may be for, and those of them that it is surely for."""
    name = found.variable or ""
    addresses = _addresses(data)
    middle = bisect.bisect_left(addresses, (offset,))
    addresses = addresses[max(0, middle - _MOST_NEIGHBOURS) : middle + _MOST_NEIGHBOURS]
    if is_model_stand_in(found):
        # The server's address has all kinds of names: OLLAMA_HOST, LLM_BASE_URL.
        close = tuple(each.host for each in addresses if abs(each.offset - offset) < _NEARBY)
        return close, close
    subject = _topics(subject_of(name))
    near = [each for each in addresses if _may_be_for(each, subject, data, offset)]
    block = b""
    if near and not subject:
        block = blocks.block_at(data, _start_of_setting(data, offset, name)).lower()
    if any(not each.is_link and each.host.encode() in block for each in near):
        # Its own block says where it goes, so a link that is named for something else does not.
        near = [each for each in near if not _is_link_elsewhere(each, block)]
    near = [each for each in near if not _is_for_mail_alone(each, subject, data, offset)]
    own = [each for each in near if _is_surely_for(each, subject, block)]
    return tuple(each.host for each in near), tuple(each.host for each in own)


def _may_be_for(address: _Address, subject: frozenset[str], data: bytes, offset: int) -> bool:
    distance = abs(address.offset - offset)
    is_close = distance < _NEARBY
    if address.subject is None:
        return is_close and (not address.is_link or _on_one_line(data, address, offset))
    if not (subject and address.subject):
        return is_close and not (subject and address.is_link)
    if distance < _REACH and subject & address.subject:
        return True
    # ADMIN_PASSWORD does not say of which server.
    is_for_any_server = listed("server-accounts").issuperset(subject)
    return is_close and is_for_any_server and not values.is_placeholder(address.host)


def _is_link_elsewhere(address: _Address, block: bytes) -> bool:
    return address.is_link and bool(address.subject) and address.host.encode() not in block


def _is_for_mail_alone(
    address: _Address, subject: frozenset[str], data: bytes, offset: int
) -> bool:
    """Whether an address is a mail server's, with a password of its own, and the key is not."""
    if address.subject or "mail" in subject or "." not in address.host:
        return False
    block = blocks.block_at(data, address.offset).lower()
    if b"password" not in block or not _is_about_mail(data, address.offset):
        return False
    return not _is_about_mail(data, offset)


def _is_about_mail(data: bytes, offset: int) -> bool:
    return "mail" in _topics(services.words(" ".join(blocks.headings(data, offset))))


def _users(data: bytes, offset: int) -> list[str]:
    users = _USER().findall(data, max(0, offset - _SAME_LOGIN), offset + _SAME_LOGIN)
    return [user.decode() for user in users]


def _is_mentioned(data: bytes, offset: int, name: str) -> bool:
    """In the midst of a comment, which is prose. A setting that is commented out is not."""
    start = _start_of_setting(data, offset, name)
    return _PROSE().match(data, data.rfind(b"\n", 0, start) + 1, start) is not None


def _start_of_setting(data: bytes, offset: int, name: str) -> int:
    start = data.rfind(name.encode(), max(0, offset - 2 * _LONGEST_NAME), offset)
    return start if start >= 0 else offset


def _is_surely_for(address: _Address, subject: frozenset[str], block: bytes) -> bool:
    if address.subject:
        return address.subject <= subject or "db" in address.subject & subject
    is_in_block = address.host.encode() in block or address.host == "(local"  # a bracket ends one
    return address.subject is not None and not subject and is_in_block


def _on_one_line(data: bytes, address: _Address, offset: int) -> bool:
    start, end = sorted((address.offset, offset))
    return b"\n" not in data[start:end].replace(b"\r", b"").replace(b"\\\n", b"")


def _topics(words: list[str]) -> frozenset[str]:
    """DATABASE_URL and PG_PASSWORD are about one thing, and so are SMTP_HOST and MAIL_PASSWORD."""
    return frozenset(
        "db" if word in listed("databases") else "mail" if word in listed("mail") else word
        for word in words
    )


def _matches(form: re.Pattern[bytes], data: bytes) -> Iterator[tuple[int, re.Match[bytes]]]:
    """Where each match starts. A file's versions, and slices that overlap, share paragraphs."""
    offset = 0
    for paragraph in data.split(b"\n\n"):
        for match in _in_paragraph(form, paragraph):
            yield offset + match.start(), match
        offset += len(paragraph) + 2


@functools.lru_cache(maxsize=512)
def _in_paragraph(form: re.Pattern[bytes], paragraph: bytes) -> list[re.Match[bytes]]:
    return list(form.finditer(paragraph))


@functools.lru_cache(maxsize=1)
def _addresses(data: bytes) -> list[_Address]:
    addresses = []
    lowered = data.lower()
    for start, match in _matches(_ADDRESS(), lowered):
        host = match[match.lastindex].decode() if match.lastindex else ""
        if not host or host.isdigit() or host in listed("keywords") or host == ANY_ADDRESS:
            continue
        if blocks.is_commented(data, start):
            continue
        if b"sqlite://" in lowered[max(0, start - 6) : start + len(match[0])]:
            continue  # a file
        if match["evident"] and values.is_harmless(host):
            continue
        form = _START_OF_NAME() if match["name"] else _OTHER_NAME()
        before = form.search(lowered, max(0, start - _LONGEST_NAME), start)
        subject = None
        if before and not match["argument"]:
            subject = _topics(services.words(data[slice(*before.span(1))].decode()))
        addresses.append(
            _Address(start, host, subject, b"http" in match[0] or b"://" in match[0][:3])
        )
    return addresses


@functools.lru_cache(maxsize=1)
def _images(data: bytes) -> list[tuple[int, list[str]]]:
    """Where each container image is named, and the words of its name."""
    names = {
        match[1] or _VARIABLE().sub(b"", match[2]): start
        for start, match in _matches(_IMAGE(), data.lower())
    }
    return [(at, services.words(name.decode("latin-1"))) for name, at in names.items()]
