"""The keys that the audit found in one file, by whether they are granted."""

from collections.abc import Sequence
from typing import NamedTuple

from roomscan.keys.found import Found
from roomscan.model import Key, Location

Entry = tuple[Key, Location]


class Portion(NamedTuple):
    granted: Sequence[Entry]
    others: Sequence[Entry]
    everywhere: Sequence[Key]  # every granted key, since a store may span several files
    # In an agent's own settings, only the store's entries are removed. Any other value with a key
    # in it may be a rule or a hook, and without it the agent could do more.
    declares_agent: bool = False


def places_of(found: Found, on_its_line: Sequence[Location]) -> Sequence[Location]:
    """The places that may be the audit's record of one parsed entry.

    A key has no field for its secret, so the two are matched by line, then column, then names.
    """
    places = [at for at in on_its_line if at.column == found.position.column] or on_its_line
    names = set(filter(None, (found.profile, *found.selection.names)))
    return [at for at in places if names.issubset(at.selection.names)] or places
