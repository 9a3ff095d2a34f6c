"""Reads all of what an agent's settings reopen by name in a closed home.

The sweep passes over toolchains and caches. In a closed home, those are most of what is in reach.
"""

from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from roomscan.agents import access
from roomscan.keys import collect
from roomscan.keys.scan.cache import Cache
from roomscan.keys.scan.rounds import Scanner
from roomscan.keys.scan.scanned import Scanned
from roomscan.model import AccessRules, Skipped
from roomscan.room import sweep
from roomscan.system.ancestry import with_folders
from roomscan.system.files import is_under


def places(rule_sets: Iterable[AccessRules], home: str | None) -> set[str]:
    """The paths below home that these rules open, where they close home as a whole."""
    if not home:
        return set()
    closing = (each for each in rule_sets if access.hides_file(each, home))
    rules = (rule for each in closing for group in each.paths for rule in group.rules)
    opened = {rule.base for rule in rules if rule.allows}
    return {path for path in opened if is_under(path, home) and path != home}


class PassedOver(NamedTuple):
    """What a sweep did not enter, with all that is needed to read it after all."""

    scanner: Scanner
    known: Scanned
    walker: sweep.Sweep
    done: Collection[str | None]  # the paths that were read before the sweep
    exclude: Callable[[str], bool] | None

    def within(self, reopened: Collection[str]) -> set[str]:
        """The parts of these places that the sweep did not enter."""
        folders = self.walker.not_entered.keys()
        inside = (each for each in folders if any(path in reopened for path in with_folders(each)))
        return {*inside, *(path for path in reopened if not folders.isdisjoint(with_folders(path)))}

    def counts_of(self, parts: Iterable[str]) -> set[Skipped]:
        """The sweep's counts that no longer hold once these parts are read."""
        folders = self.walker.not_entered
        return {folders[part] for part in parts if part in folders}

    def read_more(
        self, reopened: Collection[str], already: Collection[str], cache: Cache | None
    ) -> Scanned:
        """What these places hold, beyond the sweep and the places that were `already` read."""
        return self.read(self.within(reopened) - self.within(already), cache)[0]

    def read(self, parts: Collection[str], cache: Cache | None) -> tuple[Scanned, list[str]]:
        """What the parts hold, and the paths there that the policy left out.

        What cannot be read is counted, as in the rest of home.
        """
        if not parts:
            return Scanned(), []
        scanner = self.scanner._replace(cache=cache).of_part("reopened", *sorted(parts))
        machine, done = scanner.machine, {*self.done, *self.walker.read_paths()}
        walker = sweep.WholePlaces(machine, parts, done, self.exclude, self.walker.packages)
        scanned = collect.in_sweep(scanner, self.known, walker.sources())
        unread = sweep.as_skipped(machine, [*scanned.blind_spots, *walker.blind_spots])
        skipped = (*scanned.skipped, *walker.skipped, *unread)
        return scanned._replace(blind_spots=(), skipped=skipped), walker.excluded
