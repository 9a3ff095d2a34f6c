"""Settings files that override each other."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import TypeVar

from roomscan.agents.coding.flags import FlagLayer
from roomscan.agents.files import Files, Settings
from roomscan.model import BlindSpot, Place, because
from roomscan.system.letter_case import real_path

T = TypeVar("T")

_MAY_GRANT = re.compile("permission|sandbox|allow|approv|danger|trust", re.IGNORECASE)
_COMMENT = re.compile(r"[_#]|//|\$?comments?$", re.IGNORECASE)


def or_empty(files: Files, path: str, found: Settings | None) -> Settings:
    """An absent file is an empty layer, which an edit can create."""
    return found or Settings(path, files.machine.show(path), "", {})


def has(layer: Settings, *at: str) -> bool:
    return layer.get(dict, *at[:-1]).get(at[-1]) is not None


def not_understood(layer: Settings, *at: str) -> BlindSpot:
    return BlindSpot(layer.shown, because("unknown-setting", ".".join(at)))


def declaring_files(
    layers: Iterable[Settings], can_write: Callable[[str], bool]
) -> tuple[tuple[str, str], ...]:
    """The settings files that the agent is not kept from; failing those, one that it can create."""
    on_disk = (layer for layer in layers if not isinstance(layer, FlagLayer))
    exposed = [layer for layer in on_disk if can_write(real_path(layer.file))]
    chosen = [layer for layer in exposed if layer.text or layer.data] or exposed[:1]
    return tuple({real_path(layer.file): layer.shown for layer in chosen}.items())


class Layers:
    """Settings files in order of precedence, the highest first."""

    def __init__(self, layers: Iterable[Settings]) -> None:
        self._layers = list(layers)

    def __iter__(self) -> Iterator[Settings]:
        return iter(self._layers)

    def having(self, *at: str) -> list[Settings]:
        return [layer for layer in self._layers if has(layer, *at)]

    def deciding(self, *at: str) -> Settings | None:
        return next(iter(self.having(*at)), None)

    def get(self, kind: type[T], *at: str) -> T | None:
        layer = self.deciding(*at)
        return layer.get(kind, *at) if layer else None

    def choice(self, choices: Collection[str], *at: str) -> str | None:
        layer = self.deciding(*at)
        if layer and layer.get(str, *at) not in choices:
            layer.fail(f"`{'.'.join(at)}` must be one of {', '.join(choices)}", *at)
        return self.get(str, *at)

    def place(self, *at: str) -> Place | None:
        layer = self.deciding(*at)
        return layer.place(*at) if layer else None

    def texts(self, *at: str) -> list[tuple[Settings, str]]:
        """A list to which every layer adds."""
        return [(layer, text) for layer in self._layers for text in layer.texts(*at)]

    def table(self, *at: str) -> dict[str, Settings]:
        """The names in a table to which every layer adds, each with the layer that decides it."""
        return {name: layer for layer in reversed(self._layers) for name in layer.get(dict, *at)}

    def holder(self, preferred: Settings, *at: str) -> Settings:
        """The layer in which a value must be written to take effect."""
        return next(layer for layer in self._layers if layer is preferred or has(layer, *at))

    def unknown(self, known: Collection[str], at: Sequence[str] = ()) -> Iterator[BlindSpot]:
        """A blind spot for each name in a table that is not known.

        Most top-level settings are harmless, so there the name must also speak of access.
        """
        for layer in self._layers:
            for name, value in layer.get(dict, *at).items():
                suspect = name not in known and (at or _MAY_GRANT.search(name))
                if suspect and not _COMMENT.match(name) and value not in (None, "", [], {}):
                    yield not_understood(layer, *at, name)
