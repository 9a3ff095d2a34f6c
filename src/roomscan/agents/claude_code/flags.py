"""What Claude Code's launch flags say."""

import re
from typing import Any

from roomscan.agents.coding.flags import COMMAND_LINE, FlagLayer, Flags, FlagSyntax
from roomscan.agents.coding.launch import Launch
from roomscan.agents.files import Files, Settings, inline_json
from roomscan.model import InputError

BYPASS = "bypassPermissions"

# Any other flag is assumed to lift its limits, as `--plugin-dir`, `--chrome` and `--worktree` can.
_SYNTAX = FlagSyntax(
    switches="""--dangerously-skip-permissions --allow-dangerously-skip-permissions --restricted
        --strict-mcp-config --allow-account-switch --ax-screen-reader --background|--bg --bare
        --brief --continue|-c --disable-slash-commands --exclude-dynamic-system-prompt-sections
        --fork-session --forward-subagent-text --help|-h --include-hook-events --no-chrome
        --include-partial-messages --no-session-persistence --print|-p --replay-user-messages
        --safe-mode --verbose --version|-v""",
    valued="""--permission-mode --setting-sources --settings --append-system-prompt --autocompact
        --append-system-prompt-file --debug-file --effort --fallback-model --input-format
        --json-schema --max-budget-usd --max-turns --model --name|-n --output-format --session-id
        --permission-prompts --system-prompt --system-prompt-file --system-prompt-snapshot""",
    optional="--debug|-d --from-pr --prompt-suggestions --resume|-r",
    lists="""--add-dir --allowedTools|--allowed-tools --disallowedTools|--disallowed-tools --tools
        --mcp-config --betas --file""",
)
_RULE = re.compile(r"(?:[^\s,(]|\([^)]*\)?)+")
_RUN_CODE = ("Bash", "PowerShell", "WebFetch")


class ClaudeFlags:
    def __init__(self, files: Files, launch: Launch | None) -> None:
        self._files = files
        self.flags = flags = Flags(launch, _SYNTAX)
        self.env = launch.env if launch else files.machine.env
        self.is_restricted = flags.has("--restricted")
        self.keeps_to_own_servers = flags.has("--strict-mcp-config")
        self.rules = FlagLayer(files.machine, {"permissions": self._permissions()})
        self.settings = [self._json("--settings", each) for each in flags.values("--settings")[-1:]]
        self.servers = [self._json("--mcp-config", each) for each in flags.values("--mcp-config")]

    def loads(self, source: str) -> bool:
        """Whether it loads the `user`, `project` or `local` settings."""
        listed = self.flags.last("--setting-sources")
        return not self.is_restricted and (listed is None or source in _RULE.findall(listed))

    def offers(self, tool: str) -> bool:
        """Whether a built-in tool is left in."""
        named = self._listed("--tools")
        if self.flags.has("--tools") and "default" not in named:
            return tool.lower() in map(str.lower, named)
        return tool in named or not (self.is_restricted and tool in _RUN_CODE)

    def _permissions(self) -> dict[str, Any]:
        flags = self.flags
        skips = flags.has("--dangerously-skip-permissions", "--allow-dangerously-skip-permissions")
        return {
            "defaultMode": BYPASS if skips else flags.last("--permission-mode"),
            "allow": self._listed("--allowedTools"),
            "deny": self._listed("--disallowedTools"),
            "additionalDirectories": flags.values("--add-dir"),
        }

    def _listed(self, flag: str) -> list[str]:
        return [rule for value in self.flags.values(flag) for rule in _RULE.findall(value)]

    def _json(self, flag: str, value: str) -> Settings:
        """A flag takes JSON, or the name of a file."""
        machine = self._files.machine
        if value.lstrip().startswith("{"):
            problem = f"{COMMAND_LINE}: the value of `{flag}` is not JSON"
            return FlagLayer(machine, inline_json(value, problem))
        path = machine.resolve(value)
        if found := path and read(self._files, path):
            return found
        raise InputError(f"{COMMAND_LINE}: `{flag}` names no file that can be read")


def read(files: Files, path: str) -> Settings | None:
    """Claude Code takes a blank file for one with no settings."""
    try:
        return files.json(path)
    except InputError:
        if (files.text(path) or "").strip():
            raise
        return Settings(path, files.machine.show(path), "", {})
