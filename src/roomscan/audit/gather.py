"""Reads a room: its known places, its tree, its history and the rest of home."""

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from roomscan.agents import Declarations, soot
from roomscan.audit import histories, reopened
from roomscan.audit.counted import counted
from roomscan.audit.inputs import excludes_of
from roomscan.audit.isolated import IsolationOptions
from roomscan.keys import collect
from roomscan.keys.scan.rounds import Scanner
from roomscan.keys.scan.scanned import Scanned, joined
from roomscan.model import AccessRules, Coverage, Skipped
from roomscan.model.coverage import PRIVATE
from roomscan.room import privacy, sweep
from roomscan.room.exclude import Excludes
from roomscan.room.source import Source
from roomscan.room.tree import Walker
from roomscan.system.files import is_under
from roomscan.system.machine import Machine


class ReadingScope(NamedTuple):
    """How far to read."""

    destructive: bool
    history: bool
    rule_sets: Sequence[AccessRules]  # one for each way into home; with none, nothing is swept
    isolation: IsolationOptions
    reopened: Collection[str] = ()  # what settings open by name in a closed home


class Gathered(NamedTuple):
    scanned: Scanned
    coverage: Coverage
    passed_over: reopened.PassedOver | None  # None if there was no sweep, or it left nothing out


def gather(scanner: Scanner, declared: Declarations, scope: ReadingScope) -> Gathered:
    """All that was found, and how much was read."""
    machine, isolation = scanner.machine, scope.isolation
    scanner = scanner._replace(every_format=isolation.every_format)
    # What the policy excludes comes into an isolated room all the same, so its survey reads that.
    reads_excluded = scope.destructive or isolation.stores_only
    excludes = None if reads_excluded else excludes_of(declared.policy, machine)
    # A narrow audit has cache files of its own, or it would take the others' entries for stale.
    depth = "stores only" if isolation.stores_only else "all"

    known, scanner = collect.in_known_places(
        scanner.of_part("known places", depth, machine.home or ""),
        declared.agents,
        isolation.stores_only,
        isolation.look_for,
    )
    walker = Walker(
        machine, exclude=excludes.in_tree if excludes else None, packages=not isolation.stores_only
    )
    tree = _read_tree(scanner.of_part("tree", depth, machine.tree), declared, known, walker)
    known = joined(known, tree)

    done = {source.file for source in known.visited} | walker.walked | {*isolation.unread}
    in_whole, done = _read_whole(scanner.of_part("whole", depth), scope, known, done)
    swept, excluded, passed_over = _sweep(
        scanner.of_part("sweep", depth, machine.home or ""), excludes, scope, known, done
    )
    history = histories.of_tree(scanner, excludes, walker) if scope.history else Scanned()

    unread = tuple(Skipped(kind, machine.show(path)) for path, kind in isolation.unread.items())
    everything = joined(known, in_whole, swept, history, Scanned(skipped=unread))
    if scope.destructive:
        spots = tuple(map(privacy.unmarked, everything.blind_spots))
        everything = everything._replace(blind_spots=spots)
    else:
        everything = counted(everything)
    coverage = Coverage(
        files=known.files_in("tree"),
        size=everything.size,
        home_files=everything.files_in("home"),
        variables=len(machine.env),
        history_blobs=everything.files_in("history"),
        excluded=tuple(sorted(walker.excluded + excluded)),
        met_privacy_protection=_met_privacy_protection(machine, everything),
    ).with_skipped(everything.skipped)
    return Gathered(everything, coverage, passed_over)


def _met_privacy_protection(machine: Machine, scanned: Scanned) -> bool:
    is_counted = any(each.kind == PRIVATE for each in scanned.skipped)
    return is_counted or any(
        privacy.is_refusal(machine, spot.cause) for spot in scanned.blind_spots
    )


def _read_tree(scanner: Scanner, declared: Declarations, known: Scanned, walker: Walker) -> Scanned:
    machine = scanner.machine
    soot_files: list[str] = []
    folders = [(folder, machine.show(folder)) for folder in (machine.tree, *machine.roots)]
    tree = collect.in_tree(scanner, known, noting_soot_files(walker.walk(*folders), soot_files))
    spots = (*walker.blind_spots, *soot.unclaimed(soot_files, declared.agents))
    return joined(tree, Scanned(blind_spots=spots, skipped=(*walker.skipped,)))


def noting_soot_files(sources: Iterable[Source], noted: list[str]) -> Iterator[Source]:
    """The same sources. The path of each that declares a Soot is added to `noted`."""
    for source in sources:
        if (
            not (source.installed or source.again)
            and source.path.endswith(".json")
            and soot.is_soot_file(source.path, source.file)
        ):
            noted.append(source.path)
        yield source


def _read_whole(
    scanner: Scanner, scope: ReadingScope, known: Scanned, done: set[str | None]
) -> tuple[Scanned, set[str | None]]:
    """What the places hold, and `done` with their folders and files added."""
    if not scope.isolation.whole:
        return Scanned(), done
    walker = sweep.WholePlaces(scanner.machine, scope.isolation.whole, done)
    scanned = collect.in_sweep(scanner, known, walker.sources())
    if scope.history:
        others = sweep.neighbours(walker.repositories, scanner.machine.tree)
        scanned = joined(scanned, histories.of_neighbours(scanner, others))
    unread = Scanned(blind_spots=(*walker.blind_spots,), skipped=(*walker.skipped,))
    return joined(scanned, unread), done | walker.walked | {*walker.places}


def _homes(machine: Machine) -> list[str]:
    """Those to sweep. A second home that holds the first is a whole drive, or every user's."""
    home, second = machine.home or "", machine.second_home
    if second and os.path.isdir(second) and not is_under(home, second):
        return [home, second]
    return [home]


def _sweep(
    scanner: Scanner,
    excludes: Excludes | None,
    scope: ReadingScope,
    known: Scanned,
    done: set[str | None],
) -> tuple[Scanned, list[str], reopened.PassedOver | None]:
    """What the rest of home holds, the paths that the policy left out, and what was passed over."""
    machine = scanner.machine
    if not scope.rule_sets:
        return Scanned(), [], None
    if not machine.home:
        outside = [top for top in sweep.checkouts(machine.tree) if not machine.in_tree(top)]
        rest = (Skipped("the rest of the repository", machine.show(top)) for top in outside)
        return Scanned(skipped=tuple(rest)), [], None
    left_out = excludes.in_sweep if excludes else None
    walker = sweep.Sweep(
        machine, scope.rule_sets, scope.destructive, left_out, done, collect.is_settings
    )
    tops = [] if scope.isolation.stores_only else [*_homes(machine), *sweep.checkouts(machine.tree)]
    swept = collect.in_sweep(scanner, known, walker.sources(tops, scope.isolation.also))
    if scope.destructive:
        swept = joined(
            swept,
            histories.of_neighbours(scanner, sweep.neighbours(walker.repositories, machine.tree)),
        )
    unread = [*swept.blind_spots, *walker.blind_spots]
    skipped = (*swept.skipped, *walker.skipped)
    if scope.destructive:
        spots = sweep.by_cause(unread)
        return swept._replace(blind_spots=spots, skipped=skipped), walker.excluded, None
    passed_over = reopened.PassedOver(scanner, known, walker, done, left_out)
    parts = passed_over.within(scope.reopened)
    in_reopened, excluded = passed_over.read(parts, scanner.cache)
    outdated = passed_over.counts_of(parts)
    skipped = (
        *(each for each in skipped if each not in outdated),
        *sweep.as_skipped(machine, unread),
    )
    swept = joined(swept._replace(blind_spots=(), skipped=skipped), in_reopened)
    return swept, walker.excluded + excluded, passed_over
