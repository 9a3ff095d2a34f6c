"""A project's private state: caches and answers that last from one room to the next.

A room can copy any key that it holds into them. So they last only while every such key is still
granted, and each set of agents has its own.
"""

import contextlib
import json
import os
import shutil
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from roomscan import rulebook
from roomscan.agents.runtimes import Runtime
from roomscan.isolate import runtimes
from roomscan.isolate.mounts import Mount, Mounts
from roomscan.isolate.project import folder
from roomscan.system.cache_folder import TAG, TAG_FILE
from roomscan.system.files import is_under
from roomscan.system.letter_case import real_path
from roomscan.system.machine import Machine

_KEYS = "keys.json"
_LARGEST_STATE = 16 << 20


def prepared(
    project: Path, agents: Collection[str], keys: Collection[str], is_in_use: bool
) -> Path:
    """The folder for a room with these keys. `is_in_use` is true while another room runs.

    A running room goes on seeing its folder, which therefore must not pass to a room with more.
    """
    parent = project / "private" / folder.short_hash(sorted(agents))
    own = parent / folder.short_hash(sorted(keys))
    folder.make(parent)
    (parent / TAG_FILE).write_bytes(TAG + b"\n")
    for other in () if is_in_use else set(parent.glob("*/")) - {own, parent / TAG_FILE}:
        held = folder.load(other / _KEYS).get("keys")
        if held is not None and set(held) <= set(keys) and not own.exists():
            other.rename(own)
        else:
            _remove(other)
    folder.save(own / _KEYS, {"keys": sorted(keys)})
    return own


def _remove(top: Path) -> None:
    # Go makes the folders of its module cache read-only.
    for above, names, _ in os.walk(top):
        for path in (os.path.join(above, name) for name in names):
            if not os.path.islink(path):
                with contextlib.suppress(OSError):
                    os.chmod(path, 0o700)
    shutil.rmtree(top, ignore_errors=True)


def mount_caches(state: Path, machine: Machine, mounts: Mounts) -> list[str]:
    """Mounts the state at each cache that the room would hold in memory. Returns those places."""
    places: list[str] = []
    # bubblewrap would make a deeper mount's path in the state, through any link that lies there.
    taken = [path for path, _ in mounts.in_order()]
    for name, templates in rulebook.table("workday")["caches"].items():
        for path in runtimes.expanded(machine, templates):
            real = real_path(path)
            is_free = not any(is_under(each, real) for each in taken)
            if is_free and mounts.kind_at(real) in (None, "private"):
                folder.make(state / name)
                places.append(mounts.put(path, Mount("write", str(state / name))))
                taken.append(real)
    return places


class Answers:
    """What Claude Code asks once, such as whether to trust the folder. Only a yes is kept."""

    def __init__(self, state: Path, machine: Machine, mounts: Mounts) -> None:
        """Adds the earlier answers to the room's copy of Claude Code's state file."""
        self._record = state / "answers.json"
        self._names = rulebook.table("workday")["answers"]
        self._projects = {machine.tree, folder.top_of(machine)}
        self.place: str | None = None  # None: the room has no copy of its own
        file = Runtime("claude-code").locate(machine, "user_state")
        if file is None or mounts.kind_at(real_path(file)) not in ("scratch", "private"):
            return
        self.place = real_path(file)
        if kept := folder.load(self._record):
            copy = json.loads(mounts.content_at(self.place) or b"{}")
            mounts.scratch(self.place, json.dumps(_merged(copy, kept), indent=2).encode())

    def save(self, descriptor: int) -> None:
        """`descriptor` is that of the copy's folder, whose content is the command's to forge."""
        with contextlib.suppress(OSError, ValueError, TypeError, AttributeError, RecursionError):
            state = json.loads(read_from_room(self.place or "", descriptor))
            projects = {
                path: dict(_yeses(state.get("projects", {}).get(path, {}), self._names["project"]))
                for path in self._projects
            }
            answers = {path: given for path, given in projects.items() if given}
            kept = {**dict(_yeses(state, self._names["user"])), "projects": answers}
            folder.save(self._record, kept)


def read_from_room(place: str, folder_descriptor: int) -> bytes:
    """A file's content, through no link that the room may have put there. Raises OSError."""

    def opener(name: str, flags: int) -> int:
        return os.open(name, flags | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=folder_descriptor)

    with open(os.path.basename(place), "rb", opener=opener) as file:
        return file.read(_LARGEST_STATE)


def _yeses(table: dict[str, Any], names: list[str]) -> Iterator[tuple[str, bool]]:
    return ((name, True) for name in names if table.get(name) is True)


def _merged(base: object, added: dict[str, Any]) -> dict[str, Any]:
    merged = dict(base) if isinstance(base, dict) else {}
    for name, value in added.items():
        merged[name] = _merged(merged.get(name), value) if isinstance(value, dict) else value
    return merged
