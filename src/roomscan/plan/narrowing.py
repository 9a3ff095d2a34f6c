"""Chooses the changes to the agents' own files that are worth their price."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator

from roomscan.link.scene import Scene
from roomscan.model import Edit, Exposure, Finding, Location, Narrowing
from roomscan.model.changes import NOTICE
from roomscan.plan import needs, opening, removals
from roomscan.plan.state import State

# What each outcome costs the user. The unit is one edit, or one place to remove a key from.
_COST_OF_SERVER_OFF = 5
_COST_OF_KEY_FINDING_LEFT = 100
_COST_OF_BROKEN_GRANT = 1_000_000
# This is dearer than any number of granted keys, so they are given up only for a finding about the
# agent itself. To close that by hand would cut them off as well, and no step would say so.
_COST_OF_AGENT_FINDING_LEFT = 1_000_000_000

_Offers = dict[str, dict[str, Narrowing]]  # by kind of narrowing, and then by agent id
_Outcome = Callable[[Iterable[Narrowing]], State | None]


def edits_of(narrowings: Iterable[Narrowing]) -> dict[str, Edit]:
    """The edits in order, each once. They are keyed by repr, since a value may be a list."""
    return {repr(edit): edit for narrowing in narrowings for edit in narrowing.edits}


def best(
    state: State, after_edits: Callable[[list[Edit]], State | None]
) -> tuple[list[Narrowing], State] | None:
    """The narrowings to make next, and the state after them; None if none is worth its price.

    `after_edits` gives the state after some edits, or None if they cannot be made.
    """
    offers = _offers(state)
    if not offers:
        return None
    cost = _cost(state)
    tried: dict[frozenset[str], State | None] = {}

    def outcome(narrowings: Iterable[Narrowing]) -> State | None:
        edits = edits_of(narrowings)
        if (names := frozenset(edits)) not in tried:
            tried[names] = after_edits(list(edits.values()))
        return tried[names]

    def first_that_pays(may_break: bool) -> tuple[list[Narrowing], State] | None:
        for group in _candidates(state, offers, outcome, may_break):
            after = outcome(group)
            if after and _cost(after) + _price(group, state.scene, after.scene) <= cost:
                return group, after
        return None

    chosen = first_that_pays(may_break=False)
    if chosen is None and cost >= _COST_OF_BROKEN_GRANT:
        chosen = first_that_pays(may_break=True)
    return chosen


def _candidates(
    state: State, offers: _Offers, outcome: _Outcome, may_break: bool
) -> list[list[Narrowing]]:
    """Groups of narrowings to try in turn: each agent's best, and then those of each kind.

    An agent's best may not pay while another agent reaches the same keys, and a lesser one can.
    Unless `may_break`, a narrowing that cuts off a granted key counts as no help.
    """
    findings = _findings_by_agent(state)
    best_by_agent: dict[str, Narrowing] = {}
    best_gain: dict[str, int] = {}
    helpful_by_kind: dict[str, list[Narrowing]] = defaultdict(list)
    for by_agent in offers.values():
        if all(name in best_gain and best_gain[name] >= findings[name] for name in by_agent):
            continue  # an earlier kind closes all the findings of these agents
        after = outcome(by_agent.values())
        gains = _gains(state, after, findings, may_break) if after else {}
        for name, narrowing in by_agent.items():
            gain = gains.get(_team(state.scene, name), 0)
            if gain:
                helpful_by_kind[narrowing.kind].append(narrowing)
            if gain > best_gain.get(name, 0):
                best_by_agent[name], best_gain[name] = narrowing, gain
    if not best_by_agent:
        return []
    return [list(best_by_agent.values()), *helpful_by_kind.values()]


def _narrowable(state: State) -> Iterator[tuple[tuple[str, ...], Finding, list[Location]]]:
    """Each finding that narrowing may close, with agents' ids and their places outside the tree."""
    for finding in state.failing:
        for names, places in state.groups(finding):
            found = [at for key in finding.keys for at in places.get(key, ()) if at.zone != "tree"]
            if found or not finding.keys:
                yield names, finding, found


def _offers(state: State) -> _Offers:
    """The narrowings of every agent that has a part in a failing finding."""
    reached: dict[str, list[Location]] = defaultdict(list)
    failing: dict[str, list[str]] = defaultdict(list)
    for names, finding, locations in _narrowable(state):
        for name in names:
            reached[name] += locations
            failing[name] += finding.keys
    offers: _Offers = defaultdict(dict)
    machine = state.files.machine
    for standing in state.scene.with_teammates(reached):
        name = standing.agent.id
        propose = state.narrowers.get(name)
        if propose is None:
            continue
        # A deny covers a whole file, so a key beside a granted one is left to be removed.
        needed = needs.files(state.scene, standing, set(failing[name]))
        exposure = Exposure(
            tuple(at for at in reached[name] if at.file not in needed),
            needed,
            reopens_toolchains=opening.is_home_open(standing, machine),
        )
        for narrowing in opening.narrowings(propose, exposure, state.scene, standing, machine):
            if narrowing.kind != NOTICE:
                offers[narrowing.kind].setdefault(name, narrowing)
    return offers


def _gains(before: State, after: State, findings: Counter[str], may_break: bool) -> dict[str, int]:
    """By team, the most findings that close for any one of its agents."""
    scene = before.scene
    gains: dict[str, int] = {}
    for name, closed in (findings - _findings_by_agent(after)).items():
        team = _team(scene, name)
        gains[team] = max(closed, gains.get(team, 0))
    if not may_break:
        for name in needs.cut_off(scene, after.scene):
            gains.pop(_team(scene, name), None)
    return gains


def _team(scene: Scene, name: str) -> str:
    """The id of the first agent in this one's team, which stands for the whole team."""
    return next(iter(scene.standings[name].agent.team), name)


def _findings_by_agent(state: State) -> Counter[str]:
    """How many findings that narrowing may close each agent has."""
    return Counter(name for names, _, _ in _narrowable(state) for name in names)


def _price(narrowings: list[Narrowing], before: Scene, after: Scene) -> int:
    """The cost of making these narrowings, and of what they take away."""
    return (
        len({each.text for each in narrowings})
        + _COST_OF_SERVER_OFF * len(needs.switched_off(before, after))
        + _COST_OF_BROKEN_GRANT * len(needs.lost(before, after))
    )


def _cost(state: State) -> int:
    """The cost of the steps that would be left if no agent were narrowed further."""
    needed, left = removals.needed(state)
    breaking = sum(map(len, needs.broken(state.scene, needed)))
    by_hand = sum(
        _COST_OF_KEY_FINDING_LEFT if finding.keys else _COST_OF_AGENT_FINDING_LEFT
        for finding in left
    )
    places = sum(_places(removal, state.scene) for removal in needed)
    return places + _COST_OF_BROKEN_GRANT * breaking + by_hand


def _places(removal: removals.Removal, scene: Scene) -> int:
    """In how many places a person must act. A variable is unset where each runtime starts."""
    if not any(at.zone == "env" for places in removal.locations.values() for at in places):
        return removal.place_count
    names = {name for finding in removal.findings for name in finding.agents}
    runtimes = {scene.standings[name].agent.runtime for name in names}
    return removal.place_count + len(runtimes) - 1
