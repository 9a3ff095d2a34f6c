"""Fits the ordinary audit to a sandbox that roomscan has closed."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from roomscan.checks import wording
from roomscan.checks.severity import Rating
from roomscan.isolate.fresh.plan import HandedIn
from roomscan.isolate.review import Review, belongs_outside
from roomscan.keys.values import KeyValues
from roomscan.link.reach import Reach
from roomscan.link.scene import Scene
from roomscan.model import Check, Finding, Key, Location, Report, Step
from roomscan.model.access import WITH_NO_TOOL

_OF_UNGRANTED = (Check.STRAY_KEY, Check.SECOND_KEY)
_ALWAYS_AN_ERROR = Rating("error", "an isolated agent must reach no key that nobody granted")


class KeysAsConfined(NamedTuple):
    """Amends the keys that the audit has found."""

    handed_in: HandedIn
    # For a resolved file that the tree holds or links to: whether the flags close it to every tool.
    is_closed: Callable[[str], bool]
    copied: Mapping[str, str]  # by the place of a copy, the resolved file that it was made from
    outside: Collection[Key]  # the keys as they were before any copy was made

    def among(self, found: Iterable[Key]) -> list[Key]:
        fresh = {key.id: key for key in self.handed_in.keys}
        keys = []
        for key in self.handed_in.among(found):
            # A fresh key is granted by its own entry, which its tool no longer reads.
            own = fresh[key.id].locations if key.id in fresh else ()
            locations = dict.fromkeys((*own, *map(self._by_its_rules, key.locations)))
            keys.append(self._as_original(key._replace(locations=tuple(locations))))
        return keys

    def _as_original(self, key: Key) -> Key:
        """A key in a copy answers to a grant that names the original's file, or pins its id."""
        locations = tuple(
            at._replace(copy_of=self.copied.get(at.file or "")) for at in key.locations
        )
        files = {at.copy_of for at in locations if at.copy_of}
        if not (files and key.pointer):
            return key._replace(locations=locations)
        # A pointer's id may come from a path that starts at its own file.
        ids = (
            each.id
            for each in self.outside
            if (each.kind, each.profile, each.host) == (key.kind, key.profile, key.host)
            and each.id != key.id
            and any(at.file in files for at in each.locations)
        )
        return key._replace(locations=locations, former_ids=(*key.former_ids, *ids))

    def _by_its_rules(self, at: Location) -> Location:
        """All of the tree counts as in reach. At home, the agent's own rules decide."""
        is_denied = at.zone == "tree" and at.file and not at.in_history and self.is_closed(at.file)
        return at._replace(zone="home") if is_denied else at


class SandboxReview(NamedTuple):
    """The isolated room's review, of the keys that are in reach: the others are still at home."""

    of_room: Review
    cure: str | None  # for a way out of the sandbox, which is then what puts home in reach
    wildcard_that_opens: Callable[[str], str | None]  # a resolved file

    def amend(self, scene: Scene, findings: list[Finding], leaked: KeyValues) -> list[Finding]:
        (standing,) = scene.audited
        keys = in_reach(scene.keys.values(), standing.reach.places, standing.granted)
        outside = {
            key.id
            for key in keys
            if key.id not in standing.granted and not key.ambient
            if any(belongs_outside(key, at) or _is_exported(key, at) for at in key.locations)
        }
        # The ordinary audit only warns of most keys at home. Its route says why one is in reach.
        raised = [
            _as_error(each)
            if each.check is Check.STRAY_KEY and not outside.isdisjoint(each.keys)
            else each
            for each in findings
        ]
        amended = self.of_room.amend(Scene([standing.agent], keys), raised, leaked)
        return [
            self._with_cause(each, standing.reach) if each.check in _OF_UNGRANTED else each
            for each in amended
        ]

    def _with_cause(self, finding: Finding, reach: Mapping[str, Reach]) -> Finding:
        """The finding, which names the user's setting if that keeps the key in reach."""
        openings = (reach[key].opening for key in finding.keys if key in reach)
        if not any(opening and opening.power not in WITH_NO_TOOL for opening in openings):
            return finding
        if self.cure:
            return finding._replace(fix=self.cure)
        file = finding.location and finding.location.file
        if wildcard := file and self.wildcard_that_opens(file):
            way_in, *rest = finding.route
            return finding._replace(
                route=(way_in, f"its settings open `{wildcard}`, which wins over a deny", *rest),
                fix=f"Narrow or remove `{wildcard}` in the agent's settings.",
            )
        return finding


def _as_error(finding: Finding) -> Finding:
    """The last step of a stray key's route says why it has its severity."""
    route = finding.route
    if route[-1].startswith("this is "):
        route = (*route[:-1], _ALWAYS_AN_ERROR.step)
    return finding._replace(severity="error", route=route)


def without_tightening(report: Report) -> Iterator[Step]:
    """The plan, with each finding's own fix in place of a step that would close the sandbox.

    The flags have closed it already, so such a key gets round it by a setting that must go.
    """
    of_keys = {each.id: each for each in report.findings if each.check in _OF_UNGRANTED}
    for step in report.plan:
        if step.edits and step.closes and of_keys.keys() >= {*step.closes}:
            closes = defaultdict(list)
            for name in step.closes:
                closes[wording.clause(of_keys[name].fix)].append(name)
            yield from (Step(fix, tuple(names)) for fix, names in closes.items())
        else:
            yield step


def _is_exported(key: Key, at: Location) -> bool:
    return at.zone == "env" and key.sure and not at.weight.accepted


def in_reach(
    keys: Iterable[Key], places: Mapping[str, tuple[Location, ...]], granted: Collection[str]
) -> list[Key]:
    """The granted keys, and each other one with only its places that the agent can read."""
    return [
        key if key.id in granted else key._replace(locations=places[key.id])
        for key in keys
        if key.id in granted or key.id in places
    ]
