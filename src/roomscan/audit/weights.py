"""Adjusts how much each place of a key counts, for the kind of audit that was asked for."""

from roomscan.model import CERTAINTIES, Key, Location


def without_pragmas(key: Key) -> Key:
    locations = (at._replace(weight=at.weight._replace(quieted=False)) for at in key.locations)
    return key._replace(locations=tuple(locations))


def with_history_marked(key: Key) -> Key:
    """For an audit that reads history by default. The places in history come last."""
    in_history = [at for at in key.locations if at.in_history]
    if not in_history:
        return key
    on_disk = [at for at in key.locations if not at.in_history]
    in_tree = [at for at in on_disk if at.zone == "tree"]
    return key._replace(locations=(*on_disk, *(_as_historic(at, in_tree) for at in in_history)))


def _as_historic(old: Location, in_tree: list[Location]) -> Location:
    """A key that is still in the tree is judged by its files there, and not by older versions.

    Those lack a pragma that was added since, and the neighbours that show a key to be local.
    """
    weight = old.weight._replace(historic=True)
    if in_tree:
        weights = [at.weight for at in in_tree]
        weight = weight._replace(
            evidence=min((each.evidence for each in weights), key=CERTAINTIES.index),
            installed=all(each.installed for each in weights),
            quieted=all(each.quieted for each in weights),
            accepted=all(each.accepted for each in weights),
        )
    return old._replace(weight=weight)
