"""shared-key: two Soots with one key cannot be told apart, or revoked apart."""

from collections import defaultdict
from collections.abc import Iterator

from roomscan import services
from roomscan.checks import wording
from roomscan.link.scene import Scene
from roomscan.model import Agent, Check, Finding, Grant


def _bindings(scene: Scene) -> dict[str, dict[str, tuple[Agent, Grant]]]:
    """By key id and then agent id, the first grant that binds the key to a tool or server."""
    holders: dict[str, dict[str, tuple[Agent, Grant]]] = defaultdict(dict)
    for standing in scene.everyone:
        for grant, keys in standing.matches:
            if not grant.tool_bound:
                continue
            for key in keys:
                if not (key.expired or services.is_a(key.service, "model-provider")):
                    holders[key.id].setdefault(standing.agent.id, (standing.agent, grant))
    return holders


def check(scene: Scene) -> Iterator[Finding]:
    audited = {standing.agent.id for standing in scene.audited}
    for key_id, bound in _bindings(scene).items():
        # One person's coding agents share their servers' settings by design.
        has_soot = any(grant.kind == "binding" for _, grant in bound.values())
        if len(bound) > 1 and has_soot and not audited.isdisjoint(bound):
            key = scene.keys[key_id]
            _, first_grant = next(iter(bound.values()))
            yield wording.finding(
                Check.SHARED_KEY,
                key_id,
                "warning",
                (agent for agent, _ in bound.values()),
                f"The {key.label} in {key.locations[0]} is bound to {wording.listing(bound)}.",
                [f"{agent.id} has {wording.limit(grant)}" for agent, grant in bound.values()],
                f"Give {wording.listing(bound)} a key each in place of the one in "
                f"{key.locations[0]}, so that each can be limited and revoked alone.",
                [key],
                key.locations[0],
                first_grant.declared,
            )
