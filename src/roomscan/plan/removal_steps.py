"""The words and commands of a step that takes keys out of the room."""

import itertools
import os
import posixpath
from collections import defaultdict
from collections.abc import Sequence

from roomscan.checks import wording
from roomscan.keys.masking import holds_secret
from roomscan.model import Key, Location, Step
from roomscan.plan import default_entry, git_steps, removals, variable_steps
from roomscan.plan.movable import can_move
from roomscan.plan.removals import ENV, HISTORY, Removal
from roomscan.plan.state import State
from roomscan.system import commands

_Entry = tuple[Key, Location]


class Describer:
    """Describes the removals that lead from one state to the next."""

    def __init__(self, before: State, after: State) -> None:
        self._keys, self._after = before.scene.keys, after.scene
        self._machine = before.files.machine
        self._platform = self._machine.platform
        # The places where some key will still lie.
        self._in_use = {
            removals.place_of(at) for key in after.scene.keys.values() for at in key.locations
        }

    def step(self, removal: Removal) -> Step:
        by_place: dict[str, list[_Entry]] = defaultdict(list)
        for key_id, locations in removal.locations.items():
            for at in locations:
                by_place[removals.place_of(at)].append((self._keys[key_id], at))
        parts: list[Step] = []
        removed: list[_Entry] = []
        for_tools: list[_Entry] = []
        # Git's copies go last: while a file holds the key, the next commit would bring it back.
        for place in sorted(by_place, key=lambda place: (place == HISTORY, place)):
            entries = sorted(by_place[place], key=_in_file_order)
            removed += entries
            entries = _each_once(entries)
            if place not in (ENV, HISTORY) and all(at.selection.logout for _, at in entries):
                for_tools += entries
            else:
                parts.append(self._at_place(place, entries))
        if for_tools:
            parts.insert(0, self._with_their_tools(for_tools))
        # The default changes first, since a tool such as linode-cli will not remove its default.
        parts[:0] = default_entry.replaced(removed, self._after)
        if removal.left_in_history:
            parts.append(git_steps.left_in_history(removal.left_in_history))
        return Step(
            "; ".join(dict.fromkeys(part.step for part in parts)),
            (),
            commands=tuple(dict.fromkeys(each for part in parts for each in part.commands)),
            removes=tuple(at for _, at in removed),
            caution=" ".join(part.caution for part in parts if part.caution),
        )

    def _at_place(self, place: str, entries: list[_Entry]) -> Step:
        """The part of a step that takes keys out of one place."""
        locations = [at for _, at in entries]
        if place == ENV:
            names = list(dict.fromkeys(at.path[1:] for at in locations))
            return variable_steps.out_of_the_environment(names, self._platform)
        if place == HISTORY:
            return git_steps.out_of_history(locations, self._platform)
        if remotes := git_steps.out_of_remotes(place, locations, self._platform):
            return self._after_copies([place], remotes)
        if self._can_move(place, entries):
            move = commands.to_safe_place("move", place, self._origin(place), self._platform)
            return Step(f"move {place} to $SAFE_PLACE", (), commands=(move,))
        by_path = itertools.groupby(entries, key=lambda entry: entry[1].path)
        edit = Step("; ".join(_by_hand(path, list(own)) for path, own in by_path), ())
        if any(self._may_be_lost(*entry) for entry in entries):
            return self._after_copies([place], edit)
        return edit

    def _may_be_lost(self, key: Key, at: Location) -> bool:
        """Whether neither a login, git nor a file that stays would bring this secret back."""
        is_in_git = at.tracked_as and any(each.is_committed for each in key.locations)
        left = self._after.keys.get(key.id)
        stays_in_a_file = left and any(each.file for each in left.locations)
        return not (key.comes_back_with_a_login or is_in_git or stays_in_a_file)

    def _with_their_tools(self, entries: list[_Entry]) -> Step:
        """One part for all these entries, since one logout may empty several files."""
        labels = wording.listing(f"the {key.label}" for key, _ in entries)
        to_run = tuple(dict.fromkeys(str(at.selection.logout) for _, at in entries))
        names_a_user = any(each.startswith("gh ") and " --user " in each for each in to_run)
        caution = "`--user` needs gh 2.40 or later." if names_a_user else ""
        part = Step(f"log out of {labels}", (), commands=to_run, caution=caution)
        files = {removals.place_of(at) for key, at in entries if not key.comes_back_with_a_login}
        if not files:
            return part
        return self._after_copies(sorted(files), part._replace(step=f"delete {labels}"))

    def _can_move(self, file: str, entries: list[_Entry]) -> bool:
        if file in self._in_use or any(_is_kept_elsewhere(key) for key, _ in entries):
            return False
        return can_move(file, [at for _, at in entries])

    def _after_copies(self, files: Sequence[str], deletion: Step) -> Step:
        """The deletion, which runs only once these files are copied."""
        to_run = deletion.commands
        for file in reversed(files):
            copy = commands.to_safe_place("copy", file, self._origin(file), self._platform)
            to_run = (commands.only_after(copy, to_run, self._platform),)
        text = (
            f"copy {wording.listing(files)} to $SAFE_PLACE, in case there is no other copy; "
            f"then {deletion.step}"
        )
        return deletion._replace(step=text, commands=to_run)

    def _origin(self, file: str) -> str:
        """Where a file comes from, so that a person can find it again in the safe place."""
        folder = posixpath.dirname(file)
        if file.startswith("~/"):
            return f"home{folder[1:]}"
        project = os.path.basename(self._machine.tree)
        # A name that is masked would spoil the command.
        return f"{'tree' if holds_secret(project) else project}/{folder}".rstrip("/")


def _in_file_order(entry: _Entry) -> tuple[str, int, str]:
    key, at = entry
    return at.path, at.line or 0, key.id


def _each_once(entries: Sequence[_Entry]) -> list[_Entry]:
    """A link shows an entry a second time. The name by which its tool knows it is kept."""
    by_spot: dict[object, _Entry] = {}
    for key, at in entries:
        spot = (key.id, removals.on_disk(at))
        if spot not in by_spot or at.selection.live:
            by_spot[spot] = (key, at)
    return list(by_spot.values())


def _by_hand(path: str, entries: Sequence[_Entry]) -> str:
    """The clause for entries that a person must edit out of one file. It names the file once."""
    if len(entries) == 1:
        ((key, at),) = entries
        return f"remove {_entry_name(key)} at {at}{_and_its_login(key)}"
    lines_by_words: dict[tuple[str, str], list[int | None]] = defaultdict(list)
    for key, at in entries:
        lines_by_words[_entry_name(key), _and_its_login(key)].append(at.line)
    targets = (name + _at_lines(lines) + login for (name, login), lines in lines_by_words.items())
    return f"remove from {path} {', '.join(targets)}"


def _entry_name(key: Key) -> str:
    return f"the entry '{key.profile}'" if key.profile else f"the {key.kind}"


def _and_its_login(key: Key) -> str:
    return " with the login that it points to" if _is_kept_elsewhere(key) else ""


def _at_lines(lines: Sequence[int | None]) -> str:
    """Empty for a file that has no lines, such as a database."""
    numbers = [str(line) for line in dict.fromkeys(lines) if line]
    if not numbers:
        return ""
    return f" ({'line' if len(numbers) == 1 else 'lines'} {', '.join(numbers)})"


def _is_kept_elsewhere(key: Key) -> bool:
    """Whether the secret is outside the room, as in a keyring, and so outlives the key's entry."""
    return key.pointer and not key.sources
