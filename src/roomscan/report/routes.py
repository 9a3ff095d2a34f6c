"""Sorts every way from an agent to a key: granted, a bypass, a stray, accepted, or no finding."""

from collections import defaultdict
from typing import Literal, NamedTuple, get_args

from roomscan.model import Check, Finding, Key, Report, Waiver
from roomscan.report import waivers

# Gravest first. A `quiet` route has no finding, and an `apart` key has no route at all.
Kind = Literal["bypass", "stray", "granted", "accepted", "quiet", "apart"]
KINDS: tuple[Kind, ...] = get_args(Kind)
KIND_NAMES: dict[Kind, str] = {
    "bypass": "bypass",
    "stray": "stray",
    "granted": "granted",
    "accepted": "accepted",
    "quiet": "no finding",
    "apart": "out of reach",
}
CHECK_KINDS: dict[str, Kind] = {
    Check.SECOND_KEY: "bypass",
    Check.EXPOSED_GRANT: "bypass",
    Check.WRONG_IDENTITY: "bypass",
    Check.STRAY_KEY: "stray",
    Check.COMMITTED_KEY: "stray",
}
BY_GRANT = "grant"
BY_TREE = "tree"


class Route(NamedTuple):
    agent: str
    way: str  # a power, BY_TREE or BY_GRANT
    kind: Kind


class RoutedKey(NamedTuple):
    key: Key
    kind: Kind  # of the key's gravest route
    routes: list[Route]
    holders: list[str]  # the ids of the agents that were granted the key
    reachers: list[str]  # the ids of the agents that can read it
    findings: list[Finding]
    waivers: list[Waiver]  # those that accept the key, or a finding about it

    @property
    def filed_under(self) -> list[Kind]:
        """The kinds by which the inventory's filter finds the key."""
        kinds = [self.kind]
        if self.holders:
            kinds.append("granted")
        if self.waivers:
            kinds.append("accepted")
        return list(dict.fromkeys(kinds))


def gravest(*kinds: Kind) -> Kind:
    return min(kinds, key=KINDS.index, default="apart")


def routed_keys(report: Report) -> list[RoutedKey]:
    findings: dict[str, list[Finding]] = defaultdict(list)
    holders = defaultdict(list, report.holders())
    ways: dict[str, dict[str, str]] = defaultdict(dict)
    for finding in report.findings:
        for key_id in finding.keys:
            findings[key_id].append(finding)
    for agent, way, key_id in report.reached:
        ways[key_id][agent] = way
    accepting = defaultdict(list, waivers.by_key(report))
    return [
        _routed(key, holders[key.id], ways[key.id], findings[key.id], accepting[key.id])
        for key in report.keys
    ]


def _routed(
    key: Key,
    holders: list[str],
    ways: dict[str, str],
    findings: list[Finding],
    accepting: list[Waiver],
) -> RoutedKey:
    """The key with its routes. `ways` says, by agent id, how each agent reaches the key."""
    faults: dict[str, Kind] = {}
    for finding in findings:
        if kind := CHECK_KINDS.get(finding.check):
            faults |= {agent: gravest(kind, faults.get(agent, kind)) for agent in finding.agents}
    without_fault: Kind = "accepted" if accepting else "quiet"
    routes = [Route(agent, BY_GRANT, "granted") for agent in holders]
    routes += [
        Route(agent, way, faults.get(agent, without_fault))
        for agent, way in ways.items()
        if agent in faults or agent not in holders
    ]
    # A broken pin is a fault of the grant itself, even where the raw key is out of reach.
    routes += [
        Route(agent, BY_GRANT, faults[agent])
        for agent in holders
        if agent in faults and agent not in ways
    ]
    worst = gravest(*faults.values(), *{route.kind for route in routes})
    return RoutedKey(key, worst, routes, holders, list(ways), findings, accepting)
