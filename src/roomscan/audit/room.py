"""Joins the stages: grants, room, keys, link, checks."""

import collections
import functools
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from roomscan import checks
from roomscan.agents import Declarations, soot
from roomscan.agents import load as load_declarations
from roomscan.agents.files import Files
from roomscan.agents.versioned import lister
from roomscan.audit import caching, jobs, reopened, verdict, weights
from roomscan.audit.gather import ReadingScope, gather, noting_soot_files
from roomscan.audit.inputs import (
    Progress,
    StrPath,
    absolute,
    declarations,
    earlier,
    excludes_of,
    machine_for,
    placed,
    scanner_for,
    set_by,
)
from roomscan.audit.isolated import NOT_ISOLATED, Amend, IsolationOptions
from roomscan.checks import ungranted, widened_grant, wrong_identity
from roomscan.checks.bases import waivable
from roomscan.checks.waivers import Waivers
from roomscan.keys import collect
from roomscan.keys.redact import Redactor
from roomscan.keys.scan.scanned import Scanned, joined
from roomscan.keys.shell_snapshot import ShellSnapshot
from roomscan.keys.values import KeyValues
from roomscan.link.merge import merge
from roomscan.link.scene import Scene
from roomscan.model import (
    AccessRules,
    Agent,
    BlindSpot,
    Coverage,
    Finding,
    Key,
    Report,
    Step,
    because,
)
from roomscan.plan import Planner
from roomscan.plan.by_hand import with_pieces
from roomscan.room import cloud, ignored
from roomscan.room.listeners import Listener, keys_of_listeners
from roomscan.room.revision import Repository, shortened
from roomscan.room.tree import Walker
from roomscan.rulebook import cache as rules_cache
from roomscan.system.cache_folder import Storage
from roomscan.system.git import GitError, enclosing_repository
from roomscan.system.machine import Machine


class _Judged(NamedTuple):
    """What the checks make of the finds."""

    report: Report  # with no plan
    scene: Scene
    findings: Sequence[Finding]  # with the accepted ones
    redactor: Redactor


def audit(
    tree: StrPath = ".",
    *,
    home: StrPath | None,
    env: Mapping[str, str] | None,
    system: bool = False,
    agents: Sequence[str] = (),
    config: StrPath | None = None,
    policy: StrPath | None = None,
    destructive: bool = False,
    history: bool | None = None,
    base: str | None = None,
    command: Sequence[str] = (),
    plan: bool = True,
    cache: StrPath | Storage | None = None,
    now: float | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
    whole_home: bool = False,
    _isolation: IsolationOptions = NOT_ISOLATED,
) -> Report:
    """Audit a room. `home` and `env` must be given; None switches that zone off.

    `history=True` is `--history`, and False is `--no-history`. `cache` is a folder in which to
    remember what held nothing; by default no file is written. The rest of home is swept if an
    audited agent reaches it, or with `whole_home`. `threads` is the most workers to use.

    `_isolation` is private, and serves the isolated room.

    Raises InputError for misuse, and for a grants or policy file that cannot be understood.
    """
    review, stores_only = _isolation.review, _isolation.stores_only
    machine = machine_for(
        tree, home, None if env is None else {**env, **set_by(command)}, system, now
    )
    rules_cache.choose([machine.tree], destructive)
    files = Files(machine)
    declared = declarations(files, config, policy, agents, command)
    job_rooms = jobs.of_audit(
        files, declared.policy, agents, bool(command or review or stores_only)
    )
    machine = placed(machine, declared, config)
    rules_cache.choose(machine.roots, destructive)

    def load(other: Files) -> Declarations:
        return load_declarations(other, absolute(config), absolute(policy), agents, command)

    before, base_spots = _at_base(machine, base, load)
    rule_sets = _rule_sets_at_home(declared, agents)
    snapshot = ShellSnapshot(machine)
    # An open snapshot may hold a key from any file at home, however closed that file is.
    whole_home |= any(rules.snapshot for rules in rule_sets) and snapshot.may_hold_any_file
    scope = ReadingScope(
        destructive=destructive,
        history=(history is not False or destructive) and not stores_only,
        rule_sets=[AccessRules()] if whole_home else rule_sets,
        isolation=_isolation,
        reopened=reopened.places(rule_sets, machine.home),
    )
    with caching.opened(cache, machine, destructive) as opened_cache:
        scanner = scanner_for(machine, threads, progress)._replace(cache=opened_cache)
        scanned, coverage, passed_over = gather(scanner, declared, scope)
    if _isolation.on_values:
        _isolation.on_values(KeyValues(scanned.seen))

    waivers = Waivers(declared.policy.waivers, machine.now, _from_top(machine))
    zones = _zones_read(home is not None, env is not None, scope.history)

    def judge(scanned: Scanned) -> _Judged:
        keys = _keys(scanned, declared, machine, _isolation.listeners)
        keys = snapshot.marked(keys, (source for source, _ in scanned.seen))
        keys = waivers.mark(_isolation.handed_in(keys) if _isolation.handed_in else keys)
        keys = _weighted(keys, destructive, history)
        scene = Scene(declared.agents, keys, agents)
        report = _inventory(scene, keys, coverage._replace(zones=zones), destructive)
        spots = [*declared.blind_spots, *base_spots, *scanned.blind_spots]
        spots += _zones_off(report.agents, zones) if destructive else ()
        findings = _findings(scene, declared, before, shortened(base or ""), review)
        if destructive or review:
            findings = checks.in_order(map(wrong_identity.with_proof_required, findings))
        redactor = collect.redactor(scanned)
        # A blind spot's id comes from its text, which must be the text that the user sees.
        spots = redactor.clean(_with_ids(spots, machine))
        return _Judged(verdict.decide(report, findings, spots, waivers), scene, findings, redactor)

    def read_reopened(after: Declarations) -> Scanned:
        """What `after` reopens in a closed home, as far as the audit has not read it."""
        places = reopened.places(_rule_sets_at_home(after, agents), machine.home)
        with caching.opened(cache, machine, destructive) as opened_cache:
            return (
                passed_over.read_more(places, scope.reopened, opened_cache)
                if passed_over
                else Scanned()
            )

    report, _, findings, redactor = judged = judge(scanned)
    if plan and report.verdict == "fail":
        steps = _steps(judged, declared, files, load, review)
        # The audit after these steps reads all that they reopen, so they must deny its keys too.
        edits = [edit for step in steps for edit in step.edits]
        if edits and (more := read_reopened(load(files.edited(edits)))).seen:
            foreseen = judge(joined(scanned, more))
            steps = _closing_only(report, _steps(foreseen, declared, files, load, review))
            redactor = foreseen.redactor
        report = report._replace(plan=with_pieces(steps, files))
    if job_rooms:
        widenings = job_rooms.widenings_since(base, before)
        report = job_rooms.added_to(report, findings, waivers, widenings, plan)
    return redactor.clean(report)


def _weighted(keys: list[Key], destructive: bool, history: bool | None) -> list[Key]:
    if destructive:
        return [weights.without_pragmas(key) for key in keys]
    if history is None:
        return [weights.with_history_marked(key) for key in keys]
    return keys


def _steps(
    judged: _Judged,
    declared: Declarations,
    files: Files,
    load: Callable[[Files], Declarations],
    review: Amend | None,
) -> tuple[Step, ...]:
    check_again = functools.partial(_findings_in_isolation, review) if review else None
    return Planner(judged.report, judged.scene, declared, files, load, check_again).steps()


def _closing_only(report: Report, steps: Iterable[Step]) -> tuple[Step, ...]:
    """The steps, said to close only findings that the report has."""
    reported = {finding.id for finding in report.findings}
    return tuple(
        step._replace(closes=tuple(name for name in step.closes if name in reported))
        for step in steps
    )


def _rule_sets_at_home(declared: Declarations, agents: Sequence[str]) -> list[AccessRules]:
    """The access rules of each way by which an audited agent reaches home."""
    chosen = [agent for agent in declared.agents if not agents or agent.id in agents]
    ways = [way for agent in chosen for way in agent.openings if way.zone == "home"]
    return list({way.access_rules for way in ways})


def _keys(
    scanned: Scanned, declared: Declarations, machine: Machine, listeners: Sequence[Listener] | None
) -> list[Key]:
    """The keys that were read, and those that no file holds."""
    keys = merge(collect.sightings(scanned, declared.agents, machine), scanned.remotes)
    ambient = [*cloud.instance_roles(machine), *keys_of_listeners(machine, listeners)]
    return [*ignored.marked(keys, machine.tree), *ambient]


def _zones_read(home: bool, env: bool, history: bool) -> tuple[str, ...]:
    is_read = {"tree": True, "home": home, "env": env, "history": history}
    return tuple(zone for zone in is_read if is_read[zone])


def _inventory(scene: Scene, keys: list[Key], coverage: Coverage, destructive: bool) -> Report:
    """A report of who has and reaches which key, with no finding yet."""
    in_effect = scene.in_effect_ids
    return Report(
        "pass",
        tuple(standing.agent for standing in scene.audited),
        tuple(key._replace(in_effect=True) if key.id in in_effect else key for key in keys),
        granted=tuple((each.agent.id, key) for each in scene.audited for key in each.granted),
        ways=tuple((each.agent.id, *way) for each in scene.audited for way in each.reach.by_way()),
        coverage=coverage._replace(quieted=ungranted.quieted(scene)),
        destructive=destructive,
    )


def _findings(
    scene: Scene,
    declared: Declarations,
    before: Declarations | None,
    base: str,
    review: Amend | None,
) -> Sequence[Finding]:
    """`before` has the declarations at the commit `base`, if one was given."""
    findings = checks.run(scene)
    if before:
        widened = waivable(lambda each: widened_grant.check(each, declared, before, base), scene)
        findings = checks.in_order([*findings, *widened])
    if review:
        findings = checks.in_order(review(scene, list(findings)))
    return findings


def _findings_in_isolation(review: Amend, scene: Scene) -> Sequence[Finding]:
    """The findings that the isolated room would have after some steps of the plan."""
    findings = review(scene, checks.run(scene))
    return checks.in_order(map(wrong_identity.with_proof_required, findings))


def describe_agents(
    tree: StrPath,
    home: StrPath | None,
    env: Mapping[str, str] | None,
    system: bool,
    agents: Sequence[str],
    config: StrPath | None,
    policy: StrPath | None,
) -> Report:
    """A report of the agents alone. No key is looked for."""
    machine = machine_for(tree, home, env, system)
    rules_cache.choose([machine.tree], destructive=False)
    declared = declarations(Files(machine), config, policy, agents)
    machine = machine._replace(policy_folder=declared.policy.folder)
    soot_files: list[str] = []
    if not any(agent.runtime == "soot" for agent in declared.agents):
        excludes = excludes_of(declared.policy, machine)
        walk = Walker(machine, exclude=excludes.in_tree if excludes else None).walk(
            (machine.tree, ".")
        )
        collections.deque(noting_soot_files(walk, soot_files), maxlen=0)
    spots = [*declared.blind_spots, *soot.unclaimed(soot_files, declared.agents)]
    chosen = tuple(agent for agent in declared.agents if not agents or agent.id in agents)
    waivers = Waivers(declared.policy.waivers, machine.now)
    report = verdict.decide(Report("pass", chosen), [], _with_ids(spots, machine), waivers)
    job_rooms = jobs.JobRooms(Files(machine), declared.policy, agents).check_names()
    return job_rooms.added_to_grants(report, waivers)


def _with_ids(spots: Iterable[BlindSpot], machine: Machine) -> list[BlindSpot]:
    """Ids that hold in every folder below the policy."""
    return [spot._replace(id_path=spot.id_path or machine.from_policy(spot.path)) for spot in spots]


def _from_top(machine: Machine) -> Callable[[str], str]:
    top = enclosing_repository(machine.tree) or machine.tree
    show = machine._replace(roots=()).show  # as the policy's paths were shown
    return lambda path: show(os.path.join(top, path))


def _at_base(
    machine: Machine, base: str | None, load: Callable[[Files], Declarations]
) -> tuple[Declarations | None, list[BlindSpot]]:
    if base is None:
        return None, []
    try:
        with Repository(machine.tree) as repository:
            files = Files(machine, repository.at_ref(base), lister(machine.tree, base))
            return earlier(files, load), []
    except GitError as error:
        return None, [BlindSpot(".git", because("unread-base", base, error.cause))]


def _zones_off(agents: Sequence[Agent], zones_read: Sequence[str]) -> list[BlindSpot]:
    reached = {opening.zone for agent in agents for opening in agent.openings}
    return [
        BlindSpot("~" if zone == "home" else "$", because("zone-off", zone))
        for zone in reached
        if zone not in zones_read
    ]
