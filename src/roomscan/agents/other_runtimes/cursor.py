"""Cursor: its command-line agent, and its editor."""

import os
from collections.abc import Iterable, Iterator

from roomscan.agents import mcp
from roomscan.agents.coding import programs, project_folders
from roomscan.agents.coding.flags import COMMAND_LINE, Flags, FlagSyntax
from roomscan.agents.coding.launch import Launch
from roomscan.agents.declared import Request
from roomscan.agents.description import Description
from roomscan.agents.files import Settings
from roomscan.agents.other_runtimes.describing import RuledTools, declared_at, describe
from roomscan.agents.other_runtimes.reading import below, layers_at, listed, machine_at, pick
from roomscan.agents.other_runtimes.rules import SERVER, Action, ToolRule, call_of
from roomscan.agents.runtimes import Runtime
from roomscan.model import Place, Power

_RUNTIME = Runtime("cursor")
_TOOLS: dict[str, Power] = {
    "Read": "read",
    "Write": "write",
    "WebFetch": "web",
    "Shell": "host-shell",
}
_FLAGS = FlagSyntax(
    switches="""--print|-p --force|-f|--yolo --approve-mcps --trust --plan --continue --help|-h
        --version|-v --stream-partial-output --list-models --skip-worktree-setup""",
    valued="""--api-key --header|-H --output-format --model --mode --sandbox --workspace
        --plugin-dir --worktree-base""",
    optional="--resume --worktree|-w",
)
_FOLDER_LISTS = ("additionalReadwritePaths", "additionalReadonlyPaths", "additionalReadPaths")
_WITH_EDITOR = "the editor's run mode is in no file, so it is assumed to run commands unasked"
_WITHOUT_EDITOR = "it runs as the command-line agent, since the editor obeys no deny rule"


def read(request: Request, launch: Launch | None) -> Description:
    files, machine, flags = request.files, machine_at(request, launch), Flags(launch, _FLAGS)
    folders = project_folders(machine)
    if machine.home:
        folders.append(machine.home)

    def named(name: str) -> list[Settings]:
        return layers_at(files, *below(folders, _RUNTIME.paths(name)))

    project = [
        each for each in named("project_settings") if os.path.dirname(each.folder) != machine.home
    ]
    user = layers_at(files, _RUNTIME.locate(machine, "user_settings"))
    editor, lists, sandboxes = named("editor_settings"), named("servers"), named("sandbox")
    hooks = named("hooks")
    layers = [*project, *lists, *editor, *sandboxes, *user]
    declared = declared_at(layers)
    rule_sets = [list(_of_cli([*project, *user], flags, declared))]
    is_cli_only = any(each.text for each in project) and not any(each.text for each in editor)
    has_editor = not (launch or is_cli_only)
    if has_editor:
        rule_sets.append(list(_of_editor(editor, declared)))
    entries = {name: layer for layer in reversed(lists) for name in pick(layer, dict, "mcpServers")}
    tools = RuledTools(
        _TOOLS,
        [mcp.read(files, "cursor", [at], "mcpServers", name) for name, at in entries.items()],
        rule_sets,
        folders=[path for name in _FOLDER_LISTS for path, _ in listed(sandboxes, name)],
    )
    escapes = list(flags.escapes("--workspace", "--plugin-dir", "--worktree"))
    return describe(request, "cursor", layers, flags, escapes, tools)._replace(
        programs=lambda: [program for layer in hooks for program in programs.of_hooks(layer)],
        assumptions=[_WITH_EDITOR if has_editor else _WITHOUT_EDITOR],
    )


def _of_cli(layers: list[Settings], flags: Flags, declared: Place) -> Iterator[ToolRule]:
    """How the files' lists combine is not documented, so only the nearest can remove a tool."""
    nearest = [each for each in layers if pick(each, dict, "permissions")][:1]
    if nearest and nearest[0] is not layers[0] and nearest[0].file.endswith("cli.json"):
        nearest = []  # above the folder in which it starts
    yield from _rules((each for each in layers if each not in nearest), "deny")
    yield ToolRule("*", "*", "ask", declared)
    yield from (ToolRule(tool, "*", "allow", declared) for tool in ("Read", "Write"))
    for layer in layers:
        if pick(layer, str, "approvalMode") not in ("", "allowlist"):
            yield ToolRule("*", "*", "allow", layer.place("approvalMode"))
    if flags.has("--force"):
        yield ToolRule("*", "*", "allow", COMMAND_LINE)
    yield from _rules(layers, "allow")
    yield from _rules(nearest, "deny")


def _rules(layers: Iterable[Settings], action: Action) -> Iterator[ToolRule]:
    for text, place in listed(layers, "permissions", action):
        tool, detail = call_of(text)
        if tool == "Mcp":
            yield _for_server(detail, action, place)
        elif tool in _TOOLS and "(" in text:
            command, colon, arguments = detail.partition(":")
            if tool == "Shell" and colon and " " not in command:
                detail = command if arguments == "*" else f"{command} {arguments}"
            # `*` does not cross a slash, so no path rule removes a file tool.
            is_path = _TOOLS[tool] in ("read", "write") and action == "deny"
            if is_path and not detail.strip("*"):
                detail = f"./{detail}"
            yield ToolRule(tool, detail, action, place)


def _for_server(written: str, action: Action, place: Place) -> ToolRule:
    server, _, tool = written.partition(":")
    return ToolRule(SERVER + server.strip(), tool.strip() or "*", action, place)


def _of_editor(layers: list[Settings], declared: Place) -> Iterator[ToolRule]:
    yield ToolRule("*", "*", "ask", declared)
    yield from (ToolRule(tool, "*", "allow", declared) for tool in ("Read", "Write"))
    allowed = [
        ToolRule("Shell", text, "allow", at) for text, at in listed(layers, "terminalAllowlist")
    ]
    # A list in a file is in force only in the modes that ask for the rest.
    yield from allowed or [ToolRule("Shell", "*", "allow", declared)]
    yield from (_for_server(text, "allow", at) for text, at in listed(layers, "mcpAllowlist"))
