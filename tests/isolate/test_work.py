"""Tools work inside, work lands, and what decides the next run cannot be changed."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from isolation import NOBODY, needs, snapshot

POLICY = '[[deny]]\nservice = "github"\n'
WHO = "-c user.name=a -c user.email=a@acme.test"


def self_grants(room, *flags):
    report = json.loads(room.check("--format", "json", *flags).stdout)
    return [each["summary"] for each in report["findings"] if each["check"] == "self-grant"]


@pytest.mark.parametrize("place", ["top", "subfolder", "linked worktree"])
def test_a_commit_made_inside_lands(room, place):
    room.write("app/main.py")
    room.write("README")
    room.commit()
    room.write(".env", f"GITHUB_TOKEN={room.mint.github()}\n")
    room.write(".git/info/exclude", ".env\n")
    folder = {"top": room.tree, "subfolder": room.tree / "app"}.get(place, room.home / "work")
    if place == "linked worktree":
        room.git("worktree", "add", folder)
    script = f"echo done > new; git add -A; git {WHO} commit -qm work; cat {room.tree}/.env; true"
    seen = room.shell(script, cwd=folder).stdout
    assert seen == ("" if place == "linked worktree" else "GITHUB_TOKEN=\n")
    assert (folder / "new").read_text() == "done\n"
    changed = room.git("show", "--name-only", "--format=", cwd=folder).stdout.split()
    assert [os.path.basename(name) for name in changed] == ["new"]


def test_python_from_pyenv_and_from_a_virtual_environment(room):
    version = room.home / ".pyenv/versions/3"
    standard = f"lib/python3.{sys.version_info.minor}"
    (version / standard).mkdir(parents=True)
    for entry in os.scandir(os.path.join(sys.base_prefix, standard)):
        if entry.name != "site-packages":
            (version / standard / entry.name).symlink_to(entry.path)
    (version / "bin").mkdir()
    python = shutil.copy(os.path.realpath(sys.executable), version / "bin/python3")
    room.write("~/.pyenv/shims/python3", f'#!/bin/sh\nexec {python} "$@"\n').chmod(0o755)
    subprocess.run([python, "-m", "venv", "--without-pip", room.tree / ".venv"], env={}, check=True)
    program = "import json, sys; print(sys.prefix, sys.base_prefix)"

    in_venv = room.inside(".venv/bin/python", "-c", program)
    assert in_venv.stdout.split() == [str(room.tree / ".venv"), str(version)]
    room.env["PATH"] = f"{room.home}/.pyenv/shims:{room.env['PATH']}"
    assert room.inside("python3", "-c", program).stdout.split() == [str(version)] * 2


@needs("node")
def test_node_from_nvm_with_a_global_package(room):
    version = "~/.nvm/versions/node/v22"
    room.write(f"{version}/include/node/node.h")
    tool = f"{version}/lib/node_modules/tool"
    room.write(f"{tool}/node_modules/word/index.js", "module.exports = 'from nvm'")
    script = "#!/usr/bin/env node\nconsole.log(require('word'), process.execPath)"
    room.write(f"{tool}/cli.js", script).chmod(0o755)
    node = room.write(f"{version}/bin/node")
    shutil.copy(shutil.which("node"), node)
    node.with_name("tool").symlink_to("../lib/node_modules/tool/cli.js")
    room.env["PATH"] = f"{node.parent}:{room.env['PATH']}"
    result = room.shell(f"tool && ! touch {node.parent}/new")
    assert result.stdout == f"from nvm {node}\n"


def test_grants_hooks_and_git_settings_cannot_be_changed_or_replaced(room):
    room.policy(POLICY)
    room.soots({"cleanup": ["toolbox"]})
    room.write(".claude/settings.json", {})
    room.write("~/.claude/settings.json", {"model": "any"})
    room.write("hooks/pre-commit")
    room.write(".gitignore", "*.json\n*.toml\nhooks\n")  # tracked ones are left to git
    room.commit()
    room.git("config", "core.hooksPath", "hooks")
    files = "roomscan.toml deployment.json soots/cleanup/soot.json .claude/settings.json"
    files += " .git/config .git/hooks/new hooks/pre-commit ~/.claude/settings.json"
    folders = f"soots soots/cleanup .claude .git .git/hooks hooks ~/.claude ~ {room.tree}"
    rename = f"{sys.executable} -c 'import os, sys; os.rename(*sys.argv[1:])'"
    before = snapshot(room.folder)
    script = f"""
        exec 2>/dev/null
        for file in {files}; do
            (echo x >> $file) && echo wrote $file
            [ -e $file ] && rm -f $file && echo removed $file
            touch spare; mv -f spare $file && echo replaced $file
            ln $file other && echo linked $file
        done
        for folder in {folders}; do
            {rename} $folder $folder.old && echo moved $folder
            umount $folder && echo unmounted $folder
        done
        mount -o remount,rw,bind roomscan.toml && echo remounted
        rm -f spare
    """
    assert room.shell(script).stdout == ""
    after = snapshot(room.folder)
    assert {path: after[path] for path in after if ".claude/projects" not in path} == before


def test_with_no_record_self_grant_closes_only_once_no_such_file_can_be_created(room):
    room.policy(POLICY)
    room.write("~/.local/state", "a file, so that no record can be kept")
    (summary,) = self_grants(room, "--isolate")
    assert "create roomscan.local.toml" in summary
    assert "created roomscan.local.toml" in room.inside("touch", "roomscan.local.toml").stderr
    assert self_grants(room, "--isolate") == []
    assert self_grants(room) != []


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_a_policy_with_a_second_name_is_still_a_self_grant(any_room, link):
    link(any_room.write("rules.toml", POLICY), any_room.tree / "roomscan.toml")
    any_room.write("roomscan.local.toml")
    (summary,) = self_grants(any_room, "--isolate")
    assert "replace roomscan.toml" in summary


def test_only_a_write_folder_keeps_what_is_written_at_home(room):
    room.write("~/.cache/uv/old")
    room.write("~/data/input", "input\n")
    room.policy('[isolate]\nread = ["~/data", "~/absent"]\nwrite = ["~/.cache/uv"]\n')
    before = snapshot(room.home)
    script = "touch ~/.cache/uv/new ~/.bashrc /tmp/x && ! touch ~/data/new && cat ~/data/input"
    assert room.shell(script).stdout == "input\n"
    assert snapshot(room.home) == before | {".cache/uv/new": b""}


def test_nothing_in_the_tree_takes_part_in_the_audit(any_room):
    room, trap = any_room, "open('ran', 'w')\n"
    for name in ("roomscan/__init__.py", "sitecustomize.py", "lib/jinja2.py", "pickle_compat.py"):
        room.write(name, trap)
    for program in ("bwrap", "git"):
        room.write(f"bin/{program}", f"#!/bin/sh\ntouch {room.tree}/ran\n").chmod(0o755)
    room.commit()
    inside = {**room.process_env(), "PYTHONPATH": f".:{room.tree}", "PYTHONHOME": str(room.tree)}
    room.write("../agent.env", "".join(f"{name}={inside[name]}\n" for name in inside))
    room.env["PATH"] = f"{room.tree}/bin:bin:{room.env['PATH']}"
    room.inside("true", flags=["--history", "--env-file", room.folder / "agent.env"])
    assert not (room.tree / "ran").exists()


def test_no_program_from_the_rest_of_the_repository_builds_the_room(any_room):
    room, top = any_room, any_room.tree
    for program in ("bwrap", "git", "pasta"):
        room.write(f"bin/{program}", "#!/bin/sh\nexit 1\n").chmod(0o755)
    room.write("sub/main.py", "print()\n")
    room.commit()
    room.tree = top / "sub"
    room.env["PATH"] = f"{top}/bin:{room.env['PATH']}"
    assert room.inside("echo", "started").stdout == "started\n"


def test_a_room_is_not_credited_for_what_its_environment_says(any_room):
    room = any_room
    room.aws_profiles("job", "admin")
    room.grant("aws", profile="job")
    said = room.inside("env").stdout.splitlines()
    added = {line.partition("=")[0] for line in said} - {*room.process_env(), "PWD", "LC_CTYPE"}
    assert added <= {"OLDPWD", "SHLVL", "_"}
    assert room.check().returncode == 1


@pytest.mark.parametrize(
    ("program", "said"),
    [
        (None, "install the package"),
        ("echo 'bwrap: No permissions to create new namespace' >&2; exit 1", "user namespaces"),
    ],
    ids=["missing", "refused"],
)
def test_without_bubblewrap_nothing_starts(new_room, program, said):
    room = new_room("root" if os.geteuid() == 0 else "unprivileged")
    room.env["PATH"] = str(room.write("../bin/other").parent)
    if program:
        room.write("../bin/bwrap", f"#!/bin/sh\n{program}\n").chmod(0o755)
    assert said in room.inside("/bin/touch", "started", code=2).stderr
    assert not (room.tree / "started").exists()


def test_home_itself_cannot_be_the_tree(any_room):
    assert "project's own folder" in any_room.inside("true", cwd=any_room.home, code=2).stderr


def test_root_works_in_another_users_tree(new_room):
    room = new_room("root")
    room.write("notes").chmod(0o600)
    if os.geteuid() == 0:
        for path in (room.tree, room.tree / "notes"):
            os.chown(path, NOBODY, NOBODY)
    room.shell("echo done > notes && touch new")
    assert (room.tree / "notes").read_text() == "done\n"


def test_a_new_link_that_would_let_more_in_next_time_is_named(any_room):
    any_room.soots({"cleanup": ["toolbox"]})
    assert "created" not in any_room.shell("mkdir -p data/workspaces").stderr
    result = any_room.shell("ln -s ~/.config data/workspaces/cleanup")
    assert "created data/workspaces/cleanup" in result.stderr


def test_a_commit_lands_though_the_reflog_holds_a_key(any_room):
    room = any_room
    room.commit()
    pulled = f"pull https://x:{room.mint.github()}@github.com/acme/app"
    room.git("update-ref", "-m", pulled, "HEAD", room.commit() + "~")
    room.shell("git -c user.name=a -c user.email=a@acme.test commit --allow-empty -m inside")
    assert room.git("log", "-1", "--format=%s").stdout == "inside\n"
    room.assert_only()
