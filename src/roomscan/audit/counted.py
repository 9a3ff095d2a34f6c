"""What goes unread and is no likely place for a key: a blind spot only with --destructive."""

from roomscan.keys.scan.scanned import Scanned
from roomscan.model import Skipped
from roomscan.model.coverage import PRIVATE
from roomscan.room import privacy

_LABELS = {
    privacy.POSSIBLE_STORE: PRIVATE,
    "shallow": "history before a shallow clone",
    "partial-clone": "history that a partial clone lacks",
    "packed-history": "packed git history",
    "large-possible-store": "too large to parse as a store",
}


def counted(scanned: Scanned) -> Scanned:
    """The same, with those blind spots turned into counts."""
    spots = dict.fromkeys(scanned.blind_spots)
    skipped = (
        Skipped(_LABELS[spot.cause.code], spot.path) for spot in spots if spot.cause.code in _LABELS
    )
    # The sweep has counted a folder that privacy protection closes, if it came upon it too.
    private = {each for each in scanned.skipped if each.kind == PRIVATE}
    return scanned._replace(
        blind_spots=tuple(spot for spot in spots if spot.cause.code not in _LABELS),
        skipped=(*scanned.skipped, *(each for each in skipped if each not in private)),
    )
