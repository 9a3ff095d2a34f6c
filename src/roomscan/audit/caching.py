"""Decides whether an audit uses the cache, and lends the cache to an audit in another process."""

import contextlib
import os
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from roomscan.audit.inputs import StrPath
from roomscan.keys.scan.cache import Cache
from roomscan.system import cache_folder, installation
from roomscan.system.ancestry import with_folders
from roomscan.system.cache_folder import Storage
from roomscan.system.letter_case import real_path
from roomscan.system.machine import Machine


def storage_for(folder: StrPath | None, machine: Machine, destructive: bool) -> Storage | None:
    """None if the audit must rest on the files alone, or an agent works where the cache lies."""
    if folder is None or destructive:
        return None
    real = real_path(folder)
    # A link in the tree could be turned to another folder.
    on_the_way = map(real_path, with_folders(os.path.abspath(folder)))
    if any(map(machine.in_tree, on_the_way)):
        return None
    return cache_folder.prepared(real)


@contextlib.contextmanager
def opened(
    given: StrPath | Storage | None, machine: Machine, destructive: bool
) -> Iterator[Cache | None]:
    """The cache for one audit. Only an audit that finishes knows which entries are stale."""
    if isinstance(given, str | os.PathLike):
        given = storage_for(given, machine, destructive)
    if given is None or destructive or (build := installation.identity()) is None:
        yield None
        return
    cache = Cache(given, build)
    yield cache
    cache.finish()


class StorageCall(NamedTuple):
    """A `BorrowedStorage`'s request to the process that has the folder."""

    method: str
    arguments: tuple[object, ...]

    def answer(self, storage: Storage) -> object:
        return getattr(storage, self.method)(*self.arguments)


class BorrowedStorage:
    """For the audit inside the isolated room, where the folder cannot be seen.

    The lender must stop answering before the command starts.
    """

    folder = None

    def __init__(self, ask: Callable[[StorageCall], Any]) -> None:
        """`ask` sends a call to the lender, and returns its answer."""
        self._ask = ask

    def load(self, name: str) -> bytes:
        content: bytes = self._ask(StorageCall("load", (name,)))
        return content

    def append(self, name: str, data: bytes) -> None:
        self._ask(StorageCall("append", (name, data)))

    def replace(self, name: str, data: bytes) -> None:
        self._ask(StorageCall("replace", (name, data)))

    def trim(self) -> None:
        self._ask(StorageCall("trim", ()))

    def locate(self, value: bytes, file: str) -> tuple[int, ...] | None:
        place: tuple[int, ...] | None = self._ask(StorageCall("locate", (value, file)))
        return place
