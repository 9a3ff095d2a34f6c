"""The main checkout's roomscan.local.toml holds in its linked worktrees."""

import json

import pytest

DENY = '[[deny]]\nservice = "github"\n'


def checks(room, folder):
    report = json.loads(room.run("check", folder, "--format", "json").stdout)
    return {each["check"] for each in report["findings"] if each["severity"] == "error"}


@pytest.mark.parametrize("has_policy", [True, False])
@pytest.mark.parametrize("below", ["", "api"])
def test_its_deny_holds_there_beside_the_worktree_s_own_file(room, has_policy, below):
    room.write("api/notes")
    if has_policy:
        room.policy("")
    room.commit()
    linked = room.folder / "linked"
    room.git("worktree", "add", "-q", linked)
    room.env["GH_TOKEN"] = room.mint.github()
    assert checks(room, linked / below) == set()
    room.write("roomscan.local.toml", DENY)
    assert checks(room, linked / below) == {"second-key"}
    (linked / "roomscan.local.toml").write_text('[[deny]]\nservice = "aws"\n')
    assert checks(room, linked / below) == {"second-key"}


def test_a_folder_that_only_claims_to_be_a_worktree_gets_no_grant(room):
    room.write("notes")
    room.commit()
    room.git("worktree", "add", "-q", room.folder / "linked")
    room.aws_profiles("admin")
    room.write("roomscan.local.toml", '[[grant]]\nservice = "aws"\nprofile = "admin"\n')
    assert checks(room, room.folder / "linked") == set()
    (forged := room.folder / "forged").mkdir()
    (forged / ".git").write_text((room.folder / "linked/.git").read_text())
    assert checks(room, forged) == {"stray-key"}
