"""The audit of a commit: its content alone, never home or env."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from roomscan import checks
from roomscan.agents import Declarations
from roomscan.agents import load as load_declarations
from roomscan.agents.files import Files, Lister
from roomscan.agents.versioned import lister
from roomscan.audit import verdict
from roomscan.audit.counted import counted
from roomscan.audit.inputs import (
    StrPath,
    absolute,
    declarations,
    earlier,
    excludes_of,
    machine_for,
    scanner_for,
)
from roomscan.audit.jobs import JobRooms
from roomscan.checks import committed_key, widened_grant
from roomscan.checks.bases import waivable
from roomscan.checks.waivers import Waivers
from roomscan.keys import collect
from roomscan.keys.redact import Redactor
from roomscan.keys.scan.rounds import scan
from roomscan.keys.scan.scanned import Scanned
from roomscan.keys.sighting import Sighting
from roomscan.link.merge import merge
from roomscan.link.scene import Scene
from roomscan.model import BlindSpot, Coverage, Finding, InputError, Key, Report, because
from roomscan.room.revision import Repository
from roomscan.room.source import Source, is_installed, with_markers
from roomscan.room.tree import Walker
from roomscan.rulebook import cache
from roomscan.system.git import GitError, enclosing_repository
from roomscan.system.machine import Machine


class _CommitContent(NamedTuple):
    keys: list[Key]
    paths: set[str]  # of the files that the commit adds or changes
    coverage: Coverage
    blind_spots: tuple[BlindSpot, ...]
    redactor: Redactor


def audit_commit(
    tree: StrPath = ".",
    files: Sequence[StrPath] = (),
    config: StrPath | None = None,
    policy: StrPath | None = None,
    git_env: Mapping[str, str] | None = None,
    agents: Sequence[str] = (),
) -> Report:
    """Audit these files, or with none the staged content of the repository that holds `tree`."""
    machine = machine_for(tree, None, None)
    machine = machine._replace(tree=enclosing_repository(machine.tree) or machine.tree)
    cache.choose([machine.tree], destructive=False)
    with Repository(machine.tree, git_env) as repository:
        versioned = lister(machine.tree, "HEAD", git_env)
        try:
            return _audit(machine, repository, versioned, files, config, policy, agents)
        except GitError as error:
            spot = BlindSpot(".git", because("unread-commit", error.cause))
            return Report("incomplete", blind_spots=(spot,), coverage=Coverage(("index",)))


def _audit(
    machine: Machine,
    repository: Repository,
    versioned: Lister,
    files: Sequence[StrPath],
    config: StrPath | None,
    policy: StrPath | None,
    agents: Sequence[str],
) -> Report:
    if not (files or repository.exists):
        raise GitError("no-repository")
    current = Files(machine) if files else Files(machine, repository.in_index(), versioned)
    declared = declarations(current, config, policy, agents)
    content = _read(machine, repository, declared, files)
    waivers = Waivers(declared.policy.waivers, machine.now)
    scene = Scene(declared.agents, waivers.mark(content.keys), agents)

    findings = waivable(committed_key.check, scene)
    # What is not understood in an agent's files stops only a commit that has a part in it.
    unsettled = [spot for spot in declared.blind_spots if spot.path in content.paths]
    jobs, earlier_jobs = JobRooms(current, declared.policy, agents).check_names(), None
    if repository.exists:
        at_head = Files(machine, repository.at_head(), versioned)
        before = earlier(
            at_head,
            lambda old: load_declarations(old, absolute(config), absolute(policy), agents),
        )
        findings += waivable(
            lambda each: widened_grant.check(each, declared, before, "HEAD"), scene
        )
        earlier_jobs = JobRooms(at_head, before.policy)
        known = {spot.id for spot in before.blind_spots}
        unsettled += [spot for spot in declared.blind_spots if spot.id not in known]
    report = _report(scene, content, findings, unsettled, waivers)
    report = jobs.added_to_commit(report, earlier_jobs, content.paths, waivers)
    # A waiver for the rest of the room is not unused just because this commit does not need it.
    needed = tuple(waiver for waiver in report.waivers if waiver.state != "unused")
    return content.redactor.clean(report._replace(waivers=needed))


def _read(
    machine: Machine, repository: Repository, declared: Declarations, files: Sequence[StrPath]
) -> _CommitContent:
    """What these files hold, or with none the staged ones."""
    excludes = excludes_of(declared.policy, machine)
    walker = Walker(machine)
    excluded: list[str] = []
    paths: set[str] = set()

    def kept(sources: Iterable[Source]) -> Iterator[Source]:
        for source in with_markers(sources, machine.tree):
            paths.add(source.path)
            if excludes and excludes.in_tree(source.path):
                excluded.append(source.path)
            else:
                yield source

    # A granted file that stays out of the commit only tells what to look for.
    _, scanner = collect.with_grants(scanner_for(machine), declared.agents, Scanned())
    sources = _named(machine, walker, files) if files else repository.staged()
    scanned = counted(scan(scanner, kept(sources)))
    at_head = Scanned()
    if repository.exists:
        with_keys = {source.path.removesuffix(source.member) for source, _ in scanned.seen}
        at_head = scan(scanner, repository.committed(sorted(with_keys)))
    coverage = Coverage(
        ("files" if files else "index",),
        scanned.files_in("tree"),
        scanned.size,
        excluded=tuple(sorted(excluded)),
    ).with_skipped([*scanned.skipped, *walker.skipped])
    return _CommitContent(
        merge(_sightings(scanned, at_head, declared, machine), scanned.remotes),
        paths,
        coverage,
        (*scanned.blind_spots, *walker.blind_spots),
        collect.redactor(scanned),
    )


def _sightings(
    scanned: Scanned, at_head: Scanned, declared: Declarations, machine: Machine
) -> Iterator[Sighting]:
    """The commit's sightings. One is marked as tracked if HEAD has its key in the same file."""
    # Digests can be compared only if they were made together.
    both = Scanned(seen=scanned.seen + at_head.seen)
    sightings = collect.sightings(both, declared.agents, machine)
    count = len(scanned.seen)
    committed = set(map(_file_and_key, sightings[count:]))
    for sighting in sightings[:count]:
        if _file_and_key(sighting) in committed:
            [at] = sighting.key.locations
            key = sighting.key._replace(locations=(at._replace(tracked_as=at.path),))
            yield sighting._replace(key=key)
        else:
            yield sighting


def _file_and_key(sighting: Sighting) -> tuple[object, ...]:
    return sighting.key.locations[0].path, sighting.digest or sighting.identity


def _report(
    scene: Scene,
    content: _CommitContent,
    findings: Iterable[Finding],
    unsettled: Iterable[BlindSpot],
    waivers: Waivers,
) -> Report:
    audited = tuple(standing.agent for standing in scene.audited)
    coverage = content.coverage._replace(quieted=committed_key.quieted(scene))
    return verdict.decide(
        Report("pass", audited, tuple(scene.keys.values()), coverage=coverage),
        checks.in_order(findings),
        content.redactor.clean((*content.blind_spots, *unsettled)),
        waivers,
    )


def _named(machine: Machine, walker: Walker, files: Sequence[StrPath]) -> Iterator[Source]:
    for name in files:
        path = absolute(name) or ""
        shown = machine.show(path)
        if not os.path.lexists(path):
            raise InputError(f"{name}: no such file")
        if os.path.islink(path):
            continue  # a commit holds the link, not what it leads to
        if os.path.isdir(path):
            yield from walker.walk((path, shown))
        else:
            yield Source("tree", shown, path, is_installed(shown), special=not os.path.isfile(path))
