"""Git's records of linked worktrees, each of which holds a HEAD, an index and a reflog.

Git takes a worktree that it cannot see for a deleted one, and removes its record unasked.
"""

import contextlib
import glob
import os
from collections.abc import Iterable


def recorded(git_folders: Iterable[str]) -> dict[str, str]:
    """By the folder of its record, the path of each linked worktree."""
    found = {}
    for folder in git_folders:
        for record in glob.glob(os.path.join(glob.escape(folder), "worktrees", "*")):
            with contextlib.suppress(OSError):
                # The room can write here, and a FIFO would never answer.
                if os.path.isfile(pointer := os.path.join(record, "gitdir")):
                    with open(pointer, "rb") as file:
                        marker = os.path.join(record, os.fsdecode(file.readline(4096).strip()))
                    found[record] = os.path.dirname(os.path.normpath(marker))
    return found
