"""The entries of rules/runtimes.yaml, and the contract that every importer keeps."""

import pytest

from roomscan.agents import builder, importers, policy
from roomscan.agents.coding.launch import Launch
from roomscan.agents.declared import Request
from roomscan.agents.files import Files
from roomscan.agents.runtimes import Runtime, every_runtime
from roomscan.system.machine import Machine

CODING_AGENTS = [each.id for each in every_runtime() if "commands" in each.fields]


def test_a_path_that_starts_from_another_has_each_of_its_choices():
    assert Runtime("claude-code").path("login").split("|") == [
        "$CLAUDE_SECURESTORAGE_CONFIG_DIR/.credentials.json",
        "$CLAUDE_CONFIG_DIR/.credentials.json",
        "~/.claude/.credentials.json",
    ]


@pytest.mark.parametrize("runtime", CODING_AGENTS)
def test_each_file_that_declares_a_runtime_is_one_of_the_project_s(runtime):
    declaring = {path for path in Runtime(runtime).listed_in("declared_by") if path[-1] != "/"}
    assert declaring and declaring <= set(Runtime(runtime).project_paths())


@pytest.mark.parametrize("runtime", CODING_AGENTS)
def test_a_launch_that_is_made_by_hand_is_described_and_built(room, runtime):
    files = Files(Machine(str(room.tree), None, {}, 0))
    request = Request(files, policy.load(files, None), None, frozenset())
    description = importers.describe(runtime, request, Launch(("--brand-new",), {}))
    (agent,) = builder.build(request, description).agents
    assert (agent.id, "host-shell" in agent.powers) == (runtime, True)
    assert "`--brand-new` is not understood" in agent.openings[0].step


def test_a_store_follows_the_variable_that_moves_a_runtime_s_folder(room):
    room.env["CLAUDE_CONFIG_DIR"] = str(room.folder / "moved")
    room.write("../moved/CLAUDE.md", f"Use {room.mint.github()} to push.\n")
    (key,) = room.audit(plan=False).keys
    assert key.locations[0].path.endswith("moved/CLAUDE.md")
