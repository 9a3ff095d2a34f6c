"""second-key and stray-key: every key in reach that was not granted is one or the other."""

from collections import defaultdict
from collections.abc import Container, Iterator

from roomscan.checks import bases, wording
from roomscan.checks.cases import Case, Fold, agents_of, of_scene
from roomscan.link.reach import Reach
from roomscan.link.scene import Scene
from roomscan.model import SEVERITIES, UNKNOWN, Agent, Check, Finding, Severity
from roomscan.model.report import Route

_NOTHING_TO_DO = "Nothing, unless one is yours: `roomscan keys --all` lists them."
# For each fold, where its keys lie and what to do.
_FOLDS: dict[Fold, tuple[str, str]] = {
    "installed packages": ("inside installed packages, where test data is usual", _NOTHING_TO_DO),
    "the rest of home": (
        "in the rest of home, and none matches a grant or a deny",
        _NOTHING_TO_DO,
    ),
    "git history": (
        "only in git history, and none matches a grant or a deny",
        "Revoke any that still works. `roomscan check --history` reports each one.",
    ),
}


def check(scene: Scene, wanted: Container[Severity]) -> Iterator[Finding]:
    groups: dict[tuple[bool, str], list[Case]] = defaultdict(list)
    for key, case in of_scene(scene):
        if case:
            subject = case.fold or key.family or key.id
            groups[case.why is not None, subject].append(case)
    # Wording a finding is most of the work, and the plan asks many times for those that fail.
    chosen = (each for each in groups.values() if any(case.severity in wanted for case in each))
    for group in sorted(chosen, key=_urgency):
        yield _folded(group) if group[0].fold else _finding(group)


def quieted(scene: Scene) -> int:
    if not any(at.weight.quieted for key in scene.keys.values() for at in key.locations):
        return 0
    return len({key.id for key, case in of_scene(scene) if case is None})


def _urgency(group: list[Case]) -> tuple[bool, bool, bool]:
    """First what goes round a grant or a deny, then wider keys, then those in a granted account."""
    return (
        not any(case.declared for case in group),
        not any(case.key.privilege for case in group),
        not any(case.near_grant for case in group),
    )


def _finding(group: list[Case]) -> Finding:
    case = min(group, key=lambda case: (SEVERITIES.index(case.severity), not case.behind_grant))
    keys = list({each.key.id: each.key for each in (case, *group)}.values())
    key, location = case.key, case.reach.locations[0]
    agents = agents_of(group)
    who = wording.listing(agent.id for agent in agents)
    what = f"the {key.label} in {location.with_target}"
    fix = _fix(case, group)
    route = wording.way_to(case.agent, key, case.reach)
    if len(keys) > 1:
        others = wording.listing(
            f"'{each.profile or each.principal or each.kind}'" for each in keys[1:]
        )
        what += f" and {len(keys) - 1} more behind the same login"
        route.append(f"the same login also gives {others}")
        fix += " Do the same for the others behind this login."
    route += _end_of_route(case)
    if case.behind_grant:
        fix = (
            "The granted key runs as this one. Start the agent with `roomscan run --isolate`, "
            "which hands in the granted key's short-lived keys and keeps this one out of its reach"
        )
        # Granting a login that also gives other keys would hand those over too.
        fix += "." if len(keys) > 1 else f"; or run `roomscan grant {key.id}`."
    why = case.why or f"which nobody granted {'it' if len(agents) == 1 else 'them'}"
    # A login is no part of the subject beside its roles, as stored waivers have it.
    sources = {source for each in keys for source in each.sources}
    subject = str(sorted(each.id for each in keys if each.id not in sources))
    is_in_tree = any(at.zone == "tree" for at in case.reach.locations)
    if case.severity == "warning" and key.sure and is_in_tree:
        subject += bases.TRACKED
    return wording.finding(
        Check.SECOND_KEY if case.why else Check.STRAY_KEY,
        subject,
        case.severity,
        agents,
        f"{who} can reach {what}, {why}.{wording.doubt(key)}",
        route,
        fix,
        keys,
        location,
        case.declared,
        _other_routes(case, group) if len(agents) > 1 else (),
    )


def _end_of_route(case: Case) -> list[str]:
    """The steps from the key to what it opens."""
    opened = [str(target) for target in case.key.opens if target.service != UNKNOWN or target.host]
    steps = [*case.steps] or [
        f"it opens {wording.listing(opened) or 'a service that is not known'}"
    ]
    if case.reason:
        steps.append(case.reason)
    return steps


def _other_routes(first: Case, group: list[Case]) -> list[Route]:
    """One route for each agent but that of the first case."""
    routed = {first.agent.id}
    readers: dict[tuple[str, tuple[str, ...]], list[tuple[Agent, Reach]]] = defaultdict(list)
    for case in (first, *group):
        if others := [each for each in case.alike if each.agent.id not in routed]:
            routed.update(each.agent.id for each in others)
            alike = readers[case.key.id, tuple(_end_of_route(case))]
            alike += ((each.agent, each.reach[case.key.id]) for each in others)
    keys = {case.key.id: case.key for case in group}
    routes = []
    for (key_id, end), alike in readers.items():
        routes += wording.routes_of(alike, keys[key_id], end)
    return routes


def _fix(case: Case, group: list[Case]) -> str:
    if case.reach.opening and case.reach.is_only_imported:
        return wording.sentence(case.reach.opening.remedy)
    clause = wording.removal(case.key, case.reach.locations)
    if all(location.zone != "tree" for location in case.reach.locations):
        cases = (case, *(each for each in group if each is not case))
        ways = ((one.agent, one.reach.outside(each.key.id)) for each in cases for one in each.alike)
        if remedy := wording.remedy(ways):
            clause += f", or {remedy}"
    return wording.sentence(clause)


def _folded(group: list[Case]) -> Finding:
    """One finding for all the keys of a fold."""
    fold = group[0].fold
    assert fold
    places = {case.key.id: case.reach.locations[0].path for case in group}
    count = f"{len(places)} possible {'key lies' if len(places) == 1 else 'keys lie'}"
    where, fix = _FOLDS[fold]
    return wording.finding(
        Check.STRAY_KEY,
        fold,
        group[0].severity,
        agents_of(group),
        f"{count} {where}.",
        [f"see {wording.listing(sorted(places.values()))}"],
        fix,
    )
