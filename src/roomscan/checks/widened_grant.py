"""widened-grant: what is looser now than at an earlier commit."""

from collections import defaultdict
from collections.abc import Iterator

from roomscan.agents import Declarations, Policy, loosening
from roomscan.checks import wording
from roomscan.link.scene import Scene, Standing
from roomscan.model import UNKNOWN, Agent, Check, Finding, Grant, Place, Target, Tool, Waiver
from roomscan.model.access import WITH_NO_TOOL
from roomscan.model.agents import Server

# What was loosened, as a clause with {} in place of the agents' names, and where it is declared.
# A finding's id is made from the clause, so a change of wording ends the waivers for it.
Widening = tuple[str, Place | None]

_NO_END = "9999"  # sorts after the date of any waiver


def check(scene: Scene, now: Declarations, before: Declarations, since: str) -> Iterator[Finding]:
    """One finding for each widening, with all the agents that it applies to."""
    # Today's keys are in both scenes, so that only the declarations differ.
    earlier = Scene(before.agents, list(scene.keys.values())).standings
    of_policy = list(_of_policy(now.policy, before.policy))
    changes: dict[str, list[tuple[Agent, Place | None]]] = defaultdict(list)
    for standing in scene.audited:
        own = _of_standing(standing, earlier.get(standing.agent.id))
        for change, place in own + of_policy:
            changes[change].append((standing.agent, place))
    for change, affected in changes.items():
        _, place = affected[0]
        what = change.replace("{}", wording.listing(agent.id for agent, _ in affected), 1)
        where = f" at {place}" if place else ""
        yield wording.finding(
            Check.WIDENED_GRANT,
            change,
            "warning",
            (agent for agent, _ in affected),
            f"Since {since}, a change {what}.",
            [f"{place or 'the change'} {what}"],
            f"Have a person confirm the change{where}, or undo it.",
            declared=place,
        )


def _of_standing(now: Standing, then: Standing | None) -> list[Widening]:
    """The widenings of one agent. `then` is None if the earlier commit did not have it."""
    agent = now.agent
    if then is None:
        return list(_of_agent(agent, Agent(agent.id, agent.runtime)))
    widenings = list(_of_agent(agent, then.agent))
    reported_actions = set()
    if not widenings and now.reach.keys() - then.reach.keys():
        widenings.append(("lets {} reach keys that were closed to it", agent.declared))
        reported_actions.add("read")
    if then.agent.declared:
        widenings += _of_tool_limits(agent, then.agent, reported_actions)
    return widenings


def _of_agent(now: Agent, then: Agent) -> Iterator[Widening]:
    """The differences between two versions of an agent. What one implies is not said again."""
    gained = _gained_powers(now, then)
    is_added = bool(gained and now.declared and not then.declared)
    if is_added:
        yield f"adds {{}}, with {', '.join(gained)}", now.declared
    else:
        yield from _of_powers(now, gained)
    new_tools = _new_tools(now, then, gained)
    yield from _of_tools(now, then, new_tools)
    if not is_added:
        yield from _of_servers(now, then, new_tools)
    yield from _of_grants(now, then)
    yield from _of_denies(now, then)
    if "host-shell" not in gained:
        yield from _of_zones(now, then)
    if then.declared:
        yield from _of_roots_and_team(now, then, gained)
        yield from _of_programs(now, then)
    for host in now.hosts:
        if host not in then.hosts:
            yield f"lets {{}} connect to {host}", now.declared


def _implied_powers(agent: Agent) -> set[str]:
    """Powers that the agent does not list, but that would give it nothing new."""
    if "host-shell" in agent.powers and "sandboxed-shell" not in agent.powers:
        return {"sandboxed-shell"}
    return set()


def _gained_powers(now: Agent, then: Agent) -> list[str]:
    held = {*then.powers, *_implied_powers(then)}
    return [power for power in now.powers if power not in held]


def _of_powers(now: Agent, gained: list[str]) -> Iterator[Widening]:
    for power in gained:
        tool = next((tool for tool in now.tools if tool.power == power), None)
        yield f"gives {{}} the power {power}", tool.declared if tool else now.declared


def _tools_by_name(agent: Agent) -> dict[str, Tool]:
    return {tool.name: tool for tool in agent.tools}


def _new_tools(now: Agent, then: Agent, gained: list[str]) -> set[str]:
    """The names of new tools that change things, except those that only carry a new power."""
    earlier = _tools_by_name(then)
    explained = {*gained, *_implied_powers(then)}
    return {
        name
        for name, tool in _tools_by_name(now).items()
        if name not in earlier and tool.mutating and tool.power not in explained
    }


def _of_tools(now: Agent, then: Agent, new_tools: set[str]) -> Iterator[Widening]:
    earlier = _tools_by_name(then)
    for name, tool in _tools_by_name(now).items():
        if name in new_tools:
            yield f"gives {{}} the tool {name}", tool.declared
        elif name in earlier and earlier[name].gated and not tool.gated:
            yield f"lets {{}} use {name} with no approval", tool.declared


def _of_grants(now: Agent, then: Agent) -> Iterator[Widening]:
    earlier_servers = {server.name for server in then.servers}
    for grant in now.grants:
        # A new server is reported by itself, and its keys come with it.
        is_for_new_server = grant.server is not None and grant.server not in earlier_servers
        if is_for_new_server or grant.is_own_login:
            continue
        if not any(_covers(old, grant) for old in then.grants):
            yield f"grants {{}} {grant.label}", grant.declared


def _of_denies(now: Agent, then: Agent) -> Iterator[Widening]:
    denied = {deny.target for deny in now.denies}
    for deny in then.denies:
        service = deny.target.service
        as_wide = [Target(service)]
        for domain in deny.target.domains:
            as_wide += [Target(service, domain), Target(UNKNOWN, domain)]
        if denied.isdisjoint(as_wide):
            yield f"frees {{}} from the deny on {deny.target}", Place(deny.declared.path)


def _of_zones(now: Agent, then: Agent) -> Iterator[Widening]:
    for zone in sorted(_zones_of_tools(now) - _zones_of_tools(then)):
        yield f"lets {{}} reach {zone}", now.declared


def _zones_of_tools(agent: Agent) -> set[str]:
    return {opening.zone for opening in agent.openings if opening.power not in WITH_NO_TOOL}


def _of_roots_and_team(now: Agent, then: Agent, gained: list[str]) -> Iterator[Widening]:
    if set(now.roots) - set(then.roots):
        yield "gives {} another file root", now.declared
    # A teammate that brings a power has been reported by that power.
    if not gained and set(now.team) - set(then.team):
        yield "gives {} a new teammate, with tools and keys of its own", now.declared


def _of_programs(now: Agent, then: Agent) -> Iterator[Widening]:
    """New hooks, plugins and helpers, which a waiver for an earlier one's blind spot would hide."""
    if "host-shell" in then.powers:
        return  # the agent could already run anything outside a sandbox
    added = [each for each in now.programs if each not in then.programs]
    for file, setting in dict.fromkeys((each.file, each.setting) for each in added):
        yield f"gives {{}} a program outside its sandbox, in `{setting}` of {file}", Place(file)


def _of_servers(now: Agent, then: Agent, new_tools: set[str]) -> Iterator[Widening]:
    earlier = {server.name: server for server in then.servers}
    for server in now.servers:
        old, place = earlier.get(server.name), server.declared
        if not old or _identity(old) != _identity(server):
            if f"mcp__{server.name}" not in new_tools:
                yield f"gives {{}} the server {server.name}", place
        elif old.read_only and not server.read_only:
            yield f"lets {{}} write through the server {server.name}, which was read-only", place


def _identity(server: Server) -> tuple[object, ...]:
    """The fields that tell one server from another that took its name."""
    return server.product, server.program, server.host, server.local


def _of_tool_limits(now: Agent, then: Agent, reported_actions: set[str]) -> Iterator[Widening]:
    """Loosened rules for paths and variables.

    This compares the rules, and not the keys that they hide, since a commit is audited with no
    home.
    """
    gained = set(now.powers).difference(then.powers)
    if "host-shell" in gained:
        return
    earlier = {(limit.tool, limit.action): limit.access_rules for limit in then.tool_limits}
    new_roots = set(now.roots).difference(then.roots)
    changes = []
    for limit in now.tool_limits:
        old = earlier.get((limit.tool, limit.action))
        if old is None or limit.action in gained or limit.action in reported_actions:
            continue
        verb = "read" if limit.action == "read" else "write to"
        for rule in loosening.paths(old, limit.access_rules):
            if rule.base not in new_roots:
                changes.append(f"lets {{}} {verb} `{rule.written}`")
        for name in loosening.variables(old.variables, limit.access_rules.variables):
            changes.append(f"lets {{}} read the variable `{name}`")
    for change in dict.fromkeys(changes):
        yield change, now.declared


def _covers(old: Grant, new: Grant) -> bool:
    """Whether the old grant gave all that the new one does."""
    # The new grant may add a pin, but not drop or change one.
    keeps_pins = (
        old.host in (None, new.host)
        and old.key in (None, new.key)
        and old.account in (None, new.account)
        and old.only in (None, new.only)
        and old.address in (None, new.address)
        and old.stored_in in (None, new.stored_in)
        and old.principal in (None, new.principal)
    )
    return _selector(old) == _selector(new) and keeps_pins and set(new.tools) <= set(old.tools)


def _selector(grant: Grant) -> tuple[str | None, ...]:
    """The fields that say which key a grant means."""
    return grant.service, grant.profile, grant.env, grant.file, grant.name, grant.server


def _of_policy(now: Policy, then: Policy) -> Iterator[Widening]:
    """The widenings that apply to every agent."""
    yield from _of_waivers(now, then)
    yield from _of_excludes(now, then)
    yield from _of_trust(now, then)
    yield from _of_isolated_room(now, then)
    yield from _of_packs(now, then)


def _of_waivers(now: Policy, then: Policy) -> Iterator[Widening]:
    earlier: dict[str, list[Waiver]] = defaultdict(list)
    for waiver in then.waivers:
        earlier[waiver.id].append(waiver)
    for waiver in now.waivers:
        if not earlier[waiver.id]:
            yield f"adds a waiver for {waiver.id}, which applies to {{}}", waiver.declared
        elif not any(_accepts_as_much(old, waiver) for old in earlier[waiver.id]):
            yield f"extends the waiver for {waiver.id}, which applies to {{}}", waiver.declared


def _accepts_as_much(old: Waiver, new: Waiver) -> bool:
    """Whether the old waiver accepted all that a new one with the same id does, for as long."""
    return (
        (old.path, old.covers) == (new.path, new.covers)
        and old.value in (None, new.value)
        and (old.until or _NO_END) >= (new.until or _NO_END)
    )


def _of_excludes(now: Policy, then: Policy) -> Iterator[Widening]:
    # A pattern that starts with `!` brings files back in, so it hides more by going away.
    added = {each for each in now.exclude if not each.startswith("!")} - set(then.exclude)
    dropped = {each for each in then.exclude if each.startswith("!")} - set(now.exclude)
    place = Place(now.file[1]) if now.file else None
    for pattern in sorted(added | dropped):
        yield f"hides more of the tree from the audit of {{}}: `{pattern}`", place


def _of_trust(now: Policy, then: Policy) -> Iterator[Widening]:
    """New claims that the audit takes on trust: that an agent is sandboxed, or a server safe."""
    for name, entry in now.agents.items():
        was_sandboxed = name in then.agents and then.agents[name].sandboxed
        if entry.sandboxed and not was_sandboxed:
            yield f"declares {name} sandboxed, so less is checked for {{}}", entry.declared
    for trust, declared in now.trusted_servers.items():
        if not any(old.covers(trust) for old in then.trusted_servers):
            yield f"trusts the server {trust.name}, so less is checked for {{}}", declared


def _of_isolated_room(now: Policy, then: Policy) -> Iterator[Widening]:
    writable = {folder.written for folder in then.isolate_write}
    readable = {folder.written for folder in then.isolate_read} | writable
    for folder in now.isolate_read:
        if folder.written not in readable:
            yield f"lets {{}} read `{folder.written}` in the isolated room", folder.declared
    for folder in now.isolate_write:
        if folder.written not in writable:
            yield f"lets {{}} write to `{folder.written}` in the isolated room", folder.declared
    if then.host_network:
        return  # every port was open already
    if now.host_network:
        yield "gives {} the host's network in the isolated room", now.host_network
    for port, declared in now.isolate_ports.items():
        if port not in then.isolate_ports:
            yield f"lets {{}} connect to port {port} from the isolated room", declared


def _of_packs(now: Policy, then: Policy) -> Iterator[Widening]:
    for name, entry in now.packs.items():
        # A pack that the policy does not describe is assumed to have a host shell.
        earlier = then.packs[name].powers if name in then.packs else ("host-shell",)
        if set(earlier or ()) - set(entry.powers or ()):
            change = f"declares fewer powers for the pack {name}, so less is checked for {{}}"
            yield change, entry.declared
