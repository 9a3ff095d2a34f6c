"""What the tests of Claude Code and Codex share."""

import json
import tomllib
from pathlib import Path

import tomlkit

from roomscan import agents
from roomscan.agents.files import Files, apply
from roomscan.model import Exposure
from roomscan.system.machine import Machine

CREDENTIALS, TOKEN = "~/.aws/credentials", "$GH_TOKEN"
BOTH = {CREDENTIALS, TOKEN}


def furnish(room):
    """One key at home, and one in the environment."""
    room.aws_profiles("admin")
    room.env["GH_TOKEN"] = room.mint.github()


def agent_of(room, **options):
    (agent,) = room.audit(plan=False, **options).agents
    return agent


def with_system(room, *named):
    """The agents with system-wide layers on. The caller points those at a folder of its own."""
    machine = Machine(str(room.tree), str(room.home), room.env, 0, system=True)
    return agents.load(Files(machine), named=named)


def reached(room, **options):
    report = room.audit(plan=False, **options)
    ids = {key for _, _, key in report.reached}
    return {at.path for key in report.keys if key.id in ids for at in key.locations}


def unasked(agent):
    return {tool.name for tool in agent.tools if tool.mutating and not tool.gated}


def narrowing(room, kind, **options):
    report = room.audit(plan=False, **options)
    outside = tuple(at for key in report.keys for at in key.locations if at.zone != "tree")
    machine = Machine(str(room.tree), str(room.home), room.env, 0)
    named, command = options.get("agents", ()), options.get("command", ())
    narrowers = agents.load(Files(machine), named=named, command=command).narrowers
    (found,) = [
        each for each in narrowers[report.agents[0].id](Exposure(outside)) if each.kind == kind
    ]
    return found


def write_edits(edits):
    for edit in edits:
        file = Path(edit.file)
        form = json if file.suffix == ".json" else tomllib
        data = form.loads(file.read_text("utf-8-sig")) if file.exists() else {}
        apply(edit, data)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(data) if form is json else tomlkit.dumps(data))
