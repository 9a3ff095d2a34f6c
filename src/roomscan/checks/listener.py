"""A program on this machine that acts with a key for whoever connects, such as `kubectl proxy`."""

import fnmatch
from collections.abc import Iterator, Sequence

from roomscan import rulebook
from roomscan.checks import wording
from roomscan.link.scene import Scene, Standing
from roomscan.model import Agent, Check, Finding, Key, Severity
from roomscan.room.listeners import is_listener

_CONFINED_POWERS = {"http", "sandboxed-shell"}
_LOOPBACK = ("localhost", "127.0.0.1", "::1", "[::1]")


def check(scene: Scene) -> Iterator[Finding]:
    for key in filter(is_listener, scene.keys.values()):
        reaching = [
            standing
            for standing in scene.audited
            if key.id not in standing.granted and _may_reach_loopback(standing.agent)
        ]
        if reaching and not all(at.weight.accepted for at in key.locations):
            yield _finding(key, reaching)


def _may_reach_loopback(agent: Agent) -> bool:
    if "host-shell" in agent.powers:
        return True
    if _CONFINED_POWERS.isdisjoint(agent.powers):
        return False
    # A confined tool connects only to the hosts that the agent's files allow.
    return any(
        fnmatch.fnmatchcase(name, host) or host.startswith(f"{name}:")
        for host in agent.hosts
        for name in _LOOPBACK
    )


def _finding(key: Key, reaching: Sequence[Standing]) -> Finding:
    agents = [standing.agent for standing in reaching]
    limits = [
        limit.by
        for standing in reaching
        for limit in standing.limits
        if limit.target.service == key.service
    ]
    place = key.locations[0]
    route = [
        f"{wording.listing(agent.id for agent in agents)} can connect to programs on this machine",
        f"the {key.label} listens at {place}",
        f"it acts with its own key for {key.service}, whoever connects",
    ]
    severity: Severity = "error" if limits or _opens_cloud(key) else "warning"
    if limits:
        why = f"which goes round {wording.limit(limits[0])}"
        route.append(f"that goes round {wording.limit(limits[0])}")
    else:
        why = "which nobody granted"
    return wording.finding(
        Check.SECOND_KEY if limits else Check.STRAY_KEY,
        key.id,
        severity,
        agents,
        f"{wording.listing(agent.id for agent in agents)} can use the {key.label} at {place}, "
        f"{why}.",
        route,
        "Stop that process, or keep it out of an isolated room with a network of its own. If the "
        f"agent is meant to use it, run `roomscan grant {key.id}`.",
        [key],
        place,
        limits[0].declared if limits else None,
    )


def _opens_cloud(key: Key) -> bool:
    return any(
        rulebook.is_true(rule, "cloud")
        for rule in rulebook.table("listeners").values()
        if (rule["service"], rule["kind"]) == (key.service, key.kind)
    )
