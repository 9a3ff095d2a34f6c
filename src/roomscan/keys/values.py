"""The values of keys that one audit found, for another audit to look for."""

from collections.abc import Iterable, Iterator

from roomscan.keys.detect import passes
from roomscan.keys.detect.strength import is_random
from roomscan.keys.found import Evidence, Found
from roomscan.keys.scan.searching import Seen
from roomscan.model import Location


class KeyValues:
    """Holds secrets, so other stages may only pass it on. It can be pickled, and shows none."""

    def __init__(self, seen: Iterable[Seen] = ()) -> None:
        self._seen = tuple(seen)

    def at(self, locations: Iterable[Location]) -> "KeyValues":
        """Only the values that lie at these places."""
        places = {(at.path, at.line) for at in locations}
        return KeyValues(
            (source, found)
            for source, found in self._seen
            if (source.path, found.position.line) in places or (source.path, None) in places
        )

    def without_a_shape(self) -> Iterator[Seen]:
        """Each value that the rules would not know alone, such as half of an AWS key pair."""
        for source, found in self._seen:
            for value in _secret_values(found):
                finds = passes.in_text(source, value)
                if all(each.evidence is not Evidence.SHAPE for each in finds):
                    yield source, found._replace(secret=value)


def _secret_values(found: Found) -> Iterator[str]:
    """The secret, and those of its other parts that are generated and are not its public id."""
    secret = found.secret or ""
    if secret:
        yield secret
    yield from (part for part in found.parts if is_random(part) and not secret.startswith(part))


NO_VALUES = KeyValues()
