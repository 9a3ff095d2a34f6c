"""Locks that the system itself ends when their holder dies, however it dies."""

import contextlib
import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path

_RETRY_SECONDS = 0.05


@contextlib.contextmanager
def folder_lock(folder: Path | str, wait_seconds: float) -> Iterator[None]:
    """Raises TimeoutError if another holds the lock for longer than `wait_seconds`."""
    if sys.platform == "win32":
        import filelock

        # Windows cannot lock a folder. It deletes nothing on a kill, so the file lies elsewhere.
        with filelock.FileLock(_lock_file_for(folder), timeout=wait_seconds):
            yield
    else:
        # The lock is on the folder itself, so there is no lock file for git to see.
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
        try:
            deadline = time.monotonic() + wait_seconds
            while not _try_to_lock(descriptor):
                if time.monotonic() >= deadline:
                    raise TimeoutError
                time.sleep(_RETRY_SECONDS)
            yield
        finally:
            os.close(descriptor)


def _try_to_lock(descriptor: int) -> bool:
    if sys.platform == "win32":
        raise NotImplementedError("Windows has no flock")
    import fcntl

    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _lock_file_for(folder: Path | str) -> Path:
    """A file in the user's own temporary folder."""
    import tempfile

    status = os.stat(folder)
    return Path(tempfile.gettempdir(), f"roomscan-{status.st_dev}-{status.st_ino}.lock")
