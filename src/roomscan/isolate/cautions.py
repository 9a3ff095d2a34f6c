"""Grants that a pass leaves with no key, where the user has another that could stand in."""

from collections.abc import Iterator

from roomscan.link.scene import Scene
from roomscan.model import UNKNOWN, Key

_MOST_OFFERED = 3


def unmatched_grants(scene: Scene) -> Iterator[str]:
    """A sentence for each. A teammate's kube user or profile often has another name."""
    granted = {key for standing in scene.audited for key in standing.granted}
    matches = [match for standing in scene.audited for match in standing.matches]
    # A key that the user has granted in a file of their own stands in for the team's.
    served = {(grant.service, grant.declared.path) for grant, keys in matches if keys}
    for grant, keys in matches:
        has_stand_in = any(
            service == grant.service and file != grant.declared.path for service, file in served
        )
        if keys or grant.optional or has_stand_in:
            continue
        own = [
            key
            for key in scene.keys.values()
            if key.service == grant.service != UNKNOWN and key.sure and not key.expired
            if key.id not in granted and key.locations[0].zone != "tree"
        ]
        lacking = f"The grant of {grant.label} ({grant.declared}) matches no key of yours"
        if own:
            yield f"{lacking}; if it means {_offers(own)}."
        else:
            yield f"{lacking}; log in or set it outside the room, and start again."


def _offers(keys: list[Key]) -> str:
    def name(key: Key) -> str:
        return f"the {key.label} at {key.host}" if key.host else f"the {key.label}"

    offers = [f"{name(key)}, run `roomscan grant --local {key.id}`" for key in keys[:_MOST_OFFERED]]
    if len(keys) > _MOST_OFFERED:
        offers.append("another, see `roomscan keys`")
    return "; if ".join(offers)
