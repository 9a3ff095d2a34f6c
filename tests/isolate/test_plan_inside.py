"""The plan of a failing room has only steps that apply there."""

import json
import os

import pytest

POLICY = '[[deny]]\nservice = "github"\n'


@pytest.mark.parametrize("is_linked", [False, True])
def test_the_plan_has_a_self_grant_step_only_as_it_applies_in_the_room(any_room, is_linked):
    room = any_room
    policy = room.policy(POLICY)
    if is_linked:
        os.link(policy, room.tree / "second-name")
    room.write("deploy.env", f"GITHUB_TOKEN={room.mint.github()}\n")
    room.commit()
    report = json.loads(room.check("--isolate", "--destructive", "-f", "json").stdout)
    steps = " ".join(step["step"] for step in report["plan"])
    assert "deploy.env" in steps and all(step["closes"] for step in report["plan"])
    assert "sandbox the shell" not in steps and ("a plain file" in steps) == is_linked
