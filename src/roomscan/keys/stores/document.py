"""What a store's parser is given."""

import functools
import os
from collections.abc import Callable
from typing import Any, Literal, TypeVar

from roomscan import rulebook
from roomscan.model import UnreadableError
from roomscan.room.source import Source, id_path, source_at
from roomscan.system.files import read_whole, text_of
from roomscan.system.git import enclosing_repository
from roomscan.system.machine import Machine

T = TypeVar("T")

# The handle of a key that lies inside the entry that runs as it. A grant of that entry, even by
# its file, is no grant of this key.
EMBEDDED = "embedded"


class Surroundings:
    """The rest of the room, as far as a store may look at it or add to it."""

    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.env = machine.env
        self.followed: list[tuple[str, str | None, bool]] = []
        self.remotes: set[tuple[Literal["ssh", "https"], str]] = set()
        self._memory: dict[object, Any] = {}

    def follow_enclosing_repository(self) -> None:
        """Git run in a subfolder uses the keys and remotes of the repository above it."""
        top = enclosing_repository(self.machine.tree)
        if top and top != self.machine.tree:
            marker = os.path.join(top, ".git")
            self.follow(marker, "git-link")
            for name in ("config", "config.worktree"):
                self.follow(os.path.join(marker, name), "git-repository")

    def read(self, path: str | None) -> str | None:
        """Another file's text. One that cannot be read is reported when it is scanned itself."""
        source = None if path is None else source_at(self.machine, path)
        if source is None or source.file is None:
            return None
        try:
            data = read_whole(source.file)
        except UnreadableError:
            return None
        return None if data is None else text_of(data)

    def id_path(self, file: str) -> str:
        return self.machine.from_policy(self.machine.show(file))

    def follow(self, path: str | None, store: str | None = None, live: bool = False) -> None:
        """Have an absolute path scanned too, as the named store if there is one."""
        if path:
            first, *in_second_home = self.machine.in_each_home(path)
            self.followed.append((first, store, live))
            self.followed += ((each, store, False) for each in in_second_home)

    def follow_and_read(self, path: str | None) -> str:
        """The text of a key file that an entry names, which is then scanned too."""
        self.follow(path)
        return self.read(path) or ""

    def once(self, compute: Callable[["Surroundings"], T]) -> T:
        """Work out a fact about the whole room a single time."""
        if compute not in self._memory:
            self._memory[compute] = compute(self)
        result: T = self._memory[compute]
        return result


class Document:
    """One file, taken for one store."""

    def __init__(self, store: str, source: Source, data: bytes | str, room: Surroundings) -> None:
        """A SQLite database that is too large to hold is given by its path."""
        self.store = store
        self.entry: dict[str, Any] = rulebook.tables("stores")[store]
        self.source = source
        self.database = data
        self.data = data if isinstance(data, bytes) else b""
        self.room = room
        # Values that look like keys here and are none.
        self.harmless: set[str] = set(self.entry.get("stock", ()))

    @functools.cached_property
    def text(self) -> str:
        """The content, with no byte order mark and with LF line ends."""
        return text_of(self.data)

    def with_content(self, data: bytes) -> "Document":
        """The same store at the same place, with other content."""
        return Document(self.store, self.source, data, self.room)

    @property
    def id_path(self) -> str:
        return id_path(self.room.machine, self.source)

    def beside(self, name: str, load: Callable[[str], Any]) -> Any:
        """A neighbour's data, or None. A broken one is reported when it is parsed itself."""
        try:
            return load(self.room.read(self.resolve(name)) or "")
        except UnreadableError:
            return None

    def resolve(self, path: str) -> str | None:
        """A path that this file gives; None if it is not on disk, as in an archive or history."""
        source = self.source
        if source.file is None or source.installed or source.member:
            return None
        return self.room.machine.resolve(path, os.path.dirname(source.file))
