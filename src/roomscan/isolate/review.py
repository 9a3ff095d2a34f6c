"""What the audit inside must know of how its room was built."""

from collections.abc import Container, Iterable, Iterator, Mapping
from typing import NamedTuple

from roomscan.checks import self_grant, wording
from roomscan.keys.values import KeyValues
from roomscan.link.scene import Scene
from roomscan.model import Agent, Check, Finding, Grant, Key, Location, Place

IN_ISOLATION = " in isolation"  # ends the subject of a finding that only this room has
_NOT_SWEPT = "A key at home outside the known stores is let in only if its grant has `file`."


def belongs_outside(key: Key, at: Location) -> bool:
    """Whether a key that nobody granted must be kept from the room, whatever its severity."""
    is_waived = at.weight.accepted or at.weight.quieted
    is_at_home = at.zone == "home" and not at.weight.historic
    return is_at_home and key.sure and not (key.packaged or is_waived)


class Review(NamedTuple):
    """Amends the findings of the audit inside with what only the outside can know."""

    obstacles: tuple[Finding, ...]  # for granted keys that could not be let in
    if_lost: tuple[tuple[str, Grant, Finding], ...]  # as `obstacles.if_lost` yields them
    files: frozenset[str]  # those that were let in for holding no ungranted key
    changeable: Mapping[str, Mapping[str, bool]]  # by agent, the files for `self-grant`
    out_of_reach: frozenset[str]  # the ids of instance roles, where metadata is closed

    def amend(self, scene: Scene, findings: list[Finding], leaked: KeyValues) -> list[Finding]:
        """The findings that hold inside, and those that only an isolated room has.

        `leaked` are the values that were kept out at one place, and were found inside at another.
        """
        findings = [each for each in findings if each.subject not in self.out_of_reach]
        of_grants = list(self._of_grants(scene))
        kept = list(_that_hold_inside(findings, {finding.declared for finding in of_grants}))
        failing = {key for each in kept if each.severity == "error" for key in each.keys}
        let_in_ungranted = list(self._let_in_ungranted(scene, failing, leaked))
        raised_to_error = {finding.key for finding in let_in_ungranted}
        agents = (standing.agent for standing in scene.audited)
        return [
            *(
                each
                for each in kept
                if each.check is not Check.STRAY_KEY or each.key not in raised_to_error
            ),
            *of_grants,
            *let_in_ungranted,
            *(
                self_grant.in_isolation(agent, self.changeable[agent.id])
                for agent in agents
                if self.changeable.get(agent.id)
            ),
        ]

    def _of_grants(self, scene: Scene) -> Iterable[Finding]:
        """Findings for granted keys that do not work inside. One with a known cause wins."""
        unmatched = {
            (standing.agent.id, _without_place(grant))
            for standing in scene.audited
            for grant, keys in standing.matches
            if not keys
        }
        lost = (
            each
            for agent, grant, each in self.if_lost
            if (agent, _without_place(grant)) in unmatched
        )
        return {finding.id: finding for finding in (*lost, *self.obstacles)}.values()

    def _let_in_ungranted(
        self, scene: Scene, failing: set[str], leaked: KeyValues
    ) -> Iterator[Finding]:
        """Errors for ungranted keys that roomscan itself let in. Outside they may be warnings."""
        known = failing.union(*(standing.granted for standing in scene.audited))
        for key in scene.keys.values():
            if key.id in known or key.expired or key.pointer:
                continue
            agents = [standing.agent for standing in scene.audited]
            needed = (
                at for at in key.locations if at.file in self.files or belongs_outside(key, at)
            )
            copies = (at for at in key.locations if leaked.lies_at(at) and not at.weight.accepted)
            if key.sure and (at := next(needed, None)):
                why = "cannot be split" if at.file in self.files else "cannot be hidden"
                message = f"The isolated room needs {at.path}, which holds the {key.label}."
                yield _stray(agents, key, at, message, f"{at.path} {why}")
            elif at := next(copies, None):
                message = f"The {key.label} is kept from the isolated room, but {at} holds it too."
                why = "git history, tracked files and the tree's packages cannot be hidden"
                yield _stray(agents, key, at, message, why)


def _stray(agents: list[Agent], key: Key, at: Location, message: str, why: str) -> Finding:
    return wording.finding(
        Check.STRAY_KEY,
        key.id + IN_ISOLATION,
        "error",
        agents,
        message,
        [why, f"{at} holds the {wording.described(key)}"],
        wording.sentence(f"{wording.removal(key, [at])}, or grant it"),
        [key],
        at,
    )


def _that_hold_inside(
    findings: Iterable[Finding], explained: Container[Place | None]
) -> Iterator[Finding]:
    """The findings without those that the review words anew: `self-grant`, and explained losses."""
    for finding in findings:
        if finding.check is Check.MISSING_KEY:
            if finding.declared not in explained:
                yield finding._replace(fix=f"{finding.fix} {_NOT_SWEPT}")
        elif finding.check is not Check.SELF_GRANT:
            yield finding


def _without_place(grant: Grant) -> Grant:
    return grant._replace(declared=Place(""))
