"""What the grants add to a search: their values, which may have no shape, and their services."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from roomscan.keys.detect import granted
from roomscan.keys.found import Evidence, Found
from roomscan.keys.scan.cache import Sought
from roomscan.keys.scan.searching import Seen
from roomscan.keys.scan.windows import WindowSearch
from roomscan.keys.stores.document import Surroundings
from roomscan.keys.values import KeyValues
from roomscan.model import UNKNOWN, Agent, Grant, Place
from roomscan.room.source import Source, source_at
from roomscan.system.machine import Machine


def services_by_variable(agents: Iterable[Agent]) -> dict[str, str]:
    """The service of each variable that an agent's own files mention as a key."""
    return dict(pair for agent in agents for pair in agent.variables)


def variable(name: str) -> Source:
    """The source for one environment variable."""
    return Source("env", f"${name}", live=True)


def learn(
    machine: Machine, agents: Sequence[Agent], seen: Iterable[Seen], further: KeyValues
) -> tuple[tuple[Seen, ...], WindowSearch | None]:
    """What was seen, corrected by the grants; and a search for copies of the granted values.

    It finds the `further` values too. It is None if there is nothing more to look for.
    """
    at_place: dict[str, list[Seen]] = defaultdict(list)
    for source, found in seen:
        at_place[source.file or source.path].append((source, found))
        # A variable that selects a key is not one itself.
        for name in (*source.selected_by, *found.selection.selected_by):
            at_place.setdefault(f"${name}", [])
    grants = [grant for agent in agents for grant in agent.grants]
    names = services_by_variable(agents)
    mentioned = [Grant(service, Place(""), env=name) for name, service in names.items()]
    values: list[Seen] = []
    for grant in (*grants, *mentioned):
        place = f"${grant.env}" if grant.env else grant.resolved_file
        if not place:
            continue
        there = at_place[place] if place in at_place else _unseen(machine, grant, place)
        if there:
            there = [(source, _with_granted_service(grant, found)) for source, found in there]
            at_place[place] = there
            values += (each for each in there if _may_be_of(grant, each[1]))
    for grant in grants:
        if not grant.optional:
            names |= {name: grant.service for name in (grant.env, grant.name) if name}
    shapeless = [each for each in values if each[1].evidence is not Evidence.SHAPE]
    corrected = tuple(each for there in at_place.values() for each in there)
    return corrected, _search_for([*further.without_a_shape(), *shapeless], names)


def _search_for(values: Iterable[Seen], names: dict[str, str]) -> WindowSearch | None:
    keys: dict[str, Found] = {}
    files: dict[str, list[str]] = defaultdict(list)
    for source, found in values:
        if found.secret and granted.is_searchable(found.secret):
            keys[found.secret] = found
            if source.file:
                files[found.secret].append(source.file)
    if not (keys or names):
        return None
    sought = Sought(tuple((value, tuple(files[value])) for value in keys), tuple(names))
    return WindowSearch(granted.probes(keys.values(), names), sought)


def _unseen(machine: Machine, grant: Grant, place: str) -> list[Seen]:
    """The keys in a granted place in which no detector saw one."""
    if grant.optional:
        return []
    source = variable(grant.env) if grant.env else source_at(machine, place)
    value = machine.env.get(grant.env) if grant.env else Surroundings(machine).read(place)
    if not source or not value:
        return []
    # A file of many lines in which no key was seen is a settings file, unless it may be JSON.
    if not grant.env and "\n" in value.strip() and "{" not in value:
        return []
    finds = granted.keys_in(value, grant.service, grant.env or grant.name)
    return [(source, found.placed(line=1)) for found in finds]


def _may_be_of(grant: Grant, found: Found) -> bool:
    """False if the runtime hands over one entry of a file, and this key is in another entry."""
    if grant.handed_over and grant.profile and found.profile:
        return grant.profile in (found.profile, *found.selection.names)
    return True


def _with_granted_service(grant: Grant, found: Found) -> Found:
    """The key with the grant's service, if its own was unknown or guessed from a name."""
    is_guess = not grant.handed_over and found.evidence >= Evidence.NAME
    if grant.env and grant.service != UNKNOWN and (is_guess or found.service == UNKNOWN):
        return found._replace(service=grant.service)
    return found
