"""How much of the room an audit saw."""

import heapq
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from roomscan.model.base import Place

MOST_PATHS_OF_A_KIND = 50  # a home may hold a hundred thousand images
PRIVATE = "closed by privacy protection"  # a kind of `Skipped`, on macOS


class Skipped(NamedTuple):
    """A file or folder that was not read, or not all of it, and is no blind spot."""

    kind: str  # such as "image" or "cache (whole folder)"
    path: str  # as the report shows it


class Coverage(NamedTuple):
    """What was read, and what was left out on purpose."""

    zones: tuple[str, ...] = ()
    files: int = 0
    size: int = 0
    home_files: int = 0
    variables: int = 0
    history_blobs: int = 0
    skipped: tuple[tuple[str, int], ...] = ()  # each kind, with its count
    excluded: tuple[str, ...] = ()
    quieted: int = 0
    skipped_paths: tuple[tuple[str, tuple[Place, ...]], ...] = ()  # each kind, with its first few
    met_privacy_protection: bool = False  # it closed a skipped place, or a blind spot

    def with_skipped(self, skipped: Iterable[Skipped]) -> "Coverage":
        """The same, with all of these counted and the first few of each kind named."""
        paths: dict[str, list[str]] = defaultdict(list)
        for kind, path in skipped:
            paths[kind].append(path)
        kinds = sorted(paths)
        return self._replace(
            skipped=tuple((kind, len(paths[kind])) for kind in kinds),
            skipped_paths=tuple((kind, _first_few(paths[kind])) for kind in kinds),
        )


def _first_few(paths: Iterable[str]) -> tuple[Place, ...]:
    """Paths in the tree come first, and then those with the fewest folders above them."""

    def order(path: str) -> tuple[bool, int, str]:
        return path.startswith(("~", "/")), path.count("/"), path

    return tuple(map(Place, heapq.nsmallest(MOST_PATHS_OF_A_KIND, set(paths), key=order)))
