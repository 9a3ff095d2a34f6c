"""A command must not load what it does not use: imports are most of a small audit's time."""

import os
import shutil
import sys
from subprocess import run

import pytest

COSTLY = {"cryptography", "detect_secrets", "filelock", "jinja2", "pyjson5", "logging", "pathspec"}
COSTLY |= {"pickle", "rich", "tomlkit", "roomscan.keys.copies", "roomscan.keys.stores.formats"}
COSTLY |= {"roomscan.agents.workflows", "roomscan.cli.author", "roomscan.isolate.launch"}

# Prints the name of each module that was loaded, and each rule table that was loaded too soon.
TRACED = """
import os, sys
from roomscan import cli, rulebook

def load(title, names, load=rulebook._load):
    if not rulebook.cache._Use.is_on:
        print("table-without-cache", file=sys.stderr)
    return load(title, names)

def leave(code, leave=os._exit):
    print(*sys.modules, sep="\\n", file=sys.stderr, flush=True)
    leave(code)

rulebook._load, os._exit = load, leave
cli.main()
"""


def loaded_by(room, *arguments, exit_code):
    env = {"PATH": os.path.dirname(shutil.which("git"))}
    command = [sys.executable, "-c", TRACED, *arguments]
    result = run(command, cwd=room.tree, env=env, capture_output=True, text=True)
    loaded = set(result.stderr.splitlines())
    assert (result.returncode, "typer" in loaded) == (exit_code, True)
    return loaded


def stage_a_key(room):
    room.commit()
    room.write("app.py", f"token = '{room.mint.github()}'\n")
    room.git("add", "app.py")


@pytest.mark.parametrize("command", [["check"], ["hook"], ["hook", "app.py"]], ids=" ".join)
def test_a_small_failing_audit_loads_no_costly_module(room, command):
    if command == ["hook"]:
        stage_a_key(room)
    else:
        room.write("app.py", f"token = '{room.mint.github()}'\n")
    loaded = loaded_by(room, *command, "--home", room.home, exit_code=1)
    assert loaded & COSTLY == set()
    # Such a table would be parsed anew, with YAML's library, at every start.
    assert "table-without-cache" not in loaded


def test_hook_loads_nothing_of_the_audit_of_a_room(room):
    stage_a_key(room)
    of_rooms = {"roomscan.audit.room", "roomscan.plan", "roomscan.room.history"}
    assert loaded_by(room, "hook", exit_code=1) & of_rooms == set()


def test_the_version_needs_no_engine(room):
    engine = {"hyperscan", "roomscan.agents", "roomscan.checks", "roomscan.keys"}
    assert loaded_by(room, "--version", exit_code=0) & (engine | COSTLY) == set()
