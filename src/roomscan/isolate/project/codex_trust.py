"""Keeps Codex's answer to "trust this folder", which it saves in its own settings."""

import contextlib
import os
from pathlib import Path

import tomli

from roomscan.agents.runtimes import Runtime
from roomscan.isolate.mounts import Mount, Mounts
from roomscan.isolate.project import folder
from roomscan.isolate.project.private import read_from_room
from roomscan.isolate.repository import text_of
from roomscan.system.letter_case import real_path
from roomscan.system.machine import Machine


class CodexTrust:
    """Only a yes is kept, and nothing else of what the room writes into those settings."""

    def __init__(self, state: Path, machine: Machine, mounts: Mounts, may_ask: bool) -> None:
        """Adds an earlier yes to the room's settings. With none, `may_ask` makes them a copy."""
        self._record = state / "codex-trust.json"
        self._projects = {machine.tree, folder.top_of(machine)}
        self.place: str | None = None  # None: the room's settings are read-only
        file = Runtime("codex").locate(machine, "user_settings")
        if file is None or mounts.shows(os.path.dirname(real := real_path(file))):
            return
        copy = mounts.content_at(real)
        text = text_of(real) if copy is None else copy.decode()
        if self._levels(text):
            return  # the user has answered outside
        if trusted := folder.load(self._record).keys() & self._projects:
            mounts.put(file, Mount("fixed", content=_trusting(text, trusted).encode()))
        elif may_ask:
            mounts.scratch(real, text.encode())
            self.place = real

    def _levels(self, text: str) -> dict[str, object]:
        """By folder, the answers for this project in the text of Codex's settings."""
        projects = tomli.loads(text).get("projects", {})
        levels = {path: projects.get(path, {}).get("trust_level") for path in self._projects}
        return {path: level for path, level in levels.items() if level}

    def save(self, descriptor: int) -> None:
        """`descriptor` is that of the copy's folder, whose content is the command's to forge."""
        with contextlib.suppress(OSError, ValueError, TypeError, AttributeError, RecursionError):
            levels = self._levels(read_from_room(self.place or "", descriptor).decode())
            trusted = {path: True for path, level in levels.items() if level == "trusted"}
            folder.save(self._record, folder.load(self._record) | trusted)


def _trusting(text: str, folders: set[str]) -> str:
    import tomlkit

    settings = tomlkit.parse(text)
    for path in sorted(folders):
        settings.setdefault("projects", {}).setdefault(path, {})["trust_level"] = "trusted"
    return tomlkit.dumps(settings)
