"""Runs a tool where the folders that the room can write are empty.

The text of a command cannot tell every file that it will run: a shell works out paths as it goes.
"""

import os
import stat

from roomscan.isolate import bubblewrap
from roomscan.isolate.fresh.provision import Command
from roomscan.isolate.mounts import Mounts
from roomscan.system.files import is_under
from roomscan.system.letter_case import real_path

_SNAP = "/usr/bin/snap"  # every snap's command is a link to it


def covered(command: Command, mounts: Mounts) -> Command:
    """The command, to be started through bubblewrap. All else of the machine stays as it is."""
    if _needs_privileges(command.words[0]):
        return command
    words = [bubblewrap.find(mounts), *bubblewrap.user_namespace(), "--dev-bind", os.sep, os.sep]
    writable = {mount.source for _, mount in mounts.in_order() if mount.kind == "write"}
    for path in sorted(writable):
        if not any(is_under(path, other) for other in writable - {path}):
            words += ["--tmpfs", path] if os.path.isdir(path) else ["--ro-bind", os.devnull, path]
    return command._replace(launcher=(*words, "--chdir", os.sep, "--"))


def _needs_privileges(program: str) -> bool:
    """Whether it works only as another user or group, which bubblewrap does not allow."""
    is_set_id = os.stat(program).st_mode & (stat.S_ISUID | stat.S_ISGID)
    return bool(is_set_id) or real_path(program) == _SNAP
