"""Gives each key an id of its own, and works out which key a stored id means."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from roomscan.keys.found import Evidence
from roomscan.keys.ids import Origin, PossibleId
from roomscan.keys.sighting import Sighting
from roomscan.link.grouping import Tier, tier_of
from roomscan.model import Key, make_id
from roomscan.model.keys import CHOSEN, GUESSABLE
from roomscan.room.backups import original_name

Groups = Sequence[Sequence[Sighting]]  # the sightings of each key, in the order of the keys


class _Claim(NamedTuple):
    """One key could have had this id."""

    holder: int  # the key's position
    candidate: PossibleId
    path: str
    rank: tuple[Tier, int]  # of the claims to one id, those with the lowest rank count


def with_ids(keys: Sequence[Key], groups: Groups) -> list[Key]:
    """The keys with unique ids, and with the other ids that a policy may know them by."""
    unique = list(keys)
    former: dict[int, set[str]] = defaultdict(set)
    for index, key in enumerate(keys):
        # An isolated room's copy of a file holds a key without its rivals.
        mark = _mark(key, groups[index])
        if mark and min(each.own_id.origin for each in groups[index]) > Origin.VALUE:
            former[index].add(make_id("k", key.id, *_place(key, groups[index]), mark))
    own_ids = set()
    for index, key_id, numbered_id in _told_apart(keys, groups):
        unique[index] = keys[index]._replace(id=key_id)
        former[index] = {numbered_id}
        own_ids.add(numbered_id)
    own_ids.update(key.id for key in unique)
    claims = _claims(keys, groups)
    contested: dict[int, set[str]] = defaultdict(set)
    by_place = _ids_by_place(claims)
    for key_id, rivals in claims.items():
        # Today's id always means the key that the report shows it for.
        if key_id not in own_ids:
            holders = _best_holders(rivals)
            is_one_value = len({groups[holder][0].digest or holder for holder in holders}) == 1
            ids_by_key = former if is_one_value else contested
            for holder in holders:
                ids_by_key[holder].add(key_id)
    shared: dict[int, set[str]] = defaultdict(set)
    for holder, key_id in _ids_of_equal_values(groups, own_ids):
        if key_id not in former[holder] and key_id != unique[holder].id:
            former[holder].add(key_id)
            shared[holder].add(key_id)
    return [
        key._replace(
            former_ids=tuple(sorted(former[index])),
            contested_ids=tuple(sorted(contested[index] - former[index])),
            shared_ids=tuple(sorted(shared[index])),
            place_ids=tuple(sorted(by_place[index])),
        )
        for index, key in enumerate(unique)
    ]


def _ids_by_place(claims: dict[str, list[_Claim]]) -> dict[int, set[str]]:
    """By a key's position, the ids that it could have had from its file and name."""
    by_place: dict[int, set[str]] = defaultdict(set)
    for key_id, rivals in claims.items():
        for claim in rivals:
            if claim.candidate.origin is Origin.PLACE:
                by_place[claim.holder].add(key_id)
    return by_place


def _best_holders(rivals: list[_Claim]) -> set[int]:
    best = min(claim.rank for claim in rivals)
    return {claim.holder for claim in rivals if claim.rank == best}


def _told_apart(keys: Sequence[Key], groups: Groups) -> Iterator[tuple[int, str, str]]:
    """Two passwords for one user must not share an id, or accepting one would accept both.

    Yields such a key's position, its id, and the id by its number alone, which 0.2.0 stored.
    A number passes to another key when one is added above. So the id is made from the key's mark
    if no rival has it too, and else from the number and the count, which then changes too.
    """
    by_id = defaultdict(list)
    for index, key in enumerate(keys):
        by_id[key.id].append(index)
    for shared_id, indexes in by_id.items():
        if len(indexes) == 1:
            continue
        tiers = {index: min(map(tier_of, groups[index])) for index in indexes}
        first_tier = min(tiers.values())
        earliest = [index for index in indexes if tiers[index] == first_tier]
        by_place = defaultdict(list)
        for index in indexes:
            if earliest != [index]:  # what only the sweep or history finds takes no id away
                by_place[_place(keys[index], groups[index])].append(index)
        for place, rivals in by_place.items():
            # A key's id does not depend on what a later tier finds.
            mark_of = {index: _mark(keys[index], groups[index]) for index in rivals}
            marks = {
                tier: Counter(mark_of[each] for each in rivals if tiers[each] <= tier)
                for tier in Tier
            }
            for number, index in enumerate(rivals, 1):
                mark, seen = mark_of[index], marks[tiers[index]]
                telling = mark if mark and seen[mark] == 1 else f"{number} of {seen.total()}"
                numbered_id = make_id("k", shared_id, *place, number)
                yield index, make_id("k", shared_id, *place, telling), numbered_id


def _mark(key: Key, members: Sequence[Sighting]) -> str | None:
    """What tells a key from its namesakes: its value's fingerprint, or else its file's section."""
    if key.value_mark not in (GUESSABLE, CHOSEN):
        return key.value_mark
    at_first = (each for each in members if str(each.key.locations[0]) == str(key.locations[0]))
    return next((each.section for each in at_first), None)


def _place(key: Key, members: Sequence[Sighting]) -> tuple[str, str | None]:
    return _first_path(key, members), key.locations[0].variable


def _first_path(key: Key, members: Sequence[Sighting]) -> str:
    path = key.locations[0].path
    return next(each.id_path for each in members if each.key.locations[0].path == path)


def _claims(keys: Sequence[Key], groups: Groups) -> dict[str, list[_Claim]]:
    """By id, the keys that could have had it."""
    claims: dict[str, list[_Claim]] = defaultdict(list)
    for holder, members in enumerate(groups):
        for sighting in members:
            for candidate in sighting.possible_ids:
                rank = _rank(sighting, candidate)
                claims[candidate.id].append(_Claim(holder, candidate, sighting.id_path, rank))
    for rivals in list(claims.values()):
        if len({claim.holder for claim in rivals}) > 1:
            for claim in _numbered_claims(rivals, keys, groups):
                claims[claim.candidate.id].append(claim)
    return claims


def _rank(sighting: Sighting, candidate: PossibleId) -> tuple[Tier, int]:
    """How far the candidate is from the id that the sighting has today.

    A backup of a store repeats the original's hosts and users. The original keeps the id that
    its parser gives, and the backup keeps the one that it had while it was read as plain text.
    """
    name = sighting.key.locations[0].path.rpartition("/")[2]
    is_backup = original_name(name) != name
    if is_backup:
        distance = 1 if candidate.is_exact else 3
    else:
        distance = 0 if candidate == sighting.own_id else 2
    return tier_of(sighting), distance


def _numbered_claims(rivals: list[_Claim], keys: Sequence[Key], groups: Groups) -> Iterator[_Claim]:
    """The ids by number that these keys would have had, had they all shared one id."""

    def position(claim: _Claim) -> tuple[bool, int, int]:
        first = keys[claim.holder].locations[0]
        return first.in_history, first.line or 0, first.column or 0

    paths = {
        holder: _first_path(keys[holder], groups[holder])
        for holder in {claim.holder for claim in rivals}
    }
    numbers: dict[object, dict[int, int]] = defaultdict(dict)  # by place, then by key
    for claim in sorted(rivals, key=position):
        first = (paths[claim.holder], keys[claim.holder].locations[0].variable)
        variable = claim.candidate.variable
        for place in {first, (paths[claim.holder], variable), (claim.path, variable)}:
            number = numbers[place].setdefault(claim.holder, len(numbers[place]) + 1)
            key_id = make_id("k", claim.candidate.id, *place, number)
            yield claim._replace(candidate=claim.candidate._replace(id=key_id))


def _ids_of_equal_values(groups: Groups, own_ids: set[str]) -> Iterator[tuple[int, str]]:
    """Keys with one value are one key until something tells them apart. Each keeps that one's id.

    Yields a key's position and an id.
    """
    by_value: dict[bytes, list[tuple[int, Sighting]]] = defaultdict(list)
    for holder, members in enumerate(groups):
        for sighting in members:
            if sighting.digest and tier_of(sighting) is Tier.ALWAYS:
                by_value[sighting.digest].append((holder, sighting))
    for equals in by_value.values():
        holders = {holder for holder, _ in equals}
        if len(holders) == 1:
            continue
        sightings = [sighting for _, sighting in equals]
        shared = set()
        if not _uses_conflict(sightings):
            shared.add(min((each.own_id.origin, each.own_id.id) for each in sightings)[1])
        by_name = (_place_id(each) for each in sightings if each.evidence >= Evidence.NAME)
        merged_id = min(filter(None, by_name), default=None)
        if merged_id and merged_id not in own_ids:
            shared.add(merged_id)
        yield from ((holder, key_id) for holder in holders for key_id in shared)


def _uses_conflict(sightings: Sequence[Sighting]) -> bool:
    """Whether they name two services, two hosts or two users."""
    columns = zip(*(sighting.use for sighting in sightings), strict=True)
    return any(len(set(column) - {None}) > 1 for column in columns)


def _place_id(sighting: Sighting) -> str | None:
    return next((each.id for each in sighting.possible_ids if each.origin is Origin.PLACE), None)
