"""exposed-grant: a granted key can be had in another way than the one that was granted."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from roomscan import services
from roomscan.agents import other_runtimes
from roomscan.agents.access import hides
from roomscan.checks import wording
from roomscan.link.scene import Reach, Scene, Standing
from roomscan.model import Agent, Check, Finding, Grant, Key, Location, Opening

_CAN_USE_A_KEY = {"host-shell", "http"}


class Holder(NamedTuple):
    """An agent, and the grant by which it has a key."""

    agent: Agent
    grant: Grant


def check(scene: Scene) -> Iterator[Finding]:
    holders_by_key: dict[str, list[Holder]] = defaultdict(list)
    for standing in scene.everyone:
        for grant, keys in standing.matches:
            for key in keys:
                holders_by_key[key.id].append(Holder(standing.agent, grant))
    for key_id, holders in holders_by_key.items():
        key = scene.keys[key_id]
        if bindings := [holder for holder in holders if holder.grant.tool_bound]:
            yield from _raw_value(scene, key, bindings)
        elif places := copies(key, [holder.grant for holder in holders]):
            yield from _copy(scene, key, holders[0].grant, places)
        else:
            yield from _login_bypasses_deny(scene, key, holders)


def copies(key: Key, grants: Sequence[Grant]) -> list[Location]:
    """The places in the tree that hold a granted key, other than those that its grants name."""
    if key.pointer:
        return []
    in_tree = [at for at in key.locations if at.zone == "tree"]
    named = {at.file for at in in_tree if any(_is_named_by(grant, at) for grant in grants)}
    by_id_alone = any(not (grant.env or grant.file or grant.profile) for grant in grants)
    if by_id_alone and len(in_tree) == len(key.locations):
        # Such a grant names no place, so one file is the original: if possible, an ignored one.
        original = next((at for at in in_tree if at.weight.ignored), in_tree[0])
        named.add(original.file)
    # The commits of a named file are that file, unless history was asked for.
    named_paths = {at.path for at in in_tree if at.file and at.file in named}
    return [
        at
        for at in in_tree
        if (at.commit or at.file not in named)
        and not (at.weight.historic and at.path in named_paths)
        and not (at.weight.quieted or at.weight.accepted or at.weight.evidence == "local")
    ]


def _is_named_by(grant: Grant, at: Location) -> bool:
    if grant.env:
        return grant.env in at.selection.selected_by
    if grant.file:
        return at.file == grant.resolved_file
    return at.selection.live and grant.profile in at.selection.names


def _git_may_share(locations: Iterable[Location]) -> bool:
    """Whether git may carry the key at one of these locations to every clone."""
    return any(
        at.zone == "tree" and at.weight.evidence == "sure" and not at.weight.ignored
        for at in locations
    )


def _raw_reach(standing: Standing, key: Key) -> Reach | None:
    """Where the agent can read the key's value, or None.

    This leaves out what it reaches through an MCP server that takes the machine's login. Such a
    server uses a key, but does not show it.
    """
    reach = standing.reach.get(key.id)
    openings = [each for each in standing.agent.openings if each.power != "server"]
    if reach is None or len(openings) == len(standing.agent.openings):
        return reach
    opening_at = {at: _opening_to(at, openings) for at in reach.locations}
    locations = tuple(at for at, opening in opening_at.items() if opening or at.zone == "tree")
    if not locations:
        return None
    outside = next((opening for opening in opening_at.values() if opening), None)
    return Reach(locations, opening_at[locations[0]], outside)


def _opening_to(at: Location, openings: list[Opening]) -> Opening | None:
    for opening in openings:
        if opening.zone == at.zone and not hides(opening.access_rules, at):
            return opening
    return None


def _raw_value(scene: Scene, key: Key, bindings: list[Holder]) -> Iterator[Finding]:
    """A finding if an agent can read a key that only a tool or a server should have."""
    audited = {standing.agent.id for standing in scene.audited}
    is_audited = any(binding.agent.id in audited for binding in bindings)
    candidates = scene.everyone if is_audited else scene.audited
    readers = [(each.agent, reach) for each in candidates if (reach := _raw_reach(each, key))]
    if not readers:
        return
    binding = next((each for each in bindings if each.grant.gated), bindings[0])
    grant = binding.grant
    users = [(agent, reach) for agent, reach in readers if _can_use(agent, grant)]
    agent, reach = (users or readers)[0]
    in_tree = [at for at in reach.locations if at.zone == "tree"]
    is_shared = bool(grant.server) and not key.pointer and _git_may_share(in_tree)
    what, bound_to, bypassed = _binding_phrases(key, binding)
    route = wording.way_to(agent, key, reach)
    if is_shared:
        route.append("git does not ignore that file, so every clone may hold the key")
    route.append(f"used directly, it goes round {bypassed} ({grant.declared})")
    other_readers = [reader for reader in readers if reader[0].id != agent.id]
    yield wording.finding(
        Check.EXPOSED_GRANT,
        key.id,
        "error" if is_shared or (grant.gated and users) else "warning",
        (each for each, _ in readers),
        f"{wording.listing(each.id for each, _ in readers)} can read the raw value of "
        f"{what} in {reach.locations[0]}, which is bound to {bound_to}.",
        route,
        _raw_value_fix(key, binding, in_tree, [(agent, reach), *readers]),
        [key],
        reach.locations[0],
        grant.declared,
        wording.routes_of(other_readers, key, route[-1:]),
    )


def _can_use(agent: Agent, grant: Grant) -> bool:
    """Whether the agent could call the service itself, once it has read the granted key."""
    if grant.server and "sandboxed-shell" in agent.powers:
        return True
    return not _CAN_USE_A_KEY.isdisjoint(agent.powers)


def _binding_phrases(key: Key, binding: Holder) -> tuple[str, str, str]:
    """Words for the key, for what it is bound to, and for what a direct use goes round."""
    owner, grant = binding
    if grant.server:
        server = f"the server {grant.server} of {owner.id}"
        bypassed = f"the limits on {server}" if grant.gated else server
        return f"the {key.label}", server, bypassed
    names = wording.listing(grant.tools)
    tools = f"{names or 'the tools'} of {owner.id}"
    bypassed = f"the approval of {names}" if grant.gated else tools
    return str(grant.name), tools, bypassed


def _raw_value_fix(
    key: Key, binding: Holder, in_tree: list[Location], readers: list[tuple[Agent, Reach]]
) -> str:
    owner, grant = binding
    # The only remedy for these runtimes is an isolated room, and that would still hold the key,
    # since the server needs it.
    cannot_hide_key = owner.runtime in other_runtimes.RUNTIMES
    if cannot_hide_key:
        readers = [(agent, reach) for agent, reach in readers if agent.id != owner.id]
    fixes = []
    if in_tree:
        fixes.append(f"{wording.removal(key, in_tree)}, and keep it outside the tree")
    if remedy := wording.remedy((agent, reach.outside) for agent, reach in readers):
        fixes.append(remedy)
    passed_on = (reach for _, reach in readers if reach.opening and not reach.opening.remedy)
    if places := list(dict.fromkeys(reach.locations[0] for reach in passed_on)):
        fixes.append(wording.removal(key, places))  # the runtime passes it on, whatever is denied
    options = ["; also ".join(fixes)] if fixes else []
    if grant.server and not in_tree and (grant.gated or cannot_hide_key):
        options.append(f"limit the key itself to what {owner.id} may do, and accept this")
    return wording.sentence("; or ".join(options))


def _copy(scene: Scene, key: Key, grant: Grant, places: list[Location]) -> Iterator[Finding]:
    """A finding for a granted key that also lies in the tree, at `places`."""
    reachers = [each.agent for each in scene.audited if key.id in each.granted and not key.expired]
    if not reachers:
        return  # to any other agent it is a key that nobody granted
    shared = [at for at in places if _git_may_share([at])]
    place = (shared or places)[0]
    route = [
        f"{wording.limit(grant)} does not name that place",
        "every agent reaches all that is in the tree, with or without that grant",
    ]
    if shared:
        route.append("git does not ignore it, so every clone may hold the key")
    yield wording.finding(
        Check.EXPOSED_GRANT,
        key.id,
        "error" if shared else "warning",
        reachers,
        f"{place} holds a copy of the {key.label} that is granted to "
        f"{wording.listing(agent.id for agent in reachers)}.",
        route,
        wording.sentence(wording.removal(key, places)),
        [key],
        place,
        grant.declared,
    )


def _login_bypasses_deny(scene: Scene, key: Key, holders: list[Holder]) -> Iterator[Finding]:
    """A finding for each agent that can read its own login, if that also opens a denied service.

    Copilot's login is a GitHub token, for example, and Gemini's opens Google Cloud.
    """
    owners = {agent.id for agent, grant in holders if grant.is_own_login}
    others = [each for each in key.opens if not services.is_a(each.service, "model-provider")]
    for standing in scene.audited:
        agent = standing.agent
        denies = [deny for deny in agent.denies if any(map(deny.target.covers, others))]
        if agent.id in owners and denies and (reach := _raw_reach(standing, key)):
            yield wording.finding(
                Check.EXPOSED_GRANT,
                key.id,
                "warning",
                [agent],
                f"{agent.id} can read its own login in {reach.locations[0]}, which also opens "
                f"{denies[0].target}.",
                [
                    *wording.way_to(agent, key, reach),
                    f"used directly, it may go round {wording.limit(denies[0])}",
                ],
                f"Sign {agent.id} in as an account that cannot make the denied calls.",
                [key],
                reach.locations[0],
                denies[0].declared,
            )
