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
    room.shell(script)
    said = room.inside("touch", "started", flags=["--yes"], code=1, cwd=there).stderr
    (found,) = re.findall(r"roomscan\s+accept\s+(f-\w{12})", said)
    assert "widened-grant" in said and not (there / "started").exists()
    assert found in room.start(room.roomscan("run", "--", "true"), cwd=there).stderr
    assert room.start(room.roomscan("grant", "--port", "5432"), cwd=there).returncode == 2
    room.start(room.roomscan("accept", found, "--reason", "read"), cwd=there, check=True)
    room.inside("true", cwd=there)


def test_a_new_worktree_and_a_file_written_between_runs_are_in_order(project):
    room = project
    room.shell(WORKTREE)
    room.inside("true", cwd=room.tree / ".worktrees/x")
    room.start(room.as_user("sh", "-c", f"{GRANT} api/roomscan.toml"), check=True)
    room.inside("true")
    room.inside("true", cwd=room.tree / "api")
