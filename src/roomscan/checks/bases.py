"""The other ids under which a finding may have been accepted."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from roomscan.link.scene import Scene
from roomscan.model import SEVERITIES, Agent, Basis, Check, Finding
from roomscan.model.report import Agents

# Ends the subject of a warning for a sure key that git tracks. Such a key is a warning at home
# too, and a waiver that holds only that finding's id must not follow the key into the tree.
TRACKED = " tracked"

_FIRST_RUNTIMES = ("claude-code", "codex")
_DEFAULT_AGENT: Agents = (("default", ("read", "write", "web", "host-shell")),)


def waivable(check: Callable[[Scene], Iterable[Finding]], scene: Scene) -> list[Finding]:
    """A check's findings, each with the bases that it has in other audits of the same room."""
    findings = list(check(scene))
    is_narrowed = len(scene.audited) < len(scene.everyone)
    whole = check(scene.of_everyone()) if is_narrowed and findings else ()
    wider: dict[tuple[Check, str], list[Finding]] = defaultdict(list)
    for finding in whole:
        for topic in finding.topics:
            wider[topic].append(finding)

    def bases(finding: Finding) -> Iterator[Basis]:
        yield from finding.bases
        if finding.check == Check.EXPOSED_GRANT:
            # The same key in the same reach is no graver for having been granted since.
            own = finding.bases[0]
            yield own._replace(check=Check.STRAY_KEY, subject=str([*finding.keys]))
        if any(scene.standings[name].agent.is_suggested for name in finding.agents):
            # Its findings were those of the assumed agent, until its file was taken for a sign.
            yield finding.bases[0]._replace(agents=_DEFAULT_AGENT)
        for other in (each for topic in sorted(finding.topics) for each in wider.get(topic, ())):
            is_as_grave = SEVERITIES.index(other.severity) <= SEVERITIES.index(finding.severity)
            if is_as_grave and {*finding.agents} <= {*other.agents}:
                yield from other.bases

    def with_bases(finding: Finding) -> Finding:
        own = tuple(dict.fromkeys(form for each in bases(finding) for form in _forms(each)))
        return finding._replace(bases=own, earlier_bases=_without_later_agents(finding, own, scene))

    return list(map(with_bases, findings))


def _forms(basis: Basis) -> Iterator[Basis]:
    """The basis, and the same under the other subject that a stray key can have."""
    yield basis
    if basis.check != Check.STRAY_KEY or basis.severity == "error":
        return
    if basis.subject.endswith(TRACKED):
        yield basis._replace(subject=basis.subject.removesuffix(TRACKED), severity="error")
    else:
        yield basis._replace(subject=basis.subject + TRACKED)


def _without_later_agents(
    finding: Finding, bases: Iterable[Basis], scene: Scene
) -> tuple[Basis, ...]:
    """The bases of a finding in the tree, without the agents that 0.1.1 did not import.

    Every agent reaches the tree, so learning of one more voids no stored waiver there.
    """
    later = {each.agent.id for each in scene.everyone if _is_later(each.agent)}
    if not later or finding.zone != "tree":
        return ()
    earlier = tuple(
        (each.agent.id, each.agent.powers) for each in scene.everyone if each.agent.id not in later
    )
    return tuple(
        basis._replace(agents=agents)
        for basis in bases
        for agents in (
            tuple(each for each in basis.agents if each[0] not in later),
            earlier or _DEFAULT_AGENT,
        )
    )


def _is_later(agent: Agent) -> bool:
    return agent.runtime not in _FIRST_RUNTIMES and agent.id == agent.runtime
