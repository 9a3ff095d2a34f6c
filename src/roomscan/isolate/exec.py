"""Turns this process into the command, in the isolated room or without one."""

import os
import shutil
import signal
from collections.abc import Mapping, Sequence
from typing import NoReturn


def exec_command(command: Sequence[str], env: Mapping[str, str]) -> NoReturn:
    """Replaces this process with the command. Raises OSError if that cannot start."""
    # Python ignores these signals, and an ignored signal stays ignored across exec.
    for name in ("SIGPIPE", "SIGXFSZ"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.SIG_DFL)
    program = shutil.which(command[0], path=env.get("PATH")) or command[0]
    os.execvpe(program, list(command), env)
