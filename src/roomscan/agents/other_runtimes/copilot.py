"""GitHub Copilot CLI. A user's tool rules are launch flags."""

import re
from collections.abc import Iterator

from roomscan.agents import mcp
from roomscan.agents.coding.flags import COMMAND_LINE, FlagLayer, Flags, FlagSyntax
from roomscan.agents.coding.launch import Launch
from roomscan.agents.declared import Request
from roomscan.agents.description import Description
from roomscan.agents.files import Files, Settings, inline_json
from roomscan.agents.other_runtimes import reading
from roomscan.agents.other_runtimes.describing import RuledTools, declared_at, describe
from roomscan.agents.other_runtimes.reading import below, layers_at, listed, machine_at, pick
from roomscan.agents.other_runtimes.rules import SERVER, Action, ToolRule, call_of
from roomscan.agents.runtimes import Runtime, system_wide
from roomscan.model import Place, Power
from roomscan.model.agents import Program
from roomscan.system.folders import up_to_the_top
from roomscan.system.machine import Machine

_RUNTIME = Runtime("copilot")
_TOOLS: dict[str, Power] = {"read": "read", "write": "write", "url": "web", "shell": "host-shell"}
_FLAGS = FlagSyntax(
    switches="""--allow-all|--yolo --allow-all-tools --allow-all-paths --allow-all-urls --fleet
        --assisted-approval --trust-folder --silent|-s --continue --autopilot --plan --acp --banner
        --disable-builtin-mcps --enable-all-github-mcp-tools --disallow-temp-dir --screen-reader
        --plain-diff --share-gist --enable-memory --disable-client-telemetry --experimental
        --no-experimental --no-custom-instructions --no-auto-update --no-ask-user --no-color
        --no-mouse --no-bash-env --no-remote --no-remote-export --sandbox --help|-h --version|-v""",
    valued="""--prompt|-p --interactive|-i --model --reasoning-effort --context --auto-tier --agent
        --name|-n --session-id -C --log-dir --log-level --stream --output-format --add-dir --mode
        --attachment --disable-mcp-server --enable-mcp-server --additional-mcp-config --plugin-dir
        --add-github-mcp-toolset --add-github-mcp-tool --max-autopilot-continues --max-ai-credits
        --usage-output-file""",
    optional="--resume|-r --share --mouse",
    lists="""--allow-tool --deny-tool --allow-url --deny-url --available-tools --excluded-tools
        --secret-env-vars""",
)
_MANAGED_TOOLS = {"Shell": "shell", "Bash": "shell", "PowerShell": "shell", "Domain": "url"}
_PATTERN = re.compile(r"[^,()]+(?:\([^()]*\))?")
_BUILT_IN = "github-mcp-server"
_MORE_OF_GITHUB = (
    "--enable-all-github-mcp-tools",
    "--add-github-mcp-toolset",
    "--add-github-mcp-tool",
)


def read(request: Request, launch: Launch | None) -> Description:
    files, machine, flags = request.files, machine_at(request, launch), Flags(launch, _FLAGS)
    folders = up_to_the_top(machine.tree)

    def in_project(*names: str) -> list[Settings]:
        return layers_at(files, *below(folders, _RUNTIME.paths(*names)))

    def at_home(name: str) -> list[Settings]:
        return layers_at(files, _RUNTIME.locate(machine, name))

    project, user = in_project("project_settings"), at_home("user_settings")
    settings, saved = [*project, *user], at_home("approvals")
    lists = [*in_project("project_servers", "shared_servers"), *at_home("user_servers")]
    layers = [*project, *lists, *user, *saved]
    at = ("locations", folders[-1])
    approvals = [each.holding(pick(each, dict, *at), *at) for each in saved]
    managed = layers_at(files, *system_wide(machine, _RUNTIME.paths("managed_settings")))
    rules = [
        *_managed(managed),
        ToolRule("*", "*", "ask", declared_at(layers)),
        ToolRule("read", "*", "allow", declared_at(layers)),
        *_modes(settings, flags, machine.env.get("COPILOT_ALLOW_ALL", "")),
        *(rule for each in approvals for rule in _approved(each)),
        *_listed(settings, flags, "allow", "allowedUrls"),
        *_listed(settings, flags, "deny", "deniedUrls"),
    ]
    approved_folders = (path for path, _ in listed(approvals, "allowed_directories"))
    tools = RuledTools(
        _TOOLS,
        _servers(files, flags, lists, user),
        [rules],
        folders=[*flags.values("--add-dir"), *approved_folders],
    )
    escapes = list(flags.escapes("-C", "--plugin-dir"))
    return describe(request, "copilot", layers, flags, escapes, tools)._replace(
        programs=lambda: list(_programs(files, machine, settings))
    )


def _servers(
    files: Files, flags: Flags, lists: list[Settings], user: list[Settings]
) -> list[mcp.Connection]:
    disabled = {name for name, _ in listed(user, "disabledMcpServers")}
    disabled.difference_update(flags.values("--enable-mcp-server"))
    disabled.update(flags.values("--disable-mcp-server"))
    sources = [*_built_in(flags), *reversed(lists), *_added(files, flags)]
    entries = {name: (layer, at) for layer in sources for at, name in _entries(layer)}
    return [
        mcp.read(files, "copilot", [layer], *at, name)
        for name, (layer, at) in entries.items()
        if name not in disabled
    ]


def _programs(files: Files, machine: Machine, settings: list[Settings]) -> Iterator[Program]:
    yield from reading.programs_in(settings, "hooks", "enabledPlugins")
    in_project = below(up_to_the_top(machine.tree), _RUNTIME.paths("programs"))
    yield from reading.programs_at(files, in_project)
    yield from reading.programs_at(files, _RUNTIME.locate_all(machine, "user_programs"))


def _modes(settings: list[Settings], flags: Flags, allow_all: str) -> Iterator[ToolRule]:
    """The rules of modes that skip prompts. A model's review is not a person's approval."""
    for layer in settings:
        if pick(layer, str, "defaultPermissionMode") not in ("", "manual"):
            yield ToolRule("*", "*", "allow", layer.place("defaultPermissionMode"))
    if allow_all.lower() not in ("", "0", "false"):
        yield ToolRule("*", "*", "allow", Place("$COPILOT_ALLOW_ALL"))
    if flags.has("--allow-all", "--allow-all-tools", "--assisted-approval"):
        yield ToolRule("*", "*", "allow", COMMAND_LINE)
    if flags.has("--allow-all-urls"):
        yield ToolRule("url", "*", "allow", COMMAND_LINE)


def _listed(
    settings: list[Settings], flags: Flags, action: Action, urls: str
) -> Iterator[ToolRule]:
    yield from (ToolRule("url", url, action, place) for url, place in listed(settings, urls))
    for url in ",".join(flags.values(f"--{action}-url")).split(","):
        if url:
            yield ToolRule("url", url, action, COMMAND_LINE)
    for pattern in _PATTERN.findall(",".join(flags.values(f"--{action}-tool"))):
        tool, detail = call_of(pattern)
        # Only the bare name stands for every command: `shell(*)` is a command called `*`.
        if tool != "read" and not (tool == "shell" and "(" in pattern and not detail.strip("*")):
            name = tool if tool in _TOOLS else SERVER + tool
            yield ToolRule(name, detail.replace(":*", " *"), action, COMMAND_LINE)


def _approved(place: Settings) -> Iterator[ToolRule]:
    at = place.place("tool_approvals")
    for data in pick(place, list, "tool_approvals"):
        approval = place.holding(data if isinstance(data, dict) else {})
        kind = pick(approval, str, "kind")
        for command, _ in listed([approval], "commandIdentifiers"):
            yield ToolRule("shell", command.replace(":*", " *"), "allow", at)
        if kind == "write":
            yield ToolRule("write", "*", "allow", at)
        elif kind == "mcp":
            server, tool = pick(approval, str, "serverName"), pick(approval, str, "toolName")
            yield ToolRule(SERVER + server, tool or "*", "allow", at)


def _managed(layers: list[Settings]) -> Iterator[ToolRule]:
    """An administrator's denies. They come first among the rules, and so remove no tool."""
    for text, place in listed(layers, "permissions", "deny"):
        tool, detail = call_of(text)
        if tool in _MANAGED_TOOLS:
            yield ToolRule(_MANAGED_TOOLS[tool], detail, "deny", place)


def _entries(layer: Settings) -> list[tuple[tuple[str, ...], str]]:
    """Each server's table and name. A file may list them with no `mcpServers` round them."""
    if "mcpServers" in layer.data:
        return [(("mcpServers",), name) for name in pick(layer, dict, "mcpServers")]
    tables = ((name, pick(layer, dict, name)) for name in layer.data)
    return [((), name) for name, table in tables if table.keys() & {"command", "url"}]


def _built_in(flags: Flags) -> Iterator[Settings]:
    url = "https://api.githubcopilot.com/mcp/"
    if not flags.has(*_MORE_OF_GITHUB):
        url += "readonly"
    if not flags.has("--disable-builtin-mcps"):
        yield Settings("", "built in", "", {_BUILT_IN: {"url": url}})


def _added(files: Files, flags: Flags) -> Iterator[Settings]:
    for given in flags.values("--additional-mcp-config"):
        if given.startswith("@"):
            yield from layers_at(files, files.machine.resolve(given[1:]))
        else:
            problem = "--additional-mcp-config: not a JSON object, nor `@FILE`"
            yield FlagLayer(files.machine, inline_json(given, problem))
