"""An agent, from the rules and servers that an importer has read."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from roomscan import services
from roomscan.agents import mcp
from roomscan.agents.coding import commands, paths, sandbox
from roomscan.agents.coding.flags import COMMAND_LINE, Flags
from roomscan.agents.coding.layers import declaring_files
from roomscan.agents.coding.sandbox import Hatch
from roomscan.agents.coding.tools import numbered, powers_of
from roomscan.agents.declared import Request, host_shell_openings, through_proc
from roomscan.agents.files import Settings
from roomscan.agents.other_runtimes.rules import SERVER, Decision, Rule, decide, matches
from roomscan.model import (
    CHANGING_POWERS,
    UNKNOWN,
    AccessRules,
    Agent,
    Deny,
    Grant,
    Opening,
    PathRules,
    Place,
    Power,
    Tool,
)
from roomscan.model.access import ToolLimit

_NOT_CREDITED = "its own sandbox and ignore files are not credited"
_TOOL_NAME = re.compile(r"[\w*.-]{1,64}")


class Imported(NamedTuple):
    id: str
    tools: Mapping[str, Power]  # the built-in ones
    # The rules of each way in which it may run. It has whatever one of them allows.
    ways: Sequence[Sequence[Rule]]
    servers: Sequence[mcp.Connection]
    layers: Sequence[Settings]  # the project's first
    flags: Flags
    unread_flags: Sequence[str] = ()
    doubts: Sequence[Hatch] = ()  # each lifts every rule
    programs: Sequence[Hatch] = ()  # hooks and plugins
    folders: Sequence[str] = ()  # beyond the tree, as written
    keeps_to_folders: bool = False  # its file tools cannot even ask for another
    assumptions: Sequence[str] = ()
    grants: Sequence[Grant] = ()


class Builder:
    def __init__(self, request: Request, imported: Imported) -> None:
        self._request, self._own, self._machine = request, imported, request.files.machine
        self._doubts = [*imported.flags.hatches(*imported.unread_flags), *imported.doubts]
        lifted = ([Rule("*", "*", "allow", each.declared or COMMAND_LINE)] for each in self._doubts)
        self._ways = [*imported.ways, *lifted]
        self._rules = list(dict.fromkeys(rule for way in imported.ways for rule in way))
        self._declared = declared_at(imported.layers)
        self._is_sandboxed = bool(sandbox.declared_sandboxed(request, imported.id))
        self._servers = [self._limited(each).under(request.policy) for each in imported.servers]
        self._connected = [each for each in self._servers if self._decisions(SERVER + each.name)]
        resolved = filter(None, map(self._machine.resolve, imported.folders))
        self._folders = [self._machine.tree, *map(os.path.realpath, resolved)]

    def agent(self) -> Agent:
        own = self._own
        hatches = sandbox.open_hatches(self._request, own.id, self._hatches())
        tools = numbered(self._tools(bool(hatches)))
        powers = powers_of(tools)
        writes = self._folders if own.keeps_to_folders and not self._doubts else [os.sep]
        agent = Agent(
            own.id,
            own.id,
            self._declared,
            powers,
            tools,
            tuple(own.grants),
            denies=tuple({deny.target: deny for deny in self._denies()}.values()),
            openings=tuple(self._openings(hatches, powers)),
            roots=paths.roots(self._machine, self._folders),
            writes=tuple(writes) if CHANGING_POWERS.intersection(powers) else (),
            files=declaring_files(own.layers, lambda _file: True),
            assumptions=(*own.flags.assumptions(), _NOT_CREDITED, *own.assumptions),
            hosts=tuple(dict.fromkeys(self._hosts())),
            tool_limits=tuple(self._tool_limits()),
        )
        return mcp.equip(agent, self._connected)

    def _decisions(self, tool: str) -> list[Decision]:
        """None if the tool is removed in every way."""
        decisions = (decide(way, tool) for way in self._ways)
        return [each for each in decisions if not each.is_removed]

    def _named(self, *powers: Power) -> list[str]:
        return [name for name, power in self._own.tools.items() if power in powers]

    def _limited(self, server: mcp.Connection) -> mcp.Connection:
        own = [rule for rule in self._rules if rule.tool == SERVER + server.name]
        own += (
            rule
            for rule in self._rules
            if rule.detail != "*" and matches(SERVER + server.name, rule.tool)
        )
        denied = next((rule.place for rule in own if rule.action == "deny"), None)
        return server.limited(denied, asks=any(rule.action == "ask" for rule in own))

    def _hatches(self) -> Iterator[Hatch]:
        yield from self._doubts
        for name in self._named("host-shell"):
            for decision in self._decisions(name)[:1]:
                yield Hatch(f"it can use {name}", decision.whole.place, assumed=True)
        yield from filter(None, (each.hatch(SERVER + each.name) for each in self._connected))
        yield from self._own.programs

    def _tools(self, on_host: bool) -> Iterator[Tool]:
        shell: Power = "sandboxed-shell" if self._is_sandboxed else "host-shell"
        for name, power in self._own.tools.items():
            tool = Tool(name, self._declared, shell if power == "host-shell" else power)
            yield from self._uses(name, tool._replace(mutating=power in CHANGING_POWERS))
        for server in self._connected:
            name = SERVER + server.name
            yield from self._uses(name, server.tool(name, gated=False, on_host=on_host))
        for hatch in self._own.programs[:1] if on_host else ():
            yield Tool("hooks and plugins", hatch.declared or self._declared, "host-shell")

    def _uses(self, name: str, tool: Tool) -> Iterator[Tool]:
        """The tool, and each part of it that a rule frees from its prompt."""
        decisions = self._decisions(name)
        free = [each.whole for each in decisions if each.whole.action == "allow"]
        if decisions:
            is_server = name.startswith(SERVER)
            place = tool.declared if is_server else (free or [decisions[0].whole])[0].place
            yield tool._replace(declared=place, gated=not free)
        parts = {r.detail: r for each in decisions for r in each.parts if r.action == "allow"}
        for detail, rule in parts.items() if tool.mutating and not free else ():
            if name.startswith(SERVER):
                shown = detail if _TOOL_NAME.fullmatch(detail) else "..."
                part = Tool(f"{name}({shown})", rule.place, None, not mcp.is_reading(detail))
            else:
                shown = detail if tool.power == "write" else commands.label(detail.split())
                part = Tool(f"{name}({shown})", rule.place, tool.power, mutating=True)
            yield part

    def _openings(self, hatches: Sequence[Hatch], powers: Sequence[Power]) -> Iterator[Opening]:
        name = self._own.id
        remedy = f"start {name} with `roomscan run --isolate`"
        if hatches:
            step = f"{name} has host-shell: {hatches[0]}; {_NOT_CREDITED}"
            yield from host_shell_openings(step, remedy)
        elif "sandboxed-shell" in powers:
            step = f"{name} has a sandboxed shell, which is assumed to read every path and variable"
            yield Opening("home", "sandboxed-shell", step, remedy)
            yield Opening("env", "sandboxed-shell", step, remedy)
        elif any(map(self._decisions, self._named("read"))):
            is_open = any(paths.holds_home(self._machine, each) for each in self._folders)
            if is_open or not self._own.keeps_to_folders:
                step = f"{name} has file tools that reach home ({self._declared}); {_NOT_CREDITED}"
                yield (files := Opening("home", "read", step, remedy))
                if os.sep in self._folders or not self._own.keeps_to_folders:
                    yield through_proc(files)

    def _parts(self, action: str, *powers: Power) -> Iterator[Rule]:
        names = self._named(*powers)
        for rule in self._rules:
            is_part = rule.action == action and rule.detail != "*"
            if is_part and any(matches(name, rule.tool) for name in names):
                yield rule

    def _denies(self) -> Iterator[Deny]:
        for rule in self._parts("deny", "host-shell"):
            yield from commands.command_denies(rule.detail.split(), rule.place)
        for rule in self._parts("deny", "web"):
            yield from commands.host_denies(rule.detail.replace("://*.", "://"), rule.place)
        known = {SERVER + each.name for each in self._servers}
        for rule in self._rules:
            if rule.action == "deny" and rule.tool.startswith(SERVER) and rule.tool not in known:
                yield from mcp.denies_by_name(rule.tool.removeprefix(SERVER), rule.place)
        yield from (deny for each in self._servers for deny in each.denies)

    def _hosts(self) -> Iterator[str]:
        for rule in self._parts("allow", "web"):
            target = services.at(UNKNOWN, rule.detail)
            yield target.host or target.service

    def _tool_limits(self) -> Iterator[ToolLimit]:
        """They close nothing, but to drop one is to widen the agent."""
        machine = self._machine
        for action in ("read", "write"):
            written = (rule.detail for rule in self._parts("deny", action))
            rules = [
                r for path in written for r in paths.path_rules(machine, path, machine.tree, False)
            ]
            yield ToolLimit("file tools", action, AccessRules((PathRules(tuple(rules)),)))


def declared_at(layers: Sequence[Settings]) -> Place:
    return Place(next((layer for layer in layers if layer.text), layers[0]).shown)
