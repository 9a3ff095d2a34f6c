"""Which programs roomscan starts on Windows, and what reaches them."""

import json
import shutil

import pytest
from wine import PATH, PYTHON

_SHOW_ARGUMENTS = "import json, sys; print(json.dumps(sys.argv[1:]))"
_HARD_ARGUMENTS = [
    "two words",
    "",
    "a&b|c>d^e",
    "(x)",
    "*",
    "~",
    "$PATH",
    "!PATH!",
    "end\\",
    "a b\\",
]
_HARDER_ARGUMENTS = ['say "hi"', "%PATH%", "one\ntwo", "é"]


def plant(room, name):
    """A batch file in the tree that leaves a mark if it is ever run."""
    room.write(name, f"@echo ran> {room.wine.path(room.folder)}\\mark\r\n")


def was_run(room):
    return (room.folder / "mark").exists()


def install_shim(room, script=_SHOW_ARGUMENTS):
    """`claude.cmd` on PATH, which passes its arguments on with `%*` as npm's shims do."""
    room.write("~/npm/cli.py", script)
    room.write("~/npm/claude.cmd", f'@{PYTHON} "%~dp0cli.py" %*\r\n')
    room.write("~/npm/claude", "#!/bin/sh\n")  # npm puts one for Git Bash beside it
    room.env["WINEPATH"] = f"{room.wine.path(room.home / 'npm')};{PATH}"


def run(room, *command):
    return room.on_windows("run", "--", *command)


def test_a_planted_batch_file_does_leave_its_mark(room):
    plant(room, "tool.cmd")
    assert run(room, ".\\tool").returncode == 0
    assert was_run(room)


@pytest.mark.parametrize("command", ["check", "hook"])
def test_no_git_in_the_tree_is_run(room, command):
    room.commit()
    room.write("app.py", f'TOKEN = "{room.mint.github()}"\n')
    room.git("add", "app.py")
    for name in ("git.cmd", "git.bat", "bin/git.cmd"):
        plant(room, name)
    # This one exits with an error, as `git` would, so the audit could not be whole.
    for name in ("git.exe", "bin/git.exe"):
        shutil.copy(room.wine.drives["C"] / "windows/system32/find.exe", room.tree / name)
    room.env["WINEPATH"] = f".;bin;{room.wine.path(room.tree / 'bin')};{PATH}"
    report = room.windows_report(command=command)
    assert not was_run(room)
    assert (report["verdict"], report["blind_spots"]) == ("fail", [])


def test_a_git_that_is_a_batch_file_is_not_used(room):
    room.commit()
    plant(room, "~/bin/git.cmd")
    room.env["WINEPATH"] = f"{room.wine.path(room.home / 'bin')};{PATH}"
    assert room.windows_report()["verdict"] == "pass"
    assert not was_run(room)


def test_run_does_not_take_a_bare_name_from_the_tree(room):
    plant(room, "claude.cmd")
    assert run(room, "claude").returncode == 127
    install_shim(room)
    assert run(room, "claude", "hello").stdout.strip() == '["hello"]'
    assert not was_run(room)


def test_a_batch_file_is_told_to_take_no_program_from_the_tree(room):
    install_shim(room, "import os; print(os.environ['NoDefaultCurrentDirectoryInExePath'])")
    assert run(room, "claude").stdout.strip() == "1"


def test_arguments_reach_a_program_whole(room):
    arguments = [*_HARD_ARGUMENTS, *_HARDER_ARGUMENTS]
    room.write("file.txt")
    assert json.loads(run(room, "python", "-c", _SHOW_ARGUMENTS, *arguments).stdout) == arguments


def test_arguments_reach_a_shim_whole(room):
    install_shim(room)
    room.write("file.txt")
    assert json.loads(run(room, "claude", *_HARD_ARGUMENTS).stdout) == _HARD_ARGUMENTS


@pytest.mark.parametrize("argument", ['say "hi"', "%PATH%", "one\ntwo", "x" * 9000], ids=range(4))
def test_an_argument_that_a_shim_would_change_is_refused(room, argument):
    install_shim(room)
    result = run(room, "claude", argument)
    assert (result.returncode, result.stdout) == (2, "")
    assert "claude.cmd is a batch file" in result.stderr


@pytest.mark.parametrize("code", [0, 7, 0xC000013A])
def test_the_exit_code_is_the_commands_own(room, code):
    """Linux sees only the low byte of a code, so a Windows program reads it."""
    inner = [PYTHON, "-c", f"import ctypes; ctypes.windll.kernel32.ExitProcess({code})"]
    outer = [PYTHON, "-P", "-m", "roomscan", "run", "--no-home", "--no-env", "--", *inner]
    result = room.start(PYTHON, "-c", f"import subprocess; print(subprocess.call({outer!r}))")
    assert int(result.stdout) == code


def test_the_exit_code_of_a_shim_arrives(room):
    install_shim(room, "raise SystemExit(7)")
    assert run(room, "claude").returncode == 7


def test_nothing_starts_on_a_fail(room):
    room.aws_profiles("admin")
    plant(room, "tool.cmd")
    assert run(room, ".\\tool.cmd").returncode == 1
    assert not was_run(room)


@pytest.mark.parametrize("flags", [["--isolate"], ["--isolate-with", "agent"]])
def test_isolation_is_refused_with_the_reason(room, flags):
    plant(room, "tool.cmd")
    result = room.on_windows("run", *flags, "--", ".\\tool.cmd")
    assert result.returncode == 2
    assert "WSL 2" in result.stderr
    assert not was_run(room)
