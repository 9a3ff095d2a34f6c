"""Turns this process into the command, in the isolated room or without one."""

import os
import shutil
import signal
import sys
from collections.abc import Mapping, Sequence
from typing import NoReturn


def exec_command(command: Sequence[str], env: Mapping[str, str]) -> NoReturn:
    """Replaces this process with the command. Raises OSError if that cannot start."""
    if sys.platform == "win32":
        from roomscan.isolate.exec_windows import run_command

        sys.exit(run_command(command, env))
    # Python ignores these signals, and an ignored signal stays ignored across exec.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    program = shutil.which(command[0], path=env.get("PATH")) or command[0]
    os.execvpe(program, list(command), env)
