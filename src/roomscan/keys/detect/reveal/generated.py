"""Tokens whose prefix is so short that a name in code can have their shape."""

import re

from roomscan.keys.detect.probe import Window
from roomscan.keys.detect.strength import Strength, strength_of
from roomscan.keys.found import Found


def reveal(found: Found, _match: re.Match[bytes], _window: Window) -> Found | None:
    """The find, or None if its value reads as words."""
    return found if strength_of(found.secret or "") is Strength.RANDOM else None
