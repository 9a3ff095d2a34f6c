"""What the audit from outside found, by place, and which of it must stay out of the room."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from roomscan.isolate.fresh import mounting
from roomscan.isolate.fresh.plan import FreshPlan
from roomscan.keys.copies.portion import Entry, Portion
from roomscan.keys.detect.named.file_kinds import is_env_file
from roomscan.keys.values import KeyValues
from roomscan.link.scene import Scene
from roomscan.model import Key, Location, Report
from roomscan.model.keys import CHOSEN, GUESSABLE
from roomscan.system.letter_case import real_path
from roomscan.system.machine import Machine


class Survey:
    """A place is a resolved file, or `$NAME` for a variable."""

    def __init__(
        self,
        machine: Machine,
        report: Report,
        values: KeyValues,
        is_writable: Callable[[str], bool],
        fresh_folder: str = mounting.FOLDER,
    ) -> None:
        """`is_writable` tells whether the room can write a path."""
        self.scene = Scene(report.agents, report.keys)
        self.granted = {
            key_id: self.scene.keys[key_id]
            for each in self.scene.audited
            for key_id in each.granted
        }
        self.fresh = FreshPlan(machine, self.scene, is_writable, fresh_folder)
        # A fresh key is handed in later. Its entries and caches stay out, like an ungranted key's.
        self._admitted = self.granted.keys() - self.fresh.keys.keys()
        self._entries = _entries_by_place(report, machine)
        self._agent_files = {real_path(path) for agent in report.agents for path, _ in agent.files}
        self._values = values
        self._granted_values = values.at(
            at for key in self.granted.values() for at in key.locations
        )
        self.unwanted_values = self.values_of(
            entry for place in self._entries for entry in self.unwanted(place)
        )

    @property
    def places(self) -> list[str]:
        return list(self._entries)

    def portion(self, place: str) -> Portion:
        entries = self._entries.get(place, ())
        return Portion(
            [entry for entry in entries if entry[0].id in self._admitted],
            [entry for entry in entries if entry[0].id not in self._admitted],
            list(self.granted.values()),
            declares_agent=place in self._agent_files,
        )

    def unwanted(self, place: str) -> list[Entry]:
        """The keys at a place that are to be kept from the room."""
        entries = self._entries.get(place, ())
        return [
            (key, at)
            for key, at in entries
            if key.id not in self._admitted and is_unwanted(key, at)
        ]

    def values_of(self, entries: Iterable[Entry]) -> KeyValues:
        """The values of these ungranted keys, but for any that a granted key has too."""
        return self._values.at(at for _, at in entries).without(self._granted_values)


def is_unwanted(key: Key, at: Location) -> bool:
    """Whether a key that nobody granted is worth hiding, whatever its severity.

    An accepted key, a local one, a weak guess and a package's test data are not.
    """
    if at.weight.accepted or at.weight.quieted or (key.expired and at.zone != "home"):
        return False
    if key.sure:
        return not key.packaged
    # People do put a `.env` in a global package. Its other files are its authors' own.
    if key.evidence != "guess" or (at.weight.installed and not is_env_file(at.path)):
        return False
    return key.host is not None or key.value_mark not in (None, GUESSABLE, CHOSEN)


def _entries_by_place(report: Report, machine: Machine) -> dict[str, list[Entry]]:
    """The keys outside git's history."""
    entries: dict[str, list[Entry]] = defaultdict(list)
    for key in report.keys:
        for at in key.locations:
            if at.zone == "env":
                entries[at.path].append((key, at))
            elif at.commit is None and (file := at.file or machine.resolve(at.path)):
                entries[real_path(file)].append((key, at))
    return entries
