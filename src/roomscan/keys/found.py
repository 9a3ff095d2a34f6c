"""What a detector or store saw, while it still holds the secret."""

import enum
from collections.abc import Callable
from typing import Any, Concatenate, Literal, NamedTuple, ParamSpec

from roomscan.model import Selection, Sign, Target

P = ParamSpec("P")


class Evidence(enum.IntEnum):
    """Why this counts as a key. Where finds disagree, the lowest is believed."""

    SHAPE = 0
    STORE = 1
    NAME = 2
    GUESS = 3


# A store's default entry is in effect unless one of its tool's variables is set.
STORE_DEFAULT = 10


class Lifetime(NamedTuple):
    expires: float | None = None  # seconds since the epoch
    renewable: bool = False
    rotates: bool = False  # short-lived by design, so its id cannot come from its value


class Links(NamedTuple):
    """How a key is tied to other keys and services."""

    family: str | None = None  # keys behind one login make one finding
    opens: tuple[Target, ...] = ()  # beyond its own service
    remotes: Literal["ssh", "https"] | None = None  # opens the hosts of such git remotes
    handles: tuple[str, ...] = ()  # what other keys call it in `via`
    via: tuple[str, ...] = ()  # handles of the keys that it runs as


class Position(NamedTuple):
    """A line, an offset in the window, or else the first line that holds `near` or the secret."""

    line: int | None = None
    column: int | None = None
    offset: int | None = None
    near: str | None = None
    quieted: bool = False
    decoded: bool = False  # the offset is that of the encoded text round it
    assigned_to: str | None = None  # the name before it on its line


class Ties(NamedTuple):
    """What stands round a guessable value."""

    near: tuple[str, ...] = ()  # hosts that it may be for
    own: tuple[str, ...] = ()  # those of them that it is surely for
    starts_server: bool = False  # a container that its file defines is given it
    repeats_user: bool = False  # the user beside it has that very name
    extends_user: bool = False  # only that user's name, at its start, makes it guessable


def _takes_fields_of(
    _part: Callable[P, object],
) -> "Callable[[Callable[..., Found]], Callable[Concatenate[Found, P], Found]]":
    """Lets mypy check a method's keywords against a part's fields."""
    return lambda method: method


class Found(NamedTuple):
    service: str
    kind: str  # a noun phrase that reads well after the service
    secret: str | None = None  # None for a pointer, which then needs an `identity`
    parts: tuple[str, ...] = ()  # its other values, so that they are not keys of their own
    evidence: Evidence = Evidence.STORE
    host: str | None = None
    profile: str | None = None
    account: str | None = None
    principal: str | None = None
    variable: str | None = None
    masked: tuple[str, ...] = ()  # labels that may be secret: they give the id, and are not shown
    signs: tuple[Sign, ...] = ()
    # A pointer's target, or a rotating login's issuer and principal. Finds that share it
    # are one key, and the id comes from it. It is hashed, so it must hold no password.
    identity: str | None = None
    id_basis: str | None = None  # gives the id alone, and merges nothing
    bare: bool = False
    only_sent_there: bool = False  # a request goes to `host`, which does not tell keys apart
    of_grant: bool = False  # found by looking for the very value that a grant points to
    local: bool = False  # there is positive evidence that it opens nothing beyond this checkout
    ties: Ties | None = None  # None if nobody has looked
    lifetime: Lifetime = Lifetime()
    links: Links = Links()
    selection: Selection = Selection()
    position: Position = Position()
    rule: str | None = None  # the rule of rules/judge/ that took it for a key
    in_production: bool = False  # a sign of production stands round it
    headings: tuple[
        str, ...
    ] = ()  # of its section; they tell it from a namesake, and are not shown
    store_kind: str | None = None  # what its store calls it, if its shape gave it another `kind`
    # Poorer readings of the same text, such as the bare finds of a store's values.
    replaces: "tuple[Found, ...]" = ()

    @property
    def values(self) -> tuple[str, ...]:
        return self.parts if self.secret is None else (self.secret, *self.parts)

    @_takes_fields_of(Lifetime)
    def lasting(self, **changes: Any) -> "Found":
        return self._replace(lifetime=self.lifetime._replace(**changes))

    @_takes_fields_of(Links)
    def linked(self, **changes: Any) -> "Found":
        return self._replace(links=self.links._replace(**changes))

    @_takes_fields_of(Selection)
    def selected(self, **changes: Any) -> "Found":
        return self._replace(selection=self.selection._replace(**changes))

    @_takes_fields_of(Position)
    def placed(self, **changes: Any) -> "Found":
        return self._replace(position=self.position._replace(**changes))
