"""What one building of the room tells the next.

The survey reads little, so that a start is quick. The audit inside reads all that came in, and
where it finds a key that can be hidden, the room is built again.
"""

from collections.abc import Container
from typing import NamedTuple

from roomscan.isolate.mounts import Mounts
from roomscan.isolate.survey import is_unwanted
from roomscan.keys.values import NO_VALUES, KeyValues
from roomscan.model import Report

MOST_ROUNDS = 5  # the last room's verdict stands, and a key that is still in it fails


class Overlooked(NamedTuple):
    places: frozenset[str] = frozenset()  # with keys that only the audit inside found
    to_empty: frozenset[str] = frozenset()  # files whose text held a key even after blanking
    values: KeyValues = NO_VALUES  # of the keys that were kept out, whose copies are keys too


class Round(NamedTuple):
    """What was known when a room was built."""

    overlooked: Overlooked
    withheld: KeyValues
    surveyed: Container[str]  # the places in which the survey found unwanted keys
    blanked: Container[str]

    def next(self, inside: Report, mounts: Mounts) -> Overlooked | None:
        """What to build the room again from, or None if that would hide no more."""
        granted = {key_id for _, key_id in inside.granted}
        places, to_empty = set(self.overlooked.places), set(self.overlooked.to_empty)
        for key in (key for key in inside.keys if key.id not in granted):
            for at in (at for at in key.locations if is_unwanted(key, at)):
                # The tree's packages are not hidden: the next install must be able to write them.
                if at.in_history or (at.zone == "tree" and at.weight.installed):
                    continue
                place = mounts.source_of(at.file) if at.file else at.path
                if place in self.blanked:
                    to_empty.add(place)
                elif place not in self.surveyed or (key.sure and mounts.content_at(place)):
                    places.add(place)
        if places == self.overlooked.places and to_empty == self.overlooked.to_empty:
            return None
        return Overlooked(frozenset(places), frozenset(to_empty), self.withheld)
