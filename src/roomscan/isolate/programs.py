"""Finds the system's programs that build the room. None may be one that an agent can replace."""

import os
import shutil

from roomscan.isolate.mounts import Mounts


def trusted_path(folders: str, mounts: Mounts) -> str:
    """A search path without the folders that an agent can write, or that are the repository's."""
    absolute = filter(os.path.isabs, folders.split(os.pathsep))
    return os.pathsep.join(filter(mounts.is_trusted, absolute))


def find(name: str, mounts: Mounts, *also_in: str) -> str | None:
    """The program's path, from PATH or else from the folders `also_in`."""
    folders = os.pathsep.join([os.environ.get("PATH", os.defpath), *also_in])
    program = shutil.which(name, path=trusted_path(folders, mounts))
    if program is None or not mounts.is_trusted(program):
        return None
    return program
