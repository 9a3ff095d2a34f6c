"""One key in five places is one key with five locations."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from typing import TypeVar

from roomscan import services
from roomscan.keys.found import Evidence
from roomscan.keys.locality import Locality
from roomscan.keys.sighting import Sighting
from roomscan.keys.stores.document import EMBEDDED
from roomscan.link.grouping import group, is_swept
from roomscan.model import CERTAINTIES, UNKNOWN, Key, Location, Selection, Target, Weight, make_id
from roomscan.rulebook import listed

T = TypeVar("T")

_ZONES = {"tree": 0, "home": 1, "env": 2}


def merge(sightings: Iterable[Sighting], remotes: Collection[tuple[str, str]] = ()) -> list[Key]:
    """`remotes` holds the scheme and host of each git remote in the tree."""
    seen = _with_servers(sorted(sightings, key=_credibility))
    wrappers = _wrappers(seen)
    kept = [index for index in range(len(seen)) if index not in wrappers]
    indexes = [[kept[at] for at in each] for each in group([seen[index] for index in kept])]
    groups = [[seen[index] for index in members] for members in indexes]
    keys = _keys(groups, remotes)
    former = _former_ids(seen)
    for wrapper, inner in wrappers.items():
        former[inner] |= former[wrapper]
    for place, grouped in enumerate(indexes):
        if ids := {each for index in grouped for each in former[index]} - {keys[place].id}:
            keys[place] = keys[place]._replace(former_ids=tuple(sorted(ids)))
    by_handle = defaultdict(set)
    for key, members in zip(keys, groups, strict=True):
        for handle in (handle for sighting in members for handle in sighting.handles):
            by_handle[handle].add(key.id)
    linked = []
    for key, members in zip(keys, groups, strict=True):
        sources = {found for each in members for via in each.via for found in by_handle[via]}
        linked.append(key._replace(sources=tuple(sorted(sources - {key.id}))) if sources else key)
    return sorted(_open_through_chains(linked), key=_prominence)


def _credibility(sighting: Sighting) -> tuple[object, ...]:
    key, location = sighting.key, sighting.key.locations[0]
    facts = (key.id, key.kind, key.service, key.host or "", key.profile or "")
    told = (
        location.weight.swept,
        not (location.selection.live and key.profile),
        sighting.identity is None,
        sighting.evidence,
    )
    return (*told, _position(location), facts)


def _position(location: Location) -> tuple[object, ...]:
    place = (_ZONES[location.zone], location.path, location.line is None, location.line or 0)
    return (location.weight.swept, location.commit is not None, location.weight.installed, place)


def _prominence(key: Key) -> tuple[object, ...]:
    return (key.service == UNKNOWN, key.service, not key.privilege, key.label, key.id)


def _with_servers(sightings: list[Sighting]) -> list[Sighting]:
    """The password of a server that the checkout defines is local for its clients too.

    So is one that the same file gives to that service on loopback.
    """
    servers, in_file = defaultdict(set), defaultdict(set)
    local_lines = {_line(each) for each in sightings if each.locality is Locality.LOCAL}
    for sighting in sightings:
        if sighting.locality is Locality.SERVER:
            servers[sighting.digest, _project(sighting)].add(sighting.key.service)
        elif sighting.locality is Locality.LOCAL and sighting.key.host:
            in_file[_line(sighting)[:-1]].add(sighting.key.service)

    def is_client(sighting: Sighting) -> bool:
        if sighting.locality is not Locality.UNTIED:
            return False
        served = servers[sighting.digest, _project(sighting)] | in_file[_line(sighting)[:-1]]
        if not served or _line(sighting) in local_lines:  # `password=${PASS:shop}` has two names
            return _line(sighting) in local_lines
        if sighting.key.service != UNKNOWN:
            return sighting.key.service in served
        words = services.words(sighting.key.locations[0].variable or "")
        return sighting.evidence is Evidence.GUESS or not listed("databases").isdisjoint(words)

    return [_as_local(each) if is_client(each) else each for each in sightings]


def _line(sighting: Sighting) -> tuple[object, ...]:
    at = sighting.key.locations[0]
    return sighting.digest, at.path, at.commit, at.line


def _project(sighting: Sighting) -> str:
    at = sighting.key.locations[0]
    return "" if at.zone == "tree" else posixpath.dirname(at.path)


def _as_local(sighting: Sighting) -> Sighting:
    at = sighting.key.locations[0]
    local = at._replace(weight=at.weight._replace(evidence="local"))
    return sighting._replace(key=sighting.key._replace(locations=(local,)))


def _wrappers(sightings: list[Sighting]) -> dict[int, int]:
    """Each named value that is only the base64 of a shaped key, with that key."""

    def start(sighting: Sighting) -> object:
        at = sighting.key.locations[0]
        return at.column and (at.path, at.commit, at.line, at.column)

    inner = {
        start(each): index
        for index, each in enumerate(sightings)
        if each.decoded and each.evidence is Evidence.SHAPE and start(each)
    }
    return {
        index: inner[start(each)]
        for index, each in enumerate(sightings)
        if each.evidence >= Evidence.NAME and not each.decoded and start(each) in inner
    }


def _former_ids(sightings: list[Sighting]) -> dict[int, set[str]]:
    """The ids that a stored waiver or grant may know each sighting's key by.

    They come from merging on values alone. A copy that is newly seen may take the id over, so the
    ids of its equals count too.
    """
    earlier = [
        (then, index)
        for index, each in enumerate(sightings)
        if not is_swept(each)
        for then in ([each] if each.formerly is None else each.formerly)
    ]
    earlier.sort(key=lambda pair: _credibility(pair[0]))
    told = [then for then, _ in earlier]
    groups = group(told, by_chance=False)
    keys = _keys([[told[index] for index in members] for members in groups], ())
    users = Counter(each for members in groups for each in {told[i].key.id for i in members})
    former = defaultdict(set)
    for key, members in zip(keys, groups, strict=True):
        best = min(told[index].id_rank for index in members)
        for index in members:
            former[earlier[index][1]].add(key.id)
            if told[index].id_rank == best and users[told[index].key.id] == 1:
                former[earlier[index][1]].add(told[index].key.id)
    return former


def _first(values: Iterable[T | None]) -> T | None:
    return next(filter(None, values), None)


def _combine(members: list[Sighting], remotes: Collection[tuple[str, str]]) -> Key:
    keys = [sighting.key for sighting in members]
    # A key must not be named differently just because the sweep of home has run.
    deciding = [each for each in members if not is_swept(each)] or members
    named = [each.key for each in deciding]
    service = next((key.service for key in named if key.service != UNKNOWN), UNKNOWN)
    # A request to one host says nothing against a known service's others.
    hosted = [each.key for each in deciding if each.use[1] or service == UNKNOWN]
    host = _first(key.host for key in hosted if key.service in (service, UNKNOWN, "git"))
    opens = {Target(service, host)} | {target for key in keys for target in key.opens}
    opens |= {
        Target(service if each.key.service == UNKNOWN else each.key.service, each.key.host)
        for each in members
        if each.key.host
        or (each.evidence <= Evidence.STORE and each.key.service not in (service, UNKNOWN))
        or service == UNKNOWN != each.key.service
    }
    schemes = {sighting.remotes for sighting in members}
    opens |= {services.of_host(host, "git") for scheme, host in remotes if scheme in schemes}
    dated = [sighting.key for sighting in members if sighting.knows_expiry or sighting.identity]
    return keys[0]._replace(
        id=min(deciding, key=lambda sighting: (sighting.id_rank, sighting.key.id)).key.id,
        service=service,
        locations=_locations(map(_location_of, members)),
        host=host,
        profile=_first(key.profile for key in named),
        account=_first(key.account for key in keys),
        principal=_first(key.principal for key in named),
        expires=max(filter(None, (key.expires for key in keys)), default=None),
        expired=bool(dated) and all(key.expired for key in dated),
        pointer=all(key.pointer for key in keys),
        signs=tuple(dict.fromkeys(sign for key in keys for sign in key.signs)),
        opens=tuple(sorted(opens, key=lambda target: (target.service != service, str(target)))),
        family=_first(key.family for key in keys),
        bare=any(key.bare for key in keys),
    )


def _location_of(sighting: Sighting) -> Location:
    location = sighting.key.locations[0]
    if EMBEDDED in sighting.handles:
        return location._replace(
            file=None,
            selection=location.selection._replace(live=False, selected_by=(), precedence=None),
        )
    return location


def _locations(locations: Iterable[Location]) -> tuple[Location, ...]:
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
                selection=_either_selection(before.selection, location.selection),
                weight=_heavier(before.weight, location.weight),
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
    )


def _heavier(first: Weight, second: Weight) -> Weight:
    return first._replace(
        evidence=min(first.evidence, second.evidence, key=CERTAINTIES.index),
        swept=first.swept and second.swept,
        quieted=first.quieted and second.quieted,
    )


def _keys(groups: list[list[Sighting]], remotes: Collection[tuple[str, str]]) -> list[Key]:
    """Two passwords for one user must not share an id, or accepting one would accept both."""
    keys = [_combine(members, remotes) for members in groups]
    by_id = defaultdict(list)
    for index, key in enumerate(keys):
        by_id[key.id].append(index)
    for indexes in by_id.values():
        counts: dict[object, int] = defaultdict(int)
        rivals = [index for index in indexes if not keys[index].locations[0].weight.swept]
        for index in indexes if len(indexes) > 1 else ():
            if rivals == [index]:
                continue  # what only the sweep finds takes no id away
            key, location = keys[index], keys[index].locations[0]
            path = next(
                s.id_path for s in groups[index] if s.key.locations[0].path == location.path
            )
            place = (path, location.variable)
            counts[place] += 1
            keys[index] = key._replace(id=make_id("k", key.id, *place, counts[place]))
    return keys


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
