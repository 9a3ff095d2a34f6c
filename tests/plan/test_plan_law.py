"""The law of the plan: following it ends in a pass, opens nothing new, and leaves each granted key
working unless a step says otherwise. ROOMSCAN_SEEDS sets how many rooms are tried.
"""

import json
import os
import random
import re
import tempfile
import tomllib
from pathlib import Path

import pytest
from following import Person
from generated_rooms import Generator
from isolation import IsolatedRoom, needs

from roomscan.report import json as json_report

SEEDS = range(int(os.environ.get("ROOMSCAN_SEEDS") or 8))
# Steps that are taken at a service, or that ask a person to decide. No test can take them.
FOR_A_PERSON = re.compile(
    r"at its service, |install |remove the grant at |keep \S+ from writing to roomscan.toml"
    r"|sandbox the shell .*; also keep "
    r"|require an operator's approval .* at .*(gemini|cursor|copilot|opencode)"
)

pytestmark = [needs("bwrap", "pasta", "kubectl", "gh"), pytest.mark.usefixtures("no_outside")]


class Trial:
    """One generated room, the audit's options, and the person who follows its plan."""

    def __init__(self, top, seed):
        chance = random.Random(f"options {seed}")
        self.destructive, self.isolate = chance.random() < 0.35, chance.random() < 0.25
        self.history = True if chance.random() < 0.3 else None
        self.uses_fix = chance.random() < 0.5
        given = {"--destructive": self.destructive, "--isolate": self.isolate}
        self.flags = [flag for flag, on in (given | {"--history": self.history}).items() if on]
        self.room = IsolatedRoom(Path(tempfile.mkdtemp(dir=top)).resolve(), seed, "root")
        self.entries = Generator(self.room, seed).fill().entries
        self.person = Person(self.room, self.entries)

    def audit(self, isolate=False):
        """The JSON report."""
        if self.isolate or isolate:
            result = self.room.check(*{*self.flags, "--isolate"}, "--format", "json")
            assert result.stdout, result.stderr
            return json.loads(result.stdout)
        report = self.room.audit(destructive=self.destructive, history=self.history)
        return json.loads(json_report.check(report))

    def outside(self):
        """The report of all that lies in the room, whoever reaches it."""
        return self.room.audit(plan=False, whole_home=True)


@pytest.fixture
def top():
    """Codex opens /tmp to every command, so the rooms lie elsewhere."""
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        yield folder


def ungranted_in_reach(report):
    return {(agent, key) for agent, _, key in report.reached} - set(report.granted)


def working(report, isolate):
    """Each agent with a granted key that it is handed, or can read along with its sources."""
    keys = {key.id: key for key in report.keys}
    reached = {(agent, key) for agent, _, key in report.reached}
    agents = {agent.id: agent for agent in report.agents}
    result = set()
    for name, key_id in report.granted:
        agent, key = agents[name], keys[key_id]
        if any(grant.tool_bound and f"${grant.env}" in paths_of(key) for grant in agent.grants):
            result.add((name, key_id))
            continue
        can_call = {"host-shell", "sandboxed-shell", "http"} & set(agent.powers)
        sources = () if isolate else key.sources
        if can_call and all((name, each) in reached for each in (key_id, *sources)):
            result.add((name, key_id, *key.sources))
    return result


def paths_of(key):
    return {at.path for at in key.locations}


def opened_everywhere(room, report):
    """The files with a secret, granted or not, that an agent's global settings open."""
    file = room.home / ".claude/settings.json"
    settings = json.loads(file.read_text()) if file.exists() else {}
    allowed = settings.get("sandbox", {}).get("filesystem", {}).get("allowRead", [])
    file = room.home / ".codex/config.toml"
    profiles = tomllib.loads(file.read_text()).get("permissions", {}) if file.exists() else {}
    for profile in profiles.values():
        allowed += [path for path, to in profile.get("filesystem", {}).items() if to == "read"]
    secrets = (key for key in report.keys if not key.pointer or key.kind == "SSO session")
    paths = {path for key in secrets for path in paths_of(key)}
    return {path for path in paths for each in allowed if f"{path}/".startswith(f"{each}/")}


def assert_nothing_is_opened(trial, before):
    now = trial.outside()
    assert ungranted_in_reach(now) <= ungranted_in_reach(before)
    assert not opened_everywhere(trial.room, now)


def failing(report):
    severities = ("error", "warning") if report["destructive"] else ("error",)
    return [each["summary"] for each in report["findings"] if each["severity"] in severities]


def steps_of(report):
    return [step for step in report["plan"] if not step["isolates"]]


def global_settings(room):
    files = (room.home / ".claude/settings.json", room.home / ".codex/config.toml")
    return [file.exists() and file.read_text() for file in files]


def run_fix(trial, before):
    room, as_it_was = trial.room, global_settings(trial.room)
    assert room.run("fix", "--yes", *trial.flags).returncode != 2
    assert global_settings(room) == as_it_was
    assert_nothing_is_opened(trial, before)
    assert room.run("fix", "--yes", "--global", *trial.flags).returncode != 2
    assert_nothing_is_opened(trial, before)


@pytest.mark.parametrize("seed", SEEDS)
def test_following_the_plan_passes_opens_nothing_and_keeps_the_granted_keys(top, seed):
    trial = Trial(top, seed)
    before, report = trial.outside(), trial.audit()
    assert bool(steps_of(report)) == (report["verdict"] == "fail")
    if trial.uses_fix:
        run_fix(trial, before)
        assert working(before, trial.isolate) <= working(trial.outside(), trial.isolate)
        report = trial.audit()
    left, told = [], set()
    for step in steps_of(report):
        if not trial.person.take(step):
            assert FOR_A_PERSON.match(step["step"]), step["step"]
            left += step["closes"]
        told.update(step["breaks"])
        assert_nothing_is_opened(trial, before)
    after = trial.audit()
    assert len(failing(after)) <= len(left), failing(after)
    assert left or after["verdict"] == "pass", after["blind_spots"]
    lost = working(before, trial.isolate) - working(trial.outside(), trial.isolate)
    assert {key for _, key, *_ in lost} <= told
    for path, parts in trial.entries.items():
        file = trial.room.home / path[2:] if path.startswith("~/") else trial.room.tree / path
        settings = [each for each in parts if not any(s in each for s in trial.room.mint.minted)]
        kept = [each for each in settings if not each.startswith("[profile")]
        assert all(each in file.read_text() for each in kept), "a setting went with a key"


@pytest.mark.parametrize("seed", SEEDS)
def test_no_step_can_be_left_out(top, seed):
    trial = Trial(top, seed)
    steps = steps_of(trial.audit())
    # A step that closes nothing by itself is the likeliest to be spare.
    spare = [step for step in steps if not step["closes"]] or steps
    left_out = random.Random(seed).choice(spare) if spare else None
    for step in steps:
        if step is not left_out:
            trial.person.take(step)
    assert not steps or trial.audit()["verdict"] != "pass", (trial.flags, left_out["step"])


@pytest.mark.parametrize("seed", SEEDS)
def test_an_isolated_run_that_is_said_to_close_everything_passes(top, seed):
    trial = Trial(top, seed)
    trial.isolate = False
    report = trial.room.audit(destructive=trial.destructive, history=trial.history)
    errors = sum(map(report.fails, report.findings))
    offers = [step for step in report.plan if step.isolates and "--isolate" in step.step]
    is_promised = any(len(step.closes) == errors and not step.caution for step in offers)
    inside = failing(trial.audit(isolate=True)) if is_promised else []
    # A made-up machine has no AWS CLI on its PATH.
    assert not [each for each in inside if "is not installed" not in each], trial.flags
