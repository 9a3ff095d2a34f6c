"""Reads a room: its known places, its tree, its history and the rest of home."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from roomscan.agents import Declarations, soot
from roomscan.audit import histories
from roomscan.audit.counted import counted
from roomscan.audit.inputs import excludes_of
from roomscan.keys import collect
from roomscan.keys.scan.rounds import Scanner
from roomscan.keys.scan.scanned import Scanned, joined
from roomscan.model import AccessRules, Coverage
from roomscan.room import sweep
from roomscan.room.exclude import Excludes
from roomscan.room.source import Source
from roomscan.room.tree import Walker


class ReadingScope(NamedTuple):
    """How far to read."""

    destructive: bool
    history: bool
    rule_sets: Sequence[AccessRules]  # one for each way into home; with none, nothing is swept
    stores_only: bool  # with no packages or history: enough to tell what a sandbox must hide
    also: Sequence[str]


def gather(
    scanner: Scanner, declared: Declarations, scope: ReadingScope
) -> tuple[Scanned, Coverage]:
    machine = scanner.machine
    excludes = None if scope.destructive else excludes_of(declared.policy, machine)
    walker = Walker(
        machine, exclude=excludes.in_tree if excludes else None, packages=not scope.stores_only
    )
    known, scanner = collect.in_known_places(scanner, declared.agents, scope.stores_only)

    soot_files: list[str] = []
    folders = [(folder, machine.show(folder)) for folder in (machine.tree, *machine.roots)]
    tree = collect.in_tree(scanner, known, noting_soot_files(walker.walk(*folders), soot_files))
    spots = (*walker.blind_spots, *soot.unclaimed(soot_files, declared.agents))
    known = joined(known, tree, Scanned(blind_spots=spots, skipped=(*walker.skipped.elements(),)))

    swept, excluded = _sweep(scanner, excludes, scope, known, walker)
    history = Scanned()
    if scope.history:
        history = histories.of_tree(scanner, excludes, walker.repositories)
    whole = joined(known, swept, history)
    whole = whole if scope.destructive else counted(whole)
    return whole, Coverage(
        files=known.files_in("tree"),
        size=whole.size,
        home_files=whole.files_in("home"),
        variables=len(machine.env),
        history_blobs=whole.files_in("history"),
        skipped=tuple(sorted(Counter(whole.skipped).items())),
        excluded=tuple(sorted(walker.excluded + excluded)),
    )


def noting_soot_files(sources: Iterable[Source], noted: list[str]) -> Iterator[Source]:
    for source in sources:
        if (
            not (source.installed or source.again)
            and source.path.endswith(".json")
            and soot.is_soot_file(source.path, source.file)
        ):
            noted.append(source.path)
        yield source


def _sweep(
    scanner: Scanner, excludes: Excludes | None, scope: ReadingScope, known: Scanned, tree: Walker
) -> tuple[Scanned, list[str]]:
    """With the paths that the policy left out."""
    machine = scanner.machine
    if not scope.rule_sets:
        return Scanned(), []
    if not machine.home:
        outside = [top for top in sweep.checkouts(machine.tree) if not machine.in_tree(top)]
        return Scanned(skipped=("the rest of the repository",) * len(outside)), []
    left_out = excludes.in_sweep if excludes else None
    done = {source.file for source in known.visited} | tree.walked
    walker = sweep.Sweep(
        machine, scope.rule_sets, scope.destructive, left_out, done, collect.is_settings
    )
    tops = [] if scope.stores_only else [machine.home, *sweep.checkouts(machine.tree)]
    swept = collect.in_sweep(scanner, known, walker.sources(tops, scope.also))
    if scope.destructive:
        swept = joined(swept, histories.of_neighbours(scanner, walker.neighbours()))
    unread = [*swept.blind_spots, *walker.blind_spots]
    skipped = (*swept.skipped, *walker.skipped.elements())
    if scope.destructive:
        return swept._replace(blind_spots=sweep.by_cause(unread), skipped=skipped), walker.excluded
    return swept._replace(blind_spots=(), skipped=skipped + sweep.labels(unread)), walker.excluded
