"""A file that is replaced from outside during a run stays hidden, or read-only."""

import re
import subprocess

import pytest
from laptop import made_up, wait_for


def wait_until_mounted(inside, file):
    wait_for(lambda: f" {file} " in inside.run("cat /proc/self/mountinfo"), 20)


def repository(room):
    room.policy("")
    room.commit()
    room.git("remote", "add", "origin", "https://git.acme.test/app")
    return room.tree / ".git/config"


def test_gits_config_stays_read_only_and_shows_what_was_set_outside(room):
    config = repository(room)
    with made_up(room) as laptop, laptop.session() as inside:
        for name in ("fork", "mirror"):
            laptop.outside(f"git remote add {name} git@git.acme.test:{name}")
            wait_until_mounted(inside, config)
            assert name in inside.run("git remote")
            assert "Read-only" in inside.run("tee -a .git/config", code=None)
            assert "busy" in inside.run("mv .git/config .git/old", code=None)
        inside.run("git branch -q --track next main")
    assert room.git("config", "branch.next.remote").stdout == ".\n"
    assert ".git/config changed during the run, in remote.*.url" in inside.said()


def test_a_hidden_key_stays_hidden(room):
    config, token, other = repository(room), room.mint.github(), room.mint.stripe()
    room.git("remote", "add", "other", f"https://x:{token}@github.com/acme/app")
    env = room.write(".env", f"STRIPE_KEY={other}\nPORT=3000\n")
    with made_up(room) as laptop, laptop.session() as inside:
        for name in ("first", "second"):
            inside.run(f"git branch -q --track {name} main")
            laptop.outside(f"git config user.name {name} && sed -i s/3000/3001/ .env")
            wait_until_mounted(inside, config)
            wait_until_mounted(inside, env)
            seen = inside.run("cat .git/config .env")
            assert token not in seen and other not in seen
            assert "PORT=3000" in seen and f'[branch "{name}"]' in seen


@pytest.mark.parametrize(
    "replace",
    [
        "git stash -qu && git stash pop -q",
        "mv svc old && cp -a old svc",
        "cp -a svc/api ../saved && rm -r svc && mkdir svc && mv ../saved svc/api",
        "mv svc old && mv old svc",
    ],
)
def test_a_hidden_key_stays_hidden_when_its_folder_is_replaced(any_room, replace):
    room, key = any_room, any_room.mint.stripe()
    repository(room)
    env = room.write("svc/api/.env", f"STRIPE_KEY={key}\nPORT=3000\n")
    with made_up(room) as laptop, laptop.session() as inside:
        for change in (replace, "sed -i s/3000/3001/ svc/api/.env"):
            laptop.outside(change)
            wait_until_mounted(inside, env)
            assert inside.run("cat svc/api/.env").split() == ["STRIPE_KEY=", "PORT=3000"]
        assert inside.run("cat /proc/self/mountinfo").count(f" {env} ") == 1
    assert "open to the room" not in inside.said()


def test_gits_hooks_stay_read_only_when_their_folder_is_replaced(room):
    repository(room)
    room.write(".git/hooks/pre-commit", "#!/bin/sh\n")
    with made_up(room) as laptop, laptop.session() as inside:
        laptop.outside("cp -a .git/hooks ../saved && rm -r .git/hooks && cp -a ../saved .git/hooks")
        wait_until_mounted(inside, room.tree / ".git/hooks")
        for name in ("pre-commit", "pre-push"):
            assert "Read-only" in inside.run(f"touch .git/hooks/{name}", code=None)


def test_a_file_that_could_not_be_mounted_again_is_named(laptop):
    laptop.room.write(".env", f"STRIPE_KEY={laptop.room.mint.stripe()}\n")
    with laptop.session() as inside:
        laptop.outside("touch other && ln -sf other .env")
    assert "open to the room from then: .env" in inside.said()


@pytest.mark.parametrize("ending", ["exits", "is killed"])
@pytest.mark.parametrize(
    "setting, shown",
    [("core.fsmonitor", "core.fsmonitor"), ("branch.main.pushRemote", "branch.*.pushremote")],
)
def test_a_new_setting_that_could_run_a_program_needs_a_persons_word(
    any_room, setting, shown, ending
):
    room = any_room
    repository(room)
    room.git("config", "core.sshCommand", "ssh -4")
    command = room.roomscan("run", "--isolate", "--", "sh", "-c", "echo ready; read go")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=room.tree, env=room.process_env(), **pipes) as run:
        run.stdout.readline()
        room.git("config", setting, "./theirs")
        if ending == "exits":
            assert shown.encode() in run.communicate(b"go\n")[1] and run.returncode == 1
        run.kill()
    said = room.inside("true", code=1).stderr
    (found,) = set(re.findall(r"f-\w{12}", said))
    assert shown in said and "sshcommand" not in said
    room.start(room.roomscan("accept", found, "--reason", "mine"), check=True)
    room.inside("true")
