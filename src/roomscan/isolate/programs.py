"""Finds the system's programs that build the room. None may be one that an agent can replace."""

import os
import shutil

from roomscan.isolate.mounts import Mounts


def trusted_path(folders: str, mounts: Mounts) -> str:
    """A search path without the folders that an agent can write."""
    return os.pathsep.join(
        folder
        for folder in folders.split(os.pathsep)
        if os.path.isabs(folder) and not mounts.is_writable(folder)
    )


def find(name: str, mounts: Mounts, *also_in: str) -> str | None:
    """The program's path, from PATH or else from the folders `also_in`."""
    folders = os.pathsep.join([os.environ.get("PATH", os.defpath), *also_in])
    program = shutil.which(name, path=trusted_path(folders, mounts))
    if program is None or mounts.is_writable(program):
        return None
    return program
