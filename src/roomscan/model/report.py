"""What an audit concludes."""

import enum
import functools
from typing import Literal, NamedTuple

from roomscan.model.agents import Agent
from roomscan.model.base import Place, Power, Severity, Verdict, Zone, make_id
from roomscan.model.causes import BlindSpot
from roomscan.model.changes import Step
from roomscan.model.coverage import Coverage
from roomscan.model.isolation import Isolation
from roomscan.model.keys import Key, Location

Agents = tuple[tuple[str, tuple[Power, ...]], ...]  # by name, in order, each with its powers


class Check(enum.StrEnum):
    """The most urgent comes first. rules/checks.yaml has the text of each."""

    COMMITTED_KEY = "committed-key"
    SECOND_KEY = "second-key"
    WRONG_IDENTITY = "wrong-identity"
    EXPOSED_GRANT = "exposed-grant"
    STRAY_KEY = "stray-key"
    WIDENED_GRANT = "widened-grant"
    SHARED_KEY = "shared-key"
    UNGATED_TOOL = "ungated-tool"
    SELF_GRANT = "self-grant"
    MISSING_KEY = "missing-key"


class Cover(NamedTuple):
    """The finding that a waiver was written for. The waiver covers that, and any milder form."""

    check: Check
    severity: Severity
    agents: Agents
    keys: tuple[str, ...] = ()
    zone: Zone | None = None  # a key that was accepted at home is not accepted in the tree


# Findings share their agents, and spelling those out is most of the cost of an id.
_spelled = functools.lru_cache(maxsize=4096)(str)


class Basis(NamedTuple):
    """What a finding's id is made from."""

    check: Check
    subject: str
    # With this in it, a key accepted at home is not accepted once it is in the tree.
    severity: Severity
    agents: Agents

    @property
    def id(self) -> str:
        return make_id("f", self.check, self.subject, self.severity, *map(_spelled, self.agents))


class Route(NamedTuple):
    """The steps by which some of a finding's agents get to its key."""

    agents: tuple[str, ...]
    steps: tuple[str, ...]


class Finding(NamedTuple):
    id: str
    check: Check
    severity: Severity
    agents: tuple[str, ...]
    summary: str
    route: tuple[str, ...]
    fix: str
    keys: tuple[str, ...] = ()
    location: Location | None = None  # the key's end
    declared: Place | None = None  # the grant's end
    subject: str = ""  # what it is about, whoever the agents are
    bases: tuple[Basis, ...] = ()  # its own, and others under which it may have been accepted
    earlier_bases: tuple[Basis, ...] = ()  # as 0.1.1 had them, which knew fewer runtimes
    about: tuple[Key, ...] = ()  # the keys whose ids are in `keys`
    other_routes: tuple[Route, ...] = ()  # of the agents that `route` is not about

    @property
    def zone(self) -> Zone | None:
        return self.location.zone if self.location else None

    @property
    def topics(self) -> set[tuple[Check, str]]:
        """What the finding is about, which outlives a change of agents, powers or severity."""
        check = Check.SECOND_KEY if self.check == Check.STRAY_KEY else self.check
        return {(check, subject) for subject in self.keys or [self.subject]}

    @property
    def key(self) -> str | None:
        return self.keys[0] if self.keys else None


class Accepted(NamedTuple):
    """What one waiver accepts in one audit."""

    findings: tuple[Finding, ...] = ()
    blind_spots: tuple[BlindSpot, ...] = ()
    places: tuple[tuple[str, Location], ...] = ()  # a key's id, and where it may lie


class Waiver(NamedTuple):
    id: str  # of a finding or a blind spot; with `path`, of a key
    reason: str
    declared: Place
    until: str | None = None
    state: Literal["used", "unused", "lapsed"] = "unused"
    path: str | None = None  # where that key may lie, as the report shows it
    covers: Cover | None = None  # None for a blind spot, a key, or a waiver with only an id
    value: str | None = None  # the `value_mark` that the key must still have
    could_mean: tuple[str, ...] = ()  # the ids of several keys, if it is unused for that reason
    accepted: Accepted = Accepted()
    ignores_case: bool = False  # in `path`, as the file system does


class Report(NamedTuple):
    verdict: Verdict
    agents: tuple[Agent, ...] = ()
    keys: tuple[Key, ...] = ()
    findings: tuple[Finding, ...] = ()
    blind_spots: tuple[BlindSpot, ...] = ()
    plan: tuple[Step, ...] = ()
    waivers: tuple[Waiver, ...] = ()
    granted: tuple[tuple[str, str], ...] = ()  # agent id, key id
    ways: tuple[tuple[str, str, tuple[str, ...]], ...] = ()  # agent id, power or "tree", key ids
    coverage: Coverage = Coverage()
    destructive: bool = False
    isolation: Isolation | None = None  # None: there is no isolated room
    # For another command to repeat the audit: the command line's tree, if it named one, and its
    # options, but for those that the fields `destructive` and `isolation` stand for.
    given_tree: tuple[str, ...] = ()
    options: tuple[str, ...] = ()

    @property
    def exit_code(self) -> int:
        return {"pass": 0, "fail": 1, "incomplete": 3}[self.verdict]

    @property
    def reached(self) -> list[tuple[str, str, str]]:
        """Agent id, power or "tree", and key id."""
        return [(agent, way, key) for agent, way, keys in self.ways for key in keys]

    def labels(self) -> dict[str, str]:
        """By key id, the key's label."""
        return {key.id: key.label for key in self.keys}

    def holders(self) -> dict[str, list[str]]:
        """By key id, the agents that were granted it."""
        holders: dict[str, list[str]] = {}
        for agent, key_id in self.granted:
            holders.setdefault(key_id, []).append(agent)
        return holders

    @property
    def failing_severities(self) -> tuple[Severity, ...]:
        return ("error", "warning") if self.destructive else ("error",)

    def fails(self, finding: Finding) -> bool:
        return finding.severity in self.failing_severities
