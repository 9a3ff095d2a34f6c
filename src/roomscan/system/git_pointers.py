"""The paths that git itself opens because a repository's own files name them."""

import os
import re
from collections.abc import Iterator

from roomscan.system import shares
from roomscan.system.files import WHOLE_FILE_LIMIT, read_small

# A remote's address is left out: no command that roomscan runs opens it.
_PATH_SETTING = re.compile(r"(?i)\b(?:path|worktree|\w+file)[ \t]*=[ \t]*(.*)")
_QUOTING = re.compile(r'\\\r?\n|\\(["\\])|"')
_COMMENT = re.compile(r"[ \t]*[#;].*")


def lead_to_a_share(git_folder: str, *in_use: str) -> bool:
    """Whether git would open a network share for this git folder or `.git` file."""
    pending, seen = [git_folder], set()
    while pending:
        path = shares.kept_away(pending.pop(), *in_use)
        if shares.is_stand_in(path):
            return True
        if os.path.exists(path) and (real := os.path.realpath(path)) not in seen:
            seen.add(real)
            pending += _named_by(path)
    return False


def _named_by(path: str) -> Iterator[str]:
    """For a folder, those of its entries that may hold paths; for a file, the paths in it."""
    if os.path.isdir(path):
        names = ("commondir", "config", "config.worktree", "objects", "info/alternates")
        yield from (os.path.normpath(os.path.join(path, name)) for name in names)
        return
    folder, name = os.path.split(path)
    text = read_small(path, WHOLE_FILE_LIMIT).decode(errors="replace")
    if name == "alternates":
        folder = os.path.dirname(folder)  # its paths start at the folder of objects
        named = [_unquoted(line) if line[:1] == '"' else line for line in text.splitlines()]
    elif name == "commondir" or text.startswith("gitdir: "):
        named = [text.removeprefix("gitdir: ").rstrip("\r\n")]
    else:
        values = _PATH_SETTING.findall(_unquoted(text))
        # A `#` starts a comment only outside quotes, so each value counts both ways.
        named = [*values, *(_COMMENT.sub("", value).strip() for value in values)]
    for each in named:
        # Git takes a path that starts with a separator as it is, with no drive put before it.
        yield each if each.startswith(("\\", "/")) else os.path.join(folder, each)


def _unquoted(text: str) -> str:
    return _QUOTING.sub(r"\1", text)
