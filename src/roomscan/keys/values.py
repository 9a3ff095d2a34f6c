"""The values of keys that one audit found, to be kept from the isolated room."""

import functools
from collections import defaultdict
from collections.abc import Iterable, Iterator

from roomscan.keys.detect import granted, passes
from roomscan.keys.detect.named import guessing
from roomscan.keys.detect.strength import Strength, is_random, strength_of
from roomscan.keys.found import Evidence, Found
from roomscan.keys.scan.searching import Seen
from roomscan.model import Location

_Place = tuple[str, str | None, int | None, int | None]  # path, commit, line, column


class KeyValues:
    """Holds secrets, so other stages may only pass it on. It can be pickled, and shows none."""

    def __init__(self, seen: Iterable[Seen] = ()) -> None:
        self._seen = tuple(seen)

    def at(self, locations: Iterable[Location]) -> "KeyValues":
        """Only the values that lie at these places."""
        places = dict.fromkeys(map(_place_of, locations))
        return KeyValues(each for place in places for each in self._by_place.get(place, ()))

    def lies_at(self, location: Location) -> bool:
        return _place_of(location) in self._by_place

    def without(self, other: "KeyValues") -> "KeyValues":
        """Only the keys whose secret is not among the other's values."""
        return KeyValues(each for each in self._seen if each[1].secret not in other.secrets)

    def shared_with(self, other: "KeyValues") -> "KeyValues":
        """Only the keys that have one of the other's values."""
        return KeyValues(
            each for each in self._seen if not other.secrets.isdisjoint(secret_values(each[1]))
        )

    def distinctive(self) -> "KeyValues":
        """Only the keys whose value would not stand in another text by chance."""
        return KeyValues(each for each in self._seen if is_distinctive(each[1].secret or ""))

    def are_in(self, text: str) -> bool:
        return any(holds(text, secret) for secret in self.secrets)

    def without_a_shape(self) -> Iterator[Seen]:
        """Each value that the rules would not know alone, such as half of an AWS key pair."""
        for source, found in self._seen:
            for value in secret_values(found):
                finds = passes.in_text(source, value)
                if all(each.evidence is not Evidence.SHAPE for each in finds):
                    yield source, found._replace(secret=value)

    @property
    def finds(self) -> list[Found]:
        return [found for _, found in self._seen]

    @functools.cached_property
    def secrets(self) -> frozenset[str]:
        return frozenset(value for _, found in self._seen for value in secret_values(found))

    @functools.cached_property
    def distinctive_secrets(self) -> frozenset[str]:
        return frozenset(filter(is_distinctive, self.secrets))

    @functools.cached_property
    def distinctive_bytes(self) -> list[bytes]:
        return sorted(value.encode(errors="replace") for value in self.distinctive_secrets)

    @functools.cached_property
    def _by_place(self) -> dict[_Place, list[Seen]]:
        by_place: dict[_Place, list[Seen]] = defaultdict(list)
        for source, found in self._seen:
            position = found.position
            line, column = (
                (None, None) if source.zone == "env" else (position.line, position.column)
            )
            by_place[source.path, source.commit, line, column].append((source, found))
        return dict(by_place)


def holds(text: str, secret: str) -> bool:
    """Whether the text has a distinctive secret in it, or is a weaker one and nothing else."""
    if text == secret:
        return granted.is_searchable(secret)
    return secret in text and is_distinctive(secret)


def is_distinctive(value: str) -> bool:
    """Whether a text that holds this value surely holds the key."""
    return (
        granted.is_searchable(value)
        and strength_of(value) >= Strength.DOUBTFUL
        and not guessing.is_common(value)
    )


def _place_of(at: Location) -> _Place:
    return at.path, at.commit, at.line, at.column


def secret_values(found: Found) -> Iterator[str]:
    """The secret, and those of its other parts that are generated and are not its public id."""
    secret = found.secret or ""
    if secret:
        yield secret
    yield from (part for part in found.parts if is_random(part) and not secret.startswith(part))


NO_VALUES = KeyValues()
