"""Reads the git history of the tree's repositories, and of those that the sweep came upon."""

import os
from collections.abc import Iterable, Iterator

from roomscan.keys.scan.rounds import Scanner, scan
from roomscan.keys.scan.scanned import Scanned, joined
from roomscan.model import BlindSpot
from roomscan.room.blobs import unread_history
from roomscan.room.exclude import Excludes
from roomscan.room.history import History, HistoryScope
from roomscan.room.repositories import GitStore, may_hold_objects, store_at
from roomscan.room.tree import Entry, Walker
from roomscan.system.files import cause_of
from roomscan.system.git import OPENS_A_SHARE, GitError, enclosing_repository
from roomscan.system.worktrees import common_folder


def of_tree(scanner: Scanner, excludes: Excludes | None, walker: Walker) -> Scanned:
    """Paths start at git's top in a repository above the tree, and else at the policy's folder."""
    machine = scanner.machine
    folder, top = machine.policy_folder or machine.tree, enclosing_repository(machine.tree)
    repositories = [(path, machine.from_policy(shown)) for path, shown in walker.repositories]
    if top and os.path.join(top, ".git") not in dict(walker.repositories):
        repositories.append((top, ".git"))
    finder = _StoreFinder(machine.tree)
    parts: list[Scanned] = []
    for path, shown in _in_order(repositories):
        scope = HistoryScope(path if path == top else folder, excludes, walker.packages)
        parts += (_read(scanner, store, scope) for store in finder.new_stores(path, shown))
    whole = joined(*parts, Scanned(blind_spots=(*finder.blind_spots,)))
    spots = tuple(spot._replace(id_path=spot.path) for spot in whole.blind_spots)
    return whole._replace(blind_spots=spots)


def of_neighbours(scanner: Scanner, repositories: Iterable[Entry]) -> Scanned:
    machine = scanner.machine
    finder, parts = _StoreFinder(machine.tree), []
    for path, shown in _in_order(repositories):
        # The git folder stands for the file, so that a rule which hides it hides its history too.
        folder = (os.path.isfile(path) and common_folder(os.path.dirname(path))) or path
        for store in finder.new_stores(path, shown):
            scanned = _read(scanner, store, HistoryScope(machine.tree))
            seen = tuple(
                (source._replace(zone="home", swept=True, file=folder), found)
                for source, found in scanned.seen
            )
            # What a neighbour's shallow or partial clone lacks is not on this machine.
            spots = tuple(
                spot
                for spot in scanned.blind_spots
                if spot.cause.code not in ("shallow", "partial-clone")
            )
            parts.append(Scanned(seen, spots, scanned.skipped, scanned.counts))
    return joined(*parts, Scanned(blind_spots=(*finder.blind_spots,)))


def _read(scanner: Scanner, store: GitStore, scope: HistoryScope) -> Scanned:
    scanner = scanner.of_part("history", store.folder)
    history = History(store, scope, scanner.memory)
    scanned = scan(scanner, history.sources())
    history.remember()
    return scanned._replace(
        blind_spots=(*scanned.blind_spots, *history.blind_spots),
        # The cache keeps no blob's name, so the repository is named in its place.
        skipped=tuple(each._replace(path=f"history of {store.shown}") for each in scanned.skipped),
        counts=(("history", history.blobs, 0),),
    )


class _StoreFinder:
    """Gives each git folder once, however many names lead to it."""

    def __init__(self, tree: str) -> None:
        self._tree = tree
        self._done: set[str] = set()
        self.blind_spots: list[BlindSpot] = []

    def new_stores(self, path: str, shown: str) -> Iterator[GitStore]:
        """A repository's submodules, and then the repository."""
        try:
            store = store_at(path, shown, self._tree)
        except (GitError, OSError) as error:
            # A stray `.git`, such as a fixture with only a config file, has no history to miss.
            if cause_of(error).code == OPENS_A_SHARE or may_hold_objects(path):
                self.blind_spots.append(unread_history(shown, error))
            return
        if store and store.folder not in self._done:
            self._done.add(store.folder)
            for module in store.submodules():
                yield from self.new_stores(*module)
            yield store


def _in_order(repositories: Iterable[Entry]) -> list[Entry]:
    """A `.git` file comes last, since it may be a further name for another of these."""
    return sorted(repositories, key=lambda each: (os.path.isfile(each[0]), each))
