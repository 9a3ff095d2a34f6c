"""What Codex's sandbox lets a command read, write and connect to."""

import functools
import os
from collections.abc import Iterator
from typing import NamedTuple

from roomscan.agents.codex.config import Config
from roomscan.agents.codex.mounts import CodexMounts, NamedRule, as_codex_keeps
from roomscan.agents.coding import paths
from roomscan.agents.coding.layers import has, not_understood
from roomscan.agents.files import Settings
from roomscan.model import AccessRules, BlindSpot, PathRule, PathRules
from roomscan.system.letter_case import real_path
from roomscan.system.machine import Machine

READ_ONLY, WORKSPACE, FULL_ACCESS = ":read-only", ":workspace", ":danger-full-access"
MODES = {"read-only": READ_ONLY, "workspace-write": WORKSPACE, "danger-full-access": FULL_ACCESS}
LEGACY_TABLE = "sandbox_workspace_write"

_SCAN_DEPTH = "glob_scan_max_depth"
_MINIMAL = ("/bin", "/etc", "/lib", "/lib64", "/sbin", "/usr", "/nix/store", "/run/current-system")
_PROFILE_FIELDS = ("description", "extends", "workspace_roots", "filesystem", "network")
_NETWORK_FIELDS = """enabled mode domains unix_sockets dangerously_allow_all_unix_sockets proxy_url
    socks_url enable_socks5 enable_socks5_udp allow_upstream_proxy allow_local_binding
    dangerously_allow_non_loopback_proxy"""


class FilesystemEntry(NamedTuple):
    """One line of a profile's `filesystem` table."""

    layer: Settings
    at: tuple[str, ...]
    access: str
    named: list[NamedRule]

    @property
    def rules(self) -> list[PathRule]:
        return [each.rule for each in self.named]


class CodexSandbox:
    def __init__(self, config: Config) -> None:
        self._config, self._machine = config, config.machine
        self.blind_spots: list[BlindSpot] = []
        # The highest layer that has either decides, and in it `default_permissions` wins.
        selectors = ("default_permissions", "sandbox_mode")
        given = [(layer, name) for layer in config for name in selectors if has(layer, name)]
        self.selecting = given[0][0] if given else None
        selector = given[0][1] if given else "sandbox_mode"
        self.is_legacy = selector == "sandbox_mode"
        self.place = self.selecting.place(selector) if self.selecting else None
        if self.is_legacy:  # a folder with a trust decision is writable
            self.selected = MODES[config.choice(MODES, selector) or "workspace-write"]
        else:
            self.selected = config.get(str, selector) or WORKSPACE
        self.profiles: list[str] = []  # the selected one, then its parents
        self.base = self._follow_parents()
        self._folder_names = [config.found.command.tree, *self._extra_folders()]
        self.folders = [self._machine.tree, *map(real_path, self._folder_names[1:])]
        entries = {entry.at[3:]: entry for name in self.profiles[::-1] for entry in self._of(name)}
        self.entries = list(entries.values())
        depth = self._scan_depth()
        self._rules = paths.in_sandbox(
            rule._replace(depth=depth) if rule.pattern and not rule.allows else rule
            for entry in self.entries
            for rule in entry.rules
        )
        self.denies_reads = any(not rule.allows for rule in self._rules)
        self._writable = paths.opened(self._machine, self.folders if self.base == WORKSPACE else ())
        self._writable += (
            rule for each in self.entries if each.access == "write" for rule in each.rules
        )
        self.writes = [rule.base for rule in self._writable]
        self._mounts = self._mounted() if self._machine.platform == "linux" else None
        if self._mounts:
            self._rules = self._mounts.holding(self._rules)

    @property
    def closes_root(self) -> bool:
        return any(
            entry.at[3:] == (":root",) and entry.access in ("deny", "none")
            for entry in self.entries
        )

    def reads(self, can_ask: bool) -> tuple[PathRules, ...]:
        """What a command may read. It can ask for a path that no rule opens, unless denied."""
        local = map(self._machine.off_shares, self._temporary())
        opened = paths.opened(self._machine, map(real_path, local))
        rules = (*self._rules, *self._writable, *opened)
        by_narrowest = PathRules(rules, "narrowest-deny")
        if self.base or can_ask:
            return (by_narrowest,)
        return by_narrowest, paths.only(rules)

    def names_to_deny(self, written: str) -> list[str]:
        """The entries that together hide a path, which is given as `paths.as_written` has it."""
        real = paths.resolve(self._machine, written)
        names = self._mounts.names_of(real) if self._mounts and real else []
        others = (paths.as_written(self._with_named_home, name) for name in names)
        return list(dict.fromkeys([written, *others]))

    def write_rules(self) -> AccessRules:
        if self.base == FULL_ACCESS:
            return AccessRules()
        others = (rule for each in self.entries if each.access != "write" for rule in each.rules)
        closed = (rule._replace(allows=False) for rule in others)
        return AccessRules((PathRules((paths.EVERYTHING_DENIED, *closed, *self._writable)),))

    def network(self, field: str) -> tuple[str, ...] | None:
        """Where the nearest profile that has this network setting keeps it."""
        places = (("permissions", name, "network", field) for name in self.profiles)
        return next((at for at in places if self._config.deciding(*at)), None)

    @property
    def network_switch(self) -> tuple[str, ...] | None:
        """The setting that lets commands onto the network, if one does."""
        legacy = self.is_legacy and self.base == WORKSPACE
        at = (LEGACY_TABLE, "network_access") if legacy else self.network("enabled")
        return at if at and self._config.get(bool, *at) else None

    def listed(self, table: str, action: str) -> Iterator[tuple[Settings, tuple[str, ...]]]:
        """The domains or sockets to which the profiles give this action."""
        for name in self.profiles:
            at = ("permissions", name, "network", table)
            for item, layer in self._config.table(*at).items():
                if layer.get(str, *at, item) == action:
                    yield layer, (*at, item)

    def sockets(self) -> list[tuple[Settings, tuple[str, ...]]]:
        """The settings that open Unix sockets to a command."""
        at = self.network("dangerously_allow_all_unix_sockets") or ()
        layers = self._config.having(*at) if at else []
        every = [(layer, at) for layer in layers if layer.get(bool, *at)]
        return [*every, *self.listed("unix_sockets", "allow")]

    def _follow_parents(self) -> str | None:
        """The built-in profile at the end of the chain, if there is one."""
        config = self._config
        name: str | None = self.selected
        at: tuple[str, ...] = ("default_permissions",)
        while name and name not in MODES.values():
            if name in self.profiles or not config.deciding("permissions", name):
                cause = "leads round in a circle" if name in self.profiles else "names no profile"
                config.having(*at)[0].fail(f"`{'.'.join(at)}` {cause}", *at)
            self.profiles.append(name)
            table = ("permissions", name)
            self.blind_spots += config.unknown(_PROFILE_FIELDS, table)
            self.blind_spots += config.unknown(_NETWORK_FIELDS.split(), (*table, "network"))
            at = (*table, "extends")
            name = config.get(str, *at)
        return name

    def _scan_depth(self) -> int:
        """How deep Codex scans for the files that a glob denies on Linux; 0 for no limit."""
        for name in self.profiles:
            at = ("permissions", name, "filesystem", _SCAN_DEPTH)
            if layer := self._config.deciding(*at):
                depth = layer.get(dict, *at[:-1])[_SCAN_DEPTH]
                if type(depth) is not int or depth < 1:
                    layer.fail(f"`{_SCAN_DEPTH}` must be a whole number, and at least 1", *at)
                return depth
        return 0

    @functools.cached_property
    def _with_named_home(self) -> Machine:
        """Codex puts $HOME in the place of `~`, and that may lead to home through a link."""
        named = self._config.found.command.env.get("HOME", "")
        if self._machine.platform != "linux" or not os.path.isabs(named):
            return self._machine
        is_home = real_path(named) == self._machine.home
        return self._machine._replace(home=os.path.normpath(named)) if is_home else self._machine

    def _mounted(self) -> CodexMounts:
        named = [each for entry in self.entries for each in entry.named]
        if self.base:
            named.append(NamedRule(PathRule(os.sep, "", allows=True), os.sep))
        if self.base == WORKSPACE:
            for folder in (*self._folder_names, *self._temporary()):
                rule = PathRule(real_path(folder), "", allows=True)
                named.append(NamedRule(rule, as_codex_keeps(folder), writes=True))
        return CodexMounts(named)

    def _temporary(self) -> list[str]:
        return ["/tmp", *self._tmpdir()] if self.base == WORKSPACE else []

    def _tmpdir(self) -> list[str]:
        return list(filter(None, [self._config.found.command.env.get("TMPDIR")]))

    def _extra_folders(self) -> Iterator[str]:
        config, at = self._config, (LEGACY_TABLE, "writable_roots")
        listed = config.having(*at)[:1] if self.is_legacy and self.base == WORKSPACE else []
        written = [(layer, path) for layer in listed for path in layer.texts(*at)]
        for name in self.profiles:
            table = ("permissions", name, "workspace_roots")
            roots = config.table(*table).items()
            written += ((layer, path) for path, layer in roots if layer.get(bool, *table, path))
        command = config.found.command
        written += ((command.layers[0], path) for path in command.folders)
        for layer, path in written:
            if folder := paths.resolve(self._with_named_home, path, layer.folder):
                yield folder

    def _of(self, profile: str) -> Iterator[FilesystemEntry]:
        table = ("permissions", profile, "filesystem")
        for path, layer in self._config.table(*table).items():
            if isinstance(layer.get(dict, *table)[path], dict):
                for below, holder in self._config.table(*table, path).items():
                    yield self._entry(holder, (*table, path, below), below)
            elif path != _SCAN_DEPTH:
                yield self._entry(layer, (*table, path), ".")

    def _entry(self, layer: Settings, at: tuple[str, ...], below: str) -> FilesystemEntry:
        access, path = layer.get(str, *at), at[3]
        if access not in ("read", "write", "deny", "none"):
            layer.fail("a path's access must be one of read, write, deny", *at)
        special = {
            ":root": [os.sep],
            ":minimal": list(_MINIMAL),
            ":tmpdir": self._tmpdir(),
            ":slash_tmp": ["/tmp"],
            ":workspace_roots": self._folder_names,
            ":project_roots": self._folder_names,
        }
        allows = access in ("read", "write")
        if path in special:
            starts = [(below, folder) for folder in special[path]]
        else:
            starts = [(path if below == "." else f"{path}/{below}", layer.folder)]
            if allows and path.startswith(":"):
                self.blind_spots.append(not_understood(layer, *at))
        shown = path if below == "." else f"{path}/{below}"
        named = []
        for written, folder in starts:
            for rule in paths.path_rules(self._machine, written, folder, allows):
                fixed, _ = paths.split_glob(written)
                name = paths.resolve(self._with_named_home, fixed, folder) or rule.base
                if allows and path != ":minimal":  # which mounts /bin as well as /usr/bin
                    name = as_codex_keeps(name)
                named.append(NamedRule(rule._replace(written=shown), name, access == "write"))
        return FilesystemEntry(layer, at, access, named)
