"""Codex as one set of configuration layers makes it."""

import os
from collections.abc import Iterator

from roomscan.agents import access, mcp, runtimes
from roomscan.agents.codex import AGENT_ID, RUNTIME, loaded, programs
from roomscan.agents.codex.config import Config
from roomscan.agents.codex.environment import SNAPSHOT, Environment
from roomscan.agents.codex.rules import CommandRules
from roomscan.agents.codex.sandbox import FULL_ACCESS, MODES, WORKSPACE, CodexSandbox
from roomscan.agents.coding import commands
from roomscan.agents.coding.escapes import SandboxEscape, open_escapes
from roomscan.agents.coding.flags import COMMAND_LINE
from roomscan.agents.coding.layers import Layers
from roomscan.agents.declared import Request
from roomscan.agents.description import Description, Sandbox
from roomscan.model import (
    AccessRules,
    BlindSpot,
    Deny,
    Grant,
    Power,
    Tool,
    because,
)
from roomscan.model.access import ToolLimit
from roomscan.system.files import is_under

APPROVAL = "approval_policy"
REVIEWER = "approvals_reviewer"
SERVER_APPROVAL = "default_tools_approval_mode"

_POLICIES = ("on-request", "never", "on-failure")
_ON_WINDOWS = "its sandbox for native Windows is not known to keep a command from reading a file"


class CodexSession:
    def __init__(self, request: Request, config: Config) -> None:
        self.request, self.config = request, config
        self.sandbox, self.environment = CodexSandbox(config), Environment(config)
        self._rules = CommandRules(config)
        self.approval = self._approval()
        self.is_unconfined = self.sandbox.base == FULL_ACCESS
        # Only the sandbox can enforce a denied path, so with one no command is let out of it.
        self.can_leave = self.is_unconfined or not self.sandbox.denies_reads
        self.servers = list(self._servers())
        self.escapes = open_escapes(
            request,
            AGENT_ID,
            flags=config.found.command.escapes(),
            shell=self._shell_escapes(),
            servers=(each.escape(f"mcp__{each.name}") for each in self.servers),
        )
        if config.machine.is_windows:
            self.escapes = self.escapes.with_no_sandbox(_ON_WINDOWS)

    def describe(self) -> Description:
        """Codex has no file tool of its own: it reads files with commands, in the sandbox."""
        config, sandbox = self.config, self.sandbox
        return Description(
            id=AGENT_ID,
            declared=config.declared,
            flags=config.found.command.flags,
            tools=list(self._tools()),
            escapes=self.escapes,
            folders=sandbox.folders,
            writes=sandbox.writes,
            settings_files=[*config.found.project[:1], *config, *self._rules.files],
            sandbox=Sandbox(
                sandbox.place or config.declared,
                self.access_rules(),
                self._protects,
                variables_doubt=self._variables_doubt(),
            ),
            loaded=loaded.files(config),
            needed_to_start=loaded.needed_to_start(config),
            servers=self.servers,
            programs=lambda: list(programs.of(config)),
            grants=list(self._provider_keys()),
            denies=list(self._denies()),
            hosts=self._hosts(),
            tool_limits=list(self._tool_limits()),
            assumptions=list(self._assumptions()),
        )

    def blind_spots(self) -> Iterator[BlindSpot]:
        yield from (*self.config.blind_spots(), *self.sandbox.blind_spots, *self._rules.blind_spots)
        if not self.escapes.all:
            yield from self._overruled()

    def _approval(self) -> str:
        layer = self.config.deciding(APPROVAL)
        if layer and isinstance(layer.data[APPROVAL], dict):
            granular = layer.get(dict, APPROVAL, "granular")
            asks = granular.get("sandbox_approval", True) or granular.get("request_permissions")
            return "granular" if asks else "never"
        if layer and layer.data[APPROVAL] == "untrusted":
            layer.fail(f'Codex does not start with `{APPROVAL} = "untrusted"`; remove it', APPROVAL)
        return self.config.choice(_POLICIES, APPROVAL) or "on-request"

    def _why_no_approval_policy(self) -> str:
        """The end of a sentence, for a run that loads no file which sets it."""
        ignored = Layers(self.config.found.project).place(APPROVAL)
        if ignored is None:
            return "not set"
        return f"set at {ignored}, but not credited, as the project is not marked trusted"

    def _shell_escapes(self) -> Iterator[SandboxEscape]:
        if self.is_unconfined:
            yield SandboxEscape("it runs with full access and no sandbox", self.sandbox.place)
        if self.can_leave and self.approval != "never":
            place = self.config.place(APPROVAL)
            said = self.approval if place else self._why_no_approval_policy()
            reason = f"it may ask to run a command outside its sandbox: `{APPROVAL}` is {said}"
            yield SandboxEscape(reason, place, assumed=place is None)
        if self.can_leave and self._rules.allowed:
            _, place = self._rules.allowed[0]
            yield SandboxEscape("a command that a rule allows runs outside its sandbox", place)
        for layer, at in self.sandbox.sockets():
            reason = "an open Unix socket is assumed to let a command out of its sandbox"
            yield SandboxEscape(reason, layer.place(*at), assumed=True)

    def access_rules(self) -> AccessRules:
        reads = self.sandbox.reads(can_ask=self.approval != "never")
        environment = self.environment
        handovers = (*environment.from_settings, *environment.from_dotenv)
        rules = AccessRules(reads, environment.rules, handovers)
        return access.with_snapshot(rules, environment.snapshots(), "definition", "variable")

    def approvals(self, server: str) -> dict[tuple[str, ...], str | None]:
        """By setting, the approval mode of a server, and of each tool that has its own."""
        at = ("mcp_servers", server)
        own = ((*at, "tools", tool, "approval_mode") for tool in self.config.table(*at, "tools"))
        return {each: self.config.get(str, *each) for each in ((*at, SERVER_APPROVAL), *own)}

    def _servers(self) -> Iterator[mcp.Connection]:
        config = self.config
        for name in config.table("mcp_servers"):
            at = ("mcp_servers", name)
            if config.get(bool, *at, "enabled") is not False:
                has_denies = config.get(list, *at, "disabled_tools")
                denied = config.place(*at, "disabled_tools" if has_denies else "enabled_tools")
                asks = not {"prompt", "writes"}.isdisjoint(self.approvals(name).values())
                connection = mcp.read(config.found.files, AGENT_ID, config.having(*at), *at)
                yield connection.limited(denied, asks).under(self.request.policy)

    def _provider_keys(self) -> Iterator[Grant]:
        config = self.config
        for name in config.table("model_providers"):
            at = ("model_providers", name, "env_key")
            if layer := config.deciding(*at):
                variable = layer.get(str, *at)
                yield from runtimes.model_variable(config.machine, variable, layer.place(*at))

    def _denies(self) -> Iterator[Deny]:
        yield from self._rules.denies
        for layer, at in self.sandbox.listed("domains", "deny"):
            yield from commands.host_denies(at[-1], layer.place(*at))

    def _hosts(self) -> list[str]:
        hosts = [at[-1] for _, at in self.sandbox.listed("domains", "allow")]
        if self.sandbox.network_switch and not hosts:
            hosts = ["*"]
        return hosts + self._rules.hosts

    def _tool_limits(self) -> Iterator[ToolLimit]:
        access_rules = self.access_rules()
        yield ToolLimit("shell", "read", access_rules)
        yield ToolLimit(
            "shell, as written", "read", AccessRules(variables=self.environment.written)
        )
        yield ToolLimit("shell", "write", self.sandbox.write_rules())

    def _tools(self) -> Iterator[Tool]:
        config, sandbox = self.config, self.sandbox
        place = sandbox.place or config.declared
        by_person = self.approval != "never" and config.get(str, REVIEWER) in (None, "user")
        writes = bool(sandbox.writes) or self.is_unconfined
        yield Tool("file reads", place, "read")
        if writes:
            yield Tool("apply_patch", place, "write", mutating=True)
        if config.get(str, "web_search") != "disabled":
            yield Tool("web_search", config.declared, "web")
        if sandbox.network_switch or self.escapes.shell:
            yield Tool("the shell's network", place, "http")
        if not self.is_unconfined:
            changes = writes or bool(sandbox.network_switch)
            yield Tool("sandboxed shell", place, "sandboxed-shell", changes)
        if self.escapes.shell:
            # Where no command can ask to leave, only those that a rule allows get out.
            gated = not self.is_unconfined and (by_person or self.approval == "never")
            yield Tool("shell", self.escapes.shell[0].declared or place, "host-shell", True, gated)
        allowed: Power = "host-shell" if self.can_leave else "sandboxed-shell"
        for label, declared in self._rules.allowed:
            yield Tool(f"shell({label})", declared, allowed, mutating=True)
        if self.escapes.flags:
            yield Tool("launch flags", COMMAND_LINE, "host-shell", mutating=True)
        for server in self.servers:
            yield from self._server_tools(server, by_person)

    def _server_tools(self, server: mcp.Connection, by_person: bool) -> Iterator[Tool]:
        """The server, and each of its tools whose approval differs from the server's."""
        label = f"mcp__{server.name}"
        (_, default), *own = self.approvals(server.name).items()
        yield server.tool(label, by_person and default != "approve", bool(self.escapes.servers))
        for at, mode in own:
            if mode and (mode == "approve") != (default == "approve"):
                name = at[3]
                place = self.config.place(*at) or server.server.declared
                mutating = not (server.server.read_only or mcp.is_reading(name))
                gated = by_person and mode != "approve"
                yield Tool(f"{label}__{name}", place, None, mutating, gated)

    def _variables_doubt(self) -> tuple[str, str] | None:
        if self.environment.rules == self.environment.written:
            return None
        reason = "a shell snapshot is assumed to bring removed ones back"
        return reason, f"{'.'.join(SNAPSHOT)} = false"

    def _protects(self, file: str) -> bool:
        """The workspace profile keeps `.codex` read-only, unless a rule reopens it."""
        sandbox = self.sandbox
        if sandbox.base != WORKSPACE:
            return False
        guarded = (os.path.join(each, RUNTIME.path("project_folder")) for each in sandbox.folders)
        return any(
            is_under(file, folder)
            and not any(is_under(written, folder) for written in sandbox.writes)
            for folder in guarded
        )

    def _assumptions(self) -> Iterator[str]:
        if self.sandbox.place is None:
            yield "with no `sandbox_mode` it can write in the tree"

    def _overruled(self) -> Iterator[BlindSpot]:
        """A blind spot for each value that requirements refuse, as the fallback may be wider."""
        modes = [mode for mode, profile in MODES.items() if profile == self.sandbox.base]
        in_effect = {
            "allowed_approval_policies": [self.approval],
            "allowed_sandbox_modes": modes,
            "allowed_permission_profiles": [self.sandbox.selected],
        }
        for layer in self.config.found.requirements:
            for name, values in in_effect.items():
                allowed = layer.data.get(name, values)
                if isinstance(allowed, dict):
                    allowed = [value for value, is_on in allowed.items() if is_on]
                if not (isinstance(allowed, list) and all(value in allowed for value in values)):
                    yield BlindSpot(layer.shown, because("overruled", name))
