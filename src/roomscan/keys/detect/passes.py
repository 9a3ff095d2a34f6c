"""The first passes that hold every detector's probes, and their use on a short text."""

import functools
from collections.abc import Iterable
from typing import Literal

from roomscan import rulebook
from roomscan.keys.detect import decoding, shapes
from roomscan.keys.detect.first_pass import FirstPass, outermost
from roomscan.keys.detect.probe import Probe, Window, literal
from roomscan.keys.found import Evidence, Found
from roomscan.model import UNKNOWN, Target
from roomscan.room.source import Source


@functools.cache
def _probes() -> list[Probe]:
    # This module is built from a rule table, which must not load before the rules' cache is on.
    from roomscan.keys.detect.named import anchors

    return [*shapes.probes(), *_store_marks(), *anchors.probes(), *decoding.probes()]


@functools.cache
def general() -> FirstPass:
    """The first pass for every file."""
    return FirstPass([probe for probe in _probes() if not probe.settings_only], "general")


@functools.cache
def further(kind: Literal["settings", "prose"]) -> FirstPass:
    """What is looked for as well, outside source code."""
    probes = [each for each in _probes() if each.settings_only and each.only_in in (None, kind)]
    return FirstPass(probes, kind)


def in_text(source: Source, text: str) -> list[Found]:
    """What a short text holds, with no digging."""
    first_pass = general()
    data = text.encode(errors="replace")
    hits = first_pass.hits(data)
    return outermost(first_pass.confirm(Window(source, data), hits)) if hits else []


def with_shape(found: Found, source: Source) -> Found:
    """Add what the value's own shape says to a find from a store or a name."""
    if found.secret is None or found.evidence is Evidence.SHAPE:
        return found
    shaped = [token for token in in_text(source, found.secret) if token.evidence is Evidence.SHAPE]
    if not shaped:
        return found
    token, *others = shaped
    from_store = found.evidence is Evidence.STORE
    service = found.service if token.service == UNKNOWN else token.service
    if token.bare and from_store and found.service != UNKNOWN:
        service = found.service
    same_service = found.service in (service, UNKNOWN, "git")
    parts = (found.secret, *found.parts, *token.parts, *(v for o in others for v in o.values))
    return (
        found._replace(
            service=service,
            kind=found.kind if from_store and found.service == service else token.kind,
            store_kind=found.kind if from_store else None,
            secret=token.secret,
            parts=tuple(part for part in parts if part != token.secret),
            evidence=Evidence.SHAPE,
            host=token.host or (found.host if same_service else None),
            account=found.account or token.account,
            principal=found.principal or token.principal,
            signs=(*found.signs, *token.signs),
            identity=found.identity or token.identity,
            id_basis=token.id_basis,
            local=token.local,
            bare=token.bare and not from_store,
        )
        .lasting(
            expires=token.lifetime.expires
            if found.lifetime.expires is None
            else found.lifetime.expires,
            rotates=found.lifetime.rotates or token.lifetime.rotates,
        )
        .linked(
            opens=found.links.opens
            if same_service
            else (*found.links.opens, Target(found.service, found.host)),
            remotes=found.links.remotes or (token.links.remotes if service == "ssh" else None),
        )
        .selected(stored_for=None if same_service else found.service)
    )


def _store_marks() -> list[Probe]:
    """Text by which a copy of a store is known under any name."""

    def recognise(store: str, window: Window, _end: int) -> Iterable[Found]:
        window.notes.stores.add(store)
        return ()

    return [
        Probe(b"(?i)" + literal(text.encode()), functools.partial(recognise, store))
        for store, entry in rulebook.tables("stores").items()
        for text in entry.get("content", ())
    ]
