"""Which sightings are of one key."""

import enum
import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from roomscan.keys.found import Evidence
from roomscan.keys.sighting import Sighting, Use
from roomscan.model import UNKNOWN


class Tier(enum.IntEnum):
    """How a place came to be read. Reading a later tier changes no key of an earlier one."""

    ALWAYS = 0
    SWEEP = 1
    HISTORY = 2  # with git's index


def tier_of(sighting: Sighting) -> Tier:
    location = sighting.key.locations[0]
    if location.in_history or (location.file is None and ".git/index!" in location.path):
        return Tier.HISTORY
    return Tier.SWEEP if location.weight.swept else Tier.ALWAYS


def of_first_tier(sightings: Sequence[Sighting]) -> list[Sighting]:
    """Those of a key's sightings that decide its name and id."""
    first = min(map(tier_of, sightings))
    return [each for each in sightings if tier_of(each) == first]


class _Groups:
    def __init__(self, size: int) -> None:
        self._parent = list(range(size))

    def root(self, item: int) -> int:
        parent = self._parent
        while parent[item] != item:
            parent[item] = parent[parent[item]]
            item = parent[item]
        return item

    def join(self, items: Sequence[int]) -> None:
        for item in items[1:]:
            self._parent[self.root(item)] = self.root(items[0])

    def of(self, items: Iterable[int]) -> list[list[int]]:
        members = defaultdict(list)
        for item in items:
            members[self.root(item)].append(item)
        return list(members.values())


def group(sightings: Sequence[Sighting]) -> list[list[int]]:
    """For each key, the indexes of its sightings.

    What a later tier adds neither joins nor parts the keys that are seen without it.
    """
    tiers = list(map(tier_of, sightings))
    groups: list[list[int]] = []
    for last in sorted(set(tiers)):
        group_of = {index: members for members in groups for index in members}
        chosen = [index for index, tier in enumerate(tiers) if tier <= last]
        for members in _grouped(sightings, chosen):
            added = [index for index in members if index not in group_of]
            if known := next((group_of[index] for index in members if index in group_of), None):
                known += added
            else:
                groups.append(added)
    return groups


def _grouped(sightings: Sequence[Sighting], chosen: Sequence[int]) -> list[list[int]]:
    groups = _Groups(len(sightings))
    by_identity, by_value, owners = defaultdict(list), defaultdict(list), dict[bytes, int]()
    for index in chosen:
        sighting = sightings[index]
        if sighting.identity:
            by_identity[sighting.identity].append(index)
        if sighting.digest:
            by_value[sighting.digest].append(index)
        for part in sighting.part_digests:
            owners.setdefault(part, index)
    for indexes in by_identity.values():
        groups.join(indexes)
    for digest, indexes in by_value.items():
        # A key's session token or id, seen on its own, is a location of that key.
        if digest in owners and not any(_names_own_key(sightings[index]) for index in indexes):
            groups.join([owners[digest], *indexes])
        else:
            for members in _keys_with_one_value(indexes, sightings):
                groups.join(members)
    return groups.of(chosen)


def _names_own_key(sighting: Sighting) -> bool:
    """Whether it tells which key it is. A host that merely stands beside a value does not."""
    key = sighting.key
    has_own_host = key.host and (key.service != UNKNOWN or sighting.evidence <= Evidence.STORE)
    return bool(sighting.identity or key.profile or has_own_host)


def _keys_with_one_value(indexes: list[int], sightings: Sequence[Sighting]) -> Iterator[list[int]]:
    """Sightings of one value, parted into keys. A token is one key; a password may be several."""
    same = [sightings[index] for index in indexes]
    if len(same) == 1 or any(each.evidence is Evidence.SHAPE or each.identity for each in same):
        yield indexes
        return
    may_be_chance = same[0].common and not any(each.of_grant for each in same)
    for related in _by_place(indexes, same) if may_be_chance else [indexes]:
        yield from _by_use(related, [sightings[index] for index in related])


def _by_place(indexes: list[int], sightings: list[Sighting]) -> Iterable[list[int]]:
    """`admin` here and `admin` there are one key only if something else relates them."""
    exported = {each.key.locations[0].variable for each in sightings if _is_exported(each)}
    groups = _Groups(len(sightings))
    first: dict[object, int] = {}
    for index, sighting in enumerate(sightings):
        for relation in _relations(sighting, exported):
            groups.join([first.setdefault(relation, index), index])
    return ([indexes[member] for member in members] for members in groups.of(range(len(indexes))))


def _is_exported(sighting: Sighting) -> bool:
    return sighting.key.locations[0].zone == "env"


def _relations(sighting: Sighting, exported: set[str | None]) -> Iterator[tuple[object, ...]]:
    key, at = sighting.key, sighting.key.locations[0]
    folder = posixpath.dirname(at.path)
    yield "line", at.path, at.line
    if at.variable and at.variable in exported:
        yield "variable", at.variable
    if not _is_exported(sighting):
        yield "name", folder, at.variable, key.service
        if key.service != UNKNOWN:
            yield "service", folder, key.service
    if key.host:
        # Each project has a `localhost` and a `db` of its own.
        yield (
            "host",
            key.host,
            folder if at.weight.swept and at.weight.evidence == "local" else None,
        )


def _by_use(indexes: list[int], sightings: list[Sighting]) -> Iterable[list[int]]:
    """One password on two hosts is two keys. A vaguer sighting joins the only one that fits."""
    uses: dict[Use, list[int]] = defaultdict(list)
    for index, sighting in zip(indexes, sightings, strict=True):
        uses[sighting.use].append(index)
    by_host = defaultdict(list)
    for use in uses:
        by_host[use[1]].append(use)
    for vague in sorted((use for use in uses if None in use), key=lambda use: use.count(None)):
        fitting = [
            use
            for use in (by_host[vague[1]] if vague[1] else uses)
            if use != vague
            and uses[use]
            and all(part in (None, other) for part, other in zip(vague, use, strict=True))
        ]
        if len(fitting) == 1:
            uses[fitting[0]] += uses[vague]
            uses[vague] = []
    return uses.values()
