"""What macOS's privacy protection keeps from the app in which roomscan was started.

macOS refuses such a read with EPERM, where a file's own permissions give EACCES:
https://developer.apple.com/forums/thread/678819. It decides by the app, such as the terminal, so
an agent that is started from the same app is refused too.
"""

import errno

from roomscan.model import BlindSpot, Cause, because
from roomscan.system.files import cause_of
from roomscan.system.machine import Machine

# These are closed until the user opens them, whether or not a store lies in them.
_CLOSED_BY_DEFAULT = (
    "~/Desktop/",
    "~/Documents/",
    "~/Downloads/",
    "~/Library/Containers/",
    "~/Library/Group Containers/",
)
POSSIBLE_STORE = "private-folder"


def is_refusal(machine: Machine, cause: Cause) -> bool:
    """Whether this cause, or the one that it sums up, is the error that the protection gives."""
    refusal = cause_of(PermissionError(errno.EPERM, ""))
    return machine.platform == "darwin" and refusal in (cause, *cause.details)


def at_default_path(machine: Machine, template: str, spot: BlindSpot) -> BlindSpot:
    """The blind spot for a store's default path, marked if it says nothing of that store.

    A path that a variable, a grant or a link leads to is a likely place, and is never marked.
    """
    if template.startswith(_CLOSED_BY_DEFAULT) and is_refusal(machine, spot.cause):
        return spot._replace(cause=because(POSSIBLE_STORE, spot.cause))
    return spot


def unmarked(spot: BlindSpot) -> BlindSpot:
    """The blind spot with the system's own error, from which a stored waiver's id was made."""
    match spot.cause.details:
        case (Cause() as error,) if spot.cause.code == POSSIBLE_STORE:
            return spot._replace(cause=error)
    return spot
