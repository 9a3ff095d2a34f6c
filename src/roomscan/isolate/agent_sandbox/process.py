"""Runs the command as a child, since roomscan must stay to renew keys and remove their folder."""

import contextlib
import ctypes
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence

_FROM_KEYBOARD = (signal.SIGINT, signal.SIGQUIT)
_ENDING = (*_FROM_KEYBOARD, signal.SIGHUP, signal.SIGTERM, signal.SIGUSR1, signal.SIGUSR2)
_SET_PARENT_DEATH_SIGNAL = 1  # for prctl


def hide_own_environment() -> None:
    """Blanks the variables with which this process started, as other processes can see them.

    macOS shows those to a sandboxed command. `os.environ` keeps its values. Call it before
    anything sets a variable, which would lose the address of the first value.
    """
    getenv = ctypes.CDLL(None).getenv
    getenv.restype = ctypes.c_void_p
    for name, value in os.environb.items():
        first = getenv(name)
        if first and name:
            os.putenv(name, value)
            if getenv(name) != first:
                ctypes.memset(first, 0, len(value))


@contextlib.contextmanager
def _handling(handler: Callable[[int], None]) -> Iterator[None]:
    """A signal that is ignored, as under nohup, stays so."""
    before = {each: signal.getsignal(each) for each in _ENDING}
    for number in before:
        if before[number] != signal.SIG_IGN:
            signal.signal(number, lambda number, _: handler(number))
    try:
        yield
    finally:
        for number, each in before.items():
            signal.signal(number, each)


def exiting_on_signals() -> contextlib.AbstractContextManager[None]:
    """A signal then leaves by an exception, so that the folder of keys is removed on the way."""

    def leave(number: int) -> None:
        raise SystemExit(128 + number)

    return _handling(leave)


def run(command: Sequence[str], env: Mapping[str, str]) -> int:
    """The command's exit code, or minus the signal that ended it. Raises OSError."""
    program = shutil.which(command[0], path=env.get("PATH")) or command[0]
    child = subprocess.Popen(command, executable=program, env=env, preexec_fn=_ending_with_us())

    def pass_on(number: int) -> None:
        if not (number in _FROM_KEYBOARD and _is_in_foreground()):
            child.send_signal(number)

    with _handling(pass_on):
        return child.wait()


def _ending_with_us() -> Callable[[], None] | None:
    """What the child must call to be ended if this process is killed. Only Linux offers that."""
    if sys.platform != "linux":
        return None
    prctl, parent = ctypes.CDLL(None).prctl, os.getpid()

    def ask() -> None:
        # Codex's launcher passes SIGTERM on to Codex. After SIGKILL, Codex would run on.
        prctl(_SET_PARENT_DEATH_SIGNAL, signal.SIGTERM, 0, 0, 0)
        if os.getppid() != parent:
            os._exit(1)

    return ask


def _is_in_foreground() -> bool:
    """Whether the terminal's signals come to this process, and so to the command as well."""
    try:
        with open("/dev/tty", "rb", buffering=0) as terminal:
            return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    except OSError:
        return False
