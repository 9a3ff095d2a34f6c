"""What it takes to hand one granted key in, as data."""

import os
from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from roomscan.model import Location

TextEdit = Callable[[str], str]


class RefusedError(Exception):
    """A granted key cannot be fetched. `why` is a clause, and `fix` a sentence."""

    def __init__(self, why: str, fix: str) -> None:
        super().__init__(why)
        self.why, self.fix = why, fix


class Command(NamedTuple):
    """A tool to run outside. Its first word is an absolute path."""

    words: tuple[str, ...]
    env: Mapping[str, str]
    input: bytes = b""
    launcher: tuple[str, ...] = ()  # a command that runs the words which follow it

    @property
    def name(self) -> str:
        return os.path.basename(self.words[0])

    def __repr__(self) -> str:
        return "Command(…)"


class Answer(NamedTuple):
    """A key that a tool gave."""

    put_in: TextEdit  # from a file's text, that text with the key in it
    expires: float | None = None  # seconds since the epoch
    account: str = ""  # whose it is, where the command could not name one

    def __repr__(self) -> str:
        return "Answer(…)"


class Supply(NamedTuple):
    """One question for a tool, and the file in the room that gets its answer."""

    label: str  # the key's
    command: Command
    read: Callable[[str], Answer]  # may raise anything, on output that holds no key
    file: str
    cure: str  # what a person does outside when the tool gives no key, as a clause


class Rewrite(NamedTuple):
    """A change to the room's copy of a settings file, which is empty if there is no such file."""

    file: str
    edit: TextEdit


class StandIn(NamedTuple):
    """An entry that roomscan writes into the room's settings, and an audit takes for a key."""

    place: str  # a resolved file, or `$NAME`
    profile: str | None = None
    host: str | None = None  # tells apart the entries that have no profile


class AgentAccess(NamedTuple):
    """Which keys of the user's ssh-agents the room may use, by their fingerprints."""

    sockets: tuple[str, ...]
    socket_inside: str
    granted: frozenset[str]
    # With the agent itself granted, every key but these may be used too. Otherwise None.
    all_except: frozenset[str] | None
    # By fingerprint, what to say if the agents lack a key that needs them, or hold a barred one.
    if_absent: Mapping[str, str]
    if_present: Mapping[str, str]

    def allows(self, fingerprint: str) -> bool:
        if fingerprint in self.granted:
            return True
        return self.all_except is not None and fingerprint not in self.all_except


class Provision(NamedTuple):
    locations: Sequence[Location] = ()  # the entries that make the key what it is
    supplies: Sequence[Supply] = ()
    rewrites: Sequence[Rewrite] = ()
    stand_ins: Sequence[StandIn] = ()
    variables: Mapping[str, str] = MappingProxyType({})  # to set in the room


def whole_file(text: str) -> TextEdit:
    """The edit for a file that holds this text and nothing else."""
    return lambda _: text


def required_text(value: object) -> str:
    """A field of a tool's answer. Raises ValueError unless it is text, and not empty."""
    if not (isinstance(value, str) and value):
        raise ValueError("a field is missing")
    return value
