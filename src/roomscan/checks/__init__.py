"""Pure functions from a scene to findings."""

from collections.abc import Container, Iterable

from roomscan.checks import (
    exposed_grant,
    instance_role,
    listener,
    missing_key,
    self_grant,
    shared_key,
    ungated_tool,
    ungranted,
    wrong_identity,
)
from roomscan.checks.bases import waivable
from roomscan.link.scene import Scene
from roomscan.model import SEVERITIES, Check, Finding, Severity

_MODULES = (
    wrong_identity,
    exposed_grant,
    shared_key,
    ungated_tool,
    self_grant,
    missing_key,
    instance_role,
    listener,
)


def run(scene: Scene, wanted: Container[Severity] = SEVERITIES) -> list[Finding]:
    """The findings of a room audit that have a wanted severity, the most urgent first."""

    def check(scene: Scene) -> Iterable[Finding]:
        findings = list(ungranted.check(scene, wanted))
        for module in _MODULES:
            findings += module.check(scene)
        return [finding for finding in findings if finding.severity in wanted]

    return in_order(waivable(check, scene))


def in_order(findings: Iterable[Finding]) -> list[Finding]:
    """The findings without repeats, by severity and then by the urgency of their check."""
    unique = {finding.id: finding for finding in findings}.values()
    return sorted(
        unique, key=lambda each: (SEVERITIES.index(each.severity), [*Check].index(each.check))
    )
