"""Why something went unread. The wording is in rules/causes/, and changes no id."""

from typing import NamedTuple

from roomscan import rulebook
from roomscan.model.base import make_id

_MOST_NAMED = 3


class Cause(NamedTuple):
    code: str
    details: tuple[object, ...] = ()  # names, numbers and inner causes; never a piece of content
    line: int | None = None

    def __str__(self) -> str:
        return str(rulebook.tables("causes")[self.code]).format(*self.details, line=self.line)

    def for_id(self, with_line: bool) -> str:
        """Format 1 made ids from the sentences that it showed, so those are kept for this."""
        details = [
            each.for_id(with_line) if isinstance(each, Cause) else each for each in self.details
        ]
        frozen: str | None = rulebook.table("format-1").get(self.code)
        if frozen is None:
            return "\0".join(map(str, [self.code, *details]))
        return frozen.format(*details, line=self.line if with_line else "")


def because(code: str, *details: object, line: int | None = None) -> Cause:
    return Cause(code, details, line)


class UnreadableError(Exception):
    """Content that cannot be read."""

    def __init__(self, code: str, *details: object, line: int | None = None) -> None:
        self.cause = Cause(code, details, line)

    def __str__(self) -> str:
        return str(self.cause)


class BlindSpot(NamedTuple):
    path: str
    cause: Cause
    among: tuple[str, ...] = ()  # the files that it stands for, if several; no part of its id
    id_path: str | None = None  # `path` from the policy's folder, so that the id holds below it
    fixed_id: str | None = None  # its id, if its text has been masked since that was made

    @property
    def reason(self) -> str:
        left = len(self.among) - _MOST_NAMED
        named = ", ".join(self.among[:_MOST_NAMED])
        if left > 0:
            named += f" and {left:,} more"
        return f"{self.cause}: {named}" if named else str(self.cause)

    @property
    def id(self) -> str:
        if self.fixed_id:
            return self.fixed_id
        return make_id("b", self.id_path or self.path, self.cause.for_id(with_line=False))

    @property
    def format_1_id(self) -> str:
        """The id that a stored waiver may have, which held the line of a fault too."""
        return make_id("b", self.id_path or self.path, self.cause.for_id(with_line=True))
