"""Paths on a file system that ignores letter case, as those of macOS and Windows usually do.

The file system is asked, and not the platform: a Mac's volume may heed case, and Linux mounts
drives that do not.
"""

import functools
import os
import unicodedata

from roomscan.system.ancestry import with_folders


def real_path(path: str | os.PathLike[str]) -> str:
    """The one name of a file, by which paths are compared: no links, and spelt as on disk.

    `os.path.realpath` keeps the letter case that it is given, except on Windows.
    """
    return as_on_disk(os.path.realpath(path))


def as_on_disk(path: str) -> str:
    """An absolute path with each name spelt as its folder lists it. Links stay."""
    *below_the_root, result = with_folders(path)
    for name in map(os.path.basename, reversed(below_the_root)):
        result = os.path.join(result, _listed_as(result, name))
    return result


def folded(path: str) -> str:
    """Equal for all spellings of one path. A Mac also takes `é` and `e` with an accent as one."""
    return unicodedata.normalize("NFC", path.casefold())


def is_ignored_in(folder: str | None) -> bool:
    """Whether names in a folder are found in any letter case.

    One that is missing, closed or empty is taken to be like the folder above it.
    """
    for each in with_folders(folder) if folder else ():
        for name in (names := _names_in(each)):
            other = name.swapcase()
            if name.isascii() and other != name:
                return other not in names and os.path.lexists(os.path.join(each, other))
    return False


def _listed_as(folder: str, name: str) -> str:
    other = name.swapcase()
    # A plain name that is not found in the other case too is spelt right, and saves a listing.
    if name.isascii() and (other == name or not os.path.lexists(os.path.join(folder, other))):
        return name
    names = _names_in(folder)
    if name in names or not os.path.lexists(os.path.join(folder, name)):
        return name
    return next((each for each in names if folded(each) == folded(name)), name)


def _names_in(folder: str) -> frozenset[str]:
    try:
        status = os.stat(folder)
        return _listing(folder, status.st_ino, status.st_mtime_ns)
    except (OSError, ValueError):
        return frozenset()


@functools.lru_cache(maxsize=256)
def _listing(folder: str, _inode: int, _changed_ns: int) -> frozenset[str]:
    """The further arguments void an entry once the folder has changed."""
    return frozenset(os.listdir(folder))
