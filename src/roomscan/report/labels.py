"""A key or a route in a few words, for lists and the map."""

from roomscan.model import Finding, Key


def short_label(key: Key) -> str:
    """The key's label without its service, for lines that name the service."""
    return key.label.removeprefix(f"{key.service} ")


def other_ways(finding: Finding) -> list[list[str]]:
    """For each of the finding's other routes, the steps that the first route does not have."""
    ways = [
        [step for step in other.steps if step not in finding.route]
        for other in finding.other_routes
    ]
    return [steps for steps in ways if steps]


def facts(key: Key) -> list[str]:
    """The short phrases that follow a key's label in an inventory."""
    phrases = list(key.facts)
    if key.in_effect:
        phrases.append("in effect")
    if key.expired:
        phrases.append("expired")
    if key.evidence == "guess":
        phrases.append("a guess")
    elif key.evidence == "local":
        phrases.append("local")
    return phrases
