"""widened-grant: what is looser now than at an earlier commit."""

from collections import defaultdict
from collections.abc import Iterator

from roomscan.agents import Declarations, Policy, loosening
from roomscan.checks import wording
from roomscan.link.scene import Scene
from roomscan.model import UNKNOWN, Agent, Check, Finding, Grant, Place, Target
from roomscan.model.agents import Server

Change = tuple[str, Place | None]  # what was done, with {} for the agents


def check(scene: Scene, now: Declarations, before: Declarations, since: str) -> Iterator[Finding]:
    earlier = {
        each.agent.id: each for each in Scene(before.agents, [*scene.keys.values()]).everyone
    }
    changes: dict[str, list[tuple[Agent, Place | None]]] = defaultdict(list)
    for standing in scene.audited:
        agent, then = standing.agent, earlier.get(standing.agent.id)
        own = list(_of_agent(agent, then.agent if then else Agent(agent.id, agent.runtime)))
        reaches_more = then and not own and standing.reach.keys() - then.reach.keys()
        if reaches_more:
            own.append(("lets {} reach keys that were closed to it", agent.declared))
        if then and then.agent.declared:
            own += _of_tool_limits(agent, then.agent, said={"read"} if reaches_more else set())
        for change, place in (*own, *_of_policy(now.policy, before.policy)):
            changes[change].append((agent, place))
    for change, affected in changes.items():
        place = affected[0][1]
        what = change.replace("{}", wording.listing(agent.id for agent, _ in affected), 1)
        yield wording.finding(
            Check.WIDENED_GRANT,
            change,
            "warning",
            (agent for agent, _ in affected),
            f"Since {since}, a change {what}.",
            [f"{place or 'the change'} {what}"],
            f"Have a person confirm the change{f' at {place}' if place else ''}, or undo it.",
            declared=place,
        )


def _of_agent(now: Agent, then: Agent) -> Iterator[Change]:
    # Putting a shell in a sandbox takes something away.
    held = {*then.powers, *(["sandboxed-shell"] if "host-shell" in then.powers else [])}
    gained = [power for power in now.powers if power not in held]
    is_new = now.declared and not then.declared
    if gained and is_new:
        yield f"adds {{}}, with {', '.join(gained)}", now.declared
    for power in () if is_new else gained:
        tool = next((tool for tool in now.tools if tool.power == power), None)
        yield f"gives {{}} the power {power}", tool.declared if tool else now.declared
    gated = {tool.name: tool.gated for tool in then.tools}
    explained = {*gained, *held.difference(then.powers)}
    said = set()
    for tool in {tool.name: tool for tool in now.tools}.values():
        if gated.get(tool.name) and not tool.gated:
            yield f"lets {{}} use {tool.name} with no approval", tool.declared
        elif tool.name not in gated and tool.mutating and tool.power not in explained:
            said.add(tool.name)
            yield f"gives {{}} the tool {tool.name}", tool.declared
    if not (gained and is_new):
        yield from _of_servers(now, then, said)
    served = {None, *(server.name for server in then.servers)}
    for grant in now.grants:
        is_news = grant.server in served and not grant.is_own_login
        if is_news and not any(_covers(old, grant) for old in then.grants):
            yield f"grants {{}} {grant.label}", grant.declared
    denied = {deny.target for deny in now.denies}
    for deny in then.denies:
        if denied.isdisjoint([deny.target, *_wider(deny.target)]):
            yield f"frees {{}} from the deny on {deny.target}", Place(deny.declared.path)
    if "host-shell" not in gained:
        for zone in sorted(
            {way.zone for way in now.openings} - {way.zone for way in then.openings}
        ):
            yield f"lets {{}} reach {zone}", now.declared
    if then.declared and not all(root in then.roots for root in now.roots):
        yield "gives {} another file root", now.declared
    if then.declared and not gained and now.team != then.team and {*now.team} - {*then.team}:
        yield "gives {} a new teammate, with tools and keys of its own", now.declared
    # A waiver for one hook's blind spot would cover the next one too.
    added = (each for each in now.programs if each not in then.programs)
    was_closed = then.declared and "host-shell" not in then.powers
    for file, setting in dict.fromkeys(each[:2] for each in added if was_closed):
        yield f"gives {{}} a program outside its sandbox, in `{setting}` of {file}", Place(file)
    for host in now.hosts:
        if host not in then.hosts:
            yield f"lets {{}} connect to {host}", now.declared


def _wider(target: Target) -> list[Target]:
    """The whole service, and the whole host."""
    return [Target(target.service), Target(UNKNOWN, target.host)]


def _of_servers(now: Agent, then: Agent, new_tools: set[str]) -> Iterator[Change]:
    earlier = {server.name: server for server in then.servers}
    for server in now.servers:
        old, place = earlier.get(server.name), server.declared
        if not old or _identity(old) != _identity(server):
            if f"mcp__{server.name}" not in new_tools:
                yield f"gives {{}} the server {server.name}", place
        elif old.read_only and not server.read_only:
            yield f"lets {{}} write through the server {server.name}, which was read-only", place


def _identity(server: Server) -> tuple[object, ...]:
    return server.product, server.program, server.host, server.local


def _of_tool_limits(now: Agent, then: Agent, said: set[str]) -> Iterator[Change]:
    """Rules are compared, and not keys: a commit is judged with no home."""
    gained = set(now.powers).difference(then.powers)
    if "host-shell" in gained:
        return
    earlier = {(limit.tool, limit.action): limit.access_rules for limit in then.tool_limits}
    new_roots = set(now.roots).difference(then.roots)
    changes = []
    for limit in now.tool_limits:
        old = earlier.get((limit.tool, limit.action))
        if old is None or limit.action in gained | said:
            continue
        verb = "read" if limit.action == "read" else "write to"
        for rule in loosening.paths(old, limit.access_rules):
            if rule.base not in new_roots:
                changes.append(f"lets {{}} {verb} `{rule.written}`")
        for name in loosening.variables(old.variables, limit.access_rules.variables):
            changes.append(f"lets {{}} read the variable `{name}`")
    yield from ((change, now.declared) for change in dict.fromkeys(changes))


def _covers(old: Grant, new: Grant) -> bool:
    """Whether the old grant gave all that the new one does."""
    same = (old.service, old.profile, old.env, old.file, old.name, old.server)
    narrowed = all(
        getattr(old, pin) in (None, getattr(new, pin)) for pin in ("host", "key", "account")
    )
    return (
        same == (new.service, new.profile, new.env, new.file, new.name, new.server)
        and narrowed
        and set(new.tools) <= set(old.tools)
    )


def _of_policy(now: Policy, then: Policy) -> Iterator[Change]:
    for_ever = "9999"
    waived = {waiver.id: waiver.until or for_ever for waiver in then.waivers}
    for waiver in now.waivers:
        if (waiver.until or for_ever) > waived.get(waiver.id, ""):
            verb = "extends the" if waiver.id in waived else "adds a"
            yield f"{verb} waiver for {waiver.id}, which applies to {{}}", waiver.declared
    place = now.file and Place(now.file[1])
    for pattern in sorted({*now.exclude} ^ {*then.exclude}):
        if pattern.startswith("!") != (pattern in now.exclude):
            yield f"hides more of the tree from the audit of {{}}: `{pattern}`", place
    for name, entry in now.agents.items():
        if entry.sandboxed and not (name in then.agents and then.agents[name].sandboxed):
            yield f"declares {name} sandboxed, so less is checked for {{}}", entry.declared
    for name, declared in now.trusted_servers.items():
        if name not in then.trusted_servers:
            yield f"trusts the server {name}, so less is checked for {{}}", declared
    writable = {folder.written for folder in then.isolate_write}
    readable = {folder.written for folder in then.isolate_read} | writable
    for verb, folders, before in (
        ("read", now.isolate_read, readable),
        ("write to", now.isolate_write, writable),
    ):
        for folder in folders:
            if folder.written not in before:
                yield f"lets {{}} {verb} `{folder.written}` in the isolated room", folder.declared
    for name, entry in now.packs.items():
        assumed = then.packs[name].powers if name in then.packs else ("host-shell",)
        if not {*(assumed or ())} <= {*(entry.powers or ())}:
            yield (
                f"declares fewer powers for the pack {name}, so less is checked for {{}}",
                entry.declared,
            )
