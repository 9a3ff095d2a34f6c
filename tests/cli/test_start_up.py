"""A small audit must not load what it does not use: imports are most of its time."""

import sys
from subprocess import run

import pytest

COSTLY = {"cryptography", "detect_secrets", "filelock", "jinja2", "pyjson5", "logging", "pathspec"}
COSTLY |= {"pickle", "rich", "tomlkit", "roomscan.keys.copies", "roomscan.keys.stores.formats"}


@pytest.mark.parametrize("command", ["check", "hook"])
def test_a_small_failing_audit_loads_no_costly_module(room, command):
    room.write("app.py", f"token = '{room.mint.github()}'\n")
    arguments = [command, "--home", room.home, *["app.py"] * (command == "hook")]
    python = [sys.executable, "-X", "importtime", "-m", "roomscan"]
    result = run([*python, *arguments], cwd=room.tree, env={}, capture_output=True, text=True)
    loaded = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert (result.returncode, "typer" in loaded, loaded & COSTLY) == (1, True, set())
