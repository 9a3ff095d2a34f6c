"""Runs the command on Windows, where no process can turn into another."""

import ctypes
import errno
import os
import re
import signal
import subprocess
from collections.abc import Mapping, Sequence

from roomscan.model import InputError
from roomscan.system import programs

# No quoting carries these through cmd.exe, and through a batch file that passes them on with `%*`.
_CHANGED_BY_CMD = re.compile(r'["%\r\n]')
_NEEDS_NO_QUOTES = re.compile(r"[\w./:@+\\-]+")
_LONGEST_CMD_LINE = 8191


def run_command(command: Sequence[str], env: Mapping[str, str]) -> int:
    """The command's exit code. Raises OSError if it cannot start."""
    env = {name.upper(): value for name, value in env.items()}
    program = _find(command[0], env.get("PATH", os.environ.get("PATH", "")))
    line = subprocess.list2cmdline([program, *command[1:]])
    if program.lower().endswith(programs.BATCH_ENDINGS):
        batch_file, program = program, os.path.join(os.environ["SYSTEMROOT"], "System32", "cmd.exe")
        line = _cmd_line(batch_file, command[1:])
        # npm's shims start `node`, which cmd.exe would look for in the tree first.
        env["NoDefaultCurrentDirectoryInExePath"] = "1"
    # The console sends Ctrl+C and Ctrl+Break to the command too, which decides whether to end.
    for name in ("SIGINT", "SIGBREAK"):
        signal.signal(getattr(signal, name), signal.SIG_IGN)
    code = subprocess.call(line, executable=program, env=env)
    return ctypes.c_int32(code).value  # Python can exit only with a signed code


def _find(name: str, search_path: str) -> str:
    """As in PowerShell, a program in the current folder must be named as `.\\name`."""
    found = programs.at(name) if os.path.dirname(name) else programs.on_path(name, search_path)
    if program := next(found, None):
        return os.path.abspath(program)
    raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT))


def _cmd_line(batch_file: str, arguments: Sequence[str]) -> str:
    """The command line on which cmd.exe runs a batch file with these very arguments."""
    words = [batch_file, *arguments]
    # These switches turn off the registry's AutoRun commands, and the expansion of `!NAME!`.
    line = f'cmd.exe /d /v:off /s /c "{" ".join(map(_quoted, words))}"'
    if any(map(_CHANGED_BY_CMD.search, words)):
        why = 'an argument holds ", % or a line break'
    elif len(line) > _LONGEST_CMD_LINE:
        why = f"the command is longer than {_LONGEST_CMD_LINE:,} characters"
    else:
        return line
    raise InputError(
        f"{os.path.basename(batch_file)} is a batch file and {why}, which cmd.exe cannot pass on "
        "whole. Nothing was started. Name the program that the batch file starts, or give the "
        "text in a file or on standard input"
    )


def _quoted(word: str) -> str:
    if _NEEDS_NO_QUOTES.fullmatch(word):
        return word
    # The program at the end would take a backslash before the closing quote for an escape.
    backslashes = word[len(word.rstrip("\\")) :]
    return f'"{word}{backslashes}"'
