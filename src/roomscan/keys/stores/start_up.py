"""The stores that a shell's start-up files move, by setting a store's variable."""

import os
from collections.abc import Iterator

from roomscan import rulebook
from roomscan.keys.stores import catalog
from roomscan.keys.stores.document import Surroundings
from roomscan.model import BlindSpot
from roomscan.room import home
from roomscan.room.backups import Backups
from roomscan.room.source import Source
from roomscan.room.startup import StartUp
from roomscan.system.machine import Machine


def moved_files(machine: Machine, start_up: StartUp, blind_spots: list[BlindSpot]) -> list[Source]:
    """None of them is live, since the branch that sets a variable may not be taken."""
    if not start_up.assigned():
        return []
    return [
        *_at_templates(machine, start_up, blind_spots),
        *_pointed_to(machine, start_up.assigned(), blind_spots),
    ]


def _at_templates(
    machine: Machine, start_up: StartUp, blind_spots: list[BlindSpot]
) -> Iterator[Source]:
    """The files, with their backups, at each store's places that start with such a variable."""
    for store, entry in rulebook.tables("stores").items():
        parser = store if catalog.has_parser(store) else None
        for template in (*entry.get("moved", ()), *entry.get("paths", ())):
            for moved in _moving(machine, start_up, template):
                sources = home.sources(moved, template, blind_spots)
                for source in (*sources, *Backups(moved).of(template, blind_spots)):
                    yield source._replace(store=parser)


def _moving(machine: Machine, start_up: StartUp, template: str) -> Iterator[Machine]:
    """The machine with each value that takes a template to a place that is not read anyway.

    Most values do not: they are the variable's default, or are in the environment too.
    """
    for name in home.variables_in(template):
        for path in start_up.paths_in(name):
            moved = machine._replace(env={name: path})
            if not _places(moved, template) <= _places(machine, template):
                yield moved


def _places(machine: Machine, template: str) -> set[str]:
    return {os.path.join(base, rest) for base, rest in home.expand(machine, template)}


def _pointed_to(
    machine: Machine, assigned: dict[str, list[str]], blind_spots: list[BlindSpot]
) -> Iterator[Source]:
    """The files that stores' own code finds in those variables, such as a role's token."""
    entries = rulebook.tables("stores").values()
    prefixes = tuple(prefix for entry in entries for prefix in entry.get("variables", ()))
    values = {name: each for name, each in assigned.items() if each and name.startswith(prefixes)}
    # Some variables count only together, so all are set at once, until each value has had a turn.
    for turn in range(max(map(len, values.values()), default=0)):
        env = {name: each[turn % len(each)] for name, each in values.items()}
        room = Surroundings(machine._replace(env={**machine.env, **env}))
        for _ in catalog.from_variables(room):
            pass  # a key in a variable itself is found when the start-up file is searched
        for path, store, _is_live in room.followed:
            for source in home.at_path(machine, path, blind_spots):
                yield source._replace(store=store)
