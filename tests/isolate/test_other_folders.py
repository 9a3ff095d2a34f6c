"""What a room writes for a run that starts in another folder is not the user's word."""

import re

import pytest

GRANT = """printf '[[grant]]\\nservice = "aws"\\nprofile = "admin"\\n' >"""
SERVER = """echo '{"mcpServers": {"a": {"command": "true"}}}' >"""
WORKTREE = "git worktree add -q .worktrees/x"


@pytest.fixture
def project(any_room, monkeypatch):
    room = any_room
    room.aws_profiles("admin")
    room.write("api/notes")
    room.write("~/shared/app/notes")
    room.write(".gitignore", "/.worktrees\nroomscan.local.toml\n")
    room.policy('[isolate]\nwrite = ["~/shared"]\n')
    room.commit()
    # Handing the room to its user again would give each file a new change time.
    prefix = room.as_user()
    monkeypatch.setattr(room, "as_user", lambda *words: [*prefix, *map(str, words)])
    return room


@pytest.mark.parametrize(
    ("script", "folder"),
    [
        (f"{GRANT} api/roomscan.toml", "api"),
        (f"{SERVER} api/.mcp.json", "api"),
        (f"{WORKTREE}; {GRANT} .worktrees/x/roomscan.local.toml", ".worktrees/x"),
        (f"{WORKTREE}; {GRANT} .worktrees/x/roomscan.toml", ".worktrees/x"),
        (f"{GRANT} ~/shared/app/roomscan.toml", "../home/shared/app"),
    ],
    ids=["subfolder", "settings", "local file", "tracked policy", "write folder"],
)
def test_it_fails_the_run_that_would_obey_it_until_it_is_accepted(project, script, folder):
    room, there = project, project.tree / folder
    room.shell(script, code=0 if ".mcp.json" in script else 1)
    said = room.inside("touch", "started", flags=["--yes"], code=1, cwd=there).stderr
    (found,) = re.findall(r"roomscan\s+accept\s+(f-\w{12})", said)
    assert "widened-grant" in said and not (there / "started").exists()
    assert found in room.start(room.roomscan("run", "--", "true"), cwd=there).stderr
    assert room.start(room.roomscan("grant", "--port", "5432"), cwd=there).returncode == 2
    room.start(room.roomscan("accept", found, "--reason", "read"), cwd=there, check=True)
    room.inside("true", cwd=there)
    room.inside("true")


def test_a_new_worktree_and_a_file_written_between_runs_are_in_order(project):
    room = project
    room.shell(WORKTREE)
    room.inside("true", cwd=room.tree / ".worktrees/x")
    room.start(room.as_user("sh", "-c", f"{GRANT} api/roomscan.toml"), check=True)
    room.inside("true")
    room.inside("true", cwd=room.tree / "api")


DENY = '[[deny]]\nservice = "aws"\n'


def outside(room, script):
    room.start(room.as_user("sh", "-c", script), check=True)


def test_a_deleted_policy_fails_the_run_and_later_ones_until_it_is_back(project):
    room, write = project, f"printf '{DENY}' > api/roomscan.toml"
    outside(room, write)
    said = room.shell("rm api/roomscan.toml", code=1).stderr
    assert "api/roomscan.toml was deleted" in said
    room.inside("true", code=1, cwd=room.tree / "api")
    outside(room, write)
    room.inside("true", cwd=room.tree / "api")


def test_a_stricter_policy_or_a_removed_folder_does_not_fail_the_run(project):
    project.shell(f"printf '{DENY}' > api/roomscan.toml")
    project.shell("rm -r api")


def test_a_new_worktree_may_have_another_branch_s_policy_but_not_the_room_s(project):
    room, commit = project, "git add -A; git -c user.name=a -c user.email=a@a.test commit -qm a"
    outside(room, f"git switch -qc other; {GRANT} roomscan.toml; {commit}; git switch -q -")
    room.shell(f"{WORKTREE} other")
    room.inside("true", cwd=room.tree / ".worktrees/x")
    own = f"git worktree add -q .worktrees/y; cd .worktrees/y; {GRANT} api/roomscan.toml; {commit}"
    room.shell(own, code=1)
    said = room.inside("true", code=1, cwd=room.tree / ".worktrees/y/api").stderr
    assert "widened-grant" in said and "Delete it" not in said


def test_a_worktree_gets_the_main_checkout_s_personal_grant_unless_a_room_wrote_it(project):
    room, linked = project, project.tree / ".worktrees/x"
    outside(room, WORKTREE)
    room.shell(f"{GRANT} roomscan.local.toml", code=1)
    assert "widened-grant" in room.inside("true", code=1, cwd=linked).stderr
    outside(room, f"rm roomscan.local.toml; {GRANT} roomscan.local.toml")
    assert "[admin]" in room.shell("cat ~/.aws/credentials", cwd=linked).stdout
