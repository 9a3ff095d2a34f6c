"""Decides what one key is to one agent: a second key, a stray one, or nothing to report."""

import functools
import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from roomscan import services
from roomscan.checks import severity, wording
from roomscan.link.reach import Reach
from roomscan.link.scene import Limit, Link, Scene, Standing
from roomscan.model import UNKNOWN, Agent, Deny, Grant, Key, Location, Place, Severity, Target

_LONGEST_CHAIN_SHOWN = 8


# Unlikely keys in one of these places are reported together, as one finding.
Fold = Literal["installed packages", "the rest of home", "git history"]


class Case(NamedTuple):
    """What one key is to one agent, and so to the other agents in `alike`."""

    agent: Agent
    key: Key
    reach: Reach
    severity: Severity
    why: str | None = None  # what makes it a second key, as the end of a sentence
    steps: tuple[str, ...] = ()  # the end of the finding's route
    reason: str | None = None  # for a stray key, the step that says why it has its severity
    declared: Place | None = None  # the grant or deny that the key goes round
    near_grant: bool = False  # the key is in the same account as a granted one
    behind_grant: bool = False  # a granted key runs as this key
    fold: Fold | None = None  # the finding that reports this key together with others
    alike: Sequence[Standing] = ()  # every agent that has this same case, `agent` included


class _Bypass(NamedTuple):
    """A grant or deny that a key goes round, and the steps of the route that show how."""

    limit: Grant | Deny
    steps: list[str]


class _StoreId(NamedTuple):
    """Equal for entries that lie side by side, as identities for one service."""

    service: str
    path: str | None  # a file or a folder; None for all the files that the service's tool reads


class Classifier:
    """Makes the `Case` of each key in one agent's reach."""

    def __init__(self, scene: Scene, standing: Standing) -> None:
        self._scene, self.standing = scene, standing
        self._by_service: dict[str, list[Limit]] = defaultdict(list)
        self._by_host: dict[str, list[Limit]] = defaultdict(list)
        for limit in standing.limits:
            if limit.target.host:
                self._by_host[limit.target.host].append(limit)
            self._by_service[limit.target.service].append(limit)
        self._by_variable = _grants_by_variable(standing)
        self._by_store = _grants_by_store(scene, standing)
        # The keys that the granted ones run as, and the roles that the granted ones can assume.
        self._sources = scene.chains(standing.granted, upward=True)
        self._derived = scene.chains(standing.granted, upward=False)
        self._accounts = {scene.keys[key].account for key in standing.granted} - {None}
        self._own_logins = {key for key, grant in standing.granted.items() if grant.is_own_login}

    @property
    def signature(self) -> object:
        """A hashable value that two agents share if every key is classified alike for both."""
        return (
            id(self.standing.reach.places),  # agents with the same reach share this mapping
            frozenset((limit.target, type(limit.by)) for limit in self.standing.limits),
            frozenset(self._by_variable),
            frozenset(self._by_store),
            frozenset(self._sources),
            frozenset(self._derived),
            frozenset(self._accounts),
            frozenset(self._own_logins),
        )

    @functools.cached_property
    def _identities(self) -> dict[str, Counter[str | None]]:
        """By service, how many identities in reach each host has."""
        return self._count_identities(with_swept=True)

    @functools.cached_property
    def _unswept_identities(self) -> dict[str, Counter[str | None]]:
        """The same counts, without the keys that only the sweep of home found."""
        return self._count_identities(with_swept=False)

    def _count_identities(self, with_swept: bool) -> dict[str, Counter[str | None]]:
        counts: dict[str, Counter[str | None]] = defaultdict(Counter)
        for key_id, locations in self.standing.reach.places.items():
            key = self._scene.keys[key_id]
            if not key.sure or key.packaged or locations[0].weight.quieted:
                continue
            if _is_historic(locations):
                continue  # most keys in history were replaced, by one another
            if key_id not in self._own_logins and (with_swept or not key.swept):
                counts[key.service][key.host] += 1
        return counts

    def case(self, key: Key, reach: Reach) -> Case | None:
        """What the key is to this agent, or None if a pragma quiets it."""
        host_limit = self._limit_on_host(key)
        case = Case(self.standing.agent, key, reach, "note")
        if key.packaged and (key.bare or not host_limit):
            return case._replace(fold="installed packages")
        case = case._replace(near_grant=key.account in self._accounts)
        if second := self._as_way_round(case, host_limit):
            return second
        if reach.locations[0].weight.quieted:
            return None
        return self._as_spare(case) or _as_stray(case, host_limit)

    def _as_way_round(self, case: Case, host_limit: Limit | None) -> Case | None:
        """The case of a key that goes round a grant, a deny or a gate; None for any other."""
        key = case.key
        case = case._replace(severity="error" if key.sure or host_limit else "warning")
        if bypass := self._bypassed_limit(key, case.reach, host_limit):
            limit = wording.limit(bypass.limit)
            return case._replace(
                why=f"which goes round {limit}",
                steps=(*bypass.steps, f"that goes round {limit}"),
                declared=bypass.limit.declared,
                behind_grant=key.id in self._sources,
            )
        if services.is_a(key.service, "gatekeeper"):
            return case._replace(
                why="which opens every approval gate",
                steps=("with it, the agent approves its own calls",),
            )
        return None

    def _as_spare(self, case: Case) -> Case | None:
        """The case of a sure key that is one of several identities; None for any other."""
        key = case.key
        if not (key.sure and self._is_spare(key, _is_historic(case.reach.locations))):
            return None
        step = f"it opens {key.opens[0]}, so a call that is denied can be made again with it"
        return case._replace(
            severity="error",
            why=f"which is one of several {key.service} identities, and not the default one",
            steps=(step,),
        )

    def _limits_at(self, opened: Target) -> Iterator[Limit]:
        """The grants and denies that name this host, and the denies on a domain above it."""
        for domain in opened.domains:
            for limit in self._by_host.get(domain, ()):
                if domain == opened.host or isinstance(limit.by, Deny):
                    yield limit

    def _limit_on_host(self, key: Key) -> Limit | None:
        """A grant or deny that names a host which the key opens, for whatever service."""
        limits = [limit for opened in key.opens for limit in self._limits_at(opened)]
        for limit in limits:
            if limit.target.service == UNKNOWN:
                return limit  # it names only a host, so it covers every service there
        return limits[0] if limits else None

    def _bypassed_limit(self, key: Key, reach: Reach, host_limit: Limit | None) -> _Bypass | None:
        """The grant or deny that the key goes round, by the strongest link between them."""
        if key.id in self._sources:
            return self._role_chain(key, self._sources, "is the source behind")
        if key.id in self._derived:
            return self._role_chain(key, self._derived, "can be assumed by")
        if bypass := self._same_target(key) or self._same_name_or_store(key, reach):
            return bypass
        # Where the service of the key or of the limit is in doubt, the host alone decides.
        if host_limit and (not key.sure or UNKNOWN in (key.service, host_limit.target.service)):
            hosts = (each.host for each in key.opens if host_limit.target.host in each.domains)
            return _Bypass(host_limit.by, [f"it opens {next(hosts)}"])
        return None

    def _same_target(self, key: Key) -> _Bypass | None:
        for opened in key.opens:
            for limit in (*self._limits_at(opened), *self._by_service[opened.service]):
                if limit.covers(opened):
                    target = opened if opened.host else limit.target
                    return _Bypass(limit.by, [f"it opens {target}"])
        return None

    def _same_name_or_store(self, key: Key, reach: Reach) -> _Bypass | None:
        for location in reach.locations:
            if grant := self._by_variable.get(location.variable or ""):
                step = f"it is another value under the granted name {location.variable}"
                return _Bypass(grant, [step])
        for store in _stores(key, reach.locations):
            if grant := self._by_store.get(store):
                step = f"it is another identity for {store.service} in the same store"
                return _Bypass(grant, [step])
        return None

    def _role_chain(self, key: Key, links: dict[str, Link], verb: str) -> _Bypass:
        """The grant at the start of the key's role chain, with one step for each link."""
        grant = self.standing.granted[links[key.id].start]
        steps: list[str] = []
        while key.id in links and len(steps) < _LONGEST_CHAIN_SHOWN:
            nearer = self._scene.keys[links[key.id].nearer]
            steps.append(f"the {key.label} {verb} the {nearer.label}")
            key = nearer
        if key.id in links:
            steps.append("and so on")
        return _Bypass(grant, steps)

    def _is_spare(self, key: Key, is_historic: bool) -> bool:
        """Whether the key is one of several identities for its service, and not in effect."""
        if key.service == UNKNOWN or key.id in self._scene.in_effect_ids:
            return False
        # A key that only the sweep of one person's home found can be a spare itself. It makes no
        # other key one, or the findings that a team shares would differ from person to person.
        is_swept = all(at.weight.swept or at.weight.historic for at in key.locations)
        identities = self._identities if is_swept else self._unswept_identities
        by_host = identities[key.service]
        count = by_host.total() if key.host is None else by_host[key.host] + by_host[None]
        # The counts include the key itself, unless it lies only in history.
        return count > 0 if is_historic else count > 1


def _as_stray(case: Case, host_limit: Limit | None) -> Case:
    """The case of a key that is no second key, with its severity and the reason for it."""
    places = case.reach.locations
    if host_limit:
        rating = severity.Rating("error", f"its host is that of {wording.limit(host_limit.by)}")
    elif _is_historic(places):
        return case._replace(severity="warning", fold="git history")
    elif case.key.incidental:
        return case._replace(severity="note", fold="the rest of home")
    else:
        rating = severity.rate(case.key, places)
    return case._replace(severity=rating.severity, reason=rating.step)


def _is_historic(locations: Iterable[Location]) -> bool:
    """Whether these all lie in a history that was read by default, and not on request."""
    return all(at.weight.historic for at in locations)


def of_scene(scene: Scene, granted_too: bool = False) -> Iterator[tuple[Key, Case | None]]:
    """Each key in reach that no waiver names, with its case, or None if a pragma quiets it.

    A key comes once for each group of agents that classify it alike, so that the work does not
    grow with agents times keys. With `granted_too`, it also comes for the agents that hold it.
    """
    groups: dict[object, dict[str, Classifier]] = defaultdict(dict)
    for standing in scene.audited:
        classifier = Classifier(scene, standing)
        groups[classifier.signature][standing.agent.id] = classifier
    for classifiers in groups.values():
        yield from _of_group(scene, classifiers, granted_too)


def _of_group(
    scene: Scene, classifiers: dict[str, Classifier], granted_too: bool
) -> Iterator[tuple[Key, Case | None]]:
    """The cases of agents that share a signature. `classifiers` is by agent id."""
    members = [classifier.standing for classifier in classifiers.values()]
    granted = {key_id for each in members for key_id in each.granted}

    def shared_case(key: Key, alike: list[Standing]) -> Case | None:
        first = alike[0]
        case = classifiers[first.agent.id].case(key, first.reach[key.id])
        return case._replace(alike=alike) if case else None

    for key_id, locations in members[0].reach.places.items():
        if locations[0].weight.accepted:
            continue
        key = scene.keys[key_id]
        if key_id not in granted:
            yield key, shared_case(key, members)
            continue
        if others := [each for each in members if key_id not in each.granted]:
            yield key, shared_case(key, others)
        if granted_too:
            case = shared_case(key, [each for each in members if key_id in each.granted])
            # A key is never a second key to an agent that was granted it.
            yield key, case._replace(why=None) if case else None


def agents_of(cases: Iterable[Case]) -> list[Agent]:
    """Every agent that these cases stand for, in the order of their ids."""
    by_id = {each.agent.id: each.agent for case in cases for each in case.alike}
    return [by_id[name] for name in sorted(by_id)]


def _grants_by_variable(standing: Standing) -> dict[str, Grant]:
    """The agent's grants, by the name of the variable or binding that carries each."""
    grants = {}
    for grant, keys in standing.matches:
        if grant.is_own_login or (grant.optional and not keys):
            continue
        for name in (grant.name, grant.env):
            if name:
                grants[name] = grant
    return grants


def _grants_by_store(scene: Scene, standing: Standing) -> dict[_StoreId, Grant]:
    """The agent's grants, by each store that has an entry for a granted key."""
    grants = {}
    for key_id, grant in standing.granted.items():
        if grant.kind != "model":
            key = scene.keys[key_id]
            for store in _stores(key, key.locations):
                grants[store] = grant
    return grants


def _stores(key: Key, locations: Iterable[Location]) -> Iterator[_StoreId]:
    """Each store that has an entry for the key at one of these locations."""
    for at in locations:
        service = at.selection.stored_for or key.service
        is_entry = at.selection.names or at.selection.live
        # Logins to in-house MCP servers share a store, but have no service in common.
        if not at.file or not is_entry or service in (UNKNOWN, "mcp"):
            continue
        yield _StoreId(service, at.file)
        if service == "kubernetes":
            # The kubeconfigs in one folder count as one store, and so do those that kubectl reads.
            yield _StoreId(service, posixpath.dirname(at.path))
            if at.selection.live:
                yield _StoreId(service, None)
