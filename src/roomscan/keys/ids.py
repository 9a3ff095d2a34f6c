"""A find's id, and the other ids that a policy may have stored for it.

An id is made from what is known of a key, so better detection changes it: a password gains a
host, or a named value turns out to have a provider's shape. No detector keeps track of that.
This module lists each id that the find would have had with less known of it.
"""

import enum
import functools
import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from roomscan import rulebook, services
from roomscan.keys.detect.named import guessing
from roomscan.keys.detect.strength import is_jumble, is_random
from roomscan.keys.found import Evidence, Found
from roomscan.model import UNKNOWN, Target, make_id
from roomscan.model.keys import CHOSEN, GUESSABLE

# What a value is called while only the name beside it is known.
_KINDS_BY_NAME = ("password", "passphrase", "token", "API key", "secret", "MCP server's secret")
_ANY_SERVICE = "any"
# Enough to notice that a generated value was replaced, and too few to confirm a guess at it.
_FINGERPRINT_DIGITS = 4


class Origin(enum.IntEnum):
    """What an id is made from. Of a key's sightings, the lowest gives the key its id."""

    IDENTITY = 0
    STATED_BASIS = 1
    VALUE = 2
    TARGET = 3
    PLACE = 4


class Described(NamedTuple):
    """A find, with the labels under which it is reported."""

    found: Found
    target: Target
    path: str  # from the policy's folder
    variable: str | None
    name: str | None  # of its user or profile


class PossibleId(NamedTuple):
    """An id that a find has, or could have had."""

    origin: Origin
    id: str
    variable: str | None = None  # tells apart the keys in one file that would share the id
    is_exact: bool = False  # some find has this very id today


def _own_id(item: Described) -> PossibleId:
    found, target = item.found, item.target
    if found.identity:
        return PossibleId(Origin.IDENTITY, make_id("k", found.identity))
    if found.id_basis:
        return PossibleId(Origin.STATED_BASIS, make_id("k", found.id_basis))
    if found.evidence is Evidence.SHAPE and not found.lifetime.rotates:
        return PossibleId(Origin.VALUE, make_id("k", found.secret))
    # A password could be guessed from its hash, so its id comes from what it opens.
    if _identifies(target, item.name):
        return _by_target(item, target, item.name)
    return _by_place(item, found.kind)


def possible_ids(item: Described) -> Iterator[PossibleId]:
    """The find's own id, and then each that it would have if less were known of it."""
    yield _own_id(item)._replace(is_exact=True)
    found = item.found
    if found.secret is None:
        return
    yield from _by_values(found)
    yield from _as_user_name(item)
    if found.evidence is Evidence.STORE:
        # A store tells the host and the user outright. Only the service at a host can be news.
        if item.target.host:
            yield _by_target(item, Target(UNKNOWN, item.target.host), item.name)
    elif not _always_had_a_shape(found):
        yield from _by_vaguer_targets(item)
        for kind in dict.fromkeys((found.kind, found.store_kind or found.kind, *_KINDS_BY_NAME)):
            yield _by_place(item, kind)
        if found.evidence is Evidence.SHAPE and found.lifetime.rotates:
            # A shape is found whether or not the name beside it is understood.
            yield _by_place(item._replace(variable=None), found.kind)


def value_mark(found: Found) -> str | None:
    """What a waiver may record of the value, so that it ends when another takes its place.

    None for a key that has no value, or whose value changes by design.
    """
    lifetime = found.lifetime
    is_renewed = lifetime.rotates or lifetime.renewable or lifetime.expires is not None
    if found.secret is None or found.identity or found.id_basis or is_renewed:
        return None
    if found.evidence is not Evidence.SHAPE:
        if guessing.is_guessable(found.secret):
            return GUESSABLE
        if not (is_random(found.secret) or is_jumble(found.secret)):
            return CHOSEN
    return make_id("v", "fingerprint", found.secret)[: len("v-") + _FINGERPRINT_DIGITS]


def _identifies(target: Target, name: str | None) -> bool:
    return bool(target.host or (name and target.service != UNKNOWN))


def _by_target(item: Described, target: Target, name: str | None) -> PossibleId:
    return PossibleId(Origin.TARGET, make_id("k", *target, name), item.variable)


def _by_place(item: Described, kind: str) -> PossibleId:
    key_id = make_id("k", item.path, item.variable or item.name, kind)
    return PossibleId(Origin.PLACE, key_id, item.variable)


def _by_values(found: Found) -> Iterator[PossibleId]:
    """A weak value is never hashed, since the hash would give it away."""
    for value in found.values:
        if is_random(value) or (value == found.secret and found.evidence is Evidence.SHAPE):
            yield PossibleId(Origin.VALUE, make_id("k", value))


def _targets(item: Described) -> set[Target]:
    """What the find opens, and what its names or its store say that it opens."""
    found = item.found
    names = (item.variable, found.profile, *(each.variable for each in found.replaces))
    named = {UNKNOWN, *(services.of_name(name) for name in names if name)}
    targets = {item.target}
    if found.selection.stored_for:  # the shape names one service, and the store another
        targets.update(services.at(*opened) for opened in found.links.opens)
    return targets | {Target(service, target.host) for service in named for target in targets}


def _as_user_name(item: Described) -> Iterator[PossibleId]:
    """In a login such as `TOKEN:x-oauth-basic`, the token can be mistaken for the user's name."""
    found, token = item.found, item.found.secret
    if found.principal or found.evidence > Evidence.STORE:
        return
    if token is None or guessing.is_guessable(token):
        return
    targets = _targets(item)
    if item.target.host:
        targets |= {Target("git", item.target.host), services.of_host(item.target.host)}
    for target in targets:
        if _identifies(target, token):
            yield _by_target(item, target, token)
    yield _by_place(item._replace(name=token), found.store_kind or found.kind)


def _by_vaguer_targets(item: Described) -> Iterator[PossibleId]:
    """With and without each of the service, the host and the user."""
    targets = _targets(item)
    targets |= {Target(target.service) for target in targets}
    for target, name in itertools.product(targets, {item.name, None}):
        if _identifies(target, name):
            yield _by_target(item, target, name)


def _always_had_a_shape(found: Found) -> bool:
    """Whether every release identified this token by its value, never by its name or host.

    A waiver for a password must not pass to such a token when that takes the password's place.
    """
    if found.evidence is not Evidence.SHAPE or found.lifetime.rotates:
        return False
    if found.position.decoded:
        return False
    shapes = filter(None, map(_first_shapes, (found.service, _ANY_SERVICE)))
    return any(shape.search(value) for shape in shapes for value in found.values)


@functools.cache
def _first_shapes(service: str) -> re.Pattern[str] | None:
    expressions = rulebook.table("format-1-shapes").get(service)
    return re.compile("|".join(expressions.split())) if expressions else None
