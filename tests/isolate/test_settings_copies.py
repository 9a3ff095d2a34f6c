"""An agent's own settings lose their ungranted entries in the room, and none of their rules."""

import json


def test_a_hook_is_not_removed_for_the_key_in_it(any_room):
    room, token = any_room, any_room.mint.github()
    hooks = {"PreToolUse": [{"hooks": [{"type": "command", "command": f"guard --token {token}"}]}]}
    room.write(".claude/settings.json", {})
    room.write("~/.claude/settings.json", {"env": {"PAY_KEY": room.mint.stripe()}, "hooks": hooks})
    result = room.check("--isolate", "--format", "json")
    assert [key["service"] for key in json.loads(result.stdout)["keys"]] == ["github"]
