"""Describes a runtime whose settings come down to ordered rules on its tools."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from roomscan import services
from roomscan.agents import mcp
from roomscan.agents.coding import commands, paths
from roomscan.agents.coding.escapes import SandboxEscape, declared_sandboxed, open_escapes
from roomscan.agents.coding.flags import COMMAND_LINE, Flags
from roomscan.agents.declared import Request
from roomscan.agents.description import Description, FileTools
from roomscan.agents.files import Settings
from roomscan.agents.other_runtimes.rules import SERVER, Decision, ToolRule, decide, matches
from roomscan.model import (
    CHANGING_POWERS,
    UNKNOWN,
    AccessRules,
    Deny,
    PathRules,
    Place,
    Power,
    Tool,
)
from roomscan.model.access import ToolLimit
from roomscan.system.files import is_under
from roomscan.system.letter_case import real_path

_TOOL_NAME = re.compile(r"[\w*.-]{1,64}")
_PROC = "/proc"


class RuledTools(NamedTuple):
    """A runtime's tools and servers, and the rules that decide on them."""

    built_in: Mapping[str, Power]
    servers: Sequence[mcp.Connection]
    # The rules of each way in which it may run. It has whatever one of them allows.
    rule_sets: Sequence[Sequence[ToolRule]]
    folders: Sequence[str] = ()  # beyond the tree, as written
    keeps_to_folders: bool = False  # its file tools cannot even ask for another


def describe(
    request: Request,
    agent_id: str,
    layers: Sequence[Settings],
    flags: Flags,
    flag_escapes: Sequence[SandboxEscape],
    tools: RuledTools,
) -> Description:
    """`layers` start with the project's. Each of `flag_escapes` lifts every rule."""
    rules = _AppliedRules(request, tools, flag_escapes)
    declared = declared_at(layers)
    escapes = open_escapes(
        request,
        agent_id,
        flags=flag_escapes,
        shell=rules.shell_escapes(),
        servers=(each.escape(SERVER + each.name) for each in rules.connected),
    )
    shell: Power = "sandboxed-shell" if declared_sandboxed(request, agent_id) else "host-shell"
    usable = [*rules.built_in_tools(declared, shell), *rules.server_tools(bool(escapes.all))]
    writes = rules.folders if tools.keeps_to_folders and not flag_escapes else [os.sep]
    return Description(
        id=agent_id,
        declared=declared,
        flags=flags,
        tools=usable,
        escapes=escapes,
        folders=rules.folders,
        writes=writes if any(tool.power in CHANGING_POWERS for tool in usable) else (),
        settings_files=layers,
        file_tools=rules.file_tools(),
        servers=rules.connected,
        denies=list({deny.target: deny for deny in rules.denies()}.values()),
        hosts=list(dict.fromkeys(rules.hosts())),
        tool_limits=list(rules.tool_limits()),
    )


def declared_at(layers: Sequence[Settings]) -> Place:
    """The first of these files that is there, or else the first."""
    return Place(next((layer for layer in layers if layer.text), layers[0]).shown)


class _AppliedRules:
    """What the rules leave of the tools and servers."""

    def __init__(
        self, request: Request, tools: RuledTools, flag_escapes: Sequence[SandboxEscape]
    ) -> None:
        self._tools, self._machine = tools, request.files.machine
        self._rule_sets = list(tools.rule_sets)
        for escape in flag_escapes:
            self._rule_sets.append([ToolRule("*", "*", "allow", escape.declared or COMMAND_LINE)])
        self._rules = list(dict.fromkeys(rule for rules in tools.rule_sets for rule in rules))
        self._servers = [self._limited(each).under(request.policy) for each in tools.servers]
        self.connected = [each for each in self._servers if self._decisions(SERVER + each.name)]
        resolved = filter(None, map(self._machine.resolve, tools.folders))
        self.folders = [self._machine.tree, *map(real_path, resolved)]

    def shell_escapes(self) -> Iterator[SandboxEscape]:
        for name in self._tools_with("host-shell"):
            if decisions := self._decisions(name):
                yield SandboxEscape(f"it can use {name}", decisions[0].whole.place, assumed=True)

    def built_in_tools(self, declared: Place, shell: Power) -> Iterator[Tool]:
        for name, power in self._tools.built_in.items():
            mutating = power in CHANGING_POWERS
            tool = Tool(name, declared, shell if power == "host-shell" else power, mutating)
            yield from self._uses(tool)

    def server_tools(self, on_host: bool) -> Iterator[Tool]:
        for server in self.connected:
            yield from self._uses(server.tool(SERVER + server.name, gated=False, on_host=on_host))

    def file_tools(self) -> FileTools | None:
        """A file tool that may read /proc gets the agent's variables from there."""
        if not any(map(self._decisions, self._tools_with("read"))):
            return None
        if not self._tools.keeps_to_folders:
            return FileTools(reach_home=True, reach_variables=True)
        return FileTools(
            reach_home=any(paths.holds_home(self._machine, each) for each in self.folders),
            reach_variables=any(each == os.sep or is_under(each, _PROC) for each in self.folders),
        )

    def denies(self) -> Iterator[Deny]:
        for rule in self._partial_rules("deny", "host-shell"):
            yield from commands.command_denies(rule.detail.split(), rule.place)
        for rule in self._partial_rules("deny", "web"):
            yield from commands.host_denies(rule.detail.replace("://*.", "://"), rule.place)
        known = {SERVER + each.name for each in self._servers}
        for rule in self._rules:
            if rule.action == "deny" and rule.tool.startswith(SERVER) and rule.tool not in known:
                yield from mcp.denies_by_name(rule.tool.removeprefix(SERVER), rule.place)
        for server in self._servers:
            yield from server.denies

    def hosts(self) -> Iterator[str]:
        for rule in self._partial_rules("allow", "web"):
            target = services.at(UNKNOWN, rule.detail)
            yield target.host or target.service

    def tool_limits(self) -> Iterator[ToolLimit]:
        """The denied paths. They hide no key, but a change that drops one widens the agent."""
        machine = self._machine
        for action in ("read", "write"):
            denied = []
            for rule in self._partial_rules("deny", action):
                denied += paths.path_rules(machine, rule.detail, machine.tree, allows=False)
            yield ToolLimit("file tools", action, AccessRules((PathRules(tuple(denied)),)))

    def _decisions(self, tool: str) -> list[Decision]:
        """What each rule set says of a tool, leaving out those that remove it."""
        decisions = (decide(rules, tool) for rules in self._rule_sets)
        return [each for each in decisions if not each.is_removed]

    def _tools_with(self, power: Power) -> list[str]:
        return [name for name, own in self._tools.built_in.items() if own == power]

    def _partial_rules(self, action: str, power: Power) -> Iterator[ToolRule]:
        """The rules on some commands, paths or hosts of the tools that have this power."""
        names = self._tools_with(power)
        for rule in self._rules:
            is_partial = rule.action == action and rule.detail != "*"
            if is_partial and any(matches(name, rule.tool) for name in names):
                yield rule

    def _limited(self, server: mcp.Connection) -> mcp.Connection:
        tool = SERVER + server.name
        own = [rule for rule in self._rules if rule.tool == tool]
        own += (rule for rule in self._rules if rule.detail != "*" and matches(tool, rule.tool))
        denied = next((rule.place for rule in own if rule.action == "deny"), None)
        return server.limited(denied, asks=any(rule.action == "ask" for rule in own))

    def _uses(self, tool: Tool) -> Iterator[Tool]:
        """The tool, and each part of it that a rule frees from its prompt."""
        decisions = self._decisions(tool.name)
        if not decisions:
            return
        allowing = next((each.whole for each in decisions if each.whole.action == "allow"), None)
        if not tool.name.startswith(SERVER):
            tool = tool._replace(declared=(allowing or decisions[0].whole).place)
        yield tool._replace(gated=allowing is None)
        if tool.mutating and allowing is None:
            parts = (rule for each in decisions for rule in each.parts if rule.action == "allow")
            for rule in {rule.detail: rule for rule in parts}.values():
                yield _part_of(tool, rule)


def _part_of(tool: Tool, rule: ToolRule) -> Tool:
    """The uses of a tool that a rule allows, under a name that quotes no secret."""
    if tool.name.startswith(SERVER):
        shown = rule.detail if _TOOL_NAME.fullmatch(rule.detail) else "..."
        return Tool(f"{tool.name}({shown})", rule.place, None, not mcp.is_reading(rule.detail))
    shown = rule.detail if tool.power == "write" else commands.label(rule.detail.split())
    return Tool(f"{tool.name}({shown})", rule.place, tool.power, mutating=True)
