"""Writes a file whole, or leaves it as it was."""

import contextlib
import errno
import os
import stat
import sys
from pathlib import Path


def check_writable(path: Path) -> None:
    """Renaming over a read-only file would succeed, and so would anything for root."""
    exists = path.exists()
    nearest = path if exists else next(each for each in path.resolve().parents if each.exists())
    if not os.access(nearest, os.W_OK) or (exists and not path.stat().st_mode & 0o222):
        raise PermissionError(errno.EACCES, "it is read-only")


def replace(path: Path, data: bytes, drafts: Path | None = None) -> None:
    """Keeps the file's mode and owner, and a link that leads to it.

    The new file is first written in `drafts`, a folder on the same file system; or else beside it.
    """
    check_writable(path)
    path = path.resolve()
    draft = (drafts or path.parent) / f".{path.name}.{os.urandom(4).hex()}"
    try:
        with draft.open("xb") as file:
            with contextlib.suppress(FileNotFoundError):
                _take_rights(draft, path.stat())
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _take_rights(draft: Path, old: os.stat_result) -> None:
    draft.chmod(stat.S_IMODE(old.st_mode))
    if sys.platform != "win32":
        with contextlib.suppress(PermissionError):  # only root can give a file away
            os.chown(draft, old.st_uid, old.st_gid)
