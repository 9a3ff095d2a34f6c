"""A mount holds for one spelling, so no room relies on one where letter case is ignored."""

import pytest
from isolation import IsolatedRoom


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
