"""The ways out of a sandbox, and what a shell inside one still reaches."""

import os
from collections.abc import Iterable
from typing import NamedTuple

from roomscan.agents.coding import programs
from roomscan.agents.declared import Declared, Narrower, Request, host_shell_openings
from roomscan.agents.files import Settings
from roomscan.model import AccessRules, Agent, BlindSpot, Handover, InputError, Opening, Place


class Hatch(NamedTuple):
    """Why commands can run on the host."""

    reason: str
    declared: Place | None = None
    assumed: bool = False  # the files do not say so, and the policy may settle it

    def __str__(self) -> str:
        return f"{self.reason} ({self.declared})" if self.declared else self.reason


def declared_sandboxed(request: Request, agent_id: str) -> bool | None:
    entry = request.policy.agents.get(agent_id)
    return entry.sandboxed if entry else None


def open_hatches(request: Request, agent_id: str, hatches: Iterable[Hatch]) -> list[Hatch]:
    """Those that the policy does not settle."""
    if not declared_sandboxed(request, agent_id):
        return list(hatches)
    for hatch in hatches:
        if not hatch.assumed:
            raise _contradiction(request, agent_id, str(hatch))
    return []


class WaysOut:
    """The open hatches of a sandbox, by what opens them."""

    def __init__(
        self,
        request: Request,
        agent_id: str,
        flags: Iterable[Hatch],
        shell: Iterable[Hatch],
        servers: Iterable[Hatch | None],
    ) -> None:
        self.flags, self.shell, self.servers = (
            open_hatches(request, agent_id, filter(None, each)) for each in (flags, shell, servers)
        )
        self.all = [*self.flags, *self.shell, *self.servers]
        self.assumptions = [hatch.reason for hatch in self.all[:1] if hatch.assumed]
        # Hooks and plugins matter only once there is no other way out.
        self.programs_count = not (self.all or declared_sandboxed(request, agent_id))


def confinable(
    request: Request, agent: Agent, spots: Iterable[BlindSpot], narrower: Narrower
) -> Declared:
    """What the importer of a runtime returns, if its sandbox is credited."""
    is_confined = "sandboxed-shell" in agent.powers and "host-shell" not in agent.powers
    if is_confined and declared_sandboxed(request, agent.id) is False:
        raise _contradiction(request, agent.id, f"its sandbox has no way out ({agent.declared})")
    unique = dict.fromkeys((*spots, *programs.blind_spots(agent.programs)))
    return Declared((agent,), tuple(unique), {agent.id: narrower})


def _contradiction(request: Request, agent_id: str, fact: str) -> InputError:
    place = request.policy.agents[agent_id].declared
    return InputError(f"{place}: `sandboxed` contradicts the settings of `{agent_id}`: {fact}")


def handovers(layers: Iterable[Settings], *at: str) -> tuple[Handover, ...]:
    return tuple(
        Handover(os.path.realpath(layer.file), name)
        for layer in layers
        for name in layer.get(dict, *at)
    )


def host_openings(agent_id: str, hatch: Hatch) -> tuple[Opening, ...]:
    remedy = f"deny {agent_id} this key in a sandbox with no way out"
    return host_shell_openings(f"{agent_id} has host-shell: {hatch}", remedy)


def shell_openings(
    agent_id: str, declared: Place, access_rules: AccessRules
) -> tuple[Opening, ...]:
    start = f"{agent_id} has a sandboxed shell ({declared})"
    return (
        Opening(
            "home",
            "sandboxed-shell",
            f"{start}, which reads every path that its settings do not deny",
            f"deny the path in the sandbox of {agent_id}",
            access_rules,
        ),
        Opening(
            "env",
            "sandboxed-shell",
            f"{start}, which can use every variable that its settings do not remove",
            f"remove the variable in the sandbox settings of {agent_id}",
            access_rules,
        ),
    )
