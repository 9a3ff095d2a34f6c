"""Claude Code's MCP servers, under its permission rules."""

import re
from collections.abc import Iterator

from roomscan.agents import mcp
from roomscan.agents.claude_code import AGENT_ID
from roomscan.agents.claude_code.permissions import ClaudeRule, Permissions
from roomscan.agents.claude_code.settings import ClaudeSettings
from roomscan.model import Deny


def rule_for(server: str) -> str:
    """The rule that covers all of a server's tools."""
    return "mcp__" + re.sub(r"[^\w-]", "_", server, flags=re.ASCII)


def connections(settings: ClaudeSettings, permissions: Permissions) -> Iterator[mcp.Connection]:
    for name, (layer, at) in settings.mcp_servers().items():
        every_tool = f"{rule_for(name)}__*"
        if not permissions.is_removed(every_tool):
            denied = next((rule.place for rule in permissions.deny if _is_on(rule, name)), None)
            asks = permissions.asks(every_tool) or any(_is_on(r, name) for r in permissions.ask)
            yield mcp.read(settings.files, AGENT_ID, [layer], *at).limited(denied, asks)


def other_denies(permissions: Permissions, connected: list[mcp.Connection]) -> Iterator[Deny]:
    """The denies from rules on a server that is wholly denied, or that no file declares."""
    for rule in permissions.deny:
        if rule.tool.startswith("mcp__") and not any(_is_on(rule, each.name) for each in connected):
            yield from mcp.denies_by_name(rule.tool.split("__")[1], rule.place)


def _is_on(rule: ClaudeRule, server: str) -> bool:
    return rule.tool.startswith((f"{rule_for(server)}__", "mcp__*__"))
