"""A copy of a granted key in the tree, in a place that its grant does not name."""

import pytest

from rooms import findings

BY_VARIABLE = '[[grant]]\nservice = "github"\nenv = "GH_TOKEN"\n'


def exposed(report):
    return [(each.severity, each.location.path) for each in findings(report, "exposed-grant")]


@pytest.mark.parametrize("template", ["ghp_{{crc32-base62:30}}", "{{alnum:24}}"])
def test_a_variables_value_in_a_file(room, template):
    room.env["GH_TOKEN"] = room.mint(template)
    room.policy(BY_VARIABLE)
    assert exposed(room.audit()) == []
    room.write("notes.txt", f"use {room.env['GH_TOKEN']}\n")
    report = room.audit()
    assert (report.verdict, exposed(report)) == ("fail", [("error", "notes.txt")])
    assert [at.path for step in report.plan for at in step.removes] == ["notes.txt"]


@pytest.mark.parametrize(("is_tracked", "severity"), [(False, "warning"), (True, "error")])
def test_an_ignored_file_stays_on_this_machine(room, is_tracked, severity):
    room.env["GH_TOKEN"] = room.mint.github()
    room.policy(BY_VARIABLE)
    room.write(".gitignore", ".env\n")
    room.write(".env", f"GH_TOKEN={room.env['GH_TOKEN']}\n")
    room.commit()
    if is_tracked:
        room.git("add", "-f", ".env")
    assert exposed(room.audit(plan=False)) == [(severity, ".env")]


def test_a_copy_of_a_granted_profile(room):
    room.aws_profiles("readonly")
    room.policy('[[grant]]\nservice = "aws"\nprofile = "readonly"\n')
    room.write("backup/credentials", (room.home / ".aws/credentials").read_text())
    assert exposed(room.audit(plan=False)) == [("error", "backup/credentials")]


@pytest.mark.parametrize(
    "names", ['env = "AWS_PROFILE"', 'profile = "readonly"', 'file = "aws/keys"']
)
def test_the_place_that_the_grant_names_is_no_copy(room, names):
    path = room.tree / "aws/keys"
    room.aws_profiles("readonly", path="aws/keys")
    room.env |= {"AWS_SHARED_CREDENTIALS_FILE": str(path), "AWS_PROFILE": "readonly"}
    room.policy(f'[[grant]]\nservice = "aws"\n{names}\n')
    assert exposed(room.audit(plan=False)) == []
    room.write("old/keys", path.read_text())
    assert exposed(room.audit(plan=False)) == [("error", "old/keys")]


def test_a_grant_by_id_leaves_a_key_its_one_file(room):
    token = room.mint.github()
    room.write("a.txt", token)
    (key,) = room.audit(plan=False).keys
    room.policy(f'[[grant]]\nservice = "github"\nkey = "{key.id}"\n')
    assert exposed(room.audit(plan=False)) == []
    room.write("b.txt", token)
    assert exposed(room.audit(plan=False)) == [("error", "b.txt")]
