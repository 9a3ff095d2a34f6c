"""The audit inside the room uses the cache, and the command cannot."""

import pytest


def stored(room):
    return {file: file.read_bytes() for file in room.home.glob(".cache/roomscan/*.clean")}


def test_the_audit_inside_learns_once_and_gives_the_same_report(room):
    room.write("node_modules/a/index.js", "plain")
    room.commit()
    room.write(".env", f"A={room.mint.github()}\n")
    expected = room.check("--format", "json", "--no-cache").stdout
    assert not stored(room)
    # Handing the room to its user changes every file, so the runs that follow do without that.
    command = room.as_user()
    room.as_user = lambda *words: [*command, *words]
    room.settle()
    assert room.check("--format", "json").stdout == expected
    learnt = stored(room)
    assert room.check("--format", "json").stdout == expected
    assert stored(room) == learnt
    assert len(learnt) >= 3  # the tree, as surveyed and as audited, and its history


@pytest.mark.parametrize("has_one", [True, False])
def test_the_command_cannot_write_it_through_a_folder_that_is_let_in(room, has_one):
    room.policy('[isolate]\nwrite = ["~/.cache"]\n')
    room.write("~/.cache/roomscan/CACHEDIR.TAG" if has_one else "~/.cache/pip/a")
    script = (
        "cd ~/.cache; touch own roomscan/forged; mv roomscan old; rm -rf roomscan; "
        "mkdir roomscan; touch roomscan/forged"
    )
    room.shell(f"({script}) 2>/dev/null; true")
    assert (room.home / ".cache/own").exists()
    assert (room.home / ".cache/roomscan/CACHEDIR.TAG").exists()
    assert not list(room.home.rglob("forged"))
