"""committed-key: a key, granted or not, is about to be committed."""

from collections.abc import Iterator

from roomscan.checks import wording
from roomscan.checks.cases import Case, agents_of, of_scene
from roomscan.checks.severity import Rating
from roomscan.link.scene import Scene
from roomscan.model import SEVERITIES, Check, Finding, Key, Severity


def _cases(scene: Scene) -> Iterator[tuple[Key, list[Case]]]:
    """Each key in reach with its cases. A key that a pragma quiets has none."""
    by_key: dict[str, list[Case]] = {}
    for key, case in of_scene(scene, granted_too=True):
        cases = by_key.setdefault(key.id, [])
        if case:
            cases.append(case)
    return ((scene.keys[key_id], cases) for key_id, cases in by_key.items())


def check(scene: Scene) -> Iterator[Finding]:
    for key, cases in _cases(scene):
        if any(case.fold is None for case in cases):
            yield _finding(key, cases)


def _severity_and_reason(key: Key, cases: list[Case]) -> tuple[Severity, str | None]:
    gravest = min(cases, key=lambda case: SEVERITIES.index(case.severity))
    is_added = not all(at.tracked_as for at in key.locations)
    if is_added and gravest.severity != "error" and key.bare and not key.packaged:
        # A private key that looks like a test's may be a real one by tomorrow.
        return "error", Rating("error", "the commit adds a private key").step
    return gravest.severity, gravest.reason


def _finding(key: Key, cases: list[Case]) -> Finding:
    as_second_key = [case for case in cases if case.why]
    case = (as_second_key or cases)[0]
    location = case.reach.locations[0]
    summary = f"The {key.label} in {location} is about to be committed."
    route = [
        f"{location.with_target} holds the {wording.described(key)}",
        "once committed, it is in every clone, and in reach of every agent there",
    ]
    declared = None
    if as_second_key:
        who = wording.listing(agent.id for agent in agents_of(as_second_key))
        summary += f" For {who} it is also a second key, {case.why}."
        route += case.steps
        declared = case.declared
    severity, reason = _severity_and_reason(key, cases)
    if reason and not as_second_key:
        route.append(reason)
    return wording.finding(
        Check.COMMITTED_KEY,
        key.id,
        severity,
        agents_of(cases),
        summary + wording.doubt(key),
        route,
        wording.sentence(f"{wording.removal(key, key.locations)}, and stage the change"),
        [key],
        location,
        declared,
    )


def quieted(scene: Scene) -> int:
    """The number of keys that a pragma keeps from being reported."""
    return sum(not cases for _, cases in _cases(scene))
