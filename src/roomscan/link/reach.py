"""Which keys an agent can get to, and by which of its openings."""

import functools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from roomscan.agents.access import hides
from roomscan.model import CERTAINTIES, Key, Location, Opening
from roomscan.model.access import BY_IMPORT


class Reach(NamedTuple):
    locations: tuple[Location, ...]  # all that the agent can read, the most telling first
    opening: Opening | None  # how it gets to the first; None in the tree
    outside: Opening | None  # how it gets to the first that is not in the tree

    @property
    def accepted(self) -> bool:
        """Whether waivers name every place. Only then are accepted places listed."""
        return self.locations[0].weight.accepted

    @property
    def is_only_imported(self) -> bool:
        """Whether the key would be out of reach but for an import in the agent's instructions."""
        is_in_one_file = len({at.file for at in self.locations}) == 1
        return is_in_one_file and self.opening is not None and self.opening.power == BY_IMPORT


class Ways:
    """What openings lead to, worked out once for all agents whose openings hide the same."""

    def __init__(self, openings: Sequence[Opening], keys: Iterable[Key]) -> None:
        self.places: dict[str, tuple[Location, ...]] = {}
        self.through: dict[str, tuple[int | None, int | None]] = {}  # as in Reach, by position
        for key in keys:
            if not (key.expired or key.ambient) and (ways := _ways(openings, key)):
                self.places[key.id], used = zip(*ways, strict=True)
                self.through[key.id] = used[0], next((n for n in used if n is not None), None)

    @functools.cached_property
    def by_opening(self) -> dict[int | None, tuple[str, ...]]:
        keys = defaultdict(list)
        for key_id, (first, _) in self.through.items():
            keys[first].append(key_id)
        return {number: tuple(ids) for number, ids in keys.items()}


class Reaches(Mapping[str, Reach]):
    """One agent's `Reach` of each key, by key id. No key that has expired is in reach."""

    def __init__(self, openings: Sequence[Opening], ways: Ways) -> None:
        self._openings, self._ways, self.places = openings, ways, ways.places

    def __getitem__(self, key_id: str) -> Reach:
        first = self._ways.through[key_id][0]
        opening = None if first is None else self._openings[first]
        return Reach(self.places[key_id], opening, self.outside(key_id))

    def by_way(self) -> Iterator[tuple[str, tuple[str, ...]]]:
        """Each power, or "tree", with the ids of the keys that it is the first way to."""
        for number, ids in self._ways.by_opening.items():
            yield "tree" if number is None else self._openings[number].power, ids

    def outside(self, key_id: str) -> Opening | None:
        number = self._ways.through[key_id][1]
        return None if number is None else self._openings[number]

    def __contains__(self, key_id: object) -> bool:
        return key_id in self.places

    def __iter__(self) -> Iterator[str]:
        return iter(self.places)

    def __len__(self) -> int:
        return len(self.places)


def _ways(openings: Sequence[Opening], key: Key) -> list[tuple[Location, int | None]]:
    """Each location that can be read, with the position of its opening; None in the tree."""
    ways: list[tuple[Location, int | None]] = []
    for location in key.locations:
        if location.zone == "tree":
            ways.append((location, None))
            continue
        for number, opening in enumerate(openings):
            if _leads_to(opening, location):
                ways.append((location, number))
                break
    ways = [way for way in ways if not way[0].weight.accepted] or ways
    return sorted(ways, key=lambda way: _doubt(way[0]))


def _leads_to(opening: Opening, location: Location) -> bool:
    if opening.zone != location.zone:
        return False
    by_keyring = opening.to_keyring and location.selection.in_keyring
    return by_keyring or not hides(opening.access_rules, location)


def _doubt(location: Location) -> tuple[bool, bool, int]:
    """Sorts the location that says most about a key first."""
    weight = location.weight
    return weight.quieted, weight.installed, CERTAINTIES.index(weight.evidence)
