"""The OpenCode importer against the rules that the real program resolves, offline."""

import json
import shutil
import subprocess

import pytest

from roomscan.agents.files import Files
from roomscan.agents.other_runtimes import opencode, rules
from roomscan.model import Place
from roomscan.system.machine import Machine

PROGRAM = shutil.which("opencode")
VERSION = "1.19.5"
OFFLINE = {
    "OPENCODE_DISABLE_AUTOUPDATE": "1",
    "OPENCODE_DISABLE_MODELS_FETCH": "1",
    "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
    "npm_config_offline": "true",
}
USER = "~/.config/opencode/opencode.json"
USES = ("ls", "git push", "git status", "rm -rf x", "src/a.py")
REVIEWER = """\
---
description: reads: all
permission:
  bash:
    'git *': allow
tools:
  edit: false
---
Review the change.
"""

pytestmark = pytest.mark.skipif(not PROGRAM, reason=f"needs opencode {VERSION} on PATH")

ALL_BUT_SHELL = {"permission": {"bash": "deny", "edit": "ask", "webfetch": "deny"}}
CASES = {
    "defaults": ("build", {}, {}),
    "plan": ("plan", {}, {}),
    "explore": ("explore", {"opencode.json": {"permission": {"webfetch": "ask"}}}, {}),
    "one word": ("general", {"opencode.json": {"permission": "ask"}}, {}),
    "the last match": (
        "build",
        {
            "opencode.json": {
                "permission": {
                    "bash": "deny",
                    "*": "ask",
                    "web*": "deny",
                    "edit": {"src/*": "allow"},
                }
            }
        },
        {},
    ),
    "a key keeps its place": (
        "build",
        {
            USER: {"permission": {"bash": {"git *": "allow", "rm *": "deny"}, "edit": "deny"}},
            "opencode.jsonc": """// ours
                {"permission": {"*": "ask", "bash": {"*": "deny", "git *": "ask"},},}""",
        },
        {},
    ),
    "tools": (
        "build",
        {
            USER: {"permission": {"read": "ask"}},
            "opencode.json": {"tools": {"write": False, "bash": False, "read": False}},
        },
        {},
    ),
    "an agent's own": (
        "build",
        {
            "opencode.json": {
                **ALL_BUT_SHELL,
                "agent": {"build": {"tools": {"bash": True}, "permission": {"read": "deny"}}},
            }
        },
        {},
    ),
    "a mode": ("plan", {"opencode.json": {"mode": {"plan": {"permission": "deny"}}}}, {}),
    "front matter": (
        "team/review",
        {"opencode.json": ALL_BUT_SHELL, ".opencode/agents/team/review.md": REVIEWER},
        {},
    ),
    "folders": (
        "build",
        {
            "../opencode.json": {"permission": {"bash": "allow", "read": "ask"}},
            "opencode.json": ALL_BUT_SHELL,
            "opencode.jsonc": {"permission": {"webfetch": "ask"}},
            ".opencode/opencode.json": {
                "permission": {"edit": "deny", "grep": "deny", "websearch": "deny"}
            },
            "../.opencode/opencode.json": {"permission": {"grep": "ask"}},
            "~/.opencode/opencode.json": {"permission": {"websearch": "ask"}},
        },
        {},
    ),
    "variables": (
        "build",
        {
            "opencode.json": ALL_BUT_SHELL,
            "own.json": {"permission": {"edit": "deny", "read": "ask"}},
        },
        {
            "OPENCODE_CONFIG": "own.json",
            "OPENCODE_CONFIG_CONTENT": '{"permission": {"bash": "ask", "webfetch": "ask"}}',
            "OPENCODE_PERMISSION": '{"bash": "allow"}',
        },
    ),
    "no project": (
        "build",
        {"opencode.json": ALL_BUT_SHELL, ".opencode/opencode.json": ALL_BUT_SHELL},
        {"OPENCODE_DISABLE_PROJECT_CONFIG": "true"},
    ),
}


def real(room, *arguments):
    env = {**room.process_env(), **OFFLINE, "TMPDIR": str(room.folder)}
    return subprocess.check_output(
        [PROGRAM, *arguments], cwd=room.tree, env=env, text=True, timeout=120
    )


def actions(ordered):
    return {
        (tool, use): [
            r for r in ordered if rules.matches(tool, r.tool) and rules.matches(use, r.detail)
        ][-1].action
        for tool in (*opencode.TOOLS, opencode.OUTSIDE)
        for use in USES
    }


def test_the_version_is_the_pinned_one(room):
    assert real(room, "--version").strip() == VERSION


@pytest.mark.parametrize(("agent", "files", "env"), CASES.values(), ids=CASES)
def test_both_resolve_the_same_rules(room, agent, files, env):
    room.commit()
    room.tree = room.write("svc/README.md").parent
    room.env |= env
    for path, content in files.items():
        room.write(path, content)
    machine = Machine(str(room.tree), str(room.home), room.env, 0)
    layers, _ = opencode.read_layers(Files(machine), machine)
    ours = opencode.rules_by_agent(layers, Place(""))[agent]
    resolved = json.loads(real(room, "debug", "agent", agent))
    theirs = [
        rules.ToolRule(r["permission"], r["pattern"], r["action"], None)
        for r in resolved["permission"]
    ]
    assert actions(ours) == actions(theirs)
