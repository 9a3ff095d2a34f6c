r"""Keeps network shares from being opened.

Windows answers any question about `\\host\share\x`, even whether it exists, by logging in to that
host as the user, and a stranger's file may name any host. So such a path is swapped for a stand-in
as soon as it is read: the same path on a drive that cannot exist. No later code can then reach the
host by mistake, and code that meets a stand-in where keys may lie reports a blind spot.
"""

import os
import re
import sys

from roomscan.model import BlindSpot, because
from roomscan.system.ancestry import with_folders

_IS_WINDOWS = sys.platform == "win32"
_NO_DRIVE = f"#:{os.sep}"
_MOST_LINKS = 63  # that Windows follows in one path
# Matched against a path with `/` alone: `//host/share`, `//?/UNC/host/share` or `/??/UNC/...`.
_LEAVES_THE_DRIVES = re.compile(r"(?i)(?:(?://[?.]|/\?\?)/UNC/++|//++|/(?=\?\?/))(?=[^/])")
_LOCAL_DEVICE = re.compile(r"(?i)//[?.]/(?:[a-z]:|pipe/|volume\{)(?!.*\.\.)")


def kept_away(path: str, *in_use: str | None) -> str:
    """The path; or a stand-in if it is on a share, or a link on its way leads to one.

    A share that holds a path of `in_use`, such as the tree, is the user's own choice and is opened.
    """
    if not _IS_WINDOWS:
        return path
    own_shares = {_share_of(each).lower() for each in in_use if each}
    reached: str | None = path
    for _ in range(_MOST_LINKS + 1):
        if reached is None:
            break
        share = _share_of(reached)
        if share and share.lower() not in own_shares:
            return _NO_DRIVE + _from_host_on(reached).replace("/", os.sep)
        reached = _past_first_link(reached)
    return path


def is_stand_in(path: str) -> bool:
    return _IS_WINDOWS and path.startswith(_NO_DRIVE)


def shown(stand_in: str) -> str:
    return "//" + stand_in.removeprefix(_NO_DRIVE).replace(os.sep, "/")


def blind_spot(stand_in: str) -> BlindSpot:
    """One for the whole share, since a folder such as APPDATA holds many stores."""
    return BlindSpot(f"//{_share_of(shown(stand_in))}", because("network-share"))


def _from_host_on(path: str) -> str:
    """`host/share/x` for a path on a share, however it is spelt; empty for any other path."""
    path = path.replace("\\", "/")
    start = _LEAVES_THE_DRIVES.match(path)
    return path[start.end() :] if start and not _LOCAL_DEVICE.match(path) else ""


def _share_of(path: str) -> str:
    return "/".join(_from_host_on(path).split("/")[:2])


def _past_first_link(path: str) -> str | None:
    """The path with its outermost link replaced by that link's target; None if it has no link."""
    for each in reversed(list(with_folders(path))):
        try:
            target = os.readlink(each)  # this does not follow the link
        except FileNotFoundError:
            break
        except (OSError, ValueError):
            continue
        return os.path.normpath(os.path.join(os.path.dirname(each), target) + path[len(each) :])
    return None
