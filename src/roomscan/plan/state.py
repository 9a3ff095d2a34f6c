"""The room after some steps."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from roomscan.agents.declared import Narrower
from roomscan.agents.files import Files
from roomscan.link.scene import Scene
from roomscan.model import Finding, Location


class AgentGroup(NamedTuple):
    """Agents that reach the same places, so that work on a finding is done once for them all."""

    names: tuple[str, ...]
    places: Mapping[str, tuple[Location, ...]]  # by key id, where these agents can read the key


class State:
    """The room as it would be after some steps, with the findings that would still fail."""

    def __init__(
        self, files: Files, scene: Scene, failing: list[Finding], narrowers: Mapping[str, Narrower]
    ) -> None:
        self.files, self.scene, self.failing, self.narrowers = files, scene, failing, narrowers
        self._groups_by_agents: dict[tuple[str, ...], list[AgentGroup]] = {}

    def groups(self, finding: Finding) -> list[AgentGroup]:
        """The finding's agents, grouped by what they reach."""
        if finding.agents not in self._groups_by_agents:
            standings = self.scene.standings
            groups: dict[int, list[str]] = defaultdict(list)
            for name in finding.agents:
                # Agents with the same reach share one mapping of places.
                groups[id(standings[name].reach.places)].append(name)
            self._groups_by_agents[finding.agents] = [
                AgentGroup(tuple(names), standings[names[0]].reach.places)
                for names in groups.values()
            ]
        return self._groups_by_agents[finding.agents]

    def reached(self, finding: Finding, key: str) -> set[Location]:
        """Where the finding's agents can read a key."""
        return {at for group in self.groups(finding) for at in group.places.get(key, ())}
