"""What a room of the agent's own would close. This is a forecast: the audit there decides."""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from roomscan.agents.policy import Policy
from roomscan.checks import wording
from roomscan.link.opened import opened_by
from roomscan.link.scene import Scene
from roomscan.model import Check, Key, Location, Report, Sign, Step
from roomscan.plan import needs
from roomscan.plan.state import State
from roomscan.room import listeners
from roomscan.system.machine import Machine
from roomscan.system.tracked import tracked

_CHECKS = (Check.SECOND_KEY, Check.STRAY_KEY, Check.WRONG_IDENTITY)
_MANY_REMOVALS = 3
# The room's parent fetches these services' keys from their source, which stays outside.
_FETCHED_OUTSIDE = ("aws", "gcp", "kubernetes")
_OWN_USER = (
    "run the agent and roomscan as another user or in a container, where the tree and copies of "
    "the granted keys are all that it gets of yours"
)
_BUBBLEWRAP = (
    "start the agent with `roomscan run --isolate -- COMMAND`, which lets in only its granted "
    "keys (needs bubblewrap and pasta)"
)
_AGENTS_SANDBOX = (
    "start the agent with `roomscan run --isolate-with agent -- COMMAND`, which uses its own "
    "sandbox to let in only its granted keys"
)
_CHECK_FOR = {
    _OWN_USER: "roomscan check",
    _BUBBLEWRAP: "roomscan check --isolate",
    _AGENTS_SANDBOX: "roomscan check --isolate-with agent",
}


def offers(state: State, steps: Sequence[Step], policy: Policy, report: Report) -> list[Step]:
    """The steps that offer an isolated room in place of `steps`, which are the rest of the plan."""
    scene = state.scene
    findings = [each for each in state.failing if each.check in _CHECKS and each.keys]
    if not findings:
        return []
    granted = {key for standing in scene.audited for key in standing.granted}
    needed = needs.with_sources(scene, (key for key in granted if not _is_fetched(scene, key)))
    opened = (each.id for key in granted for each in opened_by(scene, key))
    in_reach = {*granted, *needed, *opened}
    ungranted = [scene.keys[key] for each in findings for key in each.keys if key not in in_reach]
    kept = _files_that_stay(state, granted, ungranted)

    on_network = {key.id for key in ungranted if key.ambient}

    def closed(stays: Callable[[Location], bool], answering: set[str]) -> tuple[str, ...]:
        """The ids of the findings that close if only the locations that `stays` picks are left.

        `answering` are the ids of the keys that the network still hands out.
        """
        hidden = {key.id for key in ungranted if not any(map(stays, key.locations))} - answering
        return tuple(each.id for each in findings if hidden.issuperset(each.keys))

    breaks = _broken(scene, granted, needed)
    ways = {}
    if sys.platform == "linux":
        let_in = on_network if policy.host_network else listeners.ids_at(policy.isolate_ports)
        ways[_BUBBLEWRAP] = closed(lambda at: at.in_history or at.file in kept, let_in)
    elif sys.platform == "darwin" and _have_own_sandboxes(scene):
        ways[_AGENTS_SANDBOX] = closed(lambda at: at.in_history or at.file in kept, on_network)
    outside_the_tree = [step for step in steps if any(at.zone != "tree" for at in step.removes)]
    if len(outside_the_tree) > _MANY_REMOVALS:
        ways[_OWN_USER] = closed(
            lambda at: at.in_history or at.zone == "tree" or at.file in kept, on_network
        )
    about_roles = _about_roles(scene, granted)
    offered = []
    for text, ids in ways.items():
        if ids:
            caution = f"{about_roles} {_about_the_rest(text, ids, report)}".strip()
            offered.append(Step(text, ids, breaks=breaks, caution=caution, isolates=True))
    return offered


def _about_the_rest(way: str, closes: Sequence[str], report: Report) -> str:
    """A caution for an offer that leaves some findings.

    The numbered steps are no guide to those, since gentler ones often do in an isolated room.
    """
    if len(closes) == sum(map(report.fails, report.findings)):
        return ""
    command = _CHECK_FOR[way] + (" --destructive" if report.destructive else "")
    where = ", run there," if way == _OWN_USER else ""
    return f"That alone does not pass: `{command}`{where} lists the steps that it still needs."


def _about_roles(scene: Scene, granted: set[str]) -> str:
    """A caution about the ungranted roles that a granted key can assume once it is let in."""
    roles = sorted(
        role.label
        for key in granted
        for role in opened_by(scene, key)
        if not (role.id in granted or role.expired or any(s.code == "mfa" for s in role.signs))
    )
    if not roles:
        return ""
    return f"A granted key can still act as the ungranted {wording.listing(roles)} there."


def _have_own_sandboxes(scene: Scene) -> bool:
    return all(each.agent.runtime in ("claude-code", "codex") for each in scene.audited)


def _is_fetched(scene: Scene, key_id: str) -> bool:
    key = scene.keys[key_id]
    # Google's plugin for a cluster answers with the token of the account that it runs as.
    by_google = any(scene.keys[source].service == "gcp" for source in key.sources)
    return key.service in _FETCHED_OUTSIDE and not (key.service == "kubernetes" and by_google)


def _broken(scene: Scene, granted: set[str], needed: dict[str, str]) -> tuple[str, ...]:
    """The granted keys that stop working, since neither the keyring nor a source is let in.

    `needed` has each key that a granted one needs, with that granted key.
    """
    fetched = {
        key
        for standing in scene.audited
        for key, grant in standing.granted.items()
        if not grant.handed_over
    }
    return tuple(
        granted_key
        for key, granted_key in needed.items()
        if key not in granted or (key in fetched and Sign("keyring") in scene.keys[key].signs)
    )


def _files_that_stay(state: State, granted: set[str], ungranted: list[Key]) -> set[str]:
    """The files with ungranted keys that the isolated room would still hold.

    They are those that git tracks, and those that the agent needs and that cannot be split.
    """
    scene, machine = state.scene, state.files.machine
    places = [(at.file, at.zone) for key in ungranted for at in key.locations if at.file]
    files = {file for file, _ in places}
    in_tree = {file for file, zone in places if zone == "tree"}
    declaring = {file for standing in scene.audited for file, _ in standing.agent.files} & files
    shared: dict[str, list[tuple[Key, Location]]] = defaultdict(list)
    shared |= {file: [] for file in declaring - in_tree}
    for key in (scene.keys[each] for each in granted):
        if key.pointer and _is_fetched(scene, key.id):
            continue  # it is handed in afresh, so the room needs neither its entry nor its cache
        for at in key.locations:
            if at.file in files:
                shared[at.file].append((key, at))
    return {
        *tracked(in_tree, machine.tree),
        *(declaring & in_tree),
        *(_unsplittable(machine, shared) if shared else ()),
    }


def _unsplittable(machine: Machine, shared: dict[str, list[tuple[Key, Location]]]) -> Iterator[str]:
    # These load every store's parser, which most audits never need.
    from roomscan.keys.copies import Copier
    from roomscan.keys.copies.portion import Portion

    copier = Copier(machine)
    for file, granted in shared.items():
        if copier.copy(file, Portion(granted, [], [])) is None:
            yield file
