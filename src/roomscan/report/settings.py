"""A step's edits as a person would make them by hand."""

import json
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from roomscan.agents.files import apply
from roomscan.model import Edit, Step
from roomscan.model.agents import TRUSTED_SERVERS


class Block(NamedTuple):
    """The edits to one file."""

    path: str
    to_merge: str  # in the file's own syntax; empty if there is nothing to add
    to_remove: list[str]


def made_by_fix(step: Step) -> list[Edit]:
    """The edits that `roomscan fix` may make: all but trust in a server, which a person gives."""
    return [edit for edit in step.edits if edit.at != TRUSTED_SERVERS]


def blocks(edits: Sequence[Edit]) -> Iterator[Block]:
    for path in dict.fromkeys(edit.shown for edit in edits):
        added: dict[str, Any] = {}
        removed = []
        for edit in edits:
            if edit.shown != path:
                continue
            name = ".".join(edit.at)
            if edit.action == "remove":
                removed.append(f"`{json.dumps(edit.value)[1:-1]}` in `{name}`")
            elif edit.value is None:
                removed.append(f"`{name}`")
            else:
                apply(edit, added)
        yield Block(path, _written(added, path) if added else "", removed)


def _written(settings: dict[str, Any], path: str) -> str:
    if not path.endswith(".toml"):
        return json.dumps(settings, indent=2)
    import tomlkit

    return tomlkit.dumps(settings).strip()
