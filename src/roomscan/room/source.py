"""One thing to read."""

import functools
import itertools
import os
from collections.abc import Iterable, Iterator
from typing import IO, NamedTuple

from roomscan.model import Zone
from roomscan.room import folders
from roomscan.system.git import Git
from roomscan.system.letter_case import as_on_disk, real_path
from roomscan.system.machine import Machine


class BlobOrigin(NamedTuple):
    """The repository that whoever reads a blob asks for it."""

    git: Git
    shown: str


class Source(NamedTuple):
    zone: Zone
    path: str  # as the report shows it
    file: str | None = None  # the resolved path on disk
    installed: bool = False
    store: str | None = None  # the store whose known path this is
    live: bool = False  # its tool reads it: no variable has moved the store elsewhere
    selected_by: tuple[str, ...] = ()  # variables that point to it
    special: bool = False  # a socket, FIFO or device, which must not be read
    swept: bool = False  # only the sweep of the rest of home leads to it
    target: str | None = None  # as shown, where `path` leads if it goes through a link
    again: bool = False  # it is read under another name too, or as another store
    member: str = ""  # for a member of an archive, the end of `path` from its `!` on
    only_if_text: bool = False  # it is counted and not read if it proves to be binary
    # The fields from here on say where the content comes from, and not how it is judged.
    commit: str | None = None
    stream: IO[bytes] | None = None  # for content that is not a file on disk
    blob: BlobOrigin | None = None
    content_id: str | None = None  # equal only for equal content, as a blob's id is
    status: os.stat_result | None = None  # of `file`, if a walk has already asked for it


# So many fields, from the first on, decide with the content whether anything is found.
NAME_FIELDS = Source._fields.index("commit")


@functools.lru_cache(maxsize=4096)  # history asks about each path many times
def is_installed(path: str) -> bool:
    return not folders.package_names().isdisjoint(path.replace("!", "/").split("/"))


def with_markers(sources: Iterable[Source], top: str) -> Iterator[Source]:
    """Files that no walk came to, such as git's, are installed if their folder on disk says so."""

    @functools.cache
    def is_package(folder: str) -> bool:
        return folders.kind_of(os.path.join(top, folder)) in folders.INSTALLED_KINDS

    @functools.lru_cache(maxsize=4096)
    def is_in_package(folder: str) -> bool:
        return any(map(is_package, itertools.accumulate(folder.split("/"), os.path.join)))

    for source in sources:
        folder = source.path.rpartition("/")[0]
        is_marked = not source.installed and is_in_package(folder)
        yield source._replace(installed=True) if is_marked else source


def id_path(machine: Machine, source: Source) -> str:
    """A path that is the same from each folder below the policy, as git's are already."""
    return machine.from_policy(source.path) if source.file and not source.commit else source.path


def source_at(machine: Machine, path: str) -> Source | None:
    """A file that a known path or a pointer leads to; None if it is outside the room."""
    path = machine.off_linked_shares(path)
    file = real_path(path)
    if machine.in_tree(file):
        shown = machine.show(file)
        return Source("tree", shown, file, is_installed(shown))
    if not machine.home:
        return None
    path = as_on_disk(path)
    return Source(
        "home", machine.show(path), file, target=None if file == path else machine.show(file)
    )
