"""One key in five places is one key with five locations."""

import operator
import posixpath
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import TypeVar

from roomscan import services
from roomscan.keys.found import Evidence
from roomscan.keys.locality import Locality
from roomscan.keys.sighting import Sighting
from roomscan.keys.stores.document import EMBEDDED
from roomscan.link.grouping import group, of_first_tier
from roomscan.link.key_ids import with_ids
from roomscan.model import CERTAINTIES, UNKNOWN, Clues, Key, Location, Selection, Target, Weight
from roomscan.rulebook import listed

T = TypeVar("T")

_ZONES = {"tree": 0, "home": 1, "env": 2}


def merge(sightings: Iterable[Sighting], remotes: Collection[tuple[str, str]] = ()) -> list[Key]:
    """The keys that these are sightings of. `remotes` has each git remote's scheme and host."""
    seen = _without_wrappers(_with_servers(sorted(sightings, key=_credibility)))
    groups = [[seen[index] for index in members] for members in group(seen)]
    keys = with_ids([_combine(members, remotes) for members in groups], groups)
    keys = [_with_echoes(key, members) for key, members in zip(keys, groups, strict=True)]
    return sorted(_open_through_chains(_with_sources(keys, groups)), key=_prominence)


def _with_echoes(key: Key, members: list[Sighting]) -> Key:
    """The key with the other variables that hold its secret. They have no say in its id or name."""
    if key.evidence == "local" or key.packaged:
        return key
    known = {at.path for at in key.locations}
    echoes = _locations(at for each in members for at in each.echoes if at.path not in known)
    return key._replace(locations=key.locations + echoes) if echoes else key


def _with_sources(keys: list[Key], groups: list[list[Sighting]]) -> list[Key]:
    """Each key with the ids of the keys that it runs as."""
    by_handle = defaultdict(set)
    for key, members in zip(keys, groups, strict=True):
        for sighting in members:
            for handle in sighting.handles:
                by_handle[handle].add(key.id)
    linked = []
    for key, members in zip(keys, groups, strict=True):
        sources = {found for each in members for via in each.via for found in by_handle[via]}
        linked.append(key._replace(sources=tuple(sorted(sources - {key.id}))) if sources else key)
    return linked


def _credibility(sighting: Sighting) -> tuple[object, ...]:
    """Sorts first the sighting that says most about its key."""
    key, location = sighting.key, sighting.key.locations[0]
    facts = (key.id, key.kind, key.service, key.host or "", key.profile or "")
    doubts = (
        location.weight.swept,
        not (location.selection.live and key.profile),
        sighting.identity is None,
        sighting.evidence,
    )
    return (*doubts, _position(location), facts)


def _position(location: Location) -> tuple[object, ...]:
    place = (_ZONES[location.zone], location.path, location.line is None, location.line or 0)
    return (location.weight.swept, location.commit is not None, location.weight.installed, place)


def _prominence(key: Key) -> tuple[object, ...]:
    """The order of keys in a report."""
    return (key.service == UNKNOWN, key.service, not key.privilege, key.label, key.id)


def _with_servers(sightings: list[Sighting]) -> list[Sighting]:
    """Marks as local each client's copy of the password of a server that the checkout defines.

    The same holds for a password that its file also gives to that service on loopback.
    """
    in_project, in_file = defaultdict(set), defaultdict(set)  # the local services of each value
    local_lines = {_value_and_line(each) for each in sightings if each.locality is Locality.LOCAL}
    for sighting in sightings:
        if sighting.locality is Locality.SERVER:
            in_project[sighting.digest, _project(sighting)].add(sighting.key.service)
        elif sighting.locality is Locality.LOCAL and sighting.key.host:
            in_file[_value_and_file(sighting)].add(sighting.key.service)

    def is_client(sighting: Sighting) -> bool:
        if sighting.locality is not Locality.UNTIED:
            return False
        if _value_and_line(sighting) in local_lines:
            return True  # one value under two names, as in `password=${PASS:shop}`
        served = in_project[sighting.digest, _project(sighting)]
        served = served | in_file[_value_and_file(sighting)]
        if not served:
            return False
        if sighting.key.service != UNKNOWN:
            return sighting.key.service in served
        words = services.words(sighting.key.locations[0].variable or "")
        return sighting.evidence is Evidence.GUESS or not listed("databases").isdisjoint(words)

    return [_as_local(each) if is_client(each) else each for each in sightings]


def _value_and_file(sighting: Sighting) -> tuple[object, ...]:
    at = sighting.key.locations[0]
    return sighting.digest, at.path, at.commit


def _value_and_line(sighting: Sighting) -> tuple[object, ...]:
    return *_value_and_file(sighting), sighting.key.locations[0].line


def _project(sighting: Sighting) -> str:
    at = sighting.key.locations[0]
    return "" if at.zone == "tree" else posixpath.dirname(at.path)


def _as_local(sighting: Sighting) -> Sighting:
    at = sighting.key.locations[0]
    local = at._replace(weight=at.weight._replace(evidence="local"))
    return sighting._replace(key=sighting.key._replace(locations=(local,)))


def _without_wrappers(sightings: list[Sighting]) -> list[Sighting]:
    """Drops each named value that is only the base64 of a shaped key, which takes over its ids."""

    def start(sighting: Sighting) -> object:
        at = sighting.key.locations[0]
        return (at.path, at.commit, at.line, at.column) if at.column else None

    decoded_at = {
        start(each): index
        for index, each in enumerate(sightings)
        if each.decoded and each.evidence is Evidence.SHAPE and start(each)
    }
    kept = dict(enumerate(sightings))
    for index, each in enumerate(sightings):
        if each.evidence >= Evidence.NAME and not each.decoded and start(each) in decoded_at:
            inner = decoded_at[start(each)]
            possible_ids = kept[inner].possible_ids + kept.pop(index).possible_ids
            kept[inner] = kept[inner]._replace(possible_ids=possible_ids)
    return list(kept.values())


def _first(values: Iterable[T | None]) -> T | None:
    return next(filter(None, values), None)


def _combine(members: list[Sighting], remotes: Collection[tuple[str, str]]) -> Key:
    """One key from its sightings, of which the most credible comes first."""
    keys = [sighting.key for sighting in members]
    deciding = of_first_tier(members)
    target = _main_target(deciding)
    return keys[0]._replace(
        id=min((each.own_id.origin, each.own_id.id) for each in deciding)[1],
        service=target.service,
        locations=_locations(map(_location_of, members)),
        host=target.host,
        profile=_first(each.key.profile for each in deciding),
        account=_first(key.account for key in keys),
        principal=_first(each.key.principal for each in deciding),
        expires=max(filter(None, (key.expires for key in keys)), default=None),
        expired=_has_expired(members),
        pointer=all(key.pointer for key in keys),
        signs=tuple(dict.fromkeys(sign for key in keys for sign in key.signs)),
        opens=_all_targets(target, members, remotes),
        family=_first(key.family for key in keys),
        bare=any(key.bare for key in keys),
        value_mark=_value_mark(deciding),
    )


def _main_target(sightings: list[Sighting]) -> Target:
    """The first service that any sighting names, at the first host that fits it."""
    service = next((each.key.service for each in sightings if each.key.service != UNKNOWN), UNKNOWN)
    for sighting in sightings:
        key = sighting.key
        _, own_host, _ = sighting.use
        # A request to one host says nothing against a known service's others.
        is_telling = own_host or service == UNKNOWN
        if key.host and is_telling and key.service in (service, UNKNOWN, "git"):
            return Target(service, key.host)
    return Target(service)


def _all_targets(
    main: Target, members: list[Sighting], remotes: Collection[tuple[str, str]]
) -> tuple[Target, ...]:
    """All that a key opens, with its own service first."""
    opens = {main}
    for sighting in members:
        key = sighting.key
        opens.update(key.opens)
        if key.service == UNKNOWN:
            if key.host:
                opens.add(Target(main.service, key.host))
        elif key.host or main.service == UNKNOWN:
            opens.add(Target(key.service, key.host))
        elif sighting.evidence <= Evidence.STORE and key.service != main.service:
            opens.add(Target(key.service))
    schemes = {sighting.remotes for sighting in members}
    opens |= {services.of_host(host, "git") for scheme, host in remotes if scheme in schemes}
    return tuple(sorted(opens, key=lambda target: (target.service != main.service, str(target))))


def _has_expired(members: list[Sighting]) -> bool:
    """Whether every sighting that can tell says so."""
    dated = [each.key for each in members if each.knows_expiry or each.identity]
    return bool(dated) and all(key.expired for key in dated)


def _value_mark(sightings: list[Sighting]) -> str | None:
    """None if any sighting knows that the value changes by design."""
    marks = [sighting.key.value_mark for sighting in sightings]
    return None if None in marks else marks[0]


def _location_of(sighting: Sighting) -> Location:
    location = sighting.key.locations[0]
    if EMBEDDED in sighting.handles:
        return location._replace(
            file=None,
            selection=location.selection._replace(live=False, selected_by=(), precedence=None),
        )
    return location


def _locations(locations: Iterable[Location]) -> tuple[Location, ...]:
    """One location for each line of a file on disk, and one for each path in history."""
    merged: dict[object, Location] = {}
    first_in_file: dict[object, object] = {}
    for location in sorted(locations, key=_position):
        file = (location.path, location.commit is None)
        # One commit for each path is enough to find it by.
        exact = location.line is not None and location.commit is None
        place = (file, location.line) if exact else first_in_file.get(file, file)
        first_in_file.setdefault(file, place)
        before = merged.setdefault(place, location)
        if before is not location:
            merged[place] = before._replace(
                variable=before.variable or location.variable,
                assigned_to=before.assigned_to or location.assigned_to,
                selection=_either_selection(before.selection, location.selection),
                weight=_heavier(before.weight, location.weight),
                clues=Clues(*map(operator.or_, before.clues, location.clues)),
            )
    return tuple(merged.values())


def _either_selection(first: Selection, second: Selection) -> Selection:
    ranks = [rank for rank in (first.precedence, second.precedence) if rank is not None]
    return first._replace(
        live=first.live or second.live,
        names=tuple(dict.fromkeys(first.names + second.names)),
        selected_by=tuple(dict.fromkeys(first.selected_by + second.selected_by)),
        precedence=min(ranks, default=None),
        logout=first.logout or second.logout,
        make_default=first.make_default or second.make_default,
        address=first.address or second.address,
    )


def _heavier(first: Weight, second: Weight) -> Weight:
    return first._replace(
        evidence=min(first.evidence, second.evidence, key=CERTAINTIES.index),
        swept=first.swept and second.swept,
        quieted=first.quieted and second.quieted,
    )


def _open_through_chains(keys: list[Key]) -> list[Key]:
    """A source opens whatever runs as it: an AWS profile opens the cluster that it signs in to."""
    by_id = {key.id: key for key in keys}
    pending = [key.id for key in keys if key.sources]
    while pending:
        key = by_id[pending.pop()]
        for source in map(by_id.__getitem__, key.sources):
            if new := tuple(target for target in key.opens if target not in source.opens):
                by_id[source.id] = source._replace(opens=source.opens + new)
                pending.append(source.id)
    return list(by_id.values())
