"""What Claude Code's sandbox keeps from a command, and the ways out of it."""

import os
from collections.abc import Iterator

from roomscan.agents import access
from roomscan.agents.claude_code import home
from roomscan.agents.claude_code.permissions import Permissions
from roomscan.agents.claude_code.settings import ClaudeSettings
from roomscan.agents.coding import handovers, paths
from roomscan.agents.coding.escapes import SandboxEscape
from roomscan.agents.coding.layers import Layers
from roomscan.agents.files import Settings
from roomscan.model import AccessRules, PathRule, PathRules, VariableRules
from roomscan.model.access import ToolLimit
from roomscan.system.letter_case import real_path

ENABLED = ("sandbox", "enabled")
AUTO_ALLOW = ("sandbox", "autoAllowBashIfSandboxed")
EXCLUDED = ("sandbox", "excludedCommands")
NO_FILESYSTEM = ("sandbox", "filesystem", "disabled")
DENY_READ = ("sandbox", "filesystem", "denyRead")
ALLOW_READ = ("sandbox", "filesystem", "allowRead")
ALLOW_WRITE = ("sandbox", "filesystem", "allowWrite")
VARIABLES = ("sandbox", "credentials", "envVars")
FOLDERS = ("permissions", "additionalDirectories")
BLOCK_READS = ("permissions", "blockReadsOutsideWorkingDirectories")
BLOCK_WRITES = ("permissions", "blockWritesOutsideWorkingDirectories")
LIMITS = ("sandbox", "limits")

# Each setting, the value that keeps commands in the sandbox, and what happens without it.
REQUIRED_SETTINGS: tuple[tuple[tuple[str, ...], bool, str], ...] = (
    (ENABLED, True, "its sandbox is not turned on"),
    (("sandbox", "allowUnsandboxedCommands"), False, "it may retry a command outside its sandbox"),
    (("sandbox", "failIfUnavailable"), True, "it runs unsandboxed if its sandbox cannot start"),
)
# Settings that may let a sandboxed command drive a process on the host.
_ESCAPE_SETTINGS: tuple[tuple[type, tuple[str, ...]], ...] = (
    (bool, ("sandbox", "allowAppleEvents")),
    (bool, ("sandbox", "allowNestedUserNamespaces")),
    (bool, ("sandbox", "allowNewRepositories")),
    (bool, ("sandbox", "enableWeakerNestedSandbox")),
    (list, ("sandbox", "enabledPlatforms")),
    (bool, ("sandbox", "network", "allowAllUnixSockets")),
    (list, ("sandbox", "network", "allowUnixSockets")),
    (list, ("sandbox", "network", "allowMachLookup")),
    (list, ("sandbox", "network", "trustGitOverSsh")),
)

_MANAGED_READS = ("sandbox", "filesystem", "allowManagedReadPathsOnly")
_BLOCK_FILE_TOOLS = ("permissions", "blockFileToolReadsOutsideWorkingDirectories")


def entries(layer: Settings, at: tuple[str, ...], field: str, *accesses: str | None) -> list[str]:
    """A list of the newer form, whose entries are text or a table. Faulty ones are skipped."""
    listed = layer.get(dict, *at[:-1]).get(at[-1])
    if not isinstance(listed, list):
        return []
    found: list[object] = []
    for entry in listed:
        table = entry if isinstance(entry, dict) else {field: entry}
        if not accesses or table.get("access") in accesses:
            given = table.get(field)
            found += given if isinstance(given, list) else [given]
    return [each for each in found if isinstance(each, str)]


class ClaudeSandbox:
    def __init__(self, settings: ClaudeSettings, permissions: Permissions) -> None:
        self._settings, self._machine = settings, settings.machine
        self._permissions = permissions
        # A repository cannot turn the file system's isolation off, nor back on.
        self.own_layers = Layers(each for each in settings if each not in settings.of_repository)
        self.isolates_files = not self.own_layers.get(bool, *NO_FILESYSTEM)
        folders = (paths.resolve(self._machine, path) for _, path in settings.texts(*FOLDERS))
        self.folders = [self._machine.tree, *map(real_path, filter(None, folders))]
        edits = (rule for rule in permissions.allow if rule.tool == "Edit")
        self.writable = [
            *paths.opened(self._machine, self.folders),
            *(path for rule in edits for path in permissions.paths(rule)),
            *self._paths([*settings.texts(*ALLOW_WRITE), *self._newer("allow")], allows=True),
        ]
        denied = [*settings.texts(*DENY_READ), *self._credentials("files", "path", "deny")]
        reads = [
            *self.writable,
            *self._paths(settings.unless_locked(*_MANAGED_READS).texts(*ALLOW_READ), allows=True),
            *self._paths([*denied, *self._newer("deny", None)], allows=False),
            *permissions.denied_paths("Read", in_sandbox=True),
        ]
        on_linux = self._machine.platform == "linux"
        self._reads = [
            rule._replace(is_expanded=on_linux and rule.allows and bool(rule.pattern))
            for rule in paths.in_sandbox(reads)
        ]
        self._blocks_home = (
            settings.is_on_anywhere(*BLOCK_READS)
            and not settings.managed.get(bool, *_MANAGED_READS)
            and not paths.GLOB.search(self._machine.tree)
        )
        self._removed = self._variables("deny")
        handed = list(handovers.in_table(settings, "env"))
        for state in settings.user_state():
            handed += handovers.with_their_lines(state, "env")
        self.handovers = tuple(
            each._replace(arrives=each.name not in self._removed) for each in handed
        )

    def escapes(self) -> Iterator[SandboxEscape]:
        settings = self._settings
        if not settings.get(bool, *ENABLED):
            for layer, reason, _ in settings.ignored:
                if layer not in settings and layer.get(bool, *ENABLED):
                    yield SandboxEscape(f"its sandbox is not turned on: {reason}")
        for at, needed, reason in REQUIRED_SETTINGS:
            value = settings.get(bool, *at)
            if value is not needed:
                said = "is not set" if value is None else f"is {str(value).lower()}"
                yield SandboxEscape(
                    f"{reason}: `{'.'.join(at)}` {said}", settings.place(*at), value is None
                )
        for layer, _ in settings.texts(*EXCLUDED)[:1]:
            yield SandboxEscape(
                "`sandbox.excludedCommands` run outside its sandbox", layer.place(*EXCLUDED)
            )
        if not self.isolates_files:
            place = self.own_layers.place(*NO_FILESYSTEM)
            yield SandboxEscape("its sandbox does not isolate the file system", place)
        for layer, at in self.escape_settings():
            reason = f"`{'.'.join(at)}` is assumed to let a command out of its sandbox"
            yield SandboxEscape(reason, layer.place(*at), assumed=True)

    def escape_settings(self) -> list[tuple[Settings, tuple[str, ...]]]:
        layers = self._settings
        found = [
            (layer, at) for kind, at in _ESCAPE_SETTINGS for layer in layers if layer.get(kind, *at)
        ]
        limits = ((layer, layer.get(dict, "sandbox").get("limits")) for layer in layers)
        return found + [(layer, LIMITS) for layer, value in limits if value == "network"]

    def access_rules(self) -> AccessRules:
        rules = (PathRules(tuple(self._reads)), *self._home_block())
        return self._with_snapshot(AccessRules(rules, VariableRules(self._removed), self.handovers))

    def file_tools_rules(self) -> AccessRules:
        """What is kept from the file tools, which the sandbox does not bind."""
        return self._with_snapshot(self._file_tools_paths())

    def _with_snapshot(self, rules: AccessRules) -> AccessRules:
        return access.with_snapshot(rules, home.snapshots(self._settings), "definition")

    def _file_tools_paths(self) -> AccessRules:
        settings = self._settings
        denies = PathRules(tuple(self._permissions.denied_paths("Read")))
        blocks = (settings.is_on_anywhere(*at) for at in (BLOCK_READS, _BLOCK_FILE_TOOLS))
        if not (any(blocks) or settings.command.is_restricted):
            return AccessRules((denies,))
        at = ("permissions", "blockReadsExemptPaths")
        exempt = [path for layer in settings.of_flags for path in entries(layer, at, "path")]
        folders = (
            *self.folders,
            *(real_path(self._machine.off_shares(path)) for path in exempt),
            *home.open_to_file_tools(settings),
        )
        return AccessRules((denies, paths.only(paths.opened(self._machine, folders))))

    def shell_limits(self) -> Iterator[ToolLimit]:
        yield ToolLimit("shell", "read", self.access_rules())
        # A masked key stays usable, but its value cannot be read.
        masked = self._paths(self._credentials("files", "path", "mask"), allows=False)
        reads = PathRules((*self._reads, *masked))
        variables = VariableRules((*self._removed, *self._variables("mask")))
        yield ToolLimit(
            "shell's view", "read", AccessRules((reads, *self._home_block()), variables)
        )
        closed = [*self._settings.texts("sandbox", "filesystem", "denyWrite"), *self._newer("deny")]
        denies = (*self._paths(closed, allows=False), *self._permissions.denied_paths("Edit"))
        yield ToolLimit(
            "shell", "write", AccessRules((paths.only(self.writable), PathRules(denies)))
        )

    def editors_limit(self) -> ToolLimit:
        rules = [PathRules(tuple(self._permissions.denied_paths("Edit")))]
        if self._settings.is_on_anywhere(*BLOCK_WRITES):
            rules.append(paths.only(paths.opened(self._machine, self.folders)))
        return ToolLimit("file tools", "write", AccessRules(tuple(rules)))

    def paths_of(self, layer: Settings, written: str, allows: bool) -> list[PathRule]:
        written = written[1:] if written.startswith("//") else written
        return paths.path_rules(self._machine, written, self._settings.anchor(layer), allows)

    def _paths(self, listed: list[tuple[Settings, str]], allows: bool) -> list[PathRule]:
        return [rule for layer, written in listed for rule in self.paths_of(layer, written, allows)]

    def _newer(self, name: str, *accesses: str | None) -> list[tuple[Settings, str]]:
        at = ("sandbox", "filesystem", name)
        layers = self._settings
        return [(layer, path) for layer in layers for path in entries(layer, at, "path", *accesses)]

    def _home_block(self) -> Iterator[PathRules]:
        """The block on reads closes home, and reopens git's configuration and Claude Code's own."""
        if self._blocks_home:
            rules = (
                *paths.path_rules(self._machine, "~", os.sep, allows=False),
                *paths.opened(self._machine, home.open_to_commands(self._settings)),
                *(rule for rule in self._reads if rule.allows),
            )
            yield PathRules(rules, "any-allow")

    def _variables(self, mode: str) -> tuple[str, ...]:
        return tuple(sorted({name for _, name in self._credentials("envVars", "name", mode)}))

    def _credentials(self, kind: str, field: str, mode: str) -> list[tuple[Settings, str]]:
        at = ("sandbox", "credentials", kind)
        found = []
        for layer in self._settings:
            for entry in layer.get(list, *at):
                if not (isinstance(entry, dict) and isinstance(entry.get(field), str)):
                    layer.fail(f"each entry of `{'.'.join(at)}` needs `{field}` and `mode`", *at)
                if entry.get("mode") == mode:
                    found.append((layer, entry[field]))
        return found
