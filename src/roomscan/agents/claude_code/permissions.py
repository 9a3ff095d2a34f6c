"""Claude Code's permission rules and mode: which tools exist, and which calls prompt."""

import fnmatch
import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from roomscan.agents.claude_code.flags import BYPASS
from roomscan.agents.claude_code.settings import ClaudeSettings
from roomscan.agents.coding import commands
from roomscan.agents.coding.layers import not_understood
from roomscan.agents.coding.paths import in_any_case, path_rules
from roomscan.agents.files import Settings
from roomscan.model import BlindSpot, Deny, PathRule, Place, because

SHELLS = ("Bash", "PowerShell")
READERS = ("Read", "Grep")
MODE = ("permissions", "defaultMode")

_RULE = re.compile(r"([^\s()]+)(?:\((.*)\))?", re.DOTALL)
# The sandbox resolves such a path. The file tools take it for a pattern, which matches nothing.
_NO_PATTERN = re.compile(r"~?/*|.*(?:/\.|(?<![^/])\.\.)(?:/.*)?", re.DOTALL)
# On Windows, a rule spells `C:\x` as `//c/x`.
_DRIVE_IN_RULE = re.compile(r"//+([a-zA-Z])(?:/|$)")
_DRIVE_IN_PATH = re.compile(r"([a-zA-Z]):/")
_NOT_OF_WINDOWS_RULES = re.compile(r".*[:\\]|//+(?![a-zA-Z](?:/|$)|[*/])", re.DOTALL)
_ASKING_MODES = ("default", "manual", "plan", "dontAsk")
_LOOSE_MODES = ("acceptEdits", "auto", BYPASS)


class ClaudeRule(NamedTuple):
    tool: str
    specifier: str  # `*` for every use of the tool. It may hold a secret.
    layer: Settings
    kind: str
    text: str

    @property
    def place(self) -> Place:
        return self.layer.place("permissions", self.kind, self.text)

    @property
    def name(self) -> str:
        if self.specifier == "*":
            return self.tool
        is_path = self.tool in ("Read", "Edit")
        return f"{self.tool}({self.specifier if is_path else commands.label(self.words)})"

    @property
    def words(self) -> list[str]:
        return self.specifier.split()

    @property
    def host(self) -> str | None:
        kind, _, host = self.specifier.partition(":")
        return host.strip() if (self.tool, kind) == ("WebFetch", "domain") else None

    def covers(self, tool: str, specifier: str) -> bool:
        is_its_server = self.tool.startswith("mcp__") and tool.startswith(f"{self.tool}__")
        if not (is_its_server or _matches(tool, self.tool)):
            return False
        if tool in READERS:  # `Read(**)` is about the working folder alone
            return self.specifier in ("*", specifier)
        return _matches(specifier, self.specifier) or f"{specifier} *" == self.specifier


def _matches(text: str, pattern: str) -> bool:
    """Whether a rule's pattern matches. Only `*` is a wildcard."""
    if "*" not in pattern:
        return text == pattern
    return fnmatch.fnmatchcase(text, re.sub(r"[?\[]", r"[\g<0>]", pattern))


def command_pattern(written: str) -> str:
    return re.sub(r":\*$", " *", written.strip())


def as_specifier(path: str) -> str:
    """An absolute path, or one from `~`, as a `Read` or `Edit` rule must have it."""
    if drive := _DRIVE_IN_PATH.match(path):
        return f"//{drive[1].lower()}/{path[drive.end() :]}"
    return path if path.startswith("~") else f"/{path}"


class Permissions:
    def __init__(self, settings: ClaudeSettings) -> None:
        self._settings = settings
        self.layers = settings.unless_locked("allowManagedPermissionRulesOnly")
        self.blind_spots: list[BlindSpot] = []
        self.allow, self.ask, self.deny = (
            list(self._rules(kind)) for kind in ("allow", "ask", "deny")
        )
        self.mode = self._mode()

    def is_removed(self, tool: str, specifier: str = "*") -> bool:
        return any(rule.covers(tool, specifier) for rule in self.deny)

    def asks(self, tool: str, specifier: str = "*") -> bool:
        return any(rule.covers(tool, specifier) for rule in self.ask)

    def is_gated(self, tool: str, specifier: str = "*") -> bool:
        """Whether a person must approve the call. A classifier's review is no approval."""
        unasked = _LOOSE_MODES if tool in ("Edit", "Write") else ("auto", BYPASS)
        allowed = any(rule.covers(tool, specifier) for rule in self.allow)
        return self.asks(tool, specifier) or not (allowed or self.mode in unasked)

    def denied_paths(self, tool: str, in_sandbox: bool = False) -> list[PathRule]:
        rules = [rule for rule in self.deny if rule.tool == tool and rule.specifier != "*"]
        if in_sandbox:  # which `--disallowedTools` does not bind
            rules = [rule for rule in rules if rule.layer is not self._settings.command.rules]
        else:
            rules = [rule for rule in rules if not _NO_PATTERN.fullmatch(rule.specifier)]
        if self._settings.machine.is_windows:
            # `C:\x`, `~\x` and `//Users/x` name files for Python, and none for Claude Code.
            rules = [rule for rule in rules if not _NOT_OF_WINDOWS_RULES.match(rule.specifier)]
        # An exception may carve anything out of its own file's relative rules.
        carved = [rule.layer for rule in rules if rule.specifier.startswith("!")]
        kept = (r for r in rules if r.layer not in carved or r.specifier.startswith(("/", "~")))
        denied = [path for rule in kept for path in self.paths(rule)]
        if in_sandbox:
            return denied
        # The file tools match a deny in any letter case.
        return [in_any_case(self._settings.machine, path) for path in denied]

    def paths(self, rule: ClaudeRule) -> list[PathRule]:
        path, folder = rule.specifier, self._settings.machine.tree
        if self._settings.machine.is_windows and (drive := _DRIVE_IN_RULE.match(path)):
            path, folder = path[drive.end() :], f"{drive[1].upper()}:{os.sep}"
        elif path.startswith("//"):
            path, folder = path.lstrip("/"), os.sep
        elif path.startswith("/"):
            path, folder = f".{path}", self._settings.anchor(rule.layer)
        found = path_rules(self._settings.machine, path, folder, allows=rule.kind == "allow")
        return [each._replace(written=rule.specifier) for each in found]

    def denies(self) -> Iterator[Deny]:
        for rule in self.deny:
            if rule.tool in SHELLS:
                yield from commands.command_denies(rule.words, rule.place)
            elif rule.host:
                yield from commands.host_denies(rule.host, rule.place)

    def _rules(self, kind: str) -> Iterator[ClaudeRule]:
        seen = set()
        written = (
            (layer, each) for layer in self.layers for each in layer.get(list, "permissions", kind)
        )
        for layer, text in written:
            if not isinstance(text, str):
                continue  # Claude Code skips it, and keeps the others
            # It skips `Bash()`, and a rule with a space round it.
            parsed = _RULE.fullmatch(text.strip() if kind == "allow" else text)
            if parsed is None or (parsed[2] == "" and kind != "allow"):
                place = layer.place("permissions", kind, text)
                cause = because("malformed-rule", kind)
                self.blind_spots.append(BlindSpot(place.path, cause))
                continue
            tool, specifier = parsed[1], parsed[2] or "*"
            if tool in SHELLS:
                specifier = command_pattern(specifier)
            # The same path may mean another place in another layer.
            identity = (tool, specifier, layer.file if tool in ("Read", "Edit") else None)
            if identity not in seen:
                seen.add(identity)
                yield ClaudeRule(tool, specifier, layer, kind, text)

    def _mode(self) -> str:
        settings = self._settings
        # Recent versions start in auto mode unless a file says otherwise.
        mode = settings.get(str, *MODE) or "auto"
        if mode not in (*_ASKING_MODES, *_LOOSE_MODES):
            self.blind_spots.append(not_understood(settings.having(*MODE)[0], *MODE))
            return BYPASS
        switches: dict[str, list[tuple[str, ...]]] = {
            "auto": [("permissions", "disableAutoMode"), ("disableAutoMode",)],
            BYPASS: [("permissions", "disableBypassPermissionsMode")],
        }
        values = (layer.get(str, *at) for at in switches.get(mode, ()) for layer in settings)
        return "default" if "disable" in values or mode in _ASKING_MODES else mode
