"""A writer that is killed holds up no other, and leaves nothing for git to see."""

import signal
import subprocess
import sys
import tomllib

import pytest

from roomscan.authoring import rewriting
from roomscan.model import InputError

# Runs roomscan, and kills it at its first call of one function of `os`.
KILLED_AT = """
import os, signal, sys
from roomscan import cli

setattr(os, sys.argv.pop(1), lambda *_, **__: os.kill(os.getpid(), signal.SIGKILL))
cli.main()
"""


@pytest.mark.parametrize("call", ["chown", "fsync"])
@pytest.mark.parametrize("local", [[], ["--local"]], ids=["shared", "local"])
def test_after_a_kill_the_policy_is_whole_and_the_next_write_succeeds(room, call, local):
    policy = room.policy("# ours\n")
    room.write("a.txt", room.mint.github())
    room.commit()
    [finding] = room.audit().findings
    arguments = ["accept", finding.id, "--reason", "revoked", "--no-home", *local]
    killed = subprocess.run(
        [sys.executable, "-c", KILLED_AT, call, *arguments], cwd=room.tree, env=room.process_env()
    )
    assert killed.returncode == -signal.SIGKILL
    assert (policy.read_text(), room.git("status", "--porcelain").stdout) == ("# ours\n", "")

    assert room.run(*arguments).returncode == 0
    written = room.tree / ("roomscan.local.toml" if local else "roomscan.toml")
    assert len(tomllib.loads(written.read_text())["accept"]) == 1
    assert list(room.tree.rglob(".roomscan*")) == []


def test_two_files_of_one_folder_can_be_locked_together(room):
    files = room.write("a.json"), room.write("b.json")
    with rewriting.locked(*files):
        for file in files:
            rewriting.write(file, "{}")
    assert [file.read_text() for file in files] == ["{}", "{}"]


def test_a_lock_that_stays_held_is_refused_by_name(room, monkeypatch):
    monkeypatch.setattr(rewriting, "_LOCK_TIMEOUT", 0)
    file = room.policy("")
    with rewriting.locked(file), pytest.raises(InputError, match="a running program has held"):
        rewriting.rewrite(file, str.upper)
