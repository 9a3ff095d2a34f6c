"""What Claude Code starts outside its sandbox, besides MCP servers."""

import os
import re
from collections.abc import Iterator

from roomscan.agents.claude_code import RUNTIME
from roomscan.agents.claude_code.settings import ClaudeSettings
from roomscan.agents.coding import programs, project_folders
from roomscan.agents.coding.loaded import matching
from roomscan.model import InputError
from roomscan.model.agents import Program

_HELPERS = """statusLine subagentStatusLine fileSuggestion apiKeyHelper awsAuthRefresh
    awsCredentialExport gcpAuthRefresh otelHeadersHelper customHeadersHelper proxyAuthHelper
    processWrapper"""
_FRONT_MATTER = re.compile(r"---.*?^---", re.DOTALL | re.MULTILINE)
_STARTING = re.compile(r"^(hooks|mcpServers):(.*\n(?:(?:[ \t#-].*|\r)?\n)*+)", re.MULTILINE)


def of(settings: ClaudeSettings) -> Iterator[Program]:
    has_hooks = not settings.get(bool, "disableAllHooks")
    for layer in settings:
        yield from programs.of_plugins(layer, "enabledPlugins")
        if has_hooks:
            yield from programs.of_hooks(layer)
        for name in _HELPERS.split():
            value = layer.data.get(name)
            commands = [value] if isinstance(value, str) else programs.commands_in(value)
            yield from programs.in_tree(layer, [name], commands, settings.machine)
    for path in _files_with_front_matter(settings):
        for program in _in_front_matter(settings, path):
            if has_hooks or program.setting != "hooks":
                yield program


def _files_with_front_matter(settings: ClaudeSettings) -> Iterator[str]:
    """Subagents, commands and skills, which may have hooks and servers of their own."""
    own_folder = RUNTIME.path("project_folder")
    folders = [os.path.join(each, own_folder) for each in project_folders(settings.machine)]
    if settings.user_folder:
        folders.append(settings.user_folder)
    for folder in folders:
        yield from sorted(
            matching(settings.machine, [folder], RUNTIME.relative("with_front_matter"))
        )


def _in_front_matter(settings: ClaudeSettings, path: str) -> Iterator[Program]:
    try:
        front = _FRONT_MATTER.match(settings.files.text(path) or "")
    except InputError:
        return  # the search for keys names an unreadable file as a blind spot
    for name, table in _STARTING.findall(front[0] if front else ""):
        if re.search(r"\bcommand[\"']?:", table):
            yield Program(settings.machine.show(path), name, programs.checksum(table.split()))
