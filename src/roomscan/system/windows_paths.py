"""The ways in which people spell a path on Windows."""

import os
import re

# Git Bash, MSYS2 and Cygwin spell `D:\x` as `/d/x`, `//d/x` or `/cygdrive/d/x`.
_DRIVE_AS_FOLDER = re.compile(r"(?:/|(?:/proc)?/cygdrive)?/([A-Za-z])(?:/+|\Z)")
# `\\?\D:\x` and `\\.\D:\x` are `D:\x` too.
_DRIVE = re.compile(r"(?:[\\/]{2}[?.][\\/])?([A-Za-z]):")


def from_git_bash(path: str) -> str:
    """`D:/x` for `/d/x`, and any other path as it is.

    A native program takes `/d/x` for a path on the current drive, so it stays if only that exists.
    """
    drive = _DRIVE_AS_FOLDER.match(path)
    if drive is None:
        return path
    on_drive = f"{drive[1]}:/{path[drive.end() :]}"
    is_native = (
        not path.startswith("//") and not os.path.lexists(on_drive) and os.path.lexists(path)
    )
    return path if is_native else on_drive


def with_plain_drive(path: str) -> str:
    """The path with its drive spelt as a resolved path has it: `D:`."""
    drive = _DRIVE.match(path)
    return f"{drive[1].upper()}:{path[drive.end() :]}" if drive else path


def in_list(paths: str) -> list[str]:
    """The items of a list of paths. Windows parts them with `;`, and Git Bash with `:`."""
    return re.findall(r"(?:(?:[\\/]{2}[?.][\\/])?[A-Za-z]:(?=[\\/]))?[^;:]+", paths)
