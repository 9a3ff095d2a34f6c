"""The sentences that findings share."""

import functools
from collections.abc import Iterable, Sequence

from roomscan.link.reach import Reach
from roomscan.model import (
    Agent,
    Basis,
    Check,
    Deny,
    Finding,
    Grant,
    Key,
    Location,
    Opening,
    Place,
    Severity,
)
from roomscan.model.base import is_outside_the_tree
from roomscan.model.report import Agents, Route
from roomscan.system import commands

_MOST_NAMED = 4


def finding(
    check: Check,
    subject: object,
    severity: Severity,
    agents: Iterable[Agent],
    summary: str,
    route: Iterable[str],
    fix: str,
    keys: Sequence[Key] = (),
    location: Location | None = None,
    declared: Place | None = None,
    other_routes: Iterable[Route] = (),
) -> Finding:
    names, powers = _in_order(tuple({agent.id: agent.powers for agent in agents}.items()))
    basis = Basis(check, str(subject), severity, powers)
    return Finding(
        id=basis.id,
        check=check,
        severity=severity,
        agents=names,
        summary=summary,
        route=tuple(route),
        fix=fix,
        keys=tuple(key.id for key in keys),
        location=location,
        declared=declared,
        subject=basis.subject,
        bases=(basis,),
        about=tuple(keys),
        other_routes=tuple(other_routes),
    )


@functools.lru_cache(maxsize=16)
def _in_order(agents: Agents) -> tuple[tuple[str, ...], Agents]:
    """Findings that name the same agents share one list of them."""
    return tuple(sorted(dict(agents))), tuple(sorted(agents))


def doubt(key: Key) -> str:
    """A sentence to append, for a key that is not sure."""
    return {
        "sure": "",
        "guess": " This is a guess from its name or place.",
        "local": " It seems to open nothing beyond this checkout.",
    }[key.evidence]


def listing(names: Iterable[str]) -> str:
    unique = list(dict.fromkeys(names))
    if len(unique) < 2:
        return "".join(unique)
    if len(unique) > _MOST_NAMED:
        unique[_MOST_NAMED - 1 :] = [f"{len(unique) - _MOST_NAMED + 1} more"]
    return f"{', '.join(unique[:-1])} and {unique[-1]}"


def described(key: Key) -> str:
    return f"{key.label} ({', '.join(facts)})" if (facts := key.facts) else key.label


def limit(by: Grant | Deny) -> str:
    if isinstance(by, Deny):
        return f"the deny on {by.target} ({by.declared})"
    return f"the grant of {by.label} ({by.declared})"


def way_to(agent: Agent, key: Key, reach: Reach) -> list[str]:
    """A route's first steps: from the agent to the key."""
    location = reach.locations[0]
    first = reach.opening.step if reach.opening else _in_the_tree([agent.id], location)
    return [first, f"{location.with_target} holds the {described(key)}"]


def routes_of(readers: Iterable[tuple[Agent, Reach]], key: Key, end: Sequence[str]) -> list[Route]:
    """The readers' routes to the key, each with the same `end`. Those that are alike share one."""
    alike: dict[tuple[str | None, Location], list[str]] = {}
    for agent, reach in readers:
        way_in = reach.opening.step if reach.opening else None
        alike.setdefault((way_in, reach.locations[0]), []).append(agent.id)
    if not alike:
        return []
    what = described(key)
    return [
        Route(
            tuple(sorted(names)),
            (way_in or _in_the_tree(sorted(names), at), f"{at.with_target} holds the {what}", *end),
        )
        for (way_in, at), names in alike.items()
    ]


def _in_the_tree(names: Sequence[str], location: Location) -> str:
    where = "git history" if location.in_history else "the tree"
    return f"{listing(names)} {'reach' if names[1:] else 'reaches'} all that is in {where}"


def removal(key: Key, locations: Sequence[Location]) -> str:
    """How to take a key out of the room, as a clause."""
    variables = [_exported_as(at.path[1:]) for at in locations if at.zone == "env"]
    files = [at for at in locations if at.zone != "env" and not at.in_history]
    links = [at for at in files if leads_out_of_the_tree(at)]
    files = [at for at in files if at not in links]
    steps = [f"run `{at.selection.logout}`" for at in files if at.selection.logout]
    is_entry_at_home = key.profile and not key.pointer and any(at.zone == "home" for at in files)
    if (steps or is_entry_at_home) and not key.comes_back_with_a_login:
        steps.insert(0, "save a copy out of the agent's reach")
    steps += map(link_removal, links)
    if by_hand := [str(at) for at in files if not at.selection.logout]:
        entry = f"the entry '{key.profile}'" if key.profile else "it"
        steps.append(f"remove {entry} from {listing(by_hand)}")
    if variables:
        steps.append(f"unset {listing(variables)} before the agent starts")
    if in_history := [at for at in locations if at.in_history]:
        if any(at.is_committed for at in in_history):
            steps.append("revoke it and drop it from git history")
        else:
            is_staged = any(at.is_staged for at in in_history)
            steps.append("unstage it" if is_staged else "revoke it if it was ever pushed")
            steps.append("drop git's unreachable objects with `git gc --prune=now`")
    return listing(steps)


def _exported_as(variable: str) -> str:
    function = commands.exported_function(variable)
    return f"the bash function {function}" if function else variable


def leads_out_of_the_tree(at: Location) -> bool:
    """Whether only a link puts the key in the tree. An edit there would change the original."""
    return at.zone == "tree" and bool(at.target and is_outside_the_tree(at.target))


def link_removal(at: Location) -> str:
    return f"remove the link that leads from {at.outer_path} to {at.target}"


def remedy(reachers: Iterable[tuple[Agent, Opening | None]]) -> str:
    """How to close the ways to a key at home or in env, as a clause; empty if there are none."""
    agent_by_remedy: dict[str, str] = {}
    for agent, opening in reachers:
        if opening and opening.remedy:
            agent_by_remedy.setdefault(opening.remedy, agent.id)
    first, *others = agent_by_remedy or [""]
    rest = listing(agent_by_remedy[other] for other in others)
    return f"{first}, and narrow {rest} too" if rest else first


def sentence(clause: str) -> str:
    return f"{clause[:1].upper()}{clause[1:]}."


def clause(whole_sentence: str) -> str:
    return whole_sentence[:1].lower() + whole_sentence[1:-1]
