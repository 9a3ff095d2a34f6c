"""For tools that have several places for one file, and prefer one of them."""

import os

from roomscan.keys.found import Found
from roomscan.keys.stores.document import Document
from roomscan.room import home
from roomscan.system.letter_case import real_path


def other_file(document: Document, template: str) -> str | None:
    """The path at a template, unless it is unset or is this very file. It may not exist."""
    for base, rest in home.expand(document.room.machine, template):
        path = os.path.join(base, rest)
        if document.source.live and real_path(path) != document.source.file:
            return path
    return None


def passed_over(found: Found) -> Found:
    """A key in a file that its tool does not read. A logout would remove some other key."""
    return found.selected(live=False, logout=None)
