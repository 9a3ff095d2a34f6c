"""Imports a Soot workspace."""

import glob
import os
from collections.abc import Callable, Iterable

from roomscan.agents.declared import Declared, Narrower, Request
from roomscan.agents.soot import workspace as entry_file
from roomscan.agents.soot.workspace import is_soot_file
from roomscan.model import Agent, BlindSpot, InputError, because

__all__ = ["is_soot_file", "load", "unclaimed"]


def load(request: Request) -> Declared:
    workspace = entry_file.find(request)
    if workspace is None:
        _refuse_unused_pack_tables(request, set(), lambda _name: None)
        return Declared()
    # Most rooms hold no Soot, so these imports wait until one is found.
    from roomscan.agents.soot.agent import Soot
    from roomscan.agents.soot.credentials import Credentials
    from roomscan.agents.soot.packs import Packs
    from roomscan.agents.soot.teams import pooled

    packs, credentials = Packs(workspace), Credentials(workspace)
    agents: dict[str, Agent] = {}
    absent: set[str] = set()
    narrowers: dict[str, Narrower] = {}
    for listed in dict.fromkeys(workspace.entry.texts("soots")):
        soot = Soot(workspace, packs, credentials, listed)
        agent = soot.agent()
        narrowers[soot.id] = soot.narrowings
        if agent.id in agents:
            workspace.entry.fail(f"two Soots have the id `{agent.id}`", listed)
        agents[agent.id] = agent
        absent |= soot.absent_packs
    other_sources = os.path.join(glob.escape(workspace.entry.folder), "sources.d", "*")
    for source in sorted(glob.glob(other_sources)):
        cause = because("more-soots")
        workspace.blind_spots.append(BlindSpot(workspace.machine.show(source), cause))
    _refuse_unused_pack_tables(request, absent, packs.get)
    return Declared(tuple(pooled(agents, workspace.entry)), tuple(workspace.blind_spots), narrowers)


def _refuse_unused_pack_tables(
    request: Request, absent: set[str], find: Callable[[str], object]
) -> None:
    """Raises InputError for a `[pack.NAME]` table in the policy that has no effect.

    `absent` has the packs that a Soot selects and that are not on disk. If each has its table, a
    spare table may be for another deployment. If not, the spare one is likely a misspelling.
    """
    described = request.policy.packs
    may_be_spare = bool(absent) and absent <= described.keys()
    for name in sorted(described.keys() - absent):
        if find(name):
            why = "the pack's own files speak for it"
        elif not may_be_spare:
            why = "no Soot selects that pack"
        else:
            continue
        raise InputError(f"{described[name].declared}: [pack.{name}] has no effect: {why}")


def unclaimed(soot_files: list[str], agents: Iterable[Agent]) -> list[BlindSpot]:
    """A blind spot if the tree has Soot files, but no entry file was found for them."""
    if not soot_files or any(agent.runtime == "soot" for agent in agents):
        return []
    cause = because("no-entry-file")
    return [BlindSpot(min(soot_files), cause)]
