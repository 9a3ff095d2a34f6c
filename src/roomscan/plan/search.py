"""Finds the changes that lead to a pass, by trying each in memory, and drops the needless ones."""

import functools
from collections.abc import Callable, Sequence
from typing import NamedTuple

from roomscan.agents.files import Files
from roomscan.model import Check, Edit, InputError, Key, Narrowing
from roomscan.plan import fixtures, narrowing, needs, removals
from roomscan.plan.removals import Removal
from roomscan.plan.state import State


class Change(NamedTuple):
    """Narrowings that are made together, or one round of removals."""

    narrowings: Sequence[Narrowing]
    removals: Sequence[Removal]
    before: State
    after: State

    @property
    def edits(self) -> list[Edit]:
        return list(narrowing.edits_of(self.narrowings).values())


class Search:
    def __init__(self, start: State, audit: Callable[[Files, Sequence[Key]], State]) -> None:
        """`audit` gives the state of a room that has these settings files and these keys."""
        self._start, self._audit = start, audit

    def changes(self) -> list[Change]:
        """Every narrowing that pays and is needed, and then the removals."""
        changes: list[Change] = []
        state = self._start
        while better := narrowing.best(state, functools.partial(self._after_edits, state)):
            changes.append(Change(better[0], (), state, better[1]))
            state = changes[-1].after
        while needed := removals.needed(state)[0]:
            changes.append(self._round_of(fixtures.joined_by_folder(needed), state))
            state = changes[-1].after
        return self._without_needless_narrowings(changes)

    def _after_edits(self, state: State, edits: list[Edit]) -> State | None:
        try:
            return self._audit(state.files.edited(edits), list(state.scene.keys.values()))
        except InputError:
            return None  # the edit contradicts the policy

    def _removing(self, needed: Sequence[Removal], before: State) -> Change:
        after = self._audit(before.files, removals.without(before.scene.keys.values(), needed))
        return Change((), needed, before, after)

    def _trying(self, fewer: Sequence[Removal], whole: Change) -> tuple[Change, set[str]]:
        """The change that makes only these removals, and what fails after it and not `whole`."""
        tried = self._removing(fewer, whole.before)
        still_failing = _failing_only_in(tried.after, whole.after)
        # A person may accept test data and leave it, where it still counts as an identity.
        certain = [each for each in fewer if not fixtures.is_test_data(each)]
        if len(certain) < len(fewer):
            accepted = {
                key for each in filter(fixtures.is_test_data, fewer) for key in each.locations
            }
            with_test_data = self._removing(certain, whole.before).after
            still_failing |= _failing_only_in(with_test_data, whole.after) - accepted
        return tried, still_failing

    def _round_of(self, needed: list[Removal], before: State) -> Change:
        """As much of these removals as a pass needs."""
        whole = self._removing(needed, before)
        return self._without_needless_rewrites(self._without_spare_removals(whole))

    def _without_spare_removals(self, change: Change) -> Change:
        """A key that fails only for being one of several identities can stay once the rest go."""
        needed, keys = change.removals, change.before.scene.keys
        last_by_service = {
            keys[next(iter(removal.locations))].service: removal
            for removal in needed
            if all(
                each.check == Check.SECOND_KEY and not each.declared for each in removal.findings
            )
        }
        spare = list(last_by_service.values())
        while spare and len(spare) < len(needed):
            fewer = [each for each in needed if not any(each is other for other in spare)]
            tried, still_failing = self._trying(fewer, change)
            if not still_failing:
                return tried
            can_stay = [each for each in spare if still_failing.isdisjoint(each.locations)]
            if len(can_stay) == len(spare):
                break
            spare = can_stay
        return change

    def _without_needless_rewrites(self, change: Change) -> Change:
        """A key in a commit may be no more than a warning once the keys in files are gone."""
        may_stay = {
            key
            for removal in change.removals
            for key, locations in removal.locations.items()
            if any(at.weight.historic and at.is_committed for at in locations)
        }
        while may_stay:
            fewer = [_leaving_commits(removal, may_stay) for removal in change.removals]
            tried, still_failing = self._trying([each for each in fewer if each.locations], change)
            if not still_failing:
                return tried
            if may_stay.isdisjoint(still_failing):
                break
            may_stay -= still_failing
        return change

    def _without_needless_narrowings(self, changes: list[Change]) -> list[Change]:
        """A narrowing paid when it was chosen, but later changes may do its work as well."""
        for change in [each for each in changes if each.narrowings]:
            others = [each for each in changes if each.narrowings is not change.narrowings]
            if others and self._do_as_well(others, changes[-1].after):
                changes = self._replayed(others) or changes
        return changes

    def _do_as_well(self, changes: Sequence[Change], end: State) -> bool:
        """Whether these changes leave no more findings than `end`, and cut off no more keys."""
        edits = [edit for each in changes for edit in each.edits]
        try:
            tried = self._audit(self._start.files.edited(edits), list(end.scene.keys.values()))
        except InputError:
            return False
        scene = self._start.scene
        cuts_off_more = needs.lost(scene, tried.scene) - needs.lost(scene, end.scene)
        return not (_failing_only_in(tried, end) or cuts_off_more)

    def _replayed(self, changes: Sequence[Change]) -> list[Change] | None:
        """The same changes, each with the state that the one before it now leaves."""
        replayed: list[Change] = []
        state = self._start
        for change in changes:
            if change.removals:
                replayed.append(self._removing(change.removals, state))
            elif after := self._after_edits(state, change.edits):
                replayed.append(change._replace(before=state, after=after))
            else:
                return None
            state = replayed[-1].after
        return replayed


def _failing_only_in(state: State, other: State) -> set[str]:
    """The keys and other subjects of the findings that `state` has and `other` has not."""
    topics = {topic for finding in state.failing for topic in finding.topics}
    topics -= {topic for finding in other.failing for topic in finding.topics}
    return {subject for _, subject in topics}


def _leaving_commits(removal: Removal, keys: set[str]) -> Removal:
    """The removal, with the commits that hold these keys left as they are."""
    locations, left = dict(removal.locations), set()
    for key in keys & locations.keys():
        committed = {at for at in locations[key] if at.is_committed}
        locations[key] = locations[key] - committed
        left |= committed
    locations = {key: own for key, own in locations.items() if own}
    return removal._replace(locations=locations, left_in_history=tuple(left))
