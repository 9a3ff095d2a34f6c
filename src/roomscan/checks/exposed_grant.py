"""exposed-grant: a granted key can be had in another way than the one that was granted."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from roomscan import services
from roomscan.agents import other_runtimes
from roomscan.agents.access import hides
from roomscan.checks import wording
from roomscan.link.scene import Reach, Scene, Standing
from roomscan.model import Agent, Check, Finding, Grant, Key, Location

_CAN_USE_A_KEY = {"host-shell", "http"}

Holder = tuple[Agent, Grant]


def check(scene: Scene) -> Iterator[Finding]:
    holders: dict[str, list[Holder]] = defaultdict(list)
    for standing in scene.everyone:
        for grant, keys in standing.matches:
            for key in keys:
                holders[key.id].append((standing.agent, grant))
    for key_id, held in holders.items():
        key = scene.keys[key_id]
        if bound := [(agent, grant) for agent, grant in held if grant.tool_bound]:
            yield from _raw_value(scene, key, bound)
        elif places := copies(key, [grant for _, grant in held]):
            yield from _copy(scene, key, held[0][1], places)
        else:
            yield from _login_round_a_deny(scene, key, held)


def copies(key: Key, grants: Sequence[Grant]) -> list[Location]:
    """Where a key lies in the tree, but for the places that its grants name."""
    in_tree = [at for at in key.locations if at.zone == "tree"]
    named = {at.file for at in in_tree if any(_names(grant, at) for grant in grants)}
    by_id_alone = any(not (grant.env or grant.file or grant.profile) for grant in grants)
    if by_id_alone and len(in_tree) == len(key.locations):
        named.add(max(in_tree, key=lambda at: at.weight.ignored).file)
    return [
        at
        for at in (() if key.pointer else in_tree)
        if (at.commit or at.file not in named)
        and not (at.weight.quieted or at.weight.accepted or at.weight.evidence == "local")
    ]


def _names(grant: Grant, at: Location) -> bool:
    if grant.env:
        return grant.env in at.selection.selected_by
    if grant.file:
        return at.file == grant.resolved_file
    return at.selection.live and grant.profile in at.selection.names


def _is_shared(locations: Iterable[Location]) -> bool:
    """Whether git may carry it to every clone."""
    return any(
        at.zone == "tree" and at.weight.evidence == "sure" and not at.weight.ignored
        for at in locations
    )


def _raw_reach(standing: Standing, key: Key) -> Reach | None:
    """A server that takes the machine's login uses a key, and does not show it."""
    reach = standing.reach.get(key.id)
    openings = [each for each in standing.agent.openings if each.power != "server"]
    if reach is None or len(openings) == len(standing.agent.openings):
        return reach
    ways = {
        at: next((o for o in openings if o.zone == at.zone and not hides(o.access_rules, at)), None)
        for at in reach.locations
    }
    locations = tuple(at for at, opening in ways.items() if opening or at.zone == "tree")
    outside = next(filter(None, ways.values()), None)
    return Reach(locations, ways[locations[0]], outside) if locations else None


def _raw_value(scene: Scene, key: Key, bindings: list[Holder]) -> Iterator[Finding]:
    audited = {standing.agent.id for standing in scene.audited}
    is_audited = any(agent.id in audited for agent, _ in bindings)
    candidates = scene.everyone if is_audited else scene.audited
    reachers = [(each.agent, reach) for each in candidates if (reach := _raw_reach(each, key))]
    if not reachers:
        return
    owner, grant = max(bindings, key=lambda binding: binding[1].gated)
    needed = _CAN_USE_A_KEY | ({"sandboxed-shell"} if grant.server else set())
    armed = [each for each in reachers if needed.intersection(each[0].powers)]
    agent, reach = (armed or reachers)[0]
    in_tree = [at for at in reach.locations if at.zone == "tree"]
    is_shared = bool(grant.server) and _is_shared(in_tree)
    if grant.server:
        what, tools = f"the {key.label}", f"the server {grant.server} of {owner.id}"
        skipped = f"the limits on {tools}" if grant.gated else tools
    else:
        what, tools = (
            str(grant.name),
            f"{wording.listing(grant.tools) or 'the tools'} of {owner.id}",
        )
        skipped = f"the approval of {wording.listing(grant.tools)}" if grant.gated else tools
    yield wording.finding(
        Check.EXPOSED_GRANT,
        key.id,
        "error" if is_shared or (grant.gated and armed) else "warning",
        (each for each, _ in reachers),
        f"{wording.listing(each.id for each, _ in reachers)} can read the raw value of "
        f"{what} in {reach.locations[0]}, which is bound to {tools}.",
        [
            *wording.way_to(agent, key, reach),
            *["git does not ignore that file, so every clone may hold the key"] * is_shared,
            f"used directly, it goes round {skipped} ({grant.declared})",
        ],
        _fix(key, (owner, grant), in_tree, [(agent, reach), *reachers]),
        [key],
        reach.locations[0],
        grant.declared,
    )


def _fix(
    key: Key, binding: Holder, in_tree: list[Location], reachers: list[tuple[Agent, Reach]]
) -> str:
    owner, grant = binding
    # Their one remedy is an isolated room, and that holds the key so that the server can work.
    is_stuck = owner.runtime in other_runtimes.RUNTIMES
    fixes = [
        f"{wording.removal(key, in_tree)}, and keep it outside the tree" * bool(in_tree),
        wording.remedy(
            (agent, reach.outside)
            for agent, reach in reachers
            if not (is_stuck and agent.id == owner.id)
        ),
    ]
    options = ["; also ".join(filter(None, fixes))]
    if grant.server and not in_tree and (grant.gated or is_stuck):
        options.append(f"limit the key itself to what {owner.id} may do, and accept this")
    return wording.sentence("; or ".join(filter(None, options)))


def _copy(scene: Scene, key: Key, grant: Grant, places: list[Location]) -> Iterator[Finding]:
    reachers = [each.agent for each in scene.audited if key.id in each.granted and not key.expired]
    if not reachers:
        return  # to any other agent it is a key that nobody granted
    place = max(places, key=lambda at: _is_shared([at]))
    is_shared = _is_shared([place])
    yield wording.finding(
        Check.EXPOSED_GRANT,
        key.id,
        "error" if is_shared else "warning",
        reachers,
        f"{place} holds a copy of the {key.label} that is granted to "
        f"{wording.listing(agent.id for agent in reachers)}.",
        [
            f"{wording.limit(grant)} does not name that place",
            "every agent reaches all that is in the tree, with or without that grant",
            *["git does not ignore it, so every clone may hold the key"] * is_shared,
        ],
        wording.sentence(wording.removal(key, places)),
        [key],
        place,
        grant.declared,
    )


def _login_round_a_deny(scene: Scene, key: Key, held: list[Holder]) -> Iterator[Finding]:
    """Copilot's login is a GitHub token, and Gemini's opens Google Cloud."""
    owners = {agent.id for agent, grant in held if grant.is_own_login}
    others = [each for each in key.opens if not services.is_a(each.service, "model-provider")]
    for standing in scene.audited:
        agent = standing.agent
        denies = [deny for deny in agent.denies if any(map(deny.target.matches, others))]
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
