"""Finds Claude Code's settings files, and which of them it loads."""

import glob
import json
import os
from collections.abc import Iterator
from pathlib import PurePath
from typing import NamedTuple

from roomscan.agents.claude_code import RUNTIME, schema
from roomscan.agents.claude_code.flags import ClaudeFlags, read
from roomscan.agents.coding import project_folders
from roomscan.agents.coding.layers import Layers, or_empty
from roomscan.agents.files import Files, Settings
from roomscan.agents.runtimes import system_wide
from roomscan.model import BlindSpot, Place
from roomscan.system.folders import up_to_the_top
from roomscan.system.worktrees import main_checkout

MANAGED_FOLDERS = RUNTIME.paths("system")

_PROJECT_FILE = os.path.normpath(RUNTIME.path("project_settings"))
_LOCAL_FILE = os.path.normpath(RUNTIME.path("local_settings"))
_TABLES = (
    ("permissions",),
    ("sandbox",),
    ("sandbox", "filesystem"),
    ("sandbox", "network"),
    ("sandbox", "credentials"),
)
_LARGEST_FILE = 2 << 20


class Ignored(NamedTuple):
    """A file that Claude Code does not load, though it looks as if it applied."""

    layer: Settings
    reason: str
    faults: list[schema.Path]


def _is_finite(data: object) -> bool:
    try:
        json.dumps(data, allow_nan=False)
    except ValueError:
        return False
    return True


class ClaudeSettings(Layers):
    def __init__(self, files: Files, command: ClaudeFlags, as_written: bool = False) -> None:
        """With `as_written`, the ignored files count too."""
        self.files, self.command, self._as_written = files, command, as_written
        self.machine = machine = files.machine
        self.ignored: list[Ignored] = []
        self._folders = up_to_the_top(machine.tree)
        self._at_launch = machine._replace(env=command.env)
        self.user_folder = self._at_home("folder")
        managed = (self._layer(path) for path in self._managed_paths())
        self.managed = Layers(layer for layer in managed if layer.text)
        self.of_flags = [command.rules, *map(self._checked, command.settings)]
        # What is personal is kept for the main checkout, wherever a session starts.
        self.known_as = list(dict.fromkeys([main_checkout(self._folders[-1]), machine.tree]))
        self.local: list[Settings] = []
        self.project: list[Settings] = []
        self.user: list[Settings] = []
        above: list[Settings] = []
        if command.loads("local"):
            self.local = [self._layer(folder, _LOCAL_FILE) for folder in self.known_as]
        if command.loads("project"):
            self.project = [self._layer(machine.tree, _PROJECT_FILE)]
            above = list(self._above())
        if command.loads("user") and (user_file := self._at_home("user_settings")):
            self.user = [self._layer(user_file)]
        self.of_repository = [*self.local, *self.project]
        if as_written:
            self.of_repository += above
        super().__init__([*self.managed, *self.of_flags, *self.of_repository, *self.user])
        in_use = (layer for layer in (*self.project, *above, *self.local, *self) if layer.text)
        self.declared = Place(next(in_use, next(iter(self.project), command.rules)).shown)

    def anchor(self, layer: Settings) -> str:
        """The folder that a layer's paths start from."""
        if layer in self.local:
            return self.machine.tree
        return os.path.dirname(layer.folder) if layer in self.of_repository else layer.folder

    def unless_locked(self, *lock: str) -> Layers:
        """The layers that count for a list which managed settings may reserve to themselves."""
        return self.managed if self.managed.get(bool, *lock) else self

    def is_on_anywhere(self, *at: str) -> bool:
        return any(layer.get(bool, *at) for layer in self)

    def mcp_servers(self) -> dict[str, tuple[Settings, tuple[str, ...]]]:
        """By name, where each server's entry stands. Of several, the first wins whole."""
        servers: dict[str, tuple[Settings, tuple[str, ...]]] = {}
        for file, at, refused in self._server_lists():
            for name in sorted(file.get(dict, *at).keys() - refused):
                if isinstance(file.get(dict, *at)[name], dict):
                    servers.setdefault(name, (file, (*at, name)))
        return servers

    def user_state(self) -> list[Settings]:
        """~/.claude.json, which has servers and an `env` table; nothing if home is off."""
        state_file = self._at_home("user_state")
        return [self._file(state_file)] if state_file else []

    def server_files(self) -> list[Settings]:
        return [file for file, _ in self.mcp_servers().values()]

    def blind_spots(self) -> Iterator[BlindSpot]:
        for at in ((), *_TABLES):
            yield from self.unknown(schema.names(*at), at)

    def _server_lists(self) -> Iterator[tuple[Settings, tuple[str, ...], set[str]]]:
        """Each table of servers, with the names that are switched off in it."""
        machine, table = self.machine, ("mcpServers",)
        for folder in self.managed_folders():
            yield self._file(folder, *RUNTIME.relative("managed_servers")), table, set()
        yield from ((layer, ("managedMcpServers",), set()) for layer in self.managed)
        yield from ((file, table, set()) for file in reversed(self.command.servers))
        if self.command.keeps_to_own_servers:
            return
        states = self.user_state()
        for state in states:
            for folder in self.known_as:
                yield state, ("projects", folder, *table), set()
        lists = (layer.data.get("disabledMcpjsonServers") for layer in self)
        refused = {str(name) for names in lists if isinstance(names, list) for name in names}
        # It looks in every folder above, even outside the repository.
        outside = map(str, PurePath(self._folders[-1]).parents) if machine.home else ()
        for folder in (*self._folders, *outside):
            yield self._file(folder, RUNTIME.path("project_servers")), table, refused
        yield from ((state, table, set()) for state in states)

    def _at_home(self, name: str) -> str | None:
        """One of the user's own paths; None if the home zone is off."""
        return RUNTIME.locate(self._at_launch, name) if self.machine.home else None

    def _above(self) -> Iterator[Settings]:
        loaded = {layer.file for layer in self.local}
        for folder in project_folders(self.machine)[1:]:
            for name in (_LOCAL_FILE, _PROJECT_FILE):
                layer = self._file(folder, name)
                if layer.text and layer.file not in loaded:
                    reason = f"started in this folder, it does not load {layer.shown}"
                    self.ignored.append(Ignored(layer, reason, []))
                    yield layer

    def _file(self, *parts: str) -> Settings:
        path = os.path.join(*parts).replace("/", os.sep)
        return or_empty(self.files, path, read(self.files, path))

    def _layer(self, *parts: str) -> Settings:
        return self._checked(self._file(*parts))

    def _checked(self, layer: Settings) -> Settings:
        if faults := schema.faults(layer.data):
            # A name below the top may be the user's own, and so a secret.
            known = faults[0] if faults[0][:-1] in _TABLES else faults[0][:1]
            cause = f"`{'.'.join(known)}` is invalid ({layer.place(*faults[0])})"
        elif len(layer.text.encode(errors="replace")) > _LARGEST_FILE:
            cause = "it is larger than 2 MB"
        elif not _is_finite(layer.data):
            cause = "NaN and Infinity are not JSON"
        else:
            return layer
        self.ignored.append(Ignored(layer, f"it ignores all of {layer.shown}, as {cause}", faults))
        return layer if self._as_written else layer.holding({})

    def managed_folders(self) -> list[str]:
        return system_wide(self.machine, MANAGED_FOLDERS)

    def _managed_paths(self) -> Iterator[str]:
        drop_ins, main_file = RUNTIME.relative("managed_drop_ins", "managed_settings")
        for folder in self.managed_folders():
            yield from sorted(glob.glob(os.path.join(glob.escape(folder), drop_ins)), reverse=True)
            yield os.path.join(folder, main_file)
