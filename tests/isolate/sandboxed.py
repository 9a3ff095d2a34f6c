"""Starts a real agent with `run --isolate-with agent`, and has it make given calls."""

import pytest
from real_agents import CLAUDE, CODEX

WITH_AGENT = ("--isolate-with", "agent")
PROGRAMS = [
    pytest.param(
        each, id=each.name, marks=pytest.mark.skipif(bool(each.missing), reason=each.missing)
    )
    for each in (CLAUDE, CODEX)
]
AGENT_IDS = {"claude": "claude-code", "codex": "codex"}


def start(room, program, calls, flags=(), code=0, within=()):
    """`within` is a command that starts roomscan."""
    (room.folder / "tmp").mkdir(exist_ok=True)
    env = {name: value for name, value in room.env.items() if name != "PATH"}
    env["PATH"] = ":".join([room.env["PATH"], *program.folders])
    if program is CLAUDE:
        flags = ["--allowedTools", "Bash", "Write", *flags]
    through = [*within, *room.roomscan("run", *WITH_AGENT, "--")]
    outcome = program.run(calls, room.tree, room.home, env, flags, through)
    if program is CLAUDE:  # Codex repeats each command's output there
        room.assert_no_secret(outcome.process.stderr)
    assert outcome.process.returncode == code, outcome.process.stderr
    return outcome


def shell(room, program, *scripts, **options):
    """What each script prints. It goes through a file, since an agent shortens long output."""
    calls = []
    for number, script in enumerate(scripts):
        room.write(f"script{number}.sh", script)
        calls.append(program.shell(f"sh script{number}.sh > said{number} 2>&1"))
    outcome = start(room, program, calls, **options)
    said = [room.tree / f"said{number}" for number in range(len(scripts))]
    assert all(file.exists() for file in said), outcome.results
    texts = [file.read_text(errors="replace") for file in said]
    for file in said:
        file.unlink()
    return texts


def key_folders(room):
    return [each for each in room.home.glob(".local/state/roomscan/keys/*") if each.is_dir()]
