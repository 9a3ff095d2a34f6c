"""Claude Code's powers, gates and reach, as one set of settings layers makes them."""

import os
from collections.abc import Iterator

from roomscan.agents import access, mcp
from roomscan.agents.claude_code import AGENT_ID, loaded, programs, servers
from roomscan.agents.claude_code.flags import BYPASS
from roomscan.agents.claude_code.permissions import (
    MODE,
    READERS,
    ClaudeRule,
    Permissions,
    command_pattern,
)
from roomscan.agents.claude_code.sandbox import (
    AUTO_ALLOW,
    BLOCK_WRITES,
    ENABLED,
    EXCLUDED,
    ClaudeSandbox,
    entries,
)
from roomscan.agents.claude_code.settings import ClaudeSettings
from roomscan.agents.coding import commands
from roomscan.agents.coding.escapes import declared_sandboxed, open_escapes
from roomscan.agents.coding.flags import COMMAND_LINE
from roomscan.agents.coding.loaded import LoadedFile
from roomscan.agents.declared import Request
from roomscan.agents.description import Description, FileTools, Sandbox
from roomscan.model import BlindSpot, Deny, PathRules, Power, Tool
from roomscan.model.access import ToolLimit
from roomscan.system.files import is_under

_EDITORS = ("Edit", "Write")
_NETWORK = ("sandbox", "network")
_POWERSHELL_SWITCH = "CLAUDE_CODE_USE_POWERSHELL_TOOL"


class ClaudeSession:
    def __init__(self, request: Request, settings: ClaudeSettings) -> None:
        self.request, self.settings = request, settings
        self.permissions = permissions = Permissions(settings)
        self.sandbox = ClaudeSandbox(settings, permissions)
        self.shells = self._present("Bash")
        if self._has_powershell():
            self.shells += self._present("PowerShell")
        self._editors = self._present(*_EDITORS)
        self.servers = [
            each.under(request.policy) for each in servers.connections(settings, permissions)
        ]
        self._is_sandboxed = not settings.machine.is_windows and bool(
            settings.get(bool, *ENABLED) or declared_sandboxed(request, AGENT_ID)
        )
        self.escapes = open_escapes(
            request,
            AGENT_ID,
            flags=settings.command.flags.escapes(),
            shell=self.sandbox.escapes() if self.shells else (),
            servers=(each.escape(f"mcp__{each.name}") for each in self.servers),
        )
        if self.shells and settings.machine.is_windows:
            self.escapes = self.escapes.with_no_sandbox("it has no sandbox on native Windows")

    def describe(self) -> Description:
        settings = self.settings
        return Description(
            id=AGENT_ID,
            declared=settings.declared,
            flags=settings.command.flags,
            tools=list(self.tools()),
            escapes=self.escapes,
            folders=self.sandbox.folders,
            writes=self._writes(),
            settings_files=[*settings.project, *settings, *settings.server_files()],
            sandbox=Sandbox(
                settings.place(*ENABLED) or settings.declared,
                self.sandbox.access_rules() if self.shells else None,
                self._protects,
                loopholes=list(self._loopholes()),
            ),
            file_tools=self._file_tools(),
            loaded=self._loaded(),
            servers=self.servers,
            programs=lambda: list(programs.of(settings)),
            # Of several rules that deny one service, the first is named.
            denies=list({deny.target: deny for deny in reversed([*self._denies()])}.values()),
            hosts=list(dict.fromkeys(map(commands.host_label, self._hosts()))),
            tool_limits=list(self.tool_limits()),
            assumptions=list(self._assumptions()),
        )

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
        return self.settings.machine.is_windows or _POWERSHELL_SWITCH in variables or is_allowed

    def tools(self) -> Iterator[Tool]:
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
        if self.shells:
            yield from self._shell_tools()
        if self.escapes.flags:
            yield Tool("launch flags", COMMAND_LINE, "host-shell", mutating=True)
        for server in self.servers:
            gated = permissions.is_gated(f"{servers.rule_for(server.name)}__*")
            yield server.tool(f"mcp__{server.name}", gated, bool(self.escapes.servers))
        for rule in permissions.allow:
            if not permissions.is_removed(rule.tool, rule.specifier):
                yield from self._allowed(rule)

    def _shell_tools(self) -> Iterator[Tool]:
        settings, permissions = self.settings, self.permissions
        place = settings.place(*ENABLED) or settings.declared
        for shell in self.shells:
            gated = permissions.is_gated(shell)
            if self.escapes.shell:
                yield Tool(shell, settings.place(*MODE) or place, "host-shell", True, gated)
            if self._is_sandboxed:
                # Even an ask rule for the whole tool is skipped inside the sandbox.
                asks = gated and settings.get(bool, *AUTO_ALLOW) is False
                yield Tool(f"sandboxed {shell}", place, "sandboxed-shell", True, asks)
        yield Tool("the shell's network", place, "http")
        for layer, written in settings.texts(*EXCLUDED):
            command = command_pattern(written)
            yield Tool(
                f"unsandboxed Bash({commands.label(command.split())})",
                layer.place(*EXCLUDED, written),
                "host-shell",
                True,
                permissions.is_gated("Bash", command),
            )

    def _allowed(self, rule: ClaudeRule) -> Iterator[Tool]:
        """The part of a tool that an allow rule frees from its prompt."""
        gated = self.permissions.asks(rule.tool, rule.specifier)
        is_part = rule.specifier != "*"
        if rule.tool in self.shells and is_part:
            power: Power = "host-shell" if self.escapes.shell else "sandboxed-shell"
            yield Tool(rule.name, rule.place, power, True, gated)
        elif rule.tool == "Edit" and is_part:
            yield Tool(rule.name, rule.place, "write", True, gated)
        elif rule.tool.startswith("mcp__"):
            server, _, tool = rule.tool.removeprefix("mcp__").partition("__")
            known = {servers.rule_for(each.name): each.server for each in self.servers}
            connected = known.get(f"mcp__{server}")
            if tool or not connected:
                reads = mcp.is_reading(tool) or bool(connected and connected.read_only)
                yield Tool(rule.tool, rule.place, None, not reads, gated)

    def _file_tools(self) -> FileTools | None:
        """Read and Grep refuse /proc/PID/environ under any name, so they reach no variable."""
        if not self._present(*READERS):
            return None
        rules = self.sandbox.file_tools_rules()
        return FileTools(reach_home=True, reach_variables=False, access_rules=rules)

    def _loaded(self) -> list[LoadedFile]:
        denies = PathRules(tuple(self.permissions.denied_paths("Read")))
        of_file_tools = self.sandbox.file_tools_rules()
        return loaded.files(
            self.settings,
            self.sandbox.folders,
            is_denied=lambda file: access.is_denied(denies, file),
            is_closed=lambda file: access.hides_file(of_file_tools, file),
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

    def _protects(self, file: str) -> bool:
        """The sandbox guards settings files from commands, but not from the file tools."""
        denies = PathRules(tuple(self.permissions.denied_paths("Edit")))
        return not self._editors or access.is_denied(denies, file)

    def _assumptions(self) -> Iterator[str]:
        if self.permissions.mode == "auto" and not self.settings.deciding(*MODE):
            yield "with no `defaultMode` it starts in auto mode, where no person approves a call"
