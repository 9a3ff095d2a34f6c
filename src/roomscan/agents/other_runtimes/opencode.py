"""OpenCode. Its files merge by key, and then the last rule that matches wins."""

import glob
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import PurePath
from typing import Any

import yaml

from roomscan.agents import mcp, runtimes
from roomscan.agents.coding.escapes import SandboxEscape
from roomscan.agents.coding.flags import COMMAND_LINE, Flags, FlagSyntax
from roomscan.agents.coding.launch import Launch
from roomscan.agents.declared import Request
from roomscan.agents.description import Description
from roomscan.agents.files import Files, Settings, inline_json
from roomscan.agents.other_runtimes import reading
from roomscan.agents.other_runtimes.describing import RuledTools, declared_at, describe
from roomscan.agents.other_runtimes.reading import below, layers_at, machine_at, pick, value_at
from roomscan.agents.other_runtimes.rules import Action, ToolRule, decide, for_server
from roomscan.agents.runtimes import Runtime, system_wide
from roomscan.model import Grant, Place, Power
from roomscan.model.agents import Program
from roomscan.system.folders import up_to_the_top
from roomscan.system.git import enclosing_repository
from roomscan.system.machine import Machine

_RUNTIME = Runtime("opencode")
TOOLS: dict[str, Power] = {
    "read": "read",
    "grep": "read",
    "edit": "write",
    "webfetch": "web",
    "websearch": "web",
    "bash": "host-shell",
}
OUTSIDE = "external_directory"

_FLAGS = FlagSyntax(
    switches="""--auto --pure --print-logs --continue|-c --fork --thinking --interactive|-i --mini
        --no-replay --mdns --help|-h --version|-v""",
    valued="""--model|-m --agent --session|-s --prompt --command --format --title --variant --dir
        --log-level --port --hostname --mdns-domain --replay-limit --attach --password|-p
        --username|-u""",
    lists="--file|-f --cors",
)
_SUBCOMMANDS = (".", "run", "serve", "web", "acp")
_SETTINGS_NAMES = _RUNTIME.paths("project_settings")
_EDITORS = ("write", "edit", "patch")
_AGENTS_WITHOUT_TOOLS = ("title", "summary", "compaction")
_EXPLORER = ("grep", "bash", "webfetch", "websearch", "read")
_FRONT_MATTER = re.compile(r"\A---[ \t]*\n(.*?)^---", re.DOTALL | re.MULTILINE)
# OpenCode mends front matter that is not YAML, such as a colon in a description.
_FIELD = re.compile(
    r"^[\"']?(?:permission|tools|disable|name)\b.*\n(?:(?:[ \t#].*)?\n)*", re.MULTILINE
)

Leaf = tuple[Action, Place]
Table = dict[str, Leaf | dict[str, Leaf]]


def read(request: Request, launch: Launch | None) -> Description:
    files, machine, flags = request.files, machine_at(request, launch), Flags(launch, _FLAGS)
    layers, folders = read_layers(files, machine)
    on_disk = [each for each in reversed(layers) if each.file]
    own = sorted(on_disk, key=lambda each: each.folder != machine.tree)
    servers = list(_servers(files, layers))
    rule_sets = [
        [each for rule in rules for each in _with_servers(rule, servers, flags.has("--auto"))]
        for rules in rules_by_agent(layers, declared_at(own)).values()
    ]
    keeps_to_folders = all(decide(rules, OUTSIDE).is_removed for rules in rule_sets)
    tools = RuledTools(TOOLS, servers, rule_sets, keeps_to_folders=keeps_to_folders)
    return describe(request, "opencode", own, flags, list(_flag_escapes(flags)), tools)._replace(
        programs=lambda: list(_programs(files, flags, layers, folders)),
        grants=list(_provider_keys(machine, layers)),
    )


def _flag_escapes(flags: Flags) -> Iterator[SandboxEscape]:
    yield from flags.escapes("--dir", "--attach")
    if flags.words and flags.words[0] not in _SUBCOMMANDS:
        reason = "it starts in another folder, whose settings are assumed to lift its limits"
        yield SandboxEscape(reason, COMMAND_LINE, assumed=True)


def _servers(files: Files, layers: Sequence[Settings]) -> Iterator[mcp.Connection]:
    """The servers that are on. Several files may each hold a part of one."""
    for name in dict.fromkeys(name for layer in layers for name in pick(layer, dict, "mcp")):
        parts = [layer for layer in reversed(layers) if name in pick(layer, dict, "mcp")]
        switches = (value_at(layer, "mcp", name, "enabled") for layer in parts)
        is_on = next((each for each in switches if each is not None), True) is not False
        is_defined = any(pick(layer, dict, "mcp", name).keys() - {"enabled"} for layer in parts)
        if is_on and is_defined:
            yield mcp.read(files, "opencode", parts, "mcp", name)


def _programs(
    files: Files, flags: Flags, layers: Sequence[Settings], folders: Sequence[str]
) -> Iterator[Program]:
    if not flags.has("--pure"):
        yield from reading.programs_in(layers, "plugin")
    yield from reading.programs_in(layers, "formatter", "lsp", empty_is_on=True)
    yield from reading.programs_at(files, below(folders, _RUNTIME.relative("programs")))


def _provider_keys(machine: Machine, layers: Sequence[Settings]) -> Iterator[Grant]:
    for layer in layers:
        for name in pick(layer, dict, "provider"):
            at = ("provider", name, "options", "apiKey")
            if found := re.fullmatch(r"\{env:(\w+)\}", pick(layer, str, *at)):
                yield from runtimes.model_variable(machine, found[1], layer.place(*at))


def _with_servers(
    rule: ToolRule, servers: Sequence[mcp.Connection], is_auto: bool
) -> Iterator[ToolRule]:
    if is_auto and rule.action == "ask":
        rule = rule._replace(action="allow", place=COMMAND_LINE)
    yield rule
    if rule.tool == "*":
        return
    for server in servers:
        yield from for_server(rule, re.sub(r"[^\w-]", "_", server.name) + "_", server.name)


def read_layers(files: Files, machine: Machine) -> tuple[list[Settings], list[str]]:
    """The settings, the lowest first; and the folders that can hold agents and plugins."""
    user = _RUNTIME.locate_all(machine, "folder")
    is_off = machine.env.get("OPENCODE_DISABLE_PROJECT_CONFIG", "").lower() in ("1", "true")
    project = [] if is_off else _project_folders(machine)
    own = below(filter(None, (*project, machine.home)), _RUNTIME.paths("project_folder"))
    own += _RUNTIME.locate_all(machine, "added_folder")

    def within(*folders: str) -> list[Settings]:
        return layers_at(files, *below(folders, _SETTINGS_NAMES))

    layers = layers_at(files, *_RUNTIME.locate_all(machine, "older_settings", "user_settings"))
    if named := machine.env.get("OPENCODE_CONFIG"):
        layers += layers_at(files, machine.resolve(named))
    layers += within(*reversed(project))
    for folder in user:
        layers += _agent_files(files, folder)
    for folder in own:
        layers += (*within(folder), *_agent_files(files, folder))
    layers += _of_variable(machine, "OPENCODE_CONFIG_CONTENT")
    layers += within(*system_wide(machine, _RUNTIME.paths("system")))
    for permission in _of_variable(machine, "OPENCODE_PERMISSION"):
        layers.append(permission.holding({"permission": permission.data}))
    return layers or [Settings(machine.tree, ".", "", {})], [*user, *own]


def _project_folders(machine: Machine) -> list[str]:
    """The tree and the folders above it: up to the repository's top, or else all of them."""
    if enclosing_repository(machine.tree):
        return up_to_the_top(machine.tree)
    return [machine.tree, *filter(machine.covers, map(str, PurePath(machine.tree).parents))]


def _of_variable(machine: Machine, name: str) -> Iterator[Settings]:
    if text := machine.env.get(name):
        yield Settings("", f"${name}", "", inline_json(text, f"${name}: not a JSON object"))


def _agent_files(files: Files, folder: str) -> Iterator[Settings]:
    for pattern in below([folder], _RUNTIME.relative("agents", "modes")):
        start, name = os.path.split(pattern)
        nested = glob.glob(os.path.join(glob.escape(start), "*", "**", name), recursive=True)
        for path in (*files.matching(pattern), *sorted(nested)):
            if (text := files.text(path)) is not None:
                fields = _front_matter(text.replace("\r\n", "\n"))
                given = fields.get("name")
                agent = given if isinstance(given, str) else os.path.relpath(path, start)[:-3]
                yield Settings(path, files.machine.show(path), " ", {"agent": {agent: fields}})


def _front_matter(text: str) -> dict[str, Any]:
    found = _FRONT_MATTER.match(text)
    try:
        return dict(yaml.safe_load("".join(_FIELD.findall(found[1] if found else ""))) or {})
    except (yaml.YAMLError, ValueError, TypeError, RecursionError):
        return {"permission": "allow"}


def rules_by_agent(layers: Sequence[Settings], declared: Place) -> dict[str, list[ToolRule]]:
    """The rules of each of its agents. A person can switch to any, and a model can call most."""
    defaults = [ToolRule("*", "*", "allow", declared), ToolRule(OUTSIDE, "*", "ask", declared)]
    built_in = _built_in_agents(declared)
    shared = _merged(*map(_switches, layers), *map(_permissions, layers))
    definitions: dict[str, list[Settings]] = {name: [] for name in built_in}
    for kind in ("agent", "mode"):
        for layer in layers:
            for name in pick(layer, dict, kind):
                part = layer.holding(pick(layer, dict, kind, name), kind, name)
                definitions.setdefault(name, []).append(part)
    rules = {}
    for name, parts in definitions.items():
        if name not in _AGENTS_WITHOUT_TOOLS and not _is_disabled(parts):
            own = _merged(*(_switches(each) | _permissions(each) for each in parts))
            rules[name] = [*defaults, *built_in.get(name, ()), *_rules(shared), *_rules(own)]
    return rules


def _built_in_agents(declared: Place) -> dict[str, list[ToolRule]]:
    return {
        "build": [],
        "general": [],
        "plan": [
            ToolRule("edit", "*", "deny", declared),
            ToolRule("edit", ".opencode/plans/*.md", "allow", declared),
        ],
        "explore": [
            ToolRule("*", "*", "deny", declared),
            *(ToolRule(tool, "*", "allow", declared) for tool in _EXPLORER),
            ToolRule(OUTSIDE, "*", "ask", declared),
        ],
    }


def _is_disabled(parts: Sequence[Settings]) -> bool:
    switches = [each.data["disable"] for each in parts if "disable" in each.data]
    return bool(switches) and switches[-1] is True


def _switches(layer: Settings) -> Table:
    """The permissions that the older `tools` setting gives, with its true and false."""
    table: Table = {}
    for tool, is_on in pick(layer, dict, "tools").items():
        action: Action = "deny" if is_on is False else "allow"
        table["edit" if tool in _EDITORS else tool] = action, layer.place("tools", tool)
    return table


def _permissions(layer: Settings) -> Table:
    def leaf(value: object, *at: str) -> Leaf:
        is_filled_in = "{env:" in str(value) or "{file:" in str(value)
        if isinstance(value, str) and value not in ("allow", "ask", "deny") and not is_filled_in:
            cause = "OpenCode does not start unless each permission is `allow`, `ask` or `deny`"
            layer.fail(cause, "permission", *at)
        action: Action = "deny" if value == "deny" else "ask" if value == "ask" else "allow"
        return action, layer.place("permission", *at)

    if written := pick(layer, str, "permission"):
        return {"*": leaf(written)}
    table: Table = {}
    for name, value in pick(layer, dict, "permission").items():
        tool = str(name)
        if isinstance(value, dict):
            table[tool] = {str(use): leaf(each, tool, str(use)) for use, each in value.items()}
        else:
            table[tool] = leaf(value, tool)
    return table


def _merged(*tables: Table) -> Table:
    """The tables merged by key. A key keeps the position that it first had."""
    merged: Table = {}
    for table in tables:
        for tool, value in table.items():
            before = merged.get(tool)
            merged[tool] = (
                before | value if isinstance(before, dict) and isinstance(value, dict) else value
            )
    return merged


def _rules(table: Table) -> Iterator[ToolRule]:
    for tool, value in table.items():
        for detail, leaf in value.items() if isinstance(value, dict) else [("*", value)]:
            yield ToolRule(str(tool), detail, *leaf)
