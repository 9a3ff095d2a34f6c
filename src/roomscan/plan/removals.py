"""Steps that take keys out of the room."""

import sys
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from roomscan.checks import wording
from roomscan.checks.exposed_grant import Holder, copies
from roomscan.keys.masking import masked_apart
from roomscan.link.scene import Scene
from roomscan.model import Check, Finding, Grant, Key, Location, Step
from roomscan.plan.movable import can_move
from roomscan.plan.state import State
from roomscan.system import commands

_ENV, _HISTORY = "\0env", "\0history"  # no file has such a name
_STAGED = "/index!"  # parts the git folder from the name of a staged file
_KEY_CHECKS = (Check.SECOND_KEY, Check.STRAY_KEY, Check.EXPOSED_GRANT, Check.WRONG_IDENTITY)


class Removal(NamedTuple):
    """Findings that share places, and each key's locations that must go to close them."""

    findings: list[Finding]
    locations: dict[str, set[Location]]  # by key id

    @property
    def place_count(self) -> int:
        return len({_place(at) for locations in self.locations.values() for at in locations})


def _place(location: Location) -> str:
    """The file or archive on disk; or one place for all variables, and one for all history."""
    if location.zone == "env":
        return _ENV
    if location.in_history:
        return _HISTORY
    return location.outer_path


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
        places = {_place(at) for locations in to_remove.values() for at in locations}
        sources = sources_in_reach(state, finding)
        if places and sources <= failing_keys:
            # A role goes in one step with its source, since without that its entry is only a name.
            places |= {_place(at) for key in sources for at in state.reached(finding, key)}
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
    granted_to = {holder.agent.id for key_id in finding.keys for holder in holders[key_id]}
    if granted_to and not granted_to.isdisjoint(finding.agents):
        return {}
    return {key_id: state.reached(finding, key_id) for key_id in finding.keys}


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
            by_place.update(dict.fromkeys(map(_place, locations), largest))
    by_place.update(dict.fromkeys(sorted(places), largest))


def without(keys: Iterable[Key], removals: Sequence[Removal]) -> list[Key]:
    """The keys that are left after these removals, with their remaining locations and sources."""
    removed: dict[str, set[Location]] = defaultdict(set)
    for removal in removals:
        for key_id, locations in removal.locations.items():
            removed[key_id] |= locations
    left = []
    for key in keys:
        if key.id in removed:
            kept = tuple(at for at in key.locations if at not in removed[key.id])
            key = key._replace(locations=kept)
        if key.locations:
            left.append(key)
    left_ids = {key.id for key in left}
    for index, key in enumerate(left):
        if key.sources:
            sources = tuple(source for source in key.sources if source in left_ids)
            left[index] = key._replace(sources=sources)
    return left


def places_in_use(keys: Iterable[Key]) -> set[str]:
    return {_place(location) for key in keys for location in key.locations}


def describe(
    removal: Removal, scene: Scene, in_use: set[str], platform: str = sys.platform
) -> Step:
    """The step for a removal. `in_use` has the places where some key will still lie afterwards."""
    by_place: dict[str, list[tuple[Key, Location]]] = defaultdict(list)
    for key_id, locations in removal.locations.items():
        for location in locations:
            by_place[_place(location)].append((scene.keys[key_id], location))
    clauses, to_run, removed = [], [], list[Location]()
    # Git's copies go last: while a file still holds the key, the next commit would bring it back.
    for place in sorted(by_place, key=lambda place: (place == _HISTORY, place)):
        entries = by_place[place]
        entries.sort(key=lambda entry: (entry[1].path, entry[1].line or 0, entry[0].id))
        clause, own_commands = _at_place(place, entries, platform, whole=place not in in_use)
        clauses.append(clause)
        to_run += own_commands
        removed += (location for _, location in entries)
    return Step(
        "; ".join(clauses), (), commands=tuple(dict.fromkeys(to_run)), removes=tuple(removed)
    )


def _at_place(
    place: str, entries: list[tuple[Key, Location]], platform: str, whole: bool
) -> tuple[str, list[str]]:
    """A clause and shell commands that take keys out of one place. `whole`: no key stays there."""
    locations = [location for _, location in entries]
    if place == _ENV:
        names = list(dict.fromkeys(location.path[1:] for location in locations))
        clause = f"unset {wording.listing(names)} where the agent starts"
        return clause, [commands.unset(group, platform) for group in masked_apart(names)]
    if place == _HISTORY:
        return _history_clause(locations), []
    if all(location.selection.logout for location in locations):
        logins = wording.listing(f"the {key.label}" for key, _ in entries)
        return f"log out of {logins}", [str(location.selection.logout) for location in locations]
    # To move a link would leave the key where it is.
    file = locations[0].target or place
    elsewhere = any(_is_kept_elsewhere(key) for key, _ in entries)
    if whole and not elsewhere and can_move(file, locations):
        clause = f"move {file} to $SAFE_PLACE, a folder that no agent can read"
        return clause, [commands.move_to_safe_place(file, platform)]
    targets = dict.fromkeys(_entry_words(key, at) for key, at in entries)
    return f"remove {', '.join(targets)}", []


def _history_clause(locations: list[Location]) -> str:
    """How to get keys out of git's own store. That can lose work, so it has no command."""
    staged = [at for at in locations if not at.commit and _STAGED in at.path]
    committed = [at for at in locations if not (at in staged or at.is_unreachable)]
    clauses = []
    if staged:
        files = wording.listing(at.outer_path.partition(_STAGED)[2] for at in staged)
        clauses.append(f"unstage {files} with `git reset -- FILE`")
    if committed:
        paths = wording.listing(at.path for at in committed)
        clauses.append(
            f"revoke the keys that were committed in {paths}, and rewrite git's history and "
            "stashes without them, for example with `git filter-repo`"
        )
    clauses.append("drop git's leftover copies with `git gc --prune=now`")
    return "; then ".join(clauses)


def _entry_words(key: Key, at: Location) -> str:
    words = f"the entry '{key.profile}' at {at}" if key.profile else f"the {key.kind} at {at}"
    if _is_kept_elsewhere(key):
        words += " with the login that it points to"
    return words


def _is_kept_elsewhere(key: Key) -> bool:
    """Whether the secret is outside the room, as in a keyring, and so outlives the key's entry."""
    return key.pointer and not key.sources
