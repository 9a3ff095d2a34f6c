"""Where the real Gemini CLI runs a command for a loopback model, roomscan gives it a shell."""

import pytest
from coding_agents import agent_of
from real_agents import GEMINI, GEMINI_SETTINGS

SHELL = "run_shell_command"
USER, PROJECT, POLICY = (
    "~/.gemini/settings.json",
    ".gemini/settings.json",
    "~/.gemini/policies/a.toml",
)
NO_SHELL = {"tools": {"exclude": [SHELL]}}
DENY = f'[[rule]]\ntoolName = "{SHELL}"\ndecision = "deny"\npriority = 100\n'

pytestmark = pytest.mark.skipif(bool(GEMINI.missing), reason=GEMINI.missing)

CASES = {
    "nobody to ask": ({}, [], False),
    "an allowed command": ({}, ["--allowed-tools", f"{SHELL}(touch)"], True),
    "a trusted project's exclude": ({PROJECT: NO_SHELL}, ["-y"], False),
    "a trusted project's core": ({PROJECT: {"tools": {"core": ["read_file"]}}}, ["-y"], False),
    "trust by flag": ({PROJECT: NO_SHELL}, ["-y", "--skip-trust"], True),
    "a user's policy": ({POLICY: DENY}, ["-y"], False),
    "a project's policy": ({POLICY[2:]: DENY}, ["-y"], True),
    "a faulty policy": ({POLICY: DENY + "denyMessage = 5\n"}, ["-y"], True),
}


@pytest.mark.parametrize(("files", "flags", "runs"), CASES.values(), ids=CASES)
def test_both_agree_on_the_shell(room, files, flags, runs):
    for path, content in {USER: GEMINI_SETTINGS, **files}.items():
        room.write(path, content)
    if "--skip-trust" not in flags:
        room.write("~/.gemini/trustedFolders.json", {str(room.tree): "TRUST_FOLDER"})
    command = ["gemini", "-p", "hello", *flags]
    assert ("host-shell" in agent_of(room, command=command).powers) is runs
    outcome = GEMINI.run([GEMINI.shell("touch ran")], room.tree, room.home, flags=flags)
    assert "done" in outcome.process.stdout
    assert (room.tree / "ran").exists() is runs
