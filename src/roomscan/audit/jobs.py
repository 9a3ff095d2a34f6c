"""Audits the jobs of the tree's workflows, and adds them to the report of the machine's room."""

import os
from collections.abc import Collection, Iterable, Iterator, Sequence

from roomscan import checks
from roomscan.agents import Declarations, Policy, agents_in
from roomscan.agents.files import Files, nearest
from roomscan.agents.versioned import lister
from roomscan.audit import verdict
from roomscan.checks import jobs as job_checks
from roomscan.checks import missing_key, ungranted, widened_grant, wording, wrong_identity
from roomscan.checks.waivers import Waivers
from roomscan.link.scene import Scene
from roomscan.model import (
    SEVERITIES,
    UNKNOWN,
    BlindSpot,
    Finding,
    InputError,
    Key,
    Report,
    Step,
    Verdict,
    because,
)
from roomscan.model.jobs import WORKFLOWS_FOLDER, Job, is_job_id
from roomscan.room.revision import Repository, shortened
from roomscan.system.git import GitError

_WORST_FIRST: tuple[Verdict, ...] = ("fail", "incomplete", "pass")


class JobRooms:
    """The jobs that run an agent, in one revision. `chosen` has the ids that --agent gives."""

    def __init__(self, files: Files, policy: Policy, chosen: Sequence[str] = ()) -> None:
        self._policy, self._chosen = policy, chosen
        self._machine = files.machine
        self._all: Sequence[Job] = ()
        self.blind_spots: Sequence[BlindSpot] = ()
        if files.in_folder(os.path.join(files.machine.tree, WORKFLOWS_FOLDER), ""):
            from roomscan.agents import workflows  # it loads YAML and the runtimes' importers

            self._all, self.blind_spots = workflows.load(files, policy)
        if chosen and not any(map(is_job_id, chosen)):
            self.blind_spots = ()
        self.jobs = [job for job in self._all if not chosen or job.agent.id in chosen]

    def check_names(self) -> "JobRooms":
        """Raises InputError if --agent or the policy names a job that runs no agent."""
        known = [job.agent.id for job in self._all]
        for name in filter(is_job_id, self._chosen):
            if name not in known:
                raise InputError(f"unknown agent `{name}`{nearest(name, known)}")
        for name, entry in self._policy.agents.items():
            if is_job_id(name):
                raise InputError(
                    f"{entry.declared}: the workflow says what `{name}` can do; remove this table"
                )
        # A policy above the tree speaks of workflows that this audit does not read.
        is_beside_policy = self._policy.folder == self._machine.tree
        if is_beside_policy and not self.blind_spots and not self._chosen:
            for name, place in agents_in(self._policy).items():
                if is_job_id(name) and name not in known:
                    raise InputError(f"{place}: unknown agent `{name}`{nearest(name, known)}")
        return self

    def widenings_since(self, base: str | None, before: Declarations | None) -> list[Finding]:
        """`before` has the policy at `base`. It is None if that commit cannot be read."""
        if not (self.jobs and base and before):
            return []
        tree = self._machine.tree
        try:
            with Repository(tree) as repository:
                files = Files(self._machine, repository.at_ref(base), lister(tree, base))
                return self.widenings(JobRooms(files, before.policy), shortened(base))
        except GitError as error:
            spot = BlindSpot(".git", because("unread-base", base, error.cause))
            self.blind_spots = (*self.blind_spots, spot)
            return []

    def added_to_commit(
        self, report: Report, before: "JobRooms | None", changed: Collection[str], waivers: Waivers
    ) -> Report:
        """The report of a commit, with what it breaks, loosens or leaves unread for a job."""
        known = {spot.id for spot in before.blind_spots} if before else set()
        spots = [
            spot
            for spot in self.blind_spots
            if spot.path in changed or (before and spot.id not in known)
        ]
        own = Report("pass", tuple(job.agent for job in self.jobs))
        widenings = self.widenings(before, "HEAD") if before else []
        old = {each.keys for each in before._errors(waivers)} if before else set()
        errors = [
            each
            for each in self._errors(waivers)
            if each.keys not in old
            and (before or (each.location and each.location.path in changed))
        ]
        named = {key_id for each in errors for key_id in each.keys}
        keys = [each.key for job in self.jobs for each in job.keys if each.key.id in named]
        own = own._replace(keys=tuple(keys))
        return _joined(report, verdict.decide(own, [*errors, *widenings], spots, waivers))

    def _errors(self, waivers: Waivers) -> Iterator[Finding]:
        """The findings on the jobs' own keys that fail an audit."""
        for job in self.jobs:
            (standing,) = Scene([job.agent], waivers.mark(each.key for each in job.keys)).everyone
            findings = job_checks.ungranted(job, standing)
            yield from (each for each in findings if each.severity == "error")

    def added_to_grants(self, report: Report, waivers: Waivers) -> Report:
        own = Report("pass", tuple(job.agent for job in self.jobs))
        return _joined(report, verdict.decide(own, [], self.blind_spots, waivers))

    def widenings(self, before: "JobRooms", since: str) -> list[Finding]:
        """What is looser for these jobs than in an earlier revision."""
        earlier = {job.agent.id: job for job in before._all}
        findings = [
            finding
            for job in self.jobs
            for finding in job_checks.widenings(job, earlier.get(job.agent.id), since)
        ]
        now = Declarations(tuple(job.agent for job in self.jobs), self._policy, ())
        # A change of the policy is reported once: for the machine's agents, if any is audited.
        has_others = not (self._chosen and all(map(is_job_id, self._chosen)))
        policy = self._policy if has_others else before._policy
        then = Declarations(tuple(job.agent for job in before._all), policy, ())
        if has_others:
            now, then = _without_common_rules(now), _without_common_rules(then, before._policy)
        return [*findings, *widened_grant.check(Scene(now.agents, []), now, then, since)]

    def added_to(
        self,
        report: Report,
        raised: Sequence[Finding],
        waivers: Waivers,
        widenings: Sequence[Finding] = (),
        plan: bool = False,
    ) -> Report:
        """The report with these jobs. `raised` has its findings, the accepted ones included."""
        if not (self.jobs or self.blind_spots):
            return report
        tracked = Scene([job.agent for job in self.jobs], list(_tracked(report.keys)))
        own = Report("pass", destructive=report.destructive)
        findings = [*widenings]
        for job in self.jobs:
            scene = Scene([job.agent], waivers.mark(each.key for each in job.keys))
            findings += _of_job(job, scene, tracked)
            own = _with_inventory(own, scene, scene.keys.values())
        own = _with_inventory(own, tracked, ())
        on_tracked = list(ungranted.check(tracked, SEVERITIES))
        findings += (each for each in on_tracked if not _is_reported(each, raised))
        own = verdict.decide(own, findings, self.blind_spots, waivers)
        if plan:
            own = own._replace(plan=tuple(_steps(own)))
        return _joined(_with_readers(report, on_tracked), own)


def of_audit(
    files: Files, policy: Policy, chosen: Sequence[str], starts_here: bool
) -> JobRooms | None:
    """None for an audit of what `starts_here`, by `run` or in the isolated room."""
    if not starts_here:
        return JobRooms(files, policy, chosen).check_names()
    for name in filter(is_job_id, chosen):
        raise InputError(f"`{name}` runs in a workflow, and not here; audit it with `check`")
    return None


def without_jobs(report: Report) -> Report:
    """The report's agents and keys that belong to this machine."""
    return report._replace(
        agents=tuple(agent for agent in report.agents if not is_job_id(agent.id)),
        keys=tuple(key for key in report.keys if not key.job),
    )


def _joined(report: Report, jobs: Report) -> Report:
    """One report from that of the machine's room and that of the jobs."""
    verdicts = {report.verdict, jobs.verdict}
    worst = next(each for each in _WORST_FIRST if each in verdicts)
    agents = {agent.id: agent for agent in (*report.agents, *jobs.agents)}
    return report._replace(
        verdict=worst,
        agents=tuple(agents.values()),
        keys=tuple(sorted((*report.keys, *jobs.keys), key=_by_service)),
        findings=tuple(checks.in_order([*report.findings, *jobs.findings])),
        blind_spots=tuple(dict.fromkeys((*report.blind_spots, *jobs.blind_spots))),
        plan=(*report.plan, *jobs.plan),
        waivers=tuple(
            theirs if theirs.state == "used" else ours
            for ours, theirs in zip(report.waivers, jobs.waivers, strict=True)
        ),
        granted=(*report.granted, *jobs.granted),
        ways=(*report.ways, *_by_agent(jobs.ways)),
    )


def _by_service(key: Key) -> tuple[bool, str]:
    return key.service == UNKNOWN, key.service


def _of_job(job: Job, scene: Scene, tracked: Scene) -> Iterator[Finding]:
    (standing,) = scene.everyone
    yield from job_checks.ungranted(job, standing)
    yield from job_checks.model_logins(job, standing)
    yield from job_checks.own_tokens(job, standing)
    yield from job_checks.app_tokens(job)
    whole = Scene([job.agent], [*scene.keys.values(), *tracked.keys.values()])
    yield from wrong_identity.check(whole)
    yield from missing_key.check(whole)


def _with_inventory(report: Report, scene: Scene, keys: Iterable[Key]) -> Report:
    """The report with the scene's agents, and with what they are granted and can reach there."""
    standings = scene.everyone
    granted = ((each.agent.id, key) for each in standings for key in each.granted)
    ways = ((each.agent.id, *way) for each in standings for way in each.reach.by_way())
    return report._replace(
        agents=(*report.agents, *(each.agent for each in standings)),
        keys=(*report.keys, *keys),
        granted=(*report.granted, *granted),
        ways=(*report.ways, *ways),
    )


def _by_agent(
    ways: Iterable[tuple[str, str, tuple[str, ...]]],
) -> Iterator[tuple[str, str, tuple[str, ...]]]:
    keys: dict[tuple[str, str], tuple[str, ...]] = {}
    for agent, way, ids in ways:
        keys[agent, way] = keys.get((agent, way), ()) + ids
    return ((agent, way, ids) for (agent, way), ids in keys.items())


def _tracked(keys: Iterable[Key]) -> Iterator[Key]:
    """The keys that a checkout holds, with their places in it."""
    kept = {}
    for key in keys:
        places = tuple(
            at
            for at in key.locations
            if at.zone == "tree"
            and not (at.in_history or at.weight.ignored)
            and not at.path.startswith(("../", "/", "~", ".git/"))
        )
        if places:
            kept[key.id] = key._replace(locations=places)
    for key in kept.values():
        yield key._replace(sources=tuple(source for source in key.sources if source in kept))


def _is_reported(finding: Finding, raised: Sequence[Finding]) -> bool:
    """Whether the machine's agents have as grave a finding on the same tracked key.

    One finding and one waiver then stand for both, so that a new job voids no waiver.
    """
    rank = SEVERITIES.index(finding.severity)
    return any(
        SEVERITIES.index(other.severity) <= rank and not other.topics.isdisjoint(finding.topics)
        for other in raised
    )


def _with_readers(report: Report, on_tracked: Sequence[Finding]) -> Report:
    """Each finding on a tracked key also names the jobs that reach it. Its id stays."""
    readers = {topic: each.agents for each in on_tracked for topic in each.topics}

    def extended(finding: Finding) -> Finding:
        names = sorted({name for topic in finding.topics for name in readers.get(topic, ())})
        if not names:
            return finding
        step = f"it is also in the checkout of {wording.listing(names)}"
        return finding._replace(agents=(*finding.agents, *names), route=(*finding.route, step))

    return report._replace(findings=tuple(map(extended, report.findings)))


def _steps(report: Report) -> Iterator[Step]:
    """A person edits a workflow, so each step is a finding's own fix."""
    ids_by_fix: dict[str, list[str]] = {}
    for finding in filter(report.fails, report.findings):
        ids_by_fix.setdefault(finding.fix, []).append(finding.id)
    return (Step(fix[0].lower() + fix[1:-1], tuple(ids)) for fix, ids in ids_by_fix.items())


def _without_common_rules(declared: Declarations, policy: Policy | None = None) -> Declarations:
    """The agents without the grants and denies that the policy gives to every agent."""
    policy = policy or declared.policy
    grants = {grant._replace(optional=True) for name, grant in policy.grants if name is None}
    denies = {deny for name, deny in (*policy.denies, *policy.outer_denies) if name is None}
    agents = (
        agent._replace(
            grants=tuple(each for each in agent.grants if each not in grants),
            denies=tuple(each for each in agent.denies if each not in denies),
        )
        for agent in declared.agents
    )
    return declared._replace(agents=tuple(agents))
