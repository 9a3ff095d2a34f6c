"""Claude Code's powers, gates and reach, as one set of settings layers makes them."""

import os
from collections.abc import Iterator

from roomscan.agents import access, mcp
from roomscan.agents.claude_code import AGENT_ID, programs, servers
from roomscan.agents.claude_code.command import BYPASS
from roomscan.agents.claude_code.permissions import (
    MODE,
    READERS,
    Permissions,
    Rule,
    command_pattern,
)
from roomscan.agents.claude_code.sandbox import (
    AUTO_ALLOW,
    BLOCK_WRITES,
    ENABLED,
    EXCLUDED,
    Sandbox,
    entries,
)
from roomscan.agents.claude_code.settings import ClaudeSettings
from roomscan.agents.coding import commands, paths
from roomscan.agents.coding import sandbox as shared
from roomscan.agents.coding.flags import COMMAND_LINE
from roomscan.agents.coding.layers import declaring_files
from roomscan.agents.coding.tools import numbered, powers_of
from roomscan.agents.declared import Request
from roomscan.model import Agent, BlindSpot, Deny, Opening, PathRules, Power, Tool
from roomscan.model.access import ToolLimit
from roomscan.model.agents import Program
from roomscan.system.files import is_under

_EDITORS = ("Edit", "Write")
_NETWORK = ("sandbox", "network")
_POWERSHELL_SWITCH = "CLAUDE_CODE_USE_POWERSHELL_TOOL"


class Run:
    def __init__(self, request: Request, settings: ClaudeSettings) -> None:
        self.request, self.settings = request, settings
        self.permissions = permissions = Permissions(settings)
        self.sandbox = Sandbox(settings, permissions)
        self.shells = self._present("Bash", *["PowerShell"] * self._has_powershell())
        self._editors = self._present(*_EDITORS)
        self.servers = [
            each.under(request.policy) for each in servers.connections(settings, permissions)
        ]
        self._is_sandboxed = bool(
            settings.get(bool, *ENABLED) or shared.declared_sandboxed(request, AGENT_ID)
        )
        self.ways_out = shared.WaysOut(
            request,
            AGENT_ID,
            settings.command.flags.hatches(),
            self.sandbox.hatches() if self.shells else (),
            (each.hatch(f"mcp__{each.name}") for each in self.servers),
        )

    def agent(self) -> Agent:
        settings = self.settings
        tools = numbered(self._tools())
        agent = Agent(
            AGENT_ID,
            AGENT_ID,
            settings.declared,
            powers_of(tools),
            tools,
            denies=tuple({deny.target: deny for deny in reversed([*self._denies()])}.values()),
            openings=tuple(self._openings()),
            roots=paths.roots(settings.machine, self.sandbox.folders),
            writes=self._writes(),
            files=declaring_files(
                [*settings.project, *settings, *settings.server_files()], self._can_write
            ),
            assumptions=tuple(self._assumptions()),
            hosts=tuple(dict.fromkeys(map(commands.host_label, self._hosts()))),
            tool_limits=tuple(self.tool_limits()),
            programs=tuple(self._programs()),
            may_be_sandboxed=bool(self.ways_out.all)
            and all(each.assumed for each in self.ways_out.all),
        )
        return mcp.equip(agent, self.servers)

    def blind_spots(self) -> Iterator[BlindSpot]:
        yield from (*self.settings.blind_spots(), *self.permissions.blind_spots)

    def tool_limits(self) -> Iterator[ToolLimit]:
        if self.shells:
            yield from self.sandbox.shell_limits()
        if self._present(*READERS):
            yield ToolLimit("file tools", "read", self.sandbox.file_tools_rules())
        if self._editors:
            yield self.sandbox.editors_limit()

    def _present(self, *tools: str) -> list[str]:
        offered = filter(self.settings.command.offers, tools)
        return [tool for tool in offered if not self.permissions.is_removed(tool)]

    def _has_powershell(self) -> bool:
        variables = {*self.settings.command.env, *self.settings.table("env")}
        is_allowed = any(rule.tool == "PowerShell" for rule in self.permissions.allow)
        return os.name == "nt" or _POWERSHELL_SWITCH in variables or is_allowed

    def _tools(self) -> Iterator[Tool]:
        permissions, declared = self.permissions, self.settings.declared
        mode_place = self.settings.place(*MODE)
        for name in self._present(*READERS):
            yield Tool(name, declared, "read", gated=permissions.asks(name))
        for name in self._present("WebFetch"):
            yield Tool(name, declared, "web", gated=permissions.is_gated(name))
        for name in self._editors:
            yield Tool(name, mode_place or declared, "write", True, permissions.is_gated(name))
        # With no mode set, edits already count as unasked; a looser mode must still show.
        if mode_place and permissions.mode != "default" and self._editors:
            gated = all(map(permissions.is_gated, self._editors))
            yield Tool(f"{permissions.mode} mode", mode_place, "write", True, gated)
        yield from self._shell_tools()
        if self.ways_out.flags:
            yield Tool("launch flags", COMMAND_LINE, "host-shell", mutating=True)
        for server in self.servers:
            gated = permissions.is_gated(f"{servers.rule_for(server.name)}__*")
            yield server.tool(f"mcp__{server.name}", gated, bool(self.ways_out.servers))
        for rule in permissions.allow:
            if not permissions.is_removed(rule.tool, rule.specifier):
                yield from self._allowed(rule)

    def _shell_tools(self) -> Iterator[Tool]:
        settings, permissions = self.settings, self.permissions
        place = settings.place(*ENABLED) or settings.declared
        for shell in self.shells:
            gated = permissions.is_gated(shell)
            if self.ways_out.shell:
                yield Tool(shell, settings.place(*MODE) or place, "host-shell", True, gated)
            if self._is_sandboxed:
                # Even an ask rule for the whole tool is skipped inside the sandbox.
                asks = gated and settings.get(bool, *AUTO_ALLOW) is False
                yield Tool(f"sandboxed {shell}", place, "sandboxed-shell", True, asks)
        if self.shells:
            yield Tool("the shell's network", place, "http")
        for layer, written in settings.texts(*EXCLUDED) if self.shells else ():
            command = command_pattern(written)
            yield Tool(
                f"unsandboxed Bash({commands.label(command.split())})",
                layer.place(*EXCLUDED, written),
                "host-shell",
                True,
                permissions.is_gated("Bash", command),
            )

    def _allowed(self, rule: Rule) -> Iterator[Tool]:
        """The part of a tool that an allow rule frees from its prompt."""
        gated = self.permissions.asks(rule.tool, rule.specifier)
        is_part = rule.specifier != "*"
        if rule.tool in self.shells and is_part:
            power: Power = "host-shell" if self.ways_out.shell else "sandboxed-shell"
            yield Tool(rule.name, rule.place, power, True, gated)
        elif rule.tool == "Edit" and is_part:
            yield Tool(rule.name, rule.place, "write", True, gated)
        elif rule.tool.startswith("mcp__"):
            server, _, tool = rule.tool.removeprefix("mcp__").partition("__")
            known = {servers.rule_for(each.name): each.server for each in self.servers}
            its = known.get(f"mcp__{server}")
            if tool or not its:
                reads = mcp.is_reading(tool) or bool(its and its.read_only)
                yield Tool(rule.tool, rule.place, None, not reads, gated)

    def _openings(self) -> Iterator[Opening]:
        settings = self.settings
        if self.ways_out.all:
            home, env = shared.host_openings(AGENT_ID, self.ways_out.all[0])
            yield from (home._replace(step="; ".join([home.step, *self._loopholes()])), env)
            return
        if self.shells:
            place = settings.place(*ENABLED) or settings.declared
            yield from shared.shell_openings(AGENT_ID, place, self.sandbox.access_rules())
        if self._present(*READERS):
            yield Opening(
                "home",
                "read",
                f"{AGENT_ID} has file tools, which the sandbox does not bind ({settings.declared})",
                f"add a `Read` deny for the path to {settings.declared}",
                self.sandbox.file_tools_rules(),
            )

    def _loopholes(self) -> Iterator[str]:
        """Rules that look like limits on a host shell, and are not."""
        unreadable = self.permissions.denied_paths("Read")
        if any(not is_under(rule.base, self.settings.machine.tree) for rule in unreadable):
            yield "a `Read` deny does not bind the programs that it starts"
        for rule in self.permissions.allow:
            wide = rule.tool in self.shells and "*" in rule.specifier
            if wide and any(commands.command_denies(rule.words, self.settings.declared)):
                yield f"the `*` in `{rule.name}` covers a flag that picks another identity"
                return

    def _denies(self) -> Iterator[Deny]:
        yield from self.permissions.denies()
        for layer, host in self.settings.texts(*_NETWORK, "deniedDomains"):
            yield from commands.host_denies(host, layer.place(*_NETWORK, "deniedDomains", host))
        for layer in self.settings:
            for host in entries(layer, (*_NETWORK, "deny"), "domain"):
                yield from commands.host_denies(host, layer.place(*_NETWORK, "deny"))
        yield from servers.other_denies(self.permissions, self.servers)

    def _hosts(self) -> Iterator[str]:
        layers = self.settings.unless_locked(*_NETWORK, "allowManagedDomainsOnly")
        yield from (host for _, host in layers.texts(*_NETWORK, "allowedDomains"))
        yield from (
            host for each in layers for host in entries(each, (*_NETWORK, "allow"), "domain")
        )
        for rule in self.permissions.allow:
            if rule.tool == "WebFetch":
                yield rule.host or "*"

    def _writes(self) -> tuple[str, ...]:
        permissions = self.permissions
        unasked = permissions.mode == BYPASS and not all(map(permissions.asks, self._editors))
        if unasked and not self.settings.is_on_anywhere(*BLOCK_WRITES):
            return (os.sep,)
        folders = (rule.base for rule in self.sandbox.writable if self._editors or self.shells)
        return tuple(dict.fromkeys(folders))

    def _can_write(self, file: str) -> bool:
        """The sandbox guards settings files from commands, but not from the file tools."""
        if self.ways_out.all or any(server.power == "write" for server in self.servers):
            return True
        is_denied = access.is_denied(PathRules(tuple(self.permissions.denied_paths("Edit"))), file)
        return bool(self._editors) and not is_denied

    def _assumptions(self) -> Iterator[str]:
        yield from self.settings.command.flags.assumptions()
        yield from self.ways_out.assumptions
        if self.permissions.mode == "auto" and not self.settings.deciding(*MODE):
            yield "with no `defaultMode` it starts in auto mode, where no person approves a call"

    def _programs(self) -> Iterator[Program]:
        if self.ways_out.programs_count:
            yield from programs.of(self.settings)
            yield from (program for each in self.servers for program in each.programs)
