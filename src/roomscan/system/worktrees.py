"""Which repository a linked worktree belongs to."""

import os

from roomscan.system import shares
from roomscan.system.files import read_small
from roomscan.system.git import enclosing_repository
from roomscan.system.letter_case import real_path

_LONGEST_PATH = 4096


def linked_folder(top: str) -> str | None:
    """The git folder that the `.git` file of a worktree or submodule names."""
    return _named_in(top, ".git", b"gitdir: ")


def common_folder(top: str) -> str | None:
    """The git folder that a linked worktree shares with the others; None for any other folder."""
    own = linked_folder(top)
    return own and _named_in(own, "commondir")


def main_checkout(top: str) -> str:
    common = common_folder(top)
    return os.path.dirname(common) if common and os.path.basename(common) == ".git" else top


def in_main_checkout(folder: str) -> str | None:
    """For a folder of a linked worktree, the same folder of the main checkout.

    Anyone who can write a folder can give it a `.git` file, so the repository must name it too.
    """
    top = enclosing_repository(folder)
    own = linked_folder(top) if top else None
    if not (top and own) or (main := main_checkout(top)) == top:
        return None
    is_recorded = os.path.dirname(own) == os.path.join(main, ".git", "worktrees")
    if not is_recorded or _named_in(own, "gitdir") != os.path.join(top, ".git"):
        return None
    return os.path.normpath(os.path.join(main, os.path.relpath(folder, top)))


def _named_in(folder: str, file: str, prefix: bytes = b"") -> str | None:
    text = read_small(os.path.join(folder, file), _LONGEST_PATH).rstrip(b"\r\n")
    if not text or not text.startswith(prefix) or b"\0" in text:
        return None
    named = os.path.join(folder, os.fsdecode(text.removeprefix(prefix)))
    return real_path(shares.kept_away(named, folder))
