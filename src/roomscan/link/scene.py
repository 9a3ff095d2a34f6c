"""Works out once which keys each agent was granted, and which it can reach."""

import copy
import functools
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from roomscan.link.reach import Reach as Reach
from roomscan.link.reach import Reaches, Ways
from roomscan.model import UNKNOWN, Agent, Deny, Grant, Key, Location, Target

_PORT_AND_PATH = re.compile(r"(?::\d*)?(?:/.*)?$")


class Limit(NamedTuple):
    """A grant or a deny, as a bound on one service."""

    target: Target
    by: Grant | Deny

    def covers(self, opened: Target) -> bool:
        """A grant is for its one host, and a deny for each host under its own too."""
        if isinstance(self.by, Deny):
            return self.target.covers(opened)
        return self.target.matches(opened)


class Link(NamedTuple):
    """A key's place in a role chain."""

    start: str
    nearer: str  # the key one step nearer to the start


class Standing(NamedTuple):
    """One agent's place in the room."""

    agent: Agent
    matches: list[tuple[Grant, list[Key]]]
    granted: dict[str, Grant]  # by key id
    limits: list[Limit]
    reach: Reaches

    def can_fetch(self, key_id: str) -> bool:
        """Whether the agent can read the key at a place from which a tool would take it."""
        return any(not at.is_echo for at in self.reach.places.get(key_id, ()))


class Scene:
    """Everything that the checks may look at."""

    def __init__(
        self, agents: Sequence[Agent], keys: Sequence[Key], audited: Collection[str] = ()
    ) -> None:
        self.keys = {key.id: key for key in keys}
        self._index: dict[tuple[str, str | None], list[Key]] = defaultdict(list)
        for key in keys:
            for entry in {entry for location in key.locations for entry in _entries(key, location)}:
                self._index[entry].append(key)
        for key in keys:
            for name in (key.id, *key.former_ids):
                self._index["id", name].append(key)
            for name in key.contested_ids:
                self._index["contested id", name].append(key)
        self._ways: dict[object, Ways] = {}
        self.everyone = [self._standing(agent) for agent in agents]
        self.standings = {each.agent.id: each for each in self.everyone}
        self.audited = [each for each in self.everyone if not audited or each.agent.id in audited]

    def of_everyone(self) -> "Scene":
        """The same room, as an audit without `--agent` has it."""
        whole = copy.copy(self)
        whole.audited = self.everyone
        return whole

    def contenders(self, key_id: str | None) -> list[Key]:
        """The keys that a stored id could mean, if there are several."""
        return self._index["contested id", key_id]

    def _standing(self, agent: Agent) -> Standing:
        matches = [(grant, self._matching(grant)) for grant in agent.grants]
        granted = {key.id: grant for grant, keys in reversed(matches) for key in keys}
        limits = [Limit(deny.target, deny) for deny in agent.denies]
        for grant, keys in matches:
            if not grant.is_own_login:
                limits += (Limit(target, grant) for target in _bounds(grant, keys))
        # Agents whose openings hide the same paths reach the same keys.
        access = tuple((each.zone, each.power, each.access_rules) for each in agent.openings)
        if access not in self._ways:
            self._ways[access] = Ways(agent.openings, self.keys.values())
        reach = Reaches(agent.openings, self._ways[access])
        return Standing(agent, matches, granted, limits, reach)

    def _matching(self, grant: Grant) -> list[Key]:
        """The keys that a grant gives."""
        keys = self.selected_by(grant)
        if grant.handed_over:
            # Such a grant covers whatever its place holds, but for a namesake at another host.
            return [key for key in keys if not (grant.file and _is_for_other_host(key, grant))]
        if grant.address:
            keys = [key for key in keys if grant.address in _addresses(key)]
        if len(keys) == 1 and keys[0].service == UNKNOWN:
            return keys
        wanted = Target(grant.service, grant.host)
        keys = [key for key in keys if any(map(wanted.matches, key.opens))]
        if len(keys) < 2:
            return keys  # a key that is alone in its place is the granted one, perhaps rotated
        if grant.only:
            return _with_id(keys, grant.only)
        return [] if _are_namesakes(keys, grant) else keys

    def selected_by(self, grant: Grant) -> list[Key]:
        """The keys in the place that a grant names, whatever their service."""
        keys = self._by_selector(grant)
        return [key for key in keys if _is_stored_in(key, grant)] if grant.stored_in else keys

    def _by_selector(self, grant: Grant) -> list[Key]:
        if grant.env:
            held = self._index["value", grant.env]
            return held or _default_entries(self._index["selected", grant.env])
        if grant.file:
            keys = self._index["file", grant.resolved_file] if grant.resolved_file else []
            return [key for key in keys if not grant.profile or _is_named_in_file(key, grant)]
        if grant.profile:
            return self._index[f"profile of {grant.service}", grant.profile]
        return self._index["id", grant.key]

    @functools.cached_property
    def in_effect(self) -> dict[str, list[tuple[Target, Key]]]:
        """By service, the keys that its tool uses when it is told nothing."""
        ranks: dict[tuple[Target, str], int] = {}
        lowest: dict[Target, int] = {}
        for key in self.keys.values():
            for at in key.locations:
                if (rank := at.selection.precedence) is not None:
                    stored = (
                        target for target in key.opens if target.service == at.selection.stored_for
                    )
                    target = next(stored, Target(key.service, key.host))
                    ranks[target, key.id] = min(rank, ranks.get((target, key.id), rank))
                    lowest[target] = min(rank, lowest.get(target, rank))
        result = defaultdict(list)
        for (target, key_id), rank in ranks.items():
            if all(rank <= lowest.get(rival, rank) for rival in (target, Target(target.service))):
                result[target.service].append((target, self.keys[key_id]))
        return result

    @functools.cached_property
    def in_effect_ids(self) -> set[str]:
        return {key.id for entries in self.in_effect.values() for _, key in entries}

    def with_teammates(self, names: Iterable[str]) -> list[Standing]:
        """These agents, and all that they can hand work to."""
        teams = (self.standings[name].agent.team or (name,) for name in names)
        members = {name for team in {team[0]: team for team in teams}.values() for name in team}
        return [each for each in self.everyone if each.agent.id in members]

    @functools.cached_property
    def derived(self) -> dict[str, list[str]]:
        """By key id, the keys that run as it."""
        result = defaultdict(list)
        for key in self.keys.values():
            for source in key.sources:
                result[source].append(key.id)
        return result

    def chains(self, start: Iterable[str], upward: bool) -> dict[str, Link]:
        """The keys that role chains lead to from `start`: its sources, or what runs as it."""
        links: dict[str, Link] = {}
        pending = list(start)
        seen = set(pending)
        for key_id in pending:
            for other in self.keys[key_id].sources if upward else self.derived.get(key_id, ()):
                if other not in seen:
                    seen.add(other)
                    links[other] = Link(links[key_id].start if key_id in links else key_id, key_id)
                    pending.append(other)
        return links


def _entries(key: Key, location: Location) -> Iterable[tuple[str, str | None]]:
    """The ways in which a grant can point to this location."""
    if location.is_echo:
        return
    if location.zone == "env":
        yield "value", location.path[1:]
    elif location.commit is None:
        yield "file", location.file
    yield from (("selected", variable) for variable in location.selection.selected_by)
    # A copy of a store does not become the grant by sharing an entry's name.
    if location.selection.live:
        service = location.selection.stored_for or key.service
        yield from ((f"profile of {service}", name) for name in location.selection.names)


def _addresses(key: Key) -> set[str]:
    return {at.selection.address for at in key.locations if at.selection.address}


def _is_for_other_host(key: Key, grant: Grant) -> bool:
    """A vendor's own host is no part of a key's labels, so the addresses are compared too."""
    if grant.host and key.host not in (None, grant.host):
        return True
    addresses = _addresses(key)
    addresses |= {_PORT_AND_PATH.sub("", address) for address in addresses}
    return bool(grant.address and addresses) and grant.address not in addresses


def _with_id(keys: list[Key], key_id: str) -> list[Key]:
    """The key that an id means among these. A rival that lies elsewhere does not contest it."""
    if holders := [key for key in keys if key.has_id(key_id)]:
        return holders
    contenders = [key for key in keys if key_id in key.contested_ids]
    return contenders if len(contenders) == 1 else []


def _are_namesakes(keys: list[Key], grant: Grant) -> bool:
    """Whether a grant's `profile` fits these keys by chance, and not as parts of one entry.

    That is one variable on several lines of a file, or one user at several addresses of a host.
    """
    if not grant.profile:
        return False
    addresses = [each for each in map(_addresses, keys) if each]
    if grant.host and addresses and not set.intersection(*addresses):
        return True
    lines = [
        {
            at.line
            for at in key.locations
            if at.file == grant.resolved_file and grant.profile not in at.selection.names
        }
        for key in keys
    ]
    return bool(grant.file) and all(lines) and not set.intersection(*lines)


def _is_named_in_file(key: Key, grant: Grant) -> bool:
    in_file = [at for at in key.locations if at.file == grant.resolved_file]
    names = {name for at in in_file for name in (*at.selection.names, at.variable)}
    # What a runtime hands over is named by its entry, which another line may share a name with.
    if not grant.handed_over:
        names |= {at.assigned_to for at in in_file}
    return grant.profile in names


def _is_stored_in(key: Key, grant: Grant) -> bool:
    """Whether the entry that the grant's `profile` or `env` selects lies in its `stored_in`."""
    for at in key.locations:
        is_in_file = at.file and grant.resolved_stored_in == (at.copy_of or at.file)
        is_named = not grant.profile or (at.selection.live and grant.profile in at.selection.names)
        if is_in_file and is_named:
            return True
    return False


def _default_entries(keys: list[Key]) -> list[Key]:
    """A variable that names a file of many entries, as KUBECONFIG does, grants the default one."""
    if len(keys) < 2:
        return keys
    return [key for key in keys if any(at.selection.precedence is not None for at in key.locations)]


def _bounds(grant: Grant, keys: list[Key]) -> list[Target]:
    targets = [target for key in keys for target in _granted_targets(grant, key)]
    if grant.kind == "server":
        # Its key may name only the server's host, and it bounds the whole service.
        return [*targets, Target(grant.service, grant.host if grant.service == UNKNOWN else None)]
    return targets or [Target(grant.service, grant.host)]


def _granted_targets(grant: Grant, key: Key) -> list[Target]:
    if grant.handed_over:
        own = [target for target in key.opens if target.service != UNKNOWN or target.host]
    else:
        own = [target for target in key.opens if target.service == grant.service]
    return [Target(target.service, target.host or grant.host) for target in own]
