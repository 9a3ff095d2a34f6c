"""The room's file system, as data."""

import os
from typing import Literal, NamedTuple

from roomscan.system.ancestry import with_folders
from roomscan.system.files import is_under
from roomscan.system.letter_case import is_ignored_in, real_path

# read, write: the path as it is outside. private: an empty folder in memory.
# fixed, scratch: a file in memory, read-only or writable. link: a symbolic link.
# sink: a writable file in memory that lies over one from outside.
Kind = Literal["read", "write", "private", "fixed", "scratch", "sink", "link"]

_MOST_LINKS = 40


class Mount(NamedTuple):
    kind: Kind
    source: str = ""  # a path outside, or a link's text
    content: bytes = b""
    mode: int = 0o600  # of a file in memory

    def __repr__(self) -> str:
        return f"Mount({self.kind!r}, {self.source!r})"


def links_on_way(path: str) -> list[str]:
    """The symbolic links through which an absolute path leads."""
    links: list[str] = []
    reached, pending = os.sep, path.split(os.sep)[::-1]
    while pending and len(links) < _MOST_LINKS:
        step = os.path.normpath(os.path.join(reached, pending.pop()))
        if os.path.islink(step):
            links.append(step)
            target = os.readlink(step)
            pending += target.split(os.sep)[::-1]
            if os.path.isabs(target):
                reached = os.sep
        else:
            reached = step
    return links


class Mounts:
    """The room's mounts, by resolved path. A deeper mount lies over a shallower one."""

    def __init__(self, clone: str) -> None:
        """`clone` is the top of the repository that holds the tree, or else the tree."""
        self._clone = clone
        self._at: dict[str, Mount] = {}
        self._links: set[str] = set()
        self._pinned: set[str] = set()

    def _holder(self, path: str) -> str | None:
        """The deepest mount point at or above a path."""
        return next((each for each in with_folders(path) if each in self._at), None)

    def kind_at(self, path: str) -> Kind | None:
        holder = self._holder(path)
        return self._at[holder].kind if holder else None

    def is_private(self, folder: str) -> bool:
        return self._holder(folder) == folder and self.kind_at(folder) == "private"

    def shows(self, path: str) -> bool:
        """Whether what lies at a resolved path outside can be seen there inside."""
        holder = self._holder(path)
        return holder is not None and self._at[holder].source == holder

    def place_of(self, path: str) -> str | None:
        """Where a path outside appears inside, if it does. A folder may get another name."""
        if self.shows(path):
            return path
        moved = (
            place + path[len(mount.source) :]
            for place, mount in self._at.items()
            if mount.source and mount.source != place and is_under(path, mount.source)
        )
        return next(moved, None)

    def source_of(self, place: str) -> str:
        """The path outside that a path inside stands for: the reverse of `place_of`."""
        for folder in with_folders(place):
            mount = self._at.get(folder)
            if mount and mount.kind in ("read", "write"):
                return mount.source + place[len(folder) :]
        return place

    def content_at(self, path: str) -> bytes | None:
        """The content of the file in memory at a resolved path, or None if there is none."""
        mount = self._at.get(path)
        return mount.content if mount and mount.kind in ("fixed", "scratch", "sink") else None

    def keep_links(self, path: str) -> None:
        """Have a path lead where it does outside."""
        self._links.update(links_on_way(path))

    def put(self, path: str, mount: Mount) -> str:
        """Mount it in place of whatever is at the path. Returns the resolved path."""
        self.keep_links(path)
        real = real_path(path)
        self._at[real] = mount
        return real

    def bind(self, path: str, kind: Literal["read", "write"]) -> str:
        return self.put(path, Mount(kind, real_path(path)))

    def scratch(self, path: str, content: bytes) -> None:
        """Add a file that can be written and renamed over, in a folder that is not let in."""
        folder, name = os.path.split(path)
        if self.kind_at(real := real_path(folder)) is None:
            self.put(folder, Mount("private"))
        self.keep_links(folder)
        self.pin(real)
        self._at[os.path.join(real, name)] = Mount("scratch", content=content)

    def share(self, path: str) -> bool:
        """Let a path in read-only, unless it is in already. Returns whether a mount was added."""
        if not os.path.exists(path):
            return False
        self.keep_links(path)
        real = real_path(path)
        is_new = self.kind_at(real) in (None, "private") and real not in self._at
        if is_new:
            self.bind(real, "read")
        return is_new

    def pin(self, path: str) -> None:
        """Keep a mount from being swapped by renaming a folder above it."""
        self._pinned.add(real_path(path))

    def protect(self, path: str) -> None:
        """Keep what can be seen at a path from being changed or replaced."""
        if os.path.exists(path):
            if self.kind_at(real_path(path)) == "write":
                self.bind(path, "read")
            self.pin(path)

    def is_writable(self, path: str) -> bool:
        """Whether a path, or a link on the way to it, lies in a folder where writes last."""
        places = (real_path(path), *links_on_way(path))
        return any(self.kind_at(each) == "write" for each in places)

    def is_trusted(self, path: str) -> bool:
        """Whether neither the room nor whoever wrote the repository decides what lies at a path."""
        return not (self.is_writable(path) or is_under(real_path(path), self._clone))

    def folder_that_ignores_case(self) -> str | None:
        """A folder from outside in which another spelling of a name would get round its mount.

        Linux ties a mount to one spelling, so `.ENV` may open the file under the mount at `.env`.
        """
        limiting = (path for path, mount in self._at.items() if mount.kind != "write")
        above = {folder for path in limiting for folder in with_folders(os.path.dirname(path))}
        from_outside = (each for each in sorted(above) if self.kind_at(each) in ("read", "write"))
        return next(filter(is_ignored_in, map(self.source_of, from_outside)), None)

    def can_change(self, file: str) -> bool:
        """Whether a file is writable, or has a hard link that might lie in a writable folder."""
        has_other_name = os.path.isfile(file) and os.stat(file).st_nlink > 1
        return self.is_writable(file) or (has_other_name and self.shows(real_path(file)))

    def in_order(self) -> list[tuple[str, Mount]]:
        """Every mount, with those that pin a path or keep a link, parents first."""
        mounts = dict(self._at)
        above_pinned = {each for path in self._pinned for each in with_folders(path)}
        for folder in above_pinned - mounts.keys():
            # The kernel refuses to rename a mount point.
            if (kind := self.kind_at(folder)) in ("write", "private") and os.path.isdir(folder):
                mounts[folder] = Mount(kind, folder)
        for link in self._links - mounts.keys():
            if not self.shows(link):
                mounts[link] = Mount("link", os.readlink(link))
        return sorted(mounts.items(), key=lambda pair: pair[0].split(os.sep))
