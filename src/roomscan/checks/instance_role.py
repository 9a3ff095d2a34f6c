"""A cloud machine's own role, which may be a second key. No file says whether it has one."""

from collections.abc import Iterator

from roomscan.checks import wording
from roomscan.link.scene import Scene
from roomscan.model import Agent, Check, Deny, Finding, Grant, Key
from roomscan.room.listeners import is_listener

_ON_THE_NETWORK = {"web", "http", "sandboxed-shell", "host-shell"}


def is_instance_role(key: Key) -> bool:
    return key.ambient and not is_listener(key)


def _bypassed_limits(scene: Scene, role: Key) -> Iterator[tuple[Agent, Grant | Deny]]:
    """Each agent that could fetch the role's keys, with each of its limits on that service."""
    for standing in scene.audited:
        if role.id in standing.granted or _ON_THE_NETWORK.isdisjoint(standing.agent.powers):
            continue
        for limit in standing.limits:
            if limit.target.service == role.service:
                yield standing.agent, limit.by


def check(scene: Scene) -> Iterator[Finding]:
    for key in scene.keys.values():
        if is_instance_role(key) and (limited := list(_bypassed_limits(scene, key))):
            _, by = limited[0]
            who = wording.listing(agent.id for agent, _ in limited)
            yield wording.finding(
                Check.SECOND_KEY,
                key.id,
                "warning",
                (agent for agent, _ in limited),
                f"This machine runs on {key.service}. If it has an instance role, {who} can use "
                f"that to go round {wording.limit(by)}.",
                [
                    f"{who} can use the network",
                    f"{key.locations[0]} says that this machine runs on {key.service}",
                    "its metadata service hands the role's keys to any program that asks",
                    f"that goes round {wording.limit(by)}",
                ],
                "Detach the role or block the metadata service. If the agent is meant to have "
                f"the role, run `roomscan grant {key.id}`.",
                location=key.locations[0],
                declared=by.declared,
            )
