"""Looks programs up on a search path.

`shutil.which` is of no use for that: on Windows it tries the current folder first, whatever path it
is given, and the current folder is usually the audited tree.
"""

import os
import sys
from collections.abc import Iterator

from roomscan.system.files import is_under
from roomscan.system.letter_case import real_path

BATCH_ENDINGS = (".bat", ".cmd")
_WINDOWS_ENDINGS = (".com", ".exe", *BATCH_ENDINGS)


def on_path(name: str, search_path: str) -> Iterator[str]:
    """Each program of this name in the search path's absolute folders, in their order."""
    folders = (folder.strip('"') for folder in search_path.split(os.pathsep))
    for folder in filter(os.path.isabs, folders):
        yield from at(os.path.join(folder, name))


def at(path: str) -> Iterator[str]:
    """The programs that a path stands for. On Windows it may lack its ending."""
    endings: tuple[str, ...] = ("",)
    if sys.platform == "win32" and not path.lower().endswith(_WINDOWS_ENDINGS):
        endings = _WINDOWS_ENDINGS
    for file in (path + ending for ending in endings):
        if os.path.isfile(file) and os.access(file, os.X_OK):
            yield file


def outside(tree: str, name: str, search_path: str) -> str | None:
    """The first program of this name that neither lies in the tree nor is a link into it."""
    for program in on_path(name, search_path):
        places = (program, os.path.dirname(program))
        if not any(is_under(real_path(place), tree) for place in places):
            return program
    return None
