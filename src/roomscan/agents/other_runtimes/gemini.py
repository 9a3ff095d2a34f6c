"""Gemini CLI. Of its rules the highest priority wins, whether it allows or denies."""

import glob
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from roomscan.agents import mcp
from roomscan.agents.coding import programs, project_folders
from roomscan.agents.coding.flags import COMMAND_LINE, FlagLayer, Flags, FlagSyntax
from roomscan.agents.coding.launch import Launch
from roomscan.agents.declared import Request
from roomscan.agents.description import Description
from roomscan.agents.files import Files, Settings
from roomscan.agents.other_runtimes import gemini_policies, reading
from roomscan.agents.other_runtimes.describing import RuledTools, declared_at, describe
from roomscan.agents.other_runtimes.gemini_policies import SHELL, USER_TIER, Ranked
from roomscan.agents.other_runtimes.reading import (
    below,
    layers_at,
    listed,
    machine_at,
    pick,
    value_at,
)
from roomscan.agents.other_runtimes.rules import (
    SERVER,
    SOME_USES,
    Action,
    ToolRule,
    call_of,
    decide,
    for_server,
)
from roomscan.agents.runtimes import Runtime, system_wide
from roomscan.model import Place, Power
from roomscan.model.agents import Program
from roomscan.system.files import is_under
from roomscan.system.machine import Machine

_RUNTIME = Runtime("gemini")
_TOOLS: dict[str, Power] = {
    "read_file": "read",
    "read_many_files": "read",
    "grep_search": "read",
    "write_file": "write",
    "replace": "write",
    "web_fetch": "web",
    "google_web_search": "web",
    SHELL: "host-shell",
}
_UNASKED = ("read_*", "grep_search", "google_web_search")
_UNASKED_BY_MODE = {"yolo": ("*",), "auto_edit": ("write_file", "replace", "web_fetch")}
_CLASS_NAMES = {
    "ShellTool": SHELL,
    "ReadFileTool": "read_file",
    "ReadManyFilesTool": "read_many_files",
    "GrepTool": "grep_search",
    "search_file_content": "grep_search",
    "WriteFileTool": "write_file",
    "EditTool": "replace",
    "WebFetchTool": "web_fetch",
}
_FLAGS = FlagSyntax(
    switches="""--yolo|-y --sandbox|-s --skip-trust --debug|-d --acp --experimental-acp --help|-h
        --version|-v --list-extensions|-l --list-models --list-sessions --screen-reader
        --raw-output --accept-raw-output-risk""",
    valued="""--prompt|-p --prompt-interactive|-i --model|-m --approval-mode --output-format|-o
        --session-file --session-id --delete-session""",
    optional="--resume|-r --worktree|-w",
    lists="""--allowed-tools --allowed-mcp-server-names --include-directories --extensions|-e
        --policy --admin-policy""",
)
_UNTRUSTED = "the folder is not marked trusted, so what its own settings take away is not credited"


def read(request: Request, launch: Launch | None) -> Description:
    files, machine, flags = request.files, machine_at(request, launch), Flags(launch, _FLAGS)
    project = layers_at(files, *below(project_folders(machine), _RUNTIME.paths("project_settings")))
    top = [_of_flags(machine, flags), *_system(files, machine, "system_settings", "SETTINGS")]
    user = layers_at(files, _RUNTIME.locate(machine, "user_settings"))
    user += _system(files, machine, "system_defaults", "DEFAULTS")
    layers = [*top, *project, *user]
    # It loads the settings of the folder in which it starts, and only if it trusts that folder.
    stacks = [[*top, each, *user] for each in project if each.text or each is project[0]]
    is_trusted = _is_trusted(files, machine, [*top, *user])
    if not is_trusted:
        stacks.append([*top, *user])
    lists = [*layers, *_extensions(files, machine, flags)]
    entries = {name: layer for layer in reversed(lists) for name in pick(layer, dict, "mcpServers")}
    declared = declared_at([*project, *user])
    included = listed(layers, "context", "includeDirectories")
    tools = RuledTools(
        _TOOLS,
        [mcp.read(files, "gemini", [at], "mcpServers", name) for name, at in entries.items()],
        [_rules(files, machine, stack, entries, flags, declared) for stack in stacks],
        folders=[_expanded(path, machine) for path, _ in included],
        keeps_to_folders=True,
    )
    escapes = list(flags.escapes("--worktree"))
    may_be_ignored = not is_trusted and any(each.text for each in project)
    return describe(request, "gemini", [*project, *user], flags, escapes, tools)._replace(
        programs=lambda: list(_programs(files, machine, layers)),
        assumptions=[_UNTRUSTED] if may_be_ignored else [],
    )


def _programs(files: Files, machine: Machine, layers: Sequence[Settings]) -> Iterator[Program]:
    for layer in layers:
        yield from programs.of_hooks(layer)
    yield from reading.programs_in(layers, "tools.discoveryCommand", "mcp.serverCommand")
    folders = below(project_folders(machine), _RUNTIME.paths("project_folder"))
    folders += _RUNTIME.locate_all(machine, "folder")
    yield from reading.programs_at(files, below(folders, _RUNTIME.relative("programs")))


def _extensions(files: Files, machine: Machine, flags: Flags) -> list[Settings]:
    folder = _RUNTIME.locate(machine, "folder")
    if folder is None or flags.values("--extensions") == ["none"]:
        return []
    pattern = os.path.join(glob.escape(folder), *_RUNTIME.relative("extensions"))
    return layers_at(files, *sorted(glob.glob(pattern)))


def _expanded(path: str, machine: Machine) -> str:
    known = {**machine.env, "HOME": "~"}
    return re.sub(r"\$\{?(\w+)\}?", lambda found: known.get(found[1], found[0]), path.strip())


def _system(files: Files, machine: Machine, name: str, variable: str) -> list[Settings]:
    if moved := machine.env.get(f"GEMINI_CLI_SYSTEM_{variable}_PATH"):
        return layers_at(files, machine.resolve(moved))
    return layers_at(files, *system_wide(machine, _RUNTIME.paths(name)))


def _of_flags(machine: Machine, flags: Flags) -> Settings:
    def given(flag: str) -> list[str] | None:
        return [each for value in flags.values(flag) for each in value.split(",")] or None

    mode = "yolo" if flags.has("--yolo") else flags.last("--approval-mode")
    data: dict[str, Any] = {
        "general": {"defaultApprovalMode": mode},
        "tools": {"allowed": given("--allowed-tools")},
        "mcp": {"allowed": given("--allowed-mcp-server-names")},
        "context": {"includeDirectories": given("--include-directories")},
        "policyPaths": given("--policy"),
        "adminPolicyPaths": given("--admin-policy"),
    }
    return FlagLayer(machine, data)


def _deciding(layers: Sequence[Settings], *at: str) -> list[Settings]:
    return [layer for layer in layers if value_at(layer, *at) is not None][:1]


def _is_trusted(files: Files, machine: Machine, layers: list[Settings]) -> bool:
    """Whether it trusts the tree. `--skip-trust` is read only after the settings are loaded."""
    switch = ("security", "folderTrust", "enabled")
    if machine.env.get("GEMINI_CLI_TRUST_WORKSPACE") == "true":
        return True
    if any(value_at(each, *switch) is False for each in _deciding(layers, *switch)):
        return True
    marks = []
    for layer in layers_at(files, _RUNTIME.locate(machine, "trusted_folders")):
        for path, mark in layer.data.items():
            if is_under(machine.tree, os.path.dirname(path) if mark == "TRUST_PARENT" else path):
                marks.append((len(path), mark in ("TRUST_FOLDER", "TRUST_PARENT")))
    return max(marks, default=(0, False))[1]


def _rules(
    files: Files,
    machine: Machine,
    layers: list[Settings],
    servers: Mapping[str, Settings],
    flags: Flags,
    declared: Place,
) -> list[ToolRule]:
    """The rules of one stack of settings, from the lowest priority to the highest."""
    mode, mode_place = _approval_mode(layers, declared)
    rules = [ToolRule("*", "*", "ask", declared)]
    rules += (ToolRule(tool, "*", "allow", declared) for tool in _UNASKED)
    rules += (ToolRule(tool, "*", "allow", mode_place) for tool in _UNASKED_BY_MODE.get(mode, ()))
    own_policies = _RUNTIME.locate(machine, "user_policies")
    ranked = [
        *gemini_policies.read(files, layers, own_policies, _RUNTIME.paths("system_policies"), mode),
        *_of_tools(layers),
        *_of_servers(layers, servers),
    ]
    for _, rule in sorted(ranked, key=_precedence):
        rules.append(rule)
        if rule.tool.startswith("mcp_"):
            for name in servers:
                rules += for_server(rule, f"mcp_{name}_", name)
    return _with_nobody_to_ask(rules) if flags.last("--prompt") else rules


def _approval_mode(layers: list[Settings], declared: Place) -> tuple[str, Place]:
    at = ("general", "defaultApprovalMode")
    for layer in _deciding(layers, *at):
        mode, place = pick(layer, str, *at), layer.place(*at)
        # No file can turn yolo mode on.
        if mode != "yolo" or place == COMMAND_LINE:
            return mode, place
    return "default", declared


def _precedence(ranked: Ranked) -> tuple[float, int]:
    """The sort key of a rule. At one priority, the looser rule is taken to win."""
    priority, rule = ranked
    return priority, ("deny", "ask", "allow").index(rule.action)


def _with_nobody_to_ask(rules: list[ToolRule]) -> list[ToolRule]:
    """The rules of a headless run, which refuses each tool that would ask."""
    rules = list(rules)
    for tool in _TOOLS:
        whole, parts = decide(rules, tool)
        if whole.action == "ask":
            rules += [ToolRule(tool, "*", "deny", COMMAND_LINE), *parts]
    return rules


def _of_tools(layers: list[Settings]) -> Iterator[Ranked]:
    def rules(chosen: list[Settings], name: str, action: Action) -> Iterator[ToolRule]:
        for text, place in listed(chosen, "tools", name):
            tool, detail = call_of(text)
            known = _CLASS_NAMES.get(tool, tool)
            if action == "allow":
                yield ToolRule(known, detail if known == SHELL else "*", action, place)
            elif text == tool:
                yield ToolRule(tool, "*", action, place)
            elif detail != "*":
                yield ToolRule(known, detail, action, place)

    core = [
        each for each in _deciding(layers, "tools", "core") if pick(each, list, "tools", "core")
    ]
    for layer in core:
        for tool in _TOOLS:
            yield USER_TIER + 0.24, ToolRule(tool, "*", "deny", layer.place("tools", "core"))
    yield from ((USER_TIER + 0.25, each) for each in rules(core, "core", "allow"))
    yield from ((USER_TIER + 0.3, each) for each in rules(layers, "allowed", "allow"))
    asking = _deciding(layers, "tools", "confirmationRequired")
    yield from ((USER_TIER + 0.35, each) for each in rules(asking, "confirmationRequired", "ask"))
    yield from ((USER_TIER + 0.4, each) for each in rules(layers, "exclude", "deny"))


def _of_servers(layers: list[Settings], servers: Mapping[str, Settings]) -> Iterator[Ranked]:
    allowed = dict(listed(_deciding(layers, "mcp", "allowed"), "mcp", "allowed"))
    excluded = dict(listed(layers, "mcp", "excluded"))
    for name, layer in servers.items():
        tool, at = SERVER + name, ("mcpServers", name)
        if name in allowed or "*" in allowed:
            yield USER_TIER + 0.1, ToolRule(tool, "*", "allow", allowed.get(name) or allowed["*"])
        elif allowed:
            yield USER_TIER + 0.9, ToolRule(tool, "*", "deny", next(iter(allowed.values())))
        if value_at(layer, *at, "trust"):
            yield USER_TIER + 0.2, ToolRule(tool, "*", "allow", layer.place(*at, "trust"))
        if name in excluded:
            yield USER_TIER + 0.9, ToolRule(tool, "*", "deny", excluded[name])
        for field in ("includeTools", "excludeTools"):
            if pick(layer, list, *at, field):
                yield USER_TIER + 1, ToolRule(tool, SOME_USES, "deny", layer.place(*at, field))
