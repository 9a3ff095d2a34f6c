"""What the isolated room asks of an audit, beyond the public arguments."""

from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from roomscan.keys.values import NO_VALUES, KeyValues
from roomscan.link.scene import Scene
from roomscan.model import Finding, Key
from roomscan.room.listeners import Listener

Amend = Callable[[Scene, list[Finding]], list[Finding]]


class IsolationOptions(NamedTuple):
    """The defaults are those of an ordinary audit."""

    # Leave out the rest of home, packages and history: enough to tell what a sandbox must hide.
    stores_only: bool = False
    also: Sequence[str] = ()  # further places to sweep
    whole: Sequence[str] = ()  # further places to read with nothing left out
    every_format: bool = False  # search all of media, and compiled code even in packages
    unread: Mapping[str, str] = MappingProxyType({})  # folders to count, each with its label
    look_for: KeyValues = NO_VALUES  # values that another audit found
    on_values: Callable[[KeyValues], None] | None = None  # is given the values that were found
    listeners: Sequence[Listener] | None = None  # in place of those in the process list
    handed_in: Callable[[list[Key]], list[Key]] | None = None  # adds the fresh keys to the others
    review: Amend | None = None  # amends the findings


NOT_ISOLATED = IsolationOptions()
