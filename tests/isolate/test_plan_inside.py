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


@pytest.mark.parametrize("packs", [["toolbox"], ["toolbox", "payments"]])
def test_fix_gates_a_soot_for_a_destructive_mission_and_does_no_more(any_room, packs):
    room = any_room
    room.write(
        "packs/payments/pack.json", {"tools": [{"name": "refund", "run": {"mode": "write"}}]}
    )
    room.soots({"job": packs})
    room.aws_profiles("mission", "admin")
    room.grant("aws", profile="mission")
    room.write(".env", f"A={room.mint.github()}\n")
    result = room.start(room.roomscan("fix", "--isolate", "--destructive", "--yes"))
    assert (result.returncode, "Wrote deployment.json." in result.stdout) == (0, True)
    assert json.loads((room.tree / "soots/job/soot.json").read_text())["packs"] == packs
