"""wrong-identity: the key that would be used is not the one that was granted."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from roomscan.checks import wording
from roomscan.link.scene import Scene, Standing
from roomscan.model import Agent, Check, Finding, Grant, Key, Location, Severity, Target
from roomscan.model.agents import Fallback


class Mismatch(NamedTuple):
    key: Key
    grant: Grant
    location: Location
    what: str
    fix: str
    severity: Severity = "error"


def check(scene: Scene) -> Iterator[Finding]:
    agents: dict[Mismatch, list[Agent]] = defaultdict(list)
    for standing in scene.audited:
        shadows = {each.key.id: each for each in _shadows(scene, standing)}
        shadows |= {each.key.id: each for each in _fallbacks(scene, standing)}
        for mismatch in (*_broken_pins(scene, standing), *shadows.values()):
            agents[mismatch].append(standing.agent)
    for (key, grant, location, what, fix, severity), affected in agents.items():
        who = wording.listing(agent.id for agent in affected)
        yield wording.finding(
            Check.WRONG_IDENTITY,
            (key.id, grant.label, grant.account),
            severity,
            affected,
            f"The grant to {who} is {grant.label}, but the {key.label} in {location} {what}.",
            [
                f"{location} holds the {wording.described(key)}",
                f"it {what}",
                f"that goes round {wording.limit(grant)}",
            ],
            fix,
            [key],
            location,
            grant.declared,
        )


def with_proof_required(finding: Finding) -> Finding:
    """The finding, as an error if it is this check's only warning: a pin that is unproven."""
    return finding._replace(severity="error") if finding.check is Check.WRONG_IDENTITY else finding


def _broken_pins(scene: Scene, standing: Standing) -> Iterator[Mismatch]:
    for grant, keys in standing.matches:
        if grant.key and not (keys or grant.profile or grant.file or grant.env):
            keys = _successors(scene, standing, grant)
        elif not keys:
            yield from _repointed(scene, standing, grant)
        for key in keys:
            if not key.expired and (mismatch := _against_pins(scene, standing, key, grant)):
                yield mismatch


def _repointed(scene: Scene, standing: Standing, grant: Grant) -> Iterator[Mismatch]:
    """The keys that lie under a granted name, and are for another host or address."""
    pinned = grant.address or grant.host
    if grant.handed_over or not pinned or not _names_one_entry(grant):
        return
    for key in scene.selected_by(grant):
        is_open = key.id in standing.reach and key.id not in standing.granted and not key.expired
        if is_open and key.service == grant.service:
            location = key.locations[0]
            now = (grant.address and location.selection.address) or key.host or "another host"
            what = f"is for {now}, not the pinned {pinned}"
            yield Mismatch(key, grant, location, what, _how_to_repin(key, grant))


def _names_one_entry(grant: Grant) -> bool:
    """False for a user's name, which that user's logins at other hosts have too."""
    if not grant.profile:
        return bool(grant.env)
    # A kubeconfig gives a name to one entry only, even where that is its user's name.
    is_user = grant.profile == grant.principal and grant.service != "kubernetes"
    return bool(grant.file or grant.stored_in) and not is_user


def _how_to_repin(key: Key, grant: Grant) -> str:
    return (
        f"Put back what was granted at {grant.declared}. "
        f"If the change is meant, run `roomscan grant {key.id}`."
    )


def _successors(scene: Scene, standing: Standing, grant: Grant) -> list[Key]:
    """The keys that may have taken the place of one that was granted by its id alone."""
    if grant.key in scene.keys:
        return []
    if contenders := scene.contenders(grant.key):
        return contenders
    wanted = Target(grant.service, grant.host)
    left = [scene.keys[key] for key in standing.reach if key not in standing.granted]
    return [key for key in left if key.sure and wanted.matches(key.opens[0])][:1]


def _against_pins(scene: Scene, standing: Standing, key: Key, grant: Grant) -> Mismatch | None:
    location = key.locations[0]
    fix = f"Put back the key that was granted, or change the pin at {grant.declared}."
    if grant.key in key.contested_ids:
        rivals = wording.listing(each.id for each in scene.contenders(grant.key))
        what = f"is not surely the pinned key, whose id fits {rivals} alike"
        advice = f"Write the id of the key that is meant at {grant.declared}."
        return Mismatch(key, grant, location, what, advice)
    if grant.key and not key.pointer and not key.has_id(grant.key):
        return Mismatch(key, grant, location, f"is {key.id}, not the pinned key", fix)
    other_account = _against_account(key, grant, fix)
    if other_account and other_account.severity == "error":
        return other_account
    change = _change_of_identity(key, grant)
    if change and not _is_pinned_by_another(standing, key, grant):
        return Mismatch(key, grant, location, change, _how_to_repin(key, grant))
    return other_account


def _change_of_identity(key: Key, grant: Grant) -> str | None:
    """How the key differs from the granted one by more than a rotation."""
    if grant.key and not key.has_id(grant.key):
        return f"is {key.id}, not the pinned key"
    if grant.principal and grant.principal != key.acts_as:
        return f"acts as {key.acts_as or 'someone unnamed'}, not the pinned {grant.principal}"
    # `roomscan grant` pins any role, user or helper. So an entry with no pin held a plain key.
    was_plain_key = grant.stored_in and grant.only and not grant.principal
    if was_plain_key and not key.has_id(grant.only) and (key.acts_as or key.pointer):
        return "has taken the place of the plain key that was granted"
    return None


def _is_pinned_by_another(standing: Standing, key: Key, broken: Grant) -> bool:
    """Whether a second grant names this very identity, as a teammate's own grant may."""
    return any(
        grant.principal == key.acts_as if grant.principal else key.has_id(grant.key or grant.only)
        for grant, keys in standing.matches
        if key in keys and grant != broken
    )


def _against_account(key: Key, grant: Grant, fix: str) -> Mismatch | None:
    location = key.locations[0]
    if not grant.account:
        return None
    if key.account is None:
        what = f"does not tell its account, so the pin to {grant.account} is unproven"
        advice = f'Pin it by `key = "{key.id}"` at {grant.declared}.'
        return Mismatch(key, grant, location, what, advice, "warning")
    if grant.account.replace("-", "") != key.account.replace("-", ""):
        what = f"is in account {key.account}, not the pinned {grant.account}"
        return Mismatch(key, grant, location, what, fix)
    return None


def _shadows(scene: Scene, standing: Standing) -> Iterator[Mismatch]:
    """Keys that a tool would use in place of the granted one."""
    usable = {key.id for grant, keys in standing.matches if not grant.server for key in keys}
    for target, grant in standing.limits:
        # The runtime hands a binding to its tool, whatever else lies about.
        if not isinstance(grant, Grant) or (grant.handed_over and not _selects(grant)):
            continue
        candidates = scene.in_effect.get(target.service, ())
        in_effect = [key for opened, key in candidates if target.matches(opened)]
        if any(key.id in usable for key in in_effect):
            continue
        for key in in_effect:
            reach = standing.reach.get(key.id)
            if not reach or (reach.opening and reach.opening.power == "server"):
                continue
            if chosen := [at for at in reach.locations if at.selection.precedence is not None]:
                what = "is the identity in effect"
                yield Mismatch(key, grant, chosen[0], what, _how_to_unselect(key, chosen))


def _how_to_unselect(key: Key, chosen: list[Location]) -> str:
    if chosen[0].zone == "env":
        return wording.sentence(wording.removal(key, chosen))
    removal = wording.removal(key, chosen[:1])
    return wording.sentence(f"{removal}, or make the granted one the default")


def _selects(grant: Grant) -> bool:
    """A pack that is passed this variable may inherit keys that win over it."""
    return grant.kind == "binding" and grant.env == "AWS_PROFILE"


def _fallbacks(scene: Scene, standing: Standing) -> Iterator[Mismatch]:
    """A server that is given no key takes a login that may not be the one that the agent has."""
    for server in standing.agent.servers:
        if server.fallback is None:
            continue
        service = server.fallback.service
        granted = (by for target, by in standing.limits if target.service == service)
        grant = next((by for by in granted if isinstance(by, Grant)), None)
        in_effect = [key for _, key in scene.in_effect.get(service, ())]
        if grant is None:
            # With no grant, the profile that is exported is the one that was meant.
            if not (in_effect and in_effect[0].profile):
                continue
            grant = Grant(service, server.declared, profile=in_effect[0].profile)
            meant = {*standing.granted, in_effect[0].id}
        else:
            meant = {*standing.granted}
        for key in _taken(scene, server.fallback) if server.fallback.profile else in_effect:
            if key.id not in meant and not key.expired:
                what = f"is the one that the server {server.name} falls back to"
                fix = f"Give the server {server.name} its key or profile at {server.declared}."
                yield Mismatch(key, grant, key.locations[0], what, fix)


def _taken(scene: Scene, fallback: Fallback) -> Iterator[Key]:
    for key in scene.keys.values():
        chosen = (at.selection for at in key.locations if at.selection.live)
        if key.service == fallback.service and any(fallback.profile in at.names for at in chosen):
            yield key
