"""The user's cache folder: private files of limited size. A failure here only costs time."""

import contextlib
import os
import re
import stat
import sys
import time
from collections.abc import Iterator
from typing import IO, Protocol

from roomscan.model import UnreadableError
from roomscan.system import stamps
from roomscan.system.ancestry import with_folders
from roomscan.system.files import WHOLE_FILE_LIMIT, open_regular

NAME = "roomscan"
SIZE_LIMIT = 256 << 20
# https://bford.info/cachedir/
TAG_FILE, TAG = "CACHEDIR.TAG", b"Signature: 8a477f597d28d172789f06886806bc55"
_UNUSED_SECONDS = 30 * 24 * 3600
_RECORD_FILE = r"[0-9a-f]{32}\.clean"


class Storage(Protocol):
    """Where a cache is kept. A name is 32 hexadecimal digits."""

    @property
    def folder(self) -> str | None:
        """None if the files are with another process, which workers cannot reach."""

    def load(self, name: str) -> bytes: ...

    def append(self, name: str, data: bytes) -> None: ...

    def replace(self, name: str, data: bytes) -> None: ...

    def trim(self) -> None: ...

    def locate(self, value: bytes, file: str) -> tuple[int, ...] | None: ...


def default_folder(home: str) -> str:
    return os.path.join(home, "Library/Caches" if sys.platform == "darwin" else ".cache", NAME)


def holds_only_the_cache(folder: str) -> bool:
    """Whether a folder is roomscan's cache, or has nothing else in it."""
    try:
        names = os.listdir(folder)
    except OSError:
        return False
    if names == [NAME] and not os.path.islink(os.path.join(folder, NAME)):
        return holds_only_the_cache(os.path.join(folder, NAME))
    return all(name == TAG_FILE or re.fullmatch(_RECORD_FILE, name) for name in names)


def prepared(folder: str) -> "CacheFolder | None":
    """The folder, made if need be. None if it cannot be this user's alone."""
    if sys.platform == "win32":
        return None
    try:
        nearest = os.stat(next(filter(os.path.exists, with_folders(folder))))
        # Root must leave nothing in another user's home. Anyone may use a folder such as /tmp.
        if nearest.st_uid != os.geteuid() and not nearest.st_mode & stat.S_ISVTX:
            return None
        os.makedirs(os.path.dirname(folder), 0o700, exist_ok=True)
        os.makedirs(folder, 0o700, exist_ok=True)
        status = os.stat(folder)
    except OSError:
        return None
    if status.st_uid != os.geteuid():
        return None
    cache = CacheFolder(folder)
    # The tag makes backups and the sweep pass over a folder, so one with other files gets none.
    if holds_only_the_cache(folder):
        with contextlib.suppress(OSError):
            if status.st_mode & 0o077:
                os.chmod(folder, status.st_mode & 0o700)
            with cache.open(TAG_FILE, "wb", os.O_EXCL) as tag:
                tag.write(TAG + b"\n")
    return cache


class CacheFolder:
    """Takes no lock: each addition is a single write at the end of a file."""

    def __init__(self, folder: str) -> None:
        self.folder = folder

    @contextlib.contextmanager
    def open(self, file_name: str, mode: str, more_flags: int = 0) -> Iterator[IO[bytes]]:
        """Raises OSError for anything but a plain file that is private to this user."""
        if sys.platform == "win32":
            raise PermissionError  # a file's mode does not tell who can read it there

        def opener(path: str, flags: int) -> int:
            return os.open(path, flags | more_flags | os.O_NOFOLLOW | os.O_NONBLOCK, 0o600)

        path = os.path.join(self.folder, file_name)
        with open(path, mode, buffering=0, opener=opener) as file:
            status = os.fstat(file.fileno())
            is_private = status.st_uid == os.geteuid() and not status.st_mode & 0o077
            if not (is_private and stat.S_ISREG(status.st_mode) and status.st_size <= SIZE_LIMIT):
                os.unlink(path)  # so that the next run can start it anew
                raise PermissionError
            yield file

    def load(self, name: str) -> bytes:
        try:
            with self.open(f"{name}.clean", "rb") as file:
                with contextlib.suppress(OSError):
                    os.utime(file.fileno())  # `trim` goes by this time
                return file.read()
        except OSError:
            return b""

    def append(self, name: str, data: bytes) -> None:
        with contextlib.suppress(OSError), self.open(f"{name}.clean", "ab") as file:
            if file.tell() + len(data) <= SIZE_LIMIT:
                file.write(data)

    def replace(self, name: str, data: bytes) -> None:
        with contextlib.suppress(OSError):
            os.unlink(os.path.join(self.folder, f"{name}.clean"))
        self.append(name, data)

    def trim(self) -> None:
        """Delete the files that were used longest ago, until the rest are within the limits."""
        with contextlib.suppress(OSError), os.scandir(self.folder) as listing:
            files = [
                (entry.stat(follow_symlinks=False), entry.path)
                for entry in listing
                if re.fullmatch(_RECORD_FILE, entry.name)
            ]
            total, oldest = 0, time.time() - _UNUSED_SECONDS
            for status, path in sorted(files, key=lambda each: -each[0].st_mtime):
                total += status.st_size
                if total > SIZE_LIMIT or status.st_mtime < oldest:
                    os.unlink(path)

    def locate(self, value: bytes, file: str) -> tuple[int, ...] | None:
        """A file's stamp, and where in it a value lies: this names the value and hides it.

        None if the file does not hold the value, or could change and keep its stamp.
        """
        now_ns = time.time_ns()
        try:
            descriptor, _ = open_regular(file)
            with open(descriptor, "rb") as opened:
                status = os.fstat(descriptor)
                start = opened.read(WHOLE_FILE_LIMIT).find(value)
        except (OSError, UnreadableError):
            return None
        if start < 0 or not stamps.is_settled(status, now_ns):
            return None
        return *stamps.stamp_of(status), start, start + len(value)
