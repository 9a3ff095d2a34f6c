"""Codex as one set of configuration layers makes it."""

import os
from collections.abc import Iterator

from roomscan.agents import mcp, runtimes
from roomscan.agents.codex import AGENT_ID, programs
from roomscan.agents.codex.config import ENVIRONMENT, Config
from roomscan.agents.codex.environment import SNAPSHOT, Environment
from roomscan.agents.codex.rules import Rules
from roomscan.agents.codex.sandbox import FULL_ACCESS, MODES, WORKSPACE, Sandbox
from roomscan.agents.coding import commands, paths
from roomscan.agents.coding import sandbox as shared
from roomscan.agents.coding.flags import COMMAND_LINE
from roomscan.agents.coding.layers import declaring_files
from roomscan.agents.coding.sandbox import Hatch
from roomscan.agents.coding.tools import numbered, powers_of
from roomscan.agents.declared import Request
from roomscan.model import (
    AccessRules,
    Agent,
    BlindSpot,
    Grant,
    Opening,
    Power,
    Tool,
    because,
)
from roomscan.model.access import ToolLimit
from roomscan.model.agents import Program
from roomscan.system.files import is_under

APPROVAL = "approval_policy"
REVIEWER = "approvals_reviewer"
SERVER_APPROVAL = "default_tools_approval_mode"

_POLICIES = ("on-request", "never", "on-failure")


class Run:
    def __init__(self, request: Request, config: Config) -> None:
        self.request, self.config = request, config
        self.sandbox, self.environment = Sandbox(config), Environment(config)
        self._rules = Rules(config)
        self.handovers = shared.handovers(config, ENVIRONMENT, "set")
        self.approval = self._approval()
        self.is_unconfined = self.sandbox.base == FULL_ACCESS
        # Only the sandbox can enforce a denied path, so with one no command is let out of it.
        self.can_leave = self.is_unconfined or not self.sandbox.denies_reads
        self.servers = list(self._servers())
        self.ways_out = shared.WaysOut(
            request,
            AGENT_ID,
            config.found.command.hatches(),
            self._shell_hatches(),
            (each.hatch(f"mcp__{each.name}") for each in self.servers),
        )

    def agent(self) -> Agent:
        config, sandbox = self.config, self.sandbox
        tools = numbered(self._tools())
        denied_hosts = (
            deny
            for layer, at in sandbox.listed("domains", "deny")
            for deny in commands.host_denies(at[-1], layer.place(*at))
        )
        hosts = [at[-1] for _, at in sandbox.listed("domains", "allow")]
        layers = [*config.found.project[:1], *config, *self._rules.files]
        agent = Agent(
            AGENT_ID,
            AGENT_ID,
            config.declared,
            powers_of(tools),
            tools,
            grants=tuple(self._provider_keys()),
            denies=(*self._rules.denies, *denied_hosts),
            openings=self._openings(),
            roots=paths.roots(config.machine, sandbox.folders),
            writes=tuple(sandbox.writes),
            files=declaring_files(layers, self._can_write),
            assumptions=tuple(self._assumptions()),
            hosts=(*(hosts or ["*"] * bool(sandbox.network_switch)), *self._rules.hosts),
            tool_limits=tuple(self._tool_limits()),
            programs=tuple(self._programs()),
        )
        return mcp.equip(agent, self.servers)

    def blind_spots(self) -> Iterator[BlindSpot]:
        yield from (*self.config.blind_spots(), *self.sandbox.blind_spots, *self._rules.blind_spots)
        if not self.ways_out.all:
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

    def _shell_hatches(self) -> Iterator[Hatch]:
        if self.is_unconfined:
            yield Hatch("it runs with full access and no sandbox", self.sandbox.place)
        if self.can_leave and self.approval != "never":
            place = self.config.place(APPROVAL)
            said = self.approval if place else "not set"
            reason = f"it may ask to run a command outside its sandbox: `{APPROVAL}` is {said}"
            yield Hatch(reason, place, assumed=place is None)
        for _, place in self._rules.allowed[:1] if self.can_leave else ():
            yield Hatch("a command that a rule allows runs outside its sandbox", place)
        for layer, at in self.sandbox.sockets():
            reason = "an open Unix socket is assumed to let a command out of its sandbox"
            yield Hatch(reason, layer.place(*at), assumed=True)

    def access_rules(self) -> AccessRules:
        reads = self.sandbox.reads(can_ask=self.approval != "never")
        return AccessRules(reads, self.environment.rules, self.handovers)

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

    def _programs(self) -> Iterator[Program]:
        if self.ways_out.programs_count:
            yield from programs.of(self.config)
            yield from (program for each in self.servers for program in each.programs)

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
        if sandbox.network_switch or self.ways_out.shell:
            yield Tool("the shell's network", place, "http")
        if not self.is_unconfined:
            changes = writes or bool(sandbox.network_switch)
            yield Tool("sandboxed shell", place, "sandboxed-shell", changes)
        if self.ways_out.shell:
            # Where no command can ask to leave, only those that a rule allows get out.
            gated = not self.is_unconfined and (by_person or self.approval == "never")
            yield Tool("shell", self.ways_out.shell[0].declared or place, "host-shell", True, gated)
        allowed: Power = "host-shell" if self.can_leave else "sandboxed-shell"
        for label, declared in self._rules.allowed:
            yield Tool(f"shell({label})", declared, allowed, mutating=True)
        if self.ways_out.flags:
            yield Tool("launch flags", COMMAND_LINE, "host-shell", mutating=True)
        for server in self.servers:
            label = f"mcp__{server.name}"
            (_, default), *own = self.approvals(server.name).items()
            yield server.tool(
                label, by_person and default != "approve", bool(self.ways_out.servers)
            )
            for at, mode in own:
                if mode and (mode == "approve") != (default == "approve"):
                    changes = not (server.server.read_only or mcp.is_reading(at[3]))
                    gated = by_person and mode != "approve"
                    yield Tool(
                        f"{label}__{at[3]}", config.place(*at) or place, None, changes, gated
                    )

    def _openings(self) -> tuple[Opening, ...]:
        if self.ways_out.all:
            return shared.host_openings(AGENT_ID, self.ways_out.all[0])
        place = self.sandbox.place or self.config.declared
        home, env = shared.shell_openings(AGENT_ID, place, self.access_rules())
        if self.environment.rules != self.environment.written:
            env = env._replace(
                step=f"{env.step}; a shell snapshot is assumed to bring removed ones back",
                remedy=f"{env.remedy}, with `{'.'.join(SNAPSHOT)} = false`",
            )
        return home, env

    def _can_write(self, file: str) -> bool:
        """The workspace profile keeps `.codex` read-only, unless a rule reopens it."""
        sandbox = self.sandbox
        guarded = [os.path.join(folder, ".codex") for folder in sandbox.folders]
        is_open = self.ways_out.all or any(server.power == "write" for server in self.servers)
        return bool(is_open) or not any(
            sandbox.base == WORKSPACE
            and is_under(file, folder)
            and not any(is_under(written, folder) for written in sandbox.writes)
            for folder in guarded
        )

    def _assumptions(self) -> Iterator[str]:
        yield from self.config.found.command.flags.assumptions()
        yield from self.ways_out.assumptions
        if self.sandbox.place is None:
            yield "with no `sandbox_mode` it can write in the tree"

    def _overruled(self) -> Iterator[BlindSpot]:
        """What Codex falls back to when requirements refuse a value may be wider."""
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
