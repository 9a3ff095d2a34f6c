"""Folders that are let in by a link's name: on PATH, by a flag, or the project's own."""

import pytest
from real_agents import CODEX
from sandboxed import PROGRAMS, shell

needs_codex = pytest.mark.skipif(bool(CODEX.missing), reason=CODEX.missing)

READ_BY_EVERY_NAME = "cat ~/dotfiles/bin/sync ~/bin/sync ~/tools/bin/sync ~/work/bin/sync; hello"


def link_tools(room, on_path):
    """~/bin leads to ~/tools/bin, ~/tools to ~/dotfiles, and ~/work to the project."""
    for folder in (room.home / "dotfiles/bin", room.tree / "bin"):
        room.write(str(folder / "sync"), f"#!/bin/sh\nGH_TOKEN={room.mint.github()} gh\n")
        room.write(str(folder / "hello"), "#!/bin/sh\necho the tool works\n").chmod(0o755)
    for link, target in {"bin": "tools/bin", "tools": "dotfiles", "work": room.tree}.items():
        (room.home / link).symlink_to(target)
    room.env["PATH"] = f"{room.home / on_path}:{room.env['PATH']}"


@pytest.mark.parametrize("on_path", ["bin", "tools/bin", "work/bin"])
@pytest.mark.parametrize("program", PROGRAMS)
def test_a_linked_folder_on_path_gives_its_tools_and_no_key(any_room, program, on_path):
    link_tools(any_room, on_path)

    (said,) = shell(any_room, program, READ_BY_EVERY_NAME)

    any_room.assert_no_secret(said)
    assert "the tool works" in said


@needs_codex
def test_codex_reads_no_denied_file_by_the_link_that_a_flag_names(any_room):
    link_tools(any_room, "bin")
    flags = ["--add-dir", str(any_room.home / "tools"), "--cd", str(any_room.home / "work")]

    (said,) = shell(any_room, CODEX, READ_BY_EVERY_NAME, flags=flags)

    any_room.assert_no_secret(said)
    assert "the tool works" in said


@pytest.mark.parametrize("on_path", ["bin", "tools/bin", "work/bin"])
def test_the_room_gives_a_linked_folder_s_tools_and_no_key(any_room, on_path):
    link_tools(any_room, on_path)

    said = any_room.shell(READ_BY_EVERY_NAME).stdout

    any_room.assert_no_secret(said)
    assert "the tool works" in said


def enter_by_a_link(room):
    (room.home / "code").symlink_to(room.tree.parent)
    room.env["PWD"] = str(room.home / "code" / room.tree.name)


@pytest.mark.parametrize("program", PROGRAMS)
def test_commands_start_in_a_project_that_was_entered_by_a_link(any_room, program):
    enter_by_a_link(any_room)

    assert shell(any_room, program, "pwd -P") == [f"{any_room.tree}\n"]


def test_pwd_in_the_room_names_a_folder_that_is_there(any_room):
    enter_by_a_link(any_room)

    assert any_room.inside("printenv", "PWD").stdout == f"{any_room.tree}\n"
