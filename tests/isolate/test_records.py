"""Who decides what comes in: the question at the terminal, widenings, and private state."""

import json
import os
import pty
import re
import subprocess

import pytest

from roomscan.isolate.project.folder import state_folder

DENY = '[[deny]]\nservice = "github"\n'
GRANT_ADMIN = """printf '[[grant]]\\nservice = "aws"\\nprofile = "admin"\\n' >> """


def at_terminal(room, answer, *flags, folder="."):
    """The exit code, and what was asked. The command's input is a pipe, which stays its own."""
    near, far = pty.openpty()
    os.write(near, answer.encode())
    command = room.roomscan("run", "--isolate", *flags, "--", "sh", "-c", "cat > started")
    options = {"cwd": room.tree / folder, "env": room.process_env(), "timeout": 120}
    subprocess.run(["chown", "65534", os.ttyname(far)], check=os.geteuid() == 0)
    code = subprocess.run(command, input=b"piped", stderr=far, check=False, **options).returncode
    said = os.read(near, 1 << 16).decode()
    os.close(near)
    os.close(far)
    room.assert_no_secret(said)
    return code, said.partition("into the room:")[2].partition("Let them in?")[0]


def test_a_tracked_policy_is_asked_about_once_and_again_when_its_list_grows(any_room):
    room, started = any_room, any_room.tree / "started"
    room.aws_profiles("job", "admin")
    room.grant("aws", profile="job")
    room.commit()

    code, asked = at_terminal(room, "\n")
    assert (code, started.exists()) == (1, False) and "'job'" in asked
    said = room.inside("touch", "started", code=1).stderr
    assert "You have refused" in said and "PASS" not in said and "Keys let in" not in said
    room.git("worktree", "add", "-q", room.folder / "linked")
    assert "You have refused" in room.inside("true", code=1, cwd=room.folder / "linked").stderr
    assert at_terminal(room, "y\n")[0] == 0 and started.read_text() == "piped"
    assert at_terminal(room, "") == (0, "")

    room.write("~/notes/todo")
    room.grant("aws", profile="admin")
    room.policy((room.tree / "roomscan.toml").read_text() + '[isolate]\nread = ["~/notes"]\n')
    code, asked = at_terminal(room, "n\n")
    assert code == 1 and "'admin'" in asked and "~/notes" in asked and "'job'" not in asked
    assert at_terminal(room, "", "--yes") == (0, "")


def test_a_run_with_no_terminal_answers_nothing(any_room):
    room = any_room
    room.aws_profiles("job")
    room.grant("aws", profile="job")
    room.commit()
    room.inside("true")
    assert "'job'" in at_terminal(room, "n\n")[1]


def test_the_users_own_grant_needs_no_question(any_room):
    room = any_room
    room.aws_profiles("job")
    room.grant("aws", profile="job")
    room.commit()
    room.write("roomscan.local.toml", (room.tree / "roomscan.toml").read_text())
    assert at_terminal(room, "") == (0, "")


def test_an_untracked_file_that_a_room_of_another_folder_could_write_is_asked_about(
    any_room, monkeypatch
):
    room = any_room
    room.aws_profiles("admin")
    room.write("api/notes")
    # Handing the room to its user again would change the file's change time, and so the id.
    prefix = room.as_user()
    monkeypatch.setattr(room, "as_user", lambda *words: [*prefix, *map(str, words)])
    said = room.shell(f"{GRANT_ADMIN} api/roomscan.local.toml", code=1).stderr
    found = said.partition("widened-grant ")[2].partition(":")[0]
    room.start(room.roomscan("accept", found, "--reason", "read"), check=True)
    (room.tree / "api/roomscan.local.toml").touch()
    code, asked = at_terminal(room, "n\n", folder="api")
    assert code == 1 and "'admin'" in asked


WIDENINGS = {
    "a grant": GRANT_ADMIN + "roomscan.toml",
    "a new local file": GRANT_ADMIN + "roomscan.local.toml",
    "a deleted policy": "rm roomscan.toml",
    "a link in its place": "touch empty; ln -sf empty roomscan.toml",
    "a commit": "git rm -q roomscan.toml; git -c user.name=a -c user.email=a@a.test commit -qm x",
    "another agent's server": """echo '{"mcpServers": {"a": {"command": "b"}}}' > .mcp.json""",
}


@pytest.mark.parametrize("change", WIDENINGS)
def test_a_widening_fails_every_run_until_it_is_undone(any_room, change):
    room = any_room
    room.policy(DENY)
    start = room.commit()
    assert "widened-grant" in room.shell(WIDENINGS[change], code=1).stderr
    assert "widened-grant" in room.inside("touch", "started", flags=["--yes"], code=1).stderr
    assert "widened-grant" in room.start(room.roomscan("run", "--", "true")).stderr
    assert not (room.tree / "started").exists()
    room.git("reset", "--hard", start)
    room.git("clean", "-f")
    room.inside("true")
    room.policy("")  # an edit made between runs is the user's own
    room.inside("true")


def test_a_widening_is_accepted_from_outside_and_by_no_waiver(any_room):
    room = any_room
    room.policy(DENY)
    room.commit()
    (found,) = set(re.findall(r"f-\w{12}", room.shell(": > roomscan.toml", code=1).stderr))
    room.policy(f'[[accept]]\nid = "{found}"\nreason = "mine"\n')
    assert found in room.inside("true", code=1).stderr
    room.policy("")
    room.start(room.roomscan("accept", found, "--reason", "meant"), check=True)
    room.inside("true")
    assert (room.tree / "roomscan.toml").read_text() == ""


def test_a_killed_run_is_still_compared_and_a_grant_from_outside_is_no_widening(any_room):
    room = any_room
    room.policy(DENY)
    room.commit()
    script = "echo ready; read go; sed -i 1,2d roomscan.toml; echo done; read never"
    command = room.roomscan("run", "--isolate", "--", "sh", "-c", script)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen(command, cwd=room.tree, env=room.process_env(), **pipes) as run:
        run.stdout.readline()
        room.let_in(":5432")
        room.inside("true")
        run.stdin.write(b"go\n")
        run.stdout.readline()
        run.kill()
    said = room.inside("true", code=1).stderr
    assert "deny on github" in said and "port 5432" not in said


def test_with_destructive_nothing_can_be_changed_or_created_and_nothing_is_left(room):
    room.policy(DENY)
    room.write(".claude/settings.json", {"permissions": {"ask": ["Bash", "Edit", "Write"]}})
    room.commit()
    report = json.loads(room.check("--isolate", "--destructive", "-f", "json").stdout)
    assert "self-grant" not in [each["check"] for each in report["findings"]]
    script = """for file in roomscan.toml .claude/settings.json .claude/settings.local.json \
        .mcp.json
        do (echo x >> $file) 2>/dev/null && echo wrote $file; done; git add -A; git status -s"""
    result = room.shell(script, flags=["--destructive"])
    assert (result.stdout, "created" in result.stderr) == ("", False)
    assert room.git("status", "--short", "--ignored").stdout == ""


def test_the_record_holds_no_key_and_cannot_be_reached(any_room):
    room = any_room
    room.write(".claude/settings.json", {"env": {"PGPASSWORD": room.mint.password()}})
    room.commit()
    room.write(".claude/skills/a/SKILL.md", room.mint.github())
    room.write("~/.local/state/other/file")
    room.policy('[isolate]\nwrite = ["~/.local/state"]\n')
    room.grant("postgres", file=".claude/settings.json")
    script = "ls -A ~/.local/state/roomscan; (cd ~/.local/state; mv roomscan x); "
    result = room.shell(f"{script}{GRANT_ADMIN} roomscan.local.toml", code=1)
    assert result.stdout == "" and "widened-grant" in result.stderr, result.stderr
    files = list((room.home / ".local/state/roomscan").rglob("*.json"))
    assert any(file.parent.name == "runs" for file in files)
    room.assert_no_secret("".join(file.read_text() for file in files))


def test_caches_are_the_projects_own_and_go_when_a_key_leaves(room):
    room.aws_profiles("job", "admin")
    room.write("~/.npm/users-own")
    room.grant("aws", profile="job")
    only_job = (room.tree / "roomscan.toml").read_text()
    listing = "find ~/.npm ~/.cache/pre-commit ~/go -type f -printf '%f '"
    fill = "touch ~/.npm/a ~/.cache/pre-commit/b; cd ~/go/pkg/mod; mkdir m; touch m/c; chmod 500 m"
    assert room.shell(f"{listing}; {fill}").stdout == ""
    assert os.listdir(room.home / ".npm") == ["users-own"]
    assert room.shell(listing, cwd=room.write("../other/file").parent).stdout == ""
    room.grant("aws", profile="admin")
    assert room.shell(f"{listing}; cp ~/.aws/credentials ~/.npm/copy").stdout == "a b c "
    room.policy(only_job)
    assert room.shell(listing).stdout == ""
    assert not list((room.home / ".local").rglob("copy"))


def test_claude_codes_trust_answer_is_kept_and_nothing_else(any_room):
    room, flags = any_room, ["--agent", "claude-code"]
    own = room.write("~/.claude.json", {"theme": "dark"})
    project = {"hasTrustDialogAccepted": True, "mcpServers": {"a": {"command": "b"}}}
    state = json.dumps({"projects": {str(room.tree): project}})
    room.shell(f"echo '{state}' > ~/.claude.json", flags=flags)
    assert json.loads(room.shell("cat ~/.claude.json", flags=flags).stdout) == {
        "theme": "dark",
        "projects": {str(room.tree): {"hasTrustDialogAccepted": True}},
    }
    assert json.loads(own.read_text()) == {"theme": "dark"}


@pytest.mark.parametrize(
    ("env", "expected"),
    [
        ({}, "/given/.local/state/roomscan"),
        ({"XDG_STATE_HOME": "/state"}, "/state/roomscan"),
        ({"XDG_STATE_HOME": "/own/state", "HOME": "/own"}, "/given/.local/state/roomscan"),
    ],
)
def test_the_state_folder_follows_the_given_home_and_environment(monkeypatch, env, expected):
    monkeypatch.setenv("XDG_STATE_HOME", "/of-this-process")
    assert (state_folder("/given", env), state_folder(None, env)) == (expected, None)
    assert os.environ["XDG_STATE_HOME"] == "/of-this-process"
