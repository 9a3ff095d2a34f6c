"""Tells from its status, without reading it, that a file is still the same."""

import os

Stamp = tuple[int, int, int, int, int]

# A kernel's file clock moves in ticks of up to 10 ms, and two writes in one tick get one time.
SETTLING_NS = 50_000_000
# FAT, exFAT, HFS+ and SFTP mounts keep times no finer than this, and some keep no change time.
_COARSE_NS = 10_000_000


def stamp_of(status: os.stat_result) -> Stamp:
    """Device, inode, size, change time and modification time."""
    return status.st_dev, status.st_ino, status.st_size, status.st_ctime_ns, status.st_mtime_ns


def is_settled(status: os.stat_result, now_ns: int) -> bool:
    """Whether any change to the file after `now_ns` is sure to change its stamp."""
    if os.name != "posix":
        return False  # on Windows, st_ctime is the time at which the file was made
    changed = status.st_ctime_ns
    return changed + SETTLING_NS < now_ns and changed % _COARSE_NS != 0
