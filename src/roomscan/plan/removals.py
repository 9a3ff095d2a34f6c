"""Which keys must leave which places, and what is left afterwards."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

from roomscan.checks.exposed_grant import Holder, copies
from roomscan.model import Check, Finding, Grant, Key, Location
from roomscan.plan.state import State

ENV, HISTORY = "\0env", "\0history"  # no file has such a name
_KEY_CHECKS = (Check.SECOND_KEY, Check.STRAY_KEY, Check.EXPOSED_GRANT, Check.WRONG_IDENTITY)


class Removal(NamedTuple):
    """Findings that share places, and each key's locations that must go to close them."""

    findings: list[Finding]
    locations: dict[str, set[Location]]  # by key id
    left_in_history: tuple[Location, ...] = ()  # commits that hold these keys too, and may stay

    @property
    def place_count(self) -> int:
        return len({place_of(at) for locations in self.locations.values() for at in locations})


def place_of(location: Location) -> str:
    """The file or archive on disk; or one place for all variables, and one for all history."""
    if location.zone == "env":
        return ENV
    if location.in_history:
        return HISTORY
    # To move a link would leave the key where it is.
    return location.target or location.outer_path


def on_disk(location: Location) -> Hashable:
    """What is the same for all the names that links give to one spot in a file."""
    if not location.file:
        return location
    return location.file, location.member, location.line, location.column


def _ties(locations: Iterable[Location]) -> set[str]:
    """What puts removals in one step: a place, or one command that logs out of them all."""
    return {tie for at in locations for tie in (place_of(at), at.selection.logout) if tie}


def needed(state: State) -> tuple[list[Removal], list[Finding]]:
    """The removals that the failing findings call for, and the findings that none can close."""
    holders: dict[str, list[Holder]] = defaultdict(list)
    for standing in state.scene.everyone:
        for grant, keys in standing.matches:
            for key in keys:
                holders[key.id].append(Holder(standing.agent, grant))
    by_place: dict[str, Removal] = {}
    left = []
    failing_keys = {key for finding in state.failing for key in finding.keys}
    for finding in state.failing:
        to_remove = _to_remove(state, finding, holders)
        places = _ties(at for locations in to_remove.values() for at in locations)
        sources = sources_in_reach(state, finding)
        if places and sources <= failing_keys:
            # A role goes in one step with its source, since without that its entry is only a name.
            places |= _ties(at for key in sources for at in state.reached(finding, key))
            _join(by_place, places, Removal([finding], to_remove))
        else:
            left.append(finding)
    unique = {id(removal): removal for removal in by_place.values()}
    return list(unique.values()), left


def _to_remove(
    state: State, finding: Finding, holders: dict[str, list[Holder]]
) -> dict[str, set[Location]]:
    """By key id, the locations whose removal closes the finding. Empty if no removal should."""
    if finding.check == Check.EXPOSED_GRANT:
        key = state.scene.keys[finding.keys[0]]
        grants = [holder.grant for holder in holders[key.id]]
        return {key.id: _spare_copies(key, grants, state.reached(finding, key.id))}
    if finding.check not in _KEY_CHECKS:
        return {}
    if _is_only_imported(state, finding):
        return {}  # the import should go, as the finding's own fix says, and the key may stay
    granted_to = {holder.agent.id for key_id in finding.keys for holder in holders[key_id]}
    if granted_to and not granted_to.isdisjoint(finding.agents):
        return {}
    return {key_id: state.reached(finding, key_id) for key_id in finding.keys}


def _is_only_imported(state: State, finding: Finding) -> bool:
    standings = (state.scene.standings[group.names[0]] for group in state.groups(finding))
    reaches = [each.reach[key] for each in standings for key in finding.keys if key in each.reach]
    return bool(reaches) and all(reach.is_only_imported for reach in reaches)


def _spare_copies(key: Key, grants: list[Grant], reached: set[Location]) -> set[Location]:
    """What must go of an exposed key; nothing if that includes the place that a tool reads."""
    bindings = [grant for grant in grants if grant.tool_bound]
    if not bindings:
        return set(copies(key, grants))
    read_by_tools = {f"${grant.env}" for grant in bindings if grant.env}
    read_by_tools |= {grant.resolved_file for grant in bindings if grant.resolved_file}
    if any(at.path in read_by_tools or at.file in read_by_tools for at in reached):
        return set()
    return reached


def sources_in_reach(state: State, finding: Finding) -> set[str]:
    """The ids of the keys that the finding's keys run as, and that its agents can read.

    While one of these stays, deleting a role's entry would only hide the role from the audit.
    """
    sources = {source for key in finding.keys for source in state.scene.keys[key].sources}
    return {source for source in sources if state.reached(finding, source)}


def _join(by_place: dict[str, Removal], places: set[str], new: Removal) -> None:
    """Adds a removal to `by_place`, merged with every other that touches one of its places.

    Places that share a finding make one step, since clearing only one of them closes nothing.
    """
    others = {id(by_place[place]): by_place[place] for place in sorted(places) if place in by_place}
    largest, *rest = sorted([*others.values(), new], key=lambda removal: -len(removal.findings))
    for removal in rest:
        largest.findings.extend(removal.findings)
        for key, locations in removal.locations.items():
            largest.locations.setdefault(key, set()).update(locations)
            by_place.update(dict.fromkeys(sorted(_ties(locations)), largest))
    by_place.update(dict.fromkeys(sorted(places), largest))


def without(keys: Iterable[Key], removals: Sequence[Removal]) -> list[Key]:
    """The keys that are left after these removals, with their remaining locations and sources."""
    removed: dict[str, set[Hashable]] = defaultdict(set)
    for removal in removals:
        for key_id, locations in removal.locations.items():
            removed[key_id].update(map(on_disk, locations))
    left = []
    for key in keys:
        if key.id in removed:
            kept = tuple(at for at in key.locations if on_disk(at) not in removed[key.id])
            key = key._replace(locations=kept)
        if key.locations:
            left.append(key)
    left_ids = {key.id for key in left}
    for index, key in enumerate(left):
        if key.sources:
            sources = tuple(source for source in key.sources if source in left_ids)
            left[index] = key._replace(sources=sources)
    return left
