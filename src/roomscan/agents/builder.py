"""Makes the `Agent` of any coding agent, from its importer's description."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from roomscan.agents import mcp, runtimes
from roomscan.agents.coding import keychain, loaded, paths, programs, spelling
from roomscan.agents.coding.escapes import contradiction, declared_sandboxed
from roomscan.agents.coding.layers import declaring_files
from roomscan.agents.declared import Declared, Request, host_shell_openings, through_proc
from roomscan.agents.description import Description, FileTools, Sandbox
from roomscan.model import AccessRules, Agent, Opening, Power, Tool, ordered_powers
from roomscan.model.agents import Program
from roomscan.system.machine import Machine

_NOT_CREDITED = "its own sandbox and ignore files are not credited"
_MERGED_FIELDS = "grants denies openings roots writes files assumptions hosts servers programs"


def build(request: Request, description: Description) -> Declared:
    agent = _agent(request, description)
    for alternative in description.alternatives:
        agent = _union(agent, _agent(request, alternative))
    is_confined = "sandboxed-shell" in agent.powers and "host-shell" not in agent.powers
    if is_confined and declared_sandboxed(request, agent.id) is False:
        raise contradiction(request, agent.id, f"its sandbox has no way out ({agent.declared})")
    logins = runtimes.own_logins(request.files.machine, agent)
    blind_spots = dict.fromkeys((*description.blind_spots, *programs.blind_spots(agent.programs)))
    return Declared(
        (agent._replace(grants=(*agent.grants, *logins)),),
        tuple(blind_spots),
        {agent.id: description.narrower} if description.narrower else {},
    )


def _agent(request: Request, description: Description) -> Agent:
    """The agent under one set of settings."""
    tools = _numbered(description.tools)
    agent = Agent(
        id=description.id,
        runtime=description.id,
        declared=description.declared,
        powers=_powers(tools),
        tools=tools,
        grants=tuple(description.grants),
        denies=tuple(description.denies),
        openings=tuple(_openings(description, request.files.machine)),
        roots=paths.roots(request.files.machine, description.folders),
        writes=tuple(description.writes),
        files=declaring_files(
            description.settings_files, lambda file: _can_write(description, file)
        ),
        assumptions=tuple(_assumptions(description, request.files.machine)),
        hosts=tuple(description.hosts),
        tool_limits=tuple(description.tool_limits),
        programs=tuple(_programs(request, description)),
        may_be_sandboxed=description.sandbox is not None and description.escapes.are_only_assumed,
    )
    return _with_caveat(mcp.equip(agent, description.servers), description.caveat)


def _powers(tools: Iterable[Tool]) -> tuple[Power, ...]:
    return ordered_powers(tool.power for tool in tools)


def _numbered(tools: Iterable[Tool]) -> tuple[Tool, ...]:
    """The tools with unique names, so that a rule shows as new though its arguments are hidden."""
    counts: Counter[str] = Counter()
    result = []
    for tool in tools:
        counts[tool.name] += 1
        count = counts[tool.name]
        result.append(tool._replace(name=f"{tool.name} #{count}") if count > 1 else tool)
    return tuple(result)


def _can_write(description: Description, file: str) -> bool:
    if description.sandbox is None or description.escapes.all:
        return True
    if any(server.power == "write" for server in description.servers):
        return True
    return not description.sandbox.protects(file)


def _assumptions(description: Description, machine: Machine) -> Iterator[str]:
    if not description.flags.launch:
        yield "no launch flag overrides its settings"
    escapes = description.escapes.all
    if description.sandbox is None:
        yield _NOT_CREDITED
    elif escapes and escapes[0].assumed:
        yield escapes[0].reason
    elif not escapes and description.sandbox.shell_rules is not None:
        yield from keychain.assumptions(machine, description.sandbox.shell_rules)
    yield from description.assumptions


def _programs(request: Request, description: Description) -> Iterator[Program]:
    """The hooks, plugins and helpers, each of which is a blind spot.

    They add nothing to an agent that is on the host already, and `sandboxed = true` settles them.
    """
    if description.escapes.all or declared_sandboxed(request, description.id):
        return
    yield from description.programs()
    for server in description.servers:
        yield from server.programs


def _openings(description: Description, machine: Machine) -> Iterator[Opening]:
    """A route names the first that leads to its key, and the advice is to close that one."""
    name, sandbox = description.id, description.sandbox
    yield from loaded.to_prompt(name, description.loaded, machine)  # no setting closes it
    yield from _with_snapshot_apart(name, list(_openings_of_tools(description, machine)))
    if sandbox and sandbox.shell_rules:
        yield from loaded.by_settings(name, sandbox.shell_rules.handovers)
    yield from loaded.by_imports(name, description.loaded, machine)


def _with_snapshot_apart(name: str, openings: list[Opening]) -> Iterator[Opening]:
    """A key that only the shell's snapshot gives away has a route that says so."""
    for opening in openings:
        yield opening._replace(access_rules=opening.access_rules._replace(snapshot=()))
    step = f"{name} can read its snapshot of your shell, which may hold what this line defines"
    remedy = f"close the shell snapshot of {name}, as `roomscan fix` does"
    for opening in openings:
        if opening.zone == "home" and opening.access_rules.snapshot:
            yield Opening("home", opening.power, step, remedy, opening.access_rules)
            break


def _openings_of_tools(description: Description, machine: Machine) -> Iterable[Opening]:
    if description.sandbox is None:
        openings = _openings_with_no_sandbox(description)
    else:
        openings = _openings_of_sandbox(description, description.sandbox, machine)
    if machine.is_windows and (description.sandbox is None or description.escapes.shell):
        # Neither an agent's sandbox nor the isolated room is to be had there.
        remedy = f"start {description.id} as another user or in a container"
        return (opening._replace(remedy=remedy) for opening in openings)
    return openings


def _openings_with_no_sandbox(description: Description) -> Iterator[Opening]:
    name, escapes = description.id, description.escapes.all
    remedy = f"start {name} with `roomscan run --isolate`"
    if escapes:
        step = f"{name} has host-shell: {escapes[0]}; {_NOT_CREDITED}"
        yield from host_shell_openings(step, remedy)
    elif "sandboxed-shell" in _powers(description.tools):
        step = f"{name} has a sandboxed shell, which is assumed to read every path and variable"
        yield Opening("home", "sandboxed-shell", step, remedy)
        yield Opening("env", "sandboxed-shell", step, remedy)
    elif description.file_tools:
        where = "home" if description.file_tools.reach_home else "/proc"
        step = f"{name} has file tools that reach {where} ({description.declared}); {_NOT_CREDITED}"
        yield from _file_openings(description.file_tools, step, remedy)


def _openings_of_sandbox(
    description: Description, sandbox: Sandbox, machine: Machine
) -> Iterator[Opening]:
    name, escapes = description.id, description.escapes.all
    if escapes:
        remedy = f"deny {name} this key in a sandbox with no way out"
        home, env = host_shell_openings(f"{name} has host-shell: {escapes[0]}", remedy)
        yield home._replace(step="; ".join([home.step, *sandbox.loopholes]))
        yield env
        return
    if sandbox.shell_rules is not None:
        # What its settings hand over has openings of its own, which name the setting.
        rules = sandbox.shell_rules._replace(handovers=())
        yield from _shell_openings(name, sandbox, rules, machine)
    if description.file_tools:
        step = f"{name} has file tools, which the sandbox does not bind ({description.declared})"
        remedy = f"add a `Read` deny for the path to {description.declared}"
        yield from _file_openings(description.file_tools, step, remedy)


def _shell_openings(
    name: str, sandbox: Sandbox, access_rules: AccessRules, machine: Machine
) -> Iterator[Opening]:
    start = f"{name} has a sandboxed shell ({sandbox.declared})"
    step = f"{start}, which reads every path that its settings do not deny"
    remedy = f"deny the path in the sandbox of {name}"
    yield Opening("home", "sandboxed-shell", step, remedy, access_rules)
    yield from keychain.openings(machine, start, name, access_rules)
    yield from spelling.openings(machine, start, name, access_rules)
    step = f"{start}, which can use every variable that its settings do not remove"
    remedy = f"remove the variable in the sandbox settings of {name}"
    if sandbox.variables_doubt:
        reason, setting = sandbox.variables_doubt
        step, remedy = f"{step}; {reason}", f"{remedy}, with `{setting}`"
    yield Opening("env", "sandboxed-shell", step, remedy, access_rules)


def _file_openings(file_tools: FileTools, step: str, remedy: str) -> Iterator[Opening]:
    files = Opening("home", "read", step, remedy, file_tools.access_rules)
    if file_tools.reach_home:
        yield files
    if file_tools.reach_variables:
        yield through_proc(files)


def _with_caveat(agent: Agent, caveat: str) -> Agent:
    """The agent with the caveat on each of its routes, unless a route says it already."""
    if not caveat or any(caveat in opening.step for opening in agent.openings):
        return agent
    openings = (each._replace(step=f"{each.step}; {caveat}") for each in agent.openings)
    return agent._replace(openings=tuple(openings), assumptions=(*agent.assumptions, caveat))


def _union(first: Agent, second: Agent) -> Agent:
    """An agent that has whatever one of these has, with the tool limits of the first."""
    tools: dict[str, Tool] = {}
    for tool in (*first.tools, *second.tools):
        tools[tool.name] = max(tools.get(tool.name, tool), tool, key=_looseness)
    merged: dict[str, Any] = {
        field: tuple(dict.fromkeys((*getattr(first, field), *getattr(second, field))))
        for field in _MERGED_FIELDS.split()
    }
    powers = _powers((*first.tools, *second.tools))
    return first._replace(powers=powers, tools=tuple(tools.values()), **merged)


def _looseness(tool: Tool) -> tuple[bool, bool]:
    return tool.mutating and not tool.gated, tool.mutating
