"""An audit runs no program that the tree has a say in. tests/windows has the cases of Windows."""

import pytest

from rooms import GIT_FOLDER


@pytest.mark.parametrize("way", ["the folder", "a relative folder", "an empty entry", "a link"])
def test_no_git_of_the_trees_is_run(room, way):
    room.commit()
    mark = room.folder / "mark"
    planted = room.write("git", f"#!/bin/sh\necho ran > {mark}\n")
    planted.chmod(0o755)
    (room.home / "git").symlink_to(planted)
    first = {
        "the folder": room.tree,
        "a relative folder": ".",
        "an empty entry": "",
        "a link": room.home,
    }
    room.env["PATH"] = f"{first[way]}:{GIT_FOLDER}"
    assert room.run("check").returncode == 0
    assert not mark.exists()


@pytest.mark.parametrize("is_own_repository", [False, True])
def test_no_git_from_the_rest_of_the_clone_is_run(room, is_own_repository):
    room.write("sub/main.py", "print()\n")
    room.commit()
    mark = room.folder / "mark"
    planted = room.write("bin/git", f"#!/bin/sh\necho ran > {mark}\n")
    planted.chmod(0o755)
    room.tree /= "sub"
    if is_own_repository:
        room.commit()
    room.env["PATH"] = f"{planted.parent}:{GIT_FOLDER}"
    assert room.run("check").returncode == 0
    assert not mark.exists()
