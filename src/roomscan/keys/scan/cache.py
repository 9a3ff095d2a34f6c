"""Chooses the cache file that a search may rely on."""

import hashlib
from collections.abc import Iterable
from typing import NamedTuple

from roomscan.keys.detect.strength import is_random
from roomscan.room.memory import Memory
from roomscan.system.cache_folder import Storage


class Sought(NamedTuple):
    """What a search looks for beyond the rules."""

    values: tuple[tuple[str, tuple[str, ...]], ...] = ()  # each with the files that hold it
    names: tuple[str, ...] = ()  # of variables

    def __repr__(self) -> str:
        return f"Sought({len(self.values)} values)"


class Cache:
    """The cache, for one audit."""

    def __init__(self, storage: Storage, installation: str) -> None:
        self._storage = storage
        self._installation = installation
        self._identities: dict[Sought, list[str] | None] = {}
        self._memories: dict[str, Memory] = {}

    def memory(self, part: tuple[str, ...], sought: Sought) -> Memory | None:
        """What is known of one part of the room. None if a sought value cannot be named safely."""
        if sought not in self._identities:
            self._identities[sought] = self._identify_all(sought)
        values = self._identities[sought]
        if values is None:
            return None
        facts = ascii((self._installation, part, values, sorted(sought.names)))
        name = hashlib.sha256(facts.encode()).hexdigest()[:32]
        if name not in self._memories:
            self._memories[name] = Memory(self._storage, name)
        return self._memories[name]

    def _identify_all(self, sought: Sought) -> list[str] | None:
        identities = []
        for value, files in sought.values:
            identity = self._identify(value, files)
            if identity is None:
                return None
            identities.append(identity)
        return sorted(identities)

    def _identify(self, value: str, files: Iterable[str]) -> str | None:
        """A password could be guessed from its hash, so it is named by where it lies."""
        if is_random(value):
            return f"value {value}"
        for file in files:
            if place := self._storage.locate(value.encode(errors="replace"), file):
                return f"place {place}"
        return None

    def finish(self) -> None:
        """Tidy the files that have been used, and let go of what they hold."""
        for memory in self._memories.values():
            memory.compact()
        if any(memory.has_grown for memory in self._memories.values()):
            self._storage.trim()
        self._memories.clear()
