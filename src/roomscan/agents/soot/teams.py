"""A Soot can hand work to a teammate, who can hand it on to theirs."""

from collections.abc import Iterator

from roomscan.agents.files import Settings
from roomscan.model import Agent, Opening, ordered_powers


def pooled(agents: dict[str, Agent], entry: Settings) -> Iterator[Agent]:
    """Each agent, with the powers and the reach of its whole team."""
    for team in _teams(agents, entry):
        members = [agents[name] for name in team]
        if len(members) == 1:
            yield from members
            continue
        held = {power for member in members for power in member.powers}
        powers = ordered_powers(held)
        writes = tuple(root for member in members for root in member.writes)
        first_by_zone = _first_openings(members)
        for member in members:
            borrowed = (
                opening._replace(step=f"{member.id} can hand work to its teammate: {opening.step}")
                for zone, opening in first_by_zone.items()
                if all(own.zone != zone for own in member.openings)
            )
            yield member._replace(
                powers=powers, openings=(*member.openings, *borrowed), team=team, writes=writes
            )


def _first_openings(members: list[Agent]) -> dict[str, Opening]:
    """For each zone, the first opening into it that any member has."""
    openings = [opening for member in members for opening in member.openings]
    return {opening.zone: opening for opening in reversed(openings)}


def _teams(agents: dict[str, Agent], entry: Settings) -> list[tuple[str, ...]]:
    """The sorted ids of each team. Groups that share a member make one team."""
    # The members of a team share one list, so `id` tells teams apart.
    team_of = {name: [name] for name in agents}
    for group in entry.get(dict, "groups"):
        at = ("groups", group)
        names = (*entry.get(dict, *at, "members"), *entry.texts(*at, "entries"))
        touched = {id(team_of[name]): team_of[name] for name in names if name in agents}
        if not touched:
            continue
        *smaller_teams, largest = sorted(touched.values(), key=len)
        for smaller in smaller_teams:
            largest += smaller
            team_of |= dict.fromkeys(smaller, largest)
    teams = {id(team): team for team in team_of.values()}
    return [tuple(sorted(team)) for team in teams.values()]
