"""Changes that would lead to a pass."""

from typing import Any, Literal, NamedTuple

from roomscan.model.keys import Location


class Edit(NamedTuple):
    """Set one value in a JSON or TOML settings file, or add or remove items of a list."""

    file: str  # resolved path
    shown: str
    at: tuple[str, ...]
    value: Any
    action: Literal["set", "add", "remove"] = "set"

    @property
    def is_toml(self) -> bool:
        return self.shown.endswith(".toml")


class Piece(NamedTuple):
    """What to paste or delete at one place in a settings file, to make edits by hand."""

    path: str  # as shown
    action: Literal[
        "create",  # the file, with the table `value`
        "delete",
        "replace",
        "add entries",  # to the list at `at`
        "drop entries",
        "add members",  # to a JSON object, or to a TOML table in braces
        "add keys",  # to any other TOML table
        "add tables",
    ]
    at: tuple[str, ...]
    value: Any = None
    is_empty: bool = False  # the list or table has nothing else, so no comma may follow
    header: tuple[str, ...] = ()  # for "add keys", the header to put them under; () for the top


NOTICE = "notice"  # the kind of narrowing that has no edits, and only a caution about today's state


class Narrowing(NamedTuple):
    """A change to an agent's own files that takes something away from it."""

    kind: str  # narrowings of one kind are tried together
    text: str  # says nothing of trust in a server, which is a step of its own
    edits: tuple[Edit, ...]
    caution: str = ""  # what the person must know before making it, as sentences


class Exposure(NamedTuple):
    """What a narrowing should close, and what it should leave open."""

    locations: tuple[Location, ...]
    needed: frozenset[str] = frozenset()  # resolved files that hold the agent's granted keys
    # False where home is closed already: the audit has then not read what they hold.
    reopens_toolchains: bool = True


class Step(NamedTuple):
    """One step of the plan."""

    step: str
    closes: tuple[str, ...]
    commands: tuple[str, ...] = ()
    edits: tuple[Edit, ...] = ()
    removes: tuple[Location, ...] = ()
    breaks: tuple[str, ...] = ()  # ids of granted keys that an agent can no longer use
    caution: str = ""  # what stops working, as a sentence
    isolates: bool = False  # offers a room of its own; the other steps are complete without it
    opens: tuple[str, ...] = ()  # ids of ungranted keys that its edits open, unless those go first
    pieces: tuple[Piece, ...] = ()  # its edits, as a person would make them
    is_left_by_fix: bool = False  # `fix` has tried it in memory, and would skip it

    @property
    def needs_a_person(self) -> bool:
        """Whether `fix` is known to skip it."""
        return bool(self.is_left_by_fix or self.breaks or self.opens)
