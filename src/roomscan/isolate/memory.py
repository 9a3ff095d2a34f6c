"""Files that never touch the disk, for the copies of keys that go into the room."""

import contextlib
import glob
import os
import shutil
import signal
import tempfile
from collections.abc import Iterator
from typing import BinaryIO

from roomscan.model import InputError
from roomscan.system.ancestry import with_folders
from roomscan.system.letter_case import real_path
from roomscan.system.locks import folder_lock

_SHARED_MEMORY = "/dev/shm"
_PREFIX = "roomscan-"
_COPY_PREFIX = "copy-"
_ENDING_SIGNALS = (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM)


class MemoryFolder:
    """A private folder in memory. A file that is open or mounted outlives it."""

    def __init__(self, path: str) -> None:
        self._path = path

    def named_file(self, content: bytes, mode: int = 0o600) -> str:
        """The path of a new file. Unlike a descriptor, it counts against no `ulimit -n`."""
        descriptor, path = tempfile.mkstemp(prefix=_COPY_PREFIX, dir=self._path)
        with open(descriptor, "wb") as file:
            file.write(content)
            os.fchmod(descriptor, mode)
        return path

    def open_file(self, content: bytes = b"") -> BinaryIO:
        """A new file with no name, open at its start."""
        path = self.named_file(content)
        file = open(path, "r+b")  # noqa: SIM115 (the caller closes it)
        os.unlink(path)
        return file


@contextlib.contextmanager
def folder() -> Iterator[MemoryFolder]:
    """Raises InputError where the system's shared memory is missing, or is really a disk."""
    if _file_system_at(real_path(_SHARED_MEMORY)) not in ("tmpfs", "devtmpfs", "ramfs"):
        raise InputError(
            f"--isolate keeps its copies of keys in memory, and {_SHARED_MEMORY} is not; "
            "mount a tmpfs there"
        )
    _remove_abandoned()
    with (
        tempfile.TemporaryDirectory(prefix=_PREFIX, dir=_SHARED_MEMORY) as path,
        folder_lock(path, wait_seconds=0),  # marks it as in use while this process lives
        _removed_on_signal(path),
    ):
        yield MemoryFolder(path)


def _remove_abandoned() -> None:
    """Removes the copies of this user's runs that were killed while they built a room."""
    for path in glob.glob(os.path.join(_SHARED_MEMORY, f"{_PREFIX}????????")):
        with contextlib.suppress(OSError):
            # An empty folder may be a new one, which its owner is about to lock.
            names = os.listdir(path) if os.lstat(path).st_uid == os.geteuid() else []
            if names and all(name.startswith(_COPY_PREFIX) for name in names):
                with folder_lock(path, wait_seconds=0):
                    shutil.rmtree(path)


@contextlib.contextmanager
def _removed_on_signal(path: str) -> Iterator[None]:
    """A signal that ends this process would otherwise leave the copies behind."""

    def remove_and_die(number: int, _: object) -> None:
        shutil.rmtree(path, ignore_errors=True)
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    fatal = [each for each in _ENDING_SIGNALS if signal.getsignal(each) == signal.SIG_DFL]
    for number in fatal:
        signal.signal(number, remove_and_die)
    try:
        yield
    finally:
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)


def _file_system_at(path: str) -> str | None:
    with open("/proc/self/mounts", errors="replace") as table:
        rows = [line.split() for line in table]
    # A later mount lies over an earlier one.
    kinds = {row[1]: row[2] for row in rows}
    return next((kinds[each] for each in with_folders(path) if each in kinds), None)
