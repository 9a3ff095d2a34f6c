"""Decides what can be accepted, and writes the waivers."""

import datetime
import os
import re
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import tomlkit

from roomscan.agents.policy import FILE_NAME
from roomscan.audit.commit import audit_commit
from roomscan.audit.room import audit
from roomscan.authoring import rewriting
from roomscan.authoring.policy_file import PolicyFiles, is_writable
from roomscan.authoring.toml_text import Table, with_tables
from roomscan.keys.detect import passes
from roomscan.keys.masking import masked
from roomscan.model import Finding, InputError, Key, Location, Report
from roomscan.room.source import Source
from roomscan.system.files import is_under
from roomscan.system.git import enclosing_repository
from roomscan.system.letter_case import real_path
from roomscan.system.machine import Machine

# `audit`, given all but `policy` and `base`.
Auditor = Callable[..., Report]

_HOLDS_A_KEY = (
    "the reason holds a key, or a word like one; say why the risk is acceptable without quoting "
    "it, and shorten any hash or id"
)
_IDENTITY = ("id", "key", "path")
_TRIAL_ID = "f-trial"
# What stands for the reason in a command that was copied from a report or a manual.
_PLACEHOLDER = re.compile(r"TEXT|REASON|<[^<>]*>|\.\.\.|…")


class Terms(NamedTuple):
    reason: str
    until: datetime.date | None


class Scope(NamedTuple):
    machine: Machine
    agents: Sequence[str]
    config: Path | None
    policy: Path | None
    base: str | None
    local: bool


class Acceptance(NamedTuple):
    file: Path
    subjects: dict[str, str]  # by id, what is accepted
    cautions: Sequence[str] = ()


def terms(reason: str, until: str | None, today: datetime.date) -> Terms:
    """The checked options. No message quotes what was typed: it may be a key."""
    if not reason.strip():
        raise InputError("--reason is empty; say why the risk is acceptable")
    if _PLACEHOLDER.fullmatch(reason.strip()):
        raise InputError("--reason is only a placeholder; say why the risk is acceptable")
    if reason != reason.encode(errors="replace").decode():
        raise InputError("--reason is not UTF-8")
    if passes.in_text(Source("tree", "reason.txt"), reason) or masked(reason) != reason:
        raise InputError(_HOLDS_A_KEY)
    try:
        last_day = None if until is None else datetime.date.fromisoformat(until)
    except ValueError:
        raise InputError("--until must be a date, written as YYYY-MM-DD") from None
    if last_day and last_day < today:
        raise InputError(f"--until {last_day} is in the past; today is {today} in UTC")
    return Terms(reason.strip(), last_day)


def by_id(ids: Sequence[str], wanted: Terms, scope: Scope, audit_room: Auditor) -> Acceptance:
    if not all(re.fullmatch("[fb]-[0-9a-f]{12}", each) for each in ids):
        raise InputError("an ID is a finding's (f-…) or a blind spot's (b-…), as a report shows it")
    # For each policy's folder, the summary of each id that an audit with that policy showed.
    shown: dict[str, dict[str, str]] = defaultdict(dict)
    findings: dict[str, Finding] = {}
    for policy, report in _audits(scope, audit_room):
        findings |= {finding.id: finding for finding in report.findings}
        known = shown[policy.folder]
        known |= _subjects(report)
        if known.keys() >= {*ids}:
            break
    else:
        raise InputError(_refusal(ids, {each for names in shown.values() for each in names}))
    _try_out(wanted, scope, audit_room)
    # A blind spot needs only its id, and a waiver that is renewed keeps the fields that it has.
    covers = {each: _cover_fields(findings[each]) for each in ids if each in findings}
    tables = [{"id": each, **covers.get(each, {}), **wanted._asdict()} for each in ids]
    file = policy.add(scope.local, "accept", tables, _IDENTITY)
    return Acceptance(file, {each: known[each] for each in ids})


def _cover_fields(finding: Finding) -> Table:
    """What a waiver records of its finding."""
    if not all(map(is_writable, finding.agents)):
        return {}  # an agent's name holds a secret, so the id alone has to do
    agents = tomlkit.inline_table()
    agents.update({name: list(powers) for name, powers in finding.bases[0].agents})
    return {
        "check": str(finding.check),
        "severity": finding.severity,
        "agents": agents,
        "keys": list(finding.keys) or None,
        "zone": finding.zone,
        "value": finding.about[0].value_mark if len(finding.about) == 1 else None,
    }


def tree_for_waivers(machine: Machine, named: Path | None) -> Path:
    """A first policy goes to the top of the repository, where `check` and `hook` both read it."""
    policy = PolicyFiles.find(machine, named)
    top = enclosing_repository(machine.tree)
    is_first = not (policy.file().exists() or policy.file(personal=True).exists())
    return Path(top if top and is_first and policy.is_shared(top) else machine.tree)


def under(path: Path, wanted: Terms, scope: Scope, audit_room: Auditor) -> Acceptance:
    """Accepts each key that now lies under `path`, at each of its places there."""
    machine = scope.machine
    folder = machine.resolve(str(path), os.getcwd())
    if folder is None or not os.path.exists(folder):
        raise InputError(f"--under {path}: no such file or folder")
    folder = real_path(folder)
    is_file = os.path.isfile(folder)

    def lies_there(at: Location) -> bool:
        place = _on_disk(machine, at)
        is_member = is_file and at.file == folder  # of an archive
        is_on_disk = at.zone != "env" and not at.weight.historic
        return is_on_disk and (is_member or is_under(place, folder))

    keys = [
        key
        for key in audit_room(policy=scope.policy).keys
        if any(map(lies_there, key.locations)) and not (key.expired or key.packaged)
    ]
    if not keys:
        raise InputError(f"no key lies under {path}; what the policy excludes is not read")
    _try_out(wanted, scope, audit_room)
    policy = PolicyFiles.find(machine, scope.policy)
    tables: list[Table] = []
    subjects, cautions = dict[str, str](), []
    for key in keys:
        for at in filter(lies_there, key.locations):
            if is_writable(at.path, is_path=True):
                written = policy.written(_on_disk(machine, at))
                covered = {"key": key.id, "path": written, "value": key.value_mark}
                tables.append({**covered, **wanted._asdict()})
                subjects.setdefault(key.id, f"The {key.label} in {at}")
            else:
                cautions.append(f"{at.path} cannot be named in a waiver; rename it.")
        cautions += _elsewhere(key, lies_there)
    personal = scope.local or not policy.is_shared(folder)
    return Acceptance(policy.add(personal, "accept", tables, _IDENTITY), subjects, cautions)


def _on_disk(machine: Machine, at: Location) -> str:
    return machine.resolve(at.path) or at.path


def _elsewhere(key: Key, lies_there: Callable[[Location], bool]) -> list[str]:
    on_disk = [at for at in key.locations if not at.weight.historic]
    others = [at for at in on_disk if not (lies_there(at) or at.weight.accepted)]
    return [f"{key.id} also lies in {at}, where it is not accepted." for at in others[:1]]


def _audits(scope: Scope, audit_room: Auditor) -> Iterator[tuple[PolicyFiles, Report]]:
    """`check`, then `hook` on the staged content, then `hook` on every file."""
    machine = scope.machine
    policy = PolicyFiles.find(machine, scope.policy)
    yield policy, audit_room(policy=scope.policy, base=scope.base)
    if top := enclosing_repository(machine.tree):
        policy = policy if scope.policy else policy._replace(folder=top)
        for files in ([], [machine.tree]):
            yield policy, audit_commit(top, files, scope.config, scope.policy, agents=scope.agents)


def _refusal(ids: Sequence[str], known: set[str]) -> str:
    if unknown := [each for each in ids if each not in known]:
        return (
            f"no finding or blind spot has the id {', '.join(unknown)}; give the options of the "
            "audit that showed it, such as --destructive, --agent or --isolate"
        )
    return "`hook` reads the policy at the top of the repository; accept its ids on their own"


def _subjects(report: Report) -> dict[str, str]:
    return {
        **{each.id: "Its waiver is renewed." for each in report.waivers if each.state == "used"},
        **{each.id: each.summary for each in report.findings},
        **{each.id: f"{each.path}: {each.reason}." for each in report.blind_spots},
    }


def _try_out(wanted: Terms, scope: Scope, audit_room: Auditor) -> None:
    """Raises InputError if an audit would find a key in the reason.

    Such a key may show only in a settings file, or only because the room holds the same value.
    """

    def with_trial(text: str) -> str:
        return with_tables(text, "accept", [{"id": _TRIAL_ID, **wanted._asdict()}], _IDENTITY)

    file = PolicyFiles.find(scope.machine, scope.policy).file()
    try:
        with tempfile.TemporaryDirectory() as folder:
            candidate = Path(folder, FILE_NAME)
            candidate.write_bytes(with_trial("").encode())
            alone = audit(folder, home=None, env=None, destructive=True, plan=False)
            text = rewriting.changed(rewriting.read(file), with_trial)
            candidate.write_bytes(text.encode(errors="surrogateescape"))
            waivers = audit_room(policy=candidate).waivers
    except OSError as error:
        raise InputError(f"{file}: a trial copy cannot be written: {error.strerror}") from None
    if alone.keys or any(each.id == _TRIAL_ID and each.reason != wanted.reason for each in waivers):
        raise InputError(_HOLDS_A_KEY)
