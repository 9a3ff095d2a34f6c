"""A mount holds for one spelling, so no room relies on one where letter case is ignored."""

import sys

import pytest
from isolation import IsolatedRoom
from sandboxed import AGENT_IDS, WITH_AGENT


@pytest.fixture
def as_root(new_room):
    """Only root can enter the volume."""
    return new_room("root")


@pytest.fixture
def on_volume(no_outside, volume, request):
    return IsolatedRoom(volume.top, request.node.nodeid, "root")


def test_a_tree_with_a_file_to_hide_is_refused(on_volume):
    on_volume.write(".env", f"STRIPE_KEY={on_volume.mint.stripe()}\n")
    result = on_volume.inside("cat", ".ENV", code=2)
    assert "ignores letter case" in result.stderr and not result.stdout


def test_a_repository_is_refused_since_its_hooks_cannot_be_protected(on_volume):
    on_volume.commit()
    assert "ignores letter case" in on_volume.check("--isolate").stderr


@pytest.mark.parametrize("holds_a_key", [False, True])
def test_a_folder_that_is_let_in_is_refused_only_with_a_file_to_hide(as_root, volume, holds_a_key):
    (volume.top / "data").mkdir()
    value = as_root.mint.stripe() if holds_a_key else ""
    (volume.top / "data/.env").write_text(f"STRIPE_KEY={value}\n")
    as_root.policy(f'[isolate]\nread = ["{volume.top}/data"]\n')
    assert as_root.check("--isolate").returncode == (2 if holds_a_key else 0)


@pytest.fixture
def with_tree_on_volume(as_root, volume):
    as_root.tree = volume.top / "app"
    as_root.tree.mkdir()
    return as_root


@pytest.mark.parametrize("agent", AGENT_IDS.values())
def test_an_agents_sandbox_is_not_credited_with_a_deny_in_the_tree(with_tree_on_volume, agent):
    room = with_tree_on_volume
    room.write(".env", f"STRIPE_KEY={room.mint.stripe()}\n")
    result = room.check(*WITH_AGENT, "--agent", agent)
    assert result.returncode == 1 and "another letter case" in " ".join(result.stdout.split())


@pytest.mark.parametrize("agent", AGENT_IDS.values())
def test_nor_with_keeping_the_policy_read_only(with_tree_on_volume, agent):
    with_tree_on_volume.policy("")
    assert "[self-grant]" in with_tree_on_volume.check(*WITH_AGENT, "--agent", agent).stdout


def test_claude_codes_deny_on_home_is_refused(on_volume):
    """The volume is shown in /run, since the deny on /tmp would close it under any spelling."""
    top = "/run/volume"
    moved = ["bwrap", "--dev-bind", "/", "/", "--tmpfs", "/run", "--bind", on_volume.folder, top]
    check = [sys.executable, "-Pm", "roomscan", "check", "--home", f"{top}/home", *WITH_AGENT]
    result = on_volume.start([*moved, *check, "--agent", "claude-code"])
    assert result.returncode == 2 and "home ignores letter case" in result.stderr
