"""`--isolate-with agent` in daily use: dotfiles, editors, flags, and how a run ends."""

import os
import subprocess

import pytest
from laptop import wait_for
from sandboxed import PROGRAMS, WITH_AGENT, shell, start
from test_agent_sandbox import AS_CLAUDE, run, stand_in, with_profiles


def move_to_dotfiles(room, name):
    target = room.home / "dotfiles" / name.replace("/", "-").lstrip(".")
    target.parent.mkdir(exist_ok=True)
    (room.home / name).rename(target)
    (room.home / name).symlink_to(target)


@pytest.mark.parametrize("linked", [".aws/config", ".aws"])
@pytest.mark.parametrize("program", PROGRAMS)
def test_linked_dotfiles_keep_their_settings(laptop, program, linked):
    room = laptop.room
    laptop.install("aws")
    with_profiles(room)
    room.write("~/.aws/config", "[profile job]\nregion = eu-west-1\n")
    room.write("~/.gitconfig", "[user]\nname = Ana Linked\n")
    for name in (linked, ".gitconfig"):
        move_to_dotfiles(room, name)

    (said,) = shell(room, program, "aws configure get region --profile job; git config user.name")

    assert said.split("\n")[:2] == ["eu-west-1", "Ana Linked"]


def test_a_denied_file_that_is_replaced_during_the_run_is_named(any_room):
    room = any_room
    for name in (".env", "kept.env"):
        room.write(name, f"STRIPE_KEY={room.mint.stripe()}\n")
    stand_in(room, "cp .env saved; mv saved .env; echo PORT=1 >> kept.env")
    said = run(room, "claude").stderr
    assert "roomscan: .env was replaced during the run" in said and said.count("replaced") == 1


@pytest.mark.parametrize("program", PROGRAMS)
def test_a_run_in_a_fresh_repository_ends_with_no_remark(any_room, program):
    any_room.policy("")
    any_room.commit()
    assert "You or the run" not in start(any_room, program, [program.shell("ls")]).process.stderr


def test_a_git_setting_that_the_run_adds_for_the_worktree_is_named(any_room):
    any_room.policy("")
    any_room.commit()
    stand_in(any_room, "echo '[core]' > .git/config.worktree")
    assert "created .git/config.worktree" in run(any_room, "claude").stderr


def test_the_report_does_not_count_the_runs_own_folder_as_unread(any_room):
    with_profiles(any_room)
    report = any_room.check(*AS_CLAUDE, "--verbose").stdout
    assert "Not read" in report and "roomscan/keys" not in report.partition("Not read")[2]


@pytest.mark.parametrize(
    ("flags", "reason"),
    [
        (["--add-dir", "~"], "and so home"),
        (["--add-dir", "/"], "and so home"),
        (["-c", 'default_permissions=":danger-full-access"'], "another profile"),
        (["-c", 'permissions.roomscan.filesystem.:root="read"'], "changes the profile"),
    ],
)
def test_a_flag_that_codexs_profile_would_overrule_is_refused(any_room, flags, reason):
    stand_in(any_room, "true", "codex")
    assert reason in " ".join(run(any_room, "codex", *flags, code=2).stderr.split())


def test_the_agent_ends_when_roomscan_is_killed(any_room):
    room = any_room
    stand_in(room, "trap 'touch ended; exit' TERM; touch started; read line")
    command = room.roomscan("run", *WITH_AGENT, "--", "claude")
    reading, writing = os.pipe()
    started = {"cwd": room.tree, "env": room.process_env(), "stdin": reading}
    with open(reading), open(writing, "w"), subprocess.Popen(command, **started) as process:
        wait_for((room.tree / "started").exists)
        process.kill()
        wait_for((room.tree / "ended").exists)
