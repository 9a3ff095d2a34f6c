"""What one building of the room tells the next.

The survey reads little, so that a start is quick. The audit inside reads all that came in, and
where it finds a key that can be hidden, the room is built again.
"""

import os
from collections.abc import Container, Iterator
from typing import NamedTuple

from roomscan.isolate.mounts import Mounts
from roomscan.isolate.survey import is_unwanted
from roomscan.keys.copies.portion import Entry
from roomscan.keys.values import NO_VALUES, KeyValues
from roomscan.model import Report

MOST_ROUNDS = 5  # the last room's verdict stands, and a key that is still in it fails


class Overlooked(NamedTuple):
    places: frozenset[str] = frozenset()  # with keys that only the audit inside found
    to_empty: frozenset[str] = frozenset()  # files whose text held a key even after blanking
    histories: frozenset[str] = frozenset()  # the git folders of read-only repositories with keys
    values: KeyValues = NO_VALUES  # of the keys that were kept out, whose copies are keys too


class Round(NamedTuple):
    """What was known when a room was built."""

    overlooked: Overlooked
    withheld: KeyValues
    surveyed: Container[str]  # the places in which the survey found unwanted keys
    blanked: Container[str]

    def next(self, inside: Report, mounts: Mounts) -> Overlooked | None:
        """What to build the room again from, or None if that would hide no more."""
        before = self.overlooked
        places, to_empty = set(before.places), set(before.to_empty)
        histories = set(before.histories)
        for key, at in _unwanted_in(inside):
            place = mounts.source_of(at.file) if at.file else at.path
            if at.file and os.path.isdir(place):  # another repository's history is placed there
                if key.sure and mounts.kind_at(at.file) == "read":
                    histories.add(place)
            elif place in self.blanked:
                to_empty.add(place)
            elif place not in self.surveyed or (key.sure and mounts.content_at(place)):
                places.add(place)
        after = Overlooked(
            frozenset(places), frozenset(to_empty), frozenset(histories), before.values
        )
        return None if after == before else after._replace(values=self.withheld)


def _unwanted_in(inside: Report) -> Iterator[Entry]:
    """The unwanted keys but for those in the tree's history and packages, which stay writable."""
    granted = {key_id for _, key_id in inside.granted}
    for key in inside.keys:
        for at in key.locations:
            must_stay = at.zone != "home" and (at.in_history or at.weight.installed)
            if key.id not in granted and is_unwanted(key, at) and not must_stay:
                yield key, at
