"""The variables that a runtime's settings files set for every command.

A store reports a key once, at its first place in the file, however many variables hold it. So
each handover also says under which other names and on which other lines its key may be reported.
"""

import re
from collections.abc import Iterable, Iterator

from roomscan.agents.coding.flags import FlagLayer
from roomscan.agents.files import Settings
from roomscan.model import Handover
from roomscan.system.letter_case import real_path

_LONG_WORD = re.compile(r"[\w+-]{16,}")  # such as the token in `Bearer TOKEN`


def in_table(layers: Iterable[Settings], *at: str) -> tuple[Handover, ...]:
    """Those of one table, in each of these files."""
    files = (layer for layer in layers if not isinstance(layer, FlagLayer))
    return tuple(handover for layer in files for handover in _of_file(layer, at))


def with_their_lines(layer: Settings, *at: str) -> Iterator[Handover]:
    """The same for a JSON file whose other lines hold many keys that no command gets."""
    lines = layer.text.split("\n")
    for handover in _of_file(layer, at):
        value = str(layer.get(dict, *at)[handover.name])
        quoted = f'"{value}"'
        if quoted not in layer.text:
            yield handover  # it is written with escapes, and so may stand on any line
            continue
        signs = (quoted, *_LONG_WORD.findall(value))
        numbers = (n for n, line in enumerate(lines, 1) if any(sign in line for sign in signs))
        yield handover._replace(lines=frozenset(numbers))


def _of_file(layer: Settings, at: tuple[str, ...]) -> Iterator[Handover]:
    parts = {
        name: {str(value), *_LONG_WORD.findall(str(value))}
        for name, value in layer.get(dict, *at).items()
    }
    for name, own in parts.items():
        yield Handover(
            real_path(layer.file),
            name,
            setting=f"`{'.'.join(at)}` in {layer.shown}",
            alike=frozenset(other for other in parts if other != name and own & parts[other]),
        )
