"""missing-key: a grant that points to nothing."""

from collections import defaultdict
from collections.abc import Iterator

from roomscan.checks import wording
from roomscan.link.scene import Scene
from roomscan.model import Agent, Check, Finding, Grant


def check(scene: Scene) -> Iterator[Finding]:
    groups: dict[str, list[tuple[Agent, Grant]]] = defaultdict(list)
    for standing in scene.audited:
        for grant, keys in standing.matches:
            if not keys and not grant.optional:
                groups[grant.label].append((standing.agent, grant))
    for label, holders in sorted(groups.items()):
        grant = holders[0][1]
        who = wording.listing(agent.id for agent, _ in holders)
        hint = " For an entry in a copy of a store, add `file`." if grant.profile else ""
        yield wording.finding(
            Check.MISSING_KEY,
            label,
            "note",
            (agent for agent, _ in holders),
            f"The grant of {label} to {who} matches no key in the room.",
            [f"{grant.declared} grants it", "any other key for its service is a second key"],
            f"Provide the key, or remove the grant at {grant.declared}.{hint}",
            declared=grant.declared,
        )
